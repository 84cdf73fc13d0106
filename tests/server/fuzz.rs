//! Seeded random calls, built from the grammar in `COMMAND DOCS` and then damaged, on keys of every type.

use std::collections::BTreeMap;

use fastrand::Rng;
use redis::Value;

use crate::support::{Client, Server, effort, render, wait_until};

type Words = Vec<Vec<u8>>;

const KEYS: &str = "s:2024 s:2025 s:2025 s:202412 s:202501 s:2025:1 s:2025-10 s:1970 s:999912 p:2025 p:2024 p:202501 \
                    lite lite wall long int empty hash zset list set stream counter 签到:2025 none";
const DAYS: &str = "0 1 30 365 366 LAST TODAY yesterday 2025-01-01 2025-01-01 2025-01-02 2024-12-31 2025/1/31 1970-01-01 \
                    9999-12-31 @0 @1735689600 @999999999999 2025-01-01T00:00:00+14:00 1970-01-01T00:00 20250101 4294967296";
const NUMBERS: &str =
    "0 1 1 1 2 2 3 30 64 3499 15999 1048577 8388607 4294967295 999999999999999999 9223372036854775807 -1";
const ZONES: &str = "UTC Asia/Shanghai pacific/apia America/Santiago +14:00 -12 Mars";
const TIMES: &str = "00:00 03:00 23:59 24:00";

