//! Scans: long reads that block their own client, and work in short time slices so that other clients can run.
//!
//! A scan may end by replacing one key, its destination. Such a scan is called a store.
//!
//! | File | Job |
//! |---|---|
//! | `queue` | Starts scans, and schedules their slices |
//! | `job` | One scan with its blocked client |
//! | `scanned_keys` | Reopens a scan's keys for each slice |
//! | `watch` | Notices keys that other clients delete or overwrite between slices |
//! | `late_write` | Checks that the server may still write when a store ends |

pub mod job;
pub mod late_write;
pub mod queue;
pub mod scanned_keys;
pub mod watch;
