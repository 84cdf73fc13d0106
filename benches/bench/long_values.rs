//! Runs in values of many megabytes, at every density.

use std::hint::black_box;

use crate::audiences::timer;
use crate::report::{Target::*, median, milliseconds, paired, row};
use crate::support::{Client, Server};

fn per_bit_longest_run(bytes: &[u8]) -> u64 {
    let (mut best, mut run) = (0, 0u64);
    for byte in bytes {
        for shift in (0..8).rev() {
            run = run.wrapping_add(1) & u64::from(byte >> shift & 1).wrapping_neg();
            best = best.max(run);
        }
    }
    best
}

pub fn half_full() {
    let server = Server::start("");
    let mut client = server.client();
    let times = [12, 120].map(|megabytes| {
        let mut bytes = vec![0; megabytes * 1_000_000];
        fastrand::Rng::with_seed(3).fill(&mut bytes);
        // Break up the rare runs of 30, or HAS30 would stop early.
        for at in 0..bytes.len() - 8 {
            let word = u64::from_be_bytes(bytes[at..at + 8].try_into().unwrap());
            if bytes[at + 1] == 0xff && (0..8).any(|shift| (word << shift).leading_ones() >= 30) {
                bytes[at + 2] = 0;
            }
        }
        client.set("long", &bytes);
        let longest = per_bit_longest_run(&bytes);
        let per_bit = milliseconds(3, || assert_eq!(per_bit_longest_run(black_box(&bytes)), longest));
        [("MAXRUN", longest), ("HAS30", 0)].map(|(command, answer)| {
            let time = milliseconds(11, || client.check(&format!("SIGN.{command} long => {answer}")));
            row(
                &format!("{command}, {megabytes} MB"),
                time,
                "ms",
                ("per-bit loop", per_bit),
                TimesLess(15.0),
            );
            (command, time)
        })
    });
    for ((command, small), (_, large)) in times[0].into_iter().zip(times[1]) {
        row(&format!("{command}, growth to 120 MB"), large, "ms", ("12 MB", small), Unbounded);
    }
}

const BYTES: usize = 12_000_000;

/// Random bits, of which `in_64` in 64 are set.
fn random_bits(in_64: u8) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(5);
    (0..BYTES).map(|_| (0..8).fold(0, |byte, _| byte << 1 | u8::from(rng.u8(..64) < in_64))).collect()
}

/// The median times of `call` and of BITCOUNT, taken in turns.
fn beside_bitcount(client: &mut Client, call: &str) -> [f64; 2] {
    let pairs: Vec<_> =
        (0..21).map(|_| [call, "BITCOUNT long"].map(|call| milliseconds(1, || client.check(call)))).collect();
    [0, 1].map(|which| median(pairs.iter().map(|pair| pair[which]).collect()))
}

pub fn densities() {
    let server = Server::start("");
    let mut client = server.client();
    client.set("alternating", &vec![0x55; BYTES]);
    // Each is printed by itself; of the others, only the slowest is.
    let named = [("density 1/8", 8), ("density 7/8", 56)];
    let others = [
        ("density 1/64", 1),
        ("density 1/4", 16),
        ("density 1/2", 32),
        ("density 3/4", 48),
        ("density 63/64", 63),
    ];
    let patterns = [
        ("all zeros", 0),
        ("all ones", 0xff),
        ("bytes 0x55", 0x55),
        ("bytes 0xaa", 0xaa),
        ("bytes 0x11", 0x11),
        ("bytes 0x08", 0x08),
    ];
    let random = named.into_iter().chain(others).map(|(name, in_64)| (name, random_bits(in_64)));
    let values = random.chain(patterns.map(|(name, byte)| (name, vec![byte; BYTES])));
    let calls = [
        ("MAXRUN", "SIGN.MAXRUN long", 10.0),
        ("STATS", "SIGN.STATS long LAST", 40.0),
        ("MAXRUN with SKIP", "SIGN.MAXRUN long SKIP alternating", 40.0),
    ];
    let mut times = calls.map(|_| Vec::new());
    for (name, value) in values {
        client.set("long", &value);
        let longest = per_bit_longest_run(&value);
        client.check(&format!("SIGN.MAXRUN long => {longest}\nSIGN.STATS long 0 => ~maxrun: {longest},"));
        for (times, (_, call, _)) in times.iter_mut().zip(calls) {
            times.push((name, beside_bitcount(&mut client, call)));
        }
    }
    for (times, (command, _, bound)) in times.iter().zip(calls) {
        let report = |label: &str, &(name, [time, bitcount]): &(&str, [f64; 2])| {
            row(&format!("{command}, {label}{name}"), time, "ms", ("BITCOUNT", bitcount), AtMost(bound));
        };
        let (named, others) = times.split_at(named.len());
        named.iter().for_each(|time| report("", time));
        let ratio = |[time, bitcount]: [f64; 2]| time / bitcount;
        report("the worst other: ", others.iter().max_by(|a, b| ratio(a.1).total_cmp(&ratio(b.1))).unwrap());
    }
}

/// The longest String, with one bit at either end.
pub fn one_bit() {
    const LAST: u32 = u32::MAX;
    let server = Server::start("");
    let mut client = server.client();
    for (place, bit) in [("last", LAST), ("first", 0)] {
        client.check(&format!("DEL long\nSETBIT long {LAST} 0\nSETBIT long {bit} 1"));
        let bitpos = timer(&server, "BITPOS long 1 1".into());
        let (time, baseline) = paired(timer(&server, format!("SIGN.DAYS long OFFSETS => [{bit}]")), bitpos);
        row(&format!("DAYS, the {place} bit of 512 MB"), time, "ms", ("BITPOS", baseline), AtMost(3.0));
    }
}
