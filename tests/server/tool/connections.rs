//! Tests of passwords, TLS, slot migrations, signals, closed pipes and wrong command lines.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;
use std::{fs, thread};

use rcgen::{BasicConstraints, CertificateParams, IsCa, Issuer, KeyPair};

use super::report::{assert_holds, expected_report};
use super::{LAYOUTS, WALLS, export, import, lines_of, random_check_ins, rows, save, spawn, tool};
use crate::support::model::{civil, day, iso, today};
use crate::support::{Cluster, Outcome, Server, wait_until};

/// Runs each job and checks its output. `environment` has variable assignments for the shell, and `server_options` says
/// how to connect.
fn run_every_job(server: &Server, environment: &str, server_options: &str) {
    let check_ins = random_check_ins(8, ["ann", "bob", "cy", "di", "ed", "flo"], "2025-02-01", "2025-03-31");
    save(server, &check_ins);
    let run = |job: &str| {
        let script =
            format!("{environment} sign-cli {job} {server_options} {} {WALLS} --ids '{{uid}}'", LAYOUTS[1]);
        let outcome = server.shell(&script).expect(0, &[]);
        assert!(!(outcome.out.clone() + &outcome.err).contains("s3cr"));
        outcome.out
    };
    run("import in.csv");
    run("walls build");
    run("walls check");
    assert_eq!(lines_of(&run("export")), rows(&check_ins));
    let audit = run("audit");
    let months: BTreeSet<_> = check_ins.iter().map(|(user, day)| (user, civil(*day).1)).collect();
    assert!(audit.contains(&format!("s:{{*}}:%Y%m  timelines: {} keys", months.len())), "{audit}");
    assert!(run("show ann --to 2025-03-31").contains('■'));
    let report =
        serde_json::from_str(&run("report --from 2025-03-01 --to 2025-03-31 --format json")).unwrap();
    assert_holds(&report, &expected_report(&check_ins, day("2025-03-01"), day("2025-03-31"), "week"));
    run("erase ann --yes");
    assert_eq!(lines_of(&run("export")), rows(check_ins.iter().filter(|row| row.0 != "ann")));
}

#[test]
fn a_password_comes_from_the_url_or_the_environment_and_is_never_printed() {
    let server = Server::start("");
    let mut client = server.client();
    // This ACL user has only the commands that the tool needs, and none that can stall a server.
    let allowed = "+scan +type +hget +getrange +strlen +bitcount +memory|usage +ttl +exists +hmget +hdel +unlink +info +select";
    client.check(&format!("ACL SETUSER ops on >s3cr/et ~* {allowed} +sign.add +sign.get +sign.del +sign.id +sign.stats +sign.calendar +sign.cohort +sign.members +sign.retention +sign.lifecycle +sign.actives +sign.histogram"));
    client.check("CONFIG SET requirepass s3cret");
    let port = server.port;
    run_every_job(&server, "REDISCLI_AUTH=s3cret", "");
    run_every_job(&server, "", &format!("--url redis://ops:s3cr%2Fet@127.0.0.1:{port}/2"));
    client.check("SELECT 2\nEXISTS {uid}:next => 1");
    for (arguments, status, cause) in [
        ("audit".to_owned(), 1, "needs a password"),
        (format!("audit --url redis://:s3crazy@127.0.0.1:{port}"), 1, "can't connect to 127.0.0.1"),
        (format!("audit --url redis://:s3cr/et@127.0.0.1:{port}"), 2, "--url must be"),
        (format!("audit --url 'redis://127.0.0.1:{port}?password=s3cret'"), 2, "nothing after a ?"),
        (format!("report redis://:s3cret@127.0.0.1:{port}"), 2, "unexpected argument 'redis://***@"),
        (format!("import {} redis://:s3cret@127.0.0.1", LAYOUTS[0]), 1, "can't read"),
    ] {
        assert!(!tool(&server, &arguments).expect(status, &[cause]).err.contains("s3cr"));
    }
}

#[test]
fn a_sentinel_is_recognised() {
    let sentinel = Server::sentinel();
    for (environment, database) in [("", ""), ("REDISCLI_AUTH=s3cret", ""), ("", "/2")] {
        let script = format!("{environment} sign-cli audit --url {}{database}", sentinel.url());
        sentinel.shell(&script).expect(1, &["names a Sentinel"]);
    }
}

