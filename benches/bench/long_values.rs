//! Runs in values of many megabytes, at every density.

use std::hint::black_box;

use crate::audiences::timer;
use crate::report::{median, milliseconds, paired, row};
use crate::support::{Client, Server};

const BYTES: usize = 12_000_000;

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
    let mut bytes = vec![0; BYTES];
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
    for (command, answer) in [("MAXRUN", longest), ("HAS30", 0)] {
        let time = milliseconds(11, || client.check(&format!("SIGN.{command} long => {answer}")));
        row(&format!("{command}, 12 MB"), time, "ms", ("per-bit loop", per_bit));
    }
}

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

/// Times each call on 13 values, and prints the one on which the call is slowest against BITCOUNT.
pub fn densities() {
    let server = Server::start("");
    let mut client = server.client();
    client.set("alternating", &vec![0x55; BYTES]);
    let random = [8, 56, 1, 16, 32, 48, 63].into_iter().map(random_bits);
    let values = random.chain([0, 0xff, 0x55, 0xaa, 0x11, 0x08].map(|byte| vec![byte; BYTES]));
    let calls = [
        ("MAXRUN", "SIGN.MAXRUN long"),
        ("STATS", "SIGN.STATS long LAST"),
        ("MAXRUN with SKIP", "SIGN.MAXRUN long SKIP alternating"),
    ];
    let mut times = calls.map(|_| Vec::new());
    for value in values {
        client.set("long", &value);
        let longest = per_bit_longest_run(&value);
        client.check(&format!("SIGN.MAXRUN long => {longest}\nSIGN.STATS long 0 => ~maxrun: {longest},"));
        for (times, (_, call)) in times.iter_mut().zip(calls) {
            times.push(beside_bitcount(&mut client, call));
        }
    }
    for (times, (command, _)) in times.into_iter().zip(calls) {
        let ratio = |[time, bitcount]: &[f64; 2]| time / bitcount;
        let [time, bitcount] = times.into_iter().max_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap();
        row(&format!("{command}, the worst value"), time, "ms", ("BITCOUNT", bitcount));
    }
}

/// Times `SIGN.DAYS` on the longest possible String, with only its first or its last bit set.
pub fn one_bit() {
    const LAST: u32 = u32::MAX;
    let server = Server::start("");
    let mut client = server.client();
    for (place, bit) in [("last", LAST), ("first", 0)] {
        client.check(&format!("DEL long\nSETBIT long {LAST} 0\nSETBIT long {bit} 1"));
        let bitpos = timer(&server, "BITPOS long 1 1".into());
        let (time, baseline) = paired(timer(&server, format!("SIGN.DAYS long OFFSETS => [{bit}]")), bitpos);
        row(&format!("DAYS, the {place} bit of 512 MB"), time, "ms", ("BITPOS", baseline));
    }
}
