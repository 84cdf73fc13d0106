//! Measures Strings and packed walls. A String may have 512 MB, so it is never fetched or counted in one call.

use anyhow::Result;
use redis::{Value, cmd};

use sign_core::bits::{Backend, Bits};
use sign_core::formats::lite_page;
use sign_core::formats::packed_wall::{MARKER_FIELD, Marker, RANGE_BYTES};

use crate::io::log::Log;
use crate::server::{Reply, Server};

/// The number of bytes that are fetched from the start of each String. That is eleven years of days, so nearly every
/// timeline is read whole.
const HEAD_BYTES: usize = 512;
/// The most bytes whose bits are counted in one round trip. That takes the server under a millisecond.
const COUNTED_AT_ONCE: u64 = 1 << 20;
/// The first bytes of binary values that are not bitmaps: a HyperLogLog, a serialised Java object, gzip and zstd.
const OTHER_FORMATS: [&[u8]; 4] = [b"HYLL", b"\xac\xed\x00\x05", b"\x1f\x8b\x08\x00", b"\x28\xb5\x2f\xfd"];

/// The measurements of one String or packed wall.
#[derive(Default)]
pub struct Key {
    pub name: Vec<u8>,
    /// The first [`HEAD_BYTES`] of the value.
    pub head: Vec<u8>,
    /// Whether the head looks like text, a number or one of the [`OTHER_FORMATS`]. A short bitmap may do so by chance.
    pub is_text: bool,
    /// The length of the value in bytes. For text it is only the length of the head.
    pub length: u64,
    pub bits_set: u64,
    pub is_packed: bool,
    /// The key's `MEMORY USAGE`, or `None` if that command is forbidden.
    pub memory: Option<u64>,
    pub ttl_seconds: Option<u64>,
}

impl Key {
    /// Measures a String by its `head` alone. Returns `None` if the String is empty.
    pub fn of_string(name: Vec<u8>, head: Vec<u8>) -> Option<Self> {
        let (length, bits_set) = (head.len() as u64, Bits::all(&head).count(Backend::best()));
        (length > 0).then(|| Self {
            name,
            is_text: is_text(&head),
            head,
            length,
            bits_set,
            ..Self::default()
        })
    }

    /// Measures a packed wall by its `marker` field. Its length is that of a String with the same range of IDs, which
    /// the guard rule must allow. Its users are not counted.
    fn of_packed_wall(name: Vec<u8>, marker: &[u8]) -> Option<Self> {
        let length = (Marker::parse(marker).ok()?.ranges * RANGE_BYTES) as u64;
        Some(Self { name, is_packed: true, length, ..Self::default() })
    }

    /// Whether the value has the size and the header of a lite page.
    pub fn is_lite_page(&self) -> bool {
        lite_page::is_start_of_any_version(&self.head, self.length as usize)
    }
}

/// Measures the Strings and the packed walls among `names`, and skips all other keys.
pub fn measure(names: Vec<Vec<u8>>, server: &mut Server, log: &Log) -> Result<Vec<Key>> {
    let types = server.pipeline::<String>(names.iter().map(|name| cmd("TYPE").arg(name).take()))?;
    let (mut calls_for_more, mut candidates) = (Vec::new(), Vec::new());
    for (name, kind) in names.into_iter().zip(types) {
        let is_hash = match kind.as_deref() {
            Ok("string") => false,
            Ok("hash") => true,
            Ok(_) => continue,
            Err(refusal) => {
                log.key_problem(&name, refusal);
                continue;
            }
        };
        let head = if is_hash {
            cmd("HGET").arg(&name).arg(MARKER_FIELD).take()
        } else {
            cmd("GETRANGE").arg(&name).arg(0).arg(HEAD_BYTES - 1).take()
        };
        calls_for_more.extend([
            head,
            cmd("MEMORY").arg("USAGE").arg(&name).take(),
            cmd("TTL").arg(&name).take(),
        ]);
        candidates.push((name, is_hash));
    }

    let (mut replies, mut keys) = (server.pipeline::<Value>(calls_for_more)?.into_iter(), Vec::new());
    for (name, is_hash) in candidates {
        let [head, memory, ttl] = std::array::from_fn(|_| replies.next().expect("each call has a reply"));
        let key = match head {
            Ok(Value::BulkString(marker)) if is_hash => Key::of_packed_wall(name, &marker),
            Ok(Value::BulkString(head)) => Key::of_string(name, head),
            Ok(_) => None,
            Err(refusal) => {
                log.key_problem(&name, refusal);
                None
            }
        };
        keys.extend(key.map(|key| Key { memory: number_in(memory), ttl_seconds: number_in(ttl), ..key }));
    }
    measure_rest(&mut keys, server)?;
    Ok(keys)
}

fn number_in(reply: Reply<Value>) -> Option<u64> {
    match reply {
        Ok(Value::Int(number)) => number.try_into().ok(),
        _ => None,
    }
}

/// Completes the length and the bit count of each bitmap that is longer than its head.
fn measure_rest(keys: &mut [Key], server: &mut Server) -> Result<()> {
    let mut long: Vec<_> =
        keys.iter_mut().filter(|key| key.head.len() == HEAD_BYTES && !key.is_text).collect();
    let lengths = server.pipeline::<u64>(long.iter().map(|key| cmd("STRLEN").arg(&key.name).take()))?;
    // If a key has changed its type in the meantime, it keeps the numbers from its head.
    long.iter_mut().zip(lengths).for_each(|(key, length)| key.length = length.unwrap_or(0).max(key.length));

    let pieces_of = |(index, key): (usize, &&mut Key)| {
        let length = key.length;
        let starts = (HEAD_BYTES as u64..length).step_by(COUNTED_AT_ONCE as usize);
        starts.map(move |start| (index, start, length.min(start + COUNTED_AT_ONCE)))
    };
    let pieces: Vec<_> = long.iter().enumerate().flat_map(pieces_of).collect();
    let longest_piece = pieces.iter().map(|(_, start, end)| end - start).max().unwrap_or(1);
    for batch in pieces.chunks((COUNTED_AT_ONCE / longest_piece) as usize) {
        let count = |&(index, start, end): &(usize, u64, u64)| {
            cmd("BITCOUNT").arg(&long[index].name).arg(start).arg(end - 1).take()
        };
        let counts = server.pipeline::<u64>(batch.iter().map(count))?;
        batch.iter().zip(counts).for_each(|(&(index, ..), count)| long[index].bits_set += count.unwrap_or(0));
    }
    Ok(())
}

fn is_text(head: &[u8]) -> bool {
    // The head may end in the middle of a character.
    let is_utf_8 = str::from_utf8(head)
        .map_or_else(|error| error.error_len().is_none() && head.len() == HEAD_BYTES, |_| true);
    let is_printable =
        is_utf_8 && head.iter().all(|byte| !byte.is_ascii_control() || b"\t\r\n".contains(byte));
    let is_long_enough = head.len() >= 3 || head.iter().all(u8::is_ascii_digit) || head == b"OK";
    (is_printable && is_long_enough) || OTHER_FORMATS.iter().any(|start| head.starts_with(start))
}
