//! A user's streak and totals, as JSON and as text.

use std::fmt::{self, Write};

use console::style;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::io::escape::printable;
use crate::io::output::counted;

/// Everything that `show` prints, which is also its JSON.
#[derive(Serialize)]
pub struct Card {
    pub user: String,
    pub id: Option<u64>,
    pub key: String,
    pub from: String,
    pub to: String,
    /// The reply of `SIGN.STATS`.
    #[serde(flatten)]
    pub stats: Map<String, Json>,
    /// The reply of `SIGN.CALENDAR`.
    pub calendar: String,
}

impl Card {
    /// A field of `SIGN.STATS` that holds a number.
    pub fn number(&self, field: &str) -> Option<u64> {
        self.stats.get(field)?.as_u64()
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.stats.get(field)?.as_str()
    }

    /// Formats the card as text. `unit` is the unit of streaks: `day`, `week` or `month`. A line is left out if the
    /// module's reply lacks its field.
    pub fn as_text(&self, unit: &str, has_grace: bool) -> Result<String, fmt::Error> {
        let count = |field, thing| self.number(field).map(|number| counted(number, thing));
        let span = |first, last| match self.text(first).zip(self.text(last)) {
            Some((first, last)) => format!(", from {first} to {last}"),
            None => String::new(),
        };
        let since = match self.text("streak_start") {
            Some(start) => format!(", since {start}"),
            None if has_grace => String::new(),
            None => " (with -- GRACE, one that ended the day before would count)".into(),
        };
        let signed = if self.number("signed") == Some(1) { "signed" } else { "not signed" };
        let end = self.number("expires_at").and_then(|second| Timestamp::from_second(second as i64).ok());
        let end = end.map(|time| time.strftime("%Y-%m-%d %H:%M UTC, unless it is continued").to_string());
        let stock = count("freezes", "freeze").zip(count("cards", "make-up card"));
        let lines = [
            (self.to.as_str(), Some(signed.to_owned())),
            ("Streak", count("streak", unit).map(|length| length + &since)),
            ("Streak ends", end),
            ("Progress", count("progress", "day").map(|days| format!("{days} in this {unit}"))),
            ("Signed", count("count", "day").map(|days| days + &span("first", "last"))),
            ("Longest run", count("maxrun", unit).map(|run| run + &span("maxrun_start", "maxrun_end"))),
            ("In stock", stock.map(|(freezes, cards)| format!("{freezes}, {cards}"))),
        ];
        let title = format!("User {}, {} to {}", printable(self.user.as_bytes()), self.from, self.to);
        let mut text = format!("{}\n\n", style(title).bold());
        for (label, value) in lines.iter().filter_map(|(label, value)| Some((label, value.as_ref()?))) {
            writeln!(text, "  {label:<13}{value}")?;
        }
        Ok(text)
    }
}
