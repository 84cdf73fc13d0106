//! Programs and data from each released build keep working. `make test-compat` builds the releases and runs this.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use fastrand::Rng;
use redis::Value;

use crate::support::model::unix_seconds;
use crate::support::random_calls::{Vocabulary, Words, shown, store_values_of_every_kind};
use crate::support::{Client, ReplicationStream, Server, render};

const ROUNDS: usize = 30;
/// The calls that fill the released build in each round, and then those that both builds get.
const CALLS: usize = 1500;
const CONFIG: &str = "proto-max-bulk-len 1mb";

/// Words of the errors that now stand where a release gave a wrong result.
const CORRECTIONS: &[&str] = &["is a lite page", "is a packed wall"];
/// Words of the released errors whose calls a later build may accept. The last two name the packed walls of the random
/// calls, which were a wrong type before there were any.
const SYNTAX_ERRORS: &[&str] = &[
    "syntax error",
    "wrong number of arguments",
    "unknown time zone 'UT'",
    "'packed' is not a String",
    "'broken' is not a String",
];
/// The fields that a map has gained at its end since some release.
const ADDED_FIELDS: &[&str] = &["packed"];

/// The folder of each release.
fn releases() -> Vec<PathBuf> {
    let folder = PathBuf::from(env::var("SIGN_RELEASES").expect("run this with `make test-compat`"));
    let commits = include_str!("../releases.txt").lines().filter(|line| !line.starts_with('#'));
    let releases: Vec<_> = commits.map(|commit| folder.join(commit)).collect();
    assert!(!releases.is_empty());
    releases
}

fn start_released(release: &Path) -> Server {
    let module = release.join(format!("libredis_sign{}", env::consts::DLL_SUFFIX));
    Server::without_module(&format!("loadmodule {module:?}\n{CONFIG}"))
}

/// A call whose outcome doesn't depend on which server gets it a moment earlier.
fn repeatable_call(vocabulary: &Vocabulary, rng: &mut Rng) -> Words {
    let is_short_ttl = |pair: &[Vec<u8>]| pair[0] == b"EX" && pair[1].len() < 4;
    // A rule reads its counter on a timer, and other calls write to this one.
    let has_changing_rule = |words: &Words| shown(words).contains("=counter");
    std::iter::repeat_with(|| vocabulary.random_call(rng))
        .find(|words| !words.windows(2).any(is_short_ttl) && !has_changing_rule(words))
        .unwrap()
}

