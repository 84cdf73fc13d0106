//! The script for `redis_exporter` and the alert rules, from a real server's metrics to the alerts that they raise.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::json;

use crate::support::{Outcome, Server, WebServer};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/monitoring");
const RULES: &str = "sign.guard-rules \"sign:*=36600+0\"";

/// Each series of the script, with its value.
type Metrics = BTreeMap<String, f64>;

fn start_exporter(server: &Server) -> WebServer {
    WebServer::start(|port| {
        let mut exporter = Command::new("prometheus-redis-exporter");
        exporter.args(["--redis.addr", &server.url(), "--web.listen-address", &format!("127.0.0.1:{port}")]);
        exporter.args(["--script", &format!("{FOLDER}/sign.lua")]);
        exporter
    })
}

fn scrape(exporter: &WebServer) -> Metrics {
    let (_, page) = exporter.request("GET /metrics", "");
    let samples = page.lines().filter(|line| line.starts_with("redis_script_values"));
    let samples = samples.map(|line| line.rsplit_once(' ').unwrap());
    samples.map(|(series, value)| (series.to_owned(), value.parse().unwrap())).collect()
}

fn series(key: &str) -> String {
    format!("redis_script_values{{key=\"{key}\"}}")
}

/// Has `promtool` check that just the `expected` alerts fire, after 20 minutes of `before` and three of `after`.
#[track_caller]
fn assert_alerts(before: &Metrics, after: &Metrics, expected: &[&str]) {
    let history = |(series, old): (&String, &f64)| json!({ "series": series, "values": format!("{old}+0x19 {}+0x2", after[series]) });
    let firing = |alert: &&str| json!({ "labels": format!("{{alertname=\"{alert}\"}}"), "value": 1 });
    let test = json!({
        "rule_files": [format!("{FOLDER}/alerts.yml")],
        "tests": [{
            "interval": "1m",
            "input_series": before.iter().map(history).collect::<Vec<_>>(),
            "promql_expr_test": [{
                "expr": "count by (alertname) (ALERTS{alertstate=\"firing\"})",
                "eval_time": "22m",
                "exp_samples": expected.iter().map(firing).collect::<Vec<_>>(),
            }],
        }],
    });
    // promtool reads YAML, of which JSON is a subset.
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &test).unwrap();
    let promtool = Command::new("promtool").args(["test", "rules"]).arg(file.path()).output();
    Outcome::from(promtool.unwrap()).expect(0, &[]);
}

#[test]
#[ignore = "needs the exporter and promtool; `make test-examples` runs it"]
fn examples_raise_an_alert_for_each_refusal() {
    let server = Server::start(RULES);
    let (exporter, mut client) = (start_exporter(&server), server.client());
    let quiet = scrape(&exporter);
    assert_alerts(&quiet, &quiet, &[]);

    for (write, counter) in [
        ("SETBIT sign:1 4000000000 1", "sign_refused_native"),
        ("SIGN.ADD sign:1 4000000000", "sign_refused_rule"),
        ("SIGN.ADD other 4000000000 WATERMARK 5", "sign_refused_watermark"),
        ("SIGN.ADD other 4000000000", "sign_refused_learned"),
    ] {
        let before = scrape(&exporter);
        client.check(&format!("{write} => !SPARSE"));
        let after = scrape(&exporter);
        assert_eq!(after[&series(counter)], 1.0);
        assert_alerts(&before, &after, &["SignWriteRefused"]);
    }
    let refused = scrape(&exporter);
    assert_eq!(refused[&series("sign_bytes_not_allocated")], 4.0 * 500_000_001.0);
    // No alert may fire for old refusals, or when a restart resets the counters.
    assert_alerts(&refused, &refused, &[]);
    assert_alerts(&refused, &quiet, &[]);

    // No known call panics, so the test sets this metric itself.
    let mut panicked = quiet.clone();
    *panicked.get_mut(&series("sign_caught_panics")).unwrap() = 1.0;
    assert_alerts(&quiet, &panicked, &["SignPanicCaught"]);
}

#[test]
#[ignore = "needs the exporter and promtool; `make test-examples` runs it"]
fn examples_raise_an_alert_for_a_server_that_is_not_guarded() {
    let dry_run = Server::start(&format!("{RULES}\nsign.guard-native log"));
    let exporter = start_exporter(&dry_run);
    let before = scrape(&exporter);
    dry_run.client().check("SETBIT sign:1 100000 1 => 0");
    assert_alerts(&before, &scrape(&exporter), &["SignGuardOff", "SignWriteWouldBeRefused"]);

    for (server, alert) in
        [(Server::start(""), "SignGuardOff"), (Server::without_module(""), "SignModuleMissing")]
    {
        let metrics = scrape(&start_exporter(&server));
        assert_alerts(&metrics, &metrics, &[alert]);
    }
}
