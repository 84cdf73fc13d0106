//! `sign-cli`, the command-line tool that audits, imports, exports and charts check-ins.
//!
//! The modules form layers, and each imports only those below it:
//!
//! | Layer | Holds |
//! |---|---|
//! | `jobs` | One module for each subcommand, with a `run` function. Start here |
//! | `keys` | The timelines, walls and ID map that the options name, and how to read them |
//! | `server` | The client for a standalone server or a cluster, with redirections, timeouts and scans |
//! | `io` | Standard output and error, Ctrl-C, and the escaping of users' names |
//! | `options` | The command line |
//! | `dates` | Ranges of days, and the parsers of dates and time zones |
//!
//! The crate is a library only so that the fuzz targets can call it. `main.rs` turns a job's result into an exit status.

mod dates;
mod io;
mod jobs;
mod keys;
mod options;
mod server;

use std::fs;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

pub use crate::io::interrupt::listen as listen_for_interrupts;
pub use crate::io::log::{Log, without_passwords};
use crate::io::output;
pub use crate::jobs::audit::of_values as audit_of_values;
use crate::jobs::{audit, erase, export, import, report, show, walls};
pub use crate::options::{CommandLine, Usage};
use crate::options::{Job, WallsJob};

/// Runs the job (the subcommand) that the command line names.
pub fn run(CommandLine { shared, job }: &CommandLine, log: &Log) -> Result<()> {
    match job {
        Job::Audit(options) => audit::run(shared, options, log),
        Job::Import(options) => import::run(shared, options, log),
        Job::Export(options) => export::run(shared, options, log),
        Job::Show(options) => show::run(shared, options, log),
        Job::Report(options) => report::run(shared, options, log),
        Job::Walls(WallsJob::Build { range, id_limit }) => walls::build::run(shared, range, *id_limit, log),
        Job::Walls(WallsJob::Check { range, cells }) => walls::check::run(shared, range, *cells, log),
        Job::Erase(options) => erase::run(shared, options, log),
        Job::Completions { shell } => print_completions(*shell),
        Job::Man { folder } => fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(CommandLine::command(), folder))
            .with_context(|| format!("can't write to {}", folder.display())),
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    // The script that `clap_complete` writes for bash completes no option if the program's name has a hyphen. So the
    // script is generated for `signcli`, and the real name is put only in the line that registers it.
    let (name, mut script) = (if shell == Shell::Bash { "signcli" } else { "sign-cli" }, Vec::new());
    clap_complete::generate(shell, &mut CommandLine::command(), name, &mut script);
    output::print(&String::from_utf8(script)?.replace(" signcli\n", " sign-cli\n"))
}
