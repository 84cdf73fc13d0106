//! Converts between users' names and the cells of a CSV file. Whatever the [`Writer`] writes, the [`Reader`] reads back
//! exactly.

mod faults;
mod marks;
mod padding;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use sign_core::number::digits;

use self::faults::Fault;
use self::padding::{Paddings, is_number};
use crate::io::escape::quoted;

/// The longest name that is imported, in bytes. It bounds the memory of a batch.
const MAX_BYTES: usize = 1024;

/// Escapes names so that a spreadsheet or a terminal treats them as plain text.
#[derive(Default)]
pub struct Writer(Paddings);

impl Writer {
    /// The cell for `name`, before CSV quoting.
    pub fn cell<'n>(&mut self, name: &'n [u8]) -> Cow<'n, [u8]> {
        let is_plain = str::from_utf8(name).is_ok_and(marks::is_unneeded) && self.0.admit(name);
        if is_plain { name.into() } else { marks::add(name).into_bytes().into() }
    }
}

/// What the options of `import` say about the users' cells.
#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    /// Whether `--raw` is given: no spreadsheet has touched the file, so apostrophes and numbers are taken literally.
    pub is_raw: bool,
    /// Whether `--backslash` is given. Without it, a backslash in a name is ambiguous.
    pub knows_backslashes: bool,
    /// Whether the users are dense IDs, and so are numbers and not text.
    pub are_ids: bool,
}

/// Reads the users of one file.
pub struct Reader {
    options: ReadOptions,
    paddings: Paddings,
}

impl Reader {
    /// Creates a reader for one file.
    pub fn new(options: ReadOptions) -> Self {
        Self { options, paddings: Paddings::default() }
    }

    /// The name in `cell`. Fails if the cell may not hold the user's real name.
    pub fn name<'c>(&mut self, cell: &'c str) -> Result<Cow<'c, [u8]>> {
        let ReadOptions { is_raw, knows_backslashes, are_ids } = self.options;
        let (is_marked, user) = (!is_raw && marks::is_marked(cell), quoted(cell));
        let name: Cow<_> = if is_marked { marks::remove(cell).into() } else { cell.as_bytes().into() };
        ensure!(name.len() <= MAX_BYTES, "the user {user} has over {MAX_BYTES} bytes");
        let counts = |fault: &Fault| match fault {
            Fault::WrongEncoding | Fault::InvisibleCharacter => true,
            Fault::Date => !is_marked,
            // A database writes a missing value only in these ways. Anything else, such as `Nan`, is a name.
            Fault::Missing if is_raw => ["", "NULL", r"\N"].contains(&cell),
            Fault::Missing => !is_marked,
            Fault::FormattedNumber => !(is_marked || is_raw || (are_ids && whole_number(&name).is_some())),
        };
        if !is_number(cell.as_bytes())
            && let Some(fault) = Fault::of(cell).filter(counts)
        {
            bail!("the user {user} {}", fault.message());
        }
        if !(is_marked || knows_backslashes) && cell.contains('\\') {
            bail!("the user has a backslash; give --backslash mysql or --backslash literal");
        }
        if !(is_marked || is_raw || are_ids || self.paddings.admit(&name)) {
            bail!(
                "the user {user} seems to be an earlier user with a different number of leading zeros; write both \
                 the same way, or give --raw if they are different users"
            );
        }
        Ok(name)
    }
}

/// The whole number in `cell`, which a spreadsheet may have written as `7.0` or `7.00`.
///
/// A number of over 15 digits with such a fraction is refused, since it has lost digits as a float. `1.000` is refused
/// too, since it may mean a thousand.
pub fn whole_number(cell: &[u8]) -> Option<i64> {
    let whole = cell.strip_suffix(b".0").or_else(|| cell.strip_suffix(b".00"));
    digits(whole.filter(|whole| whole.len() <= 15).unwrap_or(cell))
}
