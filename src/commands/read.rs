//! Questions about one timeline.

use super::Call;
use super::grammar::Clause;
use crate::bits::{self, Bits};
use crate::error::{Result, error};
use crate::host::{Mode, Reply};
use crate::number;

pub fn offset(name: &str, text: &[u8]) -> Result<u64> {
    Ok(number::within(name, text, 0..=1 << 60)? as u64)
}

fn read_offset(name: &str, text: &[u8], value: &[u8]) -> Result<u64> {
    let offset = offset(name, text)?;
    if offset >= 10_000_000 && offset / 8 >= value.len() as u64 {
        return Err(error!(
            "offset {offset} is far past the value's end; it looks like a date or a timestamp"
        ));
    }
    Ok(offset)
}

fn over_range(call: &Call, answer: impl FnOnce(Bits) -> Reply) -> Result<Reply> {
    let key = call.open(Mode::Read)?;
    let end = |clause: Clause| {
        call.value(clause).map(|text| read_offset(clause.keyword(), text, key.bytes())).transpose()
    };
    let (first, last) = (end(Clause::From)?.unwrap_or(0), end(Clause::To)?.unwrap_or(u64::MAX));
    if first > last {
        return Err(error!("FROM is after TO; swap them"));
    }
    Ok(answer(Bits::range(key.bytes(), first, last)))
}

pub fn get(call: &Call) -> Result<Reply> {
    let offset = offset("day", call.args[2].bytes())?;
    Ok(bits::get(call.open(Mode::Read)?.bytes(), offset).into())
}

pub fn streak(call: &Call) -> Result<Reply> {
    let (key, day) = (call.open(Mode::Read)?, call.args[2].bytes());
    let value = key.bytes();
    let mut offset = if day.eq_ignore_ascii_case(b"LAST") {
        Bits::all(value).last_one().unwrap_or(0)
    } else {
        read_offset("day", day, value)?
    };
    if call.has(Clause::Grace) && !bits::get(value, offset) {
        offset = offset.saturating_sub(1);
    }
    Ok(bits::run_ending_at(value, offset).into())
}

pub fn maxrun(call: &Call) -> Result<Reply> {
    over_range(call, |bits| bits.longest_run().into())
}

pub fn has30(call: &Call) -> Result<Reply> {
    over_range(call, |bits| bits.has_run(30).into())
}

pub fn hasrun(call: &Call) -> Result<Reply> {
    let length = number::within("n", call.args[2].bytes(), 1..=i64::MAX)?;
    over_range(call, |bits| bits.has_run(length as u64).into())
}

pub fn count(call: &Call) -> Result<Reply> {
    over_range(call, |bits| bits.count().into())
}
