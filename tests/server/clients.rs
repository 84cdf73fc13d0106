//! The examples for real client libraries. Each does the same job, and must get the same answers.

use std::process::Command;

use crate::support::model::{iso, unix_seconds};
use crate::support::{Cluster, Outcome, Server};

const FIRST_RUN: &str = "check-in: added 1, streak 1, freezes 0
rewards: [1:every@TODAY], earlier: []
card: signed 1, 1 in all
make-up: added, streak 2
2-day reward: granted
100-day reward: not earned
a hashed ID as a day: SPARSE
";

const SECOND_RUN: &str = "check-in: added 0, streak 2, freezes 0
rewards: [], earlier: [1:every@TODAY]
card: signed 1, 2 in all
make-up: signed, streak 2
2-day reward: claimed before
100-day reward: not earned
a hashed ID as a day: SPARSE
";

const KEYS: &str = "sign:{1001} ledger:{1001}";

fn today_in_shanghai() -> String {
    iso((unix_seconds() + 8 * 3600) / 86_400)
}

/// Checks an example by running the command `line` in the folder of the examples, against a standalone server and a cluster.
/// It runs in each version of the protocol up to `latest_resp`.
fn does_the_job(line: &str, latest_resp: u8) {
    let run = |server: &Server, flags: &[&str]| {
        let args = shlex::split(line).unwrap();
        let mut example = Command::new(&args[0]);
        example.args(&args[1..]).arg(server.url()).args(flags);
        example.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/clients"));
        Outcome::from(example.output().unwrap()).expect(0, &[]).out.replace(&today_in_shanghai(), "TODAY")
    };
    let (standalone, cluster) = (Server::start(""), Cluster::start(""));
    let (owner, other) = cluster.owner_and_other("{1001}");
    cluster.nodes.iter().for_each(|node| node.client().check("CONFIG RESETSTAT"));

    for (entry, holder, topology) in [(&standalone, &standalone, &[][..]), (other, owner, &["--cluster"])] {
        for resp in 2..=latest_resp {
            let flags = [topology, if resp == 2 { &["--resp2"] } else { &[] }].concat();
            let mut client = holder.client();
            client.check("CONFIG SET slowlog-log-slower-than 0\nSLOWLOG RESET");
            assert_eq!(run(entry, &flags), FIRST_RUN);
            assert_eq!(run(entry, &flags), SECOND_RUN);
            assert_eq!(client.run("SLOWLOG GET -1").to_uppercase().contains("[HELLO, 3"), resp == 3);
            // The library must not have changed the keys' names with a serializer or a prefix.
            client.check(&format!("DEL {KEYS} => 2\nDBSIZE => 0"));
        }
    }
    for node in &cluster.nodes {
        assert_eq!(node.client().info("errorstat_MOVED"), "", "a call went to the wrong node");
    }
}

macro_rules! examples {
    ($($name:ident: $line:literal up to $resp:literal,)*) => {$(
        #[test]
        #[ignore = "needs the client library; `make test-examples` runs it"]
        fn $name() {
            does_the_job($line, $resp);
        }
    )*};
}

examples! {
    examples_with_redis_py: "python3 checkin.py" up to 3,
    examples_with_node_redis: "node checkin.js" up to 3,
    examples_with_ioredis: "node checkin-ioredis.js" up to 3,
    examples_with_phpredis: "php checkin.php" up to 2,
    examples_with_go_redis: "go -C go run ." up to 3,
    examples_with_jedis: "java -cp java/target/classes:java/target/dependency/* JedisCheckin" up to 3,
    examples_with_spring_boot_4: "java -cp java/target/classes:java/target/dependency/* SpringCheckin" up to 3,
    examples_with_spring_boot_3: "java -cp java/target/classes:java/target/boot-3/* SpringCheckin" up to 3,
}
