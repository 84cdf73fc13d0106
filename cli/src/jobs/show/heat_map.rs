//! Draws a calendar with a column for each week. Each kind of day has its own symbol, so the calendar can be read
//! without colour.

use console::{Term, style};

use crate::dates::{Days, MONTHS, days_since_monday, shifted, year_of};

/// How one kind of day is drawn: its letter in the reply of `SIGN.CALENDAR`, its symbol, its colour in the 256-colour
/// palette, and its name in the legend.
struct Mark(u8, char, u8, &'static str);

const MARKS: [Mark; 5] = [
    Mark(b'S', '■', 34, "signed"),
    Mark(b'M', '▲', 208, "made up"),
    Mark(b'F', '◆', 33, "frozen"),
    Mark(b'E', '○', 245, "excused"),
    Mark(b'.', '·', 245, "missed"),
];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MARGIN: usize = "  2026 ".len();
/// The most columns in the block of one year, which can overlap 54 calendar weeks.
const MOST_WEEKS: usize = 54;

impl Mark {
    fn drawn(&self) -> String {
        style(self.1).color256(self.2).to_string()
    }
}

/// Draws `days`, with a block for each year. `letters` is the reply of `SIGN.CALENDAR`, which has one letter for each
/// day.
pub fn draw(days: Days, letters: &[u8]) -> String {
    let is_wide = Term::stdout()
        .size_checked()
        .is_some_and(|(_, columns)| usize::from(columns) >= MARGIN + 2 * MOST_WEEKS);
    let mut picture = String::new();
    for year in days.split_by(year_of) {
        picture += &draw_year(
            year,
            &letters[year.first.days_since(days.first) as usize..],
            if is_wide { 2 } else { 1 },
        );
    }
    let legend: Vec<_> = MARKS.iter().map(|mark| format!("{} {}", mark.drawn(), mark.3)).collect();
    format!("{picture}  {}\n", legend.join("   "))
}

fn draw_year(days: Days, letters: &[u8], week_width: usize) -> String {
    let days_before = days_since_monday(days.first) as usize;
    let mut months = format!("  {} ", days.first.parts().0);
    for (index, date) in days.iter().enumerate() {
        let (column, (_, month, day)) = (MARGIN + (days_before + index) / 7 * week_width, date.parts());
        let has_room = index == 0 && shifted(date, 21).parts().1 == month;
        if (day == 1 || has_room) && months.len() <= column {
            months = format!("{months:column$}{} ", MONTHS[month as usize - 1]);
        }
    }
    let mut block = format!("{}\n", months.trim_end());
    for (weekday, name) in WEEKDAYS.iter().enumerate() {
        let mut line = format!("  {name}  ");
        for place in (weekday..days_before + days.count()).step_by(7) {
            // An unknown letter is drawn as itself, since a later release of the module may add letters.
            let drawn = |letter: u8| {
                MARKS.iter().find(|mark| mark.0 == letter).map_or(char::from(letter).into(), Mark::drawn)
            };
            line += &place.checked_sub(days_before).map_or(" ".into(), |index| drawn(letters[index]));
            line += &" ".repeat(week_width - 1);
        }
        block += &format!("{}\n", line.trim_end());
    }
    block + "\n"
}
