//! The module leaves other clients alone, and what the server reports about itself stays true.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::support::{Client, Cluster, Server, render};

const LARGE_SCAN: &str = "SETBIT wall 80000000 1\nSIGN.COHORT 2 wall wall ALL => 1";

#[test]
fn after_a_scan_copy_and_move_leave_the_client_in_its_database() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let mut client = primary.client();
    client.check(LARGE_SCAN);
    replica.assert_mirrors(&primary);
    replica.client().check("SIGN.COHORT 2 wall wall ALL => 1");
    client.check(
        "SET a 1\nCOPY a a DB 3 => 1\nCLIENT INFO => ~db=0\nSET b 1
         MOVE a 4 => 1\nCLIENT INFO => ~db=0\nSET c 1\nDBSIZE => 3",
    );
    replica.assert_mirrors(&primary);
}

#[test]
fn a_scans_time_is_in_the_slow_log_and_the_command_statistics() {
    let server = Server::start("slowlog-log-slower-than 2000");
    let mut client = server.client();
    // No processor reads these 10 GB in 20 ms.
    client.check(&format!(
        "SETBIT w 80000000 1\nSLOWLOG RESET\nSIGN.COHORT 1024 {} ANY => 1",
        "w ".repeat(1024)
    ));
    let statistics = client.info("cmdstat_sign.cohort");
    let microseconds = statistics.strip_prefix("calls=1,usec=").and_then(|rest| rest.split(',').next());
    assert!(microseconds.unwrap().parse::<u64>().unwrap() > 20_000, "{statistics}");
    client.check("SLOWLOG GET => ~SIGN.COHORT, 1024");
}
