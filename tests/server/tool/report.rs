//! Tests of `report`, which compare its numbers with those computed from sets of users.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{CheckIns, LAYOUTS, WALLS, coming_and_going, import, json, tool};
use crate::support::model::{Day, civil, day, iso, today, unix_seconds, weekday};
use crate::support::{Cluster, Server};

/// A first and a last day.
type Span = (Day, Day);

/// The fields that the report's JSON must have for `check_ins`, computed directly from each user's days.
pub fn expected_report(check_ins: &CheckIns, first: Day, last: Day, by: &str) -> Value {
    let mut days_of_user = BTreeMap::<_, BTreeSet<Day>>::new();
    check_ins.iter().for_each(|(user, day)| _ = days_of_user.entry(user).or_default().insert(*day));
    let users =
        |holds: &dyn Fn(&BTreeSet<Day>) -> bool| days_of_user.values().filter(|days| holds(days)).count();
    let is_active = |days: &BTreeSet<Day>, (first, last): Span| days.range(first..=last).next().is_some();
    let actives = |last, length: Day| users(&|days| is_active(days, (last - length + 1, last)));
    let starts_unit =
        |&day: &Day| by == "day" || if by == "week" { weekday(day) == "MON" } else { civil(day).2 == 1 };
    let starts: Vec<_> = (first..=last + 1).filter(starts_unit).collect();
    let units: Vec<_> = starts.windows(2).map(|pair| (pair[0], pair[1] - 1)).collect();
    let is_new = |days: &BTreeSet<Day>, (first, last): Span| (first..=last).contains(days.first().unwrap());
    let table = |is_in_row: &dyn Fn(&BTreeSet<Day>, Span) -> bool| {
        let row = |(at, &unit): (usize, &Span)| {
            let cohort: Vec<_> = days_of_user.values().filter(|days| is_in_row(days, unit)).collect();
            let retained =
                units[at..].iter().map(|&later| cohort.iter().filter(|days| is_active(days, later)).count());
            json!({"start": iso(unit.0), "retained": retained.collect::<Vec<_>>()})
        };
        units.iter().enumerate().map(row).collect::<Vec<_>>()
    };
    let lifecycle = |&unit: &Span| {
        let before = ((unit.0 - 31..unit.0).rfind(starts_unit).unwrap(), unit.0 - 1);
        json!({
            "start": iso(unit.0),
            "new": users(&|days| is_new(days, unit)),
            "returning": users(&|days| is_active(days, unit) && is_active(days, before)),
            "resurrected": users(&|days| is_active(days, unit) && !is_active(days, before) && !is_new(days, unit)),
            "dormant": users(&|days| !is_active(days, unit) && is_active(days, before)),
        })
    };
    let histogram = |measure: &dyn Fn(&BTreeSet<Day>) -> usize| {
        let measures: Vec<_> = days_of_user.values().map(measure).collect();
        (1..=(first..=last).count())
            .map(|days| measures.iter().filter(|&&measure| measure == days).count())
            .collect::<Vec<_>>()
    };
    let of_day = |day| json!({"date": iso(day), "active": actives(day, 1), "active_7": actives(day, 7), "active_30": actives(day, 30)});
    json!({
        "days": (first..=last).map(of_day).collect::<Vec<_>>(),
        "new_retention": table(&is_new),
        "lifecycle": units.iter().map(lifecycle).collect::<Vec<_>>(),
        "retention": table(&is_active),
        "days_active": histogram(&|days| days.range(first..=last).count()),
        "streaks": histogram(&|days| (first..=last).rev().take_while(|day| days.contains(day)).count()),
        "at_risk": users(&|days| days.contains(&(last - 1)) && !days.contains(&last)),
    })
}

/// Asserts that `report` has each field of `expected`, with the same value. It may have other fields too.
#[track_caller]
pub fn assert_holds(report: &Value, expected: &Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&report[field], value, "{field}");
    }
}

#[track_caller]
fn assert_report(server: &Server, walls: &str, check_ins: &CheckIns, (first, last, by): (&str, &str, &str)) {
    let report = json(server, &format!("report {walls} --from {first} --to {last} --by {by}"));
    assert_holds(&report, &expected_report(check_ins, day(first), day(last), by));
}

