//! Questions about many walls, answered in one pass that can pause after any tile.

mod kernels;
mod lanes;

use crate::bits::Backend;
use kernels::{MAX_TILE_LINES, NOBODY};
use lanes::{LINE_BYTES, Lanes, Line, Tally};

/// Bounds a tile of all the walls together, and with it the time between pauses and the scratch memory.
const TILE_LINES_OF_ALL_WALLS: usize = 16_384;
/// What one page of members may read, over all the walls.
const PAGE_BYTES: usize = 16 << 20;

/// The number in each is from 1 to the number of walls.
#[derive(Clone, Copy)]
pub enum Who {
    AtLeast(usize),
    Run(usize),
}

impl Who {
    fn days(self) -> usize {
        let (Self::AtLeast(days) | Self::Run(days)) = self;
        days
    }
}

#[derive(Clone, Copy)]
pub enum Question {
    Count(Who),
    Members { who: Who, first_id: u64, most: usize },
    Retention { rolling: bool },
}

pub struct Pass {
    pub question: Question,
    /// One count, the IDs, or a count for each wall.
    pub answer: Vec<u64>,
    /// Byte positions: the next tile, where this pass stops, and where no further user can qualify.
    at: usize,
    stop: usize,
    end: usize,
}

impl Pass {
    /// `lengths` are those of the walls, which must stay the same throughout.
    pub fn new(question: Question, mut lengths: Vec<usize>) -> Self {
        let walls = lengths.len();
        let end = match question {
            Question::Retention { .. } => lengths[0],
            Question::Count(who) | Question::Members { who, .. } => {
                *lengths.select_nth_unstable(walls - who.days()).1
            }
        };
        let (answer, at, stop) = match question {
            Question::Count(_) => (vec![0], 0, end),
            Question::Retention { .. } => (vec![0; walls], 0, end),
            Question::Members { first_id, .. } => {
                let at = end.min((first_id / 8) as usize);
                (Vec::new(), at, end.min(at + PAGE_BYTES / walls))
            }
        };
        Self { question, answer, at, stop, end }
    }

    /// The bytes that may yet be read from each wall.
    pub fn bytes_left(&self) -> usize {
        self.stop - self.at
    }

    /// The ID at which the next page of members starts, if there may be one.
    pub fn next_id(&self) -> Option<u64> {
        match self.question {
            Question::Members { most, .. } if self.answer.len() == most => {
                self.answer.last().map(|id| id + 1)
            }
            _ => (self.stop < self.end).then_some(self.stop as u64 * 8),
        }
    }

    /// Reads tiles until `should_pause`, and tells whether the answer is whole.
    pub fn advance(&mut self, walls: &[&[u8]], backend: Backend, should_pause: &dyn Fn() -> bool) -> bool {
        let tile_bytes = MAX_TILE_LINES.min(TILE_LINES_OF_ALL_WALLS / walls.len()) * LINE_BYTES;
        let (mut users, mut scratch, mut padded) = (Vec::new(), Vec::new(), Vec::new());
        while self.at < self.stop {
            let (at, bytes) = (self.at, tile_bytes.min(self.bytes_left()));
            let tile = tile(walls, at, bytes, &mut padded);
            users.resize(bytes.div_ceil(LINE_BYTES), Lanes::NONE);
            self.at += bytes;
            backend.run(
                #[inline(always)]
                || self.take(&tile, at as u64 * 8, &mut users, &mut scratch),
            );
            if should_pause() {
                break;
            }
        }
        self.at == self.stop
    }

    #[inline(always)]
    fn take(&mut self, tile: &[&[Line]], tile_id: u64, users: &mut [Lanes], scratch: &mut Vec<Lanes>) {
        match self.question {
            Question::Retention { rolling } => {
                return kernels::retain(tile, rolling, &mut self.answer, users);
            }
            Question::Count(who) | Question::Members { who, .. } => {
                kernels::select(who, tile, users, scratch)
            }
        }
        let Question::Members { first_id, most, .. } = self.question else {
            let mut tally = Tally::default();
            users.iter().for_each(|&lanes| tally.add(lanes));
            self.answer[0] += tally.total();
            return;
        };
        let lines = (tile_id..).step_by(LINE_BYTES * 8).zip(&*users).filter(|(_, lanes)| !lanes.is_empty());
        let ids = lines.flat_map(|(line_id, lanes)| lanes.offsets().map(move |offset| line_id + offset));
        self.answer.extend(ids.filter(|&id| id >= first_id).take(most - self.answer.len()));
        if self.answer.len() == most {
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
