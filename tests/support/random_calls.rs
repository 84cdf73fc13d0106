//! Seeded random calls, built from the grammar in `COMMAND DOCS` and then damaged, on keys of every type.

use std::collections::BTreeSet;

use fastrand::Rng;
use redis::Value;

use super::{Client, render};

/// A command and its arguments.
pub type Call = Vec<Vec<u8>>;

const KEYS: &str = "s:2024 s:2025 s:2025 s:202412 s:202501 s:2025:1 s:2025-10 s:1970 s:999912 p:2025 p:2024 p:202501 \
                    lite lite wall long int empty hash zset list set stream counter 签到:2025 none packed broken";
const DAYS: &str = "0 1 30 365 366 LAST TODAY yesterday 2025-01-01 2025-01-01 2025-01-02 2024-12-31 2025/1/31 1970-01-01 \
                    9999-12-31 @0 @1735689600 @999999999999 2025-01-01T00:00:00+14:00 1970-01-01T00:00 20250101 4294967296";
const NUMBERS: &str =
    "0 1 1 1 2 2 3 30 64 3499 15999 1048577 8388607 4294967295 999999999999999999 9223372036854775807 -1";
const ZONES: &str = "UTC Asia/Shanghai pacific/apia America/Santiago +14:00 -12 Mars";
const TIMES: &str = "00:00 03:00 23:59 24:00";

/// Likely values for an argument or a setting, by its name.
fn pool(name: &str) -> &'static str {
    match name {
        "key" | "wall" | "dest" | "claims" | "counter" | "map" => KEYS,
        "ledger" => "ledger ledger claims damaged hash list none",
        "day" | "date" | "today" => DAYS,
        "zone" | "sign.timezone" => ZONES,
        "hh:mm" | "sign.day-start" => TIMES,
        "pattern" => "*:%Y *:%Y%m s:%Y:%-m *%Y* * %Y%Y %",
        "weekdays" => "SAT,SUN mon MON,TUE,WED,THU,FRI,SAT SUN,SUN,",
        "rewards" => "1:every,2,3:once,2:month 1:every,2:every 2,2 , 0 32:month 7:weekly",
        "weekday" => "MON sun Thursday 1",
        "DAYS|STREAK" => "DAYS STREAK streak RUN",
        "sizes" | "lengths" => "1 1 2 1,1 2,1 1,2,2 0 1,",
        "DAY|WEEK|MONTH" => "WEEK WEEK month DAY",
        "dates" => {
            "2025-01-03 2024-12-25..2025-01-02,2025-01-05 1970-01-01..9999-12-31 2025-01-09..2025-01-01 TODAY ,"
        }
        "number-or-counter" => "0 100 4294967296 counter int list none",
        "argument" => "0 1 1 9 SET SET GET u8 i64 #3 5000 8388607",
        "sign.guard-rules" => "wall=counter+5 wall=top+5 s:*=366+0 *=list *=1000 [=1 x =",
        "sign.guard-native" => "reject log off",
        "sign.allow-eviction" => "yes no",
        "sign.scan-yield" => "auto always always",
        "sign.vector" => "auto portable",
        _ => NUMBERS,
    }
}

/// Values for an argument that fit those of the other arguments, as an application's do. With [`pool`] alone, few calls
/// would find a streak or a reward.
fn fitting_pool(name: &str, keyword: Option<&str>) -> &'static str {
    match (keyword, name) {
        (None, "key") => "s:2025 s:2025 s:202501 u:2025 u:202501 u:2025-1 p:2025 q:202501 lite",
        (Some("SKIP"), _) => "u:2025 u:202501 s:2025",
        (Some("WALL" | "AMONG" | "EXCEPT"), "key") | (_, "wall") => "wall long s:2025 u:2025 packed",
        (_, "dest") => "wall packed stored",
        (Some("RANK"), "key") => "board zset",
        (Some("REVERSE"), _) => "names",
        (_, "claims") => "claims",
        (_, "ledger") => "ledger ledger claims",
        (_, "today") => "2025-01-04 2025-01-07 2025-02-01",
        (_, "days") => "3 30",
        (_, "counter") => "next",
        (_, "map") => "ids",
        (Some("FROM" | "SINCE"), _) => "2024-11-15 2024-12-31 2025-01-01 2025-01-03",
        (_, "day") => {
            "2025-01-01 2025-01-02 2025-01-03 2025-01-04 2025-01-05 2025-01-06 2025-01-20 2025-01-31"
        }
        (_, "n" | "k" | "a" | "b" | "count" | "most") => "1 1 2 2 3",
        (_, "token") => "1 1 1 2",
        (_, "row" | "id" | "cursor" | "member" | "name") => "0 1 1 2 2 3",
        (_, "0|1") => "0 0 1",
        (_, "pattern") => "*:%Y *:%Y%m",
        (_, "zone") => "UTC Asia/Shanghai -12",
        (_, "hh:mm") => "00:00 03:00",
        (_, "dates") => "2025-01-03 2024-12-25..2025-01-02,2025-01-05",
        _ => pool(name),
    }
}

