//! A check of `make test-valgrind` itself.

use crate::support::{Server, load_probe};

/// Valgrind finds nothing in the heap unless it has replaced the server's allocator, and a report fails a test only if
/// [`Server`] finds it in the log.
#[test]
#[ignore = "needs valgrind; `make test-valgrind` runs it"]
#[should_panic(expected = "logged a fault")]
fn a_read_of_freed_memory_fails_a_test() {
    Server::start(&load_probe()).client().check("PROBE.READFREED");
}
