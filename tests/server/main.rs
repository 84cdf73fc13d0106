//! The module on real servers. `REDIS_SERVER` names the server program; a missing one fails the tests.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod archive;
mod checkin;
mod claim;
mod clients;
mod cohorts;
mod compat;
mod contract;
mod dates;
mod docs;
mod effects;
mod faults;
mod fuzz;
mod guard;
mod ids;
mod lite;
mod loading;
mod native;
mod neighbours;
mod offsets;
mod pages;
mod reach;
mod scans;
mod threads;
mod timelines;
mod workload;
