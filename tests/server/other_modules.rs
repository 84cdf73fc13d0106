//! Another module that writes keys from inside the `new` notification, which the server sends in the middle of a commit.

use crate::support::{Server, load_probe, script_of};

/// Creates the timeline, and then writes the wall and the board.
const CHECKIN: &str = "SIGN.CHECKIN timeline 0 WALL wall 9 RANK board ann WATERMARK 100";
const OLD_KEYS: &str = "SETBIT wall 3 1\nZADD board 0 ann";

/// After `setup`, has the other module run `writes` when the next key is created, and then checks the lines of `calls`.
fn check_with_writes_on_new(setup: &str, writes: &str, calls: &str) {
    let (primary, replica) = Server::with_replica(&load_probe());
    let script = script_of(writes);
    primary.client().check(&format!("{setup}\nPROBE.ONNEW \"{script}\"\n{calls}"));
    replica.assert_mirrors(&primary);
}

#[test]
fn a_commit_survives_the_deletion_of_its_later_keys() {
    let calls =
        format!("{CHECKIN} => ~added: 1\nGETBIT wall 3 => 0\nGETBIT wall 9 => 1\nZSCORE board ann => 1");
    check_with_writes_on_new(OLD_KEYS, "DEL wall board", &calls);
}

#[test]
fn a_commit_adds_to_later_keys_that_are_created_or_changed_meanwhile() {
    let calls =
        format!("{CHECKIN} => ~added: 1\nBITCOUNT wall => 2\nZSCORE board ann => 1\nZCARD board => 2");
    check_with_writes_on_new("ZADD board 0 ann", "SETBIT wall 800 1\nZADD board -5 ann 7 bob", &calls);
}

#[test]
fn a_score_that_is_raised_meanwhile_is_not_lowered() {
    let calls = format!("{CHECKIN} => ~added: 1\nZSCORE board ann => 9");
    check_with_writes_on_new(OLD_KEYS, "ZADD board 9 ann", &calls);
}

#[test]
fn a_later_key_that_changes_its_type_is_left_alone_and_named_in_the_error() {
    let calls = format!("{CHECKIN} => !WRONGTYPE 'wall'\nLRANGE wall 0 -1 => [x]\nZSCORE board ann => 1");
    check_with_writes_on_new(OLD_KEYS, "DEL wall\nRPUSH wall x", &calls);
}
