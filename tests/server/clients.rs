//! The examples for real client libraries.

use std::process::Command;

use crate::support::{Cluster, Server};

#[test]
#[ignore = "needs Python and Node packages; `make test-examples` runs it"]
fn examples_run_standalone_and_in_a_cluster() {
    for (program, file) in [("python3", "checkin.py"), ("node", "checkin.js")] {
        let (standalone, cluster) = (Server::start(""), Cluster::start(""));
        for (server, flags) in [(&standalone, &[][..]), (cluster.owner_and_other("{b7}").1, &["--cluster"])] {
            for expected in ["added 1, streak 1\nreward granted", "added 0, streak 1\nreward not granted"] {
                let mut example = Command::new(program);
                example.arg(format!("{}/examples/clients/{file}", env!("CARGO_MANIFEST_DIR")));
                let output = example.arg(server.url()).args(flags).output().unwrap();
                let printed = String::from_utf8_lossy(&output.stdout);
                assert_eq!(printed, format!("{expected}\nactive 1\nrefused SPARSE\n"), "{output:?}");
                assert!(output.status.success());
            }
        }
    }
}
