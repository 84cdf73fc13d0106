//! `sign-cli`, timed as a whole program beside `redis-cli`.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{BufWriter, Write};

use crate::cohorts::{BYTES_OF_100_MILLION, walls_of};
use crate::cores::FIRST_CORE;
use crate::packed::random_wall;
use crate::report::{in_turns, median, milliseconds, row};
use crate::support::model::{Day, day, iso};
use crate::support::{Outcome, Server};
use crate::tables::on_each_back_end;

const ROWS: u64 = 5_000_000;
const TURNS: usize = 3;
const REDIS_CLI: &str = "redis-cli -u $URL";

/// The time of a script that must succeed.
fn seconds(server: &Server, script: &str) -> f64 {
    milliseconds(1, || _ = server.shell(script).expect(0, &[])) / 1e3
}

/// A kind of file, and the keys that it goes to.
#[derive(Clone, Copy, PartialEq)]
enum Table {
    /// `user,date`: 100,000 numbered users with 50 days each, in year keys.
    Plain,
    /// The rows of `Plain`, imported into daily walls as well.
    PlainWithWalls,
    /// Quoted UUIDs, instants in a zone, further columns and CRLF: 500,000 users with 10 days each, in month keys.
    Dump,
}

impl Table {
    fn layout(self) -> &'static str {
        match self {
            Self::Plain | Self::PlainWithWalls => "sign:{*}:%Y",
            Self::Dump => "sign:{*}:%Y%m",
        }
    }

    fn import_options(self) -> String {
        let reading = match self {
            Self::Plain => "",
            Self::PlainWithWalls => "--walls w:%Y-%m-%d",
            Self::Dump => "--date-column created_at --tz Asia/Shanghai",
        };
        format!("--url $URL --layout '{}' {reading}", self.layout())
    }

    /// The user and day of each row, ordered by day as in a real table. More rows mean more users, not more days.
    fn check_ins(self, rows: u64) -> impl Iterator<Item = (String, Day)> {
        let (first, users) = (day("2025-01-01"), rows / if self != Self::Dump { 50 } else { 10 });
        (0..rows).map(move |row| match (self, row % users, (row / users) as Day) {
            (Self::Plain | Self::PlainWithWalls, user, nth) => (user.to_string(), first + 7 * nth),
            (Self::Dump, user, nth) => (uuid(user), first + 6 * nth),
        })
    }

    fn write(self, rows: u64, file: impl Write) {
        let mut file = BufWriter::new(file);
        let header = if self != Self::Dump { "user,date\n" } else { "id,user_id,created_at,source\r\n" };
        file.write_all(header.as_bytes()).unwrap();
        for (id, (user, day)) in self.check_ins(rows).enumerate() {
            match self {
                Self::Plain | Self::PlainWithWalls => writeln!(file, "{user},{}", iso(day)),
                Self::Dump => write!(
                    file,
                    "{id},\"{user}\",{}T16:{:02}:{:02}Z,\"app, iOS\"\r\n",
                    iso(day - 1),
                    id / 60 % 60,
                    id % 60
                ),
            }
            .unwrap();
        }
    }

    /// Writes the commands that the tool sends for the table's rows, as input for `redis-cli --pipe`.
    fn write_commands(self, file: File) {
        let mut file = BufWriter::new(file);
        let mut add = |words: [&str; 4]| {
            file.write_all(&redis::cmd("SIGN.ADD").arg(&words).get_packed_command()).unwrap()
        };
        for (user, day) in self.check_ins(ROWS) {
            let date = iso(day);
            let key = self.layout().replace('*', &user).replace("%Y", &date[..4]).replace("%m", &date[5..7]);
            add([&key, &date, "LAYOUT", self.layout()]);
            if self == Self::PlainWithWalls {
                add([&format!("w:{date}"), &user, "WATERMARK", "100000000"]);
            }
        }
    }
}

