//! Tests of `erase`: it removes all of one user's data, and nothing of other users.

use super::{LAYOUTS, WALLS, export, import, random_check_ins, rows, set_of, tool};
use crate::support::Server;

#[test]
fn a_user_goes_from_every_layout_only_with_yes() {
    let server = Server::start("");
    let mut client = server.client();
    for (ids, users) in [("", ["7", "8", "70"]), ("--ids uid", ["ann", "anna", "b*"])] {
        let check_ins = random_check_ins(4, users, "2024-12-10", "2025-01-20");
        for layout in LAYOUTS {
            let (options, user) = (format!("{layout} {WALLS} {ids}"), users[0]);
            client.check(&format!("FLUSHALL\nZADD board 3 {user} 4 {}", users[1]));
            import(&server, &options, &check_ins);
            client.check("SIGN.COHORTSTORE w:{all}:20250101 1 w:{all}:20250101 ANY PACKED MISSINGOK");
            let (before, erase) =
                (client.run("DEBUG DIGEST"), format!("erase {options} --also board {user}"));
            let listed = tool(&server, &erase).expect(0, &["give --yes"]).out;
            tool(&server, &format!("{erase} --yes --from 2025-01-01")).expect(1, &["outside the range"]);
            assert_eq!(client.run("DEBUG DIGEST"), before);

            assert_eq!(tool(&server, &format!("{erase} --yes")).expect(0, &["erased"]).out, listed);
            assert_eq!(
                export(&server, &options),
                rows(check_ins.iter().filter(|row| row.0 != user)),
                "{options}"
            );
            tool(&server, &format!("walls check {options}")).expect(0, &["agree"]);
            client.check(&format!(
                "ZRANGE board 0 -1 => [{}]\nHEXISTS uid:ids {user} => 0\nHEXISTS uid:names 1 => 0",
                users[1]
            ));
            tool(&server, &format!("{erase} --yes")).expect(0, &["found nothing"]);
        }
    }
    client.check("GET uid:next => 3\nHLEN uid:ids => 2");
}

/// Asserts that each erasure fails and changes nothing. A case has the arguments, and a part of the expected error
/// message.
#[track_caller]
fn assert_refused(server: &Server, cases: &[(&str, &str)]) {
    let before = server.client().run("DEBUG DIGEST");
    for (arguments, cause) in cases {
        tool(server, &format!("erase --yes {arguments}")).expect(1, &["nothing was changed", cause]);
        assert_eq!(server.client().run("DEBUG DIGEST"), before, "{arguments}");
    }
}

/// Erases a user, and asserts that a second run finds nothing of them.
#[track_caller]
fn erase_twice(server: &Server, arguments: &str) {
    tool(server, &format!("erase --yes {arguments}")).expect(0, &["erased"]);
    tool(server, &format!("erase --yes {arguments}")).expect(0, &["found nothing"]);
}

/// Starts a server and imports `rows`, which are separated by spaces.
fn server_with(rows: &str, options: &str) -> Server {
    let server = Server::start("");
    server.shell(&format!("printf '%s\\n' {rows} | sign-cli import {options} -")).expect(0, &[]);
    server
}

