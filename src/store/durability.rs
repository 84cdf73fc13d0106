//! Refuses to keep records in a Hash that the server may evict, or that expires too early.
//!
//! Losing a record would pay a reward again, take away freezes, renew a quota or give a user a second ID, all without
//! an error.

use super::signing::Signing;
use crate::config::Settings;
use crate::error::{Quoted, Result, error};
use crate::host::Key;

/// Expiries this close count as equal. Two `EXPIRE` commands with the same TTL give slightly different times.
const SAME_TIME_MILLIS: i64 = 1000;

/// Refuses a Hash that may be evicted, unless `sign.allow-eviction` is set.
pub fn refuse_evictable(hash: &Key, settings: &Settings) -> Result<()> {
    if !settings.allows_eviction && hash.may_be_evicted() {
        return Err(error!(
            "the maxmemory-policy may evict {}, and its records with it; use noeviction, or a volatile-* policy and no \
             TTL on that key, or accept the risk with sign.allow-eviction yes",
            Quoted(hash.name())
        ));
    }
    Ok(())
}

/// Refuses a key of a timeline that has a TTL. Once it expired, a streak would shrink, and could be paid again or never.
pub fn refuse_expiring_days(key: &Key) -> Result<()> {
    if key.expiry().is_some() {
        return Err(error!(
            "{} has a TTL, so a reward could be paid twice or never; give the check-ins and this claim the same LEDGER \
             and PER, or PERSIST the key",
            Quoted(key.name())
        ));
    }
    Ok(())
}

/// Refuses a Hash that may be evicted, or that expires before `timeline` does. If the timeline is missing, it has no
/// days to be paid for twice, so any expiry is accepted.
pub fn require_lasting(hash: &Key, timeline: &Key, settings: &Settings) -> Result<()> {
    refuse_evictable(hash, settings)?;
    if timeline.exists() {
        require_lasting_until(hash, timeline.name(), || timeline.expiry())
    } else {
        Ok(())
    }
}

/// Refuses a Hash that may be evicted, or that expires before the key of `signing` will.
pub fn require_outlasting(hash: &Key, signing: &Signing, settings: &Settings) -> Result<()> {
    refuse_evictable(hash, settings)?;
    let key = &signing.timeline.key;
    require_lasting_until(hash, key.name(), || signing.new_expiry().or(key.expiry()))
}

/// Refuses a Hash that expires before the timeline `name`. `end` returns the timeline's expiry, or `None` if it has no
/// TTL.
fn require_lasting_until(hash: &Key, name: &[u8], end: impl FnOnce() -> Option<i64>) -> Result<()> {
    if hash.expiry().is_some_and(|expiry| end().is_none_or(|end| expiry < end - SAME_TIME_MILLIS)) {
        return Err(error!(
            "{} expires before the timeline {}, whose records it holds; PERSIST it, or give it a later expiry",
            Quoted(hash.name()),
            Quoted(name)
        ));
    }
    Ok(())
}
