//! Adds and removes the *mark*: a leading apostrophe that makes a spreadsheet treat a cell as text, as in `'=1+1`.
//!
//! In a marked cell, characters that are unsafe in a file are percent-encoded, as in a URL. A leading apostrophe counts
//! as a mark only if the text after it could need one, so a name such as `'t Hart` is written and read unchanged.

use std::sync::LazyLock;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use regex::Regex;

use super::faults::Fault;
use crate::io::escape::controls_terminal;

/// Whether `name` can be written to a cell without a mark.
pub fn is_unneeded(name: &str) -> bool {
    is_harmless(name) && !is_marked(name)
}

/// Whether `cell` starts with an apostrophe that is a mark, and not part of the name.
pub fn is_marked(cell: &str) -> bool {
    let rest = cell.trim_start_matches('\'');
    rest.len() < cell.len()
        && (rest.ends_with(|last: char| last.is_ascii_digit())
            || rest.split('%').skip(1).any(starts_with_hex_byte)
            || !is_harmless(rest))
}

/// The cell for `name` with a mark: an apostrophe, then the percent-encoded name.
pub fn add(name: &[u8]) -> String {
    let mut cell = String::from("'");
    for chunk in name.utf8_chunks() {
        for (at, character) in chunk.valid().char_indices() {
            let (this, rest) = chunk.valid()[at..].split_at(character.len_utf8());
            if is_encoded(character, rest) {
                cell.extend(this.bytes().map(percent_encode_byte));
            } else {
                cell.push(character);
            }
        }
        cell.extend(chunk.invalid().iter().copied().map(percent_encode_byte));
    }
    cell
}

/// The name in a `cell` that [`is_marked`].
pub fn remove(cell: &str) -> Vec<u8> {
    percent_decode_str(&cell[1..]).collect()
}

/// Whether `name` is safe unchanged: no spreadsheet runs it as a formula, it can't control a terminal, and `import`
/// reads it back without any option.
fn is_harmless(name: &str) -> bool {
    static SIGNED_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[+-][0-9]+(?:\.[0-9]+)?$").expect("a valid pattern"));
    // In a locale whose list separator is a semicolon, a spreadsheet starts a new cell at each semicolon.
    let has_formula = name.split([',', ';']).any(starts_formula) && !SIGNED_NUMBER.is_match(name);
    !has_formula
        && name.trim() == name
        && !name.contains(|character| character == '\\' || controls_terminal(character))
        && Fault::of(name).is_none()
}

/// Whether a spreadsheet could run `text` as a formula, by OWASP's list of characters for CSV injection. That list also
/// has tabs and line breaks, which are percent-encoded wherever they occur.
fn starts_formula(text: &str) -> bool {
    text.trim_start_matches(|character: char| character.is_whitespace() || character == '"')
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Whether `character` is percent-encoded when `rest` follows it.
fn is_encoded(character: char, rest: &str) -> bool {
    match character {
        ',' | ';' => starts_formula(rest),
        '%' => starts_with_hex_byte(rest),
        '\u{200b}' | '\u{feff}' | '\u{fffd}' => true,
        // Spaces at the end of a cell are dropped on import.
        _ => controls_terminal(character) || (rest.is_empty() && character.is_whitespace()),
    }
}

fn starts_with_hex_byte(text: &str) -> bool {
    text.as_bytes().first_chunk::<2>().is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit))
}
