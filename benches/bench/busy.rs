//! What a busy server does to a scan, and what many scans do to a server's other work.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::cohorts::{BYTES_OF_100_MILLION, ask, populated};
use crate::report::{median, milliseconds, row};
use crate::support::{Client, Server, pack, wait_until};

const DEPTH: usize = 64;

/// A connection that keeps a pipeline of SETs in flight. It parses nothing, so that one core of clients can
/// saturate the server.
struct Pipeliner {
    stream: TcpStream,
    pipeline: Vec<u8>,
}

impl Pipeliner {
    fn start(server: &Server, client: usize) -> Self {
        let pipeline: Vec<_> =
            (0..DEPTH).flat_map(|key| pack(&format!("SET k{client}:{key} value"))).collect();
        let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
        stream.write_all(&pipeline).unwrap();
        Self { stream, pipeline }
    }

    fn send_next(&mut self) {
        let mut replies = [*b"     "; DEPTH];
        self.stream.read_exact(replies.as_flattened_mut()).unwrap();
        assert_eq!(replies, [*b"+OK\r\n"; DEPTH]);
        self.stream.write_all(&self.pipeline).unwrap();
    }
}

/// Runs `work` while 200 clients pipeline without pause. Also gives the nanoseconds that pass for each of their SETs.
fn under_load<T>(server: &Server, work: impl FnOnce() -> T) -> (T, f64) {
    let mut clients: Vec<_> = (0..200).map(|client| Pipeliner::start(server, client)).collect();
    let (is_done, pipelines) = (AtomicBool::new(false), AtomicU64::new(0));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                for client in &mut clients {
                    client.send_next();
                    pipelines.fetch_add(1, Relaxed);
                }
            }
        });
        wait_until("the load is steady", || pipelines.load(Relaxed) > 2000);
        let (start, before) = (Instant::now(), pipelines.load(Relaxed));
        let outcome = work();
        let sets = (pipelines.load(Relaxed) - before) as f64 * DEPTH as f64;
        is_done.store(true, Relaxed);
        (outcome, start.elapsed().as_nanos() as f64 / sets)
    })
}

/// The nanoseconds of one SET under [`under_load`]: first by `INFO commandstats`, and then as the clients see them.
fn cost_of_set(server: &Server, client: &mut Client) -> [f64; 2] {
    client.check("CONFIG RESETSTAT");
    let ((), passed) = under_load(server, || std::thread::sleep(Duration::from_millis(500)));
    let [microseconds, calls] = ["usec", "calls"].map(|field| client.command_stat("set", field) as f64);
    [microseconds * 1e3 / calls, passed]
}

pub fn scans() {
    let (server, mut client) = populated(BYTES_OF_100_MILLION, true);
    let question = ask("ALL");
    let [mut alone, mut beside_scans] = [(); 2].map(|()| Vec::new());
    // Measure the baseline before any scan, since on Redis 7.0 the module stays subscribed to notifications after one.
    (0..5).for_each(|_| alone.push(cost_of_set(&server, &mut client)));

    let mut scan = || milliseconds(11, || client.check(&question));
    let (idle, (busy, _)) = (scan(), under_load(&server, scan));
    row("ALL, while 200 clients pipeline", busy, "ms", ("idle server", idle));

    let mut scanners: Vec<_> = (0..500).map(|_| server.client()).collect();
    scanners.iter_mut().for_each(|scanner| scanner.send(&pack(&question)));
    wait_until("the scans run", || client.stat("sign_scans_running") == 500);
    (0..5).for_each(|_| beside_scans.push(cost_of_set(&server, &mut client)));
    assert_eq!(client.stat("sign_scans_running"), 500);
    for (which, what) in ["SET beside 500 scans, its own time", "SET beside 500 scans, as clients see it"]
        .into_iter()
        .enumerate()
    {
        let [beside, alone] =
            [&beside_scans, &alone].map(|costs| median(costs.iter().map(|cost| cost[which]).collect()));
        row(what, beside, "ns", ("no scan", alone));
    }
}
