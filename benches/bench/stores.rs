//! How long `SIGN.COHORTSTORE` keeps other clients waiting, beside the native commands that make the same key.

use std::time::Duration;

use crate::audiences::on_walls;
use crate::cohorts::{BYTES_OF_100_MILLION, longest_ping, populated};
use crate::report::{paired, row};
use crate::support::{Client, Server, pack};

/// A measurement of the longest PING while the server runs `request`, which writes the key `dest`, and for 5 ms after,
/// while it frees memory.
fn stall<'a>(server: &'a Server, request: &'a [u8], is_replacing: bool) -> impl FnMut() -> f64 + use<'a> {
    let (mut client, mut pinger) = (server.client(), server.client());
    let replicas = client.stat("connected_slaves");
    move || {
        let setup = if is_replacing { "COPY result dest REPLACE" } else { "DEL dest" };
        client.check(&format!("{setup}\nWAIT {replicas} 0"));
        longest_ping(&mut pinger, || {
            client.send(request);
            assert!(!matches!(client.receive(), redis::Value::ServerError(_)));
            client.check(&format!("WAIT {replicas} 0"));
            std::thread::sleep(Duration::from_millis(5));
        })
    }
}

fn compare(server: &Server, what: &str, store: &str, (name, native): (&str, &[u8]), is_replacing: bool) {
    let (ours, theirs) =
        paired(stall(server, &pack(store), is_replacing), stall(server, native, is_replacing));
    row(what, ours, "ms", (name, theirs));
}

/// Makes the key `result`, and gives the call that stores the same value at `dest`.
fn store_of(client: &mut Client, kind: &str) -> String {
    client.check(&on_walls("COHORTSTORE result", &format!("ALL {kind}")));
    on_walls("COHORTSTORE dest", &format!("ALL {kind}"))
}

pub fn stalls() {
    let (server, mut client) = populated(BYTES_OF_100_MILLION, true);
    for (what, kind) in [("A String", ""), ("A packed wall", "PACKED")] {
        let (store, copy) = (store_of(&mut client, kind), pack("COPY result dest REPLACE"));
        compare(&server, &format!("{what}, new"), &store, ("COPY", &copy), false);
        compare(&server, &format!("{what}, replaced"), &store, ("COPY", &copy), true);
    }
    // The replica shares the clients' core, and gets only the time that they leave.
    let replica = Server::start_under("nice -n 19");
    replica.follow(&server);
    let store = store_of(&mut client, "");
    let set = redis::cmd("SET").arg("dest").arg(client.get("result")).get_packed_command();
    compare(&server, "A String, with a replica", &store, ("SET", &set), false);
    let store = store_of(&mut client, "PACKED");
    let set = redis::cmd("HSET").arg("dest").arg(client.fields("result")).get_packed_command();
    compare(&server, "A packed wall, with a replica", &store, ("HSET", &set), false);
}
