//! What is imported comes out again, in every layout, with or without the module.

use super::{LAYOUTS, export, import, lines_of, random_check_ins, rows, set_of, tool};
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
        ("SETBIT s:1:202503 31 1", "check --base"),
        ("SETBIT s:1:202503 20250301 1", "only its start was read"),
        ("SIGN.ADD s:1:202503 2025-03-02 ROW 5", "give --pages"),
        ("SIGN.LITEADD s:1:202503 5", "lite page"),
    ] {
        server.client().check(&format!("FLUSHALL\nSIGN.ADD s:7:202503 2025-03-01\n{write}"));
        let outcome = tool(&server, "export --layout 's:*:%Y%m' 2025").expect(1, &[cause]);
        assert_eq!(outcome.out, "user,date\n7,2025-03-01\n");
    }
    tool(&server, "export --layout 's:*:%Y%m' --pages").expect(1, &["a page's size"]);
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
fn a_formula_is_warned_of_or_kept_as_text() {
    let server = Server::start("");
    server
        .client()
        .run_all(["=1+1", "@SUM(A1)", "a,\"b"].map(|user| format!("SIGN.ADD 's:{user}:2025' 2025-03-01")));
    let plain =
        tool(&server, "export --layout 's:*:%Y'").expect(0, &["would run the user '=1+1'", "'@SUM(A1)'"]);
    assert_eq!(lines_of(&plain.out), set_of(r#"=1+1,2025-03-01 @SUM(A1),2025-03-01 "a,""b",2025-03-01"#));
    let safe = tool(&server, "export --layout 's:*:%Y' --spreadsheet").expect(0, &[]);
    assert_eq!(lines_of(&safe.out), set_of(r#"'=1+1,2025-03-01 '@SUM(A1),2025-03-01 "a,""b",2025-03-01"#));
    assert!(!safe.err.contains("warning"));
}
