//! A throw-away server process.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::{env, fs};

use super::{Client, wait_until};

/// The path of the module: `SIGN_MODULE`, or else that of a release build that this function makes.
pub fn module_path() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        env::var("SIGN_MODULE").unwrap_or_else(|_| {
            build("redis-sign", "release", &format!("libredis_sign{}", env::consts::DLL_SUFFIX))
        })
    });
    &PATH
}

/// The path of the tool: `SIGN_CLI`, or else that of a release build that this function makes.
pub fn tool_path() -> &'static str {
    static PATH: LazyLock<String> =
        LazyLock::new(|| env::var("SIGN_CLI").unwrap_or_else(|_| build("sign-cli", "release", "sign-cli")));
    &PATH
}

/// The line of configuration that loads the tests' own module, `tests/probe`.
pub fn load_probe() -> String {
    static PATH: LazyLock<String> =
        LazyLock::new(|| build("sign-probe", "debug", &format!("libsign_probe{}", env::consts::DLL_SUFFIX)));
    format!("loadmodule {:?}", *PATH)
}

/// Builds `package` into the folder `release` or `debug`, and returns the path of its `file` there.
fn build(package: &str, folder: &str, file: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package", package]).args((folder == "release").then_some("--release"));
    assert!(cargo.status().unwrap().success());
    format!("{}/../{folder}/{file}", env!("CARGO_TARGET_TMPDIR"))
}

/// Finds a free port. It is below the kernel's range for outgoing connections, so that none of them takes it first.
pub(super) fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| AtomicU16::new(fastrand::u16(..20_000)));
    let candidates = std::iter::repeat_with(|| 12_000 + NEXT.fetch_add(1, Relaxed) % 20_000);
    candidates
        .take(20_000)
        .find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
        .expect("no free port")
}

pub struct Server {
    pub port: u16,
    pub bus_port: u16,
    /// The TLS port, which is open only if the configuration has a `tls-cert-file`.
    pub tls_port: u16,
    dir: tempfile::TempDir,
    /// The command line that the server runs under, if any.
    wrapper: String,
    process: Option<Child>,
}

impl Server {
    /// Starts a server with the module, and `config` as further lines of its configuration file.
    pub fn start(config: &str) -> Self {
        Self::without_module(&format!("loadmodule {:?}\n{config}", module_path()))
    }

    /// Starts a primary as [`Self::start`] does, and a replica without the module that follows it.
    pub fn with_replica(config: &str) -> (Self, Self) {
        let (primary, replica) = (Self::start(config), Self::without_module(""));
        replica.follow(&primary);
        (primary, replica)
    }

    pub fn without_module(config: &str) -> Self {
        Self::try_start(config).unwrap_or_else(|log| panic!("the server did not start:\n{log}"))
    }

    /// Starts a server without the module. If it exits instead of answering, the error is its log.
    pub fn try_start(config: &str) -> Result<Self, String> {
        Self::try_start_under(&env::var("SERVER_WRAPPER").unwrap_or_default(), config)
    }

    /// Starts a Sentinel that watches nothing.
    pub fn sentinel() -> Self {
        Self::without_module("# sentinel")
    }

    /// Starts a server without the module, run by the command line `wrapper`.
    pub fn start_under(wrapper: &str) -> Self {
        Self::try_start_under(wrapper, "").unwrap()
    }

    fn try_start_under(wrapper: &str, config: &str) -> Result<Self, String> {
        let mut server = Self {
            port: free_port(),
            bus_port: free_port(),
            tls_port: free_port(),
            dir: tempfile::tempdir().unwrap(),
            wrapper: wrapper.into(),
            process: None,
        };
        server.configure(config);
        server.launch()?;
        Ok(server)
    }

    /// Replaces the configuration file.
    pub fn configure(&self, config: &str) {
        let config = config
            .replace("cluster-enabled yes", &format!("cluster-enabled yes\ncluster-port {}", self.bus_port))
            .replace("tls-cert-file", &format!("tls-port {}\ntls-cert-file", self.tls_port));
        let common = "bind 127.0.0.1\nsave \"\"\nrepl-diskless-sync-delay 0";
        // Servers before 7.0 don't know these two settings. A test starts one only to see the load fail.
        let commands = if config.contains("# before 7.0") {
            ""
        } else {
            "enable-module-command yes\nenable-debug-command yes"
        };
        fs::write(self.path("redis.conf"), format!("port {}\n{common}\n{commands}\n{config}\n", self.port))
            .unwrap();
    }

