//! Handles Ctrl-C. A job stops between two calls to the server, so that it can finish its row and say how far it got.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{process, thread};

use anyhow::{Result, ensure};

const MESSAGE: &str = "interrupted; the same command can be run again";
/// How long a job has to notice Ctrl-C before the process exits anyway. A job that takes longer is blocked on its input
/// or on the server.
const PATIENCE: Duration = Duration::from_secs(2);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Installs the handler for Ctrl-C.
pub fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, Relaxed);
        thread::sleep(PATIENCE);
        _ = writeln!(io::stderr(), "stopped: {MESSAGE}");
        process::exit(1);
    })?)
}

/// Fails once Ctrl-C has been pressed.
pub fn check() -> Result<()> {
    ensure!(!IS_INTERRUPTED.load(Relaxed), MESSAGE);
    Ok(())
}
