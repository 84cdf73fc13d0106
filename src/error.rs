//! Error replies: a code, then a message that names the cause and what to do about it.

use std::fmt::{self, Display};

pub use sign_core::Quoted;

/// The result of anything whose error goes to a client.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error reply: a code such as `ERR` or `SPARSE`, then a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<str>);

impl Error {
    /// Creates an error. Call this through [`error!`].
    #[cold]
    pub fn new(code: &str, message: fmt::Arguments) -> Self {
        Self(format!("{code} {message}").into())
    }

    /// Wraps an error reply from the server, such as `READONLY You can't write...`, to pass it on to the client.
    pub fn relayed(line: &[u8]) -> Self {
        Self(String::from_utf8_lossy(line).into())
    }

    /// Appends `advice`, a suggestion of what to do, to the message.
    #[cold]
    pub fn with_advice(self, advice: &str) -> Self {
        Self(format!("{self}; {advice}").into())
    }

    /// The error's code, such as `ERR` or `WRONGTYPE`.
    pub fn code(&self) -> &str {
        self.0.split(' ').next().unwrap_or_default()
    }

    /// The message after the code.
    pub fn message(&self) -> &str {
        self.0.split_once(' ').map_or("", |(_, message)| message)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Builds an [`Error`]: `error!("...")` has the code `ERR`, `error!(SPARSE, "...")` the one named.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new(stringify!($code), format_args!($($message)+))
    };
    ($($message:tt)+) => {
        $crate::error::Error::new("ERR", format_args!($($message)+))
    };
}
pub(crate) use error;