/// In any zone a day begins on a whole minute, which must not fall between the calls to the two builds.
fn let_a_new_minute_begin() {
    while !(1..57).contains(&(unix_seconds() % 60)) {
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn error_code(reply: &Value) -> Option<&str> {
    match reply {
        Value::ServerError(error) => Some(error.code()),
        _ => None,
    }
}

fn is_error_with(reply: &Value, phrases: &[&str]) -> bool {
    error_code(reply).is_some() && phrases.iter().any(|phrase| render(reply).contains(phrase))
}

/// `new` less any of `ADDED_FIELDS` that ends it, if `old` is shorter. A RESP2 client gets a map as a flat array.
fn without_added_fields(mut new: Value, old: &Value) -> Value {
    let is_added = |name: &Value| ADDED_FIELDS.contains(&render(name).as_str());
    match (&mut new, old) {
        (Value::Map(new), Value::Map(old)) if new.len() > old.len() => {
            _ = new.pop_if(|field| is_added(&field.0))
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() + 2 && is_added(&new[old.len()]) => {
            new.truncate(old.len())
        }
        _ => {}
    }
    new
}

/// Each server counts a TTL from its own reading of the clock.
fn is_same_write(old: &Words, new: &Words) -> bool {
    let expiry = |words: &Words| str::from_utf8(&words[2]).unwrap().parse::<i64>().unwrap();
    old == new || (old[0] == b"PEXPIREAT" && old[..2] == new[..2] && expiry(old).abs_diff(expiry(new)) < 3000)
}

struct Build {
    client: Client,
    stream: ReplicationStream,
}

impl Build {
    fn on(server: &Server, resp: u8) -> Self {
        Self { client: server.client_speaking(resp), stream: ReplicationStream::of(server) }
    }

    /// The reply, and what replicas get.
    fn run(&mut self, words: &Words) -> (Value, Vec<Words>) {
        (self.client.value_raw(words), self.stream.take())
    }

    /// Takes the settings and these keys from `other`.
    fn copy_from(&mut self, other: &mut Self, keys: &[Vec<u8>]) {
        for (name, value) in other.client.module_settings() {
            assert_eq!(self.client.run_raw(&[b"CONFIG", b"SET", name.as_bytes(), &value]), "OK");
        }
        for key in keys {
            self.client.run_raw(&[b"DEL", key]);
            if let Value::BulkString(dump) = other.client.value_raw(("DUMP", key)) {
                let expiry = other.client.run_raw(&[b"PEXPIRETIME", key]).replace("-1", "0");
                assert_eq!(
                    self.client.run_raw(&[b"RESTORE", key, expiry.as_bytes(), &dump, b"ABSTTL"]),
                    "OK"
                );
            }
        }
        // Both streams start with a SELECT.
        self.stream.take();
        other.stream.take();
    }
}

/// Sends one call to both builds, and gives the reply if they accepted it.
fn compare_call(old: &mut Build, new: &mut Build, words: &Words) -> Option<Value> {
    let_a_new_minute_begin();
    let ((old_reply, old_writes), (new_reply, new_writes)) = (old.run(words), new.run(words));
    if is_error_with(&new_reply, CORRECTIONS) || is_error_with(&old_reply, SYNTAX_ERRORS) {
        if error_code(&old_reply).is_none() || error_code(&new_reply).is_none() {
            new.copy_from(old, &words[1..]);
        }
        return None;
    }
    // The words of an error may change, but not its code.
    let is_same_reply = match error_code(&old_reply) {
        Some(code) => error_code(&new_reply) == Some(code),
        None => without_added_fields(new_reply.clone(), &old_reply) == old_reply,
    };
    assert!(is_same_reply, "{}\n  released: {old_reply:?}\n       now: {new_reply:?}", shown(words));
    let all_shown = |writes: &[Words]| writes.iter().map(shown).collect::<Vec<_>>();
    assert!(
        old_writes.len() == new_writes.len()
            && old_writes.iter().zip(&new_writes).all(|(old, new)| is_same_write(old, new)),
        "{} replicates differently\n  released: {:?}\n       now: {:?}",
        shown(words),
        all_shown(&old_writes),
        all_shown(&new_writes)
    );
    error_code(&old_reply).is_none().then_some(old_reply)
}

fn assert_same_data(old: &mut Build, new: &mut Build, when: &str) {
    assert_eq!(old.client.run("DEBUG DIGEST"), new.client.run("DEBUG DIGEST"), "the data differs {when}");
}

/// Fills the released build with random calls, and starts today's build on its RDB.
fn upgrade(released: &Server, vocabulary: &Vocabulary, rng: &mut Rng) -> Server {
    let mut client = released.client();
    store_values_of_every_kind(&mut client, rng);
    for _ in 0..CALLS {
        client.value_raw(repeatable_call(vocabulary, rng));
    }
    client.check("SAVE");
    let mut current = Server::start(CONFIG);
    fs::copy(released.path("dump.rdb"), current.path("dump.rdb")).unwrap();
    current.restart();
    current
}

#[test]
#[ignore = "needs the released builds; `make test-compat` runs it"]
fn released_data_opens_and_released_calls_do_the_same() {
    for release in releases() {
        let (released, mut rng) = (start_released(&release), Rng::with_seed(19));
        let vocabulary = Vocabulary::of(&mut released.client());
        let mut replies_seen = BTreeMap::<Vec<u8>, BTreeSet<String>>::new();
        for resp in [2, 3].repeat(ROUNDS / 2) {
            let current = upgrade(&released, &vocabulary, &mut rng);
            let (mut old, mut new) = (Build::on(&released, resp), Build::on(&current, resp));
            assert_same_data(&mut old, &mut new, "after loading the RDB");
            new.copy_from(&mut old, &[]);
            for _ in 0..CALLS {
                let words = repeatable_call(&vocabulary, &mut rng);
                let reply = compare_call(&mut old, &mut new, &words);
                replies_seen.entry(words[0].clone()).or_default().extend(reply.as_ref().map(render));
            }
            assert_same_data(&mut old, &mut new, "after the calls");
        }
        // Calls that were all refused, or all found nothing, would prove little.
        for command in vocabulary.commands() {
            let fewest = if command == "sign.claim" { 4 } else { 2 };
            assert!(
                replies_seen[command.as_bytes()].len() >= fewest,
                "{command} gave too few different replies"
            );
        }
    }
}

fn info_fields(client: &mut Client) -> BTreeSet<String> {
    client.run("INFO sign").lines().filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect()
}

fn make_targets(folder: &Path) -> BTreeSet<String> {
    let makefile = fs::read_to_string(folder.join("Makefile")).unwrap();
    let documented = makefile.lines().filter(|line| line.contains(" ## "));
    documented.filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect()
}

#[track_caller]
fn assert_all_kept<T: Ord + std::fmt::Debug>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
) {
    let (old, new) = (BTreeSet::from_iter(old), BTreeSet::from_iter(new));
    assert!(
        !old.is_empty() && old.is_subset(&new),
        "gone or changed: {:?}",
        old.difference(&new).collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs the released builds; `make test-compat` runs it"]
fn released_settings_info_fields_and_make_targets_remain() {
    for release in releases() {
        let (released, current) = (start_released(&release), Server::start(""));
        let (mut old, mut new) = (released.client(), current.client());
        assert_all_kept(old.module_settings(), new.module_settings());
        assert_all_kept(info_fields(&mut old), info_fields(&mut new));
        assert_all_kept(make_targets(&release), make_targets(Path::new(env!("CARGO_MANIFEST_DIR"))));
    }
}
