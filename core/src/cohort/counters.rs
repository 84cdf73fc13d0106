//! Each user's number of days, as bit-sliced counters.
//!
//! A *plane* is a bitmap that has one bit of every user's count: plane 0 the ones, plane 1 the twos, and so on. Adding
//! a wall to 512 users' counters then takes a few bitwise operations, as in a hardware adder.

use super::lanes::{Lanes, Line, add_eight, padded_group};
use super::tile::{NOBODY, TILE_LINES};

/// One bit of the count of each user in a tile.
pub type Plane = [Lanes; TILE_LINES];

/// The memory for the counters of one tile.
#[derive(Default)]
pub struct Counters(Vec<Plane>);

impl Counters {
    /// Counts how many of `walls` each user in the first `lines` lines is on. Returns at least three planes, lowest bit
    /// first.
    #[inline(always)]
    pub fn count(&mut self, walls: &[&[Line]], lines: usize) -> &[Plane] {
        self.0.resize(walls.len().max(4).ilog2() as usize + 1, [Lanes::NONE; TILE_LINES]);
        self.0.iter_mut().for_each(|plane| plane[..lines].fill(Lanes::NONE));
        let [ones, twos, fours, higher @ ..] = &mut self.0[..] else {
            unreachable!("it has just been resized")
        };
        // Add eight walls at a time, so that only one carry ripples into the higher planes.
        for group in walls.chunks(8) {
            let group: [_; 8] = padded_group(group, &NOBODY, lines);
            for at in 0..lines.min(TILE_LINES) {
                let mut carry = add_eight(
                    [&mut ones[at], &mut twos[at], &mut fours[at]],
                    #[inline(always)]
                    |wall| Lanes::load(&group[wall][at]),
                );
                for plane in &mut *higher {
                    (plane[at], carry) = (plane[at] ^ carry, plane[at] & carry);
                }
            }
        }
        &self.0
    }
}

/// The users in the line `at` whose count in `planes` is `least` or more.
#[inline(always)]
pub fn at_least(planes: &[Plane], at: usize, least: usize) -> Lanes {
    let mut so_far = Lanes::ALL;
    for (bit, plane) in planes.iter().enumerate() {
        so_far = if least >> bit & 1 == 1 { so_far & plane[at] } else { so_far | plane[at] };
    }
    so_far & Lanes::all_if(least >> planes.len() == 0)
}
