//! The walls of a question, and the way to their bytes.

use super::Question;
use crate::formats::packed_wall::{self, ContainerNumber, RANGE_BYTES, Shape};

/// Where the walls are kept. A pass is shown them anew at each step, so they may move in between.
pub trait Walls {
    /// The value of a container, or a copy of it.
    type Container: AsRef<[u8]>;

    /// The bytes of a String wall: at least as many as its [`Size`] says.
    fn bitmap(&self, index: usize) -> &[u8];

    /// A container of a packed wall, if the wall has it.
    fn container(&self, index: usize, number: ContainerNumber) -> Option<Self::Container>;

    /// Checks that a packed wall has no field beside its marker and the containers that this accounts for. If the wall
    /// [is sparse](Shape::is_sparse), gives their numbers, ascending.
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

/// What kind of wall one is, and how much of it a pass reads. Past that it has nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// So many bytes of a String.
    Bytes(usize),
    /// The ranges of a packed wall.
    Packed(Shape),
}

/// One wall.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// What [`Walls`] knows it by.
    pub index: usize,
    /// Its kind and size.
    pub size: Size,
}

impl Input {
    /// A wall that doesn't exist. [`Walls`] is never asked for it.
    pub const EMPTY: Self = Self { index: usize::MAX, size: Size::Bytes(0) };

    /// Its length as a String.
    pub(super) fn bytes(&self) -> usize {
        match self.size {
            Size::Bytes(bytes) => bytes,
            Size::Packed(shape) => shape.ranges * RANGE_BYTES,
        }
    }
}

/// All the walls that a question reads.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The days, oldest first. A "day" may be a group of walls, such as a week, and then has the users of them all.
    pub days: Vec<Vec<Input>>,
    /// Only users who are on every one of these count.
    pub among: Vec<Input>,
    /// Only users who are on none of these count.
    pub except: Vec<Input>,
}

impl Inputs {
    /// Every wall, as often as it is given.
    pub fn all(&self) -> impl Iterator<Item = &Input> {
        self.days.iter().flatten().chain(&self.among).chain(&self.except)
    }

    /// The length of the longest String among them.
    pub fn longest_string(&self) -> usize {
        let strings = self.all().filter(|input| matches!(input.size, Size::Bytes(_)));
        strings.map(Input::bytes).max().unwrap_or(0)
    }

    /// The position, in bytes of a String wall, from which no user can count for `question`.
    pub(super) fn end(&self, question: Question) -> usize {
        let longest = |day: &Vec<Input>| day.iter().map(Input::bytes).max().unwrap_or(0);
        let mut lengths: Vec<_> = self.days.iter().map(longest).collect();
        let end = match question {
            Question::Retention(_) => lengths[0],
            _ => *lengths.select_nth_unstable(self.days.len() - question.fewest_days()).1,
        };
        self.among.iter().map(Input::bytes).fold(end, usize::min)
    }
}
