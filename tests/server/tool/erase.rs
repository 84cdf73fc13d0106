//! Erasing one user, and nobody else.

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

#[test]
fn claims_and_ledgers_go_whole_or_by_the_row() {
    let server = Server::start("");
    let mut client = server.client();
    for (key, records, row) in
        [("s:7:2025", "own", ""), ("p:0:2025", "page", "ROW 7"), ("p:0:2025", "page", "ROW 70")]
    {
        client.check(&format!(
            "SIGN.CHECKIN {key} 2025-03-01 {row}
             SIGN.FREEZE {key} 1 2025-03-01 LEDGER {records} TOKEN gift {row}
             SIGN.CLAIM {key} {records} 1 2025-03-01 {row} => 1
             SIGN.CLAIM {key} {records} 1 BYCOUNT FROM 2025-03-01 TO 2025-03-31 {row} => 1
             SIGN.CLAIM {key} {records} 1 2025-03-01 EVERY AS gold PER WEEK {row} => 1"
        ));
    }
    client.check(
        "SETBIT s:7:2025 20000 1\nHSET ledger:70 cards 1\nHSET own cards 2\nHSET map ann 1\nSET text x",
    );
    let before = client.run("DEBUG DIGEST");
    for (options, cause) in [
        ("--layout 's:*:%Y' --also own --also page 7", "give --pages"),
        ("--layout 's:*:%Y' --also map 7", "field 'ann'"),
        ("--layout 's:*:%Y' --also text 7", "it is a string"),
        ("--layout 'p:*:%Y' 0", "give --pages"),
        ("--layout 's:*:%Y' --walls typo:%Y%m%d 7", "check --walls"),
        ("--layout 's:*:%Y' --ids typo 7", "no ID map"),
        ("--layout 's:*:%Y' --also ledger:70 7", "another's"),
        ("--layout 'p:*:%Y' --pages --also ledger:70 7", "in page 0"),
    ] {
        tool(&server, &format!("erase --yes {options}")).expect(1, &["nothing was changed", cause]);
        assert_eq!(client.run("DEBUG DIGEST"), before);
    }
    tool(&server, "erase --yes --layout 's:*:%Y' --walls w:%Y%m%d 007").expect(2, &["no plain dense ID"]);
    tool(&server, "erase --yes --layout 's:*:%Y' --also own --also typo 7").expect(0, &["no key 'typo'"]);
    tool(&server, "erase --yes --layout 'p:*:%Y' --pages --also page 7").expect(0, &[]);
    client.check("EXISTS own s:7:2025 => 0\nSIGN.COUNT p:0:2025 ROW 7 => 0\nSIGN.COUNT p:0:2025 ROW 70 => 1");
    let fields = client.fields("page");
    assert!(fields.len() == 5 && fields.keys().all(|field| field.starts_with("70:")), "{fields:?}");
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
    for (layout, keep) in [("s", "--keep-id"), ("skip", "")] {
        let options = format!("--layout {layout}:*:%Y --pages --ids uid");
        tool(&server, &format!("erase {options} {keep} --yes 2")).expect(0, &["erased"]);
        assert_eq!(export(&server, &options), set_of("1,2025-03-02"));
    }
    server.client().check("HKEYS uid:ids => [1]");
}
