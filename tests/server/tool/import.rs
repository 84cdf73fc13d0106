//! Tests of `import`, with files as people, Windows, spreadsheets and databases save them.

use std::fs;

use super::{WALLS, YEARS, export, set_of, tool};
use crate::support::model::{day, iso};
use crate::support::{Outcome, Server};

/// Imports `file` into an empty server.
fn import(server: &Server, file: impl AsRef<[u8]>, options: &str) -> Outcome {
    server.client().check("FLUSHALL");
    fs::write(server.path("in"), file).unwrap();
    tool(server, &format!("import {YEARS} {options} in"))
}

fn utf_16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn each_form_of_file_gives_the_same_check_in() {
    let server = Server::start("");
    let text = |file: &str, options| (file.as_bytes().to_vec(), options);
    for (file, options) in [
        text("7,2025-03-01", ""),
        text("7\t2025-03-01 10:00:00,123456", ""),
        text(" user_id |    date\n---------+------------\n       7 | 2025-03-01\n(1 row)\n", ""),
        text("\u{feff}User ID;Name;Sign date\r\n;;\r\n7;\"Lee; Ann\";2025/3/1 8:05\r\n", ""),
        text("Report,2025-04-01\nsep=,\n\ndate, uid\n20250301, 7 \ndate,uid\n", ""),
        text("用户ID,签到时间\n7,2025-03-01 08:30:00\n", ""),
        text("id,user_id,created_at\r1,7,2025-03-01\r", ""),
        text("created_at,sign_date,user_id\n2025-03-09,2025-03-01,7\n", ""),
        text("user, note, date\n\"7\", \"one, two\nthree \"\"x\"\"\", \"2025-03-01\"\n", ""),
        text("\"user\"\t\"date\"\n\"7\"\t2025-03-01\n", ""),
        text("+---+---+\n| user | date |\n+---+---+\n| 7 | 2025-03-01 |\n+---+---+\n", ""),
        text("user,date\n\u{a0}7\u{3000},2025-03-01,,\n", ""),
        text("id\twho\tat\n1\t7\t2025-03-01\n", "--user-column who --date-column at"),
        text("n,who,at\n1,7,2025-03-01\n", "--user-column 2 --date-column 3"),
        text("a\\,b\\\nc,\\N,7,2025-03-01\n", "--backslash mysql --user-column 3 --date-column 4"),
        (utf_16("用户\t日期\r\n7\t2025年3月1日\r\n", u16::to_le_bytes), ""),
        (utf_16("user,date\n7,2025-03-01", u16::to_be_bytes), "--encoding utf-16"),
        (
            b"\xd3\xc3\xbb\xa7,\xc8\xd5\xc6\xda\n7,2025\xc4\xea3\xd4\xc21\xc8\xd5\n".to_vec(),
            "--encoding gb18030",
        ),
    ] {
        import(&server, &file, options).expect(0, &["imported 1 new rows"]);
        assert_eq!(export(&server, YEARS), set_of("7,2025-03-01"), "{}", file.escape_ascii());
    }
}

#[test]
fn each_form_of_date_gives_the_same_day() {
    let server = Server::start("");
    for (options, cells) in [
        (
            "",
            "2025/3/1 星期六|2025-03-01 (Sat)|2025年3月1日星期六|2025/3/1(土) 8:05|2025.03.01|20250301|20250301233000",
        ),
        (
            "",
            "2025/3/1 下午3:00|2025-03-01 11:59 PM|2025年3月1日 8时5分|20250301T083000|2025-03-01 23:59:59,999",
        ),
        ("", "1 Mar 2025|01-MAR-2025 08:30:00|Saturday, March 1, 2025|Mar 1, 2025, 11:30 PM"),
        ("--tz UTC", "Fri Feb 28 20:30:00 2025 -0500|1 March 2025 08:00 +08:00"),
        ("--day-start 04:00", "2025-03-02 03:59|2025/3/2 12:30 AM|2025/3/1 下午3:00|2025-03-01"),
        ("--tz -07:00", "1740812400|1740898799|1740898799999|1740898799.5|1740812400000000"),
        ("--tz -07:00 --date-format %s", "1740812400|1740898799999"),
        (
            "--tz GMT+8",
            "2025-02-28T16:00:00Z|2025-03-01T08:30:00+08:00[Asia/Shanghai]|2025-03-01 08:30:00 +0800 CST",
        ),
        (
            "--tz Asia/Shanghai",
            "2025-02-28 16:30:00 UTC|Fri, 28 Feb 2025 20:30:00 -0500|2025-02-28 16:00:00+00",
        ),
        ("--date-format %Y-%m-%dT%H:%M:%SZ --tz +08:00", "2025-02-28T23:00:00Z"),
        (
            "--date-format '%d/%m/%Y %H:%M %Z' --tz +08:00",
            "28/02/2025 23:00 UTC|01/03/2025 23:00 Asia/Shanghai",
        ),
        ("--tz Asia/Shanghai --source-tz UTC", "2025-02-28 23:00:00|2025-03-01|2025-03-01T23:00:00+08:00"),
        ("--date-format %y-%m-%d", "25-03-01 星期六"),
        ("--date-format %d/%m/%Y", "01/03/2025|1/3/2025"),
        ("--date-format '%m/%d/%y %I:%M %p' --day-start 04:00", "3/1/25 3:00 PM|3/2/25 3:00 AM"),
        (
            "--date-format '%d %b %Y %H:%M%z' --tz UTC",
            "28 Feb 2025 20:00-0500|28 Feb 2025 20:00-05:00|1 Mar 2025 00:00Z",
        ),
    ] {
        let rows: String =
            cells.split('|').enumerate().map(|(user, cell)| format!("{user};{cell}\n")).collect();
        import(&server, format!("user;date\n{rows}"), options).expect(0, &[]);
        let expected = (0..cells.split('|').count()).map(|user| format!("{user},2025-03-01")).collect();
        assert_eq!(export(&server, YEARS), expected, "{cells}");
    }
}

