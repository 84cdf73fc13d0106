//! Days, zones, day starts and weekdays.
#![no_main]

use sign_core::calendar::{Day, TimeOfDay, Weekdays, Zones, spelled_date, timestamp_date};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [day, zone, other] = redis_sign_fuzz::words(input)[..] else { return };
    _ = Weekdays::parse(other);
    let day_start = TimeOfDay::parse_day_start(other).unwrap_or_default();
    match (Day::parse(day), Zones::default().get(zone)) {
        (Ok(Day::Date(date)), _) => assert_eq!(Day::parse(&date.iso()), Ok(Day::Date(date))),
        (Ok(Day::Offset(offset)), _) => _ = (spelled_date(offset), timestamp_date(offset, i64::MAX)),
        (Ok(Day::Instant(instant)), Ok(zone)) => {
            let date = zone.date_at(instant, day_start);
            assert!(date.is_none_or(|date| (date.number() - instant / 86_400).abs() <= 2));
        }
        (Err(error), _) => assert!(!error.sentence().contains(['\0', '\r', '\n'])),
        _ => {}
    }
});
