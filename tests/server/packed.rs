//! Packed walls under the commands for one wall, and what happens when one is damaged.

use fastrand::Rng;

use crate::cohorts::members;
use crate::support::model::walls::{Wall, as_packed};
use crate::support::random_calls::shown;
use crate::support::{ReplicationStream, Server};

#[test]
fn the_format_is_pinned() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SETBIT w 0 1\nSETBIT w 258 1\nSETBIT w 786431 1");
    client.run_raw(&[b"SETRANGE", b"w", b"8192", &[0xff; 512]]);
    client.check("SIGN.COHORTSTORE w 1 w ANY PACKED => 4099");
    let expected = [
        ("0", vec![0x00, 0x00, 0x02, 0x01]),
        ("1", [&[0xff; 512][..], &[0; 7680]].concat()),
        ("11", vec![0xff, 0xff]),
        ("sign:wall", b"packed:1:12".into()),
    ];
    assert_eq!(client.fields("w"), expected.map(|(field, value)| (field.to_owned(), value)).into());
}

#[test]
fn single_users_come_and_go_across_4096_and_up_to_the_highest_id() {
    let (primary, replica) = Server::with_replica("");
    let (mut client, mut rng) = (primary.client(), Rng::with_seed(20));
    let mut wall: Wall = (0..4093).map(|user| 65_536 + 100 + user * 3).collect();
    client.set_packed("w", &wall);
    client.check("EXPIRE w 1000");
    let ids = [0, 65_535, 65_536, 65_537, 65_538, 65_600, 131_071, 131_072, 20_250_101, u32::MAX.into()];
    let mut container_sizes = std::collections::BTreeSet::new();
    for step in 0..400 {
        let id = *rng.choice(&ids).unwrap();
        let call = match rng.u8(..5) {
            0 | 1 => format!("SIGN.DEL w {id} => {}", u8::from(wall.remove(&id))),
            2 | 3 => format!("SIGN.ADD w {id} => {}", u8::from(wall.insert(id))),
            _ => {
                wall.insert(id);
                format!("SIGN.CHECKIN s {step} WALL w {id} WATERMARK 4294967295")
            }
        };
        client.check(&format!("{call}\nSIGN.GET w {id} => {}", u8::from(wall.contains(&id))));
        // The marker's count of ranges is never lowered, so it may differ from the model's.
        let [ours, expected] = [client.fields("w"), as_packed(&wall)].map(|mut fields| {
            fields.remove("sign:wall");
            fields
        });
        assert!(ours == expected, "after {call}");
        container_sizes.insert(ours["1"].len());
        if step % 40 == 0 {
            let (users, bytes) = (wall.len(), ours.values().map(Vec::len).sum::<usize>());
            client.check(&format!(
                "SIGN.COUNT w => {users}\nSIGN.INSPECT w => ~bytes: {bytes}, bits_set: {users},"
            ));
            assert!(members(&mut client, "1 w ANY COUNT 5000").iter().eq(&wall));
        }
    }
    assert!(container_sizes.contains(&8190) && container_sizes.contains(&8192));
    replica.assert_mirrors(&primary);
    assert_eq!(client.run("INFO keysizes"), replica.client().run("INFO keysizes"));
    assert!(client.int("TTL w") > 0);
}

#[test]
fn a_change_replicates_one_container_and_no_change_nothing() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SIGN.COHORTSTORE w 1 none ANY MISSINGOK PACKED => 0");
    let mut stream = ReplicationStream::of(&server);
    client.check("SIGN.ADD w 90465 => 1\nSIGN.ADD w 90465 => 0\nSIGN.DEL w 5 => 0\nSIGN.DEL w 90465 => 1");
    let sent: Vec<_> = stream.take().iter().map(shown).collect();
    assert_eq!(sent, ["SELECT 0", "HSET w sign:wall packed:1:2 1 aa", "HDEL w 1"]);
    client.check(
        "SIGN.COUNT w => 0\nSIGN.MAKEUP s:2025 2025-01-03 WITHIN 1 ON 2025-01-04 LEDGER l WALL w 7 WATERMARK 9 => ~added
         SIGN.MEMBERS 0 1 w ANY => [0, [7]]",
    );
}