#[test]
fn a_time_is_on_the_day_that_the_module_gives_it() {
    for (settings, cell, day) in [
        ("sign.day-start 04:00", "2025-03-04 02:00:00", "2025-03-03"),
        ("sign.timezone Asia/Shanghai", "2025-03-01T23:00:00Z", "2025-03-02"),
        ("sign.timezone UTC\nsign.day-start 04:00", "2025-03-04T10:00:00+08:00", "2025-03-03"),
    ] {
        let server = Server::start(settings);
        assert!(
            server.client().run(&format!("SIGN.CHECKIN k:2025 '{cell}'")).contains(&format!("day: {day}"))
        );
        import(&server, format!("ann,{cell}"), "--dry-run").expect(0, &[&format!("'ann' on {day}")]);
        import(&server, format!("ann,{cell}"), "").expect(0, &[]);
        assert_eq!(export(&server, YEARS), set_of(&format!("ann,{day}")));
    }
}

#[test]
fn only_a_time_needs_the_modules_settings_and_a_dry_run_does_without() {
    let (mut server, file) =
        (Server::start("sign.day-start 04:00"), "ann,2025-03-04\nbob,2025-03-04 02:00\n");
    server.client().check("ACL SETUSER default -info");
    import(&server, file, "")
        .expect(1, &["line 2: a time needs the module's settings", "NOPERM", "imported 1 new"]);
    import(&server, file, "--tz UTC --source-tz UTC --day-start 00:00").expect(0, &[]);
    assert_eq!(export(&server, YEARS), set_of("ann,2025-03-04 bob,2025-03-04"));
    server.kill();
    tool(&server, &format!("import {YEARS} --dry-run in"))
        .expect(0, &["lacks the module's zone", "would import 2"]);
}

#[test]
fn a_bad_row_is_named_by_its_line_and_its_cause_and_the_rest_is_imported() {
    let server = Server::start("");
    for (row, options, cause) in [
        (&b"1,2025-02-30"[..], "", "no such day"),
        (b"1,03/04/2025", "", "2025-03-04 or 2025-04-03"),
        (b"1,2025-03-01 08:30:00 CST", "--tz UTC", "America/Chicago"),
        (b"1,9000-01-01", "", "future"),
        (b"1,TODAY", "", "is not a date"),
        (b"1,5", "", "is not a date"),
        (b"1,2025-03-011", "", "is not a date"),
        (b"1,2025-03-01 99:99", "", "is not a date"),
        (b"1,", "", "the date is missing"),
        (b"1,2025-03-01T23:00:00Z", "", "--tz"),
        (b"1,1740812400", "", "--tz"),
        (b"1,2025-03-01 23:00:00", "--tz Asia/Shanghai", "--source-tz"),
        (b"1,45717", "", "spreadsheet's serial date"),
        (b"1,45717.35", "", "spreadsheet's serial date"),
        (b"1,1.74081E+12", "", "spreadsheet"),
        (b"\\N,2025-03-01", "", "missing"),
        (b"2025-03-01,20230101", "", "is a date"),
        (b"#REF!,2025-03-01", "", "missing"),
        (b"1.2E+15,2025-03-01", "", "spreadsheet"),
        (b"\"1,001\",2025-03-01", "", "spreadsheet"),
        (b"1.000,2025-03-01", "", "spreadsheet"),
        (b"Jos\xe9,2025-03-01", "", "--encoding"),
        (b"a\x1b[2Jb,2025-03-01", "", r"'a\u{1b}[2Jb' has an invisible"),
        (b"a\\b,2025-03-01", "", "--backslash"),
        (b"1,001,2025-03-01", "", "3 cells"),
        (b"\"1\"2,2025-03-01", "", "quotes"),
        (b"\"1,2025-03-01", "", "quotes"),
    ] {
        let outcome = import(&server, [b"user,date\n7,2025-03-01\n", row].concat(), options);
        outcome.expect(1, &["line 3: ", cause, "imported 1 new rows"]);
        assert_eq!(export(&server, YEARS), set_of("7,2025-03-01"));
    }
    for (cell, cause) in [("45717", "serial date"), ("20250301", "leave out --date-format")] {
        import(&server, format!("user,date\n1,{cell}"), "--date-format %s --tz UTC").expect(1, &[cause]);
        server.client().check("DBSIZE => 0");
    }
}

