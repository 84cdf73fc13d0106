//! Which tiles may have users. One high ID makes a packed wall 65,536 tiles long, and a pass must not look at them all.

use std::collections::{BTreeMap, BTreeSet};

use super::inputs::{Input, Inputs, Size, Walls};
use super::tile::Damage;
use crate::formats::packed_wall::{ContainerNumber, RANGE_BYTES, Shape};

/// Listing one container takes about as long as reading so many bytes of a String.
const BYTES_FOR_A_CONTAINER: usize = 1024;
/// The most containers that are listed anew for each page of members.
const LISTED_FOR_A_PAGE: usize = 2048;

/// What is known of the containers of a question's walls.
pub struct Occupancy {
    /// The packed walls that are still to be listed, by index.
    unlisted: BTreeMap<usize, Shape>,
    /// By index, the containers of each sparse wall that has been listed, ascending.
    listed: Vec<Option<Vec<ContainerNumber>>>,
    /// The containers of all those.
    occupied: BTreeSet<ContainerNumber>,
    /// The byte position up to which the other walls may have users anywhere.
    others_end: usize,
}

impl Occupancy {
    /// Nothing is listed yet. A page of members after the first lists only what is quick to list.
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

    /// The listing that is left, as the bytes of a String that would take as long.
    pub fn bytes_left(&self) -> usize {
        self.unlisted.values().map(|shape| shape.containers * BYTES_FOR_A_CONTAINER).sum()
    }

    /// Lists one more wall. False if none was left.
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

    /// Whether the packed wall `index` may have that container.
    #[inline(always)]
    pub fn may_have(&self, index: usize, number: ContainerNumber) -> bool {
        !matches!(self.listed.get(index), Some(Some(numbers)) if numbers.binary_search(&number).is_err())
    }

    /// The first byte position from `at` on where some wall may have a user. Every wall must have been listed.
    pub fn next_from(&self, at: usize) -> Option<usize> {
        if at < self.others_end {
            return Some(at);
        }
        let next = self.occupied.range(ContainerNumber(at / RANGE_BYTES)..).next()?;
        Some(at.max(next.0 * RANGE_BYTES))
    }
}
