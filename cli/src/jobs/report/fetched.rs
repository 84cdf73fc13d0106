//! Answers queries in the tool, when one command can't take their walls: there are too many, or they lie in several
//! hash slots.
//!
//! The walls are fetched one range of 65,536 IDs at a time, which takes 8 KiB of memory for each wall. Each range is
//! counted by [`Pass`], the code behind the module's cohort commands, and the counts of the ranges add up.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use redis::{Cmd, cmd};
use sign_core::Quoted;
use sign_core::bits::Backend;
use sign_core::cohort::{Answer, Input, Inputs, Pass, Size};
use sign_core::formats::bitmap;
use sign_core::formats::packed_wall::{Container, ContainerNumber, MARKER_FIELD, Marker, RANGE_BYTES};

use super::buckets::Name;
use super::numbers::Report;
use super::queries::{Query, Rows};
use crate::server::Server;

/// The number of walls that one round trip reads a range of, which makes 1 MB at most.
const WALLS_IN_BATCH: usize = 128;

/// Adds the answers to `queries` to `report`.
pub fn add_to(
    report: &mut Report,
    queries: &[Query],
    server: &mut Server,
    progress: &ProgressBar,
) -> Result<()> {
    let names: BTreeSet<_> = queries.iter().flat_map(Query::walls).collect();
    let mut stored = Wall::measure(&Vec::from_iter(names), server)?;
    let ranges = stored.iter().map(|wall| wall.ranges).max().unwrap_or(0);
    progress.inc_length(ranges as u64);
    for range in (0..ranges).map(ContainerNumber) {
        stored.retain(|wall| wall.ranges > range.0);
        let fetched = FetchedRange::fetch(&stored, range, server)?;
        if !fetched.bitmaps.is_empty() {
            queries.iter().for_each(|query| (query.add_to)(report, fetched.answer(query)));
        }
        progress.inc(1);
    }
    Ok(())
}

/// The part that covers one range of IDs, of each wall that has users there.
#[derive(Default)]
struct FetchedRange<'a> {
    bitmaps: Vec<Vec<u8>>,
    /// Where each wall is in `bitmaps`, by its name.
    inputs: HashMap<&'a [u8], Input>,
}

impl<'a> FetchedRange<'a> {
    fn fetch(walls: &[Wall<'a>], range: ContainerNumber, server: &mut Server) -> Result<Self> {
        let mut fetched = Self::default();
        for batch in walls.chunks(WALLS_IN_BATCH) {
            let values: Vec<Option<Vec<u8>>> =
                server.query_all(batch.iter().map(|wall| wall.call_to_fetch(range)))?;
            for (wall, value) in batch.iter().zip(values).filter_map(|(wall, value)| Some((wall, value?))) {
                let bits = wall.bits_of(range, value)?;
                if bitmap::offsets(&bits).next().is_some() {
                    let input = Input { index: fetched.bitmaps.len(), size: Size::Bytes(bits.len()) };
                    fetched.inputs.insert(wall.name, input);
                    fetched.bitmaps.push(bits);
                }
            }
        }
        Ok(fetched)
    }

    fn answer(&self, query: &Query) -> Rows {
        let input = |name: &Name| self.inputs.get(&name[..]).copied().unwrap_or(Input::EMPTY);
        let inputs = |names: &Vec<Name>| names.iter().map(input).collect();
        let days = query.groups.iter().map(inputs).collect();
        let inputs = Inputs { days, among: inputs(&query.among), except: inputs(&query.except) };
        let (walls, never_pause): (Vec<_>, _) = (self.bitmaps.iter().map(Vec::as_slice).collect(), || false);
        match Pass::new(query.question.clone(), inputs).advance(&walls[..], Backend::best(), &never_pause) {
            Ok(Some(Answer::Rows(rows))) => rows,
            Ok(Some(Answer::Counts(counts))) => vec![counts],
            _ => unreachable!("a pass over plain bitmaps can't fail, and this one never pauses"),
        }
    }
}

/// A wall on the server.
struct Wall<'a> {
    name: &'a [u8],
    is_packed: bool,
    /// The number of ranges of 65,536 IDs that the wall spans. It is 0 for a missing wall.
    ranges: usize,
}

impl<'a> Wall<'a> {
    fn measure(names: &[&'a Name], server: &mut Server) -> Result<Vec<Self>> {
        let types: Vec<String> = server.query_all(names.iter().map(|name| cmd("TYPE").arg(name).take()))?;
        let (packed, strings): (Vec<_>, Vec<_>) =
            names.iter().zip(types).partition(|(_, kind)| kind == "hash");
        let lengths: Vec<usize> =
            server.query_all(strings.iter().map(|(name, _)| cmd("STRLEN").arg(name).take()))?;
        let markers: Vec<Vec<u8>> = server
            .query_all(packed.iter().map(|(name, _)| cmd("HGET").arg(name).arg(MARKER_FIELD).take()))?;
        let mut walls = Vec::new();
        for ((name, _), bytes) in strings.into_iter().zip(lengths) {
            walls.push(Self { name, is_packed: false, ranges: bytes.div_ceil(RANGE_BYTES) });
        }
        for ((name, _), marker) in packed.into_iter().zip(markers) {
            let ranges = Marker::parse(&marker).map_err(|_| damaged(name))?.ranges;
            walls.push(Self { name, is_packed: true, ranges });
        }
        Ok(walls)
    }

    fn call_to_fetch(&self, ContainerNumber(range): ContainerNumber) -> Cmd {
        if self.is_packed {
            cmd("HGET").arg(self.name).arg(range).take()
        } else {
            cmd("GETRANGE").arg(self.name).arg(range * RANGE_BYTES).arg((range + 1) * RANGE_BYTES - 1).take()
        }
    }

    /// Turns `value`, the reply to [`Wall::call_to_fetch`], into the wall's bitmap for one `range` of 65,536 user IDs.
    fn bits_of(&self, range: ContainerNumber, value: Vec<u8>) -> Result<Vec<u8>> {
        if !self.is_packed {
            return Ok(value);
        }
        let mut bits = [0; RANGE_BYTES];
        Container::parse(range, &value).map_err(|_| damaged(self.name))?.add_to(&mut bits);
        Ok(bits.to_vec())
    }
}

fn damaged(name: &[u8]) -> anyhow::Error {
    anyhow!("the packed wall {} is damaged, or was written by a later release", Quoted(name))
}
