//! Finds the highest offset that `SETBIT`, `BITFIELD` or `SETRANGE` would write, parsing the arguments exactly as the
//! server does.

use crate::Offset;
use crate::number::canonical;

/// One of the server's own commands that can grow a String to any offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Native {
    /// `SETBIT key offset value`
    Setbit,
    /// `BITFIELD key` with any `SET` or `INCRBY`.
    Bitfield,
    /// `SETRANGE key offset value`
    Setrange,
}

/// How far into a value a native command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The offset for the guard to check. For a write of several bits it is the later of its first bit and the first
    /// bit of its last byte, so that the byte that contains the limit may be written whole.
    pub offset: Offset,
    /// The length that the server compares with `proto-max-bulk-len`.
    pub checked_bytes: u64,
}

impl Native {
    const ALL: [Self; 3] = [Self::Setbit, Self::Bitfield, Self::Setrange];

    /// The command's name, in capitals.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Setbit => "SETBIT",
            Self::Bitfield => "BITFIELD",
            Self::Setrange => "SETRANGE",
        }
    }

    /// The command whose name is `arg`, in upper or lower case.
    pub fn named(arg: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|native| arg.eq_ignore_ascii_case(native.name().as_bytes()))
    }

    /// How far a call with `count` arguments writes. `arg` returns an argument by index, where 0 is the command's name.
    /// Returns `None` if the call writes nothing, or is malformed and so will get the server's own error.
    pub fn extent<'a>(self, count: usize, arg: impl Fn(usize) -> &'a [u8]) -> Option<Extent> {
        match self {
            Self::Bitfield => bitfield(count, arg),
            _ if count != 4 => None,
            Self::Setbit => {
                let offset = u64::try_from(canonical(arg(2))?).ok()?;
                matches!(arg(3), b"0" | b"1")
                    .then_some(Extent { offset: Offset(offset), checked_bytes: offset / 8 + 1 })
            }
            Self::Setrange => {
                let last_byte = u64::try_from(canonical(arg(2))?).ok()? + arg(3).len().checked_sub(1)? as u64;
                Some(Extent { offset: Offset(last_byte.saturating_mul(8)), checked_bytes: last_byte + 1 })
            }
        }
    }
}

fn bitfield<'a>(count: usize, arg: impl Fn(usize) -> &'a [u8]) -> Option<Extent> {
    // The server reads keywords and types as C strings, which end at the first zero byte.
    let c_string = |at: usize| arg(at).split(|&byte| byte == 0).next().unwrap_or_default();
    let is = |at: usize, names: &[&str]| {
        at < count && names.iter().any(|name| c_string(at).eq_ignore_ascii_case(name.as_bytes()))
    };
    let (mut at, mut highest, mut checked_bytes) = (2, None, 0);
    while at < count {
        if is(at, &["OVERFLOW"]) && is(at + 1, &["WRAP", "SAT", "FAIL"]) {
            at += 2;
            continue;
        }
        let writes = is(at, &["SET", "INCRBY"]);
        let end = at + 3 + usize::from(writes);
        if end > count || !(writes || is(at, &["GET"])) {
            return None;
        }
        let width = match c_string(at + 1) {
            [b'i', width @ ..] => canonical(width).filter(|width| (1..=64).contains(width))?,
            [b'u', width @ ..] => canonical(width).filter(|width| (1..=63).contains(width))?,
            _ => return None,
        };
        let first = match arg(at + 2) {
            // `#n` means the `n`th field of this width. The server lets the product wrap around, so this must too.
            [b'#', index @ ..] => canonical(index)?.wrapping_mul(width),
            offset => canonical(offset)?,
        };
        let first = u64::try_from(first).ok()?;
        checked_bytes = checked_bytes.max(first / 8 + 1);
        if writes {
            canonical(arg(at + 3))?;
            highest = highest.max(Some(first.max((first + width as u64 - 1) / 8 * 8)));
        }
        at = end;
    }
    highest.map(|offset| Extent { offset: Offset(offset), checked_bytes })
}