#[test]
fn only_a_declared_watermark_applies() {
    Server::start("sign.guard-rules ruled=100+0").client().check(
        "HSET w sign:wall packed:1:0\nHSET ruled sign:wall packed:1:0
         SIGN.ADD w 4000000000 WATERMARK 5 => !SPARSE slack 1048576) in 'w'
         SIGN.ADD w 4000000000 => 1
         SIGN.ADD w 4294967296 => !ERR past 4294967295
         SIGN.GET w 4294967296 => !ERR past 4294967295
         SIGN.CHECKIN s 1 WALL w 4294967296 WATERMARK 5000000000 => !ERR past 4294967295
         SIGN.CHECKIN s 1 WALL w 5 => !ERR WALL needs WATERMARK
         SIGN.CHECKIN s 1 WALL ruled 101 => !SPARSE
         EXISTS s => 0
         SIGN.ADD ruled 100 => 1
         SIGN.INSPECT w => {bytes: 2, bits_set: 1, watermark: nil, limit: 4294967295, rule: nil, sparse: 0, packed: 1}
         SIGN.INSPECT w WATERMARK 5 => ~watermark: 5, limit: 1048581, rule: nil, sparse: 1
         SIGN.INSPECT ruled => ~limit: 100, rule: ruled=100+0, sparse: 0
         INFO sign => ~bytes_not_allocated:0",
    );
}

#[test]
fn other_commands_refuse_a_packed_wall_and_leave_it_whole() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SETBIT s:2025 0 1\nSIGN.COHORTSTORE w:2025 1 s:2025 ANY PACKED\nHSET plain a b");
    let digest = client.run("DEBUG DIGEST");
    let calls = "SETBIT w:2025 1 1\nSIGN.ADD w:2025 2025-01-02\nSIGN.ADD w:2025 1 ROW 0\nSIGN.GET w:2025 LAST
        SIGN.DEL w:2025 2025-01-01\nSIGN.CLEAR w:2025 FROM 0\nSIGN.COUNT w:2025 FROM 0\nSIGN.STREAK w:2025 0
        SIGN.MAXRUN w:2025\nSIGN.DAYS w:2025\nSIGN.STATS w:2025 0\nSIGN.CHECKIN w:2025 1\nSIGN.LITEADD w:2025 1
        SIGN.STREAK s:2025 2025-01-01 SKIP w:2025\nSIGN.STREAK s:2025 2025-01-01 LEDGER w:2025
        SIGN.FREEZE s:2025 1 2025-01-02 LEDGER w:2025\nSIGN.CHECKIN s:2025 2025-01-02 LEDGER w:2025
        SIGN.MAKEUP s:2025 2025-01-02 WITHIN 1 ON 2025-01-03 LEDGER w:2025 PER WEEK
        SIGN.CLAIM s:2025 w:2025 1 2025-01-01\nSIGN.ID next w:2025 ann\nSIGN.ID next ids ann REVERSE w:2025
        SIGN.ADD plain 1\nSIGN.GET plain 1\nSIGN.DEL plain 1\nSIGN.COUNT plain\nSIGN.INSPECT plain
        SIGN.CHECKIN s:2025 1 WALL plain 1 WATERMARK 5\nSIGN.COHORT 1 plain ANY\nSIGN.COHORTSTORE plain 1 s:2025 ANY";
    calls.lines().for_each(|call| client.check(&format!("{call} => !WRONGTYPE")));
    client.check(&format!(
        "DEBUG DIGEST => {digest}\nSIGN.ID next ids sign:wall => 1\nSIGN.ID next ids bob => 2"
    ));
}

