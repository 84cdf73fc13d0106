//! Works out which parts of a shape are the date and which are the user, and writes the shape as a pattern.

use sign_core::keys::Dated;

use super::shape::{LooksLike, Numbers, Part, Shape};
use super::tally::Tally;
use crate::io::escape::printable;

/// A part of a shape, with the role that has been found for it.
enum Piece<'a> {
    Text(Vec<u8>),
    /// A number that has no role yet. If it varies between keys, it is a user or a bucket.
    Number(LooksLike, &'a Numbers),
    /// A part that varies, written as `*`. It has the range of its values if it is always a number.
    Star(Option<&'a Numbers>),
    /// Part of a date, with its placeholder in a pattern, such as `%Y`.
    Field(&'static str, &'a Numbers),
}

/// A shape in which each part has a role: fixed text, part of the date, or a `*`.
pub struct Reading<'a> {
    pieces: Vec<Piece<'a>>,
    separator: u8,
    pub dated: Dated,
    /// Why the position of the date is only a guess, or `None` if it is certain.
    pub doubt: Option<&'static str>,
}

impl<'a> Reading<'a> {
    /// Assigns the roles in `shape`. `tally` supplies the range of each number in the names, and the sizes of the
    /// values.
    pub fn of(shape: &Shape, tally: &'a Tally) -> Self {
        let mut pieces = Vec::new();
        for (index, (segment, numbers)) in shape.segments.iter().zip(&tally.numbers).enumerate() {
            let mut numbers = numbers.iter();
            pieces.extend((index > 0).then(|| Piece::Text(vec![shape.separator])));
            pieces.extend(segment.iter().map(|part| match part {
                Part::Text(text) => Piece::Text(text.clone()),
                Part::Number(looks_like) => {
                    Piece::Number(*looks_like, numbers.next().expect("each number is tallied"))
                }
                Part::Name => Piece::Star(None),
            }));
        }
        let mut reading = Self { pieces, separator: shape.separator, dated: Dated::Not, doubt: None };
        reading.find_date(tally);
        reading.find_stars();
        reading
    }

    fn numbers(&self) -> impl DoubleEndedIterator<Item = (usize, LooksLike, &'a Numbers)> {
        self.pieces.iter().enumerate().filter_map(|(at, piece)| match *piece {
            Piece::Number(looks_like, numbers) => Some((at, looks_like, numbers)),
            _ => None,
        })
    }

    fn find_date(&mut self, tally: &Tally) {
        // Of two numbers that look like years, the one that varies more is the user.
        let likeliest =
            self.numbers().max_by_key(|(_, looks_like, numbers)| (*looks_like, numbers.least - numbers.most));
        let Some((at, looks_like, numbers)) = likeliest else { return };
        let (field, dated) = match looks_like {
            LooksLike::Date => ("%Y%m%d", Dated::ByDay),
            LooksLike::YearAndMonth => ("%Y%m", Dated::ByMonth),
            LooksLike::Year => ("%Y", Dated::ByYear),
            LooksLike::Other => return self.find_period_after_user(tally),
        };
        (self.pieces[at], self.dated) = (Piece::Field(field, numbers), dated);
        match dated {
            Dated::ByDay
                if self.numbers().any(|(_, looks_like, _)| looks_like == LooksLike::YearAndMonth) =>
            {
                self.doubt = Some("two parts of the names look like dates");
            }
            Dated::ByYear => self.find_month_after(at, tally),
            Dated::ByMonth => self.find_day_after(at, tally),
            _ => {}
        }
    }

    /// Looks for a year or a month that follows the user's number without a separator, as in `sign:1001202612`.
    fn find_period_after_user(&mut self, tally: &Tally) {
        let period_in = |(at, _, numbers): (usize, LooksLike, &'a Numbers)| match numbers {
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

    /// The one-byte separator and the number that follow the piece at index `at`, if that number is never above `most`.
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

    /// Looks for a month after the year. A small number is not enough, since the 9 in `sign:2026:9` may also be a user.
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

    /// Looks for a day after the month. The 7 in `sign:202612:7` may also be a user, but the values would then be short
    /// enough for a month's timeline.
    fn find_day_after(&mut self, month_at: usize, tally: &Tally) {
        let Some((separator, day)) = self.small_number_after(month_at, 31) else { return };
        if day.least > 0 && (separator != [self.separator] || day.has_leading_zero || !fits_a_month(tally)) {
            self.pieces[month_at + 2] = Piece::Field(if day.has_one_digit { "%-d" } else { "%d" }, day);
            self.dated = Dated::ByDay;
        }
    }

    /// Turns each remaining number into a `*` or into fixed text. A number that never varies is fixed text, as in `v2`,
    /// unless it is the only part that could be a timeline's user.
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

    /// Each `*` of the pattern, with the range of its values if it is always a number.
    pub fn stars(&self) -> impl Iterator<Item = Option<&'a Numbers>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Star(numbers) => Some(*numbers),
            _ => None,
        })
    }

    /// Whether no month or no day below 10 was seen, so that the names don't show if those have a leading zero.
    pub fn is_padding_unknown(&self) -> bool {
        self.pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Field("%m" | "%d", numbers) if numbers.least >= 10))
    }

    /// Whether the names have fixed text other than punctuation. Without that, a guard rule for them would match
    /// unrelated keys.
    pub fn has_fixed_text(&self) -> bool {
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

    /// The shape as a pattern for `--layout` or `--walls`.
    pub fn pattern(&self) -> String {
        self.render(|piece| match piece {
            Piece::Text(text) => printable(text).replace('%', "%%"),
            Piece::Field(field, _) => (*field).into(),
            _ => "*".into(),
        })
    }

    /// The shape as the glob of a guard rule. A byte that would need escaping in a rule or in `redis.conf` becomes `?`.
    pub fn glob(&self) -> String {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !br#"*?[]\"'=,;"#.contains(&byte);
        self.render(|piece| match piece {
            Piece::Text(text) => {
                text.iter().map(|&byte| if is_plain(byte) { char::from(byte) } else { '?' }).collect()
            }
            Piece::Field("%-m" | "%-d", _) | Piece::Star(Some(_)) => "[0-9]*".into(),
            Piece::Field(field, _) => field.replace("%Y", "[12]???").replace("%m", "??").replace("%d", "??"),
            _ => "*".into(),
        })
    }

    fn render(&self, render_piece: impl Fn(&Piece) -> String) -> String {
        self.pieces.iter().map(render_piece).collect()
    }
}

/// Whether at least half of the values could be a month's timeline or page. Thin values count, as timelines with a
/// stray bit.
fn fits_a_month(tally: &Tally) -> bool {
    tally.is_at_least_half(tally.as_months.short_enough + tally.as_months.pages + tally.thin.len() as u64)
}
