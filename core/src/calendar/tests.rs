use super::*;
use crate::test_text::mutated;

fn date_in(zone: &str, day_start: &str, instant: &str) -> String {
    let Ok(WrittenDay::Instant { seconds: instant, .. }) = WrittenDay::parse(instant.as_bytes()) else {
        panic!("{instant} is no instant")
    };
    let day_start = TimeOfDay::parse_day_start(day_start.as_bytes()).unwrap();
    Zones::default().get(zone.as_bytes()).unwrap().date_at(instant, day_start).unwrap().to_string()
}

#[test]
fn zones_with_odd_rules() {
    for (zone, day_start, instant, date) in [
        // Half an hour repeats, from 02:00 back to 01:30.
        ("Australia/Lord_Howe", "01:45", "2025-04-05T14:44Z", "2025-04-05"),
        ("Australia/Lord_Howe", "01:45", "2025-04-05T14:45Z", "2025-04-06"),
        ("Australia/Lord_Howe", "01:45", "2025-04-05T15:05Z", "2025-04-06"),
        // Midnight is skipped in September, and the hour before it repeats in April.
        ("America/Santiago", "00:00", "2024-09-08T03:59:59Z", "2024-09-07"),
        ("America/Santiago", "00:30", "2024-09-08T04:00Z", "2024-09-08"),
        ("America/Santiago", "00:00", "2024-04-07T03:30Z", "2024-04-06"),
        ("America/Santiago", "00:00", "2024-04-07T04:00Z", "2024-04-07"),
        ("Pacific/Apia", "00:00", "2011-12-30T09:59:59Z", "2011-12-29"),
        ("Pacific/Apia", "00:00", "2011-12-30T10:00Z", "2011-12-31"),
        ("asia/kathmandu", "00:00", "2026-01-01T18:14:59Z", "2026-01-01"),
        ("Asia/Kathmandu", "00:00", "2026-01-01T18:15Z", "2026-01-02"),
        ("Pacific/Kiritimati", "00:00", "2025-12-31T10:00Z", "2026-01-01"),
        ("-0330", "0:00", "2026-01-01 11:29:59.999 +08:00", "2025-12-31"),
        ("America/New_York", "01:30", "2426-11-01T06:15Z", "2426-11-01"),
        ("Europe/London", "00:00", "9999-12-31T23:00Z", "9999-12-31"),
    ] {
        assert_eq!(date_in(zone, day_start, instant), date, "{zone} {day_start} {instant}");
    }
}

#[test]
fn as_the_clock_advances_the_date_never_goes_back() {
    let zones = Zones::default();
    for name in [
        "Australia/Lord_Howe",
        "America/Santiago",
        "America/Goose_Bay",
        "America/New_York",
        "Antarctica/Troll",
    ] {
        let zone = zones.get(name.as_bytes()).unwrap();
        for day_start in ["00:00", "01:45", "02:30", "23:30"] {
            let day_start = TimeOfDay::parse_day_start(day_start.as_bytes()).unwrap();
            let clock = (1_230_768_000..1_230_768_000 + 366 * 86_400).step_by(300);
            let dates: Vec<_> = clock.map(|now| zone.date_at(now, day_start).unwrap().number()).collect();
            assert!(dates.windows(2).all(|pair| (0..=1).contains(&(pair[1] - pair[0]))), "{name}");
            for date in (dates[0]..dates[dates.len() - 1]).filter_map(Date::from_number) {
                let start = zone.start_of(date, day_start);
                let around = [start - 1, start].map(|instant| zone.date_at(instant, day_start));
                assert_eq!(around, [date.previous(), Some(date)], "{name}");
            }
        }
    }
}

#[test]
fn dates_round_trip() {
    for date in (0..=Date::MAX.number()).step_by(97).filter_map(Date::from_number).chain([Date::MAX]) {
        assert_eq!(WrittenDay::parse(&date.iso()), Ok(WrittenDay::Date(date)));
    }
    assert_eq!(Date::MAX.to_string(), "9999-12-31");
}

#[test]
fn any_bytes_give_a_value_or_an_error() {
    let (mut rng, zones, mut accepted) = (fastrand::Rng::with_seed(4), Zones::default(), 0);
    let samples = [
        "2026-12-25T16:00:00.5+08:00",
        "2026/1/5 8:30",
        "2026年1月5日 08:30:00 +0800 CST",
        "2026-12-25T16:00:00+08:00[Asia/Shanghai]",
        "Thu, 25 Dec 2025 08:30:00 +0800 (CST)",
        "Thu Dec 25 2025 08:30:00 GMT+0800 (China)",
        "GMT+8",
        "2026-03-01..2026-03-03,2026-05-01",
        "@1798214400",
        "03:00",
        "+0545",
        "UTC",
        "SAT,sun",
        "",
    ];
    for _ in 0..100_000 {
        let text = mutated(&mut rng, &samples);
        let errors = [
            WrittenDay::parse(&text).err(),
            TimeOfDay::parse_day_start(&text).err(),
            zones.get(&text).err(),
            Weekdays::parse(&text).err(),
            DateList::parse(&text).err(),
        ];
        accepted += errors.iter().filter(|error| error.is_none()).count();
    }
    assert!(accepted > 10_000);
}

