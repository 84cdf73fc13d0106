//! The examples for real client libraries. Each does the same job, and must get the same answers.

use std::process::Command;

use crate::support::{Cluster, Outcome, Server};

const FIRST_RUN: &str = "check-in: added 1, streak 1
card: signed 1, 1 in all
make-up: added, streak 2
2-day reward: granted
30-day reward: not earned
a hashed ID as a day: SPARSE
";

const SECOND_RUN: &str = "check-in: added 0, streak 2
card: signed 1, 2 in all
make-up: signed, streak 2
2-day reward: claimed before
30-day reward: not earned
a hashed ID as a day: SPARSE
";

const KEYS: &str = "sign:{1001} ledger:{1001}";

/// Checks an example by running the command `line` in the folder of the examples, against a standalone server and a cluster.
fn does_the_job(line: &str) {
    let run = |server: &Server, flags: &[&str]| {
        let args = shlex::split(line).unwrap();
        let mut example = Command::new(&args[0]);
        example.args(&args[1..]).arg(server.url()).args(flags);
        example.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/clients"));
        Outcome::from(example.output().unwrap()).expect(0, &[]).out
    };
    let (standalone, cluster) = (Server::start(""), Cluster::start(""));
    let (owner, other) = cluster.owner_and_other("{1001}");
    cluster.nodes.iter().for_each(|node| node.client().check("CONFIG RESETSTAT"));

    for (entry, holder, flags) in [(&standalone, &standalone, &[][..]), (other, owner, &["--cluster"])] {
        assert_eq!(run(entry, flags), FIRST_RUN);
        assert_eq!(run(entry, flags), SECOND_RUN);
        // The library must not have changed the keys' names with a serializer or a prefix.
        holder.client().check(&format!("EXISTS {KEYS} => 2\nDBSIZE => 2"));
    }
    for node in &cluster.nodes {
        assert_eq!(node.client().info("errorstat_MOVED"), "", "a call went to the wrong node");
    }
}

macro_rules! examples {
    ($($name:ident: $line:literal,)*) => {$(
        #[test]
        #[ignore = "needs the client library; `make test-examples` runs it"]
        fn $name() {
            does_the_job($line);
        }
    )*};
}

examples! {
    examples_with_redis_py: "python3 checkin.py",
    examples_with_node_redis: "node checkin.js",
    examples_with_ioredis: "node checkin-ioredis.js",
    examples_with_phpredis: "php checkin.php",
    examples_with_go_redis: "go -C go run .",
    examples_with_jedis: "java -cp java/target/classes:java/target/dependency/* JedisCheckin",
    examples_with_spring_boot_4: "java -cp java/target/classes:java/target/dependency/* SpringCheckin",
    examples_with_spring_boot_3: "java -cp java/target/classes:java/target/boot-3/* SpringCheckin",
}
