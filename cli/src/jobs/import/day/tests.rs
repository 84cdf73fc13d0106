use super::*;
use crate::jobs::import::parsed_options;

/// Reads `cells` in order with one reader, and returns the day or the error message for each. `settings` are the
/// module's time zone and day start.
fn read_with(settings: (Option<&str>, &str), options: &[&str], cells: &[&str]) -> Vec<String> {
    let (given, options) = parsed_options(options);
    let completed = ClockOptions {
        tz: given.tz.clone().or(settings.0.map(str::to_owned)),
        day_start: given.day_start.clone().or(Some(settings.1.to_owned())),
    };
    let reader = DayReader::new(&options, &given, Box::new(|| Ok(completed.clone()))).unwrap();
    cells
        .iter()
        .map(|cell| reader.read(cell).map_or_else(|error| error.to_string(), |date| date.to_string()))
        .collect()
}

fn read(options: &[&str], cell: &str) -> String {
    read_with((None, "00:00"), options, &[cell]).remove(0)
}

#[test]
fn a_zone_in_the_cell_counts() {
    for (format, cell) in [
        ("%a %b %d %T %Z %Y", "Sat Mar 01 23:00:00 UTC 2025"),
        ("%a %b %d %T UTC %Y", "Sat Mar 01 23:00:00 UTC 2025"),
        ("%F %R %Q", "2025-03-01 12:00 America/New_York"),
        ("%F %R %Z", "2025-03-01 12:00 GMT-5"),
        ("%F %R %z", "2025-03-01 12:00 -0500"),
        ("%F %R %z", "2025-03-01 12:00 -05:00"),
        ("%F %R %z", "2025-03-01 12:00 -05"),
        ("%F %R GMT%z", "2025-03-01 12:00 GMT-0500"),
        ("%F %R %Z", "2025-03-01 12:00 GMT-05:00"),
        ("%F %R GMT-5", "2025-03-01 12:00 GMT-5"),
        ("%F %R UTC -05:00", "2025-03-01 12:00 UTC -05:00"),
        ("%FT%R%z", "2025-03-01T16:00Z"),
        ("%FT%T%.fZ", "2025-03-01T16:00:00.5Z"),
    ] {
        let options = ["--date-format", format, "--tz", "Asia/Shanghai", "--source-tz", "+14:00"];
        assert_eq!(read(&options, cell), "2025-03-02", "{cell}");
        assert!(read(&options[..2], cell).contains("give --tz"), "{cell}");
    }
    assert_eq!(read(&["--tz", "Asia/Shanghai"], "Sat Mar 01 23:00:00 UTC 2025"), "2025-03-02");
}

#[test]
fn a_zone_that_is_ambiguous_or_unknown_is_refused() {
    let options = ["--tz", "UTC", "--date-format", "%a %b %d %T %Z %Y"];
    assert!(read(&options, "Sat Mar 01 23:00:00 CST 2025").contains("America/Chicago"));
    assert!(read(&options[..2], "Sat Mar 01 23:00:00 CST 2025").contains("America/Chicago"));
    assert!(read(&options, "Sat Mar 01 23:00:00 Mars/Olympus 2025").contains("is not a date"));
}

#[test]
fn a_time_without_a_zone_needs_a_source_once_there_is_a_zone_to_go_to() {
    let (cell, shanghai) = ("2025-03-01 23:00:00", ["--tz", "Asia/Shanghai"]);
    assert_eq!(read(&[], cell), "2025-03-01");
    assert_eq!(read(&shanghai, "2025-03-01"), "2025-03-01");
    assert!(read(&shanghai, cell).contains("give --source-tz"));
    assert!(read_with((Some("Asia/Shanghai"), "00:00"), &[], &[cell])[0].contains("give --source-tz"));
    assert!(read(&["--source-tz", "UTC"], cell).contains("give --tz"));
    for (source, day) in [("UTC", "2025-03-02"), ("Asia/Shanghai", "2025-03-01")] {
        assert_eq!(read(&[&shanghai[..], &["--source-tz", source]].concat(), cell), day);
    }
    let from_new_york = ["--tz", "UTC", "--source-tz", "America/New_York"];
    assert_eq!(read(&from_new_york, "2025-01-01 19:30"), "2025-01-02");
    assert_eq!(read(&from_new_york, "2025-07-01 19:30"), "2025-07-01");
}

#[test]
fn midnight_is_before_the_modules_day_start_only_among_real_times() {
    let (midnight, settings) = ("2025-03-04 00:00:00", (None, "04:00"));
    let days = read_with(settings, &[], &[midnight, "2025-03-04 02:00:00", midnight]);
    assert!(days[0].contains("may be a plain date") && days[1..] == ["2025-03-03"; 2], "{days:?}");
    assert!(
        read_with(settings, &["--tz", "UTC", "--source-tz", "UTC"], &[midnight])[0]
            .contains("may be a plain date")
    );
    assert!(read(&["--tz", "-05:00"], midnight).contains("if the column has plain dates"));
    assert_eq!(read_with(settings, &["--day-start", "00:00"], &[midnight]), ["2025-03-04"]);
    assert_eq!(read_with(settings, &["--day-start", "04:00"], &[midnight]), ["2025-03-03"]);
}

#[test]
fn a_format_takes_long_and_short_names_and_a_weekday_that_it_lacks() {
    for (format, cell) in [
        ("%y-%m-%d", "26-03-02 星期一"),
        ("%y-%m-%d %H:%M", "26-03-02 周一 08:30"),
        ("%d/%m/%Y", "Monday, 02/03/2026"),
        ("%d.%m.%Y", "2.3.2026 (Mon)"),
        ("%m月%d日 %Y", "3月2日 2026 (月)"),
        ("%d %b %y", "2 March 26"),
        ("%d %B %y", "2 MAR 26"),
        ("%a %d %h %Y", "Monday 2 March 2026"),
        ("%%b %j %Y", "%b 061 2026"),
    ] {
        assert_eq!(read(&["--date-format", format], cell), "2026-03-02", "{cell}");
    }
    assert!(read(&["--date-format", "%d/%m/%Y"], "2026-03-02").contains("without --date-format"));
    for (format, cell) in [("%y-%m-%d", "26-03-02 08:30"), ("%d/%m/%Y", "2/3/26"), ("%d/%m/%Y", "30/02/2026")]
    {
        assert!(read(&["--date-format", format], cell).contains("is not a date of the form"), "{cell}");
    }
}

#[test]
fn a_field_that_depends_on_the_locale_is_refused_at_once() {
    for (format, field) in [("%c", "%c"), ("%x %X", "%x"), ("%F %r", "%r"), ("%Ey", "%E"), ("%F %", "%")] {
        let error = DateFormat::new(format).err().unwrap().to_string();
        assert!(error.contains(&format!("can't read {field};")), "{error}");
    }
}
