//! Tests of `report`, which compare its numbers with those computed from sets of users.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{CheckIns, LAYOUTS, WALLS, import, json, random_check_ins, tool};
use crate::support::model::{Day, civil, day, iso, weekday};
use crate::support::{Cluster, Server};

/// The fields that the report's JSON must have for `check_ins`, computed directly from each user's days.
pub fn expected_report(check_ins: &CheckIns, first: Day, last: Day, by: &str) -> Value {
    let mut days_of_user = BTreeMap::<_, BTreeSet<Day>>::new();
    check_ins.iter().for_each(|(user, day)| _ = days_of_user.entry(user).or_default().insert(*day));
    let users =
        |holds: &dyn Fn(&BTreeSet<Day>) -> bool| days_of_user.values().filter(|days| holds(days)).count();
    let is_active =
        |days: &BTreeSet<Day>, (first, last): (Day, Day)| days.range(first..=last).next().is_some();
    let actives = |last, length: Day| users(&|days| is_active(days, (last - length + 1, last)));
    let starts_unit =
        |&day: &Day| by == "day" || if by == "week" { weekday(day) == "MON" } else { civil(day).2 == 1 };
    let starts: Vec<_> = (first..=last + 1).filter(starts_unit).collect();
    let units: Vec<_> = starts.windows(2).map(|pair| (pair[0], pair[1] - 1)).collect();
    let cohort = |(at, &unit): (usize, &(Day, Day))| {
        let retained =
            units[at..].iter().map(|&later| users(&|days| is_active(days, unit) && is_active(days, later)));
        json!({"start": iso(unit.0), "retained": retained.collect::<Vec<_>>()})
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
        "retention": units.iter().enumerate().map(cohort).collect::<Vec<_>>(),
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
    let mut check_ins = random_check_ins(6, (0..30).map(|user| user * 4001), "2021-11-01", "2025-03-31");
    check_ins.retain(|row| !(day("2025-02-10")..=day("2025-02-11")).contains(&row.1));
    import(&server, &format!("{} {WALLS}", LAYOUTS[0]), &check_ins);
    let pack =
        |day| format!("SIGN.COHORTSTORE w:{{all}}:{0} 1 w:{{all}}:{0} ANY PACKED", iso(day).replace('-', ""));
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
    ] {
        assert_report(&server, WALLS, &check_ins, range);
    }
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
        let check_ins = random_check_ins(bucket, 0..12, "2025-01-20", "2025-03-31");
        import(
            &cluster.nodes[0],
            &format!("--layout 's:{{b{bucket}}}:*:%Y' --walls 'w:{{b{bucket}}}:%Y-%-m-%-d'"),
            &check_ins,
        );
        all.extend(check_ins.into_iter().map(|(user, day)| (format!("{bucket}:{user}"), day)));
    }
    assert_report(
        &cluster.nodes[1],
        "--walls 'w:{b*}:%Y-%-m-%-d'",
        &all,
        ("2025-02-01", "2025-03-31", "week"),
    );
}

#[test]
fn walls_that_lie_all_over_a_cluster_are_counted_too() {
    let (cluster, check_ins) = (
        Cluster::start(""),
        random_check_ins(11, (0..30).map(|user| user * 4001), "2025-01-01", "2025-03-31"),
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
fn the_text_has_the_tables_and_a_triangle_that_is_shaded_without_colour() {
    let server = Server::start("");
    let weeks_of = |user: Day| (0..=user).map(move |week| (user.to_string(), day("2025-03-03") + 7 * week));
    import(&server, &format!("{} {WALLS}", LAYOUTS[0]), &(0..4).flat_map(weeks_of).collect());
    let text = tool(&server, &format!("report {WALLS} --from 2025-03-03 --to 2025-03-30")).expect(0, &[]).out;
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in
        ["4 active in these 28 days", "2025-03-17 2 2 4", "2025-03-03 4 75%█ 50%▒ 25%", "2025-03-24 1"]
    {
        assert!(lines.iter().any(|printed| printed == line), "{line}\n{text}");
    }
    assert!(!text.contains('\x1b'));
}
