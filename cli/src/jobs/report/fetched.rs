//! The numbers of one bucket, for walls that no call can take together: over 1,024 of them, or those of several slots.
//! They are fetched one range of 65,536 IDs at a time, and counted here.

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use redis::{Cmd, cmd};
use sign_core::Quoted;
use sign_core::calendar::Date;
use sign_core::formats::bitmap;
use sign_core::formats::packed_wall::{Container, ContainerNumber, MARKER_FIELD, Marker, RANGE_BYTES};

use super::numbers::{Report, WINDOWS};
use crate::dates::Days;
use crate::keys::Walls;
use crate::server::Server;

/// 1 MB in one round trip.
const WALLS_IN_BATCH: usize = 128;

/// Adds the numbers of `walls` to those in `report`. `dates` are those that have a wall, oldest first.
pub fn add_to(
    report: &mut Report,
    walls: &Walls,
    dates: &[Date],
    server: &mut Server,
    progress: &ProgressBar,
) -> Result<()> {
    let mut stored = Vec::new();
    for &date in dates {
        stored.push(Wall::measure(walls.name(date), date, server)?);
    }
    let ranges = stored.iter().map(|wall| wall.ranges).max().unwrap_or(0);
    progress.inc_length(ranges as u64);
    for range in (0..ranges).map(ContainerNumber) {
        stored.retain(|wall| wall.ranges > range.0);
        let mut tally = Tally::new(report.range(), report.units.clone());
        for batch in stored.chunks(WALLS_IN_BATCH) {
            let values: Vec<Option<Vec<u8>>> =
                server.query_all(batch.iter().map(|wall| wall.call_to_fetch(range)))?;
            for (wall, value) in batch.iter().zip(values).filter_map(|(wall, value)| Some((wall, value?))) {
                tally.add_wall(wall.date, &wall.bits_of(range, value)?);
            }
        }
        tally.add_to(report);
        progress.inc(1);
    }
    Ok(())
}

/// One user's days so far. They count from the range's first.
#[derive(Clone, Copy)]
struct User {
    days_in_range: usize,
    last_day: i64,
    /// The run up to `last_day`, within the range.
    run: usize,
}

/// What the walls so far say of one range of IDs.
struct Tally {
    days: Days,
    units: Vec<Days>,
    users: Vec<User>,
    /// For each of [`WINDOWS`] and each day, by how many users it has grown since the day before.
    growth: [Vec<i64>; 3],
    /// The users of each unit, as a bitmap.
    cohorts: Vec<Vec<u64>>,
}

impl Tally {
    fn new(days: Days, units: Vec<Days>) -> Self {
        let users = vec![User { days_in_range: 0, last_day: i64::MIN, run: 0 }; RANGE_BYTES * 8];
        Self {
            days,
            users,
            growth: WINDOWS.map(|_| vec![0; days.count() + 1]),
            cohorts: vec![Vec::new(); units.len()],
            units,
        }
    }

    /// Walls must come oldest first.
    fn add_wall(&mut self, date: Date, bits: &[u8]) {
        let (day, end) = (date.days_since(self.days.first), self.days.count() as i64);
        for offset in bitmap::offsets(bits) {
            let user = &mut self.users[offset.0 as usize];
            for (length, growth) in WINDOWS.into_iter().zip(&mut self.growth) {
                // The windows that have this day, but not the user's one before.
                growth[day.max(user.last_day + length).clamp(0, end) as usize] += 1;
                growth[(day + length).clamp(0, end) as usize] -= 1;
            }
            let (run_before, in_range) =
                (if user.last_day + 1 == day { user.run } else { 0 }, usize::from(day >= 0));
            *user = User {
                days_in_range: user.days_in_range + in_range,
                last_day: day,
                run: run_before + in_range,
            };
        }
        if let Some(unit) = self.units.iter().position(|unit| unit.contains(date)) {
            let cohort = &mut self.cohorts[unit];
            cohort.resize(cohort.len().max(bits.len().div_ceil(8)), 0);
            bitmap::offsets(bits).for_each(|user| cohort[user.0 as usize / 64] |= 1 << (user.0 % 64));
        }
    }

    fn add_to(self, report: &mut Report) {
        let last_day = self.days.count() as i64 - 1;
        for user in &self.users {
            if user.days_in_range > 0 {
                report.days_active[user.days_in_range - 1] += 1;
                report.streaks[user.run - 1] += u64::from(user.last_day == last_day);
            }
            report.at_risk += u64::from(user.last_day == last_day - 1);
        }
        let mut actives = [0; 3];
        for (index, day) in report.days.iter_mut().enumerate() {
            actives.iter_mut().zip(&self.growth).for_each(|(active, growth)| *active += growth[index]);
            day.add(actives.map(|active| active as u64));
        }
        for (index, row) in report.retention.iter_mut().enumerate() {
            for (retained, later) in row.retained.iter_mut().zip(&self.cohorts[index..]) {
                *retained += self.cohorts[index]
                    .iter()
                    .zip(later)
                    .map(|(one, other)| u64::from((one & other).count_ones()))
                    .sum::<u64>();
            }
        }
    }
}

struct Wall {
    name: Vec<u8>,
    date: Date,
    is_packed: bool,
    ranges: usize,
}

impl Wall {
    fn measure(name: Vec<u8>, date: Date, server: &mut Server) -> Result<Self> {
        let is_packed = server.query::<String>(cmd("TYPE").arg(&name))? == "hash";
        let ranges = if is_packed {
            let marker: Vec<u8> = server.query(cmd("HGET").arg(&name).arg(MARKER_FIELD))?;
            Marker::parse(&marker).map_err(|_| damaged(&name))?.ranges
        } else {
            server.query::<usize>(cmd("STRLEN").arg(&name))?.div_ceil(RANGE_BYTES)
        };
        Ok(Self { name, date, is_packed, ranges })
    }

    fn call_to_fetch(&self, ContainerNumber(range): ContainerNumber) -> Cmd {
        if self.is_packed {
            cmd("HGET").arg(&self.name).arg(range).take()
        } else {
            cmd("GETRANGE").arg(&self.name).arg(range * RANGE_BYTES).arg((range + 1) * RANGE_BYTES - 1).take()
        }
    }

    fn bits_of(&self, range: ContainerNumber, value: Vec<u8>) -> Result<Vec<u8>> {
        if !self.is_packed {
            return Ok(value);
        }
        let mut bits = [0; RANGE_BYTES];
        Container::parse(range, &value).map_err(|_| damaged(&self.name))?.add_to(&mut bits);
        Ok(bits.to_vec())
    }
}

fn damaged(name: &[u8]) -> anyhow::Error {
    anyhow!("the packed wall {} is damaged, or was written by a later release", Quoted(name))
}
