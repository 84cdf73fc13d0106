//! Server CPU per call. Absolute times drift, so cases run in many short, shuffled rounds.

use redis::Value;

use crate::report::median;
use crate::support::{Client, Server, pack};

const DEPTH: usize = 64;
const ROUNDS: usize = 101;
/// Calls in one round of a case.
pub const CALLS: usize = 100 * DEPTH;

/// Pipelines, each with its number of replies.
type Batches = Vec<(Vec<u8>, usize)>;

/// Packs `calls` calls into pipelines. Call number `n` is `lines(n)`, with one command on each line.
fn batches(calls: usize, mut lines: impl FnMut(usize) -> String) -> Batches {
    let calls: Vec<_> = (0..calls).map(&mut lines).collect();
    let batch = |calls: &[String]| {
        let commands: Vec<_> = calls.iter().flat_map(|call| call.lines()).map(pack).collect();
        (commands.concat(), commands.len())
    };
    calls.chunks(DEPTH).map(batch).collect()
}

fn play(client: &mut Client, batches: &Batches) {
    for (packed, replies) in batches {
        client.send(packed);
        for _ in 0..*replies {
            let reply = client.receive();
            assert!(!matches!(reply, Value::ServerError(_)), "{reply:?}");
        }
    }
}

pub fn cpu_seconds(client: &mut Client) -> f64 {
    let info = client.run("INFO cpu");
    let fields = info
        .lines()
        .filter_map(|line| line.strip_prefix("used_cpu_sys:").or(line.strip_prefix("used_cpu_user:")));
    fields.map(|seconds| seconds.parse::<f64>().unwrap()).sum()
}

pub struct Case {
    client: Client,
    measured: Batches,
    /// The commands that restore the data before each round. They are not measured.
    reset: Batches,
}

impl Case {
    pub fn new(server: &Server, lines: impl FnMut(usize) -> String) -> Self {
        Self { client: server.client_speaking(2), measured: batches(CALLS, lines), reset: Vec::new() }
    }

    pub fn after(self, calls: usize, lines: impl FnMut(usize) -> String) -> Self {
        Self { reset: batches(calls, lines), ..self }
    }

    fn round(&mut self) -> f64 {
        play(&mut self.client, &self.reset);
        let before = cpu_seconds(&mut self.client);
        play(&mut self.client, &self.measured);
        (cpu_seconds(&mut self.client) - before) * 1e9 / CALLS as f64
    }
}

/// The median nanoseconds of server CPU for one call of each case.
pub fn nanoseconds<const N: usize>(cases: [Case; N]) -> [f64; N] {
    nanoseconds_in(ROUNDS, cases)
}

/// Measures as [`nanoseconds`] does, in `rounds` rounds. Use it for calls that are slow, or take long to undo.
pub fn nanoseconds_in<const N: usize>(rounds: usize, mut cases: [Case; N]) -> [f64; N] {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut samples: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    let mut order: Vec<_> = (0..N).collect();
    for _ in 0..rounds {
        rng.shuffle(&mut order);
        order.iter().for_each(|&case| samples[case].push(cases[case].round()));
    }
    samples.map(median)
}
