//! The memory that the kernels work in.

use super::counters::{Counters, Plane};
use super::lanes::Lanes;

/// It is kept from tile to tile, and each kernel grows the parts that it uses. A pass that has paused holds none.
#[derive(Default)]
pub struct Scratch {
    /// The users whom a kernel of `select` has found.
    pub marked: Vec<Lanes>,
    /// What that kernel keeps for each line.
    pub work: Vec<Lanes>,
    /// For `BETWEEN` and a histogram by days.
    pub counters: Counters,
    /// For that histogram.
    pub stack: Vec<Plane>,
}
