//! Works out which parts of a shape are the date and which the user, and so what kind of keys it has.

use sign_core::keys::Dated;

use super::shape::{Numbers, Part, Shape, Spells};
use super::tally::Tally;
use crate::io::escape::printable;

/// A part of a shape, with the role that has been found for it.
enum Piece<'a> {
    Text(Vec<u8>),
    /// A number that has no role yet. One that varies is a user or a bucket.
    Number(Spells, &'a Numbers),
    /// A `*`, with its numbers if it is always one.
    Star(Option<&'a Numbers>),
    /// Part of a date, as a pattern spells it.
    Field(&'static str, &'a Numbers),
}

/// A shape with its date and its `*`.
pub struct Reading<'a> {
    pieces: Vec<Piece<'a>>,
    separator: u8,
    pub dated: Dated,
    /// Why the date's place is a guess, if it is.
    pub doubt: Option<&'static str>,
}

impl<'a> Reading<'a> {
    /// The `tally` has the ranges of the numbers, and the sizes of the values.
    pub fn of(shape: &Shape, tally: &'a Tally) -> Self {
        let mut pieces = Vec::new();
        for (index, (segment, numbers)) in shape.segments.iter().zip(&tally.numbers).enumerate() {
            let mut numbers = numbers.iter();
            pieces.extend((index > 0).then(|| Piece::Text(vec![shape.separator])));
            pieces.extend(segment.iter().map(|part| match part {
                Part::Text(text) => Piece::Text(text.clone()),
                Part::Number(spells) => {
                    Piece::Number(*spells, numbers.next().expect("each number is tallied"))
                }
                Part::Name => Piece::Star(None),
            }));
        }
        let mut reading = Self { pieces, separator: shape.separator, dated: Dated::Not, doubt: None };
        reading.find_date(tally);
        reading.find_stars();
        reading
    }

    fn numbers(&self) -> impl DoubleEndedIterator<Item = (usize, Spells, &'a Numbers)> {
        self.pieces.iter().enumerate().filter_map(|(at, piece)| match *piece {
            Piece::Number(spells, numbers) => Some((at, spells, numbers)),
            _ => None,
        })
    }

    fn find_date(&mut self, tally: &Tally) {
        // Of two numbers that look like years, the one that varies more is the user.
        let likeliest =
            self.numbers().max_by_key(|(_, spells, numbers)| (*spells, numbers.least - numbers.most));
        let Some((at, spells, numbers)) = likeliest else { return };
        let (field, dated) = match spells {
            Spells::Date => ("%Y%m%d", Dated::ByDay),
            Spells::YearAndMonth => ("%Y%m", Dated::ByMonth),
            Spells::Year => ("%Y", Dated::ByYear),
            Spells::Nothing => return self.find_period_after_user(tally),
        };
        (self.pieces[at], self.dated) = (Piece::Field(field, numbers), dated);
        match dated {
            Dated::ByDay if self.numbers().any(|(_, spells, _)| spells == Spells::YearAndMonth) => {
                self.doubt = Some("two parts of the names look like dates");
            }
            Dated::ByYear => self.find_month_after(at, tally),
            Dated::ByMonth => self.find_day_after(at, tally),
            _ => {}
        }
    }

    /// `sign:1001202612`.
    fn find_period_after_user(&mut self, tally: &Tally) {
        let period_in = |(at, _, numbers): (usize, Spells, &'a Numbers)| match numbers {
            _ if tally.keys < 2 => None,
            Numbers { month_at_end: Some(_), .. } if fits_a_month(tally) => {
                Some((at, numbers, "%Y%m", Dated::ByMonth))
            }
            Numbers { year_at_end: Some(_), least: 10_000.., .. } => Some((at, numbers, "%Y", Dated::ByYear)),
            _ => None,
        };
        let Some((at, numbers, field, dated)) = self.numbers().find_map(period_in) else { return };
        self.pieces.splice(at..=at, [Piece::Star(None), Piece::Field(field, numbers)]);
        self.dated = dated;
    }

    /// The number that follows the piece `at` after one separator, if it is never above `most`.
    fn small_number_after(&self, at: usize, most: i64) -> Option<(&[u8], &'a Numbers)> {
        match self.pieces.get(at + 1..at + 3)? {
            [Piece::Text(separator), Piece::Number(_, numbers)]
                if separator.len() == 1 && numbers.most <= most =>
            {
                Some((separator, numbers))
            }
            _ => None,
        }
    }

