//! What a reader must know about a report's numbers: whom they cover, how far back the walls go, and where days are
//! missing.

use sign_core::calendar::Date;

use super::numbers::{Lifecycle, Report};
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
    fn and(self, other: Self) -> Self {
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
    /// What `days` lack.
    pub(super) fn gaps(&self, days: Days) -> Gaps {
        Gaps {
            days_without_wall: days.count() - self.dates.range(days.first..=days.last).count(),
            is_unfinished: self.unfinished && days.last == self.to,
        }
    }

    /// What a cell of retention lacks: in the unit of its `row`, and in the one that is so many units `later`.
    pub(super) fn gaps_of_cell(&self, row: usize, later: usize) -> Gaps {
        let own = self.gaps(self.units[row]);
        if later == 0 { own } else { own.and(self.gaps(self.units[row + later])) }
    }

    /// What the lifecycle of `unit` lacks. It is compared with the unit before, so that one counts too.
    pub(super) fn gaps_of_lifecycle(&self, unit: Days) -> Gaps {
        self.gaps(Days { first: self.by.before(unit).unwrap_or(unit).first, ..unit })
    }

    pub(super) fn is_last_unit_unfinished(&self) -> bool {
        self.units.last().is_some_and(|&unit| self.gaps(unit).is_unfinished)
    }

    /// Whether old users are likely to be counted as new.
    pub(super) fn lacks_old_users(&self) -> bool {
        self.walls_expire && self.seen.is_empty()
    }

    /// The sentences that say which segment is counted, if any.
    pub(super) fn segment(&self) -> Vec<String> {
        let among = format!("Only the users on {} are counted.", names(&self.among, " and "));
        let except = format!("The users on {} are left out.", names(&self.except, " or "));
        let given = [(among, &self.among), (except, &self.except)];
        given.into_iter().filter(|(_, keys)| !keys.is_empty()).map(|(sentence, _)| sentence).collect()
    }

    /// The sentences below the headlines of the text and the page.
    pub(super) fn notes(&self) -> Vec<String> {
        let unfinished =
            self.unfinished.then(|| format!("{} is not over, so its numbers may change", self.to));
        let mut notes = Vec::from(self.notes_on_new_users());
        for warning in unfinished.into_iter().chain(self.warnings()) {
            notes.push(format!("* {}{}.", warning[..1].to_uppercase(), &warning[1..]));
        }
        notes
    }

    /// Says who counts as new, and how far back the walls go that tell.
    pub(super) fn notes_on_new_users(&self) -> [String; 2] {
        let nor_seen = if self.seen.is_empty() {
            String::new()
        } else {
            format!(", nor on {}", names(&self.seen, " or "))
        };
        let history = match self.earlier_walls as u64 {
            0 => format!("The walls begin on {}, with none before the range.", self.first_wall),
            walls => format!(
                "The walls go back to {}, with {} before the range.",
                self.first_wall,
                counted(walls, "wall")
            ),
        };
        [format!("A user is new if they are on no earlier day's wall{nor_seen}."), history]
    }

    /// The reasons why some numbers may be wrong.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.missing.is_empty() {
            let days = counted(self.missing.len() as u64, "day");
            warnings.push(format!("{days} without a wall, taken as empty: {}", listed(&self.missing)));
        }
        if !self.missing_before.is_empty() {
            let days = listed(&self.missing_before);
            warnings
                .push(format!("the first 7-day and 30-day actives look back to days without a wall: {days}"));
        }
        if self.lacks_old_users() {
            let first = self.first_wall;
            warnings.push(format!(
                "the walls expire, so users from before {first} count as new; give --seen with a wall of them"
            ));
        }
        // A wall of all users so far is easily given by mistake, and leaves nobody new.
        let is_suspect = |unit: &&Lifecycle| !self.seen.is_empty() && unit.new == 0 && unit.active() > 0;
        if let Some(unit) = self.lifecycle.first().filter(is_suspect) {
            warnings.push(format!(
                "nobody is new in the {} of {}; check that --seen has only users who came before it",
                self.by, unit.start
            ));
        }
        warnings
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
