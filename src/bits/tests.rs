use super::*;

/// Bits in runs of every scale, beside the bytes that hold them.
fn sample(rng: &mut fastrand::Rng, len: usize) -> (Vec<bool>, Vec<u8>) {
    let scale = [2, 6, 20, 40, 150][rng.usize(..5)];
    let mut flags = Vec::new();
    while flags.len() < len * 8 {
        flags.extend(vec![true; rng.usize(..=scale)]);
        flags.extend(vec![false; rng.usize(..=3)]);
    }
    flags.truncate(len * 8);
    let bytes = flags.chunks(8).map(|byte| byte.iter().fold(0, |sum, &on| sum * 2 + u8::from(on))).collect();
    (flags, bytes)
}

#[test]
fn range_kernels_match_a_per_bit_model_at_every_length_and_alignment() {
    let mut rng = fastrand::Rng::with_seed(1);
    for backend in [Backend::PORTABLE, Backend::best()] {
        backend.make_current();
        for len in 0..=34 {
            for first in 0..=len * 8 + 2 {
                let (flags, bytes) = sample(&mut rng, len);
                for last in first..=len * 8 + 2 {
                    let part = &flags[first.min(len * 8)..(last + 1).min(len * 8)];
                    let longest = part.split(|on| !on).map(<[_]>::len).max().unwrap() as u64;
                    let bits = Bits::range(&bytes, first as u64, last as u64);
                    assert_eq!(bits.longest_run(), longest, "{bytes:?} {first} {last}");
                    assert_eq!(bits.count(), part.iter().filter(|&&on| on).count() as u64);
                    assert_eq!(
                        bits.last_one(),
                        part.iter().rposition(|&on| on).map(|at| (first + at) as u64)
                    );
                    for length in [1, 30, 64, 65, longest.max(1), longest + 1] {
                        assert_eq!(
                            bits.has_run(length),
                            longest >= length,
                            "{bytes:?} {first} {last} {length}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn point_kernels_match_a_per_bit_model() {
    let mut rng = fastrand::Rng::with_seed(2);
    for len in (0..=50).cycle().take(1000) {
        let (flags, bytes) = sample(&mut rng, len);
        let flag = |at: usize| flags.get(at) == Some(&true);
        for at in 0..len * 8 + 70 {
            assert_eq!(get(&bytes, at as u64), flag(at));
            assert_eq!(
                run_ending_at(&bytes, at as u64),
                (0..=at).rev().take_while(|&at| flag(at)).count() as u64
            );
            assert_eq!(
                word_at(&bytes, at as u64),
                (at..at + 64).fold(0, |word, at| word << 1 | u64::from(flag(at)))
            );
        }
    }
}

#[test]
fn skimming_finds_a_long_run_at_every_place() {
    for length in [22, 23, 24, 30, 100] {
        for start in 24..800 * 8 - length {
            let mut bytes = vec![0; 800];
            (0..22).chain(start..start + length).for_each(|at| set(&mut bytes, at, true));
            let bits = Bits::all(&bytes);
            assert_eq!(bits.longest_run(), length, "{start}");
            assert!(bits.has_run(length) && !bits.has_run(length + 1), "{length} {start}");
        }
    }
}
