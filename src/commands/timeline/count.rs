//! `SIGN.COUNT`: the number of signed days, or of users on a wall.

use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, RangeRequest, Role};
use crate::store::history::{History, Reads};
use crate::store::ledger;
use crate::store::timeline::TimelineKey;
use crate::store::wall::Wall;
use sign_core::bits::Bits;

/// `SIGN.COUNT key <range> <calendar>`
pub fn count(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    // Without clauses this counts the whole key, like `BITCOUNT`, so the key may also be a wall.
    if !call.has_clauses() {
        let backend = call.settings.backend;
        return Ok(match Wall::open(&keyspace, call.key(), Mode::Read)? {
            Wall::Bitmap(key) => Bits::all(key.bytes()).count(backend).into(),
            Wall::Packed(wall) => wall.totals(backend)?.users.into(),
        });
    }
    let recalled = ledger::recall(call, &keyspace, Role::Counts)?;
    let request = RangeRequest::parse(call, &recalled)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;
    Ok(history.timeline().count(span)?.into())
}
