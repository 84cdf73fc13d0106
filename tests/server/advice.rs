//! The advice in the docs and in error messages works, and fits the call that it is given for.

use std::collections::BTreeSet;

use crate::support::{Client, Server};

/// Each `sign.guard-rules` line that the module offers for copying.
fn shipped_rules() -> BTreeSet<String> {
    let log = Server::start("").log();
    let places = [
        include_str!("../../README.md"),
        include_str!("../../README.zh-CN.md"),
        include_str!("../../redis-sign.conf"),
        include_str!("../../docs/guard.md"),
        &log,
    ];
    let rules_in =
        |text: &&str| text.split_once("sign.guard-rules \"").unwrap().1.split('"').next().unwrap().to_owned();
    places.iter().map(rules_in).collect()
}

#[test]
fn the_shipped_rules_fit_every_layout_that_the_docs_recommend() {
    let [rules] =
        <[_; 1]>::try_from(Vec::from_iter(shipped_rules())).expect("every place has the same rules");
    let server = Server::start(&format!("sign.guard-rules \"{rules}\""));
    let mut client = server.client();
    for user in ["1001", "marshall", "all_star", "{1001}", "{all}", "{b7}:1001", "{b7}:kendall"] {
        for (period, clauses) in [
            (":2024", ""),
            (":2024", "BASE 1"),
            (":202412", ""),
            (":2024-12", "BASE 1"),
            (":2024:12", ""),
            ("202412", "LAYOUT sign:*%Y%m"),
            ("", "SINCE 2020-01-01"),
            ("", "SINCE 1970-01-01 BASE 1"),
        ] {
            let key = format!("sign:{user}{period}");
            client.check(&format!(
                "SIGN.ADD {key} 2024-12-31 {clauses} => 1\nDEL {key}\nSETBIT {key} 366 1 => 0
                 SETBIT {key} 99999999 1 => !SPARSE\nSETBIT {key} 20241231 1 => !SPARSE\nSIGN.ADD {key} 99999 => !SPARSE
                 DEL {key}"
            ));
        }
    }
    for wall in ["sign:all:20241231", "sign:all:2024-12-31", "sign:{b7}:all:20241231"] {
        client.check(&format!(
            "SIGN.CHECKIN sign:{{b7}}:1001:2024 2024-12-31 WALL {wall} 99999998
             SETBIT {wall} 99999999 1 => 0\nBITCOUNT {wall} => 2\nSETBIT {wall} 2492506210 1 => !SPARSE"
        ));
    }
    client.check(
        "SIGN.ADD sign:{285}:2024 2024-12-31 ROW 3499 => 1\nSIGN.LITEADD sign:lite:62 15999 2024-12-31
         SIGN.ID sign:uid:next sign:uid:ids ann => 1",
    );
}

/// The advice in the `SPARSE` error that `call` gets, which is the text after the key's name.
#[track_caller]
fn advice(client: &mut Client, call: &str) -> String {
    let reply = client.run(call);
    assert!(reply.starts_with("(error) SPARSE"), "{call}: {reply}");
    reply.split_once("'; ").unwrap().1.to_owned()
}

#[test]
fn a_refused_offset_gets_the_advice_for_what_it_was_meant_to_be() {
    let server = Server::start("sign.guard-rules ruled:*=366+0");
    let mut client = server.client();
    let dense =
        "get dense IDs from SIGN.ID, pass WATERMARK with the highest real ID, or raise sign.guard-slack";
    for (call, expected) in [
        ("SIGN.ADD sign:7:2025 1766678400", "for a timestamp write @1766678400"),
        ("SIGN.CHECKIN sign:7:202512 1766678400123", "for a timestamp write @1766678400, in seconds"),
        ("SIGN.ADD sign:7:2025 20251225", "for a date write 2025-12-25"),
        ("SIGN.ADD sign:7 1766678400", &format!("for a timestamp write @1766678400; otherwise {dense}")),
        ("SIGN.ADD sign:7:2024 20251225", &format!("for a date write 2025-12-25; otherwise {dense}")),
        (
            "SIGN.ADD sign:7:2025 99999999",
            &format!("on a timeline an offset counts days from 0; on a wall {dense}"),
        ),
        ("SIGN.ADD wall 4000000000", dense),
        ("SIGN.ADD sign:all:20251225 1500000000", dense),
        ("SIGN.ADD sign:all:2025-12-25 20251225", dense),
        (
            "SIGN.CHECKIN s 5000000 WALL w 5 WATERMARK 9999999",
            "an offset counts days from 0; give a date, or raise sign.guard-slack",
        ),
        ("SETBIT ruled:7:2025 1766678400 1", "for a timestamp write @1766678400, with SIGN.ADD"),
        (
            "SIGN.ADD ruled:7 2025-01-01 SINCE 2020-01-01",
            "raise the limit in sign.guard-rules, or check the date and SINCE",
        ),
        ("SIGN.CHECKIN s 1 WALL wall 20251225 WATERMARK 5", "get dense IDs from SIGN.ID, or raise WATERMARK"),
    ] {
        assert_eq!(advice(&mut client, call), expected, "{call}");
    }
    client.check(
        "SIGN.ADD sign:7:2025 @1766678400 => 1\nSIGN.GET sign:7:2025 2025-12-25 => 1
         SIGN.ADD page:2025 1766678400 ROW 1 => !ERR for a timestamp write @1766678400
         SIGN.STREAK sign:7:2025 20251225120000 => !ERR 2026-12-25, and a timestamp in seconds as @1798214400
         SIGN.GET sign:all:20251225 5000000000 => !ERR an offset counts from 0
         SIGN.ADD sign:all:20251225 user42 => !ERR SIGN.ID",
    );
}

#[test]
fn a_misplaced_keyword_is_told_where_it_belongs() {
    Server::start("").client().check(
        "SIGN.STREAK k 5 FROM 1 => !ERR FROM is not supported by this command, only by SIGN.CLEAR, SIGN.MAXRUN,
         SIGN.CLAIM k c 7 ALONE => !ERR ALONE is not supported
         SIGN.LITEGET k 1 REST SUN => !ERR REST is not supported
         SIGN.ADD k 1 WALL w 7 => !ERR only by SIGN.CHECKIN
         SIGN.COHORT 1 a ANY COUNT 5 => !ERR only by SIGN.RUNS, SIGN.MEMBERS
         SIGN.RETENTION 2 a b ALL => !ERR ROLLING
         SIGN.COHORT 2 a b c ALL => !ERR if it is a wall, raise numkeys
         SETBIT a 1 1\nSIGN.COHORT 2 a ATLEAST 1 => !ERR lower numkeys
         SIGN.COHORT 2 a ALL => !ERR lower numkeys
         SIGN.RETENTION 2 a ROLLING => !ERR lower numkeys
         SIGN.MEMBERS 2 a b ALL => !ERR expected cursor numkeys
         SIGN.CHECKIN k 1 RANK z ann COUNT => !ERR write BYCOUNT
         SIGN.STREAK k TO 5 => !ERR give that day right after the key
         SIGN.STREAK k:2025 2025-01-01 SKIP SAT,SUN => !ERR give weekdays to REST
         SIGN.STREAK k:2025 2025-01-01 SKIP 2024-12-31 => !ERR SKIP takes the key
         SIGN.LITEADD lite:0 1 2025-01-01\nSIGN.STREAK lite:0 2025-01-01 ROW 1 => !ERR is a lite page",
    );
}