#[test]
fn a_file_that_is_not_understood_changes_nothing() {
    let server = Server::start("");
    for (file, options, cause) in [
        ("\n \n", "", "empty"),
        ("who,when,what\nann,2025-03-01,x\n", "", "among 'who', 'when', 'what'"),
        ("user,uid,date\n1,2,2025-03-01\n", "", "can't choose between the columns 'user' and 'uid'"),
        ("id,name,date\n1,Li Wei,2025-03-01\n", "", "can't choose between the columns 'id' and 'name'"),
        ("user,date\n7,2025-03-01\n", "--user-column 5", "only the columns 'user', 'date'"),
        ("ann,2025-03-01\nuser,date\n", "", "line 1: it is above the header"),
        ("ann,2025-03-01T08:00:00Z\nuser,date,note\n", "", "line 1: it is above the header"),
        ("user,date,status\n7,2025-03-01,Present\n", "", "the column 'status' may"),
        ("用户,日期,状态\n7,2025-03-01,正常\n", "", "the column '状态' may"),
        ("{\"user\":7,\"date\":\"2025-03-01\"}\n", "", "JSON Lines"),
        ("user,date,note\n1,2025-03-01,\"5\n2,2025-03-01,6\"\n", "", "the lines up to line 3"),
        ("user,note,date\n1,\"5,2025-03-01\n2,6\",2025-03-02\n", "", "the lines up to line 3"),
        ("7 2025-03-01\n", "", "no commas"),
        ("user,date\n7,2025-03-01\n", "--where state=on", "which has 'user', 'date'"),
        ("user,date,status\n7,2025-03-01,yes\n", "--where status=1", "such as 'yes'"),
    ] {
        import(&server, file, options).expect(1, &[cause]);
        server.client().check("DBSIZE => 0");
    }
    tool(&server, &format!("import {YEARS} missing.csv")).expect(1, &["can't read missing.csv"]);
}

#[test]
fn where_keeps_rows_and_the_summary_names_what_is_ignored() {
    let server = Server::start("");
    let file = "user,date,status,site\n1,2025-03-01,Present,a\n2,2025-03-01,Absent,a\n3,2025-03-02,present,b\n4,2025-03-01,Late,a\n";
    import(&server, file, "--all-rows")
        .expect(0, &["the user is 'user', and the date is 'date'; ignored: 'status', 'site'"]);
    for (options, users, summary) in [
        (
            "--where status=Present",
            "1,2025-03-01 3,2025-03-02",
            "left out 2 rows, with values such as 'Absent', 'Late'",
        ),
        (
            "--where status=Present --where status=Late --where 4=a",
            "1,2025-03-01 4,2025-03-01",
            "reads 'status', 'site'",
        ),
        ("--where 'status!=absent' --where 'status != Late'", "1,2025-03-01 3,2025-03-02", "left out 2 rows"),
        ("--where status=Present --where 'site!=a'", "3,2025-03-02", "left out 3 rows"),
        ("--all-rows --from 2025-03-02", "3,2025-03-02", "left out 3 rows"),
    ] {
        import(&server, file, options).expect(0, &[summary]);
        assert_eq!(export(&server, YEARS), set_of(users));
    }
}

