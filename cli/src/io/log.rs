//! Standard error: progress, warnings and problems. A *problem* is something left out, and makes the exit status 1.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use regex::Regex;
use sign_core::Quoted;

use crate::io::escape::printable;

/// A fault that repeats is shown this often, and then only counted.
const TIMES_SHOWN: u64 = 5;
/// Faults of further kinds are counted together.
const MOST_KINDS: usize = 40;

/// Messages that differ only in their quoted text and their numbers.
struct Kind {
    wording: String,
    first_message: String,
    times: u64,
}

/// What a job has to say beside its results.
#[derive(Default)]
pub struct Log {
    progress: RefCell<Option<ProgressBar>>,
    is_progress_hidden: Cell<bool>,
    kinds: RefCell<Vec<Kind>>,
    times_of_further_kinds: Cell<u64>,
    problems: Cell<u64>,
}

impl Log {
    /// Writes a line. A job goes on if nobody reads it.
    pub fn say(&self, line: impl Display) {
        let lines: Vec<_> = line.to_string().split('\n').map(|line| printable(line.as_bytes())).collect();
        let write = || _ = writeln!(io::stderr(), "{}", lines.join("\n"));
        match &*self.progress.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// Tells of something that was done, but may not be what was meant.
    pub fn warn(&self, warning: impl Display) {
        self.say_unless_repeated("warning", &warning.to_string());
    }

    /// Tells of something at `place` that was left out.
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
        let (wording, mut kinds) = (wording_of(message), self.kinds.borrow_mut());
        let at = kinds.iter().position(|kind| kind.wording == wording).unwrap_or(kinds.len());
        if at == MOST_KINDS {
            return self.times_of_further_kinds.set(self.times_of_further_kinds.get() + 1);
        }
        if at == kinds.len() {
            kinds.push(Kind { wording, first_message: format!("{place}: {message}"), times: 0 });
        }
        kinds[at].times += 1;
        if kinds[at].times <= TIMES_SHOWN {
            self.say(format_args!("{place}: {message}"));
        }
    }

    /// Starts a count of `things`, or a bar if their `total` is known. It shows only on a terminal.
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

    /// Shows no further bar, as it would be mixed up with results on the same terminal.
    pub fn hide_progress(&self) {
        self.is_progress_hidden.set(true);
    }

    /// Takes the bar off the screen, before results are printed.
    pub fn end_progress(&self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
    }

    /// Sums up what was not shown, and gives the number of problems.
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

/// The message without its numbers and what is [`Quoted`] in it.
fn wording_of(message: &str) -> String {
    static DETAIL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^| )'(?:[^'\\]|\\.)*'|[0-9]+").expect("a valid pattern"));
    DETAIL.replace_all(message, "").into_owned()
}

/// `message` without the secrets of any URL in it, which may have been typed where something else belongs.
pub fn without_passwords(message: &str) -> String {
    let secret = Regex::new(r"(://)[^\n]*(@)|([?&]pass(?:word)?=)[^&'\s]*").expect("a valid pattern");
    secret.replace_all(message, "$1$3***$2").into_owned()
}