#[test]
fn claims_and_ledgers_go_whole_or_by_the_row() {
    let server = Server::start("");
    let mut client = server.client();
    // With so many dates, the habit goes on in further fields.
    let holidays = (2030..2060).map(|year| format!("{year}-01-01")).collect::<Vec<_>>().join(",");
    for (key, records, row) in
        [("s:7:2025", "own:7", ""), ("p:0:2025", "page:0", "ROW 7"), ("p:0:2025", "page:0", "ROW 70")]
    {
        client.check(&format!(
            "SIGN.CHECKIN {key} 2025-03-01 LEDGER {records} EXCUSE {holidays} {row}
             SIGN.FREEZE {key} 1 2025-03-01 LEDGER {records} TOKEN gift {row}
             SIGN.CLAIM {key} {records} 1 2025-03-01 {row} => 1
             SIGN.CLAIM {key} {records} 1 BYCOUNT FROM 2025-03-01 TO 2025-03-31 {row} => 1
             SIGN.CLAIM {key} {records} 1 2025-03-01 EVERY AS gold PER WEEK {row} => 1"
        ));
    }
    client.check(
        "SETBIT s:7:2025 20000 1\nHSET ledger:70 cards 1\nHSET own:7 cards 2\nHSET map:7 ann 1\nSET text x
         HSET claims:bob 7:every 1:x\nCOPY page:0 page:7",
    );
    assert_refused(
        &server,
        &[
            ("--layout 's:*:%Y' --also own:7 --also page:7 7", "give --pages"),
            ("--layout 's:*:%Y' --also map:7 7", "field 'ann'"),
            ("--layout 's:*:%Y' --also text 7", "it is a string"),
            ("--layout 'p:*:%Y' 0", "give --pages"),
            ("--layout 's:*:%Y' --walls typo:%Y%m%d 7", "check --walls"),
            ("--layout 's:*:%Y' --ids typo --no-walls 7", "no ID map"),
            ("--layout 's:*:%Y' --also ledger:70 7", "another user's"),
            ("--layout 'p:*:%Y' --pages --also ledger:70 7", "their page, 0"),
            ("--layout 'p:*:%Y' --pages --also claims:bob 7", "their page, 0"),
        ],
    );
    tool(&server, "erase --yes --layout 's:*:%Y' --walls w:%Y%m%d 007").expect(2, &["is not a dense ID"]);
    tool(&server, "erase --yes --layout 's:*:%Y' --also own:7 7").expect(0, &[]);
    erase_twice(&server, "--layout 'p:*:%Y' --pages --also page:0 7");
    client
        .check("EXISTS own:7 s:7:2025 => 0\nSIGN.COUNT p:0:2025 ROW 7 => 0\nSIGN.COUNT p:0:2025 ROW 70 => 1");
    let fields = client.fields("page:0");
    assert!(fields.len() == 7 && fields.keys().all(|field| field.starts_with("70:")), "{fields:?}");
}

#[test]
fn a_hash_must_name_the_user_or_their_id() {
    let options = "--layout 's:*:%Y' --walls w:%Y%m%d --ids uid";
    let server = server_with("ann,2025-03-01 bob,2025-03-01 2,2025-03-02", options);
    let hashes = "ledger:{ann} ledger:{bob} ledger:{anna} ledger l:1 l:2 l:{bob}:1";
    server.client().run_all(hashes.split(' ').map(|key| format!("HSET {key} cards 1")));
    for (key, user) in [
        ("ledger:{bob}", "ann"),
        ("ledger:{anna}", "ann"),
        ("ledger", "ann"),
        ("l:{bob}:1", "ann"),
        ("l:2", "bob"),
    ] {
        assert_refused(&server, &[(&format!("{options} --also '{key}' {user}"), "may be another user's")]);
    }
    server.client().check("SIGN.ADD t:{1}:2025 2025-03-01\nHSET claims:{2}:1 cards 1");
    assert_refused(&server, &[("--layout 't:{*}:%Y' --also 'claims:{2}:1' 1", "may be another user's")]);
    erase_twice(&server, &format!("{options} --also 'ledger:{{ann}}' --also l:1 ann"));
    server.client().check(&format!("EXISTS {hashes} => 5\nEXISTS ledger:{{ann}} l:1 => 0"));
}

#[test]
fn a_layout_or_a_key_that_finds_nobody_is_refused() {
    let server =
        server_with("ann,2025-03-01 bob,2025-03-01", "--layout 's:{*}:%Y%m' --walls w:%Y%m%d --ids uid");
    server.client().check(
        "ZADD board:1 1 ann\nHSET ledger:{bob} cards 1\nSIGN.ADD p:0:2025 2025-03-01 ROW 1\nSIGN.ADD by-id:1:2025 2025-03-01
         SETBIT w:20251013 2 1\nSETBIT other:20250301 2 1\nHSET claims:{ann} cards 1",
    );
    let with = |options: &str| format!("--layout 's:{{*}}:%Y%m' --walls w:%Y%m%d --ids uid {options} ann");
    assert_refused(
        &server,
        &[
            (&with("--layout 'typo:{*}:%Y%m'"), "fits no key of any user"),
            (&with("--layout 's:{*}:%Y'"), "fits no key of any user"),
            (&with("--layout 's:*' --since 2025-01-01"), "fits no key of any user"),
            (&with("--layout 'typo:*:%Y' --pages"), "fits no key of any user"),
            (&with("--layout 's:*:%Y%m'"), "'s:{ann}:202503' seems to be one"),
            (&with("--layout 'by-id:*:%Y'"), "named after the user's ID"),
            (&with("--layout 'p:*:%Y'"), "give --pages"),
            (&with("--pages"), "a history page's size"),
            (&with("--layout 's:{*}:%Y%-m'"), "--layout doesn't match the key 's:{ann}:202503'"),
            (&with("--walls w:%Y%-m%-d"), "--walls doesn't match the key 'w:20250301'"),
            (&with("--walls other:%Y%m%d"), "is on none of those"),
            (&with("--also claims:ann"), "but there is 'claims:{ann}'"),
            (&with("--also 'board:*'"), "takes no pattern"),
            (&with("--also baord:1"), "no such key"),
            (&with("--also 'ledgr:{ann}'"), "no such key"),
            ("--also 'board:*' ann", "takes no pattern"),
        ],
    );
    // Ann has no ledger, and is the only member of her board, so neither key exists in the second run.
    erase_twice(&server, &with("--also board:1 --also 'ledger:{ann}'"));
    server.client().check("EXISTS board:1 s:{ann}:202503 => 0");
}

