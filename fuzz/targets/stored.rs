//! Stored values: the records of grants, a ledger's fields, an ID map's numbers, and a lite page.
#![no_main]

use sign_core::bits::Backend;
use sign_core::calendar::Date;
use sign_core::formats::claim::{Grant, RangeGrant, RecurringGrant};
use sign_core::formats::id_map;
use sign_core::formats::lite_page::{LitePage, ROWS, Row};
use sign_core::habit::rewards::Grants;
use sign_core::habit::{Copies, Tokens};
use sign_core::ledger::{MainRecord, MakeUps};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(grant) = Grant::parse(input) {
        assert_eq!(Grant::parse(&grant.record()), Some(grant));
    }
    if let Some(grant) = RecurringGrant::parse(input) {
        assert_eq!(RecurringGrant::parse(&grant.record()), Some(grant));
    }
    if let Some(grant) = RangeGrant::parse(input) {
        assert_eq!(RangeGrant::parse(&grant.record()), Some(grant));
    }
    if let Some(id) = id_map::parse_id(input) {
        assert_eq!(id_map::format_id(id).as_bytes(), input);
    }
    // With fixed parts around it, the input is a list of days, the facts, the habit, the tokens, the copies, the
    // grants or their archive.
    let around = [
        ("", ""),
        ("1:2:", ":2026-05-20"),
        ("1:", ":3"),
        ("2::395mA", ":Aabcdef$"),
        ("2::AA:", "$"),
        ("2:", "$"),
        ("2::395mA:Aabcdef:", "$"),
        ("1:", "$"),
    ];
    for record in around.map(|(before, after)| [before.as_bytes(), input, after.as_bytes()].concat()) {
        if let Some(MainRecord { frozen, freezes, habit: Some(habit), written }) = MainRecord::parse(&record)
        {
            let grants = written.grants(&record).unwrap_or(Grants::NONE);
            let record = written.with_grants(written.record(&record, &frozen, &freezes, &habit), &grants);
            let again = MainRecord::parse(&record).unwrap();
            assert!(again.written.grants(&record).is_some());
            assert_eq!((again.frozen, again.freezes, again.habit), (frozen, freezes, Some(habit)));
        }
        if let Some(days) = Grants::parse_archive(&record) {
            let mut grants = Grants::NONE;
            grants.add_archive(&days);
            assert!(grants.archive_record().is_none_or(|again| Grants::parse_archive(&again).is_some()));
        }
        if let Some(tokens) = Tokens::parse(&record) {
            assert_eq!(Tokens::parse(&tokens.record()), Some(tokens));
        }
        if let Some(copies) = Copies::parse(&record) {
            assert_eq!(Copies::parse(&copies.record()), Some(copies));
        }
        if let Some(make_ups) = MakeUps::parse(&record) {
            assert_eq!(MakeUps::parse(&make_ups.record()), Some(make_ups));
        }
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
