//! Tests of `--timeout`: a server that stops answering ends a job, but a cohort command that is only slow does not.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::{LAYOUTS, WALLS, import, random_check_ins, spawn, tool};
use crate::support::{Client, Outcome, Server, wait_until};

const SILENT: [&str; 2] = ["has not answered for 1 s", "can be run again"];
const REPORT: &str = "report --to 2025-03-31 --timeout 1";

fn server_with_check_ins() -> Server {
    let server = Server::start("");
    import(
        &server,
        &format!("{} {WALLS}", LAYOUTS[0]),
        &random_check_ins(14, 0..9, "2025-03-01", "2025-03-31"),
    );
    server
}

/// Starts a TCP relay to `server`, and returns the `--url` option for it. The relay runs `hold_up` before it forwards
/// the first call of `command`.
fn through_relay(
    server: &Server,
    command: &'static str,
    hold_up: impl Fn() + Sync + Send + 'static,
) -> String {
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.port);
    let url = format!("--url redis://{}", listener.local_addr().unwrap());
    let is_first = AtomicBool::new(true);
    let pass_on_calls = move |mut tool: &TcpStream, mut server: &TcpStream| {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = tool.read(&mut buffer) {
            if String::from_utf8_lossy(&buffer[..length]).contains(command) && is_first.swap(false, Relaxed) {
                hold_up();
            }
            _ = server.write_all(&buffer[..length]);
        }
    };
    thread::spawn(move || {
        thread::scope(|scope| {
            for tool in listener.incoming().map(Result::unwrap) {
                let (server, pass_on_calls) =
                    (TcpStream::connect(("127.0.0.1", port)).unwrap(), &pass_on_calls);
                let (mut from, mut to) = (server.try_clone().unwrap(), tool.try_clone().unwrap());
                scope.spawn(move || io::copy(&mut from, &mut to).is_ok());
                scope.spawn(move || pass_on_calls(&tool, &server));
            }
        })
    });
    url
}

#[test]
fn a_silent_server_stops_a_job_as_it_connects_or_writes() {
    let server = server_with_check_ins();
    server.client().check("CLIENT PAUSE 600000 WRITE");
    tool(&server, &format!("import {} --timeout 1 in.csv", LAYOUTS[1])).expect(1, &SILENT);
    server.client().check("CLIENT PAUSE 600000 ALL");
    tool(&server, "audit --timeout 1").expect(1, &SILENT);
}

#[test]
fn a_server_that_falls_silent_during_a_count_stops_the_report() {
    let server = server_with_check_ins();
    let port = server.port;
    let relay = through_relay(&server, "SIGN.HISTOGRAM", move || {
        Client::try_connect(port, 2).unwrap().check("CLIENT PAUSE 600000 ALL");
    });
    tool(&server, &format!("{REPORT} {WALLS} {relay}")).expect(1, &SILENT);
}

#[test]
fn a_count_may_outlast_the_timeout() {
    let server = server_with_check_ins();
    let relay = through_relay(&server, "SIGN.HISTOGRAM", || thread::sleep(Duration::from_secs(3)));
    let delayed = tool(&server, &format!("{REPORT} {WALLS} {relay}")).expect(0, &[]);
    assert_eq!(delayed.out, tool(&server, &format!("{REPORT} {WALLS}")).out);
}

#[test]
fn a_job_that_is_suspended_for_longer_than_the_timeout_goes_on() {
    let server = server_with_check_ins();
    let mut client = server.client();
    client.check("CLIENT PAUSE 600000 WRITE");
    let import = spawn(&server, &format!("import {} --timeout 2 in.csv", LAYOUTS[1]));
    wait_until("the import waits", || client.stat("blocked_clients") > 0);
    server.shell(&format!("kill -STOP {0}; sleep 2.5; kill -CONT {0}", import.id())).expect(0, &[]);
    client.check("CLIENT UNPAUSE");
    Outcome::of(import).expect(0, &["; 0 were there already"]);
}
