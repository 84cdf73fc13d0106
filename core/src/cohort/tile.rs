//! Reads one tile (the same IDs of every wall) as plain bitmaps of equal length.
//!
//! A String is read in place where possible. A group of walls, a container, and a String that ends inside the tile are
//! first assembled in a buffer. A day with no data in the tile is an empty slice, which the kernels skip.

use std::ops::Range;
use std::slice;

use super::inputs::{Input, Inputs, Size, Walls};
use super::lanes::{LINE_BYTES, Lanes, Line, padded_group};
use super::occupancy::Occupancy;
use crate::formats::packed_wall::{self, Container, ContainerNumber, RANGE_BYTES};

/// The number of 64-byte lines that one wall has in a full tile.
pub const TILE_LINES: usize = RANGE_BYTES / LINE_BYTES;

/// A tile of an empty wall.
pub static NOBODY: [Line; TILE_LINES] = [[0; LINE_BYTES]; TILE_LINES];

/// The error for a packed wall that can't be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    /// The index by which [`Walls`] finds the wall.
    pub index: usize,
    /// What is wrong with the wall.
    pub error: packed_wall::Error,
}

/// The bitmaps of one tile.
pub struct Tile<'a> {
    /// One bitmap for each day. It is an empty slice if the day has no data in this tile.
    pub days: &'a [&'a [Line]],
    /// One bitmap for each wall of `AMONG`.
    pub among: &'a [&'a [Line]],
    /// The union of the walls of `EXCEPT`, or an empty slice if they have no data in this tile.
    pub except: &'a [Line],
}

/// The bitmaps of `days`, without the empty slices.
#[inline(always)]
pub fn with_users<'a>(days: &[&'a [Line]]) -> Vec<&'a [Line]> {
    days.iter().copied().filter(|day| !day.is_empty()).collect()
}

/// Where one bitmap of the tile lies: nowhere if it has no data, inside a String wall, or in a buffer.
#[derive(Clone, Copy)]
enum Place<'w> {
    Nowhere,
    InWall(&'w [Line]),
    InBuffer(usize),
}

/// Reads one tile after another, reusing its buffers.
pub struct TileReader<'w, W: ?Sized> {
    walls: &'w W,
    /// The byte position, within every wall, at which the tile starts.
    start: usize,
    /// Where each bitmap lies: first the `AMONG` walls, then the days, then the union of the `EXCEPT` walls.
    places: Vec<Place<'w>>,
    buffers: Buffers,
    /// The String walls that `add_union` has still to combine. It is a field only to reuse the allocation.
    strings: Vec<&'w [Line]>,
}

impl<'w, W: Walls + ?Sized> TileReader<'w, W> {
    /// A reader without buffers. It allocates them as tiles need them.
    pub fn new(walls: &'w W) -> Self {
        let (places, buffers, strings) = Default::default();
        Self { walls, start: 0, places, buffers, strings }
    }

    /// Reads the tile of these `bytes`, which start with a line and lie in the range of one container. Returns false,
    /// perhaps without reading all the walls, if the tile can be skipped because an `AMONG` wall has no data in it or
    /// fewer than `fewest_days` days do.
    #[inline(always)]
    pub fn read(
        &mut self,
        inputs: &Inputs,
        occupancy: &Occupancy,
        bytes: Range<usize>,
        fewest_days: usize,
    ) -> Result<bool, Damage> {
        self.start = bytes.start;
        self.places.clear();
        (self.buffers.used, self.buffers.lines) = (0, bytes.len().div_ceil(LINE_BYTES));
        for wall in &inputs.among {
            if !self.add_union(slice::from_ref(wall), occupancy)? {
                return Ok(false);
            }
        }
        let mut days_with_users = 0;
        for day in &inputs.days {
            days_with_users += usize::from(self.add_union(day, occupancy)?);
        }
        if days_with_users < fewest_days {
            return Ok(false);
        }
        self.add_union(&inputs.except, occupancy)?;
        Ok(true)
    }

