//! What the docs and the errors tell people to do is right for them.

use std::collections::BTreeSet;

use crate::support::{Client, Server};

/// Each `sign.guard-rules` line that the module offers for copying.
/// What follows the key's name in a `SPARSE` error.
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
         SIGN.ADD page:2025 1766678400 ROW 1 => !ERR for a timestamp write @1766678400",
    );
}

#[test]
fn a_misplaced_word_is_told_where_it_belongs() {
    Server::start("").client().check(
        "SIGN.STREAK k 5 FROM 1 => !ERR FROM is not supported by this command, only by SIGN.MAXRUN, SIGN.HAS30,
         SIGN.CLAIM k c 7 ALONE => !ERR ALONE is not supported
         SIGN.LITEGET k 1 REST SUN => !ERR REST is not supported
         SIGN.ADD k 1 WALL w 7 => !ERR only by SIGN.CHECKIN
         SIGN.COHORT 1 a ANY COUNT 5 => !ERR only by SIGN.MEMBERS
         SIGN.RETENTION 2 a b ALL => !ERR ROLLING
         SIGN.COHORT 2 a b c ALL => !ERR if it is a wall, raise numkeys",
    );
}
