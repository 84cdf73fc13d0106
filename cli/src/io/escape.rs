//! Escapes untrusted text, such as key names, so that printing it can't send commands to a terminal.

use sign_core::Quoted;

/// Whether `character` can start an escape sequence, break a line, or reorder the text around it.
pub fn controls_terminal(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `bytes` as text that is safe to print. Characters that [`controls_terminal`] detects and invalid UTF-8 are written
/// as escapes, such as `\u{1b}` and `\xff`.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if controls_terminal(character) {
                text.extend(character.escape_default())
            } else {
                text.push(character)
            }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}

/// `text` in quotes for a message, escaped and cut short.
pub fn quoted(text: &str) -> Quoted<'_> {
    Quoted(text.as_bytes())
}