#[test]
fn damage_that_is_read_is_an_error() {
    let server = Server::start("");
    let mut client = server.client();
    let too_long: Vec<_> = (0..4097u16).flat_map(u16::to_le_bytes).collect();
    let containers = [&b""[..], b"a", b"aab", b"aaaa", b"bbaa", &[0; 8192], &too_long];
    let markers = [
        ("packed:2:2", "unknown version"),
        ("packed:1:65537", "damaged"),
        ("packed:1:1", "damaged"),
        ("x", "damaged"),
    ];
    let damages = containers.map(|value| ("1", value, "container 1"));
    for (field, value, message) in
        damages.into_iter().chain(markers.map(|(marker, message)| ("sign:wall", marker.as_bytes(), message)))
    {
        client.check("FLUSHALL\nSETBIT long 70000 1\nHSET w sign:wall packed:1:2 0 aa 1 aa");
        client.run_raw(&[b"HSET", b"w", field.as_bytes(), value]);
        let digest = client.run("DEBUG DIGEST");
        let calls = "SIGN.GET w 70000\nSIGN.ADD w 70000\nSIGN.DEL w 70000\nSIGN.COUNT w\nSIGN.INSPECT w
            SIGN.CHECKIN s 1 WALL w 70000 WATERMARK 70000\nSIGN.COHORT 1 w ANY\nSIGN.MEMBERS 0 2 long w ALL
            SIGN.RETENTION 1 long AMONG 1 w\nSIGN.HISTOGRAM 1 long BY DAYS EXCEPT 1 w\nSIGN.COHORTSTORE w 1 w ANY";
        calls.lines().for_each(|call| client.check(&format!("{call} => !ERR {message}")));
        client.check(&format!("DEBUG DIGEST => {digest}"));
    }
    client.check(
        "DEL w\nHSET w sign:wall packed:1:65536 65535 bbaa\nSIGN.GET w 5 => 0\nSIGN.COHORT 1 w ANY => !ERR container 65535
         DEL w\nHSET w sign:wall packed:1:2 7 aa\nSIGN.COUNT w => !ERR account for\nSIGN.GET w 458752 => !ERR account for",
    );
}

#[test]
fn a_field_that_the_marker_does_not_account_for_is_never_dropped() {
    let server = Server::start("");
    let mut client = server.client();
    for (ranges, stray) in [(2, "7"), (100, "100"), (2, "note"), (100, "note"), (100, "07"), (100, "-1")] {
        client.check(&format!("DEL w\nHSET w sign:wall packed:1:{ranges} 0 aa {stray} aa"));
        let (digest, error) = (client.run("DEBUG DIGEST"), client.run("SIGN.COUNT w"));
        assert!(error.contains("account for"), "{error}");
        for call in
            ["COHORTSTORE w 1 w ANY PACKED", "COHORTSTORE w 1 w ANY", "COHORT 1 w ANY", "MEMBERS 0 1 w ANY"]
        {
            client.check(&format!("SIGN.{call} => {error}"));
        }
        client.check(&format!("DEBUG DIGEST => {digest}"));
    }
}

#[test]
fn sparse_walls_are_listed_in_one_page_however_high_their_ids() {
    let server = Server::start("hash-max-listpack-entries 8");
    let (mut client, mut rng) = (server.client(), Rng::with_seed(22));
    let walls =
        [1, 3, 40].map(|users| (0..users).map(|_| rng.u32(..).into()).chain([u32::MAX.into()]).collect());
    walls.iter().enumerate().for_each(|(index, wall)| client.set_packed(&format!("w{index}"), wall));
    let all: Vec<_> = walls.iter().flatten().copied().collect::<Wall>().into_iter().collect();
    client.check(&format!(
        "SIGN.MEMBERS 0 3 w0 w1 w2 ANY => [0, {all:?}]\nSIGN.HISTOGRAM 3 w0 w1 w2 BY DAYS => [44, 0, 1]
         SIGN.COUNT w2 => 41\nSIGN.DEL w0 4294967295 => 1\nSIGN.COHORT 2 w1 w2 ALL EXCEPT 1 w0 => 1"
    ));
    assert_eq!(members(&mut client, "3 w0 w1 w2 ANY COUNT 7"), all);
}
