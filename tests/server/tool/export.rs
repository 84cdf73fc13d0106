//! Tests of `export`: it returns what was imported, in every layout, with or without the module.

use super::{LAYOUTS, export, import, json, lines_of, random_check_ins, rows, set_of, tool};
use crate::support::Server;
use crate::support::model::{MONTHS, day, iso};

#[test]
fn every_layout_gives_back_what_was_imported_even_without_the_module() {
    let (server, plain) = (Server::start(""), Server::without_module(""));
    plain.follow(&server);
    let check_ins = random_check_ins(1, [0, 7, 2025, 3499, 3500, 1_000_007], "2023-12-20", "2025-01-10");
    let between =
        |first, last| rows(check_ins.iter().filter(|row| (day(first)..=day(last)).contains(&row.1)));
    for layout in LAYOUTS {
        server.client().check("FLUSHALL");
        import(&server, layout, &check_ins)
            .expect(0, &[&format!("imported {} new rows; 0 were", check_ins.len())]);
        import(&server, layout, &check_ins)
            .expect(0, &[&format!("imported 0 new rows; {} were", check_ins.len())]);
        plain.assert_mirrors(&server);
        for (period, expected) in [
            ("", rows(&check_ins)),
            ("2024", between("2024-01-01", "2024-12-31")),
            ("2024-02", between("2024-02-01", "2024-02-29")),
            ("--from 2024-12-30 --to 2025/1/2", between("2024-12-30", "2025-01-02")),
        ] {
            assert!(export(&plain, &format!("{layout} {period}")) == expected, "{layout} {period}");
        }
    }
    tool(&plain, &format!("show {} 7", LAYOUTS[0])).expect(1, &["doesn't have the sign module"]);
}

#[test]
fn keys_that_an_application_wrote_with_setbit_are_read() {
    let (server, check_ins) =
        (Server::without_module(""), random_check_ins(2, ["ann", "张三", "a:b"], "2024-11-01", "2025-03-31"));
    let set_bit = |(user, day): &(String, i64)| {
        format!("SETBIT {} {} 1", MONTHS.key(user, *day), day - MONTHS.period(*day).0)
    };
    server.client().run_all(check_ins.iter().map(set_bit));
    assert_eq!(export(&server, "--layout 'sign:{*}:%Y%m'"), rows(&check_ins));
    let one_day = tool(
        &server,
        &format!("export --layout 'sign:{{*}}:%Y%m' --from {0} --to {0}", iso(check_ins.first().unwrap().1)),
    );
    assert!(one_day.out.starts_with("user,date\n") && one_day.out.lines().count() <= 4);
}

#[test]
fn a_key_that_does_not_fit_is_named_and_the_rest_is_exported() {
    let server = Server::start("");
    for (write, cause) in [
        ("LPUSH s:1:202503 x", "key 's:1:202503': WRONGTYPE"),
        ("SETBIT s:1:202503 32 1", "outside its period"),
        ("SETBIT s:1:202503 20250301 1", "only its start was read"),
        ("SIGN.ADD s:1:202503 2025-03-02 ROW 5", "give --pages"),
        ("SIGN.LITEADD s:1:202503 5", "lite page"),
    ] {
        server.client().check(&format!("FLUSHALL\nSIGN.ADD s:7:202503 2025-03-01\n{write}"));
        let outcome = tool(&server, "export --layout 's:*:%Y%m' 2025").expect(1, &[cause]);
        assert_eq!(outcome.out, "user,date\n7,2025-03-01\n");
    }
    tool(&server, "export --layout 's:*:%Y%m' --pages").expect(1, &["a history page's size"]);
    server.client().check("FLUSHALL\nSET s:count:7:202503 12");
    tool(&server, "export --layout 's:*:%Y%m'").expect(0, &["a timeline of the user 'count:7'"]);
    tool(&server, "export --layout 'typo:*:%Y' 2025").expect(1, &["no key"]);
    server.client().check("FLUSHALL\nSIGN.ADD s:7 2025-03-01 SINCE 2025-01-01\nSETBIT s:all:20250301 7 1");
    let outcome =
        tool(&server, "export --layout 's:*' --since 2025-01-01").expect(1, &["key 's:all:20250301'"]);
    assert_eq!(lines_of(&outcome.out), set_of("7,2025-03-01"));
    assert_eq!(
        export(&server, "--layout 's:*' --since 2025-01-01 --walls s:all:%Y%m%d"),
        set_of("7,2025-03-01")
    );
}