    /// In `sign:2026:9` the last part may as well be a user.
    fn find_month_after(&mut self, year_at: usize, tally: &Tally) {
        let Some((separator, month)) = self.small_number_after(year_at, 12) else { return };
        let is_written_as_month = separator != [self.separator] || month.has_leading_zero;
        let has_day = self.small_number_after(year_at + 2, 31).is_some();
        let has_user =
            self.numbers().count() > 1 || self.pieces.iter().any(|piece| matches!(piece, Piece::Star(_)));
        if !(is_written_as_month || has_day || (has_user && fits_a_month(tally))) {
            let doubt =
                "the last number is never above 12 and the values are short, so it may be a month or a user";
            self.doubt = fits_a_month(tally).then_some(doubt);
            return;
        }
        if month.least == 0 {
            self.doubt = Some("the months seem to count from 0, which the module can't read");
        }
        self.pieces[year_at + 2] = Piece::Field(if month.has_one_digit { "%-m" } else { "%m" }, month);
        self.dated = Dated::ByMonth;
        self.find_day_after(year_at + 2, tally);
    }

    /// In `sign:202612:7` too the last part may be a user, but then the values are short.
    fn find_day_after(&mut self, month_at: usize, tally: &Tally) {
        let Some((separator, day)) = self.small_number_after(month_at, 31) else { return };
        if day.least > 0 && (separator != [self.separator] || day.has_leading_zero || !fits_a_month(tally)) {
            self.pieces[month_at + 2] = Piece::Field(if day.has_one_digit { "%-d" } else { "%d" }, day);
            self.dated = Dated::ByDay;
        }
    }

    /// A number that never varies is text, as in `v2`, unless it is all that could be a timeline's user.
    fn find_stars(&mut self) {
        let has_star = self.stars().next().is_some() || self.numbers().any(|(.., numbers)| numbers.vary());
        let only_user =
            self.numbers().next_back().map(|(at, ..)| at).filter(|_| !has_star && self.dated != Dated::ByDay);
        for (at, piece) in self.pieces.iter_mut().enumerate() {
            if let Piece::Number(_, numbers) = *piece {
                let is_star = numbers.vary() || only_user == Some(at);
                *piece =
                    if is_star { Piece::Star(Some(numbers)) } else { Piece::Text(numbers.example.clone()) };
            }
        }
    }

    /// Each `*`, with its numbers if it is always one.
    pub fn stars(&self) -> impl Iterator<Item = Option<&'a Numbers>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Star(numbers) => Some(*numbers),
            _ => None,
        })
    }

    /// Whether a month or a day was only seen with two digits, so that it may or may not be padded.
    pub fn lacks_a_low_number(&self) -> bool {
        self.pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Field("%m" | "%d", numbers) if numbers.least >= 10))
    }

    /// Whether the names have a fixed word. A rule for any others would catch keys of every kind.
    pub fn has_a_word(&self) -> bool {
        self.pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Text(text) if !text.iter().all(u8::is_ascii_punctuation)))
    }

    /// About how many years or months the names span.
    pub fn periods(&self) -> u64 {
        let months = |number: i64| number / 100 * 12 + number % 100;
        let span = |piece: &Piece| match *piece {
            Piece::Field("%Y%m", numbers) => months(numbers.most) - months(numbers.least) + 1,
            Piece::Field(_, numbers) => numbers.most - numbers.least + 1,
            _ => 1,
        };
        self.pieces.iter().map(span).product::<i64>() as u64
    }

    /// As `--layout` or `--walls` takes it.
    pub fn pattern(&self) -> String {
        self.spelled(|piece| match piece {
            Piece::Text(text) => printable(text).replace('%', "%%"),
            Piece::Field(field, _) => (*field).into(),
            _ => "*".into(),
        })
    }

    /// As a rule of the guard takes it. A byte that would need escaping there, or in `redis.conf`, becomes `?`.
    pub fn glob(&self) -> String {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !br#"*?[]\"'=,;"#.contains(&byte);
        self.spelled(|piece| match piece {
            Piece::Text(text) => {
                text.iter().map(|&byte| if is_plain(byte) { char::from(byte) } else { '?' }).collect()
            }
            Piece::Field("%-m" | "%-d", _) | Piece::Star(Some(_)) => "[0-9]*".into(),
            Piece::Field(field, _) => field.replace("%Y", "[12]???").replace("%m", "??").replace("%d", "??"),
            _ => "*".into(),
        })
    }

    fn spelled(&self, spell: impl Fn(&Piece) -> String) -> String {
        self.pieces.iter().map(spell).collect()
    }
}

fn fits_a_month(tally: &Tally) -> bool {
    tally.is_most(tally.as_months.short_enough + tally.as_months.pages + tally.thin.len() as u64)
}
