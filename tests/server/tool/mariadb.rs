//! Runs the commands for MariaDB that `docs/tool.md` shows.

use std::collections::BTreeSet;
use std::env;
use std::process::{Child, Command, Stdio};

use super::export;
use crate::support::model::{MONTHS, day, iso, random_days};
use crate::support::{Cluster, Outcome, Server, wait_until};

/// Runs `script` in the server's folder, where `mariadb` connects to the test's database.
fn shell(server: &Server, script: &str) -> Outcome {
    let path = format!("{}:/usr/sbin", env::var("PATH").unwrap());
    let client =
        "mariadb() { command mariadb --no-defaults --socket=\"$PWD/sql.sock\" --database=test \"$@\"; }";
    server.bash(&format!("{client}\n{script}")).env("PATH", path).output().unwrap().into()
}

#[track_caller]
fn succeed(server: &Server, script: &str) -> String {
    let Outcome { status, out, err } = shell(server, script);
    assert!(status == 0, "{script}\n{err}");
    out + &err
}

struct MariaDb(Child);

impl MariaDb {
    fn start_beside(server: &Server) -> Self {
        let options = "--no-defaults --datadir=\"$PWD/sql\" --user=$(id -un) --innodb-log-file-size=4M";
        succeed(server, &format!("mariadb-install-db {options}"));
        let run = format!(
            "PATH=$PATH:/usr/sbin exec mariadbd {options} --skip-networking --socket=\"$PWD/sql.sock\""
        );
        let mut bash = Command::new("bash");
        let database =
            Self(bash.args(["-c", &run]).current_dir(server.path("")).stderr(Stdio::null()).spawn().unwrap());
        wait_until("MariaDB answers", || shell(server, "mariadb -e 'SELECT 1'").status == 0);
        database
    }
}

impl Drop for MariaDb {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "needs MariaDB; `make test-examples` runs it"]
fn examples_round_trip_from_a_cluster_through_mariadb() {
    let (cluster, mut rng, mut expected) =
        (Cluster::start(""), fastrand::Rng::with_seed(19), BTreeSet::new());
    let users = [
        "1001",
        "007",
        "张三",
        "a,b",
        "Ann",
        "ann",
        "x'); DROP TABLE checkins; --",
        r"dom\nick",
        "*",
        "7",
        "=1+1",
        "'=1",
    ];
    for user in users {
        let name = |day| MONTHS.key("#", day).replace('#', user);
        let mut client = cluster.client_for(&shlex::try_quote(&name(0)).unwrap());
        for signed in random_days(&mut rng, day("2024-12-20"), day("2026-01-10")) {
            assert_eq!(client.run_raw(&[b"SIGN.ADD", name(signed).as_bytes(), iso(signed).as_bytes()]), "1");
            let cell = if user.contains(',') { format!("\"{user}\"") } else { user.to_owned() };
            expected.extend(iso(signed).starts_with("2025").then(|| format!("{cell},{}", iso(signed))));
        }
    }
    let node = &cluster.nodes[0];
    let _database = MariaDb::start_beside(node);
    let page: Vec<_> = include_str!("../../../docs/tool.md")
        .split("```")
        .filter_map(|block| block.strip_prefix("sh\n"))
        .filter(|block| block.contains("mariadb"))
        .collect();
    let rows = expected.len();
    assert!(succeed(node, &page.concat()).contains(&format!("imported {rows} new rows; 0 were")));
    assert!(succeed(node, &page.concat()).contains(&format!("imported 0 new rows; {rows} were")));
    succeed(
        node,
        "mariadb -e \"SELECT 5, date, user FROM checkins INTO OUTFILE '$PWD/dump' FIELDS TERMINATED BY ',' ENCLOSED BY '\\\"'\"
         sign-cli import --layout 'dump:%Y:%-m:{*}' --base 1 --raw --backslash mysql --user-column 3 --date-column 2 dump",
    );
    for layout in ["'sign:{*}:%Y%m'", "'new:{*}:%Y'", "'dump:%Y:%-m:{*}' --base 1"] {
        assert_eq!(export(node, &format!("--layout {layout} --raw 2025")), expected);
        let march: BTreeSet<_> = expected.iter().filter(|row| row.contains(",2025-03-")).cloned().collect();
        assert_eq!(export(node, &format!("--layout {layout} --raw 2025-03")), march);
    }
}
