//! One tile of a question's walls, as plain bitmaps of one length.
//!
//! A String is read in place where it can be. A group, a container and the end of a String are first put together in a
//! buffer. A day that has nothing in the tile is an empty slice, which costs the kernels nothing.

use std::slice;

use super::inputs::{Input, Inputs, Size, Walls};
use super::lanes::{LINE_BYTES, Lanes, Line, padded_group};
use super::occupancy::Occupancy;
use crate::formats::packed_wall::{self, Container, ContainerNumber, RANGE_BYTES, RangeBits};

/// The most lines of one wall in a tile.
pub const TILE_LINES: usize = RANGE_BYTES / LINE_BYTES;

type Buffer = [Line; TILE_LINES];

/// A tile of an empty wall.
pub static NOBODY: Buffer = [[0; LINE_BYTES]; TILE_LINES];

/// A packed wall that can't be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    /// What [`Walls`] knows it by.
    pub index: usize,
    /// What is wrong with it.
    pub error: packed_wall::Error,
}

/// The bitmaps of one tile.
pub struct Tile<'a> {
    /// One for each day; empty for a day that has nobody.
    pub days: &'a [&'a [Line]],
    /// One for each wall of `AMONG`.
    pub among: &'a [&'a [Line]],
    /// The users of all the walls of `EXCEPT`; empty if there are none.
    pub except: &'a [Line],
}

/// Those of `days` that have users in the tile.
#[inline(always)]
pub fn with_users<'a>(days: &[&'a [Line]]) -> Vec<&'a [Line]> {
    days.iter().copied().filter(|day| !day.is_empty()).collect()
}

/// Where the users of one or more walls are.
#[derive(Clone, Copy)]
enum Place<'w> {
    Nowhere,
    InWall(&'w [Line]),
    InBuffer(usize),
}

/// Reads tile after tile, into the same memory.
pub struct TileReader<'w, W: ?Sized> {
    walls: &'w W,
    number: ContainerNumber,
    lines: usize,
    /// Those of `among`, then of the days, then of `except`.
    places: Vec<Place<'w>>,
    buffers: Buffers,
    /// The Strings of the union that is being made.
    strings: Vec<&'w [Line]>,
}

impl<'w, W: Walls + ?Sized> TileReader<'w, W> {
    /// It has no memory yet, and takes only as much as some tile needs.
    pub fn new(walls: &'w W) -> Self {
        let (places, buffers, strings) = Default::default();
        Self { walls, number: ContainerNumber(0), lines: 0, places, buffers, strings }
    }

    /// Reads the first `lines` of the tile `number`. False if it is plain that no user there has `fewest_days`.
    #[inline(always)]
    pub fn read(
        &mut self,
        inputs: &Inputs,
        occupancy: &Occupancy,
        number: ContainerNumber,
        lines: usize,
        fewest_days: usize,
    ) -> Result<bool, Damage> {
        (self.number, self.lines) = (number, lines);
        self.places.clear();
        self.buffers.used = 0;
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

    /// The bitmaps that `read` found. [`Tile::of`] tells them apart.
    #[inline(always)]
    pub fn bitmaps(&self) -> Vec<&[Line]> {
        let bitmap = |place: &Place<'w>| match *place {
            Place::Nowhere => &[][..],
            Place::InWall(lines) => lines,
            Place::InBuffer(at) => &self.buffers.all[at][..self.lines],
        };
        self.places.iter().map(bitmap).collect()
    }

    /// Adds a place for the users who are on any of `walls`. False if there are plainly none.
    #[inline(always)]
    fn add_union(&mut self, walls: &[Input], occupancy: &Occupancy) -> Result<bool, Damage> {
        let buffer = self.buffers.used;
        self.strings.clear();
        for &Input { index, size } in walls {
            match size {
                Size::Bytes(bytes) => self.add_string(index, bytes, buffer),
                Size::Packed(shape)
                    if self.number.0 < shape.ranges && occupancy.may_have(index, self.number) =>
                {
                    self.add_container(index, buffer)?
                }
                Size::Packed(_) => {}
            }
        }
        let is_initialized = self.buffers.used > buffer;
        let place = match self.strings[..] {
            [] if !is_initialized => Place::Nowhere,
            [only] if !is_initialized => Place::InWall(only),
            _ => {
                union_into(&self.strings, &mut self.buffers.take(buffer)[..self.lines], is_initialized);
                Place::InBuffer(buffer)
            }
        };
        self.places.push(place);
        Ok(!matches!(place, Place::Nowhere))
    }

    #[inline(always)]
    fn add_string(&mut self, index: usize, bytes: usize, buffer: usize) {
        let start = self.number.0 * RANGE_BYTES;
        if start >= bytes {
            return;
        }
        let rest = &self.walls.bitmap(index)[start..bytes];
        if let Some(lines) = rest.as_chunks().0.get(..self.lines) {
            return self.strings.push(lines);
        }
        let union = self.buffers.take_zeroed(buffer);
        union.iter_mut().zip(rest).for_each(|(byte, more)| *byte |= more);
    }

    #[inline(always)]
    fn add_container(&mut self, index: usize, buffer: usize) -> Result<(), Damage> {
        let Some(value) = self.walls.container(index, self.number) else { return Ok(()) };
        let container =
            Container::parse(self.number, value.as_ref()).map_err(|error| Damage { index, error })?;
        container.add_to(self.buffers.take_zeroed(buffer));
        Ok(())
    }
}

impl<'a> Tile<'a> {
    /// Names the `bitmaps` that were read for `inputs`.
    #[inline(always)]
    pub fn of(inputs: &Inputs, bitmaps: &'a [&'a [Line]]) -> Self {
        let (among, rest) = bitmaps.split_at(inputs.among.len());
        Self { among, days: &rest[..inputs.days.len()], except: rest[inputs.days.len()] }
    }
}

/// Buffers that are used again for each tile.
#[derive(Default)]
struct Buffers {
    all: Vec<Buffer>,
    /// How many of them this tile has taken.
    used: usize,
}

impl Buffers {
    /// The buffer `at`, which is the last that is in use, or else the next. The next holds any bytes.
    #[inline(always)]
    fn take(&mut self, at: usize) -> &mut Buffer {
        self.used = at + 1;
        if self.all.len() < self.used {
            self.all.push(NOBODY);
        }
        &mut self.all[at]
    }

    /// The same, but the next has nobody in it.
    #[inline(always)]
    fn take_zeroed(&mut self, at: usize) -> &mut RangeBits {
        let is_next = self.used == at;
        let bytes = self.take(at).as_flattened_mut();
        if is_next {
            bytes.fill(0);
        }
        bytes.try_into().expect("a buffer is as long as a range")
    }
}

/// Puts the users of `walls` in `union`, beside its own if it `is_begun`. It stops reading once everybody is in it.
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
