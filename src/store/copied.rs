//! A key's days together with a ledger's copy of them, which stands in for the days that have expired.

use sign_core::timeline::{CopiedDays, KeyDays, StoredDays, Unit};

use crate::host::Key;

/// A ledger's copy of a timeline, applied to one of its keys.
pub struct Copied<'a> {
    days: CopiedDays<'a>,
    /// The value that the key would have if it had not expired. `None` if it has lost nothing.
    restored: Option<Vec<u8>>,
}

impl<'a> Copied<'a> {
    /// Applies `copy` to `key`, which holds `days`. Returns `None` if the key is read by offsets.
    pub fn of(mut copy: CopiedDays<'a>, key: &Key, days: &KeyDays) -> Option<Box<Self>> {
        (days.unit() == Unit::Dates)
            .then(|| Box::new(Self { restored: copy.restore(days, key.value()), days: copy }))
    }

    /// The value of `key`, with any days that `copy` restores. `None` if the key is missing and there are none.
    pub fn value(copy: &'a Option<Box<Self>>, key: &'a Key) -> Option<&'a [u8]> {
        copy.as_ref().and_then(|copy| copy.restored.as_deref()).or(key.value())
    }

    /// The days of `key` and its other periods, with `copy` in place of those that have expired.
    #[inline(always)]
    pub fn stored_days(copy: &'a Option<Box<Self>>, key: &'a Key, days: &'a KeyDays) -> StoredDays<'a> {
        StoredDays::new(days, Self::value(copy, key), copy.as_ref().map(|copy| copy.days))
    }
}
