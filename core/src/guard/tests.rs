use super::limit::needs_count;
use super::*;
use crate::Offset;
use crate::bits::Backend;

const SLACK: u64 = 1 << 20;

/// A bitmap that accepts only the writes that the learned watermark allows.
#[derive(Default)]
struct Wall {
    bytes: Vec<u8>,
    bits_set: u64,
}

impl Wall {
    fn add(&mut self, offset: u64) -> bool {
        let at = (offset / 8) as usize;
        if at >= self.bytes.len() {
            if check_learned(&self.bytes, Offset(offset), SLACK, Backend::best()).is_err() {
                return false;
            }
            self.bytes.resize(at + 1, 0);
        }
        self.bits_set += u64::from(self.bytes[at] & 0x80 >> (offset % 8) == 0);
        self.bytes[at] |= 0x80 >> (offset % 8);
        true
    }
}

#[test]
fn evenly_ascending_ids_are_never_refused_and_seldom_scanned() {
    let mut rng = fastrand::Rng::with_seed(8);
    for one_in in [1, 7, 100] {
        let (mut wall, mut scans) = (Wall::default(), 0);
        for id in (0..12_000_000 / one_in).map(|group| group * one_in + rng.u64(..one_in)) {
            scans +=
                usize::from(id / 8 >= wall.bytes.len() as u64 && needs_count(&wall.bytes, Offset(id), SLACK));
            assert!(wall.add(id), "{id}, one in {one_in}");
        }
        assert!((1..=wall.bytes.len() / 8192 + 1).contains(&scans));
    }
}

#[test]
fn no_series_of_writes_walks_a_key_past_the_bound() {
    let mut rng = fastrand::Rng::with_seed(9);
    for longest_step in [9, 300, 5000, 70_000, SLACK, 1 << 32] {
        let (mut wall, mut accepted) = (Wall::default(), 0);
        wall.add(SLACK);
        for _ in 0..5000 {
            let end = wall.bytes.len() as u64 * 8;
            let offset = if rng.u8(..4) == 0 { rng.u64(..end) } else { end + rng.u64(..longest_step) };
            accepted += usize::from(wall.add(offset));
            assert!(wall.bytes.len() as u64 <= SLACK / 8 + 8192 + 32 * wall.bits_set);
        }
        assert!(accepted > 1000);
    }
}

#[test]
fn any_bytes_give_rules_or_the_rule_at_fault() {
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(10), 0);
    for _ in 0..20_000 {
        let text: Vec<u8> =
            (0..rng.usize(..12)).map(|_| *rng.choice(b"==++ *?[]^-\\a19\0\xff").unwrap()).collect();
        match Rules::parse(&text, Counters::Allowed) {
            Ok(rules) => accepted += usize::from(rules.first_match(b"a").is_some()),
            Err(error) => assert!(
                matches!(error, Error::BadRule(rule, _) if text.windows(rule.len()).any(|part| part == rule))
            ),
        }
    }
    assert!(accepted > 10);
}
