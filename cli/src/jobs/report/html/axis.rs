//! Chooses the labels of a chart's axes. Positions are percentages, so a chart fills any width while its text keeps its
//! size.

use sign_core::calendar::Date;

use crate::dates::MONTHS;

/// The most labels that fit under a chart on a phone.
const MOST_TICKS: usize = 5;

/// A label on an axis.
pub struct Tick {
    pub at: f64,
    pub label: String,
}

/// The distance between the labels of an axis that goes up to `most`: the smallest of 1, 2, 5, 10, 20 and so on that
/// needs at most [`MOST_TICKS`] steps.
pub fn round_step(most: u64) -> u64 {
    let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    steps.find(|step| most < step * (MOST_TICKS as u64 + 1)).unwrap_or(most)
}

/// Abbreviates a number to three digits, as in `2.5M` for 2,500,000 and `12.3k` for 12,345.
pub fn short_number(number: u64) -> String {
    let last_digit = 10u64.pow(number.max(100).ilog10() - 2);
    let rounded = ((number + last_digit / 2) / last_digit * last_digit) as f64;
    let unit = [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| rounded >= *size);
    unit.map_or(number.to_string(), |(size, letter)| format!("{}{letter}", rounded / size))
}

/// The labels of an axis of days, or of the first days of weeks or months. A short range has dates, and a longer one
/// months or years. `position` gives the place of the date with that index.
pub fn date_ticks(dates: &[Date], position: impl Fn(usize) -> f64) -> Vec<Tick> {
    let span = dates[dates.len() - 1].days_since(dates[0]) + 1;
    let days_apart = dates.get(1).map_or(1, |second| second.days_since(dates[0]));
    let tick = |(index, date): (usize, &Date)| {
        let (year, month, day) = date.parts();
        let (month_name, starts_month) = (MONTHS[month as usize - 1], day <= days_apart);
        let label = match span {
            ..=100 => Some(format!("{month_name} {day}")),
            101..=1100 => starts_month.then(|| format!("{month_name} {year}")),
            _ => (starts_month && month == 1).then(|| year.to_string()),
        };
        Some(Tick { at: position(index), label: label? })
    };
    let ticks: Vec<_> = dates.iter().enumerate().filter_map(tick).collect();
    let step = ticks.len().div_ceil(MOST_TICKS - usize::from(span > 100));
    ticks.into_iter().step_by(step).collect()
}
