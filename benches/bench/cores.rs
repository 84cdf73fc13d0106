//! Keeps a server and its clients on different cores. A client that is woken on a busy server's core waits
//! milliseconds for the scheduler, which would be taken for the server's latency.

use std::process::{Command, Stdio};

/// The line of configuration that puts a server on the first core.
pub const FIRST_CORE: &str = "server_cpulist 0";

/// Runs `section`, and any threads that it starts, on the second core. This needs Linux.
pub fn on_second_core(section: fn()) {
    let pinned = std::thread::spawn(move || {
        let thread = std::fs::read_link("/proc/thread-self").unwrap();
        let mut taskset = Command::new("taskset");
        taskset.args(["-cp", "1"]).arg(thread.file_name().unwrap()).stdout(Stdio::null());
        assert!(taskset.status().unwrap().success());
        section();
    });
    pinned.join().unwrap();
}
