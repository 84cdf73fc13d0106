//! The memory that each layout takes, and the speed of pages.

use crate::cpu::{CALLS, Case, nanoseconds};
use crate::report::row;
use crate::support::model::{History, day, iso};
use crate::support::{Client, Server};
use sign_core::formats::{history_page, lite_page};

/// What `load` adds to a new server: `used_memory` and RSS, in bytes.
fn growth(load: impl FnOnce(&mut Client)) -> (f64, f64) {
    let server = Server::start("");
    let mut client = server.client();
    let usage = |client: &mut Client| {
        // The server samples its RSS, and finishes resizing tables, in the background.
        std::thread::sleep(std::time::Duration::from_secs(2));
        (client.stat("used_memory") as f64, client.stat("used_memory_rss") as f64)
    };
    let before = usage(&mut client);
    load(&mut client);
    let after = usage(&mut client);
    (after.0 - before.0, after.1 - before.1)
}

/// Runs `body` in Lua for each `n` below `count`, and reports the memory for each of `users`.
fn per_user(what: &str, users: usize, count: usize, body: &str) {
    let (used, rss) =
        growth(|client| assert_eq!(client.eval(&format!("for n = 0, {count} - 1 do {body} end")), "nil"));
    row(what, used / users as f64, "B", ("RSS", rss / users as f64));
}

pub fn memory() {
    let months = |call: &str| format!("for m = 1, 12 do local month = ('%02d'):format(m) {call} end");
    let year_key = "for _, day in ipairs({'01-01', '07-01', '12-31'}) do
        redis.call('SIGN.ADD', 'sign:' .. 100000000 + n .. ':2025', '2025-' .. day) end";
    let month_keys = months(
        "for _, day in ipairs({'-01', '-28'}) do
         redis.call('SIGN.ADD', 'sign:' .. 100000000 + n .. ':2025' .. month, '2025-' .. month .. day) end",
    );
    per_user("Twelve month keys", 100_000, 100_000, &month_keys);
    per_user("A year key", 1_000_000, 1_000_000, year_key);
    for (what, years) in [("A key for life, after a year", 1), ("A key for life, for each of five years", 5)]
    {
        // A value gets spare room when it grows, so it has to grow as it would in use: by each new byte.
        let for_life = format!(
            "for day = 0, {years} * 365 - 1, 8 do redis.call('SIGN.ADD', 'sign:' .. 100000000 + n, day) end"
        );
        per_user(what, 100_000 * years, 100_000, &for_life);
    }
    let rows = history_page::ROWS;
    let year_page = &format!(
        "redis.call('SIGN.ADD', 'page:' .. math.floor(n / {rows}) .. ':2025', '2025-12-31', 'ROW', n % {rows})"
    );
    per_user("Year pages, 10 million users", 10_000_000, 10_000_000, year_page);
    let month_pages = months("redis.call('SIGN.ADD', 'page:' .. n .. ':2025' .. month, 27, 'ROW', n)");
    per_user("Month pages, 10 million users", 10_000_000, 10_000_000usize.div_ceil(rows), &month_pages);

    let sparse = |what, body: &str| per_user(what, 100_000, 100_000, &format!("local n = n * 100 {body}"));
    sparse("1 in 100 active: year pages", year_page);
    sparse("1 in 100 active: a day's wall", "redis.call('SETBIT', 'wall', n, 1)");
}

pub fn lite_billion() {
    const USERS: usize = 1_000_000_000;
    let (first, mut rng) = (day("2025-01-01"), fastrand::Rng::with_seed(5));
    let (used, rss) = growth(|client| {
        client.run_all(
            (0..USERS / lite_page::ROWS).map(|page| format!("SIGN.LITEADD lite:{page} 0 2024-12-01")),
        );
        client.check("DBSIZE => 62500");
        let mut sample: Vec<_> = (0..2000).map(|n| (n * 499_999 + 1, History::default())).collect();
        let place = |user: usize| format!("lite:{} {}", user / lite_page::ROWS, user % lite_page::ROWS);
        for today in first..first + 30 {
            let present = sample.iter_mut().filter(|_| rng.u8(..40) > 0);
            client.run_all(present.map(|(user, history)| {
                history.signed.insert(today);
                format!("SIGN.LITEADD {} {}", place(*user), iso(today))
            }));
        }
        for (user, history) in &sample {
            let streak = history.streak(first + 29).len();
            let expected = format!("streak: {streak}, has30: {}", u8::from(streak == 30));
            client.check(&format!("SIGN.LITEGET {} {} => ~{expected}", place(*user), iso(first + 29)));
        }
    });
    let mebibytes = |bytes: f64| bytes / f64::from(1 << 20);
    row("Lite pages, a billion users", mebibytes(used), "MiB", ("RSS", mebibytes(rss)));
}

pub fn calls() {
    const PAGES: usize = 100;
    let server = Server::start("");
    let first = day("2025-01-01");
    let user = |n: usize| n * 37 % history_page::ROWS;
    let fill = |template: &str, n: usize| {
        let line = template.replace("PAGE", &(n % PAGES).to_string()).replace("USER", &user(n).to_string());
        line.replace("DATE", &iso(first + 1 + (n / PAGES) as i64))
    };
    let setup = ["SIGN.LITEADD lite:PAGE USER 2025-01-01", "SIGN.ADD page:PAGE:2025 DATE ROW USER"];
    server.client().run_all(setup.iter().flat_map(|template| (0..CALLS).map(|n| fill(template, n))));
    let case = |template: &str| Case::new(&server, |n| fill(template, n));
    let [getbit, liteget, streak, setbit, ageing] = nanoseconds([
        case("GETBIT page:PAGE:2025 USER"),
        case("SIGN.LITEGET lite:PAGE USER 2025-01-02 GRACE"),
        case("SIGN.STREAK page:PAGE:2025 DATE ROW USER"),
        case("SETBIT wall:PAGE USER 1"),
        case("SIGN.LITEADD aged:PAGE USER DATE")
            .after(PAGES, |n| fill("DEL aged:PAGE\nSIGN.LITEADD aged:PAGE 0 2025-01-01", n)),
    ]);
    row("LITEGET", liteget, "ns", ("GETBIT", getbit));
    row("STREAK date ROW", streak, "ns", ("GETBIT", getbit));
    row("A lite page's first write of a day", ageing, "ns", ("SETBIT", setbit));
}
