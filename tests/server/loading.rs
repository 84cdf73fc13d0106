//! Loading, unloading and what the server is told about the commands.

use crate::support::{Server, module_path, pack, render, wait_until};

#[test]
fn unload_and_load_again_starts_afresh() {
    let server = Server::without_module("");
    let mut client = server.client();
    for added in [1, 0, 0] {
        client.check(&format!(
            "MODULE LOAD {:?} => OK
             CONFIG GET sign.guard-slack => {{sign.guard-slack: 1048576}}
             CONFIG SET sign.guard-slack 7
             SIGN.ADD k 1 => {added}
             MODULE UNLOAD sign => OK
             SIGN.GET k 1 => !ERR unknown command",
            module_path()
        ));
    }
}

#[test]
fn unload_is_refused_while_an_acl_rule_would_crash_the_server() {
    let server = Server::start("");
    server.client().check(
        "ACL SETUSER app on nopass '(+sign.add ~*)'
         MODULE UNLOAD sign => !ERR
         ACL DELUSER app
         MODULE UNLOAD sign => OK
         ACL LIST",
    );
    // Valkey refuses by itself, before it asks the module.
    assert!(server.client().is_valkey() || server.log().contains("an ACL user has the rule '+sign.add'"));
}

#[test]
fn unload_closes_just_the_connections_that_would_crash_the_server() {
    let server = Server::start("");
    let [mut used, mut queued, mut moved_on, mut admin] = [(); 4].map(|()| server.client());
    used.check("SIGN.CHECKIN k 1");
    queued.check("MULTI\nSIGN.ADD k 2\nPING");
    moved_on.check("SIGN.GET k 1\nPING");
    admin.check("SIGN.GET k 1\nMULTI\nMODULE UNLOAD sign\nEXEC => [OK]");
    assert_eq!((used.try_run("SIGN.CHECKIN k 1"), queued.try_run("EXEC")), (None, None));
    moved_on.check("SIGN.GET k 1 => !ERR unknown command\nBITCOUNT k => 1\nCLIENT LIST");
}

#[test]
fn unload_closes_blocked_connections_only_where_the_server_looks_ahead() {
    let server = Server::start("");
    let (mut blocked, mut admin) = (server.client(), server.client());
    blocked.send(&[pack("BLPOP q 0"), pack("SIGN.GET k 1")].concat());
    wait_until("the client is blocked", || admin.stat("blocked_clients") == 1);
    admin.check("MODULE UNLOAD sign => OK\nLPUSH q 1");
    if admin.looks_ahead() {
        admin.check("LLEN q => 1");
    } else {
        assert_eq!(render(&blocked.receive()), "[q, 1]");
        assert!(render(&blocked.receive()).contains("unknown command"));
    }
}

#[test]
fn unload_closes_a_paused_call_of_the_module() {
    let server = Server::start("");
    let (mut paused, mut admin) = (server.client(), server.client());
    admin.check("CLIENT PAUSE 100000 WRITE");
    paused.send(&pack("SIGN.ADD k 1"));
    wait_until("the client is paused", || admin.stat("blocked_clients") == 1);
    admin.check("MODULE UNLOAD sign => OK\nCLIENT UNPAUSE\nDBSIZE => 0");
    assert_eq!(paused.try_run("PING"), None);
}

#[test]
fn a_failed_load_touches_nothing() {
    let server = Server::without_module("");
    let [mut blocked, mut queued, mut admin] = [(); 3].map(|()| server.client());
    blocked.send(&pack("BLPOP q 0"));
    queued.check("MULTI\nPING");
    wait_until("the client is blocked", || admin.stat("blocked_clients") == 1);
    for settings in ["sign.timzone UTC", "sign.timezone Mars", "sign.guard-rules *=1 CONFIG sign.slack 5"] {
        let load = format!("MODULE LOADEX {:?} CONFIG {settings}", module_path());
        admin.check(&format!(
            "{load} => !ERR\nMULTI\n{load}\nPING\nEXEC => ~PONG]
             SIGN.GET k 1 => !ERR unknown command\nCONFIG GET sign.* => {{}}\nSETBIT k 9999999 1"
        ));
    }
    let undone = format!("MULTI\nMODULE LOAD {:?}\nMODULE UNLOAD sign\nEXEC => [OK, OK]", module_path());
    admin.check(&undone);
    queued.check("EXEC => [PONG]");
    admin.check(&format!("LPUSH q 1\nMODULE LOAD {:?} => OK\nSIGN.GET k 9999999 => 1", module_path()));
    assert_eq!(render(&blocked.receive()), "[q, 1]");
    // What a real unload needs is not left out after these.
    queued.check("SIGN.GET k 1");
    admin.check("MODULE UNLOAD sign => OK");
    assert_eq!(queued.try_run("PING"), None);
}