/// Creates a folder with `ca.pem`, and with a `cert.pem` and a `key.pem` that both servers and clients use. Returns the
/// folder, and the lines of server configuration that name those files.
fn certificates() -> (tempfile::TempDir, String) {
    let (folder, authority_key, key) =
        (tempfile::tempdir().unwrap(), KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "authority");
    let authority_pem = authority.self_signed(&authority_key).unwrap().pem();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()])
        .unwrap()
        .signed_by(&key, &Issuer::new(authority, authority_key));
    for (name, text) in
        [("ca", authority_pem), ("cert", certificate.unwrap().pem()), ("key", key.serialize_pem())]
    {
        fs::write(folder.path().join(format!("{name}.pem")), text).unwrap();
    }
    let path = folder.path().display();
    let config =
        format!("tls-cert-file {path}/cert.pem\ntls-key-file {path}/key.pem\ntls-ca-cert-file {path}/ca.pem");
    (folder, config)
}

#[test]
fn tls_checks_the_server_and_shows_the_client() {
    let (folder, config) = certificates();
    let (server, path) = (Server::start(&config), folder.path().display());
    let url = format!("--url rediss://127.0.0.1:{}", server.tls_port);
    let client = format!("--cert {path}/cert.pem --key {path}/key.pem");
    run_every_job(&server, "", &format!("{url} {client} --cacert {path}/ca.pem"));
    tool(&server, &format!("audit {url} {client}")).expect(1, &["give --cacert"]);
    tool(&server, &format!("audit {url} {client} --insecure")).expect(0, &[]);
    tool(&server, &format!("audit {url} --cacert {path}/ca.pem")).expect(1, &["127.0.0.1"]);
    tool(&server, &format!("audit --url redis://127.0.0.1:{}", server.tls_port)).expect(1, &["rediss://"]);
}

#[test]
fn a_cluster_is_found_from_any_node_with_tls_and_a_password_too() {
    let plain = Cluster::of(3, 1, "");
    run_every_job(&plain.nodes[3], "", "");
    plain.nodes[0]
        .shell("echo ann,2025-03-01 | sign-cli import --layout 's:*:%Y' --ids uid -")
        .expect(1, &["--ids '{uid}'"]);

    let (folder, config) = certificates();
    let secure = Cluster::start(&format!("{config}\ntls-cluster yes\ntls-auth-clients no"));
    secure.nodes.iter().for_each(|node| node.client().check("CONFIG SET requirepass s3cret"));
    let options = format!(
        "--url rediss://127.0.0.1:{} --cacert {}/ca.pem",
        secure.nodes[1].tls_port,
        folder.path().display()
    );
    run_every_job(&secure.nodes[1], "REDISCLI_AUTH=s3cret", &options);
}

#[test]
fn redirections_and_tryagain_are_retried_while_a_slot_moves() {
    let (cluster, check_ins) = (Cluster::start(""), random_check_ins(9, 0..20, "2025-02-01", "2025-03-31"));
    let (node, options) = (&cluster.nodes[0], format!("--layout 's:{{all}}:*:%Y' {WALLS}"));
    let (early, late) = check_ins.iter().cloned().partition(|row| row.1 < day("2025-03-10"));
    import(node, &options, &early);
    let migration = cluster.migrate_slot_of("{all}");
    ["s:{all}:3:2025", "w:{all}:20250305"].iter().for_each(|key| migration.move_key(key));
    import(node, &options, &late).expect(0, &[&format!("imported {} new rows", late.len())]);
    assert_eq!(export(node, &options), rows(&check_ins));
    assert_ne!(migration.source.client().info("errorstat_ASK"), "");

    let report = spawn(node, &format!("report {WALLS} --from 2025-03-01 --to 2025-03-31 --format json"));
    let has_refused = |node: &Server| !node.client().info("errorstat_TRYAGAIN").is_empty();
    wait_until("the report is told to try again", || cluster.nodes.iter().any(has_refused));
    migration.finish();
    let report = serde_json::from_str(&Outcome::of(report).expect(0, &[]).out).unwrap();
    assert_holds(&report, &expected_report(&check_ins, day("2025-03-01"), day("2025-03-31"), "week"));
}

#[test]
fn an_export_fails_if_a_slot_moves_under_it_and_a_lost_server_stops_an_import() {
    let mut cluster = Cluster::start("");
    import(&cluster.nodes[0], LAYOUTS[0], &random_check_ins(12, 0..300, "2025-01-01", "2025-12-31"));
    // The export writes more than a pipe holds, so it can't finish before the test reads its output.
    let export = spawn(&cluster.nodes[0], &format!("export {}", LAYOUTS[0]));
    wait_until("the export reads", || {
        cluster.nodes.iter().any(|node| !node.client().info("cmdstat_getrange").is_empty())
    });
    cluster.migrate_slot_of("{7}").finish();
    Outcome::of(export).expect(1, &["slots moved during the scan"]);

    save(&cluster.nodes[0], &random_check_ins(13, 0..30, "2025-01-01", "2025-01-31"));
    cluster.nodes[1].kill();
    tool(&cluster.nodes[0], &format!("import {} in.csv", LAYOUTS[0])).expect(1, &["stopped: can't connect"]);
}