#[test]
fn the_numbers_are_those_of_the_model_on_ranges_of_any_length() {
    let server = Server::start("");
    let mut check_ins = coming_and_going(6, (0..90).map(|user| user * 1501), "2021-11-01", "2025-03-31");
    check_ins.retain(|row| !(day("2025-02-10")..=day("2025-02-11")).contains(&row.1));
    import(&server, &format!("{} {WALLS}", LAYOUTS[0]), &check_ins);
    let pack = |day| {
        format!(
            "SIGN.COHORTSTORE w:{{all}}:{0} 1 w:{{all}}:{0} ANY PACKED MISSINGOK",
            iso(day).replace('-', "")
        )
    };
    server.client().run_all((day("2024-12-01")..day("2025-02-01")).step_by(2).map(pack));
    let before = server.client().stat("rdb_changes_since_last_save");
    for range in [
        ("2024-12-25", "2025-03-05", "week"),
        ("2025-01-06", "2025-03-02", "week"),
        ("2024-11-30", "2025-03-31", "month"),
        ("2025-02-01", "2025-02-28", "day"),
        ("2025-03-09", "2025-03-09", "week"),
        ("2021-10-01", "2025-03-20", "month"),
        ("2022-06-01", "2025-03-20", "week"),
        // The tables have too many rows for one reply.
        ("2023-03-01", "2025-03-20", "day"),
    ] {
        assert_report(&server, WALLS, &check_ins, range);
    }
    assert!(
        !server.client().run("INFO commandstats").contains("getrange"),
        "the module must do the counting"
    );
    // These are too many days for one command.
    assert_report(&server, WALLS, &check_ins, ("2010-01-01", "2025-03-20", "month"));
    assert_eq!(server.client().stat("rdb_changes_since_last_save"), before);

    tool(&server, &format!("report {WALLS} --from 2025-02-01 --to 2025-02-28"))
        .expect(0, &["2025-02-10, 2025-02-11"]);
    tool(&server, "report --walls typo:%Y%m%d").expect(1, &["has a wall named like 'typo:%Y%m%d'"]);
    tool(&server, &format!("report {WALLS} --from 2020-01-01 --by day")).expect(2, &["--by"]);
}

#[test]
fn the_buckets_of_a_cluster_are_summed() {
    let (cluster, mut all) = (Cluster::start(""), CheckIns::new());
    for bucket in [1, 2, 30] {
        let check_ins = coming_and_going(bucket, 0..40, "2024-11-20", "2025-03-31");
        import(
            &cluster.nodes[0],
            &format!("--layout 's:{{b{bucket}}}:*:%Y' --walls 'w:{{b{bucket}}}:%Y-%-m-%-d'"),
            &check_ins,
        );
        all.extend(check_ins.into_iter().map(|(user, day)| (format!("{bucket}:{user}"), day)));
    }
    let (node, walls, range) =
        (&cluster.nodes[1], "--walls 'w:{b*}:%Y-%-m-%-d'", ("2025-02-01", "2025-03-31", "week"));
    assert_report(node, walls, &all, range);

    // The first 32 users of one bucket, and the first 16 of another.
    for (key, bytes) in [("city:{b1}", 4), ("city:{b30}", 2)] {
        cluster.client_for(key).set(key, &vec![0xff; bytes]);
    }
    let is_in_city = |row: &(String, Day)| match row.0.split_once(':').unwrap() {
        ("1", id) => id.parse::<u8>().unwrap() < 32,
        ("30", id) => id.parse::<u8>().unwrap() < 16,
        _ => false,
    };
    let (city, others): (CheckIns, CheckIns) = all.into_iter().partition(is_in_city);
    assert_report(node, &format!("{walls} --among 'city:{{b*}}'"), &city, range);
    assert_report(node, &format!("{walls} --except 'city:{{b*}}'"), &others, range);
    tool(node, &format!("report {walls} --to 2025-03-31 --among 'city:{{b*}}'"))
        .expect(0, &["is missing in 1 bucket"]);
    tool(node, &format!("report {walls} --to 2025-03-31 --among 'city:{{b1}}'"))
        .expect(2, &["needs a * for the bucket"]);
}

#[test]
fn walls_that_lie_all_over_a_cluster_are_counted_too() {
    let (cluster, check_ins) = (
        Cluster::start(""),
        coming_and_going(11, (0..60).map(|user| user * 2501), "2025-01-01", "2025-03-31"),
    );
    let walls = "--walls w:%Y%m%d";
    import(&cluster.nodes[0], &format!("{} {walls}", LAYOUTS[0]), &check_ins);
    for range in [
        ("2025-02-05", "2025-03-25", "week"),
        ("2025-03-09", "2025-03-09", "day"),
        ("2024-12-01", "2025-04-01", "month"),
    ] {
        assert_report(&cluster.nodes[1], walls, &check_ins, range);
    }
}

