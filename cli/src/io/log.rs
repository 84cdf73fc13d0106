//! Writes progress, warnings and problems to standard error. A *problem* is a row or a key that a job had to skip; the
//! job goes on, but the exit status becomes 1.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use regex::Regex;
use sign_core::Quoted;

use crate::io::escape::printable;

/// Similar messages are shown this many times, and then only counted.
const TIMES_SHOWN: u64 = 5;
/// The most kinds of message that are tracked. Messages of any other kind share one count, and are not shown.
const MOST_KINDS: usize = 40;

/// A group of messages that differ only in their quoted text and their numbers.
struct Kind {
    template: String,
    first_message: String,
    times: u64,
}

/// The messages and the progress bar of a job.
#[derive(Default)]
pub struct Log {
    progress: RefCell<Option<ProgressBar>>,
    is_progress_hidden: Cell<bool>,
    kinds: RefCell<Vec<Kind>>,
    times_of_further_kinds: Cell<u64>,
    problems: Cell<u64>,
}

impl Log {
    /// Writes a line, escaped for a terminal. A failed write is ignored, so that the job goes on if standard error is
    /// closed.
    pub fn say(&self, line: impl Display) {
        let lines: Vec<_> = line.to_string().split('\n').map(|line| printable(line.as_bytes())).collect();
        let write = || _ = writeln!(io::stderr(), "{}", lines.join("\n"));
        match &*self.progress.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// Logs a warning: the job did something that may not be what the user meant. The exit status is not affected.
    pub fn warn(&self, warning: impl Display) {
        self.say_unless_repeated("warning", &warning.to_string());
    }

    /// Logs that something was skipped, which makes the exit status 1. `place` says where, as in `line 7`.
    pub fn problem(&self, place: impl Display, problem: impl Display) {
        self.problems.set(self.problems.get() + 1);
        self.say_unless_repeated(place, &problem.to_string());
    }

    /// Logs a problem with the key `name`.
    pub fn key_problem(&self, name: &[u8], problem: impl Display) {
        self.problem(format_args!("key {}", Quoted(name)), problem);
    }

    /// The number of problems so far.
    pub fn problems(&self) -> u64 {
        self.problems.get()
    }

    fn say_unless_repeated(&self, place: impl Display, message: &str) {
        let (template, mut kinds) = (template_of(message), self.kinds.borrow_mut());
        let at = kinds.iter().position(|kind| kind.template == template).unwrap_or(kinds.len());
        if at == MOST_KINDS {
            return self.times_of_further_kinds.set(self.times_of_further_kinds.get() + 1);
        }
        if at == kinds.len() {
            kinds.push(Kind { template, first_message: format!("{place}: {message}"), times: 0 });
        }
        kinds[at].times += 1;
        if kinds[at].times <= TIMES_SHOWN {
            self.say(format_args!("{place}: {message}"));
        }
    }

    /// Starts a progress indicator labelled `things`: a bar if their `total` is known, and otherwise a running count.
    /// It shows only on a terminal.
    pub fn progress(&self, things: &str, total: Option<u64>) -> ProgressBar {
        let (bar, template) = match total {
            Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {percent}%, {eta} left"),
            None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = bar.with_style(style).with_message(things.to_owned());
        if self.is_progress_hidden.get() {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        self.end_progress();
        self.progress.replace(Some(bar.clone()));
        bar
    }

    /// Hides all later progress bars, which would be mixed up with results that go to the same terminal.
    pub fn hide_progress(&self) {
        self.is_progress_hidden.set(true);
    }

    /// Clears the progress bar from the screen. Call it before printing results.
    pub fn end_progress(&self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
    }

    /// Says how many repeated messages were not shown, and returns the number of problems.
    pub fn finish(&self) -> u64 {
        self.end_progress();
        for kind in self.kinds.borrow().iter().filter(|kind| kind.times > TIMES_SHOWN) {
            self.say(format_args!("and {} more like {}", kind.times - TIMES_SHOWN, kind.first_message));
        }
        if let times @ 1.. = self.times_of_further_kinds.get() {
            self.say(format_args!("and {times} more of other kinds"));
        }
        if let problems @ 1.. = self.problems() {
            self.say(format_args!("problems: {problems}, as listed above"));
        }
        self.problems()
    }
}

/// `message` without its numbers and its [`Quoted`] parts, so that similar messages compare equal.
fn template_of(message: &str) -> String {
    static DETAIL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^| )'(?:[^'\\]|\\.)*'|[0-9]+").expect("a valid pattern"));
    DETAIL.replace_all(message, "").into_owned()
}

/// `message` with the credentials of any URL replaced by `***`. A user may have typed a URL in the place of another
/// argument, which an error message would then repeat.
pub fn without_passwords(message: &str) -> String {
    let secret = Regex::new(r"(://)[^\n]*(@)|([?&]pass(?:word)?=)[^&'\s]*").expect("a valid pattern");
    secret.replace_all(message, "$1$3***$2").into_owned()
}
