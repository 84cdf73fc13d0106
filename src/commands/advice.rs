//! What to tell someone who has made a mistake, judging by what they probably meant.

use super::COMMANDS;
use super::clause::{Clause, WHO};
use super::grammar::{Grammar, Middle};
use crate::calendar::{Date, PeriodName, respelling, spelled_date, timestamp_date};
use crate::error::{Error, error};
use crate::guard::{Refusal, Source};
use crate::host;

/// What the caller gave for the offset of a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    Date,
    /// A number that may be a day or a user.
    Offset,
    /// The same in a native command.
    NativeOffset,
    UserId,
}

/// The date that a huge offset stands for, if it has the digits of one or of a timestamp of these years.
pub fn date_meant_by(offset: i64) -> Option<Date> {
    const A_YEAR: i64 = 366 * 86_400;
    spelled_date(offset).or_else(|| timestamp_date(offset, host::now_seconds() + A_YEAR))
}

pub fn for_sparse_write(refusal: Refusal, given: Given, key_name: &[u8]) -> String {
    let (raise, for_a_wall) = match refusal.limit.source {
        Source::Rule => ("raise the limit in sign.guard-rules", ""),
        Source::Caller => ("raise WATERMARK", ""),
        Source::Learned => ("raise sign.guard-slack", "pass WATERMARK with the highest real ID, "),
    };
    let for_ids = format!("get dense IDs from SIGN.ID, {for_a_wall}or {raise}");
    let (offset, period) = (refusal.offset as i64, PeriodName::read_suffix(key_name).map(|name| name.period));
    match (given, date_meant_by(offset)) {
        (Given::Date, _) => format!("{raise}, or check the date and SINCE"),
        (Given::UserId, _) => for_ids,
        (_, Some(date)) => {
            let command = if given == Given::NativeOffset { ", with SIGN.ADD" } else { "" };
            let for_a_day = format!("{}{command}", respelling(offset));
            let is_certain = period.is_some_and(|period| period.contains(date));
            if is_certain { for_a_day } else { format!("{for_a_day}; otherwise {for_ids}") }
        }
        (_, None) if period.is_some() => {
            format!("on a timeline an offset counts days from 0; on a wall {for_ids}")
        }
        (_, None) => for_ids,
    }
}

/// The error for a clause that `grammar` lacks.
#[cold]
pub fn misplaced(clause: Clause, grammar: &Grammar) -> Error {
    let keyword = clause.keyword();
    if clause == Clause::Grace {
        return error!("syntax error: GRACE has no effect in this command; leave it out");
    }
    if grammar.middle == Middle::Walls && WHO.contains(clause) {
        return error!(
            "syntax error: {keyword} has no effect on retention, which counts each wall; give ROLLING for the users \
             on every wall so far, or use SIGN.COHORT"
        );
    }
    let takers = COMMANDS.iter().filter(|command| command.grammar.clauses.contains(clause));
    let names: Vec<_> = takers.map(|command| command.name.to_uppercase()).collect();
    error!("syntax error: {keyword} is not supported by this command, only by {}", names.join(", "))
}
