use super::*;
use crate::Offset;
use crate::formats::bitmap::{get, set};

/// `len` bytes of random runs, both as one `bool` for each bit and as bytes.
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
    for backend in Backend::available() {
        for len in 0..=34 {
            for first in 0..=len * 8 + 2 {
                let (flags, bytes) = sample(&mut rng, len);
                for last in first..=len * 8 + 2 {
                    let part = &flags[first.min(len * 8)..(last + 1).min(len * 8)];
                    let longest = part.split(|on| !on).map(<[_]>::len).max().unwrap() as u64;
                    let bits = Bits::range(&bytes, first as u64, last as u64);
                    assert_eq!(bits.longest_run(backend), longest, "{bytes:?} {first} {last}");
                    assert_eq!(bits.count(backend), part.iter().filter(|&&on| on).count() as u64);
                    assert_eq!(
                        bits.last_one(),
                        part.iter().rposition(|&on| on).map(|at| (first + at) as u64)
                    );
                    for length in [1, 30, 64, 65, longest.max(1), longest + 1] {
                        assert_eq!(
                            bits.has_run(length, backend),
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
            assert_eq!(get(&bytes, Offset(at as u64)), flag(at));
            assert_eq!(
                run_ending_at(&bytes, Offset(at as u64)),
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
    // An earlier run sets the length to beat. It is one bit shorter, or else 22 bits, from which blocks are skipped by
    // the test for two full bytes.
    let just_shorter =
        [1, 2, 9, 22, 23, 24, 30, 33, 34, 63, 64, 65, 94, 95, 100, 200].map(|length| (length - 1, length));
    for (earlier, length) in just_shorter.into_iter().chain([22, 24, 30, 100].map(|length| (22, length))) {
        for start in earlier + 1..800 * 8 - length {
            let mut bytes = vec![0; 800];
            (0..earlier).chain(start..start + length).for_each(|at| set(&mut bytes, Offset(at), true));
            let bits = Bits::all(&bytes);
            for backend in Backend::available() {
                assert_eq!(bits.longest_run(backend), length, "{start}");
                assert!(
                    bits.has_run(length, backend) && !bits.has_run(length + 1, backend),
                    "{length} {start}"
                );
            }
        }
    }
}

#[test]
fn long_ranges_match_a_per_bit_model() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let (flags, bytes) = sample(&mut rng, 1100);
        let (first, last) = (rng.usize(..2100), rng.usize(6000..8800));
        let longest = flags[first..=last].split(|on| !on).map(<[_]>::len).max().unwrap() as u64;
        let bits = Bits::range(&bytes, first as u64, last as u64);
        for backend in Backend::available() {
            assert_eq!(bits.longest_run(backend), longest, "{bytes:?} {first} {last}");
            assert!(
                bits.has_run(longest, backend) && !bits.has_run(longest + 1, backend),
                "{bytes:?} {first} {last}"
            );
        }
        let offset = rng.u64(..9000);
        assert_eq!(
            block::block_at(&bytes, offset),
            std::array::from_fn(|at| word_at(&bytes, offset + at as u64 * 64))
        );
    }
}

#[test]
fn a_block_holds_exactly_the_runs_of_a_per_bit_model() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let ((flags, bytes), one_in) = (sample(&mut rng, BLOCK_BYTES), [1, 2, 5, 40, 3000][rng.usize(..5)]);
        let (mut counted, mut longest, mut run) = ([0; BLOCK_BYTES], 0, 0);
        for (at, is_kept) in flags.into_iter().enumerate() {
            let is_counted = is_kept && rng.u32(..one_in) == 0;
            set(&mut counted, Offset(at as u64), is_counted);
            run = if is_kept { run + u64::from(is_counted) } else { 0 };
            longest = run.max(longest);
        }
        let (counted, kept) = (load_block(&counted), block::block_at(&bytes, 0));
        for backend in Backend::available() {
            let holds = |length| {
                backend.run(
                    #[inline(always)]
                    || holds_run(&counted, &kept, length),
                )
            };
            assert!((longest == 0 || holds(longest)) && !holds(longest + 1), "{counted:?} {kept:?}");
        }
    }
}
