//! The messages about a habit: a call that disagrees with its ledger, or a bad list of rewards.

use sign_core::Offset;
use sign_core::habit::rewards::{ListError, Reward};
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

impl From<ListError<'_>> for Error {
    fn from(error: ListError) -> Self {
        match error {
            ListError::Malformed(item) => error!(
                "{} is not a reward; REWARDS takes one list such as 1:every,30,365:once,15:month",
                Quoted(item)
            ),
            ListError::BadLength(item, kind) => {
                error!("the number in the reward {} must be from 1 to {}", Quoted(item), kind.max_length())
            }
            ListError::Repeated(reward) => {
                error!("REWARDS has {reward} twice; list it once, and pay both prizes for its grant")
            }
            ListError::TooLong => error!("REWARDS takes {} rewards at most", Reward::MAX_IN_LIST),
        }
    }
}
