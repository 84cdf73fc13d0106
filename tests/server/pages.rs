//! History pages. The model test of timelines runs on rows too.

use crate::support::Server;

#[test]
fn offsets_count_within_the_row_and_never_reach_a_neighbour() {
    let server = Server::start("sign.guard-rules p:*=1+0");
    let mut client = server.client();
    let mut page = vec![0xff; 14_000];
    page[4..8].fill(0);
    client.set("p:202502", &page);
    client.check(
        "SIGN.STREAK p:202502 LAST ROW 1 => 0
         SIGN.ADD p:202502 0 ROW 1 => 1\nSIGN.ADD p:202502 27 ROW 1 => 1\nSIGN.ADD p:202502 26 ROW 1 => 1
         SIGN.ADD p:202502 28 ROW 1 => !ERR which is offset 27
         SIGN.DEL p:202502 32 ROW 1 => 0\nSIGN.GET p:202502 32 ROW 1 => 0\nSIGN.STREAK p:202502 32 ROW 1 => 0
         SIGN.STREAK p:202502 0 ROW 1 => 1\nSIGN.STREAK p:202502 LAST ROW 1 => 2
         SIGN.MAXRUN p:202502 ROW 1 => 2\nSIGN.HAS30 p:202502 ROW 2 => 0\nSIGN.COUNT p:202502 FROM 1 TO 99 ROW 1 => 2
         SIGN.DAYS p:202502 OFFSETS ROW 1 => [0, 26, 27]\nSIGN.DAYS p:202502 FROM 27 ROW 1 => [2025-02-28]
         SIGN.DAYS p:202502 OFFSETS FROM 2025-02-28 ROW 1 => [27]
         SIGN.CHECKIN p:202502 25 ROW 1 => {added: 1, day: 25, streak: 3}
         SIGN.DEL p:202502 2025-02-27 ROW 1 => 1
         SIGN.ADD p:2025 0 ROW 3499 => 1\nSIGN.INSPECT p:2025 => ~sparse: 0",
    );
    page[4..8].copy_from_slice(&[0x80, 0, 0, 0x50]);
    assert!(client.get("p:202502") == page);
}

#[test]
fn pages_and_plain_timelines_are_never_mixed_up() {
    Server::start("").client().check(
        "SIGN.ADD p:2025 2025-01-01 ROW 7\nSIGN.ADD p:2024 2024-12-31\nSET p:2023 ''
         SIGN.GET p:2025 2025-01-01 => !ERR with ROW
         SIGN.ADD p:2025 2025-01-02 => !ERR with ROW
         SIGN.COUNT p:2024 FROM 2024-01-01 TO 2025-01-01 => !ERR 'p:2025' has the size of a page
         SIGN.STREAK s:2025 2025-01-01 SKIP p:2025 => !ERR 'p:2025' has the size of a page
         SIGN.STREAK p:2025 0 ROW 7 SKIP p:2025 => !ERR 'p:2025' has the size of a page
         SIGN.STREAK p:2025 2025-01-01 ROW 7 => !ERR 'p:2024' has 46
         SIGN.ADD p:2023 0 ROW 7 => !ERR 161000 bytes
         SIGN.ADD p:2025 0 ROW 3500 => !ERR from 0 to 3499
         SIGN.ADD p 0 ROW 1 => !ERR period
         SIGN.ADD p:2025 0 ROW 1 BASE 1 => !ERR BASE 1
         SIGN.ADD p TODAY ROW 1 SINCE 2020-01-01 => !ERR SINCE
         SIGN.ADD p:2025 0 ROW 1 WATERMARK 5 => !ERR no effect
         SIGN.DEL q:2025 0 ROW 1 => 0\nDBSIZE => 3\nBITCOUNT p:2025 => 1",
    );
}

#[test]
fn check_ins_and_claims_work_on_rows_across_periods() {
    Server::start("").client().check(
        "SIGN.CHECKIN p:2025 2025-01-01 ROW 7 WALL w 7 WATERMARK 9 RANK b 7 BYCOUNT => ~streak: 1
         SIGN.CHECKIN p:2025 2025-01-01 ROW 8 RANK b 8 BYCOUNT\nZSCORE b 8 => 1
         SIGN.CHECKIN p:2024 2024-12-31 ROW 7 => ~streak: 2
         SIGN.CLAIM p:2025 c 2 2025-01-01 ROW 8 => nil
         SIGN.CLAIM p:2025 c 1 2025-01-01 ROW 7 => 1
         SIGN.CLAIM p:2025 c 1 2025-01-01 ROW 8 TOKEN t => 1
         SIGN.CLAIM p:2025 c 1 2025-01-01 ROW 7 => 0
         HGETALL c => {7:1: 1:2025-01-01, 8:1: 1:2025-01-01:t}",
    );
}

#[test]
fn a_page_that_a_neighbour_makes_again_is_not_a_break() {
    Server::start("").client().check(
        "SIGN.ADD p:2024 2024-12-31 ROW 1\nSIGN.CLAIM p:2024 c 1 2024-12-31 ROW 1 => 1\nSIGN.ADD p:2025 2025-01-01 ROW 1
         DEL p:2024\nSIGN.ADD p:2024 2024-12-30 ROW 2
         SIGN.CLAIM p:2025 c 1 2025-01-01 ROW 1 => 0
         SIGN.ADD p:2025 2025-01-03 ROW 1\nSIGN.CLAIM p:2025 c 1 2025-01-03 ROW 1 => 1",
    );
}

#[test]
fn servers_without_the_module_hold_the_same_bytes_in_the_same_memory() {
    let (mut primary, replica) = Server::with_replica("appendonly yes\nappendfsync always");
    let mut client = primary.client();
    for row in [0, 1700, 3499] {
        client.check(&format!(
            "SIGN.ADD p:2025 2025-01-10 ROW {row} EX 9999\nSIGN.ADD p:202501 2025-01-10 ROW {row}
             SIGN.LITEADD lite {row} 2025-01-1{0}\nSIGN.LITEADD lite 15999 2025-01-1{0}",
            row / 1700
        ));
    }
    let year = client.get("p:2025");
    assert_eq!((year.len(), year[1], year[1700 * 46 + 1], year[3499 * 46 + 1]), (161_000, 0x40, 0x40, 0x40));
    let state = |server: &Server| {
        let sizes = [("p:2025", 163_840), ("p:202501", 14_336), ("lite", 16_384)].map(|(key, class)| {
            let size = server.client().int(&format!("MEMORY USAGE {key}"));
            assert!(size < class + 100, "{key} takes {size} bytes");
            size / 100
        });
        (sizes, server.client().run("DEBUG DIGEST"))
    };
    replica.assert_mirrors(&primary);
    let written = state(&primary);
    assert_eq!(state(&replica), written);
    primary.configure("appendonly yes");
    primary.restart();
    assert_eq!(state(&primary), written);
}