    fn launch(&mut self) -> Result<(), String> {
        let program = env::var("REDIS_SERVER").unwrap_or_else(|_| "redis-server".into());
        let mut words = self.wrapper.split_whitespace().chain([program.as_str()]);
        let log = fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).arg(self.path("redis.conf")).current_dir(self.dir.path()).stdin(Stdio::null());
        if fs::read_to_string(self.path("redis.conf")).unwrap().contains("# sentinel") {
            command.arg("--sentinel");
        }
        let spawned = command.stdout(log.try_clone().unwrap()).stderr(log).spawn();
        let process =
            self.process.insert(spawned.unwrap_or_else(|error| panic!("can't run {program}: {error}")));
        let (port, mut exited) = (self.port, false);
        wait_until("the server answers", || {
            exited = process.try_wait().unwrap().is_some();
            let ready =
                |mut client: Client| client.try_run("PING").is_some_and(|reply| !reply.contains("LOADING"));
            exited || Client::try_connect(port, 2).is_some_and(ready)
        });
        if exited {
            self.process = None;
            return Err(self.log());
        }
        Ok(())
    }

    /// Ends the server as `kill -9` does.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        self.launch().unwrap_or_else(|log| panic!("the server did not restart:\n{log}"));
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.path("log")).unwrap()).into_owned()
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// A RESP3 client.
    pub fn client(&self) -> Client {
        self.client_speaking(3)
    }

    pub fn client_speaking(&self, resp: u8) -> Client {
        Client::try_connect(self.port, resp).expect("the server is down")
    }

    /// A client logged in as a new user with these ACL rules.
    pub fn user(&self, name: &str, rules: &str) -> Client {
        let mut client = self.client();
        client.check(&format!("ACL SETUSER {name} reset on nopass {rules} => OK\nAUTH {name} any => OK"));
        client
    }

    pub fn follow(&self, primary: &Self) {
        let mut client = self.client();
        client.check(&format!("REPLICAOF 127.0.0.1 {} => OK", primary.port));
        wait_until("the replica is online", || client.info("master_link_status") == "up");
    }

    /// Waits for this replica to catch up, and checks that it holds exactly what `primary` does.
    #[track_caller]
    pub fn assert_mirrors(&self, primary: &Self) {
        let (mut ours, mut theirs) = (self.client(), primary.client());
        let written = theirs.stat("master_repl_offset");
        wait_until("the replica catches up", || ours.stat("master_repl_offset") >= written);
        assert_eq!(ours.run("DEBUG DIGEST"), theirs.run("DEBUG DIGEST"), "the replica differs");
    }

    /// Does [`Self::assert_mirrors`], and checks that both servers count the same sizes of keys. Only Redis 8 counts them.
    #[track_caller]
    pub fn assert_mirrors_key_sizes(&self, primary: &Self) {
        self.assert_mirrors(primary);
        let [ours, theirs] = [self, primary].map(|server| server.client().run("INFO keysizes"));
        assert!(ours.contains("_distrib_"), "this server doesn't count the sizes of keys");
        assert_eq!(ours, theirs);
    }
}

impl Drop for Server {
    /// Fails the test if the server died, or logged a caught panic or a report from valgrind.
    fn drop(&mut self) {
        let died = self.process.as_mut().is_some_and(|process| process.try_wait().unwrap().is_some());
        self.kill();
        let log = self.log();
        // The Makefile has valgrind begin every report, of whatever kind, with the last of these.
        let faults = [
            "panicked",
            "BUG REPORT",
            "== CRITICAL ==",
            "Invalid read",
            "Invalid write",
            "Invalid free",
            "uninitialised",
            "VALGRIND-ERROR",
        ];
        if died || faults.iter().any(|fault| log.contains(fault)) {
            eprintln!("{log}");
            assert!(std::thread::panicking(), "the server crashed or logged a fault");
        } else if std::thread::panicking() {
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "The log of port {} ends:\n{}",
                self.port,
                lines[lines.len().saturating_sub(20)..].join("\n")
            );
        }
    }
}