#[test]
fn a_segment_has_its_own_numbers_and_seen_stands_in_for_expired_walls() {
    let cluster = Cluster::start("");
    let (node, mut client) = (&cluster.nodes[0], cluster.client_for("{all}"));
    let mut check_ins = coming_and_going(3, 0..200, "2024-10-01", "2025-03-31");
    import(node, &format!("{} {WALLS}", LAYOUTS[0]), &check_ins);
    let expired =
        (day("2024-10-01")..day("2025-01-01")).map(|day| format!("w:{{all}}:{} ", iso(day).replace('-', "")));
    let expired: String = expired.collect();
    client.check(&format!("SIGN.COHORTSTORE old{{all}} 92 {expired} ANY MISSINGOK PACKED\nDEL {expired}"));
    let range = ("2025-02-03", "2025-03-30", "week");
    assert_report(node, &format!("{WALLS} --seen 'old{{all}}'"), &check_ins, range);

    // Keys with another hash tag make the tool count the walls itself.
    check_ins.retain(|row| matches!(row.0.parse::<u8>().unwrap(), id @ 8..160 if id % 2 == 1));
    for tag in ["{all}", "{other}"] {
        for (key, bits) in [("odd", vec![0x55; 25]), ("low", vec![0xff; 20]), ("staff", vec![0xff])] {
            cluster.client_for(tag).set(&format!("{key}{tag}"), &bits);
        }
        let segment = format!(
            "{WALLS} --seen 'old{{all}}' --among 'odd{tag}' --among 'low{tag}' --except 'staff{tag}'"
        );
        assert_report(node, &segment, &check_ins, range);
    }
    for option in ["--seen", "--among", "--except"] {
        tool(node, &format!("report {WALLS} --to 2025-03-30 {option} typo"))
            .expect(1, &[&format!("'typo' of {option} doesn't exist")]);
    }
}

#[test]
fn days_that_have_not_happened_are_left_out_and_today_is_marked() {
    let server = Server::start("");
    // In this zone it is about noon, so the date can't change during the test.
    let (hours, today) = (12 - unix_seconds() / 3600 % 24, today());
    server.client().check(&format!("CONFIG SET sign.timezone {hours:+03}:00"));
    let check_ins = CheckIns::from(
        [(1, 2), (1, 1), (2, 2), (3, 1), (3, 0)].map(|(user, ago)| (user.to_string(), today - ago)),
    );
    import(&server, &format!("{} {WALLS}", LAYOUTS[0]), &check_ins);
    let report = format!("report {WALLS} --by day --from {} --to {}", iso(today - 2), iso(today + 60));
    let numbers = json(&server, &report);
    assert_holds(&numbers, &expected_report(&check_ins, today - 2, today, "day"));
    assert_holds(&numbers, &json!({"to": iso(today), "unfinished": true, "missing": []}));
    // Of the first day's two new users, one came back. The second day's new user came back today, which is left out.
    let text = tool(&server, &report).expect(0, &["have not happened"]).out;
    assert!(
        text.contains("50% of new users came back the next day")
            && text.contains(&format!("{}*", iso(today))),
        "{text}"
    );

    let up_to_yesterday = json(&server, &format!("report {WALLS} --to {}", iso(today - 1)));
    assert_eq!(up_to_yesterday["unfinished"], false);
    tool(&server, &format!("report {WALLS} --from {} --to {}", iso(today + 5), iso(today + 9)))
        .expect(2, &["have not happened"]);
}

/// A server with three weeks of walls from 2025-03-03 on, and two older ones. Only 2025-03-12 has no wall in those weeks.
fn three_weeks() -> Server {
    let server = Server::start("");
    let daily = (day("2025-03-03")..=day("2025-03-23")).filter(|&date| date != day("2025-03-12"));
    let others =
        [(0, "2025-01-15"), (1, "2025-02-28"), (2, "2025-03-04"), (2, "2025-03-18"), (3, "2025-03-11")];
    let rows = daily.map(|date| (0, date)).chain(others.map(|(user, date)| (user, day(date))));
    import(
        &server,
        &format!("{} {WALLS}", LAYOUTS[0]),
        &rows.map(|(user, date)| (user.to_string(), date)).collect(),
    );
    server
}

#[test]
fn each_table_comes_as_csv() {
    let server = three_weeks();
    let report = format!("report {WALLS} --from 2025-03-03 --to 2025-03-23");
    for (table, start) in [
        (
            "new_retention",
            "start,users,later,retained,days_without_wall,unfinished 2025-03-03,1,0,1,0,false 2025-03-03,1,1,0,1,false 2025-03-03,1,2,1,0,false 2025-03-10,1,0,1,1,false",
        ),
        (
            "retention",
            "start,users,later,retained,days_without_wall,unfinished 2025-03-03,2,0,2,0,false 2025-03-03,2,1,1,1,false",
        ),
        (
            "lifecycle",
            "start,new,returning,resurrected,dormant,days_without_wall,unfinished 2025-03-03,1,0,1,1,6,false 2025-03-10,1,1,0,1,1,false 2025-03-17,0,1,1,1,1,false",
        ),
        ("days", "date,active,active_7,active_30,days_without_wall,unfinished 2025-03-03,1,2,2,0,false"),
        ("days_active", "days,users,days_without_wall,unfinished 1,1,1,false 2,1,1,false 3,0,1,false"),
        ("streaks", "days,users,days_without_wall,unfinished 1,0,1,false"),
    ] {
        let csv = tool(&server, &format!("{report} --format csv --table {table}")).expect(0, &[]).out;
        assert!(csv.starts_with(&(start.replace(' ', "\n") + "\n")), "{csv}");
    }
    tool(&server, &format!("{report} --by month --format csv --table lifecycle"))
        .expect(0, &["no whole month", "go back to 2025-01-15"]);
    tool(&server, &format!("{report} --format csv")).expect(2, &["--table"]);
    tool(&server, &format!("{report} --table days")).expect(2, &["--format csv"]);
}