fn uuid(user: u64) -> String {
    let hex = format!("{:032x}", fastrand::Rng::with_seed(user).u128(..));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

pub fn import_and_export() {
    for (name, table) in
        [("plain", Table::Plain), ("a dump", Table::Dump), ("with walls", Table::PlainWithWalls)]
    {
        let server = Server::start("");
        table.write(ROWS, File::create(server.path("in.csv")).unwrap());
        table.write_commands(File::create(server.path("in.resp")).unwrap());
        let digest = OnceCell::new();
        let into_empty_server = |script: String| {
            server.client().check("FLUSHALL");
            let (time, written) = (seconds(&server, &script), server.client().run("DEBUG DIGEST"));
            assert_eq!(*digest.get_or_init(|| written.clone()), written, "{script}");
            time
        };
        let (time, piped) = in_turns(
            TURNS,
            || into_empty_server(format!("$SIGN_CLI import {} in.csv", table.import_options())),
            || into_empty_server(format!("{REDIS_CLI} --pipe <in.resp")),
        );
        row(&format!("Import, {name}"), time, "s", ("`redis-cli --pipe`", piped));
        if table == Table::PlainWithWalls {
            continue;
        }
        let export = format!("sign-cli export --layout '{}' 2025 >out.csv", table.layout());
        let exported = median((0..TURNS).map(|_| seconds(&server, &export)).collect());
        seconds(&server, &format!("[ $(wc -l <out.csv) = {} ]", ROWS + 1));
        row(&format!("Export, {name}"), exported, "s", ("its import", time));
    }
}

/// The peak resident memory of the tool, in MB, while `feed` writes to its input.
fn peak_memory(server: &Server, arguments: &str, feed: impl FnOnce(&mut dyn Write)) -> f64 {
    let mut child =
        server.spawn(&format!("/usr/bin/time -f %M -o peak $SIGN_CLI {arguments} >/dev/null; cat peak"));
    feed(&mut child.stdin.take().unwrap());
    let kibibytes = Outcome::of(child).expect(0, &[]).out;
    kibibytes.trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn memory() {
    let [few, many] = [ROWS, 10 * ROWS].map(|rows| {
        let (server, table) = (Server::start(""), Table::Dump);
        let import = peak_memory(&server, &format!("import {} -", table.import_options()), |input| {
            table.write(rows, input)
        });
        let export =
            peak_memory(&server, &format!("export --url $URL --layout '{}'", table.layout()), |_| {});
        [import, export, peak_memory(&server, "audit --url $URL", |_| {})]
    });
    for ((job, few), many) in ["Import", "Export", "Audit"].into_iter().zip(few).zip(many) {
        row(&format!("{job}, 50 million rows"), many, "MB", ("5 million", few));
    }
    // Import and export remember how each user's number is padded, up to a limit. This many users pass that limit.
    let (server, options) = (Server::start(""), "--url $URL --layout 'sign:{*}:%Y'");
    let import = peak_memory(&server, &format!("import {options} -"), |input| {
        let mut input = BufWriter::new(input);
        (0..ROWS).for_each(|user| writeln!(input, "{user},2025-03-01").unwrap());
    });
    let export = peak_memory(&server, &format!("export {options}"), |_| {});
    for ((job, numbered), uuids) in [("Import", import), ("Export", export)].into_iter().zip(few) {
        row(&format!("{job}, 5 million numbered users"), numbered, "MB", ("5 million", uuids));
    }
}

pub fn report() {
    let server = Server::start(FIRST_CORE);
    let (mut client, last) = (server.client(), day("2025-03-31"));
    let name = |day: Day| format!("w:{}", iso(day).replace('-', ""));
    let in_range: Vec<_> = (last - 89..=last).map(name).collect();
    let mut walls = walls_of(BYTES_OF_100_MILLION, true);
    in_range.iter().for_each(|wall| client.set(wall, &walls.next().unwrap()));

    let measure = |what: &str, by: &str| {
        let (mut client, any) = (server.client(), format!("SIGN.COHORT 90 {} ANY", in_range.join(" ")));
        let report = format!(
            "sign-cli report --walls w:%Y%m%d --from {} --to {} --by {by} --format html",
            iso(last - 89),
            iso(last)
        );
        on_each_back_end(&server, |back_end| {
            let (time, baseline) = in_turns(
                TURNS,
                || seconds(&server, &report) * 1e3,
                || milliseconds(7, || client.check(&any)),
            );
            row(&format!("{what}, {back_end}"), time, "ms", ("ANY", baseline));
        });
    };
    measure("Report by week, no earlier walls", "week");
    measure("Report by day, no earlier walls", "day");
    // The 30-day actives also read the 29 walls before the range, and new users are told by all earlier walls.
    (last - 118..last - 89).for_each(|day| client.set(&name(day), &walls.next().unwrap()));
    measure("Report by week", "week");
    measure("Report by month", "month");
    measure("Report by day", "day");
    let mut rng = fastrand::Rng::with_seed(8);
    for wall in (last - 118..=last).map(name) {
        client.set(&wall, &random_wall(&mut rng, 100));
        client.check(&format!("SIGN.COHORTSTORE {wall} 1 {wall} ANY PACKED"));
    }
    measure("Report by week, packed, 1 in 100", "week");
}

/// Reports on years of walls of 2 million users. One command takes 4,096 walls, and the tool fetches more than that.
pub fn long_reports() {
    let server = Server::start(FIRST_CORE);
    let (mut client, last) = (server.client(), day("2025-03-31"));
    let (mut walls, mut stored) = (walls_of(BYTES_OF_100_MILLION / 50, true), 0);
    let mut time = |days: Day| {
        for day in last - days + 1..=last - stored {
            client.set(&format!("w:{}", iso(day)), &walls.next().unwrap());
        }
        stored = days;
        let report = format!(
            "sign-cli report --walls w:%Y-%m-%d --from {} --to {} --by month --format json",
            iso(last - days + 1),
            iso(last)
        );
        median((0..7).map(|_| seconds(&server, &report) * 1e3).collect())
    };
    for (shorter, longer) in [(1024, 1025), (4000, 4200)] {
        let (baseline, figure) = (time(shorter), time(longer));
        row(&format!("Report on {longer} days"), figure, "ms", (&format!("{shorter} days"), baseline));
    }
}

pub fn audit() {
    for (what, user) in [("numbered users", (|user| user.to_string()) as fn(u64) -> String), ("UUIDs", uuid)]
    {
        let server = Server::without_module("");
        let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(7));
        let sign = |number| format!("SETBIT sign:{{{}}}:2025 {} 1", user(number), rng.u32(..365));
        client.run_all((0..1_000_000).map(sign));
        let (time, baseline) = in_turns(
            TURNS,
            || seconds(&server, "sign-cli audit | grep 'sign:{\\*}:%Y  timelines: 1,000,000 keys'"),
            || seconds(&server, &format!("{REDIS_CLI} --memkeys >/dev/null")),
        );
        row(&format!("Audit, {what}"), time, "s", ("`redis-cli --memkeys`", baseline));
    }
}