/// Likely values for an argument or a setting, by its name.
fn pool(name: &str) -> &'static str {
    match name {
        "key" | "wall" | "claims" | "counter" | "map" => KEYS,
        "day" | "date" => DAYS,
        "zone" | "sign.timezone" => ZONES,
        "hh:mm" | "sign.day-start" => TIMES,
        "pattern" => "*:%Y *:%Y%m s:%Y:%-m *%Y* * %Y%Y %",
        "weekdays" => "SAT,SUN mon MON,TUE,WED,THU,FRI,SAT SUN,SUN,",
        "number-or-counter" => "0 100 4294967296 counter int list none",
        "argument" => "0 1 1 9 SET SET GET u8 i64 #3 5000 8388607",
        "sign.guard-rules" => "wall=counter+5 s:*=366+0 *=list *=1000 [=1 x =",
        "sign.guard-native" => "reject log off",
        "sign.vector" => "auto portable",
        _ => NUMBERS,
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

fn generate(rng: &mut Rng, arguments: &[Argument], words: &mut Words) {
    let repeats = rng.usize(1..6);
    for argument in arguments {
        let is_day = argument.name == "day" && argument.token.is_none();
        let chance = if is_day || argument.flags.contains("multiple") { 90 } else { 15 };
        if argument.flags.contains("optional") && rng.u8(..100) >= chance {
            continue;
        }
        words.extend(argument.token.clone().map(Vec::from));
        match argument.kind.as_str() {
            "pure-token" => {}
            "block" => generate(rng, &argument.parts, words),
            "oneof" => {
                let choice = rng.usize(..argument.parts.len());
                generate(rng, &argument.parts[choice..=choice], words);
            }
            _ if argument.name == "numkeys" => words.push(repeats.to_string().into()),
            _ if argument.flags.contains("multiple") => {
                words.extend((0..repeats).map(|_| pick(rng, pool(&argument.name))))
            }
            _ => words.push(pick(rng, pool(&argument.name))),
        }
    }
}

/// Changes one word after the first `kept`.
fn damage(rng: &mut Rng, words: &mut Words, kept: usize) {
    let (at, other) = (rng.usize(kept..words.len()), rng.usize(kept..words.len()));
    let byte = rng.usize(..=words[at].len());
    match rng.u8(..6) {
        0 => _ = words.remove(at),
        1 => words.insert(at, words[other].clone()),
        2 => words.swap(at, other),
        3 => words[at].truncate(byte),
        4 => words[at].insert(byte, rng.u8(..)),
        _ => words[at] = words[at].repeat(rng.usize(2..40)),
    }
}

fn store_foreign_values(client: &mut Client, rng: &mut Rng) {
    client.check(
        "FLUSHALL\nSET int 123\nSET empty ''\nHSET hash 1 x 2 1:2025-01-01:1\nZADD zset inf 1 -inf 2\nLPUSH list x
         SADD set 1\nXADD stream 1-1 a b\nSET counter 9223372036854775806\nSIGN.LITEADD lite 1 2025-01-01",
    );
    for (key, size) in [
        ("s:2024", 46),
        ("s:2025", 47),
        ("s:202412", 4),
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

struct Fuzzer {
    client: Client,
    rng: Rng,
    commands: Vec<(String, Vec<Argument>)>,
    settings: Vec<String>,
    /// For each command, the calls served and refused.
    outcomes: BTreeMap<Vec<u8>, [usize; 2]>,
}

impl Fuzzer {
    fn call(&mut self) -> Words {
        let rng = &mut self.rng;
        let (mut words, kept) = if rng.u8(..100) == 0 {
            let setting = rng.choice(&self.settings).unwrap();
            (vec![b"CONFIG".into(), b"SET".into(), setting.clone().into(), pick(rng, pool(setting))], 3)
        } else {
            let (name, arguments) = rng.choice(&self.commands).unwrap();
            let native = name.strip_prefix("sign.guarded.").filter(|_| rng.bool());
            let mut words = vec![native.unwrap_or(name).into()];
            generate(rng, arguments, &mut words);
            (words, 1)
        };
        if rng.u8(..5) == 0 {
            damage(rng, &mut words, kept);
        }
        words
    }

    /// With `is_audited`, it also checks that each refused call changed nothing.
    fn run_batch(&mut self, is_audited: bool) {
        let calls: Vec<_> = (0..500).map(|_| self.call()).collect();
        let mut pipeline = redis::pipe();
        for words in &calls {
            pipeline.cmd(str::from_utf8(&words[0]).unwrap()).arg(&words[1..]);
            if is_audited {
                pipeline.cmd("INFO").arg("persistence");
            }
        }
        self.client.send(&pipeline.get_packed_pipeline());
        let mut last_changes = None;
        for mut words in calls {
            let reply = self.client.receive();
            let is_refused = matches!(reply, Value::ServerError(_));
            let shown = || words.join(&b' ').escape_ascii().to_string();
            assert!(!is_refused || !render(&reply).contains("internal error"), "{}", shown());
            if is_audited {
                let changes = render(&self.client.receive())
                    .lines()
                    .find(|line| line.starts_with("rdb_changes"))
                    .map(str::to_owned);
                assert!(!is_refused || last_changes.is_none() || changes == last_changes, "{}", shown());
                last_changes = changes;
            }
            self.outcomes.entry(words.swap_remove(0)).or_default()[usize::from(is_refused)] += 1;
        }
    }

    /// Gives the server's memory once the keys are gone.
    fn run(&mut self, calls: usize) -> i64 {
        for batch in 0..calls / 500 {
            if batch % 2 == 0 {
                self.client.check("CONFIG SET sign.timezone UTC");
                store_foreign_values(&mut self.client, &mut self.rng);
            }
            self.run_batch(batch % 10 == 0);
        }
        self.client.check("FLUSHALL");
        // Valkey frees flushed keys on another thread.
        wait_until("the keys are freed", || self.client.stat("lazyfree_pending_objects") == 0);
        self.client.stat("used_memory")
    }
}

#[test]
fn no_call_crashes_panics_or_leaks() {
    let server = Server::start("proto-max-bulk-len 1mb\nslowlog-log-slower-than -1\nlatency-tracking no");
    let mut client = server.client();
    let grammar = |name: String, client: &mut Client| {
        let arguments = arguments(field(&client.value(&format!("COMMAND DOCS {name}")), &name).unwrap());
        (name, arguments)
    };
    let (mut names, settings) =
        (client.list("COMMAND LIST FILTERBY MODULE sign"), client.value("CONFIG GET sign.*"));
    let mut settings: Vec<_> = settings.as_map_iter().unwrap().map(|(name, _)| render(name)).collect();
    names.sort();
    settings.sort();
    let commands = names.into_iter().map(|name| grammar(name, &mut client)).collect();
    let mut fuzzer =
        Fuzzer { client, rng: Rng::with_seed(18), commands, settings, outcomes: BTreeMap::new() };
    let (warm, after) = (fuzzer.run(20_000), fuzzer.run(effort(200_000, 10_000_000)));
    println!("used_memory went from {warm} to {after}");
    // Client buffers vary by about this much. The smallest leak in each call would be twelve times more.
    assert!(after - warm < 128 << 10, "memory grew from {warm} to {after}");
    assert_eq!(fuzzer.client.stat("sign_caught_panics"), 0);
    for (name, [served, refused]) in fuzzer.outcomes {
        assert!(served > 0 && refused > 0, "{}: {served} served, {refused} refused", name.escape_ascii());
    }
}
