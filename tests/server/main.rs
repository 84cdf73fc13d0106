//! The module on real servers. `REDIS_SERVER` names the server program; a missing one fails the tests.
//!
//! A test that needs more than Redis 7.0 is marked `#[ignore]`, and must fail on a server that lacks the feature.
//! `make test-all` runs it on Redis 8.8 and on Valkey 9.1, or on just one if its name starts with `redis_8_` or `valkey_9_`.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod any_order;
mod best_streak;
mod button;
mod checkin;
mod claim;
mod clear;
mod clients;
mod cohorts;
mod contract;
mod dates;
mod docs;
mod durability;
mod effects;
mod expiring_keys;
mod expiry;
mod faults;
mod fuzz;
mod guard;
mod habit;
mod ids;
mod late_facts;
mod ledger;
mod ledger_keys;
mod lists;
mod lite;
mod loading;
mod monitoring;
mod native;
mod neighbours;
mod nightly;
mod offsets;
mod other_modules;
mod packed;
mod pages;
mod payouts;
mod rewards;
mod rules;
mod scans;
mod store_commit;
mod stored_data;
mod stores;
mod stores_disturbed;
mod stories;
mod subscriber;
mod threads;
mod timelines;
mod tool;
mod tutorial;
mod undeclared_keys;
mod unloading;
mod valgrind;
mod workload;
