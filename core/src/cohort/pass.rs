//! One pass over the walls, which can pause after any tile, and after any row of a table.

use std::mem::take;

use super::inputs::{Inputs, Walls};
use super::lanes::{LINE_BYTES, Lanes, Tally};
use super::occupancy::Occupancy;
use super::scratch::Scratch;
use super::table::{Table, table_cells};
use super::tile::{Damage, TILE_LINES, Tile, TileReader};
use super::{Answer, Audience, Question, Who, counts, select, series};
use crate::UserId;
use crate::bits::Backend;
use crate::formats::bitmap;
use crate::formats::packed_wall::RANGE_BYTES;

/// The most bytes that one page of members may read, summed over all the walls.
const PAGE_BYTES: usize = 16 << 20;
/// The most bytes that one tile may have, summed over all the walls, since a pass can't pause inside it. Up to 1,024
/// walls get tiles of the full size.
const TILE_BYTES_IN_ALL: usize = 1024 * RANGE_BYTES;

/// The state of one query in progress. It borrows no wall between calls to [`Pass::advance`], so the walls may move in
/// memory while it is paused.
pub struct Pass {
    question: Question,
    inputs: Inputs,
    occupancy: Occupancy,
    /// The results so far. Each kind of query uses just one of `counts`, `table`, `members` and `audience`.
    counts: Vec<u64>,
    table: Table,
    members: Vec<UserId>,
    audience: Audience,
    /// The bytes of each wall in one tile: those of a container's range, or a half or a quarter of them, and so on.
    tile_bytes: usize,
    /// The byte position, within every wall, at which reading resumes.
    at: usize,
    /// The byte position at which this pass stops. It is before `end` only for a page of members.
    stop: usize,
    /// The byte position from which no user can affect the answer.
    end: usize,
}

impl Pass {
    /// A pass that has read nothing yet.
    ///
    /// # Panics
    /// If there is no day, or the question asks for more days than there are.
    pub fn new(question: Question, mut inputs: Inputs) -> Self {
        // If any one day is enough, treat all the walls as one group. Their containers then share a single buffer.
        if let Some(Who::AtLeast(1) | Who::Run(1)) = question.who() {
            inputs.days = vec![inputs.days.concat()];
        }
        let end = inputs.end(&question);
        let (at, stop) = match question {
            Question::Members { from, .. } => {
                let at = end.min((from.0 / 8) as usize);
                (at, end.min(at + PAGE_BYTES / inputs.all().count()))
            }
            _ => (0, end),
        };
        let (days, members, audience) = (inputs.days.len(), Vec::new(), Audience::default());
        let (counts, table) = match question {
            Question::Table(..) => (Vec::new(), Table::new(days)),
            Question::Lifecycle => (vec![0; days * series::LIFECYCLE_COUNTS], Table::default()),
            Question::Actives(ref lengths) => {
                let longest = lengths.iter().max().expect("there is a length");
                (vec![0; (days - longest + 1) * lengths.len()], Table::default())
            }
            _ => (vec![0; days], Table::default()),
        };
        let occupancy =
            Occupancy::of(&inputs, matches!(question, Question::Members { from, .. } if from.0 > 0));
        let tile_bytes = tile_bytes(&question, &inputs);
        Self { tile_bytes, question, inputs, occupancy, counts, table, members, audience, at, stop, end }
    }

    /// An upper bound on the bytes still to read, summed over all the walls. A packed wall counts as if it were a
    /// String, and a table reads a day once more for each of its cells.
    pub fn bytes_left(&self) -> usize {
        let is_table = matches!(self.question, Question::Table(..));
        let cells = if is_table { table_cells(self.inputs.days.len()) } else { 0 };
        (self.stop - self.at) * (self.inputs.all().count() + cells) + self.occupancy.bytes_left()
    }

    /// Continues the query until it is finished or `should_pause` returns true. Returns the answer, or `None` if it
    /// paused.
    ///
    /// The pass first lists the containers of each packed wall, and then reads the tiles. Every call handles at least
    /// one wall, tile or row of a table, so it always makes progress.
    pub fn advance<W: Walls + ?Sized>(
        &mut self,
        walls: &W,
        backend: Backend,
        should_pause: &dyn Fn() -> bool,
    ) -> Result<Option<Answer>, Damage> {
        while self.occupancy.list_next(walls)? {
            if should_pause() {
                return Ok(None);
            }
        }
        self.skip_empty_tiles();
        let (mut reader, mut users, mut scratch) = (TileReader::new(walls), Vec::new(), Scratch::default());
        while self.finish_tile(backend, should_pause) && self.at < self.stop {
            backend.run_wide(
                #[inline(always)]
                || self.read_next_tile(&mut reader, &mut users, &mut scratch, backend),
            )?;
            if should_pause() {
                break;
            }
        }
        Ok((self.at == self.stop && !self.table.has_rows_left()).then(|| self.answer(backend)))
    }

    /// Counts the rows that a table has left of the last tile, which needs no wall. Returns false if it paused first.
    /// [`Pass::advance`] does this too, so calling it only spares a caller the cost of providing the walls.
    pub fn finish_tile(&mut self, backend: Backend, should_pause: &dyn Fn() -> bool) -> bool {
        let Question::Table(retained, cohort) = self.question else { return true };
        while self.table.has_rows_left() {
            backend.run_wide(
                #[inline(always)]
                || self.table.count_next_row(retained, cohort),
            );
            if self.table.has_rows_left() && should_pause() {
                return false;
            }
        }
        true
    }

