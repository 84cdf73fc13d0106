use super::*;
use crate::calendar::Date;
use crate::test_text::mutated;

#[test]
fn a_name_that_has_a_period_is_among_the_names_for_that_period() {
    let (mut rng, mut found) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..100_000 {
        let name = mutated(&mut rng, &["s:1:2026", "s:1:202612", "s:2026:9", "s:2026-10:7", "2026"]);
        let pattern = mutated(&mut rng, &["s:*%Y%m", "*:%Y:%-m", "s:%Y-%m:*", "*%Y*"]);
        let by_layout = Layout::parse(&pattern).and_then(|layout| layout.read(&name));
        for read in [PeriodName::from_suffix(&name), by_layout.ok()].into_iter().flatten() {
            let mut names = Vec::new();
            let collect = |name: &[u8]| {
                names.push(name.to_vec());
                Ok::<_, ()>(())
            };
            read.each_name_for(read.period, &mut Vec::new(), collect).unwrap();
            assert!(names.contains(&name), "{name:?} {pattern:?}");
            found += 1;
        }
    }
    assert!(found > 10_000);
}

#[test]
fn a_pattern_of_many_stars_is_refused_not_waited_for() {
    let pattern = format!("{}%Y", "*a".repeat(100));
    let error = Layout::parse(pattern.as_bytes()).unwrap().read(&[b'a'; 10_000]).unwrap_err();
    assert!(matches!(error, Error::TooSlow(..)));
}

#[test]
fn periods_share_a_slot_only_under_a_tag_that_leaves_them_out() {
    let shares = |name: &str| PeriodName::from_suffix(name.as_bytes()).unwrap().periods_share_a_slot();
    assert!(shares("sign:{1}:2026") && shares("{sign:1}:2026-12"));
    assert!(!shares("sign:1:2026") && !shares("sign:{}:2026"));
    let month_in_tag = Layout::parse(b"%Y:{%m:*}").unwrap().read(b"2026:{12:7}").unwrap();
    assert!(!month_in_tag.periods_share_a_slot());
}

#[test]
fn a_layout_reads_what_a_template_writes() {
    let (mut rng, mut read) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..100_000 {
        let pattern = mutated(&mut rng, &["s:*%Y%m", "{*}:%Y:%-m", "s?:%Y-%m:*", "%%[*]%Y", "w:%Y%m%d"]);
        let date = Date::from_number(rng.i64(0..100_000)).unwrap();
        let Some(template) = Template::parse(&pattern).filter(Template::has_star) else { continue };
        let name = template.name_for(b"ann", date);
        assert_eq!(template.star_in(&name, date), Some(&b"ann"[..]));
        if let Ok(found) = Layout::parse(&pattern).and_then(|layout| layout.read(&name)) {
            assert!(found.period.contains(date), "{name:?} {pattern:?}");
            read += 1;
        }
    }
    assert!(read > 10_000);
}

#[test]
fn a_template_has_each_field_once_and_only_below_the_larger_ones() {
    let wall = Template::parse(b"w[%Y-%-m-%d/%%").unwrap();
    assert_eq!(wall.name_for(b"", Date::from_parts(2026, 3, 9).unwrap()), b"w[2026-3-09/%");
    assert_eq!((wall.glob(), wall.dated()), (br"w\[????-*-??/%".to_vec(), Dated::ByDay));
    for pattern in ["*:*:%Y", "%Y%Y", "%m", "%Y%d", "%Y%m%-m", "%y", "%"] {
        assert!(Template::parse(pattern.as_bytes()).is_none(), "{pattern}");
    }
}

#[test]
fn a_name_is_a_users_period_only_with_a_part_for_the_user_and_a_year_in_use() {
    let says_so =
        |name: &str| PeriodName::of_user(name.as_bytes(), Date::from_parts(2026, 3, 9).unwrap()).is_some();
    for name in
        ["sign:1001:2026", "sign:ann:202712", "sign:7:2000-1", "{ann}:2026", "1001:2026", "u7:2026:12"]
    {
        assert!(says_so(name), "{name}");
    }
    for name in
        ["sign:2026", "sign:202602", "sign:2026:12", ":2026", "sign:7:1999", "sign:7:202801", "sign:7"]
    {
        assert!(!says_so(name), "{name}");
    }
}

#[test]
fn a_walls_date_is_found_however_it_is_written() {
    let read =
        |name: &str| DatedName::read(name.as_bytes()).map(|name| (name.date.to_string(), name.precision));
    for name in [
        "w:20260302",
        "dau20260302",
        "2026-03-02:w",
        "w:2026:3:2",
        "w:2031:2026_03_02:2040",
        "{w:2026/03/02}",
    ] {
        assert_eq!(read(name), Some(("2026-03-02".into(), Precision::Day)), "{name}");
    }
    for name in ["w:202603", "w:2026-3", "w:2026-03:1001", "w:2026-03-32"] {
        assert_eq!(read(name), Some(("2026-03-01".into(), Precision::Month)), "{name}");
    }
    assert_eq!(read("w:2026-W09"), Some(("2026-01-01".into(), Precision::Year)));
    for name in ["", "w:2", "w:1999", "w:2100", "w:120260302", "w:20260230", "w:202613", "w:2026030212"] {
        assert_eq!(read(name), None, "{name}");
    }
    for (name, ends) in
        [("w:20260302", true), ("{w:20260302}", true), ("w:20260302:{b7}", true), ("w:20260302:a", false)]
    {
        assert_eq!(DatedName::from_suffix(name.as_bytes()).is_some(), ends, "{name}");
    }
}
