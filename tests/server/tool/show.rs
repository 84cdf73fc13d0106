//! Tests of `show`: a user's card and heat map.

use super::{LAYOUTS, import, json, random_check_ins, tool};
use crate::support::Server;
use crate::support::model::{day, iso, unix_seconds, weekday};

/// The symbol for `date` in `picture`, a heat map that begins on the first day of that date's year.
fn shape_of(picture: &str, date: &str) -> char {
    let (date, new_year) = (day(date), day(&format!("{}-01-01", &date[..4])));
    let week = (new_year + 1..=date).filter(|&day| weekday(day) == "MON").count();
    let line = picture
        .lines()
        .find(|line| line.to_uppercase().starts_with(&format!("  {} ", weekday(date))))
        .unwrap();
    line.chars().nth("  Mon  ".len() + week).unwrap()
}

#[test]
fn the_card_and_the_heat_map_agree_with_the_model_in_every_layout() {
    let (server, check_ins) = (Server::start(""), random_check_ins(5, [3507], "2023-12-01", "2024-12-31"));
    let is_signed = |day| check_ins.contains(&("3507".into(), day));
    let year = day("2024-01-01")..=day("2024-12-31");
    for layout in LAYOUTS {
        server.client().check("FLUSHALL");
        import(&server, layout, &check_ins);
        let card = json(&server, &format!("show {layout} --to 2024-12-31 3507"));
        assert_eq!(
            card["calendar"],
            year.clone().map(|day| if is_signed(day) { 'S' } else { '.' }).collect::<String>()
        );
        assert_eq!(card["count"], year.clone().filter(|&day| is_signed(day)).count());
        assert_eq!(card["streak"], (0..=*year.end()).rev().take_while(|&day| is_signed(day)).count());
        let picture = tool(&server, &format!("show {layout} --to 2024-12-31 3507")).out;
        assert!(
            year.clone().all(|day| (shape_of(&picture, &iso(day)) == '■') == is_signed(day)),
            "{picture}"
        );
    }
}

#[test]
fn each_kind_of_day_has_its_own_shape_and_colour_is_only_for_a_terminal() {
    let server = Server::start("");
    server.client().check(
        "SIGN.CHECKIN s:7:2025 2025-03-03
         SIGN.FREEZE s:7:2025 1 2025-03-03 LEDGER l
         SIGN.CHECKIN s:7:2025 2025-03-06 LEDGER l
         SIGN.MAKEUP s:7:2025 2025-03-05 WITHIN 7 ON 2025-03-06 LEDGER l",
    );
    let show =
        "show --layout 's:*:%Y' --to 2025-03-08 7 -- LEDGER l EXCUSE 2025-03-07 grace expiry LAYOUT 's:*:%Y'";
    let picture = tool(&server, show).expect(0, &[]).out;
    assert_eq!(
        (3..=8).map(|date| shape_of(&picture, &format!("2025-03-0{date}"))).collect::<String>(),
        "■◆▲■○·"
    );
    assert!(
        picture.contains("3 days, since 2025-03-03")
            && picture.contains("▲ made up")
            && !picture.contains('\x1b')
    );

    // `script` gives the tool a terminal.
    let on_terminal = |setting| {
        std::fs::write(server.path("show.sh"), format!("{setting} \"$SIGN_CLI\" --url $URL {show}")).unwrap();
        server
            .shell("unset NO_COLOR; TERM=xterm script -qec 'sh show.sh' /dev/null </dev/null")
            .expect(0, &[])
            .out
    };
    assert!(on_terminal("").contains("\x1b[38;5;208m▲"));
    assert!(!on_terminal("NO_COLOR=1").contains('\x1b'));
}

#[test]
fn today_is_that_of_the_zone_in_force() {
    let server = Server::start("sign.timezone +14:00");
    let last_day = |arguments| json(&server, &format!("show --layout 's:*:%Y' 7 {arguments}"))["to"].clone();
    let today_in = |zone| {
        let reply = server.client().run(&format!("SIGN.CHECKIN k TODAY TZ {zone} SINCE 2020-01-01"));
        reply.split("day: ").nth(1).unwrap()[..10].to_owned()
    };
    assert_eq!(last_day(""), today_in("+14:00"));
    assert_eq!(last_day("--tz -12:00"), today_in("-12:00"));
    let with_clause =
        tool(&server, "show --layout 's:*:%Y' 7 -- TZ -12:00").expect(0, &["signed no day"]).out;
    assert!(with_clause.contains(&today_in("-12:00")));
    tool(&server, "show --layout 's:*:%Y' 7 -- REST never").expect(1, &["REST takes weekdays"]);
    tool(&server, "show --layout 's:*:%Y' --pages --ids uid ann").expect(1, &["no user 'ann'"]);
}

#[test]
fn a_ledger_supplies_every_other_clause() {
    let server = Server::start("");
    for (key, clauses, options) in [
        ("s:7", "SINCE 2020-01-01 BASE 1", "--layout 's:*'"),
        ("YEAR:7", "LAYOUT %Y:7 BASE 1", "--layout '%Y:*' --tz +14:00"),
        ("p:0:YEAR", "ROW 7", "--layout 'p:*:%Y' --pages"),
    ] {
        let today = iso((unix_seconds() - 12 * 3600) / 86_400);
        let key = key.replace("YEAR", &today[..4]);
        server
            .client()
            .check(&format!("FLUSHALL\nSIGN.CHECKIN {key} {today} LEDGER l {clauses} TZ -12:00 PER MONTH"));
        let card = tool(&server, &format!("show {options} 7 -- LEDGER l")).expect(0, &[]).out;
        assert!(card.contains(&format!("{today}   signed")) && card.contains("1 month, since"), "{card}");
    }
    tool(&server, "show --layout 's:*' 7 -- LEDGER none").expect(2, &["give --since"]);
}