#[test]
fn a_streak_counter_signs_that_many_days_up_to_its_date() {
    let server = Server::start("");
    let file = "user,last_day,streak\nann,2025-03-10,412\nbob,2025-03-09,2500.0\ncy,,0\ndi,2025-03-10,1\n";
    let days_of = |user: &str, last, length: i64| {
        (0..length).map(|ago| format!("{user},{}", iso(day(last) - ago))).collect::<Vec<_>>()
    };
    import(&server, file, &format!("--streak-column streak {WALLS} --ids uid"))
        .expect(0, &["imported 2913 new days", "left out 1 row with a streak of 0", "set 2,913 new bits"]);
    let all = [
        days_of("ann", "2025-03-10", 412),
        days_of("bob", "2025-03-09", 2500),
        days_of("di", "2025-03-10", 1),
    ];
    assert_eq!(export(&server, YEARS), all.concat().into_iter().collect());
    server.client().check("SIGN.STREAK s:ann:2025 2025-03-10 => 412");

    import(&server, file, "--streak-column 3 --from 2025-03-09").expect(0, &[]);
    assert_eq!(export(&server, YEARS), set_of("ann,2025-03-09 ann,2025-03-10 bob,2025-03-09 di,2025-03-10"));
    for (streak, options, cause) in [
        ("-1", "", "not a whole number"),
        ("", "", "not a whole number"),
        ("99999999999", "", "before 1970"),
        ("412", "--layout 's:*' --since 2025-01-01", "2024-01-24 is before --since"),
    ] {
        import(&server, format!("ann,2025-03-10,{streak}"), &format!("--streak-column 3 {options}"))
            .expect(1, &[cause]);
        server.client().check("DBSIZE => 0");
    }
}

