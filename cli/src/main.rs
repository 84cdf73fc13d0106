//! `sign-cli`, the operator's and the analyst's tool.
//!
//! [`options`] is the command line, and each of its jobs is a module with a `run` function. They share:
//!
//! | Module | Is about |
//! |---|---|
//! | [`server`] | A standalone server or a cluster, with retries and scans |
//! | [`keys`] | The timelines, walls and ID map that the options name |
//! | [`dates`] | Ranges of days, and the user's clock |
//! | [`log`], [`output`] | Standard error and standard output |
//! | [`interrupt`] | Ctrl-C |

mod audit;
mod dates;
mod erase;
mod export;
mod import;
mod interrupt;
mod keys;
mod log;
mod options;
mod output;
mod report;
mod server;
mod show;
mod walls;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::log::{Log, without_passwords};
use crate::options::{CommandLine, Job, Usage, WallsJob};

const WRONG_COMMAND_LINE: u8 = 2;

fn main() -> ExitCode {
    let log = Log::default();
    let command_line = match CommandLine::try_parse() {
        Ok(command_line) => command_line,
        Err(error) if error.use_stderr() => {
            log.say(without_passwords(error.to_string().trim_end()));
            return WRONG_COMMAND_LINE.into();
        }
        Err(help_or_version) => help_or_version.exit(),
    };
    let outcome = interrupt::listen().and_then(|()| run(&command_line, &log));
    let problems = log.finish();
    match outcome {
        Ok(()) if problems == 0 => ExitCode::SUCCESS,
        Ok(()) => ExitCode::FAILURE,
        Err(error) if is_closed_pipe(&error) => ExitCode::FAILURE,
        Err(error) if error.is::<Usage>() => {
            log.say(format_args!("error: {error}"));
            WRONG_COMMAND_LINE.into()
        }
        Err(error) => {
            log.say(without_passwords(&format!("stopped: {error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(CommandLine { shared, job }: &CommandLine, log: &Log) -> Result<()> {
    match job {
        Job::Audit(options) => audit::run(shared, options, log),
        Job::Import(options) => import::run(shared, options, log),
        Job::Export(options) => export::run(shared, options, log),
        Job::Show(options) => show::run(shared, options, log),
        Job::Report(options) => report::run(shared, options, log),
        Job::Walls(WallsJob::Build { range, id_limit }) => walls::build::run(shared, range, *id_limit, log),
        Job::Walls(WallsJob::Check { range, spreadsheet }) => {
            walls::check::run(shared, range, *spreadsheet, log)
        }
        Job::Erase(options) => erase::run(shared, options, log),
        Job::Completions { shell } => print_completions(*shell),
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    // The script for bash completes no option if the name has a hyphen, so that comes in only where it is registered.
    let (name, mut script) = (if shell == Shell::Bash { "signcli" } else { "sign-cli" }, Vec::new());
    clap_complete::generate(shell, &mut CommandLine::command(), name, &mut script);
    output::print(&String::from_utf8(script)?.replace(" signcli\n", " sign-cli\n"))
}

/// Whoever reads the output has had enough, as `head` does, and needs no message about it.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
