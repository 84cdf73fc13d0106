//! Loading, and what the server is told about the commands.

use crate::support::{Server, module_path, pack, render, wait_until};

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
    // After those failed loads, a real unload must still close the connections that hold a command of the module.
    queued.check("SIGN.GET k 1");
    assert_eq!(admin.unload(), queued.try_run("PING").is_none());
}

#[test]
fn a_failed_load_is_taken_back_where_an_unload_would_be_refused() {
    for config in ["rename-command CLIENT ''", "rename-command ACL ''", "io-threads 2"] {
        Server::without_module(config).client().check(&format!(
            "MODULE LOADEX {0:?} CONFIG sign.timzone UTC => !ERR\nMODULE LOAD {0:?} => OK\nSIGN.ADD k 1 => 1",
            module_path()
        ));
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