    /// Reads one tile, adds it to the results, and moves on to the next that may have users.
    #[inline(always)]
    fn read_next_tile<W: Walls + ?Sized>(
        &mut self,
        reader: &mut TileReader<W>,
        users: &mut Vec<Lanes>,
        scratch: &mut Scratch,
        backend: Backend,
    ) -> Result<(), Damage> {
        let start = self.at - self.at % self.tile_bytes;
        self.at = self.stop.min(start + self.tile_bytes);
        users.resize((self.at - start).div_ceil(LINE_BYTES), Lanes::NONE);
        if reader.read(&self.inputs, &self.occupancy, start..self.at, self.question.fewest_days())? {
            let bitmaps = reader.bitmaps();
            self.add(&Tile::of(&self.inputs, &bitmaps), start, users, scratch, backend);
        }
        self.skip_empty_tiles();
        Ok(())
    }

    /// Moves past the tiles in which no wall has users. Skipping is free, so the limit of a page of members moves by as
    /// much.
    fn skip_empty_tiles(&mut self) {
        let next = self.occupancy.next_from(self.at).map_or(self.end, |next| next.min(self.end));
        self.stop = self.end.min(self.stop + (next - self.at));
        self.at = next;
    }

    /// Runs the query's kernels on the tile at the byte position `start`, and adds the outcome to the results.
    #[inline(always)]
    fn add(
        &mut self,
        tile: &Tile,
        start: usize,
        users: &mut [Lanes],
        scratch: &mut Scratch,
        backend: Backend,
    ) {
        select::in_scope(tile, users);
        if let Some(who) = self.question.who() {
            select::select(who, tile.days, users, scratch);
        }
        match self.question {
            Question::Count(_) => {
                let mut tally = Tally::default();
                users.iter().for_each(|&lanes| tally.add(lanes));
                self.counts[0] += tally.total();
            }
            Question::Members { from, most, .. } => self.add_members(start, users, from, most),
            Question::Audience(_) => self.audience.add(start, users, backend),
            Question::Retention(retained) => counts::retention(retained, tile.days, users, &mut self.counts),
            Question::Table(..) => self.table.start_tile(tile.days, users),
            Question::Lifecycle => series::lifecycle(tile.days, users, &mut self.counts, scratch),
            Question::Actives(ref lengths) => {
                series::actives(lengths, tile.days, users, &mut self.counts, scratch)
            }
            Question::Histogram(measure) => {
                counts::histogram(measure, tile.days, users, &mut self.counts, scratch)
            }
        }
    }

    /// Appends the IDs in `users` to the page, and ends the pass once it has `most`. A page may begin and end inside a
    /// tile, so IDs outside the page are left out.
    #[inline(always)]
    fn add_members(&mut self, start: usize, users: &[Lanes], from: UserId, most: usize) {
        let page = from..UserId(self.stop as u64 * 8);
        for (first, lanes) in
            (start as u64 * 8..).step_by(LINE_BYTES * 8).zip(users).filter(|(_, lanes)| !lanes.is_empty())
        {
            let line = lanes.line();
            let ids = bitmap::offsets(&line).map(|offset| UserId(first + offset.0));
            self.members.extend(ids.filter(|id| page.contains(id)).take(most - self.members.len()));
            if self.members.len() == most {
                self.at = self.stop;
                return;
            }
        }
    }

    fn answer(&mut self, backend: Backend) -> Answer {
        match self.question {
            Question::Count(_) => Answer::Count(self.counts[0]),
            Question::Members { most, .. } => {
                let next = match self.members.last() {
                    Some(last) if self.members.len() == most => Some(UserId(last.0 + 1)),
                    _ => (self.stop < self.end).then_some(UserId(self.stop as u64 * 8)),
                };
                Answer::Members { ids: take(&mut self.members), next }
            }
            Question::Audience(_) => {
                self.audience.close_range(backend);
                Answer::Audience(take(&mut self.audience))
            }
            Question::Retention(retained) => {
                counts::finish_retention(retained, &mut self.counts);
                Answer::Counts(take(&mut self.counts))
            }
            Question::Table(retained, _) => Answer::Rows(self.table.finish(retained)),
            Question::Lifecycle => Answer::Rows(series::finish_lifecycle(&self.counts)),
            Question::Actives(ref lengths) => Answer::Rows(series::finish_actives(lengths, &self.counts)),
            Question::Histogram(measure) => {
                counts::finish_histogram(measure, &mut self.counts);
                Answer::Counts(take(&mut self.counts))
            }
        }
    }
}

/// The bytes of each wall that one tile has. Tiles are shorter where a step would otherwise take too long.
fn tile_bytes(question: &Question, inputs: &Inputs) -> usize {
    let reads = match question {
        // Each window's kernel goes through every day, even one without a wall.
        Question::Actives(lengths) => inputs.all().count() * lengths.len(),
        _ => inputs.all().filter(|input| input.bytes() > 0).count(),
    };
    let parts = (reads * RANGE_BYTES).div_ceil(TILE_BYTES_IN_ALL).next_power_of_two();
    RANGE_BYTES / parts.min(TILE_LINES)
}
