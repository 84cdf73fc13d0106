//! A whole retention table: a row for each day, which follows that day's users through the later days.
//!
//! A table of 90 days compares 4,095 pairs of days, so one tile takes too long for one step of a pass. The tile is
//! copied instead, and each row is a step of its own.

use std::mem::take;

use super::lanes::{CarrySaveTally, Lanes, Line, is_empty};
use super::{Cohort, Retained, counts};

/// The most rows that the module gives in one table, which then has just under 100,000 cells. A reply is sent in one go,
/// and this one is as long as the longest page of members.
pub const MAX_TABLE_ROWS: usize = 446;

/// The number of counts in a table of so many `rows`.
pub fn table_cells(rows: usize) -> usize {
    rows * (rows + 1) / 2
}

/// The running counts of a table, and the tile whose rows are being counted.
#[derive(Default)]
pub struct Table {
    /// For each day, the running counts of that day and of each later one.
    rows: Vec<Vec<u64>>,
    /// A copy of each day's part of the tile. It is empty if the day has no data there.
    days: Vec<Vec<Lanes>>,
    /// The users of the tile who may be in the rows that are still to be counted.
    candidates: Vec<Lanes>,
    next_row: usize,
    /// The users of the row that is being counted. It is a field only to reuse its allocations.
    followed: Followed,
}

impl Table {
    /// A table of `days` rows, whose counts are all 0.
    pub fn new(days: usize) -> Self {
        let rows = (0..days).map(|day| vec![0; days - day]).collect();
        Self { rows, days: vec![Vec::new(); days], next_row: days, ..Self::default() }
    }

    /// Copies a tile, whose rows [`Table::count_next_row`] then counts. `users` are those whom `AMONG` and `EXCEPT`
    /// allow.
    #[inline(always)]
    pub fn start_tile(&mut self, days: &[&[Line]], users: &[Lanes]) {
        if is_empty(users) {
            return;
        }
        for (copy, &day) in self.days.iter_mut().zip(days) {
            copy.resize(day.len(), Lanes::NONE);
            copy.iter_mut().zip(day).for_each(|(copy, line)| *copy = Lanes::load(line));
        }
        users.clone_into(&mut self.candidates);
        self.next_row = 0;
    }

    /// Whether the tile that was started last has rows that are not counted yet.
    pub fn has_rows_left(&self) -> bool {
        self.next_row < self.rows.len()
    }

    /// Adds the tile's users to the counts of one more row.
    #[inline(always)]
    pub fn count_next_row(&mut self, retained: Retained, cohort: Cohort) {
        let row = self.next_row;
        self.next_row += 1;
        let followed = &mut self.followed;
        followed.choose(&self.days[row], &mut self.candidates, cohort);
        if followed.users.is_empty() {
            return;
        }
        let has_users = |(day, _): &(&Vec<Lanes>, &mut u64)| !day.is_empty();
        let mut cells = self.days[row..].iter().zip(&mut self.rows[row]);
        let (own_day, size) = cells.next().expect("a row has a cell for its own day");
        let mut left = followed.count(own_day, |users, _| *users);
        *size += left;
        match retained {
            Retained::OnTheDay => {
                for (day, cell) in cells.filter(has_users) {
                    *cell += followed.count(day, |users, on_day| *users & on_day);
                }
            }
            Retained::Rolling => {
                let mut cells = cells.take_while(has_users);
                while let Some((day, cell)) = cells.next().filter(|_| left > 0) {
                    left = followed.keep(day, |on_day| on_day);
                    *cell += left;
                }
            }
            // Go back from the last day, and count each user once, on the last day that the user signed.
            Retained::Unbounded => {
                let mut cells = cells.filter(has_users).rev();
                while let Some((day, cell)) = cells.next().filter(|_| left > 0) {
                    let unseen = followed.keep(day, |on_day| !on_day);
                    *cell += left - unseen;
                    left = unseen;
                }
            }
        }
    }

    /// Converts the running counts into the table's rows.
    pub fn finish(&mut self, retained: Retained) -> Vec<Vec<u64>> {
        self.rows.iter_mut().for_each(|row| counts::finish_retention(retained, row));
        take(&mut self.rows)
    }
}

/// The users of one row in one tile. Lines without users are left out, so that a small cohort, such as one day's new
/// users, is quick to follow.
#[derive(Default)]
struct Followed {
    /// The lines that have users, padded with empty ones to a multiple of eight.
    users: Vec<Lanes>,
    /// The index in the tile of each of those lines.
    at: Vec<u8>,
}

impl Followed {
    /// Follows the `candidates` who signed `day`. A user is new only once, and so is no candidate afterwards.
    #[inline(always)]
    fn choose(&mut self, day: &[Lanes], candidates: &mut [Lanes], cohort: Cohort) {
        self.users.clear();
        self.at.clear();
        for (at, (&on_day, candidates)) in (0..).zip(day.iter().zip(candidates)) {
            let users = on_day & *candidates;
            if !users.is_empty() {
                self.users.push(users);
                self.at.push(at);
                if cohort == Cohort::New {
                    *candidates = *candidates ^ users;
                }
            }
        }
        let padded = self.at.len().next_multiple_of(8);
        self.users.resize(padded, Lanes::NONE);
        self.at.resize(padded, 0);
    }

    /// Keeps only the users whom `wanted` returns for their line of `day`, and counts them.
    #[inline(always)]
    fn keep(&mut self, day: &[Lanes], wanted: impl Fn(Lanes) -> Lanes) -> u64 {
        self.count(day, |users, on_day| {
            *users = *users & wanted(on_day);
            *users
        })
    }

    /// Counts the users that `select` returns. For each line, it receives the followed users, which it may change, and
    /// the users of `day`.
    #[inline(always)]
    fn count(&mut self, day: &[Lanes], select: impl Fn(&mut Lanes, Lanes) -> Lanes) -> u64 {
        let mut tally = CarrySaveTally::default();
        for (users, at) in self.users.as_chunks_mut::<8>().0.iter_mut().zip(self.at.as_chunks::<8>().0) {
            tally.add_eight(
                #[inline(always)]
                |line| select(&mut users[line], day[usize::from(at[line])]),
            );
        }
        tally.total()
    }
}
