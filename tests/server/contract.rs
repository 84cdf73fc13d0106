//! The rules that every command must follow. The list of commands comes from the module, so none can be left out.

use redis::Value;

use crate::support::{Client, Server, render};

/// A call of each command with all the keys that it can declare, which are the arguments that start with `k`.
const CALLS: &str = "
    sign.add k 2
    sign.del k 1
    sign.clear k FROM 1
    sign.get k 1
    sign.streak k 1
    sign.maxrun k
    sign.has30 k
    sign.hasrun k 1
    sign.count k
    sign.days k:2025
    sign.runs k:2025
    sign.calendar k:2025
    sign.stats k 1
    sign.checkin k:2025 2025-01-03 WALL kwall 1 RANK kboard ann WATERMARK 5 LEDGER kledger
    sign.makeup k:2025 2025-01-03 WITHIN 1 ON 2025-01-04 WALL kwall 1 RANK kboard ann WATERMARK 5 LEDGER kledger
    sign.freeze k:2025 1 2025-01-03 LEDGER kledger
    sign.claim k:2025 kclaims 1 2025-01-02
    sign.cohort 2 k k:2025 ALL
    sign.members 0 2 k k:2025 ANY
    sign.retention 2 k k:2025
    sign.lifecycle 2 k k:2025
    sign.actives 2 k k:2025 WINDOW 2
    sign.histogram 2 k k:2025 BY DAYS
    sign.cohortstore kdest 2 k k:2025 ANY
    sign.liteadd klite 1
    sign.liteget klite 1
    sign.litedel kpage 1
    sign.id knext kids ann REVERSE knames
    sign.inspect k
    sign.aclprobe k
    sign.guarded.setbit k 2 1
    sign.guarded.bitfield k SET u8 8 1
    sign.guarded.setrange k 2 x";
const DATA: &str = "FLUSHALL\nSETBIT k 1 1\nSETBIT k:2025 1 1\nSIGN.LITEADD kpage 1";

/// Each command's name, call and keys.
fn commands(client: &mut Client) -> Vec<(String, &'static str, Vec<&'static str>)> {
    let names = client.list("COMMAND LIST FILTERBY MODULE sign");
    let describe = |name: String| {
        let call = CALLS.lines().map(str::trim).find(|call| call.split(' ').next() == Some(&name));
        let call = call.unwrap_or_else(|| panic!("{name} needs a call here"));
        (name, call, call.split(' ').filter(|arg| arg.starts_with('k')).collect())
    };
    let commands: Vec<_> = names.into_iter().map(describe).collect();
    assert_eq!(commands.len(), CALLS.trim().lines().count(), "a call here is of no command");
    commands
}

#[test]
fn arity_keys_and_docs() {
    let server = Server::start("");
    let mut client = server.client();
    let manual = [include_str!("../../docs/commands.md"), include_str!("../../docs/guard.md")].concat();
    for (name, call, keys) in commands(&mut client) {
        let arity: i64 =
            client.list(&format!("COMMAND INFO {name}"))[0].split(", ").nth(1).unwrap().parse().unwrap();
        let too_few = call.split(' ').take(-arity as usize - 1).collect::<Vec<_>>().join(" ");
        client.check(&format!(
            "{too_few} => !ERR wrong number of arguments
             {call} NONSENSE NONSENSE => !ERR
             COMMAND GETKEYS {call} => [{}]",
            keys.join(", ")
        ));
        for field in ["summary: ", "since: ", "complexity: ", "type: key"] {
            client.check(&format!("COMMAND DOCS {name} => ~{field}"));
        }
        assert!(manual.contains(&format!("`{}", name.to_uppercase())), "the docs lack {name}");
    }
}

#[test]
fn each_key_is_checked_for_its_type_and_its_acl() {
    let server = Server::start("");
    let mut client = server.client();
    // SIGN.ACLPROBE opens no key.
    for (_, call, keys) in commands(&mut client).into_iter().filter(|command| command.0 != "sign.aclprobe") {
        for key in &keys {
            client.check(DATA);
            let others: String =
                keys.iter().filter(|other| other != &key).map(|other| format!(" ~{other}")).collect();
            server.user("app", &format!("+@all{others}")).check(&format!("{call} => !NOPERM"));
            client.check(&format!("DEL {key}\nXADD {key} 1-1 a b"));
            let digest = client.run("DEBUG DIGEST");
            client.check(&format!("{call} => !WRONGTYPE\nDEBUG DIGEST => {digest}"));
        }
    }
}

#[test]
fn flags_and_categories_match_what_the_command_does() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let mut client = primary.client();
    for (name, call, _) in commands(&mut client) {
        client.check(DATA);
        let before = client.run("DEBUG DIGEST");
        client.check(call);
        let writes = client.run("DEBUG DIGEST") != before;
        let unless =
            |is_refused: bool, code: &str| format!("{call} => {}", if is_refused { code } else { "~" });
        replica.assert_mirrors(&primary);
        replica.client().check(&unless(writes, "!READONLY"));
        client.check(&format!(
            "CONFIG SET maxmemory 1\n{}\nCONFIG SET maxmemory 0",
            unless(writes && !["sign.del", "sign.clear", "sign.litedel"].contains(&name.as_str()), "!OOM")
        ));
        primary.user("no-writes", "+@all -@write ~*").check(&unless(writes, "!NOPERM"));
        primary.user("careful", "+@all -@dangerous ~*").check(call);
        primary.user("named", &format!("+{name} +setbit +bitfield +setrange ~*")).check(call);
        if client.is_redis_7_0() {
            // Redis 7.0 puts a module's commands in no category, so no category allows them.
            primary.user("categories", "+@read +@write +@bitmap ~*").check(&unless(true, "!NOPERM"));
        } else {
            primary.user("reader", "+@read ~*").check(&unless(writes, "!NOPERM"));
            primary.user("writer", "+@write ~*").check(&unless(!writes, "!NOPERM"));
            primary.user("bitmaps", "+@bitmap +setrange ~*").check(call);
        }
    }
}

