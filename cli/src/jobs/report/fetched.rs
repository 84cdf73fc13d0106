//! Counts the walls of one bucket in the tool, when one command can't take them all: there are over 1,024, or they lie in
//! several hash slots.
//!
//! The walls are fetched one range of 65,536 IDs at a time, which takes 8 KiB of memory for each wall. Each range is
//! counted by [`Pass`], the code behind the module's cohort commands, and the counts of the ranges add up.

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use redis::{Cmd, cmd};
use sign_core::Quoted;
use sign_core::bits::Backend;
use sign_core::calendar::Date;
use sign_core::cohort::{Answer, Input, Inputs, Measure, Pass, Question, Retained, Size};
use sign_core::formats::bitmap;
use sign_core::formats::packed_wall::{Container, ContainerNumber, MARKER_FIELD, Marker, RANGE_BYTES};

use super::numbers::Report;
use super::questions::{Counter, add_answers};
use crate::dates::Days;
use crate::keys::Walls;
use crate::server::Server;

/// The number of walls that one round trip reads a range of, which makes 1 MB at most.
const WALLS_IN_BATCH: usize = 128;

/// Counts `walls`, and adds the results to `report`. `dates` are the days whose wall exists.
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
        if let Some(mut fetched) = FetchedRange::fetch(&stored, range, report.days_read(), server)? {
            add_answers(report, &mut fetched, &ProgressBar::hidden())?;
        }
        progress.inc(1);
    }
    Ok(())
}

/// The part of each wall that covers one range of IDs.
struct FetchedRange {
    /// The date of the first bitmap.
    first: Date,
    /// A bitmap for each day. It is empty if the day has no wall, or its wall has nothing stored for this range.
    bitmaps: Vec<Vec<u8>>,
}

impl FetchedRange {
    /// Fetches one `range` of `walls`, whose dates lie in `days`. Returns `None` if no wall has a user in that range.
    fn fetch(
        walls: &[Wall],
        range: ContainerNumber,
        days: Days,
        server: &mut Server,
    ) -> Result<Option<Self>> {
        let mut bitmaps = vec![Vec::new(); days.count()];
        for batch in walls.chunks(WALLS_IN_BATCH) {
            let values: Vec<Option<Vec<u8>>> =
                server.query_all(batch.iter().map(|wall| wall.call_to_fetch(range)))?;
            for (wall, value) in batch.iter().zip(values).filter_map(|(wall, value)| Some((wall, value?))) {
                bitmaps[wall.date.days_since(days.first) as usize] = wall.bits_of(range, value)?;
            }
        }
        let has_users = bitmaps.iter().any(|bits| bitmap::offsets(bits).next().is_some());
        Ok(has_users.then_some(Self { first: days.first, bitmaps }))
    }

    /// Answers `question`, with the walls of each of `groups` merged into one day.
    fn count(&self, question: Question, groups: impl Iterator<Item = Days>) -> Vec<u64> {
        let input = |date: Date| {
            let index = date.days_since(self.first) as usize;
            Input { index, size: Size::Bytes(self.bitmaps[index].len()) }
        };
        let days = groups.map(|group| group.iter().map(input).collect()).collect();
        let mut pass = Pass::new(question, Inputs { days, among: Vec::new(), except: Vec::new() });
        let (walls, never_pause): (Vec<_>, _) = (self.bitmaps.iter().map(Vec::as_slice).collect(), || false);
        match pass.advance(&walls[..], Backend::best(), &never_pause) {
            Ok(Some(Answer::Counts(counts))) => counts,
            _ => unreachable!("a pass over plain bitmaps can't fail, and this one never pauses"),
        }
    }
}

impl Counter for FetchedRange {
    fn retention(&mut self, groups: &[Days]) -> Result<Vec<u64>> {
        Ok(self.count(Question::Retention(Retained::OnTheDay), groups.iter().copied()))
    }

    fn histogram(&mut self, days: Days, measure: Measure) -> Result<Vec<u64>> {
        Ok(self.count(Question::Histogram(measure), days.iter().map(|date| Days::up_to(date, 1))))
    }
}

/// A wall that exists on the server.
struct Wall {
    name: Vec<u8>,
    date: Date,
    is_packed: bool,
    /// The number of ranges of 65,536 IDs that the wall spans.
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

    /// Turns `value`, the reply to [`Wall::call_to_fetch`], into the wall's bitmap for one `range` of 65,536 user IDs.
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
