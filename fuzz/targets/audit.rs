//! Fuzzes `sign-cli audit`. Each pair of lines in the input is the name of a key and its value.
#![no_main]

use sign_cli::{Log, audit_of_values};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let lines = redis_sign_fuzz::words(input);
    let strings: Vec<_> = lines.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let text = audit_of_values(&strings, &Log::default()).unwrap();
    assert!(
        !text.contains(|character: char| character.is_control() && character != '\n'),
        "a name could control a terminal"
    );
});