#[test]
fn a_clock_resolves_each_form_of_a_day() {
    let day_start = TimeOfDay::parse_day_start(b"04:00").unwrap();
    let clock = Clock { zone: Zone::Fixed(8 * 3600), day_start };
    // The instant is 03:00 on 2026-12-26 in the clock's zone.
    let resolve = |text: &str| clock.resolve(WrittenDay::parse(text.as_bytes()).unwrap(), || 1_798_225_200);
    for (text, date) in [
        ("today", "2026-12-25"),
        ("YESTERDAY", "2026-12-24"),
        ("2026/1/5", "2026-01-05"),
        ("2026-01-05 03:59", "2026-01-04"),
        ("2026-01-05 04:00", "2026-01-05"),
        ("2026-01-04T20:00Z", "2026-01-05"),
    ] {
        assert_eq!(resolve(text).unwrap().date().unwrap().to_string(), date, "{text}");
    }
    assert_eq!(resolve("5"), Ok(AskedDay::Given(Day::Offset(crate::Offset(5)))));
    assert_eq!(resolve("last"), Ok(AskedDay::LastSigned));
    assert_eq!(resolve("1970-01-01 00:00"), Err(Error::OutsideYears));
}

#[test]
fn a_bad_day_gets_the_error_that_names_its_fault() {
    let february = Period::new(2026, Some(2)).unwrap();
    let error = |text: &'static str| WrittenDay::parse(text.as_bytes()).unwrap_err();
    // `:` and `/` are the ASCII characters just above and just below the digits.
    for text in ["2026-0:-01", "2026-01-1/"] {
        assert_eq!(error(text), Error::UnreadableDay(text.as_bytes()));
    }
    assert_eq!(error("soon"), Error::UnreadableDay(b"soon"));
    assert_eq!(error("05/01/2026"), Error::AmbiguousDay(b"05/01/2026"));
    assert_eq!(error("@1798214400000"), Error::NotInSeconds(b"@1798214400000"));
    assert_eq!(error("2026-13-01"), Error::NoSuchMonth(b"2026-13-01"));
    assert_eq!(error("2026-02-29"), Error::NoSuchDay(b"2026-02-29", february));
}

#[test]
fn an_instant_is_read_as_languages_and_databases_print_it() {
    for text in [
        "2025-12-25T08:30:00+08:00[Asia/Shanghai]",
        "2025-12-25T00:30Z[UTC]",
        "2025-12-25T08:30:00+08:00[Asia/Shanghai][u-ca=iso8601]",
        "20251225T003000Z",
        "2025-12-25T08:30:00,5+08:00",
        "2025-12-25 08:30:00 +0800 CST",
        "2025-12-25 08:30:00.123456789 +0800 CST m=+0.000012001",
        "2025-12-25 06:15:00 +0545 +0545",
        "2025-12-24 21:30:00 -0300 -03",
        "2025-12-25 00:30:00 +0000 UTC",
        "2025-12-25 00:30:00 UTC",
        "2025-12-25 08:30:00 GMT+8",
        "2025年12月25日 08:30:00 +08",
        "Thu, 25 Dec 2025 08:30:00 +0800",
        "25 Dec 2025 08:30 +0800 (CST)",
        "Thu, 25 Dec 2025 00:30:00 GMT",
        "Thu, 25 Dec 2025 00:30:00 UTC",
        "Thu Dec 25 2025 08:30:00 GMT+0800 (中国标准时间)",
    ] {
        let written = WrittenDay::parse(text.as_bytes());
        assert!(matches!(written, Ok(WrittenDay::Instant { seconds: 1_766_622_600, .. })), "{text}");
    }
}

#[test]
fn a_time_whose_zone_is_in_doubt_is_refused() {
    for text in [
        "2025-12-25 08:30:00 CST",
        "2025-12-25 08:30:00 PM",
        "2025-12-25 08:30:00 +08 PM",
        "2025-12-25 08:30:00 +05 30",
        "2025-12-25 08:30:00 +0800 +09",
        "2025-12-25T08:30:00+15:00",
        "2025-12-25T08:30:00[Asia/Shanghai]",
        "2025-12-25[Asia/Shanghai]",
        "Thu, 25 Dec 2025 08:30:00 CST",
        "Thu, 25 Dec 2025 08:30:00 JST",
        "Thu, 25 Dec 2025 08:30:00 GMT+8",
        "Thu, 25 Dec 2025 08:30:00 CST +0800",
        "Fri, 25 Dec 2025 08:30:00 +0800",
        "Thu Dec 25 08:30:00 CST 2025",
    ] {
        assert_eq!(WrittenDay::parse(text.as_bytes()), Err(Error::UnreadableDay(text.as_bytes())), "{text}");
    }
}

#[test]
fn an_offset_after_gmt_is_ahead_of_utc() {
    for zone in ["GMT+8", "gmt+0800", "UTC+08:00", "UT+8", "Etc/GMT-8"] {
        assert_eq!(date_in(zone, "00:00", "2025-12-24T15:59:59Z"), "2025-12-24", "{zone}");
        assert_eq!(date_in(zone, "00:00", "2025-12-24T16:00Z"), "2025-12-25", "{zone}");
    }
    assert_eq!(date_in("UTC-3:30", "00:00", "2025-12-25T03:29Z"), "2025-12-24");
    for zone in ["Z+8", "CST+8", "GMT8", "GMT+15", "GMT+", ""] {
        assert!(Zones::default().get(zone.as_bytes()).is_err(), "{zone}");
    }
}
