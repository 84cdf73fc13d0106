//! One user's days, and the runs in them under any rules.

use std::collections::BTreeSet;

use crate::{Day, civil, weekday};

/// The unit that a run counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Per {
    /// Days.
    #[default]
    Day,
    /// Weeks that start on this weekday, each of which needs this many signed days.
    Week(&'static str, usize),
    /// Months, each of which needs this many signed days.
    Month(usize),
}

impl Per {
    /// The first and last day of the day, week or month that holds `day`.
    pub fn unit(self, day: Day) -> (Day, Day) {
        let starts = |&day: &Day| match self {
            Self::Day => true,
            Self::Week(first, _) => weekday(day) == first,
            Self::Month(_) => civil(day).2 == 1,
        };
        ((0..=day).rev().find(starts).unwrap(), (day + 1..).find(starts).unwrap() - 1)
    }

    fn needed(self) -> usize {
        match self {
            Self::Day => 1,
            Self::Week(_, days) | Self::Month(days) => days,
        }
    }

    /// The clauses that ask for this unit in a call.
    pub fn clauses(self) -> String {
        match self {
            Self::Day => String::new(),
            Self::Week("MON", 1) => "PER WEEK".into(),
            Self::Week(first, days) => format!("PER WEEK ATLEAST {days} WEEKSTART {first}"),
            Self::Month(days) => format!("PER MONTH ATLEAST {days}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Signed,
    Excused,
    Missed,
}

/// One user's days. A run is given as the first days of its signed units, ascending.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The signed days.
    pub signed: BTreeSet<Day>,
    /// The days that break no run, even if they are unsigned.
    pub excused: BTreeSet<Day>,
    /// The unit that runs count.
    pub per: Per,
    /// The number of missed units that a run survives after each signed one.
    pub gap: usize,
    /// Later gaps, each with the day from which it holds, oldest first.
    pub later_gaps: Vec<(Day, usize)>,
    /// Later numbers of days that a week or month needs, each with the day from which it holds, oldest first.
    pub later_goals: Vec<(Day, usize)>,
}

impl History {
    /// The value of a rule for the unit of `day`, which is the value on the unit's last day.
    fn rule_for(&self, day: Day, first: usize, later: &[(Day, usize)]) -> usize {
        later.iter().rfind(|change| change.0 <= self.per.unit(day).1).map_or(first, |change| change.1)
    }

    fn gap_for(&self, day: Day) -> usize {
        self.rule_for(day, self.gap, &self.later_gaps)
    }

    /// Whether a run survives these missed units in a row, which are given newest first.
    fn survives(&self, missed: &[Day]) -> bool {
        if self.later_gaps.is_empty() {
            return missed.len() <= self.gap;
        }
        missed.iter().rev().zip(1..).all(|(&unit, nth)| nth <= self.gap_for(unit))
    }

    /// Whether a unit is signed, excused or missed, counting only its days from `first` to `last`.
    fn mark(&self, first: Day, last: Day) -> Mark {
        let signed = (first..=last).filter(|day| self.signed.contains(day)).count();
        let excused = (first..=last).filter(|day| !self.signed.contains(day) && self.excused.contains(day));
        let needed = self.rule_for(first, self.per.needed(), &self.later_goals);
        if signed >= needed {
            Mark::Signed
        } else if signed + excused.count() >= needed {
            Mark::Excused
        } else {
            Mark::Missed
        }
    }

    /// The first day and the mark of each unit from `first` to `last`.
    fn marks(&self, first: Day, last: Day) -> Vec<(Day, Mark)> {
        let (mut marks, mut day) = (Vec::new(), first);
        while day <= last {
            let (start, end) = self.per.unit(day);
            marks.push((start, self.mark(day, end.min(last))));
            day = end + 1;
        }
        marks
    }

    /// The run that ends on `day`.
    pub fn streak(&self, day: Day) -> Vec<Day> {
        self.streak_and_break(day, false).0
    }

    /// The run that ends on `day`, and the first day of the missed unit that broke the run before it. With `grace`, the
    /// unit of `day` doesn't count as missed.
    pub fn streak_and_break(&self, day: Day, grace: bool) -> (Vec<Day>, Day) {
        let (mut run, mut missed, mut last) = (Vec::new(), Vec::new(), day);
        while last >= 0 {
            let first = self.per.unit(last).0;
            match self.mark(first, last) {
                Mark::Signed => {
                    run.push(first);
                    missed.clear();
                }
                Mark::Missed if !(grace && last == day) => missed.push(first),
                _ => {}
            }
            if !self.survives(&missed) {
                last = first;
                break;
            }
            last = first - 1;
        }
        run.reverse();
        (run, last)
    }

    /// The whole run that contains the unit of `day`. If that unit is missed and no later day is signed, it counts as
    /// excused, since it may still be completed.
    pub fn run_around(&self, day: Day) -> Vec<Day> {
        let (first, last) = self.per.unit(day);
        let ends = [self.signed.first(), self.signed.last()].map(|end| *end.unwrap_or(&day));
        let mut marks = self.marks(self.per.unit(ends[0].min(day)).0, self.per.unit(ends[1].max(day)).1);
        let own = marks.iter_mut().find(|mark| mark.0 == first).unwrap();
        if own.1 == Mark::Missed && ends[1] <= last {
            own.1 = Mark::Excused;
        }
        let part = self.parts(&marks).into_iter().find(|part| part.iter().any(|mark| mark.0 == first));
        signed_units(&part.unwrap_or_default())
    }

    /// Splits `marks` at each missed unit that no gap covers, and drops that unit.
    fn parts(&self, marks: &[(Day, Mark)]) -> Vec<Vec<(Day, Mark)>> {
        // `missed` counts the units since the run's last signed one. It is `None` where there is no run.
        let (mut parts, mut missed) = (vec![Vec::new()], None);
        for &(day, mark) in marks {
            match mark {
                Mark::Missed => {
                    missed = missed.map(|count| count + 1).filter(|&count| count <= self.gap_for(day))
                }
                Mark::Signed => missed = Some(0),
                Mark::Excused => {}
            }
            if mark == Mark::Missed && missed.is_none() {
                parts.push(Vec::new());
                continue;
            }
            parts.last_mut().unwrap().push((day, mark));
        }
        parts
    }

    /// Every run from `first` to `last`, oldest first.
    pub fn runs(&self, first: Day, last: Day) -> Vec<Vec<Day>> {
        let parts = self.parts(&self.marks(first, last));
        parts.iter().map(|part| signed_units(part)).filter(|run| !run.is_empty()).collect()
    }

    /// The longest run from `first` to `last`. Of equal runs it is the earliest.
    pub fn longest_run(&self, first: Day, last: Day) -> Vec<Day> {
        self.runs(first, last).into_iter().rev().max_by_key(Vec::len).unwrap_or_default()
    }

    /// The longest of the streaks that end on the days from `first` to `last`, and of equal ones the earliest.
    pub fn best_streak(&self, first: Day, last: Day) -> Vec<Day> {
        (first..=last).rev().map(|day| self.streak(day)).max_by_key(Vec::len).unwrap_or_default()
    }

    /// The number of signed days in the unit of `day`, up to and including `day`.
    pub fn progress(&self, day: Day) -> usize {
        self.signed.range(self.per.unit(day).0..=day).count()
    }

    /// The first day after `day` on which the streak is 0 even with grace. It is `None` if the streak is 0 on `day` already,
    /// or lasts 1,100 more days. Every streak ends after `last_day`.
    pub fn expiry(&self, day: Day, last_day: Day) -> Option<Day> {
        let earliest = self.per.unit(*self.signed.first()?).0;
        // A unit that is over has the same mark on every later day.
        let whole = self.marks(earliest, self.per.unit(day + 1100).1);
        let is_alive = |today: Day| {
            let first = self.per.unit(today).0;
            let past = &whole[..whole.partition_point(|mark| mark.0 < first)];
            let since_signed = past.iter().rposition(|mark| mark.1 == Mark::Signed).map(|at| &past[at..]);
            let missed = |marks: &[(Day, Mark)]| -> Vec<Day> {
                marks.iter().rev().filter(|mark| mark.1 == Mark::Missed).map(|mark| mark.0).collect()
            };
            self.mark(first, today) == Mark::Signed
                || since_signed.is_some_and(|marks| self.survives(&missed(marks)))
        };
        (day..=day + 1100).find(|&today| today > last_day || !is_alive(today)).filter(|&lapse| lapse > day)
    }

    /// What `SIGN.CALENDAR` gives.
    pub fn letters(&self, first: Day, last: Day) -> String {
        let letter = |day| match (self.signed.contains(&day), self.excused.contains(&day)) {
            (true, _) => 'S',
            (_, true) => 'E',
            _ => '.',
        };
        (first..=last).map(letter).collect()
    }
}

fn signed_units(marks: &[(Day, Mark)]) -> Vec<Day> {
    marks.iter().filter(|mark| mark.1 == Mark::Signed).map(|mark| mark.0).collect()
}