#[test]
fn a_board_must_hold_names() {
    let server = server_with("ann,2025-03-01 bob,2025-03-01 1,2025-03-01", "--layout 's:*:%Y' --ids uid");
    server.client().check(
        "ZADD ids 5 1 6 2\nZADD unclear 5 1\nZADD prefixed 5 user:ann\nZADD names 5 1 6 bob 7 anna\nZADD others 5 bob\nZADD wrapped 6 u1 7 1002 8 user_ann",
    );
    let with = |rest: &str| format!("--layout 's:*:%Y' --ids uid --no-walls --also {rest}");
    assert_refused(
        &server,
        &[
            (&with("ids ann"), "ZREM the user's ID, which is 1"),
            (&with("ids 1"), "ZREM the user's ID, which is 3"),
            (&with("unclear ann"), "seem to be IDs"),
            (&with("prefixed ann"), "has 'user:ann'"),
            (&with("ids gone"), "no longer in the ID map"),
            (&with("wrapped ann"), "not the names of users"),
            ("--layout 's:*:%Y' --also wrapped ann", "not the names of users"),
            ("--layout 's:*:%Y' --also wrapped 1", "not the names of users"),
        ],
    );
    erase_twice(&server, &with("names --also others ann"));
    erase_twice(&server, &with("names 1"));
    server.client().check("ZRANGE names 0 -1 => [bob, anna]");
}

#[test]
fn forgetting_the_ids_option_clears_no_bits_of_another_user() {
    let options = "--layout 's:*:%Y%m' --walls w:%Y%m%d";
    // The users get the IDs 1 to 4 in the order of these rows. The user named 1 has every day of the user with the ID
    // 1, and one more.
    let rows = "2,2025-03-01 1,2025-03-01 1,2025-03-02 1001,2025-03-03 3,2025-04-01";
    let server = server_with(rows, &format!("{options} --ids uid"));
    for user in [1, 2, 3, 4, 1001] {
        assert_refused(&server, &[(&format!("{options} {user}"), "give --ids if SIGN.ID maps the names")]);
    }
}

#[test]
fn walls_may_outlive_timelines_and_no_ids_overrules_a_real_difference() {
    let options = "--layout 's:*:%Y%m' --walls w:%Y%m%d";
    let server = server_with("1,2025-02-01 1,2025-03-01 2,2025-02-01 3,2025-03-02 4,2025-03-01", options);
    server.client().check("DEL s:1:202502 s:2:202502");
    erase_twice(&server, &format!("{options} 1"));
    erase_twice(&server, &format!("{options} 2"));
    server.client().check("SIGN.ADD s:3:202503 2025-03-01");
    assert_refused(&server, &[(&format!("{options} 3"), "differ on 2025-03-01")]);
    erase_twice(&server, &format!("{options} --no-ids 3"));
    server.client().check("SIGN.MEMBERS 0 3 w:20250201 w:20250301 w:20250302 ANY => [0, [4]]");
}

#[test]
fn the_id_can_be_kept_for_a_run_on_another_layout() {
    let server = Server::start("");
    for layout in ["s", "skip"] {
        let import = format!(
            "printf '2,2025-03-01\\n1,2025-03-02' | sign-cli import --layout {layout}:*:%Y --pages --ids uid -"
        );
        server.shell(&import).expect(0, &[]);
    }
    tool(&server, "erase --layout s:*:%Y --pages --ids uid --yes 2").expect(2, &["--keep-id", "--no-walls"]);
    for (layout, keep) in [("s", "--keep-id"), ("skip", "--no-walls")] {
        let options = format!("--layout {layout}:*:%Y --pages --ids uid");
        tool(&server, &format!("erase {options} {keep} --yes 2")).expect(0, &["erased"]);
        assert_eq!(export(&server, &options), set_of("1,2025-03-02"));
    }
    server.client().check("HKEYS uid:ids => [1]");
}
