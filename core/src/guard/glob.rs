//! Key patterns that match exactly as those of `KEYS` do, quirks included, but in time linear in the name.

use std::ffi::c_char;

/// The longest pattern, in bytes.
pub const MAX_BYTES: usize = 512;

/// The bytes that one element of a pattern matches. An element is a literal byte, `?`, or a class such as `[a-z]`.
#[derive(Clone, Copy)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn of(has: impl Fn(u8) -> bool) -> Self {
        let mut set = [0; 4];
        (0..=u8::MAX)
            .filter(|&byte| has(byte))
            .for_each(|byte| set[usize::from(byte / 64)] |= 1 << (byte % 64));
        Self(set)
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

/// The elements of a pattern between two stars, or between a star and an end of the pattern.
type Piece = Vec<ByteSet>;

fn piece_matches(piece: &[ByteSet], bytes: &[u8]) -> bool {
    piece.iter().zip(bytes).all(|(set, &byte)| set.contains(byte))
}

/// Parses a character class from just after its `[` to its `]` or the pattern's end. Returns the class and the rest of
/// the pattern.
fn class(pattern: &[u8]) -> (ByteSet, &[u8]) {
    let negated = pattern.starts_with(b"^");
    let (mut rest, mut ranges) = (&pattern[usize::from(negated)..], Vec::new());
    let after = loop {
        let (from, to, after) = match rest {
            [] => break rest,
            [b']', after @ ..] => break after,
            [b'\\', byte, after @ ..] => (byte, byte, after),
            [from, b'-', to, after @ ..] => (from, to, after),
            [byte, after @ ..] => (byte, byte, after),
        };
        // The server compares C `char`s, which are signed on some processors.
        let (from, to) = (*from as c_char, *to as c_char);
        ranges.push(from.min(to)..=from.max(to));
        rest = after;
    };
    (ByteSet::of(|byte| negated != ranges.iter().any(|range| range.contains(&(byte as c_char)))), after)
}

/// Parses a pattern, and splits it at its stars.
fn pieces(mut pattern: &[u8]) -> Vec<Piece> {
    let (mut pieces, mut piece) = (Vec::new(), Piece::new());
    loop {
        let set;
        (set, pattern) = match pattern {
            [] => break,
            [b'*', rest @ ..] => {
                pieces.push(std::mem::take(&mut piece));
                pattern = rest;
                continue;
            }
            [b'?', rest @ ..] => (ByteSet::of(|_| true), rest),
            [b'[', rest @ ..] => class(rest),
            [b'\\', literal, rest @ ..] | [literal, rest @ ..] => {
                (ByteSet::of(|byte| byte == *literal), rest)
            }
        };
        piece.push(set);
    }
    pieces.push(piece);
    pieces
}

/// Searches a name for pieces that must occur in order, with anything between them.
///
/// This is the shift-and algorithm. Each element of the pieces is a *state* with one bit, which is set while some
/// partial match ends at that element. State `n` lies in word `n % WORDS`, so advancing every state moves whole words,
/// and needs no carries between them.
struct Search<const WORDS: usize> {
    /// For each byte value, the states whose element matches it.
    accepting: Vec<[u64; WORDS]>,
    /// The states just before a star. Once set they stay set, since the star matches any bytes.
    before_star: [u64; WORDS],
    last_state: usize,
}

impl<const WORDS: usize> Search<WORDS> {
    fn word_and_bit(state: usize) -> (usize, u64) {
        (state % WORDS, 1 << (state / WORDS))
    }

    fn new(pieces: &[Piece]) -> Self {
        let mut search = Self { accepting: vec![[0; WORDS]; 256], before_star: [0; WORDS], last_state: 0 };
        let states =
            pieces.iter().flat_map(|piece| (1..).zip(piece).map(|(nth, set)| (set, nth == piece.len())));
        for (state, (set, ends_piece)) in states.enumerate() {
            let (word, bit) = Self::word_and_bit(state);
            (0..=u8::MAX)
                .filter(|&byte| set.contains(byte))
                .for_each(|byte| search.accepting[usize::from(byte)][word] |= bit);
            search.before_star[word] |= if ends_piece { bit } else { 0 };
            search.last_state = state;
        }
        search
    }

    fn finds_in(&self, name: &[u8]) -> bool {
        let active = name.iter().fold([0u64; WORDS], |active, &byte| {
            let accepting = &self.accepting[usize::from(byte)];
            std::array::from_fn(|word| {
                let before = if word == 0 { active[WORDS - 1] << 1 | 1 } else { active[word - 1] };
                before & accepting[word] | active[word] & self.before_star[word]
            })
        });
        let (word, bit) = Self::word_and_bit(self.last_state);
        active[word] & bit != 0
    }
}

/// What a name must contain between the part before the pattern's first star and the part after its last.
enum Middle {
    /// The pattern has no star, so nothing may lie between.
    Nothing,
    Anything,
    Short(Search<1>),
    Long(Search<{ MAX_BYTES / 64 }>),
}

/// A compiled pattern.
pub struct Glob {
    /// The elements before the first star, or the whole pattern if it has no star.
    head: Piece,
    middle: Middle,
    /// The elements after the last star.
    tail: Piece,
    /// Whether the empty name matches. In the server, only the empty pattern and `*` match it, and `**` doesn't.
    matches_empty_name: bool,
}

impl Glob {
    /// Compiles `pattern`, which must be at most [`MAX_BYTES`] long.
    pub fn new(pattern: &[u8]) -> Self {
        let mut pieces = pieces(pattern);
        let (head, tail) = (pieces.remove(0), pieces.pop());
        let middle = match pieces.iter().map(Vec::len).sum() {
            _ if tail.is_none() => Middle::Nothing,
            0 => Middle::Anything,
            1..=64 => Middle::Short(Search::new(&pieces)),
            65usize.. => Middle::Long(Search::new(&pieces)),
        };
        Self {
            head,
            middle,
            tail: tail.unwrap_or_default(),
            matches_empty_name: matches!(pattern, b"" | b"*"),
        }
    }

    /// Whether `KEYS` with this pattern would list `name`.
    pub fn matches(&self, name: &[u8]) -> bool {
        if name.is_empty() {
            return self.matches_empty_name;
        }
        let Some(middle_len) = name.len().checked_sub(self.head.len() + self.tail.len()) else {
            return false;
        };
        let (head, rest) = name.split_at(self.head.len());
        let (middle, tail) = rest.split_at(middle_len);
        piece_matches(&self.head, head)
            && piece_matches(&self.tail, tail)
            && match &self.middle {
                Middle::Nothing => middle.is_empty(),
                Middle::Anything => true,
                Middle::Short(search) => search.finds_in(middle),
                Middle::Long(search) => search.finds_in(middle),
            }
    }
}