#[test]
fn nothing_is_written_if_any_key_shows_the_wrong_base() {
    let server = Server::start("");
    let mut client = server.client();
    client.run_all((0..3000).map(|user| format!("SETBIT s:{user}:202503 5 1")));
    for (key, bit, options, advice) in [
        ("s:77:202503", 31, "", "give --base 1"),
        ("s:77:202502", 28, "--base 0 --from 2025-03-01", "give --base 1"),
        ("s:77:202503", 0, "--base 1", "give --base 0"),
    ] {
        client.check(&format!("SETBIT {key} {bit} 1"));
        for job in ["export", "walls build"] {
            let outcome =
                tool(&server, &format!("{job} --layout 's:*:%Y%m' --walls w:%Y%m%d --ids uid {options}"));
            assert_eq!(outcome.expect(1, &[key, advice]).out, "");
        }
        client.check(&format!("KEYS [wu]* => []\nSETBIT {key} {bit} 0"));
    }
    // An application that changed its base can export each period with the base that it had then.
    client.check("SETBIT s:77:202502 28 1\nSETBIT s:77:202503 0 1");
    assert!(export(&server, "--layout 's:*:%Y%m' 2025-03").contains("77,2025-03-01"));
    assert_eq!(export(&server, "--layout 's:*:%Y%m' --base 1 2025-02"), set_of("77,2025-02-28"));
}

/// Names that a spreadsheet would run as a formula, that could control a terminal, or that an import could misread.
const AWKWARD_NAMES: [&[u8]; 19] = [
    b"=1+1",
    b"@SUM(A1)",
    b"\t=1",
    b"\r\n-1",
    b"a;=1+1",
    b"=1+2'\" ;,=1+2",
    "＝1".as_bytes(),
    b"'=1+1",
    b"a\x1b]0;title\x07",
    "a\u{9b}2J\u{202e}b".as_bytes(),
    b"a,\"b",
    b" ann ",
    b"Jos\xe9",
    b"dom\\nick",
    b"NULL",
    b"7",
    b"007",
    b"7.0",
    b"+8613800138000",
];

fn server_with_awkward_names() -> Server {
    let server = Server::start("");
    for name in AWKWARD_NAMES {
        server.client().run_raw(&[b"SIGN.ADD", &[b"s:", name, b":2025"].concat(), b"2025-03-01"]);
    }
    server
}

#[track_caller]
fn assert_safe_for_a_terminal(text: &str) {
    let is_unsafe =
        |character: char| (character.is_control() && character != '\n') || character == '\u{202e}';
    assert!(!text.replace("\r\n", "\n").contains(is_unsafe), "{text:?}");
}

#[test]
fn names_stay_text_and_are_imported_again_exactly() {
    let server = server_with_awkward_names();
    for (job, status) in [("export", 0), ("walls check --walls w:%Y%m%d --ids uid", 1)] {
        let csv = tool(&server, &format!("{job} --layout 's:*:%Y'")).expect(status, &[]).out;
        assert_safe_for_a_terminal(&csv);
        assert!(csv.contains("\n'=1+1,") && csv.lines().count() == AWKWARD_NAMES.len() + 1, "{csv}");
        let cells = csv.split(['\n', ',', ';']).map(|cell| cell.trim_start_matches(['"', ' ']));
        let signed: Vec<_> = cells.filter(|cell| cell.starts_with(['=', '+', '-', '@', '＝'])).collect();
        assert_eq!(signed, ["+8613800138000"]);
    }
    let moved = "sign-cli export --layout 's:*:%Y' | sign-cli import --layout 's:*:%Y' --url $URL/1 -";
    server.shell(moved).expect(0, &[]);
    let mut client = server.client();
    client.check("SELECT 1");
    for name in AWKWARD_NAMES {
        assert_eq!(client.run_raw(&[b"GETBIT", &[b"s:", name, b":2025"].concat(), b"59"]), "1");
    }
    assert_eq!(client.int("DBSIZE"), AWKWARD_NAMES.len() as i64);
}

#[test]
fn raw_names_go_to_a_file_but_are_escaped_on_a_terminal() {
    let server = server_with_awkward_names();
    tool(&server, "export --layout 's:*:%Y' --raw >raw.csv").expect(0, &[]);
    let raw = std::fs::read(server.path("raw.csv")).unwrap().escape_ascii().to_string();
    assert!(
        [r"\n=1+1,", r"\na\x1b]0;title\x07,", r"\nJos\xe9,"].iter().all(|row| raw.contains(row)),
        "{raw}"
    );

    let user = r"$'a\xc2\x9b2J\xe2\x80\xaeb'";
    for job in [
        "export --raw".to_owned(),
        "walls check --raw --walls w:%Y%m%d --ids uid".to_owned(),
        format!("show {user} --to 2025-03-01"),
        format!("show {user} --to 2025-03-01 --format json"),
        format!("erase {user}"),
        format!("import {user}"),
        format!("report {user}"),
    ] {
        std::fs::write(server.path("job.sh"), format!("\"$SIGN_CLI\" --url $URL --layout 's:*:%Y' {job}"))
            .unwrap();
        // `script` gives the tool a terminal. With `TERM=dumb`, the tool's own colours and progress bars stay out of
        // the output.
        let shown = server.shell("NO_COLOR=1 TERM=dumb script -qc 'bash job.sh' /dev/null </dev/null").out;
        assert!(shown.contains("2J"), "{job}: {shown}");
        assert_safe_for_a_terminal(&shown);
    }
    assert_eq!(json(&server, &format!("show --layout 's:*:%Y' {user}"))["user"], "a\u{9b}2J\u{202e}b");
}
