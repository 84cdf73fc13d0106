//! Turns the options into a server's address and login, and connects to it.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, anyhow};
use redis::io::tcp::{TcpSettings, socket2::TcpKeepalive};
use redis::{
    Client, ClientTlsConfig, Cmd, Connection, ConnectionAddr, ConnectionInfo, FromRedisValue,
    IntoConnectionInfo, ProtocolVersion, RedisConnectionInfo, RedisError, RedisResult, TlsCertificates,
    Value, cmd,
};
use rustls::{AlertDescription, CertificateError};

use crate::options::{ServerOptions, usage};

/// The interval of TCP keepalives. They keep a firewall from dropping an idle connection, and detect a dropped one.
const KEEPALIVE: Duration = Duration::from_secs(15);

/// The address, the login and the TLS settings of one server.
#[derive(Clone)]
pub struct Address {
    info: ConnectionInfo,
    /// `None` for a connection without TLS.
    certificates: Option<TlsCertificates>,
    /// How long to wait for a reply: the value of `--timeout`.
    pub timeout: Duration,
}

impl Address {
    /// Reads the options and `REDISCLI_AUTH`. No error repeats the URL, which may hold a password.
    pub fn of(options: &ServerOptions) -> Result<Self> {
        let wrong_url =
            || usage!("--url must be like redis://user:password@host:6379/0, rediss://host or unix:///path");
        let mut url = redis::parse_redis_url(&options.url).ok_or_else(wrong_url)?;
        let is_tls = ["rediss", "valkeys"].contains(&url.scheme());
        // The `redis` crate ignores the query of a TCP URL, so `?db=1` would write to database 0.
        if url.query().is_some() && !url.scheme().ends_with("unix") {
            return Err(usage!(
                "--url takes nothing after a ?; write the database number as in redis://host:6379/1"
            ));
        }
        if !is_tls && (options.insecure || options.cacert.is_some() || options.cert.is_some()) {
            return Err(usage!("--cacert, --cert and --insecure need a --url that starts with rediss://"));
        }
        if options.insecure {
            url.set_fragment(Some("insecure"));
        }
        let info = url.into_connection_info().map_err(|_| wrong_url())?;
        let mut login = info
            .redis_settings()
            .clone()
            .set_protocol(ProtocolVersion::RESP2)
            .set_lib_name("sign-cli", env!("CARGO_PKG_VERSION"));
        if let (None, Ok(password)) = (login.password(), env::var("REDISCLI_AUTH"))
            && !password.is_empty()
        {
            login = login.set_password(password);
        }
        let certificates = is_tls.then(|| certificates(options)).transpose()?;
        let keepalive = TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE);
        let info =
            info.set_redis_settings(login).set_tcp_settings(TcpSettings::default().set_keepalive(keepalive));
        Ok(Self { info, certificates, timeout: Duration::from_secs(options.timeout) })
    }

    /// The address of another node of the same cluster, with the same login. An empty `host`, which a node gives if it
    /// doesn't know its own, means the host of this address.
    pub fn of_other_node(&self, host: &str, port: u16) -> Self {
        let mut endpoint = self.endpoint().clone();
        match &mut endpoint {
            ConnectionAddr::Tcp(old_host, old_port)
            | ConnectionAddr::TcpTls { host: old_host, port: old_port, .. } => {
                *old_port = port;
                if !host.is_empty() {
                    *old_host = host.to_owned();
                }
            }
            socket_file => {
                *socket_file =
                    ConnectionAddr::Tcp(if host.is_empty() { "localhost" } else { host }.into(), port)
            }
        }
        Self { info: self.info.clone().set_addr(endpoint), ..self.clone() }
    }

    /// The host and the port, or the socket file.
    pub fn endpoint(&self) -> &ConnectionAddr {
        self.info.addr()
    }

    /// Connects, logs in, and asks the server what it is.
    pub fn connect(&self) -> Result<(Connection, Hello)> {
        let mut connection = self.open(self.info.clone()).map_err(|error| self.cannot_connect(&error))?;
        let mut optional = |call: &Cmd| match call.query::<Value>(&mut connection) {
            Err(error) if error.is_timeout() => Err(self.timeout_error()),
            reply => Ok(reply.ok()),
        };
        // No ACL can forbid HELLO, but servers before 6.0 lack it.
        let hello = optional(cmd("HELLO").arg(2))?.as_ref().map(Hello::parse).unwrap_or_default();
        if hello.is_sentinel() {
            return Err(sentinel());
        }
        // Without this, reading every key would make them all look recently used. Servers before 7.2 lack it.
        optional(cmd("CLIENT").arg("NO-TOUCH").arg("ON"))?;
        // From here on, `Replies` enforces the timeout.
        connection.set_read_timeout(None)?;
        Ok((connection, hello))
    }

    /// Whether a call on a new connection times out. An error reply counts as an answer.
    pub fn is_unresponsive(&self) -> bool {
        self.hello_without_login().is_err_and(|error| error.is_timeout())
    }

    /// The error for a server that has not answered in time.
    pub fn timeout_error(&self) -> anyhow::Error {
        anyhow!(
            "{} has not answered for {} s, the limit that --timeout sets; the same command can be run again",
            self.endpoint(),
            self.timeout.as_secs()
        )
    }

    fn open(&self, info: ConnectionInfo) -> RedisResult<Connection> {
        let client = match &self.certificates {
            Some(certificates) => Client::build_with_tls(info, certificates.clone())?,
            None => Client::open(info)?,
        };
        let connection = client.get_connection_with_timeout(self.timeout)?;
        // The `redis` crate clears both timeouts once it has logged in.
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }

    fn hello_without_login(&self) -> RedisResult<Value> {
        let no_login = RedisConnectionInfo::default().set_skip_set_lib_name();
        cmd("HELLO").arg(2).query(&mut self.open(self.info.clone().set_redis_settings(no_login))?)
    }

    fn cannot_connect(&self, error: &RedisError) -> anyhow::Error {
        if error.is_timeout() {
            return self.timeout_error();
        }
        // A Sentinel refuses the database number and the password that are meant for the server it watches, so the
        // login fails before the usual check for a Sentinel.
        if !error.is_io_error()
            && self.hello_without_login().is_ok_and(|reply| Hello::parse(&reply).is_sentinel())
        {
            return sentinel();
        }
        let was_dropped = error.is_connection_dropped() && !error.is_connection_refusal();
        let advice = match tls_error(error) {
            Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => "; give --cacert",
            Some(rustls::Error::AlertReceived(AlertDescription::CertificateRequired)) => {
                "; give --cert and --key"
            }
            _ if was_dropped && self.certificates.is_none() => {
                "; if the server uses TLS, start --url with rediss://"
            }
            _ => "",
        };
        anyhow!("can't connect to {}: {error}{advice}", self.endpoint())
    }
}