fn pick(rng: &mut Rng, pool: &str) -> Vec<u8> {
    rng.choice(pool.split(' ').collect::<Vec<_>>()).unwrap().into()
}

struct Argument {
    name: String,
    kind: String,
    token: Option<String>,
    flags: String,
    parts: Vec<Argument>,
}

fn field<'a>(map: &'a Value, name: &str) -> Option<&'a Value> {
    map.as_map_iter()?.find(|(key, _)| render(key) == name).map(|(_, value)| value)
}

fn arguments(doc: &Value) -> Vec<Argument> {
    let argument = |doc: &Value| {
        let text = |name| field(doc, name).map(render);
        let (name, kind, flags) =
            (text("name").unwrap(), text("type").unwrap(), text("flags").unwrap_or_default());
        Argument { name, kind, token: text("token"), flags, parts: arguments(doc) }
    };
    field(doc, "arguments").and_then(Value::as_sequence).unwrap_or_default().iter().map(argument).collect()
}

/// A function that gives the possible values of an argument, from its name and the keyword of its clause.
type Pool = fn(&str, Option<&str>) -> &'static str;

fn generate(rng: &mut Rng, pool: Pool, keyword: Option<&str>, arguments: &[Argument], call: &mut Call) {
    let repeats = rng.usize(1..6);
    for argument in arguments {
        let is_day = (argument.name == "day" && argument.token.is_none()) || argument.name == "today";
        let chance = match argument.name.as_str() {
            _ if is_day || argument.flags.contains("multiple") => 90,
            // A retry takes two calls with the same token.
            "token" => 60,
            _ => 15,
        };
        if argument.flags.contains("optional") && rng.u8(..100) >= chance {
            continue;
        }
        call.extend(argument.token.clone().map(Vec::from));
        let keyword = argument.token.as_deref().or(keyword);
        match argument.kind.as_str() {
            "pure-token" => {}
            "block" => generate(rng, pool, keyword, &argument.parts, call),
            "oneof" => {
                let choice = rng.usize(..argument.parts.len());
                generate(rng, pool, keyword, &argument.parts[choice..=choice], call);
            }
            _ if argument.name == "numkeys" => call.push(repeats.to_string().into()),
            _ if argument.flags.contains("multiple") => {
                call.extend((0..repeats).map(|_| pick(rng, pool(&argument.name, keyword))))
            }
            _ => call.push(pick(rng, pool(&argument.name, keyword))),
        }
    }
}

/// Adds, to some of the calls, arguments that the command needs to succeed and that chance would seldom supply.
fn help(rng: &mut Rng, pool: Pool, call: &mut Call) {
    let has = |call: &Call, keyword: &str| call.iter().any(|arg| arg == keyword.as_bytes());
    for end in ["FROM", "TO"] {
        if has(call, "BYCOUNT") && !has(call, end) && rng.u8(..5) > 0 {
            call.extend([end.into(), pick(rng, pool("day", Some(end)))]);
        }
    }
    if call[0].ends_with(b"bitfield") && rng.bool() {
        call.truncate(2);
        call.extend(["SET INCRBY", "u8 i64", "0 9 #3 5000 8388607", "0 1 9"].map(|pool| pick(rng, pool)));
    }
    // Use a lite page that no other command overwrites.
    if call[0].starts_with(b"sign.lite") && rng.bool() {
        call[1] = b"lite:intact".into();
    }
}