    /// The bitmaps that `read` found, in one list. [`Tile::of`] splits it into `AMONG`, days and `EXCEPT`.
    #[inline(always)]
    pub fn bitmaps(&self) -> Vec<&[Line]> {
        let bitmap = |place: &Place<'w>| match *place {
            Place::Nowhere => &[][..],
            Place::InWall(lines) => lines,
            Place::InBuffer(at) => &self.buffers.all[at][..],
        };
        self.places.iter().map(bitmap).collect()
    }

    /// Appends the union of `walls` to the tile's bitmaps. Returns false if none of the walls has data in this tile.
    #[inline(always)]
    fn add_union(&mut self, walls: &[Input], occupancy: &Occupancy) -> Result<bool, Damage> {
        let (buffer, number) = (self.buffers.used, ContainerNumber(self.start / RANGE_BYTES));
        self.strings.clear();
        for &Input { index, size } in walls {
            match size {
                Size::Bytes(bytes) => self.add_string(index, bytes, buffer),
                Size::Packed(shape) if number.0 < shape.ranges && occupancy.may_have(index, number) => {
                    self.add_container(index, number, buffer)?
                }
                Size::Packed(_) => {}
            }
        }
        let is_initialized = self.buffers.used > buffer;
        let place = match self.strings[..] {
            [] if !is_initialized => Place::Nowhere,
            [only] if !is_initialized => Place::InWall(only),
            _ => {
                union_into(&self.strings, self.buffers.take(buffer), is_initialized);
                Place::InBuffer(buffer)
            }
        };
        self.places.push(place);
        Ok(!matches!(place, Place::Nowhere))
    }

    /// Adds a String wall to the union: by reference if it covers the tile, and otherwise by ORing its tail into
    /// `buffer`.
    #[inline(always)]
    fn add_string(&mut self, index: usize, bytes: usize, buffer: usize) {
        if self.start >= bytes {
            return;
        }
        let rest = &self.walls.bitmap(index)[self.start..bytes];
        if let Some(lines) = rest.as_chunks().0.get(..self.buffers.lines) {
            return self.strings.push(lines);
        }
        add_bytes(self.buffers.take_zeroed(buffer), rest);
    }

    /// ORs the tile's part of the container `number`, if the packed wall has it, into `buffer`.
    #[inline(always)]
    fn add_container(&mut self, index: usize, number: ContainerNumber, buffer: usize) -> Result<(), Damage> {
        let Some(value) = self.walls.container(index, number) else { return Ok(()) };
        let container = Container::parse(number, value.as_ref()).map_err(|error| Damage { index, error })?;
        let union = self.buffers.take_zeroed(buffer);
        if let Ok(whole_range) = union.try_into() {
            container.add_to(whole_range);
        } else {
            let mut range = [0; RANGE_BYTES];
            container.add_to(&mut range);
            add_bytes(union, &range[self.start % RANGE_BYTES..]);
        }
        Ok(())
    }
}

/// ORs `more` into `union`, as far as both go.
#[inline(always)]
fn add_bytes(union: &mut [u8], more: &[u8]) {
    union.iter_mut().zip(more).for_each(|(byte, more)| *byte |= more);
}

impl<'a> Tile<'a> {
    /// Splits the `bitmaps` that were read for `inputs` into `AMONG`, days and `EXCEPT`.
    #[inline(always)]
    pub fn of(inputs: &Inputs, bitmaps: &'a [&'a [Line]]) -> Self {
        let (among, rest) = bitmaps.split_at(inputs.among.len());
        Self { among, days: &rest[..inputs.days.len()], except: rest[inputs.days.len()] }
    }
}

/// A pool of buffers that each tile reuses.
#[derive(Default)]
struct Buffers {
    all: Vec<Vec<Line>>,
    /// The length of the current tile.
    lines: usize,
    /// How many buffers the current tile has taken.
    used: usize,
}

impl Buffers {
    /// The buffer `at`, which must be the last one taken or the next free one. A newly taken buffer has stale contents.
    #[inline(always)]
    fn take(&mut self, at: usize) -> &mut [Line] {
        self.used = at + 1;
        if self.all.len() < self.used {
            self.all.push(Vec::new());
        }
        self.all[at].resize(self.lines, [0; LINE_BYTES]);
        &mut self.all[at]
    }

    /// The buffer `at` as with [`Buffers::take`], except that a newly taken buffer is zeroed.
    #[inline(always)]
    fn take_zeroed(&mut self, at: usize) -> &mut [u8] {
        let is_next = self.used == at;
        let bytes = self.take(at).as_flattened_mut();
        if is_next {
            bytes.fill(0);
        }
        bytes
    }
}

/// Writes the union of `walls` to `union`, including the users already there if it `is_initialized`. Stops reading once
/// every bit is set.
#[inline(always)]
fn union_into(walls: &[&[Line]], union: &mut [Line], mut is_initialized: bool) {
    for group in walls.chunks(4) {
        if is_initialized && union.iter().all(|line| (!Lanes::of(line)).is_empty()) {
            return;
        }
        let [a, b, c, d] = padded_group(group, group[0], union.len());
        for (at, line) in union.iter_mut().enumerate() {
            let load = |wall: &[Line]| Lanes::load(&wall[at]);
            let so_far = if is_initialized { Lanes::of(line) } else { Lanes::NONE };
            *line = (so_far | load(a) | load(b) | load(c) | load(d)).line();
        }
        is_initialized = true;
    }
}
