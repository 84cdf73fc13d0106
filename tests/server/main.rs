//! The module on real servers. `REDIS_SERVER` names the server program; a missing one fails the tests.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod best_streak;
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
mod expiry;
mod faults;
mod fuzz;
mod guard;
mod ids;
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
mod packed;
mod pages;
mod reach;
mod rewards;
mod rules;
mod scans;
mod stored_data;
mod stores;
mod stores_disturbed;
mod subscriber;
mod threads;
mod timelines;
mod tool;
mod tutorial;
mod unloading;
mod workload;
