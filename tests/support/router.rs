//! A client that follows redirections and failovers, and tells its caller about every lost reply.

use super::{Client, wait_until};

/// The transient errors that a fault may cause. Each means that the command did nothing.
const TRANSIENT: [&str; 8] = [
    "TRYAGAIN",
    "CLUSTERDOWN",
    "LOADING",
    "READONLY",
    "OOM",
    "UNBLOCKED",
    "MASTERDOWN",
    "ERR unknown command",
];

pub struct Router {
    ports: Vec<u16>,
    port: u16,
    client: Option<Client>,
    /// Counts redirections, transient errors and broken connections.
    pub setbacks: usize,
}

impl Router {
    pub fn new(ports: Vec<u16>) -> Self {
        Self { port: ports[0], ports, client: None, setbacks: 0 }
    }

    fn move_to(&mut self, port: Option<u16>) {
        let next = self.ports.iter().cycle().skip_while(|&&port| port != self.port).nth(1).copied();
        (self.port, self.client) = (port.or(next).unwrap(), None);
    }

    /// Retries until `line` is served. Returns `None` if the connection broke, in which case it may or may not have run.
    pub fn run(&mut self, line: &str) -> Option<String> {
        let (mut outcome, mut is_asking) = (None, false);
        wait_until(line, || {
            self.client = self.client.take().or_else(|| Client::try_connect(self.port, 3));
            let Some(client) = &mut self.client else {
                self.move_to(None);
                return false;
            };
            if std::mem::take(&mut is_asking) {
                client.try_run("ASKING");
            }
            outcome = client.try_run(line);
            let error = outcome.as_ref().map_or(Some("broken"), |reply| reply.strip_prefix("(error) "));
            let Some(error) = error else { return true };
            self.setbacks += 1;
            match error.split(' ').next().unwrap() {
                code @ ("MOVED" | "ASK") => {
                    is_asking = code == "ASK";
                    self.move_to(error.rsplit(':').next().unwrap().parse().ok());
                }
                "broken" | "READONLY" | "UNBLOCKED" => self.move_to(None),
                _ => assert!(TRANSIENT.iter().any(|code| error.starts_with(code)), "{line}: {error}"),
            }
            outcome.is_none()
        });
        outcome
    }

    /// Runs a write and checks that its reply is `expected`. If the reply is lost, this calls `after_loss` and sends the
    /// write again. The first attempt may have run, so the reply may then also be `repeated`.
    #[track_caller]
    pub fn write(&mut self, line: &str, expected: &str, repeated: &str, after_loss: impl FnOnce(&mut Self)) {
        if let Some(reply) = self.run(line) {
            return assert_eq!(reply, expected, "{line}");
        }
        after_loss(self);
        let reply = self.insist(line);
        assert!(reply == expected || reply == repeated, "{line}: {reply}");
    }

    /// Sends `line` until a reply arrives. Use it only for a command that is safe to run twice.
    pub fn insist(&mut self, line: &str) -> String {
        std::iter::repeat_with(|| self.run(line)).flatten().next().unwrap()
    }
}
