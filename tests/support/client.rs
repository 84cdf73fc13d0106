//! A client that shows replies as text, so that tests read as transcripts.

use std::collections::BTreeMap;
use std::time::Duration;

use redis::{Connection, Value};
use sign_model::walls::{Wall, as_packed};

pub struct Client(Connection);

/// A reply in the notation of the docs: `5`, `text`, `nil`, `[a, b]`, `{field: value}`, `(error) ERR ...`.
pub fn render(value: &Value) -> String {
    let join = |items: Vec<String>| items.join(", ");
    match value {
        Value::Nil => "nil".into(),
        Value::Okay => "OK".into(),
        Value::Int(number) => number.to_string(),
        Value::Double(number) => number.to_string(),
        Value::BulkString(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Value::SimpleString(text) | Value::VerbatimString { text, .. } => text.clone(),
        Value::Array(items) | Value::Set(items) | Value::Push { data: items, .. } => {
            format!("[{}]", join(items.iter().map(render).collect()))
        }
        Value::Map(pairs) => {
            format!(
                "{{{}}}",
                join(
                    pairs.iter().map(|(key, value)| format!("{}: {}", render(key), render(value))).collect()
                )
            )
        }
        Value::ServerError(error) => {
            format!("(error) {} {}", error.code(), error.details().unwrap_or_default())
        }
        other => panic!("unexpected reply {other:?}"),
    }
}

/// A Lua script that runs the commands in `lines`, one to a line. No argument may contain a space or a quote.
pub fn script_of(lines: &str) -> String {
    lines.lines().map(|line| format!("redis.call('{}') ", line.replace(' ', "', '"))).collect()
}

/// Encodes a command line, which is quoted as in a shell, in the wire format.
pub fn pack(line: &str) -> Vec<u8> {
    // `#` starts a BITFIELD offset, not a comment.
    let args = shlex::split(&line.replace(" #", " \\#")).unwrap_or_else(|| panic!("bad quoting in {line}"));
    redis::Cmd::new().arg(args).get_packed_command()
}

impl Client {
    pub fn try_connect(port: u16, resp: u8) -> Option<Self> {
        let connection = redis::Client::open(("127.0.0.1", port)).unwrap().get_connection().ok()?;
        connection.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        let mut client = Self(connection);
        if resp == 3 {
            client.try_run("HELLO 3")?;
        }
        Some(client)
    }

    /// Sends without waiting for the replies.
    pub fn send(&mut self, packed: &[u8]) {
        self.0.send_packed_command(packed).expect("the connection broke");
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.0.recv_response().expect("the connection broke")
    }

    /// Runs a command and returns its reply, or `None` if the connection broke.
    pub fn try_run(&mut self, line: &str) -> Option<String> {
        self.0.send_packed_command(&pack(line)).ok()?;
        self.0.recv_response().ok().as_ref().map(render)
    }

    #[track_caller]
    pub fn value(&mut self, line: &str) -> Value {
        self.send(&pack(line));
        self.receive()
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        render(&self.value(line))
    }

    /// Runs a command whose arguments are any bytes.
    #[track_caller]
    pub fn value_raw(&mut self, args: impl redis::ToRedisArgs) -> Value {
        self.send(&redis::Cmd::new().arg(args).get_packed_command());
        self.receive()
    }

    #[track_caller]
    pub fn run_raw(&mut self, args: &[&[u8]]) -> String {
        render(&self.value_raw(args))
    }

    #[track_caller]
    pub fn int(&mut self, line: &str) -> i64 {
        let reply = self.run(line);
        reply.parse().unwrap_or_else(|_| panic!("{line} gave {reply}"))
    }

    /// The items of an array reply.
    #[track_caller]
    pub fn list(&mut self, line: &str) -> Vec<String> {
        let reply = self.value(line);
        reply.as_sequence().unwrap_or_else(|| panic!("{line} gave {reply:?}")).iter().map(render).collect()
    }

    pub fn get(&mut self, key: &str) -> Vec<u8> {
        redis::cmd("GET").arg(key).query(&mut self.0).unwrap()
    }

    pub fn set(&mut self, key: &str, value: &[u8]) {
        assert_eq!(self.run_raw(&[b"SET", key.as_bytes(), value]), "OK");
    }

    /// The fields of a Hash.
    pub fn fields(&mut self, key: &str) -> BTreeMap<String, Vec<u8>> {
        redis::cmd("HGETALL").arg(key).query(&mut self.0).unwrap()
    }

    /// Writes a packed wall with native commands, in the encoding that the model gives.
    pub fn set_packed(&mut self, key: &str, wall: &Wall) {
        redis::pipe().del(key).cmd("HSET").arg(key).arg(as_packed(wall)).exec(&mut self.0).unwrap();
    }

    /// Runs Lua, for bulk work that would be slow over the wire.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> String {
        self.run_raw(&[b"EVAL", script.as_bytes(), b"0"])
    }

    /// Runs the lines as a pipeline.
    pub fn run_all(&mut self, lines: impl IntoIterator<Item = String>) -> Vec<String> {
        let lines: Vec<_> = lines.into_iter().collect();
        let mut replies = Vec::new();
        for batch in lines.chunks(1000) {
            self.send(&batch.iter().flat_map(|line| pack(line)).collect::<Vec<_>>());
            replies.extend(batch.iter().map(|_| render(&self.receive())));
        }
        replies
    }

    /// Runs each line of `command => reply`. The reply `!CODE text` stands for an error with that code which
    /// contains the text, and `~text` for a reply that contains it and is no error. A line without `=>` must not fail.
    #[track_caller]
    pub fn check(&mut self, transcript: &str) {
        for line in transcript.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (command, expected) = line.split_once(" => ").unwrap_or((line, "~"));
            self.expect(command, expected);
        }
    }

    /// Runs one command, checks its reply as [`Client::check`] does, and returns it.
    #[track_caller]
    pub fn expect(&mut self, command: &str, expected: &str) -> String {
        let reply = self.run(command);
        let matches = if let Some(error) = expected.strip_prefix('!') {
            let (code, text) = error.split_once(' ').unwrap_or((error, ""));
            reply.starts_with(&format!("(error) {code} ")) && reply.contains(text)
        } else if let Some(text) = expected.strip_prefix('~') {
            !reply.starts_with("(error)") && reply.contains(text)
        } else {
            reply == expected
        };
        assert!(matches, "{command}\n  expected: {expected}\n       got: {reply}");
        reply
    }

    /// A field of `INFO`; empty if there is none.
    pub fn info(&mut self, field: &str) -> String {
        let (info, prefix) = (self.run("INFO everything"), format!("{field}:"));
        info.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or_default().to_owned()
    }

    #[track_caller]
    pub fn stat(&mut self, field: &str) -> i64 {
        self.info(field).parse().unwrap_or_else(|_| panic!("INFO has no number {field}"))
    }

    pub fn module_settings(&mut self) -> BTreeMap<String, Vec<u8>> {
        redis::cmd("CONFIG").arg("GET").arg("sign.*").query(&mut self.0).unwrap()
    }

    /// A field of a command's line in `INFO commandstats`.
    #[track_caller]
    pub fn command_stat(&mut self, command: &str, field: &str) -> i64 {
        let (line, prefix) = (self.info(&format!("cmdstat_{command}")), format!("{field}="));
        let value = line.split(',').find_map(|pair| pair.strip_prefix(&prefix)?.parse().ok());
        value.unwrap_or_else(|| panic!("{command} has no number {field} in {line:?}"))
    }

    fn version(&mut self, field: &str) -> Option<(u32, u32)> {
        let version = self.info(field);
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        Some((numbers.next()??, numbers.next()??))
    }

    /// The server's major and minor version of Redis. Valkey reports 7.2.
    pub fn redis_version(&mut self) -> (u32, u32) {
        self.version("redis_version").unwrap()
    }

    pub fn valkey_version(&mut self) -> Option<(u32, u32)> {
        self.version("valkey_version")
    }

    pub fn is_valkey(&mut self) -> bool {
        self.valkey_version().is_some()
    }

    /// Whether this is a Redis that looks up the commands of a pipeline before it is their turn to run.
    pub fn looks_ahead(&mut self) -> bool {
        self.redis_version() >= (8, 0)
    }

    /// Runs `MODULE UNLOAD`, which must succeed on Redis and be refused on Valkey. Returns whether it succeeded.
    #[track_caller]
    pub fn unload(&mut self) -> bool {
        let is_possible = !self.is_valkey();
        self.check(&format!("MODULE UNLOAD sign => {}", if is_possible { "OK" } else { "!ERR" }));
        is_possible
    }

    /// Whether this is Redis 7.0, which can't give module commands ACL categories.
    pub fn is_redis_7_0(&mut self) -> bool {
        self.redis_version() == (7, 0)
    }
}
