//! Lite pages against a model that keeps every day.

use crate::support::Server;
use crate::support::model::{History, day, iso};

#[test]
fn users_in_every_zone_match_the_full_history() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(17));
    let mut client = server.client();
    let mut users: Vec<_> = (-12..=14i64).map(|zone| (zone, rng.u32(1..60), History::default())).collect();
    let (mut now, mut capped) = (day("1990-01-01") * 86_400, 0);
    for _ in 0..1500 {
        now += match rng.u16(..1000) {
            0..3 => rng.i64(200..900) * 86_400,
            3..12 => rng.i64(1..6) * 86_400,
            _ => rng.i64(..).rem_euclid(30_000),
        };
        let mut transcript = String::new();
        for (zone, absence, history) in &mut users {
            let (today, place) =
                ((now + *zone * 3600) / 86_400, format!("page {} @{now} TZ {zone:+}", (*zone + 12) * 615));
            let has_30 = |history: &History| {
                let days: Vec<_> = history.signed.iter().collect();
                u8::from(days.windows(30).any(|run| run[29] - run[0] == 29))
            };
            if rng.u32(..100) >= *absence {
                let added = u8::from(history.signed.insert(today));
                let (streak, has_30) = (history.streak(today).len(), has_30(history));
                capped += usize::from(streak > 31);
                let reply = format!(
                    "{{added: {added}, streak: {}, has30: {has_30}, capped: {}}}",
                    streak.min(31),
                    u8::from(streak >= 31)
                );
                transcript += &format!("SIGN.LITEADD {place} => {reply}\n");
            } else {
                let (signed, grace) = (history.signed.contains(&today), ["", "GRACE"][rng.usize(..2)]);
                let streak = history.streak(today - i64::from(!signed && !grace.is_empty())).len().min(31);
                let reply = format!(
                    "{{signed: {}, streak: {streak}, has30: {}, capped: {}}}",
                    u8::from(signed),
                    has_30(history),
                    u8::from(streak == 31)
                );
                transcript += &format!("SIGN.LITEGET {place} {grace} => {reply}\n");
            }
        }
        client.check(&transcript);
    }
    assert!(capped > 0);
}

#[test]
fn the_format_is_pinned_and_reads_never_write() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let mut client = primary.client();
    client
        .run_all((day("2024-12-01")..=day("2024-12-30")).map(|day| format!("SIGN.LITEADD p 0 {}", iso(day))));
    client.check(
        "EXPIRE p 5000\nSIGN.LITEADD p 1 2025-01-01\nSIGN.LITEADD p 2 2025-01-02\nSIGN.LITEADD p 2 2025-01-03
         SIGN.LITEADD p 15999 2025-01-02\nEXPIRE p 1 NX => 0",
    );
    let mut page = b"SIGNLIT\x01\x00\x00\x4e\x7b\xff\xff\xb1\x84\x20\x81\x02".to_vec();
    page.resize(16_015, 0);
    page.push(0x41);
    replica.assert_mirrors(&primary);
    replica.client().check(
        "SIGN.LITEGET p 2 2025-01-04 GRACE => {signed: 0, streak: 2, has30: 0, capped: 0}
         SIGN.LITEGET p 2 GRACE => {signed: 0, streak: 0, has30: 0, capped: 0}
         SIGN.LITEGET p 0 => {signed: 0, streak: 0, has30: 1, capped: 0}
         SIGN.LITEGET none 0 => {signed: 0, streak: 0, has30: 0, capped: 0}",
    );
    client.check(
        "SIGN.LITEADD p 3 2024-12-31 => !ERR more than 2 days before 2025-01-03
         SIGN.LITEGET p 3 2024-12-31 => !ERR more than 2 days before
         SIGN.LITEADD p 2 2025-01-02 => !ERR before the user's last check-in
         SIGN.LITEGET p 2 2025-01-02 => !ERR before the user's last check-in
         SIGN.LITEADD p 2 9000-01-01 => !ERR future
         SIGN.LITEADD p 2 5 => !ERR no offsets
         SIGN.LITEADD p 16000 => !ERR from 0 to 15999
         SIGN.LITEADD p 2 GRACE => !ERR no effect
         SIGN.INSPECT p WATERMARK 0 => ~sparse: 0",
    );
    assert!(client.get("p") == page);
}

#[test]
fn damaged_and_foreign_values_are_refused_and_left_alone() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SIGN.LITEADD p 1 2025-01-01");
    let good = client.get("p");
    let changed = |at: usize, flip: u8| {
        good.iter().enumerate().map(|(here, byte)| if here == at { byte ^ flip } else { *byte }).collect()
    };
    let mut values: Vec<Vec<u8>> = (0..16).map(|at| changed(at, 2)).collect();
    values.extend([
        vec![],
        b"123".to_vec(),
        vec![0; 16_016],
        good[..16_015].to_vec(),
        [&good[..], &[0]].concat(),
    ]);
    values.extend([changed(16, 0x40), changed(16, 30)]);
    for value in values {
        client.set("p", &value);
        client.check("SIGN.LITEGET p 0 => !ERR damaged\nSIGN.LITEADD p 0 2025-01-01 => !ERR damaged\nSIGN.LITEADD p 1 => !ERR damaged");
        assert!(client.get("p") == value);
    }
}

#[test]
fn a_lite_page_is_never_taken_for_a_wall_or_a_timeline() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SIGN.LITEADD lite:2024 7 2025-01-01\nSIGN.ADD lite:2025 0\nSIGN.ADD wall 7");
    let before = client.run("DEBUG DIGEST");
    for call in [
        "COHORT 1 PAGE ANY",
        "MEMBERS 0 2 wall PAGE ALL",
        "RETENTION 2 wall PAGE MISSINGOK",
        "ADD PAGE 200",
        "ADD PAGE 2024-12-31 ROW 1",
        "DEL PAGE 1",
        "GET PAGE 1",
        "STREAK PAGE 1",
        "STREAK lite:2025 2025-01-01",
        "STREAK wall 7 SKIP PAGE",
        "MAXRUN PAGE",
        "HAS30 PAGE",
        "COUNT PAGE FROM 1",
        "DAYS PAGE",
        "STATS PAGE LAST",
        "CHECKIN s 1 WALL PAGE 200 WATERMARK 999",
        "CLAIM PAGE claims 1 2024-01-02",
    ] {
        client
            .check(&format!("SIGN.{} => !ERR 'lite:2024' is a lite page", call.replace("PAGE", "lite:2024")));
    }
    client.check(&format!(
        "DEBUG DIGEST => {before}\nSIGN.INSPECT lite:2024 => ~sparse: 0
         SETBIT as-long 128127 1\nSTRLEN as-long => 16016\nSIGN.COHORT 1 as-long ANY => 1"
    ));
}