#[test]
fn unload_is_refused_with_commands_behind_it() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("MULTI\nMODULE UNLOAD sign\nSIGN.ADD k 1\nEXEC => ~1]");
    assert!(server.log().contains("on its own"));
    // Valkey gives the module no way to see the pipeline. Redis 7 looks up each command only when its turn comes.
    if !client.is_valkey() {
        let replies = client.run_all(["MODULE UNLOAD sign", "SIGN.ADD k 2"].map(String::from));
        assert_eq!(replies[0] == "OK", replies[1].contains("unknown command"), "{replies:?}");
    }
}

#[test]
fn a_failed_load_says_why_and_can_be_repeated() {
    let server = Server::without_module("");
    server.client().check(&format!(
        "MODULE LOAD {0:?} guard-slack 5 => !ERR
         MODULE LOADEX {0:?} CONFIG sign.guard-slack -5 => !ERR
         MODULE LOADEX {0:?} CONFIG sign.guard-slack 5 => OK
         SIGN.ADD k 6 => !SPARSE",
        module_path()
    ));
    assert!(server.log().contains("takes no arguments"));
    server.client().check(&format!("MODULE LOAD {:?} => !ERR", module_path()));
    assert!(server.log().contains("loaded already"));
}

#[test]
fn an_evicting_policy_is_warned_about() {
    assert!(Server::start("maxmemory-policy allkeys-lru").log().contains("shortens streaks"));
    assert!(!Server::start("maxmemory-policy volatile-lru").log().contains("shortens streaks"));
}

#[test]
fn the_server_knows_keys_docs_and_categories() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "COMMAND GETKEYS SIGN.ADD k 1 WATERMARK next => [k]
         COMMAND DOCS SIGN.ADD => ~token: WATERMARK
         COMMAND INFO SIGN.ADD => ~denyoom",
    );
    server
        .user("narrow", "+@all %R~k")
        .check("SIGN.GET k 1 => 0\nSIGN.GET other 1 => !NOPERM\nSIGN.ADD k 1 => !NOPERM");
}

#[test]
fn a_user_without_the_write_category_writes_nothing() {
    let server = Server::start("sign.guard-rules w=5+0");
    let mut client = server.client();
    client.check("SET important text\nSETBIT w 1 1");
    let store = "SIGN.COHORTSTORE important 1 w ALL";
    for rules in ["+@all -@write ~*", "+@all -@write %R~w %W~important", "+@all -@write ~* (+@all ~mine)"] {
        server.user("app", rules).check(&format!(
            "ACL LOG RESET\n{store} => !NOPERM\nACL LOG => ~username: app\nSETBIT w 99 1 => !NOPERM
             EVAL 'return redis.pcall(unpack(ARGV)).err' 0 {store}\nSIGN.GET w 1 => 1"
        ));
    }
    client.check("GET important => text");
    for (bit, rules) in [
        "+sign.add",
        "+@all -setbit",
        "+@all -@write (+@all ~mine)",
        "+@all -@write +sign.add -sign.aclprobe",
    ]
    .iter()
    .enumerate()
    {
        server.user("app", &format!("~* {rules}")).check(&format!("SIGN.ADD mine {bit} => 1"));
    }
}

#[test]
#[ignore = "needs REDIS_SERVER to be a 6.2 server; `make test-all` runs it"]
fn redis_6_2_refuses_the_module_with_a_reason() {
    let log =
        Server::try_start(&format!("# before 7.0\nloadmodule {:?}", module_path())).err().expect("it loaded");
    assert!(log.contains("needs Redis 7.0 or later"), "{log}");
}
