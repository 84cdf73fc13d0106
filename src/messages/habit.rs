//! The messages for a call that disagrees with the habit in its ledger.

use sign_core::Offset;
use sign_core::habit::{Conflict, KeyClauses, TokenReused};
use sign_core::timeline::Per;

use crate::error::{Error, Quoted, error};

/// The error for the key `name`, which is not the timeline of the Hash `ledger`.
pub fn other_timeline(name: &[u8], ledger: &[u8]) -> Error {
    error!(
        "the ledger {} belongs to another timeline than {}; give each user and habit its own ledger, or give REBIND if \
         the timeline was renamed or moved",
        Quoted(ledger),
        Quoted(name)
    )
}

/// The error for a write whose `PER` or `WEEKSTART` differs from `stored`, where `None` is days.
pub fn other_unit(stored: Option<Per>) -> Error {
    let stored = match stored {
        None => "PER DAY".into(),
        Some(Per::Week(first_day)) => format!("PER WEEK WEEKSTART {first_day}"),
        Some(Per::Month) => "PER MONTH".into(),
    };
    error!(
        "the ledger's habit is {stored}, and a write can't change that; leave out PER and WEEKSTART, or use another ledger"
    )
}

impl From<Conflict<'_>> for Error {
    fn from(conflict: Conflict) -> Self {
        let Conflict::Stored(KeyClauses { since, base, layout }) = conflict else {
            return error!("the ledger's old keys had BASE 1; with REBIND, give the BASE of the new ones");
        };
        let days = match (since, layout) {
            (Some(since), _) => format!("SINCE {since}"),
            (_, Some(layout)) => format!("LAYOUT {}", Quoted(layout.pattern())),
            _ => "no SINCE or LAYOUT".into(),
        };
        error!(
            "the ledger has {days} and BASE {}, and other values would shift the days; leave these clauses out, or give \
             REBIND if the timeline was rewritten",
            base.unwrap_or(Offset(0))
        )
    }
}

impl From<TokenReused> for Error {
    fn from(TokenReused(count): TokenReused) -> Self {
        error!(
            "this TOKEN was used with n = {count}; send {count} to retry, -{count} to refund, or a new token"
        )
    }
}
