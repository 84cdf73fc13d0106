//! Refuses to keep a record in a Hash that the server may drop. A lost record pays a reward again, takes away freezes,
//! renews a quota or gives a user a second ID, and nothing would show it.

use crate::config::Settings;
use crate::error::{Quoted, Result, error};
use crate::host::Key;

/// Two `EXPIRE` commands in a row differ by less.
const SAME_TIME_MILLIS: i64 = 1000;

/// Refuses a Hash that may be evicted, unless the operator accepts that.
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

/// Refuses a Hash that may be evicted, or that expires before `timeline`. A missing timeline has no days to pay for.
pub fn require_lasting(hash: &Key, timeline: &Key, settings: &Settings) -> Result<()> {
    refuse_evictable(hash, settings)?;
    if timeline.exists() {
        require_lasting_until(hash, timeline.name(), || timeline.expiry())
    } else {
        Ok(())
    }
}

/// Refuses a Hash that expires before the timeline `name` does, at `end` or never.
pub fn require_lasting_until(hash: &Key, name: &[u8], end: impl FnOnce() -> Option<i64>) -> Result<()> {
    if hash.expiry().is_some_and(|expiry| end().is_none_or(|end| expiry < end - SAME_TIME_MILLIS)) {
        return Err(error!(
            "{} expires before the timeline {}, whose records it holds; PERSIST it, or give it a later expiry",
            Quoted(hash.name()),
            Quoted(name)
        ));
    }
    Ok(())
}
