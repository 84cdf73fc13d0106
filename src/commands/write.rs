//! Signing and unsigning one day.

use super::grammar::Clause;
use super::guarding::{self, Watermark};
use super::{Call, read};
use crate::bits;
use crate::error::Result;
use crate::host::{self, Mode, Reply, Write};

/// About 3,000 years: far from any overflow, and well under a timestamp in milliseconds.
const MAX_TTL_SECONDS: i64 = 100_000_000_000;

pub fn add(call: &Call) -> Result<Reply> {
    let offset = read::offset("day", call.args[2].bytes())?;
    let (watermark, ttl) = (Watermark::of(call)?, call.number(Clause::Ex, 1..=MAX_TTL_SECONDS)?);
    let key = call.open(Mode::Write)?;
    if bits::get(key.bytes(), offset) {
        return Ok(false.into());
    }
    guarding::check(call, &key, offset, watermark)?;
    let expire_at = ttl.filter(|_| !key.exists()).map(|seconds| host::now_millis() + seconds * 1000);
    call.ctx.commit([Some(Write::Bit { key, offset, on: true, expire_at })])?;
    Ok(true.into())
}

pub fn del(call: &Call) -> Result<Reply> {
    let offset = read::offset("day", call.args[2].bytes())?;
    let key = call.open(Mode::Write)?;
    let signed = bits::get(key.bytes(), offset);
    if signed {
        call.ctx.commit([Some(Write::Bit { key, offset, on: false, expire_at: None })])?;
    }
    Ok(signed.into())
}