/// What a server says about itself in its reply to `HELLO`. The default stands for a server without that command.
#[derive(Default)]
pub struct Hello {
    /// `standalone`, `cluster` or `sentinel`.
    pub mode: Option<String>,
    /// Whether the server listed its modules, and the sign module was not among them.
    pub lacks_module: bool,
}

impl Hello {
    fn parse(reply: &Value) -> Self {
        let text = |map, name| String::from_redis_value_ref(field(map, name)?).ok();
        let is_sign = |module| text(module, "name").is_some_and(|name| name == "sign");
        let modules = field(reply, "modules").and_then(Value::as_sequence);
        Self { mode: text(reply, "mode"), lacks_module: modules.is_some_and(|all| !all.iter().any(is_sign)) }
    }

    fn is_sentinel(&self) -> bool {
        self.mode.as_deref() == Some("sentinel")
    }
}

fn field<'v>(map: &'v Value, name: &str) -> Option<&'v Value> {
    map.as_map_iter()?.find(|(key, _)| **key == Value::BulkString(name.into())).map(|(_, value)| value)
}

/// The TLS error behind `error`, if there is one. `rustls` wraps it in an I/O error, and `redis` wraps that in an `Arc`.
fn tls_error(error: &RedisError) -> Option<&rustls::Error> {
    let source = error.source()?.downcast_ref::<Arc<dyn Error + Send + Sync>>()?;
    source.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref()
}

/// The error for a `--url` that names a Sentinel.
fn sentinel() -> anyhow::Error {
    anyhow!(
        "--url names a Sentinel, which holds no data; give the address of the primary, which `SENTINEL MASTERS` shows"
    )
}

fn certificates(options: &ServerOptions) -> Result<TlsCertificates> {
    let read = |path: &Path| std::fs::read(path).with_context(|| format!("can't read {}", path.display()));
    let client_tls = match &options.cert {
        Some(cert) => Some(ClientTlsConfig {
            client_cert: read(cert)?,
            client_key: read(options.key.as_ref().unwrap_or(cert))?,
        }),
        None => None,
    };
    Ok(TlsCertificates { client_tls, root_cert: options.cacert.as_deref().map(read).transpose()? })
}
