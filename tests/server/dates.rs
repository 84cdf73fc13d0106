//! Dates, zones and key names: the known faults of check-in code, and bad input.

use crate::support::model::{MONTHS, Shape, YEARS, civil, day, days, iso, today, unix_seconds};
use crate::support::{Client, Server};

/// Signs `spans` for user 1, then runs `transcript`, where `KEY(date)` is the key of that date.
pub fn on_both_layouts(client: &mut Client, spans: &str, transcript: &str) {
    for shape in [YEARS, MONTHS] {
        client.check("FLUSHALL");
        sign(client, shape, "1", spans);
        let mut parts = transcript.split("KEY(");
        let head = parts.next().unwrap().to_owned();
        let named = parts
            .map(|part| part.split_once(')').unwrap())
            .map(|(date, rest)| shape.key("1", day(date)) + rest);
        client.check(&(head + &named.collect::<String>()));
    }
}

pub fn sign(client: &mut Client, shape: Shape, user: &str, spans: &str) {
    for day in days(spans) {
        client.check(&format!(
            "SIGN.ADD {} {} FUTURE {} => 1",
            shape.key(user, day),
            iso(day),
            shape.clauses
        ));
    }
}

#[test]
fn streaks_cross_months_years_and_leap_days() {
    let server = Server::start("");
    for (spans, transcript) in [
        (
            "2023-12-15..2024-01-13",
            "SIGN.STREAK KEY(2024-01-13) 2024-01-13 => 30
             SIGN.STREAK KEY(2024-01-13) 2024-01-13 ALONE => 13
             SIGN.HAS30 KEY(2024-01-13) FROM 2023-12-01 => 1
             SIGN.HAS30 KEY(2024-01-13) => 1
             SIGN.HAS30 KEY(2024-01-13) ALONE => 0",
        ),
        ("2022-11-01..2022-11-30 2022-12-02", "SIGN.STREAK KEY(2022-12-02) 2022-12-02 => 1"),
        ("2024-02-28 2024-03-01", "SIGN.STREAK KEY(2024-03-01) 2024-03-01 => 1"),
        ("2023-02-28 2023-03-01", "SIGN.STREAK KEY(2023-03-01) 2023/3/1 => 2"),
        ("", "SIGN.ADD y:2024 2024-12-31\nGETBIT y:2024 365 => 1\nSIGN.DAYS y:2024 OFFSETS => [365]"),
        (
            "2024-08-30..2024-09-01",
            "SIGN.STREAK KEY(2024-09-02) 2024-09-02 GRACE => 3
             SIGN.STREAK KEY(2024-09-02) 2024-09-02 => 0
             SIGN.STREAK KEY(2024-09-03) 2024-09-03 GRACE => 0",
        ),
        (
            "2026-04-12..2026-04-15",
            "SIGN.STREAK KEY(2026-04-17) 2026-04-17 GRACE => 0
             SIGN.ADD KEY(2026-04-16) 2026-04-16 => 1
             SIGN.STREAK KEY(2026-04-17) 2026-04-17 GRACE => 5
             SIGN.DEL KEY(2026-04-14) 2026-04-14 => 1
             SIGN.STREAK KEY(2026-04-17) 2026-04-17 GRACE => 2",
        ),
        (
            "2026-03-23 2026-03-25",
            "SIGN.ADD freeze:2026 2026-03-24
             SIGN.STREAK KEY(2026-03-25) 2026-03-25 SKIP freeze:2026 => 2
             SIGN.MAXRUN KEY(2026-03-25) SKIP freeze:2026 => 2",
        ),
        ("1970-01-01..1970-01-02", "SIGN.STREAK KEY(1970-01-02) 1970-01-02 REST WED => 2"),
    ] {
        on_both_layouts(&mut server.client(), spans, transcript);
    }
}

