//! Key patterns that match exactly as those of `KEYS` do, quirks included.

use std::ffi::c_char;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Star,
    /// Any one of a set of bytes.
    Set([u64; 4]),
}

impl Token {
    fn set(has: impl Fn(u8) -> bool) -> Self {
        let mut set = [0; 4];
        (0..=u8::MAX)
            .filter(|&byte| has(byte))
            .for_each(|byte| set[usize::from(byte / 64)] |= 1 << (byte % 64));
        Self::Set(set)
    }

    #[inline]
    fn takes(&self, byte: u8) -> bool {
        matches!(self, Self::Set(set) if set[usize::from(byte / 64)] >> (byte % 64) & 1 == 1)
    }
}

/// Reads what follows a `[`, up to the `]` or the pattern's end.
fn class(pattern: &[u8]) -> (Token, &[u8]) {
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
    (Token::set(|byte| negated != ranges.iter().any(|range| range.contains(&(byte as c_char)))), after)
}

pub struct Glob(Vec<Token>);

impl Glob {
    pub fn new(mut pattern: &[u8]) -> Self {
        let mut tokens = Vec::new();
        loop {
            let token;
            (token, pattern) = match pattern {
                [] => return Self(tokens),
                [b'*', rest @ ..] => (Token::Star, rest),
                [b'?', rest @ ..] => (Token::set(|_| true), rest),
                [b'[', rest @ ..] => class(rest),
                [b'\\', literal, rest @ ..] | [literal, rest @ ..] => {
                    (Token::set(|byte| byte == *literal), rest)
                }
            };
            tokens.push(token);
        }
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        let tokens = &self.0[..];
        if name.is_empty() {
            return matches!(tokens, [] | [Token::Star]);
        }
        // Only the latest star is ever retried, which bounds the time by the product of the lengths.
        let (mut token, mut at, mut retry) = (0, 0, None);
        while let Some(&byte) = name.get(at) {
            match tokens.get(token) {
                Some(Token::Star) if token + 1 == tokens.len() => return true,
                Some(Token::Star) => (token, retry) = (token + 1, Some((token + 1, at + 1))),
                Some(set) if set.takes(byte) => (token, at) = (token + 1, at + 1),
                _ => {
                    let Some(resume) = retry else { return false };
                    (token, at) = resume;
                    retry = Some((token, at + 1));
                }
            }
        }
        tokens[token..].iter().all(|token| *token == Token::Star)
    }
}
