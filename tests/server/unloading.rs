//! `MODULE UNLOAD` leaves no connection with a freed command, or else is refused. On Valkey it is always refused.

use crate::support::{Server, module_path, pack, render, wait_until};

#[test]
fn unload_and_load_again_starts_afresh() {
    let server = Server::start("");
    let mut client = server.client();
    for added in [1, 0, 0] {
        client.check(&format!("CONFIG SET sign.guard-slack 7\nSIGN.ADD k 1 => {added}"));
        if client.unload() {
            client.check(&format!(
                "SIGN.GET k 1 => !ERR unknown command\nMODULE LOAD {:?} => OK
                 CONFIG GET sign.guard-slack => {{sign.guard-slack: 1048576}}",
                module_path()
            ));
        }
    }
    assert_eq!(server.log().contains("restart the server without the module"), client.is_valkey());
}

#[test]
fn it_is_refused_while_an_acl_rule_would_crash_the_server() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("ACL SETUSER app on nopass '(+sign.add ~*)'\nMODULE UNLOAD sign => !ERR\nACL DELUSER app");
    client.unload();
    client.check("ACL LIST");
    // Valkey refuses by itself, before it asks the module.
    assert!(client.is_valkey() || server.log().contains("an ACL user has the rule '+sign.add'"));
}

#[test]
fn it_closes_just_the_connections_that_would_crash_the_server() {
    let server = Server::start("");
    let [mut used, mut queued, mut moved_on, mut admin] = [(); 4].map(|()| server.client());
    used.check("SIGN.CHECKIN k 1");
    queued.check("MULTI\nSIGN.ADD k 2\nPING");
    moved_on.check("SIGN.GET k 1\nPING");
    admin.check("SIGN.GET k 1");
    let is_unloaded = admin.unload();
    assert_eq!([used.try_run("PING").is_none(), queued.try_run("EXEC").is_none()], [is_unloaded; 2]);
    assert_eq!(moved_on.run("SIGN.GET k 1").contains("unknown command"), is_unloaded);
    moved_on.check("CLIENT LIST");
}

#[test]
fn it_closes_waiting_connections_only_where_the_server_looks_ahead() {
    for (wait, wake) in [("BLPOP q 0", "LPUSH q 1"), ("SET q 1", "CLIENT UNPAUSE")] {
        for is_just_woken in [true, false] {
            let server = Server::start("");
            let (mut waiting, mut admin) = (server.client(), server.client());
            if wake == "CLIENT UNPAUSE" {
                admin.check("CLIENT PAUSE 100000 WRITE");
            }
            waiting.send(&[pack(wait), pack("SIGN.GET k 1")].concat());
            wait_until("the client waits", || admin.stat("blocked_clients") == 1);
            if is_just_woken {
                admin.run_all([wake, "MODULE UNLOAD sign"].map(String::from));
            } else {
                admin.unload();
                admin.check(wake);
            }
            if admin.looks_ahead() {
                admin.check("SIGN.GET k 1 => !ERR unknown command\nINFO clients => ~connected_clients:1");
            } else {
                waiting.receive();
                assert_eq!(render(&waiting.receive()).contains("unknown command"), !admin.is_valkey());
            }
        }
    }
}

#[test]
fn it_closes_a_paused_call_of_the_module() {
    let server = Server::start("");
    let (mut paused, mut admin) = (server.client(), server.client());
    admin.check("CLIENT PAUSE 100000 WRITE");
    paused.send(&pack("SIGN.ADD k 1"));
    wait_until("the client is paused", || admin.stat("blocked_clients") == 1);
    let is_unloaded = admin.unload();
    admin.check("CLIENT UNPAUSE");
    assert_eq!(paused.try_run("PING").is_none(), is_unloaded);
    admin.check(&format!("DBSIZE => {}", u8::from(!is_unloaded)));
}

#[test]
fn it_is_refused_with_commands_behind_it() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("MULTI\nMODULE UNLOAD sign\nSIGN.ADD k 1\nEXEC => ~1]");
    assert!(client.is_valkey() || server.log().contains("on its own"));
    for unload in [&["MODULE UNLOAD sign"][..], &["MULTI", "MODULE UNLOAD sign", "EXEC"]] {
        let server = Server::start("");
        let mut client = server.client();
        let replies = client.run_all(unload.iter().chain(&["SIGN.ADD k 2"]).map(|&call| call.into()));
        // Redis 7 looks up each command only when its turn comes.
        let is_safe = !client.looks_ahead() && !client.is_valkey();
        assert_eq!(replies[unload.len()].contains("unknown command"), is_safe, "{replies:?}");
    }
}

#[test]
fn it_is_refused_where_the_module_cannot_see_the_connections_or_the_users() {
    for config in ["rename-command CLIENT ''", "rename-command ACL ''", "io-threads 2"] {
        let server = Server::start(config);
        let (mut queued, mut admin) = (server.client(), server.client());
        queued.check("MULTI\nSIGN.ADD k 1");
        // The I/O threads of Redis 7 look up no command, so an unload is safe there.
        if config == "io-threads 2" && !admin.looks_ahead() && admin.unload() {
            assert_eq!(queued.try_run("EXEC"), None);
            continue;
        }
        admin.check("MODULE UNLOAD sign => !ERR");
        queued.check("EXEC => [1]");
        assert!(server.log().contains("restart the server without the module"), "{config}");
    }
}
