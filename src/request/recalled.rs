//! What a call's ledger remembers, from which the call takes the clauses that it leaves out.
//!
//! `store::ledger` reads it before the request is parsed.

use std::cell::{Cell, OnceCell};

use sign_core::habit::{Copies, Habit};

/// What a command does with a timeline, which decides what it does with `<rules>` and a ledger.
///
/// Every timeline command accepts all the rules, so that an application can append one list of clauses to all its calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Sets a bit, as `SIGN.ADD` does. The rules are checked for mistakes and then ignored.
    Adds,
    /// Clears bits, as `SIGN.DEL` does. The rules are ignored, and so are the days of expired keys.
    Clears,
    /// Reads which days are signed, as `SIGN.COUNT` does. The rules are ignored.
    Counts,
    /// Asks about runs, as `SIGN.STREAK` does. The rules apply, and nothing is stored.
    Asks,
    /// Gives freezes. The rules apply, and are stored in the ledger.
    Gives,
    /// Signs a day, as `SIGN.CHECKIN` does. The rules apply, and are stored in the ledger.
    ChecksIn,
}

impl Role {
    /// Whether the rules affect the answer.
    pub fn applies_rules(self) -> bool {
        self == Self::Asks || self.stores_habit()
    }

    /// Whether the command writes its ledger.
    pub fn stores_habit(self) -> bool {
        matches!(self, Self::Gives | Self::ChecksIn)
    }

    /// Whether the command may create the timeline's key.
    pub fn signs(self) -> bool {
        matches!(self, Self::Adds | Self::ChecksIn)
    }
}

/// A command's role, and what its ledger remembers.
pub struct Recalled {
    pub role: Role,
    /// `None` if the call has no ledger, or ignores it.
    pub memory: Option<Memory>,
}

/// The part of a ledger that a request depends on.
pub struct Memory {
    /// The stored habit, unless the ledger is new or of version 1.
    pub habit: Option<Box<Habit>>,
    /// Whether the ledger has freezes of version 1. Those have no habit, but show that it counts days.
    pub has_old_freezes: bool,
    /// The copies of recent days, if the habit keeps them and the command may use them.
    pub copied: Option<Box<Copied>>,
    /// Whether the user has no key yet, and nothing says which days it will hold. The timeline then reads as empty.
    pub is_blank: bool,
    /// The habit that the ledger is to have, once the request of a command that stores it is parsed.
    pub habit_to_store: Cell<Option<Box<Habit>>>,
}

/// A ledger's copies of recent days.
pub struct Copied {
    pub copies: Copies,
    /// Room for the values that the timeline's key and its `SKIP` key would have, if they have lost days to a TTL.
    pub restored: [OnceCell<Vec<u8>>; 2],
}

impl Recalled {
    /// Whether the timeline reads as empty; see [`Memory::is_blank`].
    pub fn is_blank(&self) -> bool {
        self.memory.as_ref().is_some_and(|memory| memory.is_blank)
    }

    /// The stored habit.
    pub fn habit(&self) -> Option<&Habit> {
        self.memory.as_ref()?.habit.as_deref()
    }
}
