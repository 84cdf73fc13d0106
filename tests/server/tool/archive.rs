//! The commands for MariaDB that the tool's page shows, and `sign_archive.py`, which stands in front of the tool.

use std::collections::BTreeSet;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::support::model::{MONTHS, day, iso, random_days};
use crate::support::{Cluster, Outcome, Server, wait_until};

/// Runs a script in the server's folder. Gives whether it succeeded, and what it printed on each stream.
fn shell(server: &Server, script: &str) -> (bool, String, String) {
    let path =
        format!("{}/examples/archive:{}:/usr/sbin", env!("CARGO_MANIFEST_DIR"), env::var("PATH").unwrap());
    let client =
        "mariadb() { command mariadb --no-defaults --socket=\"$PWD/sql.sock\" --database=test \"$@\"; }";
    let Outcome { status, out, err } =
        server.bash(&format!("{client}\n{script}")).env("PATH", path).output().unwrap().into();
    (status == 0, out, err)
}

#[track_caller]
fn succeed(server: &Server, script: &str) -> String {
    let (is_success, out, err) = shell(server, script);
    assert!(is_success, "{script}\n{err}");
    out + &err
}

fn export(server: &Server, arguments: &str) -> BTreeSet<String> {
    let rows = succeed(server, &format!("sign_archive.py export --url $URL {arguments} 2>/dev/null"));
    super::lines_of(&rows)
}

struct MariaDb(Child);

impl MariaDb {
    fn start_beside(server: &Server) -> Self {
        let options = "--no-defaults --datadir=\"$PWD/sql\" --user=$(id -un) --innodb-log-file-size=4M";
        succeed(server, &format!("mariadb-install-db {options}"));
        let run = format!(
            "PATH=$PATH:/usr/sbin exec mariadbd {options} --skip-networking --socket=\"$PWD/sql.sock\""
        );
        let mut bash = Command::new("bash");
        let database =
            Self(bash.args(["-c", &run]).current_dir(server.path("")).stderr(Stdio::null()).spawn().unwrap());
        wait_until("MariaDB answers", || shell(server, "mariadb -e 'SELECT 1'").0);
        database
    }
}

impl Drop for MariaDb {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "needs Python packages and MariaDB; `make test-examples` runs it"]
fn examples_round_trip_from_a_cluster_through_mariadb() {
    let (cluster, mut rng, mut expected) =
        (Cluster::start(""), fastrand::Rng::with_seed(19), BTreeSet::new());
    let users =
        ["1001", "007", "张三", "a,b", "Ann", "ann", "x'); DROP TABLE checkins; --", r"dom\nick", "*"];
    for user in users {
        let name = |day| MONTHS.key("#", day).replace('#', user);
        let mut client = cluster.client_for(&shlex::try_quote(&name(0)).unwrap());
        for signed in random_days(&mut rng, day("2024-12-20"), day("2026-01-10")) {
            assert_eq!(client.run_raw(&[b"SIGN.ADD", name(signed).as_bytes(), iso(signed).as_bytes()]), "1");
            let cell = if user.contains(',') { format!("\"{user}\"") } else { user.to_owned() };
            expected.extend(iso(signed).starts_with("2025").then(|| format!("{cell},{}", iso(signed))));
        }
    }
    let node = &cluster.nodes[0];
    let _database = MariaDb::start_beside(node);
    let page: Vec<_> = include_str!("../../../docs/tool.md")
        .split("```")
        .filter_map(|block| block.strip_prefix("sh\n"))
        .filter(|block| block.contains("mariadb"))
        .collect();
    let rows = expected.len();
    assert!(succeed(node, &page.concat()).contains(&format!("imported {rows} new rows; 0 were")));
    assert!(succeed(node, &page.concat()).contains(&format!("imported 0 new rows; {rows} were")));
    succeed(
        node,
        "mariadb -e \"SELECT 5, date, user FROM checkins INTO OUTFILE '$PWD/dump' FIELDS TERMINATED BY ',' ENCLOSED BY '\\\"'\"
         sign_archive.py import --url $URL --layout 'dump:%Y:%-m:{*}' --base 1 --backslash mysql --user-column 3 --date-column 2 dump",
    );
    for layout in ["'sign:{*}:%Y%m'", "'new:{*}:%Y'", "'dump:%Y:%-m:{*}' --base 1"] {
        assert_eq!(export(node, &format!("--layout {layout} 2025")), expected);
        let march: BTreeSet<_> = expected.iter().filter(|row| row.contains(",2025-03-")).cloned().collect();
        assert_eq!(export(node, &format!("--layout {layout} 2025-03")), march);
    }
}

