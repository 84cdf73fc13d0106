//! The `gift` field, with the tokens of the latest gifts.
//!
//! Version 2 is `2:tokens$`, oldest first. Each is a fingerprint, which `#` and three optional numbers may follow: the
//! freezes that were asked for, those that the gift added, and those that its refund took. Without them a token has the
//! numbers of the one before it, or for the first those of a plain gift of one freeze.
//!
//! Version 1 is `1:added:token`, for the last gift or refund only.

use super::text::{Reader, Writer};
use crate::formats::split_first_part;
use crate::habit::{Fingerprint, Gift, Token, Tokens};
use crate::number;

const VERSION: &[u8] = b"2:";
const ONE_FREEZE: [Option<u32>; 3] = [Some(1), Some(1), None];

impl Tokens {
    /// Parses the field's value, in either version. Returns `None` if it is malformed.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let Some(parts) = record.strip_prefix(VERSION) else {
            return Self::parse_version_1(record.strip_prefix(b"1:")?);
        };
        let (mut text, mut tokens, mut numbers) = (Reader(parts), Vec::new(), ONE_FREEZE);
        while text.end().is_none() {
            let fingerprint = text.fingerprint()?;
            if text.take(b'#') {
                numbers = [text.optional()?, text.optional()?, text.optional()?];
            }
            let [size, added, taken] = numbers;
            tokens.push(Token { fingerprint, size, added, taken });
        }
        Some(Self(tokens))
    }

    fn parse_version_1(parts: &[u8]) -> Option<Self> {
        let (change, token) = split_first_part(parts).filter(|parts| !parts.1.is_empty())?;
        let change =
            number::canonical(change).filter(|change| change.unsigned_abs() <= Gift::MAX_STOCK.into())?;
        // A change of 0 may have been a gift or a refund, so a repeat of either must do nothing.
        let freezes = change.unsigned_abs() as u32;
        let (added, taken) = ((change >= 0).then_some(freezes), (change <= 0).then_some(freezes));
        Some(Self(vec![Token {
            fingerprint: Fingerprint::of(token.iter().copied()),
            size: None,
            added,
            taken,
        }]))
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let (mut record, mut previous) = (Writer::new(VERSION), ONE_FREEZE);
        for &Token { fingerprint, size, added, taken } in &self.0 {
            record.fingerprint(fingerprint);
            if [size, added, taken] != previous {
                previous = [size, added, taken];
                record.byte(b'#');
                previous.into_iter().for_each(|number| record.optional(number));
            }
        }
        record.end()
    }
}

#[cfg(test)]
mod tests {
    use super::super::text::assert_damage_shows;
    use super::*;

    fn token(text: &[u8], [size, added, taken]: [Option<u32>; 3]) -> Token {
        Token { fingerprint: Fingerprint::of(text.iter().copied()), size, added, taken }
    }

    #[test]
    fn version_1_is_pinned() {
        for (stored, numbers) in [
            (&b"1:-1:a:\xff"[..], [None, None, Some(1)]),
            (b"1:0:a:\xff", [None, Some(0), Some(0)]),
            (b"1:2:a:\xff", [None, Some(2), None]),
        ] {
            assert_eq!(Tokens::parse(stored), Some(Tokens(vec![token(b"a:\xff", numbers)])));
        }
        for value in ["2:1:a", "1:1", "1:1:", "1:x:a", "1:1001:a"] {
            assert_eq!(Tokens::parse(value.as_bytes()), None, "{value}");
        }
    }

    #[test]
    fn version_2_is_pinned() {
        let (stored, refunded) = (br"2:9eq-:4w9yA?5#EDCpm(8b]MlI]by#ABA$", [Some(3), Some(2), Some(1)]);
        let tokens = Tokens(vec![
            token(b"order-81", ONE_FREEZE),
            token(b"b", refunded),
            token(b"c", refunded),
            token(b"d", [None, Some(0), None]),
        ]);
        assert_eq!(tokens.record(), stored);
        assert_eq!(Tokens::parse(stored), Some(tokens));
        assert_damage_shows(stored, Tokens::parse);
    }
}