#[test]
fn ctrl_c_stops_an_import_that_works_or_waits() {
    let server = Server::start("");
    for (rows, summary) in [(usize::MAX, "new rows"), (10_000, "")] {
        server.client().check("FLUSHALL");
        let mut import = spawn(&server, "import --layout 's:*:%Y' -");
        let mut input = import.stdin.take().unwrap();
        let feeder = thread::spawn(move || {
            _ = (0..rows)
                .try_for_each(|row| input.write_all(format!("{},2025-03-01\n", row % 50_000).as_bytes()));
            input
        });
        wait_until("rows arrive", || server.client().int("DBSIZE") >= 5000);
        assert!(Command::new("kill").args(["-INT", &import.id().to_string()]).status().unwrap().success());
        Outcome::of(import).expect(1, &["stopped: interrupted", summary]);
        drop(feeder.join().unwrap());
    }
}

#[test]
fn a_closed_pipe_ends_every_job_in_silence() {
    let server = Server::start("");
    import(
        &server,
        &format!("{} {WALLS}", LAYOUTS[0]),
        &random_check_ins(10, 0..100, "2025-01-01", "2025-12-31"),
    );
    for job in [
        "export",
        "audit",
        "show 7 --to 2025-12-31",
        "report --to 2025-12-31",
        "walls check",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome: Outcome = server
            .bash(&format!("sign-cli {job} {} {WALLS}", LAYOUTS[0]))
            .stdout(writer)
            .output()
            .unwrap()
            .into();
        assert_eq!((outcome.status, outcome.err.as_str()), (1, ""), "{job}");
    }
}

#[test]
fn a_wrong_command_line_exits_with_2_and_says_why() {
    let server = Server::start("");
    for (arguments, cause) in [
        ("export", "give --layout"),
        ("report", "give --walls"),
        ("erase 7", "say where"),
        ("export --layout 's:%Y'", "one * for the user"),
        ("export --layout 's:*'", "give --since"),
        ("export --layout 's:*:%Y' --since 2020-01-01", "no period"),
        ("export --layout 's:*:%Y' --pages --base 1", "--pages"),
        ("export --layout 's:*:%Y' 2025 --from 2025-01-01", "cannot be used with"),
        ("export --layout 's:*:%Y' 2025-13", "a year or a month"),
        ("export --layout 's:*:%Y' --from 2025-02-01 --to 2025-01-01", "is after"),
        ("report --walls w:%Y%m", "%d"),
        ("report --walls w:%Y%m%d --from 03/04/2025", "2025-03-04 or 2025-04-03"),
        ("report --walls w:%Y%m%d --tz CST", "America/Chicago"),
        ("walls build --layout 's:*:%Y' --walls 'w:*:%Y%m%d'", "only a report"),
        ("import --layout 's:*:%Y' --where 'a>=b' -", "status=Present"),
        ("audit --format html", "text, json"),
        ("audit --cacert ca.pem", "rediss://"),
    ] {
        tool(&server, arguments).expect(2, &[cause]);
    }
}

#[test]
fn the_examples_of_the_help_run_and_so_do_the_completions() {
    let server = Server::start("");
    let yesterday = iso(today() - 1);
    let file = format!("user,date,status\n1001,2025-03-01,Present\n1001,{yesterday},Present\n");
    fs::write(server.path("checkins.csv"), file).unwrap();
    for job in [
        "",
        "audit",
        "import",
        "export",
        "show",
        "report",
        "walls build",
        "walls check",
        "erase",
        "completions",
        "man",
    ] {
        server.client().check("FLUSHALL");
        tool(&server, "import --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --all-rows checkins.csv")
            .expect(0, &[]);
        let help = tool(&server, &format!("{job} --help")).expect(0, &[]).out;
        let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  sign-cli ")).collect();
        assert!(!examples.is_empty(), "{help}");
        server.shell(&examples.join("\n")).expect(0, &[]);
    }
    assert_eq!(tool(&server, "--version").out, format!("sign-cli {}\n", env!("CARGO_PKG_VERSION")));
    let complete = "source sign-cli.bash; COMP_WORDS=(sign-cli import --dry); COMP_CWORD=2; $(complete -p sign-cli | grep -o '_sign[a-z_-]*') sign-cli --dry import; echo $COMPREPLY";
    assert_eq!(server.shell(&format!("set +e; {complete}")).out, "--dry-run\n");
}
