//! Who qualifies within one tile: the same few kilobytes of every wall.
//!
//! Each kernel stops reading once the tile's answer is known. Its test for that ends at the first undecided line.

use super::Who;
use super::lanes::{LINE_BYTES, Lanes, Line, Tally};

/// The most lines of one wall in a tile.
pub const MAX_TILE_LINES: usize = 64;

/// A tile of an empty wall.
pub static NOBODY: [Line; MAX_TILE_LINES] = [[0; LINE_BYTES]; MAX_TILE_LINES];
static EVERYBODY: [Line; MAX_TILE_LINES] = [[0xff; LINE_BYTES]; MAX_TILE_LINES];

#[inline(always)]
fn is_empty(lines: &[Lanes]) -> bool {
    lines.iter().all(|lanes| lanes.is_empty())
}

/// Up to four walls, filled up with `filler`. Reading them together keeps more loads in flight.
#[inline(always)]
fn four<'a>(walls: &[&'a [Line]], filler: &'a [Line], len: usize) -> [&'a [Line]; 4] {
    std::array::from_fn(|at| &walls.get(at).unwrap_or(&filler)[..len])
}

/// Keeps in `left` the users who are on every wall, or with `ABSENT` on none.
#[inline(always)]
fn narrow<const ABSENT: bool>(walls: &[&[Line]], left: &mut [Lanes]) {
    for group in walls.chunks(4) {
        if is_empty(left) {
            return;
        }
        let [a, b, c, d] = four(group, group[0], left.len());
        for (at, left) in left.iter_mut().enumerate() {
            let load = |wall: &[Line]| Lanes::load(&wall[at]) ^ Lanes::all_if(ABSENT);
            *left = *left & load(a) & load(b) & load(c) & load(d);
        }
    }
}

/// The sum and the carry of three bits.
#[inline(always)]
fn add(a: Lanes, b: Lanes, c: Lanes) -> (Lanes, Lanes) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// Marks in `reached` the users who are on `needed` walls, or with `ABSENT` missing from that many.
///
/// Each user has a counter, sliced into planes of one bit. It starts `needed` short of overflowing.
#[inline(always)]
fn reach<const ABSENT: bool>(
    walls: &[&[Line]],
    needed: usize,
    reached: &mut [Lanes],
    counters: &mut Vec<Lanes>,
) {
    let overflow = needed.next_power_of_two().max(4);
    let planes = overflow.ilog2() as usize;
    let has_bit = |number: usize, plane: usize| Lanes::all_if(number >> plane & 1 == 1);
    counters.resize(reached.len() * planes, Lanes::NONE);
    for counter in counters.chunks_exact_mut(planes) {
        counter.iter_mut().enumerate().for_each(|(plane, bit)| *bit = has_bit(overflow - needed, plane));
    }
    reached.fill(Lanes::NONE);
    for (group, unread) in walls.chunks(4).zip((1..=walls.len()).rev().step_by(4)) {
        let is_decided = |(counter, &reached): (&[Lanes], &Lanes)| {
            let carry = |carry, (plane, &bit)| add(bit, has_bit(unread, plane), carry).1;
            let could_reach =
                counter.iter().enumerate().fold(Lanes::NONE, carry) | Lanes::all_if(unread >= overflow);
            (could_reach & !reached).is_empty()
        };
        if counters.chunks_exact(planes).zip(&*reached).all(is_decided) {
            return;
        }
        let [a, b, c, d] = four(group, if ABSENT { &EVERYBODY } else { &NOBODY }, reached.len());
        for (at, (counter, reached)) in counters.chunks_exact_mut(planes).zip(&mut *reached).enumerate() {
            let load = |wall: &[Line]| Lanes::load(&wall[at]) ^ Lanes::all_if(ABSENT);
            let (ones, first_two) = add(counter[0], load(a), load(b));
            let (ones, second_two) = add(ones, load(c), load(d));
            let (twos, mut carry) = add(counter[1], first_two, second_two);
            (counter[0], counter[1]) = (ones, twos);
            for bit in &mut counter[2..] {
                (*bit, carry) = (*bit ^ carry, *bit & carry);
            }
            *reached = *reached | carry;
        }
    }
}

/// Marks in `found` the users who are on `length` walls in a row. No wall is read more than twice.
///
/// Windows are taken `length` at a time. Such a batch has a core of walls in common, and each next window drops a
/// wall before the core and gains one after it. So one pass gives their union, as Horner's rule gives a polynomial.
#[inline(always)]
fn run(walls: &[&[Line]], length: usize, found: &mut [Lanes], scratch: &mut Vec<Lanes>) {
    let len = found.len();
    scratch.resize(2 * len, Lanes::NONE);
    // `ahead` has the users of the core and every wall gained; `alive` those that some window so far may hold.
    let (ahead, alive) = scratch.split_at_mut(len);
    found.fill(Lanes::NONE);
    let last_start = walls.len() - length;
    for first in (0..=last_start).step_by(length) {
        let last = last_start.min(first + length - 1);
        ahead.iter_mut().zip(&*found).for_each(|(ahead, &found)| *ahead = !found);
        narrow::<false>(&walls[last..first + length], ahead);
        alive.copy_from_slice(ahead);
        for start in first..last {
            if is_empty(alive) {
                break;
            }
            let (dropped, gained) = (&walls[start][..len], &walls[start + length][..len]);
            for (at, (ahead, alive)) in ahead.iter_mut().zip(&mut *alive).enumerate() {
                *ahead = *ahead & Lanes::load(&gained[at]);
                *alive = *alive & Lanes::load(&dropped[at]) | *ahead;
            }
        }
        found.iter_mut().zip(&*alive).for_each(|(found, &alive)| *found = *found | alive);
    }
}

/// Marks in `users` those of the tile who qualify.
#[inline(always)]
pub fn select(who: Who, walls: &[&[Line]], users: &mut [Lanes], scratch: &mut Vec<Lanes>) {
    let invert = |users: &mut [Lanes]| users.iter_mut().for_each(|lanes| *lanes = !*lanes);
    // The number of missed days that rules a user out. Counting the rarer event takes fewer planes.
    let too_many = walls.len() - who.days() + 1;
    match who {
        _ if too_many == 1 => {
            users.fill(Lanes::ALL);
            narrow::<false>(walls, users);
        }
        Who::AtLeast(1) | Who::Run(1) => {
            users.fill(Lanes::ALL);
            narrow::<true>(walls, users);
            invert(users);
        }
        Who::AtLeast(days) if days <= too_many => reach::<false>(walls, days, users, scratch),
        Who::AtLeast(_) => {
            reach::<true>(walls, too_many, users, scratch);
            invert(users);
        }
        Who::Run(length) => run(walls, length, users, scratch),
    }
}

/// Adds to each wall's count the users of the first wall who are on it, or if `rolling`, on every wall up to it.
#[inline(always)]
pub fn retain(walls: &[&[Line]], rolling: bool, counts: &mut [u64], cohort: &mut [Lanes]) {
    cohort.fill(Lanes::ALL);
    for (index, (wall, count)) in walls.iter().zip(counts).enumerate() {
        if is_empty(cohort) {
            return;
        }
        let mut tally = Tally::default();
        for (cohort, line) in cohort.iter_mut().zip(*wall) {
            let kept = *cohort & Lanes::load(line);
            tally.add(kept);
            if rolling || index == 0 {
                *cohort = kept;
            }
        }
        *count += tally.total();
    }
}