#[test]
fn resp2_gets_the_replies_of_resp3_with_maps_flat() {
    let server = Server::start("");
    for (_, call, _) in commands(&mut server.client()) {
        let [resp2, resp3] = [2, 3].map(|resp| {
            let mut client = server.client_speaking(resp);
            client.check(DATA);
            client.value(call)
        });
        let flat = match resp3 {
            Value::Map(pairs) => Value::Array(pairs.into_iter().flat_map(<[Value; 2]>::from).collect()),
            other => other,
        };
        assert!(resp2 == flat && !render(&flat).contains("(error)"), "{call}: {resp2:?}");
    }
}

/// Each timeline command with dates, and whether `<rules>` can change its result.
const TIMELINE_CALLS: [(&str, bool); 18] = [
    ("sign.add KEY 2025-01-09", false),
    ("sign.del KEY 2025-01-02", false),
    ("sign.clear KEY FROM 2025-01-02", false),
    ("sign.get KEY 2025-01-02", false),
    ("sign.count KEY", false),
    ("sign.days KEY", false),
    ("sign.streak KEY 2025-01-08", true),
    ("sign.maxrun KEY", true),
    ("sign.has30 KEY", true),
    ("sign.hasrun KEY 2", true),
    ("sign.runs KEY", true),
    ("sign.calendar KEY", true),
    ("sign.stats KEY 2025-01-08", true),
    ("sign.checkin KEY 2025-01-09", true),
    ("sign.claim KEY claims 1 2025-01-08", true),
    ("sign.claim KEY claims 1 BYCOUNT FROM 2025-01-01 TO 2025-01-08", false),
    ("sign.makeup KEY 2025-01-07 WITHIN 7 ON 2025-01-08", true),
    ("sign.freeze KEY 1 2025-01-08", true),
];

#[test]
fn one_list_of_clauses_serves_every_timeline_command() {
    let server = Server::start("");
    let mut client = server.client();
    for (name, ..) in commands(&mut client) {
        let takes_calendar = client.run(&format!("COMMAND DOCS {name}")).contains("token: SINCE");
        let is_listed = TIMELINE_CALLS.iter().any(|(call, _)| call.split(' ').next() == Some(&name));
        assert_eq!(takes_calendar, is_listed, "{name}");
    }
    let clock = "TZ Asia/Shanghai DAYSTART 04:00";
    let excuses = "GRACE SKIP 2025:skip EXCUSE 2025-01-03..2025-01-04 GAP 1";
    for (calendar, rules) in [
        ("LAYOUT %Y:* BASE 1", "REST SAT,SUN LEDGER ledger"),
        ("LAYOUT %Y:* ROW 5", "LEDGER ledger"),
        ("LAYOUT %Y:* ROW 5 ALONE", "PER MONTH ATLEAST 2"),
        ("SINCE 2024-12-30 BASE 1", "PER WEEK ATLEAST 2 WEEKSTART SUN LEDGER ledger"),
    ] {
        for (call, applies_rules) in TIMELINE_CALLS {
            let mut outcome = |setup: &str, rules: &str| {
                client.check(&format!("FLUSHALL\n{setup}\nSIGN.ADD 2025:u 2025-01-02 {calendar}"));
                let reply =
                    client.run(&format!("{} {clock} {calendar} {rules}", call.replace("KEY", "2025:u")));
                (reply, client.run("DEBUG DIGEST"))
            };
            let rules = format!("{excuses} {rules}");
            let refusal = match call.split(' ').next().unwrap() {
                "sign.claim" if calendar.contains("ALONE") => Some("ALONE is not supported"),
                "sign.makeup" | "sign.freeze" if !rules.contains("LEDGER") => Some("needs LEDGER"),
                "sign.freeze" if rules.contains("PER") => Some("not supported with PER"),
                _ => None,
            };
            let (reply, asked) = (outcome("", &rules).0, format!("{call} {calendar} {rules}"));
            assert!(
                refusal.map_or(!reply.starts_with("(error)"), |text| reply.contains(text)),
                "{asked}: {reply}"
            );
            if refusal.is_some() {
                continue;
            }
            let wrong_keys = "LPUSH 2025:skip x\nLPUSH ledger x";
            if !applies_rules {
                assert_eq!(outcome(wrong_keys, &rules), outcome(wrong_keys, ""), "{asked}");
                continue;
            }
            assert!(
                outcome("LPUSH 2025:skip x", &rules).0.contains("WRONGTYPE"),
                "{asked} reads no SKIP key"
            );
            if !rules.contains("PER") {
                assert!(outcome("LPUSH ledger x", &rules).0.contains("WRONGTYPE"), "{asked} reads no ledger");
            }
        }
    }
}

#[test]
fn an_ignored_rule_does_not_make_a_call_use_the_calendar() {
    let rules = "PER WEEK EXCUSE 2025-01-01 SKIP other:2020 GRACE LEDGER wall";
    Server::start("").client().check(&format!(
        "SIGN.ADD wall 400 {rules} => 1\nSIGN.GET wall 400 REST SUN => 1\nSIGN.COUNT wall {rules} => 1
         SIGN.DAYS wall OFFSETS {rules} => [400]\nSIGN.MAXRUN wall GRACE => 1\nSIGN.CLEAR wall TO 400 {rules} => 1
         SETBIT k:2025 400 1\nSIGN.COUNT k:2025 {rules} => 1\nSIGN.DEL k:2025 400 {rules} ALONE => 1"
    ));
}
