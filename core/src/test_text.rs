//! Damaged text, for the tests of the parsers.

/// A random one of `samples`, with up to three small random edits.
pub fn mutated(rng: &mut fastrand::Rng, samples: &[&str]) -> Vec<u8> {
    let mut text = samples[rng.usize(..samples.len())].as_bytes().to_vec();
    for _ in 0..rng.usize(..4) {
        let byte = if rng.bool() { rng.u8(..) } else { *rng.choice(b"0129:-/+.@TZ %Ym*,").unwrap() };
        let at = rng.usize(..=text.len());
        text.splice(at..rng.usize(at..=text.len().min(at + 2)), vec![byte; [0, 1, 1, 1, 20][rng.usize(..5)]]);
    }
    text
}