#[test]
fn an_instant_is_signed_on_its_local_date() {
    let server = Server::start("");
    for (when, date) in [
        ("2025-10-26T21:30Z TZ Europe/Helsinki", "2025-10-26"),
        ("2025-10-26T22:30Z TZ Europe/Helsinki", "2025-10-27"),
        ("2013-05-20T07:30Z TZ America/Los_Angeles DAYSTART 03:00", "2013-05-19"),
        ("2026-11-01T05:45Z TZ America/New_York DAYSTART 01:30", "2026-11-01"),
        ("2026-11-01T06:15Z TZ America/New_York DAYSTART 01:30", "2026-11-01"),
        ("2025-04-05T15:05Z TZ Australia/Lord_Howe DAYSTART 01:45", "2025-04-06"),
        ("2024-09-08T04:00Z TZ America/Santiago", "2024-09-08"),
        ("2011-12-30T10:00Z TZ Pacific/Apia", "2011-12-31"),
        ("2026-01-01T18:15Z TZ Asia/Kathmandu", "2026-01-02"),
        ("2025-12-31T10:00Z TZ Pacific/Kiritimati", "2026-01-01"),
        ("@1766678400 TZ +08:00", "2025-12-26"),
        ("2025-12-26T00:30:00+08:00 TZ UTC", "2025-12-25"),
        ("'2025-12-01 02:59:59' DAYSTART 03:00", "2025-11-30"),
        ("2025.12.25", "2025-12-25"),
        ("2025年12月25日", "2025-12-25"),
        ("2025-12-24T16:00Z TZ GMT+8", "2025-12-25"),
        ("2025-12-24T16:00Z TZ UTC+08:00", "2025-12-25"),
        ("2025-12-24T16:00Z TZ Etc/GMT-8", "2025-12-25"),
        ("2025-12-24T23:59Z TZ Z", "2025-12-24"),
    ] {
        let transcript =
            format!("SIGN.ADD KEY({date}) {when} FUTURE => 1\nSIGN.DAYS KEY({date}) => [{date}]");
        on_both_layouts(&mut server.client(), "", &transcript);
    }
}

#[test]
fn printed_instants_are_read_to_the_minute() {
    let server = Server::start("sign.timezone UTC");
    for instant in [
        "2025-12-25T08:30:00+08:00[Asia/Shanghai]",
        "2025-12-25 08:30:00 +0800 CST",
        "2025-12-25 00:30:00 UTC",
        "Thu, 25 Dec 2025 08:30:00 +0800",
    ] {
        let get = format!("SIGN.GET KEY(2025-12-25) '{instant}'");
        let transcript = format!("{get} DAYSTART 00:30 => 1\n{get} DAYSTART 00:31 => 0");
        on_both_layouts(&mut server.client(), "2025-12-25", &transcript);
    }
}

#[test]
fn an_instant_outside_utc_is_refused_until_a_zone_is_chosen() {
    let mut server = Server::start("");
    let mut client = server.client();
    for instant in [
        "2025-12-25T07:00:00+08:00",
        "2025-12-25T07:00:00-05:00[America/New_York]",
        "'2025-12-25 07:00:00 +0800 CST'",
        "'Thu, 25 Dec 2025 07:00:00 +0800'",
        "'Thu Dec 25 2025 07:00:00 GMT+0800 (CST)'",
    ] {
        for call in ["CHECKIN s:2025", "STREAK s:2025", "COUNT s:2025 FROM", "LITEADD lite 0"] {
            client.check(&format!(
                "SIGN.{call} {instant} => !ERR give TZ with the user's zone, or set sign.timezone"
            ));
        }
    }
    client.check(
        "DBSIZE => 0
         SIGN.CHECKIN s:1:2025 2025-12-25T07:00:00+08:00 TZ Asia/Shanghai => ~day: 2025-12-25
         SIGN.CHECKIN s:1:2025 2025-12-26T09:00:00+08:00 TZ Asia/Shanghai => ~streak: 2
         SIGN.GET s:1:2025 2025-12-25T07:00:00Z => 1\nSIGN.GET s:1:2025 2025-12-25T07:00:00+00:00 => 1
         SIGN.GET s:1:2025 @1766646000 => 1\nCONFIG SET sign.timezone UTC\nCONFIG REWRITE",
    );
    server.restart();
    server.client().check(
        "SIGN.CHECKIN s:2:2025 2025-12-25T07:00:00+08:00 => ~day: 2025-12-24
         CONFIG SET sign.timezone ''\nSIGN.GET s:2:2025 2025-12-25T07:00:00+08:00 => !ERR give TZ",
    );
}

#[test]
fn existing_keys_are_adopted_as_they_are() {
    Server::start("").client().check(
        "SETBIT sign:7:2026:9 29 1\nSETBIT sign:7:2026:10 0 1\nSIGN.STREAK sign:7:2026:10 2026-10-01 => 2
         SETBIT sign:8:2026:09 29 1\nSETBIT sign:8:2026:10 0 1\nSIGN.STREAK sign:8:2026:10 2026-10-01 => 2
         SETBIT user:signins:2026:1001 1 1
         SIGN.GET user:signins:2026:1001 2026-01-01 LAYOUT user:signins:%Y:* BASE 1 => 1
         SIGN.GET life 2019-12-31 SINCE 2020-01-01 => 0
         SIGN.ADD life 2019-12-31 SINCE 2020-01-01 => !ERR before SINCE
         SIGN.ADD end:9999 9999-12-31 FUTURE => 1\nSIGN.STATS end:9999 9999-12-31 => ~maxrun_end: 9999-12-31",
    );
}

