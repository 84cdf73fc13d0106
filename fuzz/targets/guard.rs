//! The operator's rules, and the arguments of native writes.
#![no_main]

use sign_core::guard::{Counters, Native, Rules};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let words = redis_sign_fuzz::words(input);
    if let (Ok(rules), Some(name)) = (Rules::parse(words[0], Counters::Allowed), words.get(1)) {
        _ = rules.first_match(name);
    }
    for native in [Native::Setbit, Native::Bitfield, Native::Setrange] {
        // As in a filter, a word past the last is empty.
        let extent = native.extent(words.len(), |at| words.get(at).copied().unwrap_or_default());
        assert!(extent.is_none_or(|extent| extent.offset.0 / 8 < extent.checked_bytes.saturating_add(8)));
    }
});
