//! Finds the tiles that may have users. One high ID can make a packed wall 65,536 tiles long, and a pass must not probe
//! them all. So it first *lists* each sparse wall: it reads the numbers of the containers that exist.

use std::collections::{BTreeMap, BTreeSet};

use super::inputs::{Input, Inputs, Size, Walls};
use super::tile::Damage;
use crate::formats::packed_wall::{ContainerNumber, RANGE_BYTES, Shape};

/// The cost of finding one container of a packed wall, as the number of String bytes that take as long to read.
const BYTES_FOR_A_CONTAINER: usize = 1024;
/// The most containers to list for a page of members other than the first. Every page has to list them again.
const LISTED_FOR_A_PAGE: usize = 2048;

/// Which containers exist in the packed walls of a query, as far as they have been listed.
pub struct Occupancy {
    /// The packed walls that are still to be listed, by index.
    unlisted: BTreeMap<usize, Shape>,
    /// For each wall index, the wall's container numbers in ascending order. `None` unless the wall is sparse and has
    /// been listed.
    listed: Vec<Option<Vec<ContainerNumber>>>,
    /// The union of the container numbers in `listed`.
    occupied: BTreeSet<ContainerNumber>,
    /// The length in bytes of the longest wall that has no list: a String, or a packed wall that is read range by
    /// range. Any tile before this position may have users.
    others_end: usize,
}

impl Occupancy {
    /// Plans which walls to list. For a page of members after the first, only sparse walls are listed, and only if they
    /// have few containers in all.
    pub fn of(inputs: &Inputs, is_later_page: bool) -> Self {
        let packed = |input: &Input| match input.size {
            Size::Packed(shape) => Some((input.index, shape)),
            Size::Bytes(_) => None,
        };
        let mut unlisted: BTreeMap<_, _> = inputs.all().filter_map(packed).collect();
        if is_later_page {
            unlisted.retain(|_, shape| shape.is_sparse());
            if unlisted.values().map(|shape| shape.containers).sum::<usize>() > LISTED_FOR_A_PAGE {
                unlisted.clear();
            }
        }
        let others = inputs.all().filter(|input| !unlisted.contains_key(&input.index));
        let others_end = others.map(Input::bytes).max().unwrap_or(0);
        Self { unlisted, listed: Vec::new(), occupied: BTreeSet::new(), others_end }
    }

    /// The cost of reading the container numbers of the packed walls that are still unlisted, as the number of String
    /// bytes that would take as long to read.
    pub fn bytes_left(&self) -> usize {
        self.unlisted.values().map(|shape| shape.containers * BYTES_FOR_A_CONTAINER).sum()
    }

    /// Lists the containers of one more wall. Returns false if no wall was left to list.
    pub fn list_next<W: Walls + ?Sized>(&mut self, walls: &W) -> Result<bool, Damage> {
        let Some((index, shape)) = self.unlisted.pop_first() else { return Ok(false) };
        match walls.list_containers(index).map_err(|error| Damage { index, error })? {
            Some(numbers) => {
                self.occupied.extend(&numbers);
                self.listed.resize(index, None);
                self.listed.push(Some(numbers));
            }
            None => self.others_end = self.others_end.max(shape.ranges * RANGE_BYTES),
        }
        Ok(true)
    }

    /// Whether the packed wall `index` may have the container `number`. Always true of a wall without a list.
    pub fn may_have(&self, index: usize, number: ContainerNumber) -> bool {
        !matches!(self.listed.get(index), Some(Some(numbers)) if numbers.binary_search(&number).is_err())
    }

    /// The first byte position from `at` on where some wall may have a user. Call it only after `list_next` has
    /// returned false.
    pub fn next_from(&self, at: usize) -> Option<usize> {
        if at < self.others_end {
            return Some(at);
        }
        let next = self.occupied.range(ContainerNumber(at / RANGE_BYTES)..).next()?;
        Some(at.max(next.0 * RANGE_BYTES))
    }
}