#[test]
fn today_follows_the_clock_and_the_settings() {
    let server = Server::start("sign.timezone Asia/Shanghai");
    assert!(server.log().contains("days begin at 00:00 in Asia/Shanghai"));
    let (mut client, today) = (server.client(), today());
    let life = "SINCE 2020-01-01";
    client.check(&format!(
        "CONFIG SET sign.timezone UTC\nSIGN.ADD k YESTERDAY {life} => 1\nSIGN.STREAK k GRACE {life} => 1
         SIGN.ADD k {life} => 1\nSIGN.DAYS k {life} => [{}, {}]\nSIGN.GET y:{} => 0
         SIGN.ADD k {} TZ UTC DAYSTART 00:10 {life} => !ERR FUTURE\nSIGN.ADD k {} {life} => !ERR FUTURE
         SIGN.ADD early @{} TZ +14:00 {life} => 1
         CONFIG SET sign.timezone Mars/Base => !ERR unknown time zone\nCONFIG SET sign.day-start 24:00 => !ERR hh:mm
         CONFIG SET sign.timezone -05:00 sign.day-start 03:00
         SIGN.ADD z 2025-01-02T07:59Z {life}\nSIGN.DAYS z {life} => [2025-01-01]",
        iso(today - 1), iso(today), civil(today).0, iso(today + 1), iso(today + 2), unix_seconds() + 240
    ));
}

#[test]
fn bad_input_says_what_to_type_and_changes_nothing() {
    let server = Server::start("");
    server.client().check(
        "SIGN.ADD s:2026 2026-02-30 => !ERR from 2026-02-01 to 2026-02-28
         SIGN.ADD s:2026 2026-01-01 TZ Beijing => !ERR such as Asia/Shanghai
         SIGN.ADD s:2026 @1798214400000 => !ERR as in @1798214400
         SIGN.STREAK s:2026 1798214400000 => !ERR write @1798214400
         SIGN.STREAK s:2026 20261225 => !ERR write 2026-12-25
         SIGN.GET s:2026 20261225 => !ERR write 2026-12-25
         SIGN.GET wall 20261225 => 0
         SIGN.ADD sign:7 20210101 => !SPARSE write 2021-01-01
         SIGN.ADD s:2026 25/12/2026 => !ERR ambiguous; put the year first, as in 2026-12-25
         SIGN.ADD s:2025 03/04/2025 => !ERR 2025-03-04 or 2025-04-03
         SIGN.ADD s:2026 2026-01-01 TZ CST => !ERR Asia/Shanghai (China), America/Chicago
         SIGN.ADD s:2026 '2026-01-01 08:00:00 IST' => !ERR Asia/Kolkata (India), Europe/Dublin
         SIGN.ADD s:202601 2025-12-31 => !ERR 's:202512'
         SIGN.ADD sign:1001 2026-01-01 => !ERR give LAYOUT, SINCE or a bit offset
         SIGN.GET s:2025:2026:1 2026-01-01 LAYOUT *%Y* => !ERR in more than one way
         SIGN.GET s:1 2026-01-01 LAYOUT s:%Y => !ERR finds no period
         SIGN.GET s:1 2026-01-01 LAYOUT s:%d => !ERR one %Y
         SIGN.GET s:2026 2026-01-01 BASE 2 => !ERR from 0 to 1
         SIGN.STREAK s:2026 5 REST SAT => !ERR needs dates
         SIGN.STREAK s:2026 2026-01-01 REST 6,7 => !ERR SAT,SUN
         SIGN.STREAK s:2026 2026-01-01 REST MON,TUE,WED,THU,FRI,SAT,SUN => !ERR six weekdays
         SIGN.COUNT s:2026 FROM 1 TO 2026-01-05 => !ERR both dates or both offsets
         SIGN.COUNT s:202601 FROM 1970-01-01 TO 2100-01-01 => !ERR 1200 periods
         SIGN.STATS s:2026 2026-01-01 FROM 3 => !ERR all dates or all offsets
         DBSIZE => 0",
    );
}

