//! The memory that the kernels work in.

use super::counters::{Counters, Plane};
use super::lanes::Lanes;

/// Working memory that is reused from tile to tile. Each kernel grows the parts that it needs. A paused pass holds none
/// of it.
#[derive(Default)]
pub struct Scratch {
    /// The users that a kernel has found so far.
    pub marked: Vec<Lanes>,
    /// The working state of a kernel, for each line.
    pub work: Vec<Lanes>,
    /// Each user's number of days, for `BETWEEN` and for a histogram by days.
    pub counters: Counters,
    /// Intersections of the counters' planes, which a histogram by days reuses from one bucket to the next.
    pub stack: Vec<Plane>,
}
