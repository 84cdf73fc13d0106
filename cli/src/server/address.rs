//! Where the server is, and how to log in.

use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, ProtocolVersion,
    TlsCertificates, cmd,
};

use crate::options::{ServerOptions, usage};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);

/// All that a connection needs.
pub struct Address {
    info: ConnectionInfo,
    /// None without TLS.
    certificates: Option<TlsCertificates>,
}

impl Address {
    /// Reads the options and `REDISCLI_AUTH`. No error repeats the URL, which may hold a password.
    pub fn of(options: &ServerOptions) -> Result<Self> {
        let wrong_url =
            || usage!("--url must be like redis://user:password@host:6379/0, rediss://host or unix:///path");
        let mut url = redis::parse_redis_url(&options.url).ok_or_else(wrong_url)?;
        let is_tls = ["rediss", "valkeys"].contains(&url.scheme());
        // The library ignores these, and `?db=1` would then write to database 0.
        if url.query().is_some() && !url.scheme().ends_with("unix") {
            return Err(usage!(
                "--url takes nothing after a ?; write the database as in redis://host:6379/1"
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
        Ok(Self { info: info.set_redis_settings(login), certificates })
    }

    /// Another node of the same cluster. One that doesn't know its own `host` is where this one is.
    pub fn of_neighbour(&self, host: &str, port: u16) -> Self {
        let mut place = self.place().clone();
        match &mut place {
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
        Self { info: self.info.clone().set_addr(place), certificates: self.certificates.clone() }
    }

    /// The host and the port, or the socket file.
    pub fn place(&self) -> &ConnectionAddr {
        self.info.addr()
    }

    /// Connects and logs in.
    pub fn connect(&self) -> Result<Connection> {
        let client = match &self.certificates {
            Some(certificates) => Client::build_with_tls(self.info.clone(), certificates.clone()),
            None => Client::open(self.info.clone()),
        };
        let mut connection = client
            .and_then(|client| client.get_connection_with_timeout(CONNECT_WITHIN))
            .map_err(|error| {
                let advice = match (error.to_string(), &self.certificates) {
                    (words, _) if words.contains("UnknownIssuer") => "; give --cacert",
                    (words, _) if words.contains("CertificateRequired") => "; give --cert and --key",
                    (_, None) if error.is_connection_dropped() && !error.is_connection_refusal() => {
                        "; for TLS write rediss://"
                    }
                    _ => "",
                };
                anyhow!("can't connect to {}: {error}{advice}", self.place())
            })?;
        // Reading every key would make them all look recently used. Servers before 7.2 refuse this.
        _ = cmd("CLIENT").arg("NO-TOUCH").arg("ON").exec(&mut connection);
        Ok(connection)
    }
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