/// Damages one element of the call, but none of the first `kept`.
fn damage(rng: &mut Rng, call: &mut Call, kept: usize) {
    let (at, other) = (rng.usize(kept..call.len()), rng.usize(kept..call.len()));
    let byte = rng.usize(..=call[at].len());
    match rng.u8(..6) {
        0 => _ = call.remove(at),
        1 => call.insert(at, call[other].clone()),
        2 => call.swap(at, other),
        3 => call[at].truncate(byte),
        4 => call[at].insert(byte, rng.u8(..)),
        _ => call[at] = call[at].repeat(rng.usize(2..40)),
    }
}

/// Replaces the data with values of every type and size, under the names that the calls use.
pub fn store_values_of_every_kind(client: &mut Client, rng: &mut Rng) {
    client.check(
        "FLUSHALL\nSET top 5000\nSET int 123\nSET empty ''\nHSET hash 1 x 2 1:2025-01-01:1\nZADD zset inf 1 -inf 2\nLPUSH list x
         SADD set 1\nXADD stream 1-1 a b\nSET counter 9223372036854775806\nSIGN.LITEADD lite 1 2025-01-01
         HSET ledger cards 2 1:cards 9223372036854775807 freezes 1:3:386Q:2025-01-01 1:freezes 1:1000::1970-01-01
         HSET damaged freezes 1:3:386 makeups 1:386Q:2 gift 2 cards 1.5
         HSET packed sign:wall packed:1:20 0 aabb 19 zz\nHSET broken sign:wall packed:1:2 0 bbaa 1 x",
    );
    for (key, size) in [
        ("s:2024", 46),
        ("s:2025", 47),
        ("s:202412", 4),
        ("u:2025", 45),
        ("u:202501", 3),
        ("s:1970", 46),
        ("s:999912", 9),
        ("p:2025", 161_000),
        ("p:202501", 14_000),
        ("long", 300_000),
    ] {
        let mut bytes = vec![0xff; size];
        if rng.bool() {
            rng.fill(&mut bytes);
        }
        client.set(key, &bytes);
    }
}

/// The commands and settings of a loaded module.
pub struct Vocabulary {
    commands: Vec<(String, Vec<Argument>)>,
    settings: Vec<String>,
}

impl Vocabulary {
    pub fn of(client: &mut Client) -> Self {
        let mut names = client.list("COMMAND LIST FILTERBY MODULE sign");
        // The server lists them in a random order, which would defeat the seed.
        names.sort();
        let settings = client.module_settings().into_keys().collect();
        let with_arguments = |name: String| {
            let arguments = arguments(field(&client.value(&format!("COMMAND DOCS {name}")), &name).unwrap());
            (name, arguments)
        };
        Self { commands: names.into_iter().map(with_arguments).collect(), settings }
    }

    /// The keyword of every clause that any command has.
    pub fn keywords(&self) -> BTreeSet<Vec<u8>> {
        fn collect(arguments: &[Argument], keywords: &mut BTreeSet<Vec<u8>>) {
            for argument in arguments {
                keywords.extend(argument.token.clone().map(Vec::from));
                collect(&argument.parts, keywords);
            }
        }
        let mut keywords = BTreeSet::new();
        self.commands.iter().for_each(|(_, arguments)| collect(arguments, &mut keywords));
        keywords
    }

    /// Generates a call. One call in a hundred changes a setting, and one in five is damaged.
    pub fn random_call(&self, rng: &mut Rng) -> Call {
        let (mut call, kept) = if rng.u8(..100) == 0 {
            let setting = rng.choice(&self.settings).unwrap();
            (vec![b"CONFIG".into(), b"SET".into(), setting.clone().into(), pick(rng, pool(setting))], 3)
        } else {
            let (name, arguments) = rng.choice(&self.commands).unwrap();
            let native = name.strip_prefix("sign.guarded.").filter(|_| rng.bool());
            let mut call = vec![native.unwrap_or(name).into()];
            let values: Pool = if rng.bool() { fitting_pool } else { |name, _| pool(name) };
            generate(rng, values, None, arguments, &mut call);
            help(rng, values, &mut call);
            (call, 1)
        };
        if rng.u8(..5) == 0 {
            damage(rng, &mut call, kept);
        }
        call
    }
}

pub fn shown(call: &Call) -> String {
    call.join(&b' ').escape_ascii().to_string()
}
