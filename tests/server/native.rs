//! The guard on native writes.

use crate::support::{Cluster, Server, module_path, start_atomic_migration, wait_until};

const RULE: &str = "sign.guard-rules w:*=1000+0";

#[test]
fn every_native_write_past_a_rule_is_refused() {
    let server = Server::start(RULE);
    let mut client = server.client();
    client.check(
        r#"SETBIT w:a 1001 1 => !SPARSE offset 1001 is past the limit 1000
           setbit w:a 4000000000 0 => !SPARSE
           SETRANGE w:a 125 xx => !SPARSE
           BITFIELD w:a GET u8 0 OVERFLOW SAT INCRBY u8 #126 1 => !SPARSE
           BITFIELD w:a SET u8 0 1 SET i64 945 1 => !SPARSE
           BITFIELD w:a SET u8 4294967295 1 => !SPARSE
           BITFIELD w:a SET u4 #4611686018427397904 1 => !SPARSE
           EVAL "return redis.call('SETBIT', KEYS[1], 1001, 1)" 1 w:a => !SPARSE
           DBSIZE => 0
           SETBIT w:a 1000 1 => 0
           SETRANGE w:a 124 xx => 126
           SETRANGE w:a 99999 '' => 126
           BITFIELD w:a SET u8 #125 7 GET u8 99999 => [120, 0]
           SETBIT other 99999 1 => 0
           MULTI
           SETBIT w:a 1 1
           SETBIT w:a 1001 1
           EXEC => ~[0, (error) SPARSE"#,
    );
    let function = b"#!lua name=f\nredis.register_function('f', function(k) return redis.call('SETBIT', k[1], 1001, 1) end)";
    client.run_raw(&[b"FUNCTION", b"LOAD", function]);
    client.check("FCALL f 1 w:a => !SPARSE\nSTRLEN w:a => 126");
    assert!(client.run_raw(&[b"BITFIELD", b"w:a", b"SET\0x", b"u8\0x", b"5000", b"1"]).contains("SPARSE"));
    assert_eq!(client.stat("sign_refused_native"), 11);
    assert!(client.stat("sign_bytes_not_allocated") > 1_000_000_000);
    assert!(server.log().contains("refused a native write to 'w:a': offset 1001"));
}

#[test]
fn malformed_commands_keep_the_servers_own_errors() {
    let (guarded, plain, mut rng) =
        (Server::start(RULE), Server::without_module(""), fastrand::Rng::with_seed(11));
    let (mut guarded, mut plain, mut refused) = (guarded.client(), plain.client(), 0);
    let numbers = [
        "0",
        "1",
        "2",
        "5000",
        "5000",
        "#700",
        "-1",
        "05000",
        "+5000",
        "x",
        "''",
        "4294967296",
        "9223372036854775807",
    ];
    for client in [&mut guarded, &mut plain] {
        client.check("LPUSH w:list x");
    }
    for _ in 0..5000 {
        let mut pick = |words: &[&'static str]| words[rng.usize(..words.len())];
        let (key, offset, value) = (pick(&["w:a", "w:a", "w:list"]), pick(&numbers), pick(&numbers));
        let line = match pick(&["SETBIT", "SETRANGE", "BITFIELD"]) {
            "BITFIELD" => format!(
                "BITFIELD {key} {} {} {offset} {value} {}",
                pick(&["SET", "incrby", "GET", "PUT"]),
                pick(&["u8", "i64", "u64", "U8", "i0"]),
                pick(&["", "", "OVERFLOW FAIL", "OVERFLOW", "OVERFLOW NO", "GET u8 4294967296", "GET u8"])
            ),
            "SETRANGE" if offset == "4294967296" && value == "''" => continue,
            command => format!("{command} {key} {offset} {value} {}", pick(&["", "", "", "extra"])),
        };
        let (ours, theirs) = (guarded.run(&line), plain.run(&line));
        if ours.contains("SPARSE") && !theirs.starts_with("(error)") {
            refused += 1;
        } else {
            assert_eq!(ours, theirs, "{line}");
        }
        assert!(guarded.int("STRLEN w:a") <= 126, "{line}");
        for client in [&mut guarded, &mut plain] {
            client.check("DEL w:a");
        }
    }
    assert!(refused > 50);
}

#[test]
fn log_mode_is_a_dry_run_and_its_log_is_rate_limited() {
    let server = Server::start(&format!("{RULE}\nsign.guard-native log"));
    let (mut client, start) = (server.client(), std::time::Instant::now());
    assert!(
        client
            .run_all((0..1000).map(|n| format!("SETBIT w:a {} 1", 2000 + n)))
            .iter()
            .all(|reply| reply == "0")
    );
    assert!(
        (1..=start.elapsed().as_secs() + 2).contains(&(server.log().matches("would refuse").count() as u64))
    );
    client.check(
        "SIGN.ADD w:b 2000 => !SPARSE\nCONFIG SET sign.guard-native off\nSETBIT w:a 9000 1 => 0
         CONFIG SET sign.guard-native dry => !ERR reject, log or off
         CONFIG SET sign.guard-native reject\nSETBIT w:a 2000 1 => !SPARSE
         CONFIG SET sign.guard-rules ''\nSETBIT w:a 99999 1 => 0
         INFO sign => ~sign_would_refuse_native:1000\nINFO sign => ~sign_refused_rule:1\nINFO sign => ~sign_timezone:UTC",
    );
}

#[test]
fn rules_are_set_in_every_way_and_a_bad_one_changes_nothing() {
    let mut server = Server::start("");
    assert!(server.log().contains("are unguarded; to guard them set sign.guard-rules"));
    server.client().check(
        "CONFIG SET sign.guard-rules 'w:big=9000 w:*=10+5 签到=1+0'
         CONFIG SET sign.guard-rules 'a=1 nonsense' => !ERR bad rule 'nonsense'
         CONFIG SET sign.guard-rules a=1,000 => !ERR whole number
         CONFIG SET sign.guard-rules a=100M => !ERR whole number
         CONFIG SET sign.guard-rules a=1,b=2 => !ERR spaces only
         CONFIG SET sign.guard-rules 'a=uid; b=2' => !ERR spaces only
         CONFIG SET sign.guard-rules a=1+x => !ERR the slack
         CONFIG SET sign.guard-rules a= => !ERR whole number
         CONFIG SET sign.guard-rules a=1 sign.timezone Mars => !ERR
         SETBIT w:a 16 1 => !SPARSE\nCONFIG REWRITE",
    );
    server.restart();
    let mut client = server.client();
    client.check(
        "SETBIT w:big 1057576 1 => 0\nSETBIT w:a 16 1 => !SPARSE\nSETBIT 签到 2 1 => !SPARSE
         SIGN.ADD w:a 16 WATERMARK 5000 => !SPARSE sign.guard-rules",
    );
    if client.unload() {
        client.check(&format!(
            "SETBIT w:a 16 1 => 0
             MODULE LOADEX {:?} CONFIG sign.guard-rules x=1+0\nSETBIT x 2 1 => !SPARSE\nSETBIT w:a 99 1 => 0",
            module_path()
        ));
    } else {
        client.check("SETBIT w:a 16 1 => !SPARSE");
    }
}

#[test]
fn a_counter_is_read_from_database_0_and_passing_writes_need_no_other_permission() {
    let server = Server::start("sign.guard-rules w:*=uid+0");
    let (mut admin, mut app) = (server.client(), server.user("app", "+setbit ~w:*"));
    admin.check(
        "MULTI\nSET uid 100\nSELECT 3\nSET uid 9999\nSETBIT w:a 100 1\nBITFIELD w:a SET u2 98 1\nEXEC => [OK, OK, OK, 0, [0]]
         SETBIT w:a 101 1 => !SPARSE\nSIGN.ADD w:b 101 => !SPARSE\nSIGN.ADD w:b 100 => 1\nGET uid => 9999
         SELECT 0\nSET uid 5000",
    );
    wait_until("the filter sees the counter", || app.run("SETBIT w:a 5000 1") == "0");
    let intercepted = admin.stat("sign_intercepted_native");
    app.check("SETBIT w:a 5001 1 => !NOPERM\nSETBIT w:a 4999 1 => 0");
    assert_eq!(admin.stat("sign_intercepted_native"), intercepted + 1);
    server.user("sly", "+sign.guarded.setbit ~*").check("SIGN.GUARDED.SETBIT w:a 1 1 => !NOPERM");
    admin.check("SET uid many\nSETBIT w:a 6000 1 => !ERR must hold an integer");
}

#[test]
fn a_stricter_replica_mirrors_its_primary_and_guards_once_promoted() {
    let (primary, replica) = (Server::start(""), Server::start(RULE));
    replica.follow(&primary);
    primary.client().check(
        "SETBIT w:a 5000 1\nSIGN.ADD w:b 5000\nMULTI\nSETRANGE w:c 900 x\nBITFIELD w:d SET u8 5000 1\nEXEC",
    );
    replica.assert_mirrors(&primary);
    replica.client().check("REPLICAOF NO ONE\nSETBIT w:a 6000 1 => !SPARSE\nDBSIZE => 4");
}

#[test]
fn a_stricter_restart_replays_the_whole_aof() {
    let aof = "appendonly yes\nappendfsync always";
    let mut server = Server::start(aof);
    server.client().check("SETBIT w:a 5000 1\nSIGN.ADD w:b 5000\nSETRANGE w:c 900 x");
    let digest = server.client().run("DEBUG DIGEST");
    server.configure(&format!("loadmodule {:?}\n{aof}\n{RULE}", module_path()));
    server.restart();
    server.client().check(&format!("DEBUG DIGEST => {digest}\nSETBIT w:a 6000 1 => !SPARSE"));
}

#[test]
fn a_slot_migrates_whole_into_a_stricter_node() {
    let cluster = Cluster::start("");
    let (source, target) = cluster.owner_and_other("{a}");
    let (mut writer, mut importer) = (source.client(), target.client());
    importer.check(
        "CONFIG SET sign.guard-rules w:*=uid => !ERR in a cluster\nCONFIG SET sign.guard-rules w:*=1000+0",
    );
    writer.check("SETBIT w:{a} 5000 1");
    cluster.migrate_slot_of("{a}").finish();
    importer.check("GETBIT w:{a} 5000 => 1\nSETBIT w:{a} 6000 1 => !SPARSE");
}

/// Atomic migration streams the writes that arrive while it runs, and the target's guard must let them through.
#[test]
#[ignore = "needs atomic slot migration, from Redis 8.4 or Valkey 9; `make test-all` runs it"]
fn a_slot_migrates_atomically_into_a_stricter_node() {
    let (cluster, tag) = (Cluster::start(""), "{a}");
    let (source, target) = cluster.owner_and_other(tag);
    let (mut writer, mut importer) = (source.client(), target.client());
    importer.check("CONFIG SET sign.guard-rules w:*=1000+0");
    let slot = writer.int(&format!("CLUSTER KEYSLOT {tag}"));
    writer.check(&format!("CONFIG SET rdb-key-save-delay 300000\nSETBIT w:{tag} 0 1\nSET pad{tag} x"));
    start_atomic_migration(slot, source, target);
    let before = importer.stat("sign_intercepted_native");
    let mut written = 1;
    wait_until("the slot has moved", || {
        let accepted = writer.run(&format!("SETBIT w:{tag} {} 1", 5000 + written)) == "0";
        written += i64::from(accepted);
        !accepted
    });
    wait_until("the target serves it", || importer.run(&format!("EXISTS w:{tag}")) == "1");
    assert_eq!(importer.int(&format!("BITCOUNT w:{tag}")), written);
    assert!(importer.stat("sign_intercepted_native") > before, "no write was streamed");
}

#[test]
fn globs_match_exactly_as_keys_does() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(12));
    let mut client = server.client();
    let mut text = |alphabet: &[u8], lengths| -> Vec<u8> {
        (0..rng.usize(lengths)).map(|_| *rng.choice(alphabet).unwrap()).collect()
    };
    let mut names: Vec<_> = (0..60).map(|_| text(b"aabc-]^\\*[\xe9\0", 0..5)).collect();
    names.sort();
    names.dedup();
    names.iter().for_each(|name| _ = client.run_raw(&[b"SET", name, b""]));
    let mut matched = 0;
    for _ in 0..600 {
        let glob = text(b"aabc**?[[]]^-\\\xe9", 1..7);
        assert_eq!(
            client.run_raw(&[b"CONFIG", b"SET", b"sign.guard-rules", &[&glob[..], b"=1"].concat()]),
            "OK"
        );
        client.send(&redis::cmd("KEYS").arg(&glob).get_packed_command());
        let expected: Vec<Vec<u8>> = redis::from_redis_value(client.receive()).unwrap();
        matched += expected.len();
        for name in &names {
            let has_rule = !client.run_raw(&[b"SIGN.INSPECT", name]).contains("rule: nil");
            assert_eq!(
                has_rule,
                expected.contains(name),
                "{} on {}",
                glob.escape_ascii(),
                name.escape_ascii()
            );
        }
    }
    assert!(matched > 500);
}

#[test]
fn long_globs_with_many_stars_match_as_keys_does() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(21));
    let (mut client, mut outcomes) = (server.client(), [0; 2]);
    for _ in 0..600 {
        // The glob is the name with stars put in, so that one changed byte decides whether it matches.
        let mut name: Vec<u8> = (0..rng.usize(1..480)).map(|_| *rng.choice(b"aaab").unwrap()).collect();
        let mut glob = name.clone();
        for _ in 0..rng.usize(..12) {
            let at = rng.usize(..=glob.len());
            glob.splice(at..glob.len().min(at + rng.usize(..3)), *b"*");
        }
        let changed = rng.usize(..name.len());
        name[changed] = *rng.choice(b"ab").unwrap();
        let [name, glob] = [name, glob].map(|bytes| String::from_utf8(bytes).unwrap());
        client.check(&format!("FLUSHALL\nSET {name} x\nCONFIG SET sign.guard-rules {glob}=1"));
        let matches = !client.list(&format!("KEYS {glob}")).is_empty();
        let has_rule = !client.run(&format!("SIGN.INSPECT {name}")).contains("rule: nil");
        assert_eq!(has_rule, matches, "{glob} on {name}");
        outcomes[usize::from(matches)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