#[test]
fn stats_and_days_by_offset_and_their_limits() {
    let server = Server::start("");
    server.client_speaking(2).check(
        "SIGN.STATS k LAST => [signed, 0, streak, 0, streak_start, nil, count, 0, first, nil, last, nil, maxrun, 0, maxrun_start, nil, maxrun_end, nil]
         SET k 6\nSIGN.DAYS k OFFSETS => [2, 3, 5, 6]\nSIGN.DAYS k OFFSETS FROM 3 TO 5 => [3, 5]
         SIGN.STATS k LAST => [signed, 1, streak, 2, streak_start, 5, count, 4, first, 2, last, 6, maxrun, 2, maxrun_start, 2, maxrun_end, 3]
         SETBIT skip 4 1\nSIGN.STREAK k 6 SKIP skip => 4\nSIGN.MAXRUN k SKIP skip => 4",
    );
    let mut client = server.client();
    client.check(
        "SETBIT far 2047 1\nSETBIT far 2048 1\nSETBIT far 70000 1\nSETBIT far 99999 0
         SIGN.DAYS far OFFSETS => [2047, 2048, 70000]\nSIGN.DAYS far OFFSETS FROM 2048 TO 69999 => [2048]
         SIGN.STATS far LAST => ~streak_start: 70000",
    );
    client.set("full", &[0xff; 12_501]);
    client.check("SIGN.DAYS full OFFSETS => !ERR more than 100000");
    assert_eq!(client.list("SIGN.DAYS full OFFSETS TO 99999").len(), 100_000);
}

#[test]
fn a_range_that_misses_the_key_is_empty() {
    on_both_layouts(
        &mut Server::start("").client(),
        "2025-01-01..2025-01-31",
        "SIGN.MAXRUN KEY(2025-01-01) TO 2024-12-30 ALONE => 0
         SIGN.HASRUN KEY(2025-01-01) 1 TO 2024-12-31 ALONE BASE 1 => 0
         SIGN.MAXRUN KEY(2025-01-01) TO 2024-12-31 SINCE 2025-01-01 => 0
         SIGN.MAXRUN KEY(2025-01-01) FROM 2026-01-01 ALONE => 0",
    );
}

#[test]
fn offsets_are_never_matched_across_periods() {
    Server::start("").client().check(
        "SIGN.ADD m:202512 0\nSIGN.ADD m:202512 2\nSIGN.ADD off:2025 2025-01-02\nSIGN.ADD off:202512 1
         SIGN.STREAK m:202512 LAST SKIP off:2025 => !ERR give dates
         SIGN.MAXRUN m:202512 FROM 0 SKIP off:2025 => !ERR give dates
         SIGN.MAXRUN m:202512 SKIP off:2025 => 1
         SIGN.STREAK m:202512 LAST SKIP off:202512 => 2",
    );
}

#[test]
fn a_key_that_seems_to_count_from_1_is_refused_until_base_is_given() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "SETBIT old:1:202511 30 1\nSETBIT old:1:202512 0 1\nSETBIT old:1:2024 366 1\nSETBIT s:1:202511 0 1",
    );
    let digest = client.run("DEBUG DIGEST");
    for call in [
        "SIGN.ADD old:1:202511 2025-11-05",
        "SIGN.DEL old:1:202511 2025-11-30",
        "SIGN.GET old:1:202511 2025-11-30",
        "SIGN.DAYS old:1:202511",
        "SIGN.CHECKIN old:1:202511 2025-11-05",
        "SIGN.STREAK old:1:202512 2025-12-01",
        "SIGN.STREAK s:1:202511 2025-11-01 SKIP old:1:202511",
    ] {
        client.check(&format!("{call} => !ERR 'old:1:202511' has bit 30 set"));
    }
    client.check(&format!(
        "SIGN.DAYS old:1:2024 => !ERR give BASE 1\nDEBUG DIGEST => {digest}
         SIGN.DAYS old:1:202511 BASE 1 => [2025-11-30]\nSIGN.DAYS old:1:202511 BASE 0 => []
         SIGN.DEL old:1:202511 30 => 1\nSIGN.DAYS old:1:202511 => []"
    ));
}

#[test]
fn an_offset_that_stands_for_a_future_date_is_refused() {
    let (since, next_year) = (format!("SINCE {}", iso(today() - 10)), civil(today()).0 + 1);
    Server::start("").client().check(&format!(
        "SIGN.ADD sign:5 20451 SINCE 2026-01-01 => !ERR day 2081-12-29 is in the future
         SIGN.CHECKIN sign:5 12 {since} RANK board ann => !ERR or FUTURE
         SIGN.ADD sign:5 20260301 {since} WATERMARK 100000000 => !ERR is in the future
         SIGN.ADD sign:5 20260301 {since} => !SPARSE write 2026-03-01
         SIGN.ADD page:{next_year} 200 ROW 7 => !ERR is in the future
         SIGN.ADD s:{next_year}:5 200 LAYOUT s:%Y:* => !ERR is in the future
         SIGN.ADD s:202602:5 20451 LAYOUT s:%Y%m:* => !ERR is in the future
         DBSIZE => 0
         SIGN.ADD sign:5 10 {since} => 1\nSIGN.ADD sign:5 11 {since} BASE 1 TZ UTC => 1
         SIGN.ADD sign:5 12 {since} FUTURE => 1\nSIGN.ADD sign:5 20451 => 1"
    ));
}
