//! A habit's rules on top of a timeline: what a ledger remembers, streak freezes, the date on which a streak expires,
//! and rewards.
//!
//! Everything here is a function of *facts*, each of which has a day: signed days, gifts and refunds of freezes,
//! make-ups and excused days. The order in which they arrived doesn't matter. [`timeline`](crate::timeline) defines
//! signed, missed, streak, break, word and marks, and these terms are added here:
//!
//! - A [`Habit`] is the clauses that a ledger has stored, so that later calls can leave them out.
//! - A *freeze* turns one missed day that would end a streak into a *frozen* day, which is excused. The *stock* is the
//!   number of freezes that a user has left.
//! - A day's *night* is the moment at which it ends, when a nightly job would spend a freeze on it. No job runs, so
//!   each command *replays* the nights that it needs. Say a user with a stock of 2 signs on Monday and returns on
//!   Friday. Friday's check-in finds that Tuesday and Wednesday are frozen, and that Thursday broke the streak.
//! - A day is *open* while a late fact may still change its night. After [`OPEN_DAYS`] it is *final*, and only the
//!   result is stored.
//! - A *grant* is one payment of a reward. A recurring reward is paid at each *multiple* of its milestone, such as 7, 14
//!   and 21 days.
//!
//! | File | Job |
//! |---|---|
//! | `binding` | [`Binding`]: which timeline a ledger belongs to, and how its keys are laid out |
//! | `rules` | [`Rules`]: the rules of a habit, and how a call changes them |
//! | `travel` | [`Travels`]: the time zone, and the dates that a user skips by moving to another |
//! | `freezes` | [`Freezes`]: the stock, and the facts of the open days |
//! | `supply` | [`Supply`]: the freezes that are earned or refilled |
//! | `nights` | Replays days and nights, earning and spending freezes |
//! | `gifts` | Gifts and refunds, and the tokens that identify them |
//! | `copies` | [`Copies`]: the days that a ledger keeps in case their keys expire |
//! | `expiry` | Predicts when a streak is lost, counting the freezes in stock |
//! | [`rewards`] | The rewards that check-ins grant |
//! | `claims` | Decides whether a reward that a user has claimed before is earned again |
//! | `fingerprint` | [`Fingerprint`]: a short stand-in for a name or a token |

mod binding;
mod claims;
mod copies;
mod expiry;
mod fingerprint;
mod freezes;
mod gifts;
mod nights;
pub mod rewards;
mod rules;
mod supply;
mod travel;

pub use binding::{Binding, Conflict, KeyClauses};
pub use copies::Copies;
pub(crate) use copies::TimelineCopy;
pub use expiry::Expiry;
pub use fingerprint::Fingerprint;
pub(crate) use freezes::Fact;
pub use freezes::{Freezes, OPEN_DAYS};
pub(crate) use gifts::Token;
pub use gifts::{Gift, TokenReused, Tokens};
pub use rules::{GivenRules, Rules};
pub use supply::{Earn, Supply};
pub use travel::{Moment, Move, Travels};

use crate::calendar::{Date, TimeOfDay};

/// What a ledger remembers of the calls that wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Habit {
    /// The timeline that the ledger belongs to.
    pub binding: Binding,
    /// `TZ`, and the moves between zones.
    pub travels: Travels,
    /// `DAYSTART`.
    pub day_start: Option<TimeOfDay>,
    /// `<rules>`.
    pub rules: Rules,
    /// The latest day that a check-in has signed, but never one that was still in the future.
    pub latest_check_in: Option<Date>,
    /// Whether a check-in has seen a TTL on the timeline or its `SKIP` key, or a key that expired.
    pub keys_expire: bool,
}

impl Habit {
    /// Whether the ledger keeps [`Copies`]. A key for life needs them only if it has a TTL. A key for a period may get
    /// one after its last check-in, so it always does.
    pub fn keeps_copies(&self) -> bool {
        self.latest_check_in.is_some() && (self.keys_expire || self.binding.since.is_none())
    }

    /// Fixes the layout and the unit, so that from now on a clause that the ledger lacks means its default.
    pub fn fix(&mut self) {
        (self.binding.is_fixed, self.rules.is_unit_fixed) = (true, true);
    }
}
