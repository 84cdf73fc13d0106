//! Fuzzes the parsers of days, time zones, day starts, weekdays and lists of dates.
#![no_main]

use sign_core::calendar::{
    DateList, TimeOfDay, Weekdays, WrittenDay, Zones, date_from_digits, timestamp_date,
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [day, zone, other] = redis_sign_fuzz::words(input)[..] else { return };
    _ = (Weekdays::parse(other), DateList::parse(other));
    let day_start = TimeOfDay::parse_day_start(other).unwrap_or_default();
    match (WrittenDay::parse(day), Zones::default().get(zone)) {
        (Ok(WrittenDay::Date(date)), _) => {
            assert_eq!(WrittenDay::parse(&date.iso()), Ok(WrittenDay::Date(date)))
        }
        (Ok(WrittenDay::Offset(offset)), _) => {
            _ = (date_from_digits(offset.0), timestamp_date(offset.0, i64::MAX))
        }
        (Ok(WrittenDay::Instant { seconds: instant, .. }), Ok(zone)) => {
            let date = zone.date_at(instant, day_start);
            assert!(date.is_none_or(|date| (date.number() - instant / 86_400).abs() <= 2));
            assert!(date.is_none_or(|date| zone.start_of(date, day_start) <= instant));
        }
        _ => {}
    }
});