#[test]
fn quotes_in_the_output_of_mysql_are_part_of_the_name() {
    let server = Server::start("");
    let file = "user\tdate\n\"bob\"\t2025-03-01\nbob\t2025-03-01\n";
    for options in ["", "--backslash mysql"] {
        import(&server, file, options).expect(0, &["imported 2 new rows"]);
        server.client().check("EXISTS 's:\"bob\":2025' s:bob:2025 => 2");
    }
    import(&server, "user\tdate\n\"a\t2025-03-01\nd\\\\n\t2025-03-01\n", "--backslash mysql").expect(0, &[]);
    server.client().check(r#"EXISTS 's:"a:2025' 's:d\n:2025' => 2"#);
    // A spreadsheet quotes only the cells that need it, and those quotes are not part of the name.
    import(&server, "user\tdate\n\"Lee, Ann\"\t2025-03-01\n\"\"\"bob\"\"\"\t2025-03-01\n", "").expect(0, &[]);
    server.client().check("EXISTS 's:Lee, Ann:2025' 's:\"bob\":2025' => 2");
}

#[test]
fn a_second_form_of_a_number_is_a_bad_row_wherever_it_would_split_a_user() {
    let (server, file) = (Server::start(""), "7,2025-03-01\n007,2025-03-02\n7.0,2025-03-03\n");
    for (options, status, causes, rows) in [
        (
            "",
            1,
            &["line 2: the user '007' seems", "line 3: the user '7.0' was formatted"][..],
            "7,2025-03-01",
        ),
        (
            WALLS,
            1,
            &["line 2: the user '007' has leading zeros, which a dense ID can't have"],
            "7,2025-03-01 7,2025-03-03",
        ),
        ("--pages", 0, &[], "7,2025-03-01 7,2025-03-02 7,2025-03-03"),
        ("--raw", 0, &[], file),
    ] {
        import(&server, file, options).expect(status, causes);
        assert_eq!(export(&server, &format!("{YEARS} {options} --raw")), set_of(rows));
    }
    import(&server, "007,2025-03-01\n12,2025-03-01", "").expect(0, &["imported 2"]);
}

#[test]
fn users_of_900_kb_are_bad_rows_and_take_no_memory() {
    let server = Server::start("");
    let rows = "echo user,date; for row in {1..150}; do printf '%0900000d,2025-03-01\\n' $row; done; echo 7,2025-03-01";
    let script = format!("({rows}) | (ulimit -d 65536; sign-cli import {YEARS} -)");
    server.shell(&script).expect(1, &["has over 1024 bytes", "problems: 150", "imported 1 new rows"]);
}

#[test]
fn phone_numbers_need_an_id_map() {
    let (server, file) = (Server::start(""), "13800138000,2025-03-01\n+4915112345678,2025-03-01\n");
    for options in ["--pages", WALLS] {
        let errors = import(&server, file, options).expect(1, &["problems: 2"]).err;
        assert_eq!(errors.matches("give --ids").count(), 2, "{errors}");
        server.client().check("DBSIZE => 0");
        import(&server, file, &format!("{options} --ids uid")).expect(0, &[]);
        assert_eq!(export(&server, &format!("{YEARS} {options} --ids uid")), set_of(file));
        server
            .client()
            .check("GET uid:next => 2\nHGET uid:ids 13800138000 => 1\nHGET uid:names 1 => 13800138000");
    }
    server
        .client()
        .check("EXISTS s:13800138000:2025 => 1\nSIGN.MEMBERS 0 1 w:{all}:20250301 ANY => [0, [1, 2]]");
    import(&server, "100000001,2025-03-01", "--pages").expect(1, &["--max-id"]);
    import(&server, "100000001,2025-03-01", &format!("{WALLS} --max-id 200000000")).expect(0, &[]);
    server.client().check("GETBIT w:{all}:20250301 100000001 => 1");
}

#[test]
fn a_fault_that_repeats_is_shown_five_times_and_then_counted() {
    let server = Server::start("");
    let rows: String = (0..81_966).map(|row| format!("u{row},{}/03/2025\n", row % 28 + 1)).collect();
    let errors =
        import(&server, format!("user,date\n{rows}NULL,2025-03-01\n"), "").expect(1, &["line 81968: "]).err;
    assert!(errors.contains("and 81961 more like line 2: ") && errors.lines().count() == 10, "{errors}");
}

#[test]
fn a_row_that_the_server_refuses_is_not_put_on_a_wall() {
    let server = Server::start("");
    server.client().check("LPUSH s:1:2025 x\nSIGN.ADD s:3:2025 2025-01-01 ROW 0");
    let script =
        format!("printf '1,2025-03-01\\n2,2025-03-01\\n3,2025-03-01' | sign-cli import {YEARS} {WALLS} -");
    server
        .shell(&script)
        .expect(1, &["line 1: WRONGTYPE", "line 3: ", "give --pages", "imported 1 new rows"]);
    server.client().check("SIGN.MEMBERS 0 1 w:{all}:20250301 ANY => [0, [2]]\nCONFIG SET maxmemory 1");
    server.shell(&script).expect(1, &["stopped: OOM"]);
}

#[test]
fn a_dry_run_finds_the_bad_rows_and_writes_nothing() {
    let server = Server::start("");
    let outcome = import(&server, "ann,2025/3/1\nbob,2025-02-30\n", &format!("{WALLS} --ids uid --dry-run"));
    outcome.expect(1, &["line 1 is read as the user 'ann' on 2025-03-01", "line 2: ", "would import 1 row"]);
    server.client().check("DBSIZE => 0");
}

#[test]
fn no_text_makes_the_reader_panic_or_hang() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(23));
    let pieces = [
        "7",
        "2025-03-01",
        "20250301",
        "1740812400",
        ",",
        ",",
        "\t",
        "\"",
        "\\",
        "\n",
        "\n",
        "\r",
        " ",
        "年",
        "T",
        ":",
        ".",
        "下午",
        "\0",
    ];
    for options in ["", "--backslash mysql --tz UTC", "--date-format %Y%m%d%z", "--pages"] {
        for header in ["user,date\n", "user\tdate\n"] {
            let rows: String = (0..60_000).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            import(&server, format!("{header}{rows}"), &format!("{options} --dry-run"))
                .expect(1, &["would import"]);
        }
    }
}

#[test]
fn a_stray_quote_or_a_huge_line_costs_one_row() {
    let server = Server::start("");
    for (first_row, others, cause) in [
        ("\"ann,2025-03-01,x", 999, "line 2: its quotes"),
        ("ann,2025-03-01,\"5 inch", 100_000, "line 2: its quotes"),
        (&"7".repeat(2 << 20), 9, "line 2: it has over 1 MB"),
    ] {
        let rows: String = (1..others).map(|user| format!("{user},2025-03-01,x\n")).collect();
        import(&server, format!("user,date,note\n{first_row}\n{rows}0,2025-03-01,\"two\nlines\"\n"), "")
            .expect(1, &[cause, "problems: 1,", &format!("imported {others} new rows")]);
    }
}

#[test]
fn a_missing_module_ends_the_job_however_little_the_server_tells() {
    for config in ["rename-command HELLO \"\"", "user default on nopass ~* +@all -command"] {
        let server = Server::without_module(config);
        fs::write(server.path("in"), "7,2025-03-01\n8,2025-03-01\n").unwrap();
        let outcome =
            tool(&server, &format!("import {YEARS} in")).expect(1, &["doesn't have the sign module"]);
        assert!(!outcome.err.contains("unknown command"), "{}", outcome.err);
    }
}
