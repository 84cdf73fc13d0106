//! The stored format of a ledger: a Hash with one user's habit, streak freezes, make-ups and make-up cards.
//!
//! | Field | Holds | Version |
//! |---|---|---|
//! | `freezes` | The [`MainRecord`]: the frozen days, the stock, the open facts, the habit and the recent grants | 2, and 1 is read |
//! | `gift` | The [`Tokens`](crate::habit::Tokens) of the latest gifts | 2, and 1 is read |
//! | `days` | The [`Copies`](crate::habit::Copies) of recent days | 2 |
//! | `seen` | The archive of [`Grants`](crate::habit::rewards::Grants): the older days that rewards have counted | 1 |
//! | `makeups` | The [`MakeUps`] | 1 |
//! | `cards` | An integer, as `HINCRBY` leaves it | |
//!
//! For a user in a history page, the row number and a colon come before the field's name, as in `2507:cards`. Any field
//! may be missing. No field has the name of a [claim](crate::formats::claim), so one Hash can hold both.
//!
//! A Hash takes twice the memory once a value has over 64 bytes. So the records are in the compact notation of `text`,
//! and a longer one is cut into [`pieces`]. Each ends in `$`, a date or a count, so that a truncated one is detected.
//!
//! As in [`formats`](crate::formats), each record's file ends in a test that pins its bytes. Never edit such a test.

mod copies;
mod day_sets;
mod grants;
mod habit;
mod main_record;
mod make_ups;
pub mod pieces;
mod text;
mod tokens;

pub use main_record::{MainRecord, WrittenParts};
pub use make_ups::MakeUps;

use crate::formats::history_page::Row;
use crate::number;

/// One of a ledger's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Holds the [`MainRecord`].
    Freezes,
    /// Holds the tokens of gifts.
    Gift,
    /// Holds the copies of recent days.
    Days,
    /// Holds the older days that rewards have counted.
    Seen,
    /// Holds [`MakeUps`].
    MakeUps,
    /// Holds the number of make-up cards. The application increments it to give cards.
    Cards,
}

impl Field {
    /// The field's name in a ledger that belongs to one user.
    pub fn name(self) -> &'static str {
        self.name_without_row(0)
    }

    /// The name of the field that holds the [piece](pieces) with the index `piece`, in a ledger that belongs to one user.
    pub fn name_without_row(self, piece: usize) -> &'static str {
        let last = match self {
            Self::Freezes => "freezes+++",
            Self::Gift => "gift+++",
            Self::Days => "days+++",
            Self::Seen => "seen+++",
            Self::MakeUps => "makeups+++",
            Self::Cards => "cards+++",
        };
        &last[..last.len() - (pieces::MOST - 1 - piece)]
    }

    /// The name of the field that holds the [piece](pieces) with the index `piece`. `row` is the user's row, in a ledger
    /// that the users of a history page share.
    pub fn name_of_piece(self, row: Option<Row>, piece: usize) -> Vec<u8> {
        let mut name = Vec::with_capacity(16);
        if let Some(row) = row {
            number::append(row.number().into(), &mut name);
            name.push(b':');
        }
        name.extend(self.name_without_row(piece).as_bytes());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_are_pinned() {
        let fields = [Field::Freezes, Field::MakeUps, Field::Gift, Field::Cards, Field::Days];
        assert_eq!(fields.map(Field::name), ["freezes", "makeups", "gift", "cards", "days"]);
        assert_eq!(Field::Seen.name(), "seen");
        assert_eq!(Field::Cards.name_of_piece(Row::parse(b"2507").ok(), 0), b"2507:cards");
        assert_eq!(Field::Gift.name_of_piece(None, 2), b"gift++");
    }
}
