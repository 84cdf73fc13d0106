//! Stored values: the record of a grant, and a lite page.
#![no_main]

use sign_core::bits::Backend;
use sign_core::calendar::Date;
use sign_core::formats::claim::Grant;
use sign_core::formats::lite_page::{LitePage, ROWS, Row};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(grant) = Grant::parse(input) {
        assert_eq!(Grant::parse(&grant.record()), Some(grant));
    }
    let Some((&[low, high, row], head)) = input.split_first_chunk() else { return };
    let mut value = head.to_vec();
    value.resize(16 + ROWS, 0);
    let day = Date::from_number(u16::from_le_bytes([low, high]).into()).unwrap();
    let row = Row::parse(row.to_string().as_bytes()).unwrap();
    let Some(page) = LitePage::parse(&value) else { return };
    let Ok((standing, Some(patch))) = page.sign(row, day, Backend::best()) else { return };
    let (at, bytes) = patch.range();
    value[at..][..bytes.len()].copy_from_slice(bytes);
    assert!(standing.is_signed());
    assert_eq!(LitePage::parse(&value).unwrap().standing(row, day), Ok(standing));
});
