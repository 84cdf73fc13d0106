//! Quotes untrusted bytes for use in a message.

use std::fmt::{self, Display, Write};

/// Displays bytes in quotes, escaped and truncated so that they can't break the protocol, forge a log line or control a
/// terminal.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN_BYTES: usize = 80;
        f.write_char('\'')?;
        for chunk in self.0[..self.0.len().min(SHOWN_BYTES)].utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_str(if self.0.len() > SHOWN_BYTES { "...'" } else { "'" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_escapes_control_bytes_keeps_text_and_cuts() {
        assert_eq!(Quoted(b"a\r\n\0\xff'").to_string(), r"'a\r\n\0\xff\''");
        assert_eq!(Quoted("签到一".as_bytes()).to_string(), "'签到一'");
        assert_eq!(Quoted(&[b'x'; 500]).to_string(), format!("'{}...'", "x".repeat(80)));
    }
}
