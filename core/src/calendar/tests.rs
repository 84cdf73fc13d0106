use super::*;

fn date_in(zone: &str, day_start: &str, instant: &str) -> String {
    let Ok(Day::Instant(instant)) = Day::parse(instant.as_bytes()) else { panic!("{instant} is no instant") };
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
        }
    }
}

#[test]
fn dates_round_trip() {
    for date in (0..=Date::MAX.number()).step_by(97).filter_map(Date::from_number).chain([Date::MAX]) {
        assert_eq!(Day::parse(&date.iso()), Ok(Day::Date(date)));
    }
    assert_eq!(Date::MAX.to_string(), "9999-12-31");
}

fn mutated(rng: &mut fastrand::Rng, samples: &[&str]) -> Vec<u8> {
    let mut text = samples[rng.usize(..samples.len())].as_bytes().to_vec();
    for _ in 0..rng.usize(..4) {
        let byte = if rng.bool() { rng.u8(..) } else { *rng.choice(b"0129:-/+.@TZ %Ym*,").unwrap() };
        let at = rng.usize(..=text.len());
        text.splice(at..rng.usize(at..=text.len().min(at + 2)), vec![byte; [0, 1, 1, 1, 20][rng.usize(..5)]]);
    }
    text
}

#[test]
fn any_bytes_give_a_value_or_a_short_error() {
    let (mut rng, zones, mut accepted) = (fastrand::Rng::with_seed(4), Zones::default(), 0);
    let samples = [
        "2026-12-25T16:00:00.5+08:00",
        "2026/1/5 8:30",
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
            Day::parse(&text).err(),
            TimeOfDay::parse_day_start(&text).err(),
            zones.get(&text).err(),
            Weekdays::parse(&text).err(),
        ];
        accepted += errors.iter().filter(|error| error.is_none()).count();
        assert!(
            errors
                .iter()
                .flatten()
                .all(|error| error.sentence().len() < 700 && !error.sentence().contains('\n'))
        );
    }
    assert!(accepted > 10_000);
}

#[test]
fn a_name_that_has_a_period_is_among_the_spellings_of_that_period() {
    let (mut rng, mut found) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..100_000 {
        let name = mutated(&mut rng, &["s:1:2026", "s:1:202612", "s:2026:9", "s:2026-10:7", "2026"]);
        let pattern = mutated(&mut rng, &["s:*%Y%m", "*:%Y:%-m", "s:%Y-%m:*", "*%Y*"]);
        let by_layout = Layout::parse(&pattern).and_then(|layout| layout.read(&name));
        for read in [PeriodName::read_suffix(&name), by_layout.ok()].into_iter().flatten() {
            let mut spellings = Vec::new();
            let collect = |spelling: &[u8]| {
                spellings.push(spelling.to_vec());
                Ok(())
            };
            read.spell(read.period, &mut Vec::new(), collect).unwrap();
            assert!(spellings.contains(&name), "{name:?} {pattern:?}");
            found += 1;
        }
    }
    assert!(found > 10_000);
}

#[test]
fn a_pattern_of_many_stars_is_refused_not_waited_for() {
    let pattern = format!("{}%Y", "*a".repeat(100));
    let error = Layout::parse(pattern.as_bytes()).unwrap().read(&[b'a'; 10_000]).unwrap_err();
    assert!(error.sentence().contains("takes too long"));
}
