//! Dense IDs.

use crate::support::{Server, at_once};

#[test]
fn the_id_map_format_is_pinned_and_replicated_natively() {
    let (primary, replica) = Server::with_replica("");
    primary.client().check(
        "SET n 8 EX 1000\nSIGN.ID n ids ann => 9\nSIGN.ID n ids REVERSE reverse names => 10\nSIGN.ID n ids ann REVERSE names => 9
         GET n => 10\nPERSIST n => 1\nHGETALL ids => {ann: 9, REVERSE: 10}\nHGETALL names => {10: REVERSE, 9: ann}
         COMMAND GETKEYS SIGN.ID n ids REVERSE REVERSE names => [n, ids, names]",
    );
    replica.assert_mirrors(&primary);
}

#[test]
fn an_id_that_could_repeat_is_refused_and_nothing_changes() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("HSET ids a 1 b 2 junk x\nHSET names 4 b\nSET low 2\nSET n 3\nSET top 9223372036854775807");
    let digest = client.run("DEBUG DIGEST");
    server.user("app", "+@all ~n ~ids").check("SIGN.ID n ids c REVERSE other => !NOPERM");
    client.check(&format!(
        "SIGN.ID low ids c => !ERR IDs would repeat\nSIGN.ID lost ids c => !ERR IDs would repeat\nSIGN.ID lost ids a => 1
         SIGN.ID n ids c REVERSE names => !ERR another name\nSIGN.ID n ids junk => !ERR holds no ID
         SIGN.ID top ids c => !ERR overflow\nSIGN.ID n ids c REVERSE ids => !ERR two purposes\nSIGN.ID x x c => !ERR two purposes
         SIGN.ID n low c => !WRONGTYPE\nSIGN.ID names ids c => !WRONGTYPE\nSIGN.ID n ids c REVERSE low => !WRONGTYPE
         SIGN.ID n lost b REVERSE names => !ERR users would be renumbered
         DEBUG DIGEST => {digest}
         SET n 4\nSIGN.ID n second c => 5\nSIGN.ID n second c REVERSE names => 5\nHGET names 5 => c"
    ));
}

#[test]
fn fifty_clients_get_one_id_for_each_name_with_no_holes() {
    let server = Server::start("");
    let answers = at_once(&server, 50, |_, client| {
        (0..100).map(|name| client.int(&format!("SIGN.ID n ids u{name}"))).collect::<Vec<_>>()
    });
    assert!(answers.iter().all(|ids| *ids == (1..=100).collect::<Vec<_>>()));
    server.client().check("GET n => 100\nHLEN ids => 100");
}
