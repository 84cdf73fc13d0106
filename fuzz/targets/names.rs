//! Periods in key names, with and without a pattern.
#![no_main]

use sign_core::keys::{Layout, PeriodName};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let read = match redis_sign_fuzz::words(input)[..] {
        [name] => PeriodName::from_suffix(name),
        [name, pattern] => Layout::parse(pattern).and_then(|layout| layout.read(name)).ok(),
        _ => return,
    };
    let Some(read) = read else { return };
    let mut spells_itself = false;
    let spelled = read.each_name_for(read.period, &mut Vec::new(), |name| {
        spells_itself |= name == read.name;
        Ok::<_, ()>(())
    });
    assert!(spelled.is_ok() && spells_itself);
});
