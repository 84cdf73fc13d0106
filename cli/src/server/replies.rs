//! Reads replies on a separate thread, so that the job can give up on a server that has stopped answering.
//!
//! A timeout on the socket would not work. Linux fails a read with a timeout when the process is resumed after Ctrl-Z,
//! and after any failed read the `redis` crate drops the reply that was due.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use redis::{Connection, RedisResult, Value};

/// The wait is counted in steps of this length and not by the clock, so that it leaves out the time for which the
/// process was suspended.
const TICK: Duration = Duration::from_millis(100);

/// A handle to the thread that reads the replies of one round trip.
pub struct Replies {
    outcome: Receiver<(Connection, RedisResult<Vec<Value>>)>,
    has_new_reply: Arc<AtomicBool>,
}

impl Replies {
    /// Starts a thread that reads `count` replies from `connection`.
    pub fn read(mut connection: Connection, count: usize) -> Self {
        let ((sender, outcome), has_new_reply) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let flag = has_new_reply.clone();
        thread::spawn(move || {
            let replies = (0..count)
                .map(|_| connection.recv_response().inspect(|_| flag.store(true, Relaxed)))
                .collect();
            // Sending fails only if the job has given up waiting.
            _ = sender.send((connection, replies));
        });
        Self { outcome, has_new_reply }
    }

    /// Waits for all the replies, error replies included, and returns them with the connection. Returns `None` if no
    /// further reply arrives for `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<(Connection, RedisResult<Vec<Value>>)> {
        let mut silence = Duration::ZERO;
        while silence < timeout {
            match self.outcome.recv_timeout(TICK) {
                Ok(outcome) => return Some(outcome),
                Err(RecvTimeoutError::Disconnected) => panic!("the thread that reads replies has failed"),
                Err(RecvTimeoutError::Timeout) if self.has_new_reply.swap(false, Relaxed) => {
                    silence = Duration::ZERO
                }
                Err(RecvTimeoutError::Timeout) => silence += TICK,
            }
        }
        None
    }
}