#[test]
fn every_format_marks_a_day_without_a_wall_and_says_how_far_back_the_walls_go() {
    let server = three_weeks();
    let report = format!("report {WALLS} --from 2025-03-03 --to 2025-03-23");
    assert_holds(
        &json(&server, &report),
        &json!({"missing": ["2025-03-12"], "first_wall": "2025-01-15", "earlier_walls": 2}),
    );
    let notes =
        ["1 day without a wall, taken as empty: 2025-03-12", "go back to 2025-01-15, with 2 walls before"];
    for (format, marks) in [
        ("text", ["2025-03-10*", "2025-03-12*"]),
        ("html", ["2025-03-10*", "2025-03-12: 0 that day, 2 in 7 days, 4 in 30 days; 1 day without a wall"]),
        ("csv --table days", ["2025-03-11,2,2,4,0,false", "2025-03-12,0,2,4,1,false"]),
    ] {
        let output = tool(&server, &format!("{report} --format {format} 2>/dev/null")).expect(0, &[]).out;
        let notes = notes.iter().filter(|_| !format.starts_with("csv"));
        marks.iter().chain(notes).for_each(|mark| assert!(output.contains(mark), "{mark}\n{output}"));
    }
}

#[test]
fn what_would_make_the_new_users_wrong_is_named() {
    let server = three_weeks();
    let (mut client, report) = (server.client(), format!("report {WALLS} --from 2025-03-03 --to 2025-03-09"));
    let warns = |options: &str, warning: &str| {
        let outcome = tool(&server, &format!("{report} {options}")).expect(0, &[]);
        assert_eq!(outcome.err.contains(warning), outcome.out.contains(warning));
        outcome.err.contains(warning)
    };
    assert!(!warns("", "walls expire"));
    client.check("EXPIRE w:{all}:20250115 1000\nSETBIT old 1 1\nBITFIELD everybody SET u4 0 15");
    assert!(warns("", "walls expire") && !warns("--seen old", "walls expire"));
    assert!(warns("--seen everybody", "check that --seen") && !warns("--seen old", "check that --seen"));

    client.check("SETBIT u:2025112 1 1");
    tool(&server, "report --walls u:%Y%-m%-d --to 2025-11-30").expect(1, &["2025-01-12 or 2025-11-02"]);
}

#[test]
fn a_range_of_any_length_and_an_empty_segment_give_a_text_and_a_page() {
    let server = three_weeks();
    server.client().check("SETBIT nobody 99 1");
    for options in [
        "--from 2025-03-23",
        "--from 2025-03-17",
        "--from 2025-03-22 --by day",
        "--by month",
        "--from 1970-01-01 --by month",
        "--among nobody",
    ] {
        for format in ["text", "html"] {
            let output =
                tool(&server, &format!("report {WALLS} --to 2025-03-23 {options} --format {format}"))
                    .expect(0, &[])
                    .out;
            assert!(output.contains("Lifecycle") && !output.contains("NaN"), "{options}\n{output}");
        }
    }
}

#[test]
fn the_text_has_the_tables_and_a_triangle_that_is_shaded_without_colour() {
    let server = Server::start("");
    let weeks_of = |user: Day| (0..=user).map(move |week| (user.to_string(), day("2025-03-03") + 7 * week));
    import(&server, &format!("{} {WALLS}", LAYOUTS[0]), &(0..4).flat_map(weeks_of).collect());
    let text = tool(&server, &format!("report {WALLS} --from 2025-03-03 --to 2025-03-30")).expect(0, &[]).out;
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "4* active in 28 days",
        "75%* of new users came back the next week",
        "2025-03-17 2 2 4",
        "2025-03-03* 4 *75%█ *50%▒ *25%",
        "+2 50% ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇",
        "2025-03-10* 0 3 0 1 ░░░░░░|▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓",
        "2025-03-24* 1",
    ] {
        assert!(lines.iter().any(|printed| printed == line), "{line}\n{text}");
    }
    let sections = ["Retention of new users:", "Lifecycle:", "Retention of all active users:", "Actives:"];
    assert!(sections.map(|title| text.find(title).unwrap()).is_sorted());
    assert!(!text.contains('\x1b'));
}