#[test]
#[ignore = "needs Python packages; `make test-examples` runs it"]
fn examples_import_files_as_people_save_them() {
    let server = Server::start("");
    let utf_16: Vec<u8> =
        "\u{feff}用户\t日期\r\n7\t2025年3月1日\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, options) in [
        (&b"7,2025-03-01"[..], ""),
        ("\u{feff}User ID;Name;Sign date\r\n;;\r\n7;\"Lee; Ann\";2025/3/1 8:05\r\n".as_bytes(), ""),
        (b"Report,2025-04-01\nsep=,\n\ndate, uid\n20250301, 7 \ndate,uid\n", ""),
        (
            b"id\twho\tat\n1\t7\t2025-02-28T17:00:00Z\n",
            "--user-column who --date-column at --tz Asia/Shanghai",
        ),
        (b"user,date\n7,01/03/2025\n", "--date-format %d/%m/%Y"),
        (b"n,who,at\n1,7,1740758400\n", "--user-column 2 --date-column 3 --date-format %s --tz +08:00"),
        ("7,2025/3/1 下午3:00\n7,20250301083000\n".as_bytes(), ""),
        (&utf_16, "--encoding utf-16"),
        (b"user,date,note\n7,2025-03-01,caf\x82\n", "--enc cp437"),
    ] {
        fs::write(server.path("in"), file).unwrap();
        for layout in ["--layout 's:*:%Y'", "--layout 'page:*:%Y%m' --pages"] {
            server.client().check("FLUSHALL");
            succeed(&server, &format!("sign_archive.py import --url $URL {layout} {options} in"));
            assert_eq!(export(&server, &format!("{layout} 2025")), ["7,2025-03-01".to_owned()].into());
        }
    }
}

#[test]
#[ignore = "needs Python packages; `make test-examples` runs it"]
fn examples_report_each_bad_row_by_its_line() {
    let server = Server::start("");
    let rows = [
        ("1,2025-02-30", "is not a date"),
        ("1,01/03/2025", "--date-format"),
        ("1,9000-01-01", "future"),
        ("1,2025-03-01T23:00:00Z", "--tz"),
        ("\\N,2025-03-01", "missing"),
        ("#REF!,2025-03-01", "missing"),
        ("1,2025-03-01 99:99", "is not a date"),
        ("1.2E+15,2025-03-01", "spreadsheet"),
        ("a\\b,2025-03-01", "--backslash"),
        ("1,001,2025-03-01", "3 cells"),
        ("list,2025-03-01", "WRONGTYPE"),
        ("\"1,2025-03-01", "quotes"),
    ];
    let lines = rows.map(|row| row.0).join("\n");
    fs::write(server.path("in"), format!("user,date\n7,2025-03-01\n{lines}\n")).unwrap();
    server.client().check("LPUSH s:list:2025 x");
    let (is_success, _, errors) = shell(&server, "sign_archive.py import --url $URL --layout 's:*:%Y' in");
    for (line, (_, words)) in (3..).zip(rows) {
        let is_reported =
            errors.lines().any(|error| error.starts_with(&format!("line {line}: ")) && error.contains(words));
        assert!(is_reported, "line {line}: {errors}");
    }
    let (is_exported, exported, errors) =
        shell(&server, "sign_archive.py export --url $URL --layout 's:*:%Y' 2025");
    assert!(!is_success && !is_exported && errors.contains("key 's:list:2025': WRONGTYPE"), "{errors}");
    assert_eq!(exported, "user,date\n7,2025-03-01\n");
    server.client().check("SETBIT one:5:202503 31 1");
    for (script, words) in [
        ("sign_archive.py export --url $URL --layout 'one:*:%Y%m' 2025", "check --base"),
        ("sign_archive.py export --url $URL --layout 'typo:*:%Y' 2025", "no key"),
        (
            r"printf 'user,date\nJos\xe9,2025-03-01' | sign_archive.py import --url $URL --layout 's:*:%Y' -",
            "line 2: ",
        ),
    ] {
        let (is_success, _, errors) = shell(&server, script);
        assert!(!is_success && errors.contains(words), "{script}: {errors}");
    }
}

#[test]
#[ignore = "needs Python; `make test-examples` runs it"]
fn examples_take_urls_and_ids_as_before() {
    let server = Server::start("unixsocket socket");
    let mut client = server.client();
    client.check("ACL SETUSER ops on >p@ss ~* +@all\nCONFIG SET requirepass p@ss\nSELECT 3");
    let host = format!("127.0.0.1:{}", server.port);
    for url in [
        format!("redis://ops:p%40ss@{host}/3"),
        format!("redis://{host}?db=3&password=p%40ss&socket_timeout=5"),
        format!("unix://:p%40ss@{}?db=3", server.path("socket").display()),
    ] {
        let import = format!("sign_archive.py import --url '{url}' --layout 'p:*:%Y' --pages -");
        succeed(&server, &format!("echo 999999999,2025-03-01 | {import}"));
        client.check("DEL p:285714:2025 => 1");
    }
}
