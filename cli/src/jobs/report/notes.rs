//! What a reader must know about a report's numbers: whom they cover, how far back the walls go, and where days are
//! missing.

use sign_core::calendar::Date;

use super::numbers::Report;
use crate::dates::Days;
use crate::io::escape::quoted;
use crate::io::output::counted;

/// The most dates or ranges that a note about missing walls lists.
const MOST_GAPS_NAMED: usize = 40;

/// What some days lack, so that their numbers may be too low.
#[derive(Clone, Copy)]
pub struct Gaps {
    pub days_without_wall: usize,
    /// Whether the days end with today.
    pub is_unfinished: bool,
}

impl Gaps {
    pub fn any(self) -> bool {
        self.days_without_wall > 0 || self.is_unfinished
    }

    /// What these days and some `other` days lack together.
    pub fn and(self, other: Self) -> Self {
        Self {
            days_without_wall: self.days_without_wall + other.days_without_wall,
            is_unfinished: self.is_unfinished || other.is_unfinished,
        }
    }

    /// The mark that follows the date of such days.
    pub fn mark(self) -> &'static str {
        if self.any() { "*" } else { "" }
    }

    /// The words that end a tooltip about such days.
    pub fn remark(self) -> String {
        let without_wall = match self.days_without_wall {
            0 => String::new(),
            days => format!("; {} without a wall", counted(days as u64, "day")),
        };
        without_wall + if self.is_unfinished { "; not over yet" } else { "" }
    }
}

impl Report {
    /// What `days`, which lie in the range, lack.
    pub(super) fn gaps(&self, days: Days) -> Gaps {
        let missing = &self.missing[self.missing.partition_point(|&date| date < days.first)..];
        Gaps {
            days_without_wall: missing.partition_point(|&date| date <= days.last),
            is_unfinished: self.unfinished && days.last == self.to,
        }
    }

    pub(super) fn is_last_unit_unfinished(&self) -> bool {
        self.units.last().is_some_and(|&unit| self.gaps(unit).is_unfinished)
    }

    /// The sentences at the top of the text and the page.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.among.is_empty() {
            notes.push(format!("Only the users on {} are counted.", names(&self.among, " and ")));
        }
        if !self.except.is_empty() {
            notes.push(format!("The users on {} are left out.", names(&self.except, " or ")));
        }
        notes.extend(self.notes_on_new_users());
        if let Some(missing) = self.note_on_missing_days() {
            notes.push(format!("* {missing}."));
        }
        if self.unfinished {
            notes.push(format!("* {} is not over, so its numbers may change.", self.to));
        }
        notes.extend(self.note_on_missing_days_before().map(|missing| missing + "."));
        notes
    }

    /// Says who counts as new, and how far back the walls go that tell.
    pub(super) fn notes_on_new_users(&self) -> [String; 2] {
        let definition = match &self.seen[..] {
            [] => {
                "A user is new if they are on no earlier wall. If old walls have expired, give --seen.".into()
            }
            seen => format!("A user is new if they are on no earlier wall, nor on {}.", names(seen, " or ")),
        };
        let history = match self.earlier_walls as u64 {
            0 => format!("The walls begin on {}, with none before the range.", self.first_wall),
            walls => format!(
                "The walls go back to {}, with {} before the range.",
                self.first_wall,
                counted(walls, "wall")
            ),
        };
        [definition, history]
    }

    pub(super) fn note_on_missing_days(&self) -> Option<String> {
        let days = counted(self.missing.len() as u64, "day");
        (!self.missing.is_empty())
            .then(|| format!("{days} without a wall, taken as empty: {}", listed(&self.missing)))
    }

    pub(super) fn note_on_missing_days_before(&self) -> Option<String> {
        let (days, dates) =
            (counted(self.missing_before.len() as u64, "earlier day"), listed(&self.missing_before));
        (!dates.is_empty())
            .then(|| format!("{days} without a wall, to which the first figures look back: {dates}"))
    }
}

fn names(keys: &[String], conjunction: &str) -> String {
    keys.iter().map(|key| quoted(key).to_string()).collect::<Vec<_>>().join(conjunction)
}

/// Formats `dates` as a list. Four or more consecutive dates are written as a range.
fn listed(dates: &[Date]) -> String {
    let as_text = |gap: &[Date]| match *gap {
        [first, _, _, .., last] => vec![Days { first, last }.to_string()],
        _ => gap.iter().map(Date::to_string).collect(),
    };
    let gaps: Vec<_> = dates.chunk_by(|one, next| next.days_since(*one) == 1).flat_map(as_text).collect();
    match gaps.split_at_checked(MOST_GAPS_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => gaps.join(", "),
    }
}
