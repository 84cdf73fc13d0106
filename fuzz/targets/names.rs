//! Periods in key names, with and without a pattern.
#![no_main]

use sign_core::calendar::{Layout, PeriodName};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let read = match redis_sign_fuzz::words(input)[..] {
        [name] => PeriodName::from_suffix(name),
        [name, pattern] => Layout::parse(pattern).and_then(|layout| layout.read(name)),
        _ => return,
    };
    let Ok(read) = read else { return };
    let mut spells_itself = false;
    let spelled = read.spell(read.period, &mut Vec::new(), |name| {
        spells_itself |= name == read.name;
        Ok(())
    });
    assert!(spelled.is_ok() && spells_itself);
});
