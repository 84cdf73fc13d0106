//! Checks the layout of the HTML report in headless Chromium.

use std::fs;

use serde_json::Value;

use super::{coming_and_going, import, tool};
use crate::support::Server;

const HOSTILE_NAME: &str = "</code><script>document.title=1</script><img src=x>:%Y%m%d";

/// A page that loads `report.html` at the width of a phone and of a desktop, measures both, and replaces its own body
/// with the results as JSON.
const INSPECTOR: &str = r#"<iframe src="report.html" width="360"></iframe><iframe src="report.html" width="1200"></iframe>
<script>onload = () => document.body.textContent = "FOUND" + JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)], box = element => element.getBoundingClientRect();
  const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const labels = all("text");
  return {
    title: page.title,
    source: page.querySelector("code").textContent,
    foreign: all("script, img, link, iframe, [src], [href]").length,
    background: frame.contentWindow.getComputedStyle(page.body).backgroundColor,
    scrolls: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    charts: all("figure").filter(figure => figure.querySelector("figcaption") && figure.querySelectorAll(".axis-title").length == 2
      && box(figure.querySelector("svg")).height > 25).length,
    smallest: Math.min(...labels.map(label => box(label).height)),
    outside: labels.filter(label => box(label).left < box(label.closest("figure")).left || box(label).right > box(label.closest("figure")).right).map(label => label.textContent),
    overlapping: labels.filter(one => labels.some(other => one != other && overlap(box(one), box(other)))).map(label => label.textContent),
  };
})).replace(/</g, "\\u003c").replace(/>/g, "\\u003e") + "END"</script>"#;

fn inspect(server: &Server, flags: &str) -> Vec<Value> {
    fs::write(server.path("inspector.html"), INSPECTOR).unwrap();
    let script = format!(
        "[ $(id -u) != 0 ] || as_root=--no-sandbox
         chromium $as_root --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
           --user-data-dir=profile --allow-file-access-from-files --hide-scrollbars {flags} --dump-dom \"file://$PWD/inspector.html\""
    );
    let page = server.shell(&script).expect(0, &[]).out;
    let found = page
        .split_once("FOUND")
        .and_then(|(_, rest)| rest.split_once("END"))
        .unwrap_or_else(|| panic!("{page}"))
        .0;
    serde_json::from_str(found).unwrap()
}

#[test]
#[ignore = "needs Chromium; `make test-examples` runs it"]
fn examples_page_is_readable_on_a_phone_and_keeps_a_name_as_text() {
    let server = Server::start("");
    let walls = format!("--walls '{HOSTILE_NAME}'");
    import(
        &server,
        &format!("--layout 's:*:%Y' {walls}"),
        &coming_and_going(7, 0..400, "2023-12-01", "2025-12-31"),
    );
    server.client().check(&format!("DEL '{}' => 1", HOSTILE_NAME.replace("%Y%m%d", "20251210")));
    for (from, by) in [
        ("2025-12-02", "week"),
        ("2025-09-15", "week"),
        ("2024-01-01", "week"),
        ("2025-10-01", "day"),
        ("2024-01-01", "month"),
    ] {
        tool(
            &server,
            &format!("report {walls} --by {by} --from {from} --to 2025-12-31 --format html >report.html"),
        )
        .expect(0, &[]);
        for (flags, background) in [("", "rgb(245, 246, 248)"), ("--force-dark-mode", "rgb(16, 19, 24)")] {
            for found in inspect(&server, flags) {
                let expected = serde_json::json!({
                    "title": format!("Check-ins, {from} to 2025-12-31"), "source": HOSTILE_NAME, "foreign": 0,
                    "background": background, "scrolls": false, "charts": 8, "outside": [], "overlapping": [],
                });
                super::report::assert_holds(&found, &expected);
                assert!(found["smallest"].as_f64().unwrap() >= 10.0, "{found}");
            }
        }
    }
}
