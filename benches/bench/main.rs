//! Every speed and memory figure, each beside a baseline from the same run. Arguments pick sections by name.

#[path = "../../tests/support/mod.rs"]
mod support;

mod audiences;
mod busy;
mod button;
mod checkin;
mod cohorts;
mod cores;
mod cpu;
mod dates;
mod duckdb;
mod guard;
mod instructions;
mod ledger;
mod load;
mod long_values;
mod offsets;
mod packed;
mod pages;
mod report;
mod rules;
mod stores;
mod tables;
mod tool;
mod year;

const SECTIONS: &[(&str, fn())] = &[
    ("offsets", offsets::calls),
    ("best-streak", offsets::best_streaks),
    ("long-values", long_values::half_full),
    ("densities", long_values::densities),
    ("one-bit", long_values::one_bit),
    ("dates", dates::calls),
    ("rules", rules::calls),
    ("rule-limits", rules::limits),
    ("instructions", instructions::calls),
    ("guard", guard::costs),
    ("guard-names", guard::long_names),
    ("checkin", checkin::calls),
    ("checkin-load", || cores::on_second_core(load::latency)),
    ("checkin-rate", || cores::on_second_core(load::highest_rate)),
    ("button", button::calls),
    ("button-rate", || cores::on_second_core(load::highest_rate_of_buttons)),
    ("button-memory", button::memory),
    ("ledger", ledger::calls),
    ("ledger-history", ledger::histories),
    ("ledger-return", ledger::returns),
    ("ledger-memory", ledger::memory),
    ("cohorts", || cores::on_second_core(cohorts::hundred_million)),
    ("cohorts-busy", || cores::on_second_core(busy::scans)),
    ("cohorts-billion", || cores::on_second_core(cohorts::billion)),
    ("audiences", || cores::on_second_core(audiences::hundred_million)),
    ("tables", || cores::on_second_core(tables::hundred_million)),
    ("table-waits", || cores::on_second_core(tables::waits)),
    ("duckdb", duckdb::new_retention),
    ("stores", || cores::on_second_core(stores::stalls)),
    ("packed", || cores::on_second_core(packed::walls)),
    ("pages", pages::calls),
    ("memory", pages::memory),
    ("lite-billion", pages::lite_billion),
    ("tool-import", tool::import_and_export),
    ("tool-memory", tool::memory),
    ("tool-report", tool::report),
    ("tool-report-long", tool::long_reports),
    ("tool-audit", tool::audit),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names: Vec<_> = SECTIONS.iter().map(|section| section.0).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    let server = support::Server::start("");
    let backend = sign_core::bits::Backend::best().name();
    println!("\n## Server {}, {backend}", server.client().info("redis_version"));
    drop(server);
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            report::heading(name);
            run();
        }
    }
}
