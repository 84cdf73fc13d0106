//! The panic barrier. A panic that unwound into the server would abort it, so every entry point has one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Result, error};

static CAUGHT_PANICS: AtomicU64 = AtomicU64::new(0);

/// The number of panics since the load. Each is a bug in the module.
pub fn caught_panics() -> u64 {
    CAUGHT_PANICS.load(Relaxed)
}

pub fn reset_count() {
    CAUGHT_PANICS.store(0, Relaxed);
}

/// Runs `body`, and turns a panic in it into an error.
pub fn barrier<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        CAUGHT_PANICS.fetch_add(1, Relaxed);
        Err(error!("internal error in the sign module; the server log has the details, please report them"))
    })
}

/// Runs `body` behind the barrier, for a callback that has no client to send an error to. A panic is still counted and
/// logged.
pub fn barrier_without_reply(body: impl FnOnce()) {
    _ = barrier(|| {
        body();
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_counted_error() {
        let outcome: Result<()> = barrier(|| panic!("on purpose"));
        assert!(outcome.unwrap_err().to_string().starts_with("ERR internal error"));
        assert_eq!(caught_panics(), 1);
    }
}
