//! The entry point: parses the command line, runs its job, and sets the exit status. `lib.rs` has the overview.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use sign_cli::{CommandLine, Log, Usage, listen_for_interrupts, run, without_passwords};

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
    let outcome = listen_for_interrupts().and_then(|()| run(&command_line, &log));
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

/// Whether `error` means that the reader of standard output has closed it, as `head` does. That needs no message.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
