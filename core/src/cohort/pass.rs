//! One pass over the walls, which can pause after any tile.

use super::kernels::{self, MAX_TILE_LINES, NOBODY};
use super::lanes::{LINE_BYTES, Lanes, Line, Tally};
use super::{Answer, Question};
use crate::UserId;
use crate::bits::Backend;

/// Bounds a tile of all the walls together, and with it the time between pauses and the scratch memory.
const TILE_LINES_OF_ALL_WALLS: usize = 16_384;
/// What one page of members may read, over all the walls.
const PAGE_BYTES: usize = 16 << 20;

/// The work on one question. It keeps no wall, so the walls may move between one step and the next.
pub struct Pass {
    question: Question,
    /// One count, or for retention one for each wall.
    counts: Vec<u64>,
    members: Vec<UserId>,
    /// Byte positions: the next tile, where this pass stops, and where no further user can qualify.
    at: usize,
    stop: usize,
    end: usize,
}

impl Pass {
    /// `lengths` are those of the walls in bytes, which must stay the same throughout.
    ///
    /// # Panics
    /// If there is no wall, or the question asks for more days than there are walls.
    pub fn new(question: Question, mut lengths: Vec<usize>) -> Self {
        let walls = lengths.len();
        let end = match question {
            Question::Retention { .. } => lengths[0],
            Question::Count(who) | Question::Members { who, .. } => {
                *lengths.select_nth_unstable(walls - who.days()).1
            }
        };
        let (counts, at, stop) = match question {
            Question::Count(_) => (vec![0], 0, end),
            Question::Retention { .. } => (vec![0; walls], 0, end),
            Question::Members { from, .. } => {
                let at = end.min((from.0 / 8) as usize);
                (Vec::new(), at, end.min(at + PAGE_BYTES / walls))
            }
        };
        Self { question, counts, members: Vec::new(), at, stop, end }
    }

    /// The bytes that may yet be read from each wall.
    pub fn bytes_left(&self) -> usize {
        self.stop - self.at
    }

    /// Reads tiles until `should_pause`, at least one, and gives the answer once that is whole.
    pub fn advance(
        &mut self,
        walls: &[&[u8]],
        backend: Backend,
        should_pause: &dyn Fn() -> bool,
    ) -> Option<Answer<'_>> {
        let tile_bytes = MAX_TILE_LINES.min(TILE_LINES_OF_ALL_WALLS / walls.len()) * LINE_BYTES;
        let (mut users, mut scratch, mut padded) = (Vec::new(), Vec::new(), Vec::new());
        while self.at < self.stop {
            let (at, bytes) = (self.at, tile_bytes.min(self.bytes_left()));
            let tile = tile(walls, at, bytes, &mut padded);
            users.resize(bytes.div_ceil(LINE_BYTES), Lanes::NONE);
            self.at += bytes;
            backend.run_wide(
                #[inline(always)]
                || self.take(&tile, at as u64 * 8, &mut users, &mut scratch),
            );
            if should_pause() {
                break;
            }
        }
        (self.at == self.stop).then(|| self.answer())
    }

    fn answer(&self) -> Answer<'_> {
        match self.question {
            Question::Count(_) => Answer::Count(self.counts[0]),
            Question::Retention { .. } => Answer::Retention(&self.counts),
            Question::Members { most, .. } => {
                let next = match self.members.last() {
                    Some(last) if self.members.len() == most => Some(UserId(last.0 + 1)),
                    _ => (self.stop < self.end).then_some(UserId(self.stop as u64 * 8)),
                };
                Answer::Members { ids: &self.members, next }
            }
        }
    }

    /// Adds one tile to the answer. Its first bit is that of the user `tile_id`.
    #[inline(always)]
    fn take(&mut self, tile: &[&[Line]], tile_id: u64, users: &mut [Lanes], scratch: &mut Vec<Lanes>) {
        match self.question {
            Question::Retention { rolling } => {
                return kernels::retain(tile, rolling, &mut self.counts, users);
            }
            Question::Count(who) | Question::Members { who, .. } => {
                kernels::select(who, tile, users, scratch)
            }
        }
        let Question::Members { from, most, .. } = self.question else {
            let mut tally = Tally::default();
            users.iter().for_each(|&lanes| tally.add(lanes));
            self.counts[0] += tally.total();
            return;
        };
        let lines = (tile_id..).step_by(LINE_BYTES * 8).zip(&*users).filter(|(_, lanes)| !lanes.is_empty());
        let ids =
            lines.flat_map(|(line_id, lanes)| lanes.offsets().map(move |offset| UserId(line_id + offset)));
        self.members.extend(ids.filter(|&id| id >= from).take(most - self.members.len()));
        if self.members.len() == most {
            self.at = self.stop;
        }
    }
}

/// `bytes` of each wall from `at` on, as whole lines. They are read in place unless they need zeros added.
fn tile<'a>(walls: &[&'a [u8]], at: usize, bytes: usize, padded: &'a mut Vec<u8>) -> Vec<&'a [Line]> {
    let size = bytes.next_multiple_of(LINE_BYTES);
    let parts = walls.iter().map(|wall| &wall[at.min(wall.len())..(at + bytes).min(wall.len())]);
    padded.clear();
    for part in parts.clone().filter(|part| (1..size).contains(&part.len())) {
        padded.extend_from_slice(part);
        padded.resize(padded.len() + size - part.len(), 0);
    }
    let mut copies = padded.chunks(size);
    let whole = |part: &'a [u8]| match part.len() {
        0 => &NOBODY[..size / LINE_BYTES],
        len if len == size => part.as_chunks().0,
        _ => copies.next().expect("each short part was copied").as_chunks().0,
    };
    parts.map(whole).collect()
}
