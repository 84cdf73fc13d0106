//! Describes the walls that a query reads, and how to get their bytes.

use super::Question;
use crate::formats::packed_wall::{self, ContainerNumber, RANGE_BYTES, Shape};

/// Gives a pass access to the walls, by index. The pass borrows it anew for each step, so values may move in memory
/// between steps.
pub trait Walls {
    /// The bytes of a container, borrowed or copied.
    type Container: AsRef<[u8]>;

    /// The bytes of the String wall `index`. There must be at least as many as its [`Size`] says.
    fn bitmap(&self, index: usize) -> &[u8];

    /// The container `number` of the packed wall `index`, if it exists.
    fn container(&self, index: usize, number: ContainerNumber) -> Option<Self::Container>;

    /// Checks that the packed wall `index` has no fields but its marker and containers within the marker's range. If
    /// the wall [is sparse](Shape::is_sparse), returns the numbers of its containers in ascending order.
    fn list_containers(&self, index: usize) -> Result<Option<Vec<ContainerNumber>>, packed_wall::Error>;
}

/// Walls that are all Strings.
impl Walls for [&[u8]] {
    type Container = [u8; 0];

    fn bitmap(&self, index: usize) -> &[u8] {
        self[index]
    }

    fn container(&self, _: usize, _: ContainerNumber) -> Option<Self::Container> {
        None
    }

    fn list_containers(&self, _: usize) -> Result<Option<Vec<ContainerNumber>>, packed_wall::Error> {
        Ok(None)
    }
}

/// A wall's kind, and how much of it a pass reads. IDs beyond that size count as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// A String, of which this many bytes are read.
    Bytes(usize),
    /// A packed wall with this shape.
    Packed(Shape),
}

/// One wall that a query reads.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// The index by which [`Walls`] finds the wall.
    pub index: usize,
    /// The wall's kind and size.
    pub size: Size,
}

impl Input {
    /// A wall that doesn't exist. [`Walls`] is never asked for it.
    pub const EMPTY: Self = Self { index: usize::MAX, size: Size::Bytes(0) };

    /// The wall's length in bytes. For a packed wall, the length of a String that covers all its ranges.
    pub(super) fn bytes(&self) -> usize {
        match self.size {
            Size::Bytes(bytes) => bytes,
            Size::Packed(shape) => shape.ranges * RANGE_BYTES,
        }
    }
}

/// All the walls that a query reads.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The days, oldest first. A "day" may be a group of walls, such as a week, and is then their union.
    pub days: Vec<Vec<Input>>,
    /// `AMONG`: only users who are on all of these walls count.
    pub among: Vec<Input>,
    /// `EXCEPT`: only users who are on none of these walls count.
    pub except: Vec<Input>,
}

impl Inputs {
    /// Every wall of the query. A wall that is given twice appears twice.
    pub fn all(&self) -> impl Iterator<Item = &Input> {
        self.days.iter().flatten().chain(&self.among).chain(&self.except)
    }

    /// The length in bytes of the longest String wall.
    pub fn longest_string(&self) -> usize {
        let strings = self.all().filter(|input| matches!(input.size, Size::Bytes(_)));
        strings.map(Input::bytes).max().unwrap_or(0)
    }

    /// The byte position at which a pass can stop, because no later user can affect the answer to `question`. For
    /// example, a user needs to be on 3 walls for `AtLeast(3)`, so the pass ends with the third longest wall.
    pub(super) fn end(&self, question: &Question) -> usize {
        let longest = |day: &Vec<Input>| day.iter().map(Input::bytes).max().unwrap_or(0);
        let mut lengths: Vec<_> = self.days.iter().map(longest).collect();
        let end = match question {
            Question::Retention(_) => lengths[0],
            _ => *lengths.select_nth_unstable(self.days.len() - question.fewest_days()).1,
        };
        self.among.iter().map(Input::bytes).fold(end, usize::min)
    }
}
