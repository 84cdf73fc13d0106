//! A key's days together with a ledger's copy of them, which stands in for the days that have expired.

use sign_core::timeline::{CopiedDays, KeyDays, StoredDays, Unit};

use crate::host::Key;
use crate::request::{Copied, Memory, latest_date};

/// Which of a habit's two timelines a key belongs to.
#[derive(Clone, Copy)]
pub enum Holds {
    SignedDays,
    SkippedDays,
}

/// A ledger's copy of a timeline, applied to one of its keys.
#[derive(Clone, Copy, Default)]
pub struct Backup<'a> {
    copy: Option<CopiedDays<'a>>,
    /// The value that the key would have if it had not expired. `None` if it has lost nothing.
    restored: Option<&'a [u8]>,
}

impl<'a> Backup<'a> {
    /// Applies the copy in `memory`, if there is one, to `key`, whose bits are `days`. A key that is read by offsets gets
    /// none.
    #[inline(always)]
    pub fn of(memory: Option<&'a Memory>, holds: Holds, key: &Key, days: &KeyDays) -> Self {
        match memory {
            Some(Memory { copied: Some(copied), .. }) if days.unit() == Unit::Dates => {
                Self::restore(copied, holds, key, *days)
            }
            _ => Self::default(),
        }
    }

    fn restore(copied: &'a Copied, holds: Holds, key: &Key, days: KeyDays) -> Self {
        let mut copy = copied.copies.days(latest_date(key.lock()))[holds as usize];
        let restored = copy.restore(&days, key.value(), || key.expiry());
        let restored = restored.map(|value| &copied.restored[holds as usize].get_or_init(|| value)[..]);
        Self { copy: Some(copy), restored }
    }

    /// The value of `key`, with any restored days. `None` if the key is missing and there are none.
    pub fn value(&self, key: &'a Key) -> Option<&'a [u8]> {
        self.restored.or(key.value())
    }

    /// The days of `key` and its other periods, with the copy in place of those that have expired.
    #[inline(always)]
    pub fn stored_days(&self, key: &'a Key, days: &'a KeyDays) -> StoredDays<'a> {
        StoredDays::new(days, self.value(key), self.copy)
    }
}
