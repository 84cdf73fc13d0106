//! Undeclared keys, such as a timeline's other periods, which the module must check itself: their types, ACLs, hash
//! tags and migration.

use crate::support::{Cluster, Server};

const OVER_NEW_YEAR: &str = "SIGN.ADD sign:{1001}:202512 2025-12-31\nSIGN.ADD sign:{1001}:202601 2026-01-01";
const STREAK: &str = "SIGN.STREAK sign:{1001}:202601 2026-01-01";

#[test]
fn an_undeclared_key_is_checked_only_when_the_answer_needs_it() {
    let server = Server::start("");
    server.client().check(
        "SIGN.ADD s:2026 2026-01-01\nSIGN.ADD s:2026 2026-01-03\nLPUSH s:2025 x\nLPUSH skip:2026 x
         SIGN.STREAK s:2026 2026-01-03 => 1
         SIGN.STREAK s:2026 2026-01-01 => !WRONGTYPE 's:2025'
         SIGN.STREAK s:2026 2026-01-03 SKIP skip:2026 => !WRONGTYPE 'skip:2026'
         DEL s:2025",
    );
    server.user("this-year", "+@all ~s:2026").check(
        r#"SIGN.STREAK s:2026 2026-01-03 => 1
           SIGN.STREAK s:2026 2026-01-01 => !NOPERM 's:2025'
           SIGN.COUNT s:2026 FROM 2025-06-01 => !NOPERM 's:2025'
           SIGN.STREAK s:2026 2026-01-01 ALONE => 1
           EVAL "return redis.call('SIGN.STREAK', KEYS[1], '2026-01-01')" 1 s:2026 => !NOPERM"#,
    );
    server
        .user("selectors", "'(+sign.streak ~s:2026)' '(+ttl ~s:*)'")
        .check("SIGN.STREAK s:2026 2026-01-01 => !NOPERM");
    server.user("reader", "+sign.streak %R~s:*").check("SIGN.STREAK s:2026 2026-01-01 => 1");
}

#[test]
fn a_goal_reads_another_period_only_for_a_week_that_it_needs() {
    let server = Server::start("");
    server.client().check("SIGN.ADD s:2026 2026-01-05\nSIGN.ADD s:2026 2026-01-19");
    server.user("this-year", "+@all ~s:2026").check(
        "SIGN.STREAK s:2026 2026-01-20 PER WEEK => 1
         SIGN.STREAK s:2026 2026-01-05 PER WEEK => !NOPERM 's:2025'
         SIGN.RUNS s:2026 PER WEEK COUNT 1 => [[2026-01-05, 2026-01-05, 1]]
         SIGN.RUNS s:2026 FROM 2025-12-31 => !NOPERM 's:2025'
         SIGN.CALENDAR s:2026 FROM 2025-12-31 => !NOPERM 's:2025'
         SIGN.COUNT s:2026 SKIP other:2026 => 2",
    );
}

#[test]
fn in_a_cluster_other_periods_need_a_hash_tag_on_every_day() {
    let cluster = Cluster::start("");
    cluster.client_for("sign:1001:202512").check("SIGN.ADD sign:1001:202512 2025-12-31 => 1");
    cluster.client_for("sign:1001:202601").check(
        "SIGN.ADD sign:1001:202601 2026-01-01 => 1
         SIGN.STREAK sign:1001:202601 2026-01-01 => !CROSSSLOT hash tag
         SIGN.STREAK sign:1001:202601 2026-01-20 => !CROSSSLOT hash tag
         SIGN.STREAK sign:1001:202601 2026-01-01 ALONE => 1
         SIGN.DAYS sign:1001:202601 => [2026-01-01]
         SIGN.RUNS sign:1001:202601 PER WEEK => [[2025-12-29, 2025-12-29, 1]]
         SIGN.CALENDAR sign:1001:202601 FROM 2025-12-01 => !CROSSSLOT
         SIGN.GET sign:1001:202601 2026-01-01 SKIP holidays:2026 => 1
         SIGN.COUNT sign:1001:202601 FROM 2025-12-01 => !CROSSSLOT",
    );
    cluster.client_for("{s:2026}").check("SIGN.STREAK {s:2026} 2026-05-05 LAYOUT {s:%Y} => !CROSSSLOT");
    cluster.client_for("{1001}").check(&format!(
        "{OVER_NEW_YEAR}\n{STREAK} => 2\n{STREAK} SKIP holidays:2026 => !CROSSSLOT\n{STREAK} SKIP freeze:{{1001}}:2026 => 2
         SIGN.ADD wall:{{1001}} 5 WATERMARK uid => !CROSSSLOT"
    ));
}

#[test]
fn a_half_migrated_streak_is_an_error_at_both_ends() {
    let cluster = Cluster::start("");
    cluster.client_for("{1001}").check(OVER_NEW_YEAR);
    let in_script = "EVAL \"return redis.call('SIGN.STREAK', KEYS[1], '2026-01-01')\" 1 sign:{1001}:202601";

    let migration = cluster.migrate_slot_of("{1001}");
    migration.source.client().check(&format!("{STREAK} => 2"));
    migration.move_key("sign:{1001}:202512");
    migration.source.client().check(&format!("{STREAK} => !TRYAGAIN\n{in_script} => !TRYAGAIN"));
    migration.finish();

    let migration = cluster.migrate_slot_of("{1001}");
    migration.move_key("sign:{1001}:202601");
    migration
        .target
        .client()
        .check(&format!("ASKING\n{STREAK} => !TRYAGAIN\nASKING\n{in_script} => !TRYAGAIN"));
    migration.finish();
    cluster.client_for("{1001}").check(&format!("{STREAK} => 2"));
}

#[test]
fn a_cluster_replica_reads_other_periods() {
    let cluster = Cluster::of(1, 1, "");
    cluster.nodes[0].client().check("SIGN.ADD sign:{1001}:202601 2026-01-01");
    cluster.nodes[1].assert_mirrors(&cluster.nodes[0]);
    cluster.nodes[1].client().check(&format!("READONLY\n{STREAK} => 1"));
}

#[test]
fn undeclared_keys_are_read_in_the_selected_database() {
    assert_undeclared_keys_are_checked_in_database_1("+@all ~s:*");
}

#[test]
#[ignore = "needs the ACL rule `db=` of Valkey 9.1; `make test-all` runs it"]
fn valkey_9_lets_a_user_who_is_limited_to_a_database_read_undeclared_keys_there() {
    assert_undeclared_keys_are_checked_in_database_1("+@all ~s:* db=0,1");
}

fn assert_undeclared_keys_are_checked_in_database_1(rules: &str) {
    let server = Server::start("");
    server.user("app", rules).check(
        "SELECT 1\nSIGN.ADD s:2024 2024-12-31\nSIGN.STREAK s:2025 2025-01-01 GRACE => 1
         SIGN.STREAK s:2025 2025-01-01 SKIP other:2025 => !NOPERM",
    );
}
