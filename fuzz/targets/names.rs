//! Finding the period in a key's name, with and without a pattern, and making names from a template.
#![no_main]

use sign_core::calendar::Date;
use sign_core::keys::{DatedName, Layout, PeriodName, Template};

/// Checks that a template finds the user again in the name that it made for that user.
fn check_template(user: &[u8], pattern: &[u8]) {
    let Some(template) = Template::parse(pattern) else { return };
    for date in [Date::MIN, Date::MAX] {
        assert_eq!(template.star_in(&template.name_for(user, date), date), Some(user));
    }
    assert_eq!(template.glob().is_empty(), pattern.is_empty());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let read = match redis_sign_fuzz::words(input)[..] {
        [name] => {
            let dated = DatedName::from_suffix(name);
            assert!(dated.is_none() || dated == DatedName::read(name));
            PeriodName::from_suffix(name)
        }
        [name, pattern] => {
            check_template(name, pattern);
            Layout::parse(pattern).and_then(|layout| layout.read(name)).ok()
        }
        _ => return,
    };
    let Some(read) = read else { return };
    let mut finds_own_name = false;
    let listed = read.each_name_for(read.period, &mut Vec::new(), |name| {
        finds_own_name |= name == read.name;
        Ok::<_, ()>(())
    });
    assert!(listed.is_ok() && finds_own_name);
});
