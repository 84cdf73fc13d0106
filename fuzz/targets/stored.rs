//! Stored values: the record of a grant, and a lite page.
#![no_main]

use sign_core::calendar::Date;
use sign_core::lite::{Page, ROWS};
use sign_core::timeline::Grant;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(grant) = Grant::parse(input) {
        assert_eq!(Grant::parse(&grant.record()).map(|again| again.token), Some(grant.token));
    }
    let Some((&[low, high, row], head)) = input.split_first_chunk() else { return };
    let mut value = head.to_vec();
    value.resize(16 + ROWS, 0);
    let (day, row) = (Date::from_number(u16::from_le_bytes([low, high]).into()).unwrap(), usize::from(row));
    let Some(page) = Page::parse(&value) else { return };
    let Some(standing) = page.standing(row, day).ok().filter(|standing| standing.days_since != Some(0))
    else {
        return;
    };
    let Ok(change) = page.change(row, page.signed(standing, day), day, false, sign_core::bits::Backend::best()) else { return };
    let (at, bytes) = change.range();
    value[at..][..bytes.len()].copy_from_slice(bytes);
    assert_eq!(Page::parse(&value).unwrap().standing(row, day).unwrap().days_since, Some(0));
});
