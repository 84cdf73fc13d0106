//! `SIGN.CLEAR` and `SIGN.LITEDEL`.

use crate::dates::on_both_layouts;
use crate::support::random_calls::shown;
use crate::support::{ReplicationStream, Server};

#[test]
fn a_range_is_unsigned_only_inside_its_key() {
    on_both_layouts(
        &mut Server::start("").client(),
        "2025-12-01..2026-01-20",
        "SIGN.CLEAR KEY(2026-01-01) => !ERR needs FROM or TO
         SIGN.CLEAR KEY(2026-01-01) TZ UTC GRACE => !ERR needs FROM or TO
         SIGN.CLEAR KEY(2026-01-01) FROM 2025-12-31 => !ERR one call for each key
         SIGN.CLEAR KEY(2026-01-01) TO 2027-01-01 ALONE => !ERR one call for each key
         SIGN.CLEAR KEY(2026-01-01) FROM 2026-01-05 TO 2026-01-04 => !ERR swap them
         SIGN.CLEAR KEY(2026-01-01) TO 20260105 => !ERR write 2026-01-05
         SIGN.CLEAR KEY(2026-01-01) TO 202601 => !ERR write a whole date
         SIGN.CLEAR KEY(2026-01-01) TO 260105 => !ERR write a whole date
         SIGN.CLEAR KEY(2026-01-01) TO 2025 SINCE 2026-01-01 => !ERR write a whole date
         SIGN.ADD wall 1\nSIGN.CLEAR wall TO 2026 => 1
         SIGN.CLEAR KEY(2026-01-01) FROM 2026-01-03 TO 2026-01-10 => 8
         SIGN.CLEAR KEY(2026-01-01) FROM 2026-01-03 TO 2026-01-10 => 0
         SIGN.CLEAR KEY(2026-01-01) TO 2026-01-01 => 1
         SIGN.CLEAR KEY(2026-01-01) FROM 15 TO 5000 => 5
         SIGN.CALENDAR KEY(2026-01-01) FROM 2025-12-31 TO 2026-01-17 => S.S........SSSSS..
         STRLEN KEY(2026-01-01) => 3
         SIGN.CLEAR none:2026 FROM 2026-01-01 => 0\nEXISTS none:2026 => 0
         SIGN.CLEAR KEY(2026-01-01) FROM 2025-01-01 SINCE 2026-01-01 => !ERR before SINCE",
    );
}

#[test]
fn a_row_is_cleared_without_its_neighbours() {
    let server = Server::start("");
    let mut client = server.client();
    let mut page = vec![0xff; 14_000];
    client.set("p:202602", &page);
    client.check(
        "SIGN.CLEAR p:202602 FROM 0 => !ERR read it with ROW
         COPY p:202602 202602:p\nSIGN.CLEAR 202602:p FROM 0 => !ERR read it with ROW
         SIGN.CLEAR p:202602 FROM 2026-02-01 => !ERR read it with ROW
         SIGN.CLEAR p:202602 ROW 1 TO 28 => !ERR past the period's last day
         SIGN.CLEAR p:202602 ROW 1 FROM 2026-02-02 => 27
         SIGN.CLEAR p:202602 ROW 3499 TO 8 => 9",
    );
    page[4..8].copy_from_slice(&[0x80, 0, 0, 0x0f]);
    page[13_996..13_998].copy_from_slice(&[0, 0x7f]);
    assert!(client.get("p:202602") == page);
}

#[test]
fn only_the_bytes_that_change_are_replicated_and_the_ttl_stays() {
    let (server, replica) =
        (Server::start("proto-max-bulk-len 4mb"), Server::without_module("proto-max-bulk-len 1mb"));
    let mut client = server.client();
    client.check("SIGN.ADD k 1 EX 1000\nSIGN.ADD k 17\nSIGN.ADD k 23\nSIGN.ADD k 24\nSETBIT wall 20000000 1");
    replica.follow(&server);
    let mut stream = ReplicationStream::of(&server);
    client.check(
        "SIGN.CLEAR k FROM 2 TO 16 => 0\nSIGN.CLEAR k FROM 2 TO 22 => 1\nSIGN.CLEAR wall FROM 19999999 => 1",
    );
    let writes: Vec<_> = stream.take().iter().map(shown).collect();
    assert_eq!(writes, ["SELECT 0", r"SETRANGE k 2 \x01", r"SETRANGE wall 2500000 \x00"]);
    assert!(client.int("TTL k") > 0);
    replica.assert_mirrors(&server);
}

#[test]
fn a_lite_row_is_reset_even_if_it_is_damaged() {
    let (server, replica) = Server::with_replica("");
    let mut client = server.client();
    client.check(
        "SIGN.LITEDEL p 1 => 0\nEXISTS p => 0
         SIGN.LITEADD p 1 2025-01-01\nSIGN.LITEADD p 1 2025-01-02\nSIGN.LITEADD p 2 2025-01-02
         SIGN.LITEDEL p 1 => 1\nSIGN.LITEDEL p 1 => 0
         SIGN.LITEGET p 1 2025-01-02 => {signed: 0, streak: 0, has30: 0, capped: 0}
         SIGN.LITEGET p 2 2025-01-02 => {signed: 1, streak: 1, has30: 0, capped: 0}
         SETRANGE p 19 @\nSIGN.LITEADD p 1 2025-01-03 => !ERR reset the row with SIGN.LITEDEL
         SIGN.LITEDEL p 3 => 1\nSIGN.LITEADD p 1 2025-01-03 => {added: 1, streak: 1, has30: 0, capped: 0}
         SIGN.LITEDEL p 16000 => !ERR from 0 to 15999
         SIGN.CLEAR p FROM 0 => !ERR is a lite page
         SETBIT k 1 1\nSIGN.LITEDEL k 0 => !ERR not a lite page",
    );
    replica.assert_mirrors(&server);
}
