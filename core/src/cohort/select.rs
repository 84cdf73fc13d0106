//! The kernels that find which users of one tile match a condition.
//!
//! Every kernel except the one for `BETWEEN` stops reading walls once the result is known for the whole tile. The test
//! for that is cheap, because it ends at the first line with an undecided user.

use std::ops::RangeInclusive;

use super::Who;
use super::counters::{Counters, at_least};
use super::lanes::{LINE_BYTES, Lanes, Line, full_adder, is_empty, padded_group};
use super::scratch::Scratch;
use super::tile::{NOBODY, TILE_LINES, Tile, with_users};

static EVERYBODY: [Line; TILE_LINES] = [[0xff; LINE_BYTES]; TILE_LINES];

/// Sets `users` to the users who are on every `AMONG` wall and on no `EXCEPT` wall.
#[inline(always)]
pub fn in_scope(tile: &Tile, users: &mut [Lanes]) {
    users.fill(Lanes::ALL);
    intersect::<false>(tile.among, users);
    if !tile.except.is_empty() {
        intersect::<true>(&[tile.except], users);
    }
}

/// Removes from `users` everyone who doesn't match `who`. At least as many `days` as `who` requires must be non-empty
/// slices.
#[inline(always)]
pub fn select(who: Who, days: &[&[Line]], users: &mut [Lanes], scratch: &mut Scratch) {
    if is_empty(users) {
        return;
    }
    match who {
        Who::AtLeast(needed) | Who::Run(needed) if needed == days.len() => intersect::<false>(days, users),
        Who::AtLeast(fewest) => keep_at_least(&with_users(days), fewest, users, scratch),
        Who::Between(fewest, most) => {
            keep_between(&with_users(days), fewest..=most, users, &mut scratch.counters)
        }
        Who::Run(length) => keep_runs(days, length, users, scratch),
    }
}

/// Removes from `users` everyone who is on fewer than `fewest` of `walls`.
#[inline(always)]
fn keep_at_least(
    walls: &[&[Line]],
    fewest: usize,
    users: &mut [Lanes],
    Scratch { marked, work, .. }: &mut Scratch,
) {
    marked.resize(users.len(), Lanes::NONE);
    // `too_many` missed days rule a user out. Count signed or missed days, whichever has the lower threshold, as that
    // takes fewer planes.
    let too_many = walls.len() - fewest + 1;
    if fewest <= too_many {
        find_at_least::<false>(walls, fewest, marked, work);
    } else {
        find_at_least::<true>(walls, too_many, marked, work);
    }
    let invert = Lanes::all_if(fewest > too_many);
    users.iter_mut().zip(&*marked).for_each(|(users, &marked)| *users = *users & (marked ^ invert));
}

/// Keeps in `users` only the users for whom the number of `walls` that they are on lies in `wanted`.
#[inline(always)]
fn keep_between(
    walls: &[&[Line]],
    wanted: RangeInclusive<usize>,
    users: &mut [Lanes],
    counters: &mut Counters,
) {
    let planes = counters.count(walls, users.len());
    for (at, users) in users.iter_mut().enumerate() {
        *users = *users & at_least(planes, at, *wanted.start()) & !at_least(planes, at, wanted.end() + 1);
    }
}

/// Removes from `users` everyone who has not signed `length` consecutive days.
#[inline(always)]
fn keep_runs(
    days: &[&[Line]],
    length: usize,
    users: &mut [Lanes],
    Scratch { marked, work, .. }: &mut Scratch,
) {
    marked.clear();
    marked.resize(users.len(), Lanes::NONE);
    for stretch in days.split(|day| day.is_empty()).filter(|stretch| stretch.len() >= length) {
        find_runs(stretch, length, marked, work);
    }
    users.iter_mut().zip(&*marked).for_each(|(users, &marked)| *users = *users & marked);
}

/// Keeps in `left` only the users who are on all of `walls`, or with `ABSENT` on none of them.
#[inline(always)]
fn intersect<const ABSENT: bool>(walls: &[&[Line]], left: &mut [Lanes]) {
    for group in walls.chunks(4) {
        if is_empty(left) {
            return;
        }
        let load = |line: &Line| Lanes::load(line) ^ Lanes::all_if(ABSENT);
        if let [only] = *group {
            return left.iter_mut().zip(only).for_each(|(left, line)| *left = *left & load(line));
        }
        let [a, b, c, d] = padded_group(group, group[0], left.len());
        for (at, left) in left.iter_mut().enumerate() {
            *left = *left & load(&a[at]) & load(&b[at]) & load(&c[at]) & load(&d[at]);
        }
    }
}

/// Sets `reached` to the users who are on at least `needed` of `walls`, or with `ABSENT` missing from at least that
/// many.
///
/// Each user has a bit-sliced counter that starts `needed` below a power of two. So the carry out of its top bit says
/// that the user has reached `needed`, and no comparison is necessary.
#[inline(always)]
fn find_at_least<const ABSENT: bool>(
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
        // A line is decided if adding all the unread walls could overflow no counter that hasn't overflowed yet.
        let is_decided = |(counter, &reached): (&[Lanes], &Lanes)| {
            let carry = |carry, (plane, &bit)| full_adder(bit, has_bit(unread, plane), carry).1;
            let could_reach =
                counter.iter().enumerate().fold(Lanes::NONE, carry) | Lanes::all_if(unread >= overflow);
            (could_reach & !reached).is_empty()
        };
        if counters.chunks_exact(planes).zip(&*reached).all(is_decided) {
            return;
        }
        let [a, b, c, d] = padded_group(group, if ABSENT { &EVERYBODY } else { &NOBODY }, reached.len());
        for (at, (counter, reached)) in counters.chunks_exact_mut(planes).zip(&mut *reached).enumerate() {
            let load = |wall: &[Line]| Lanes::load(&wall[at]) ^ Lanes::all_if(ABSENT);
            let (ones, first_two) = full_adder(counter[0], load(a), load(b));
            let (ones, second_two) = full_adder(ones, load(c), load(d));
            let (twos, mut carry) = full_adder(counter[1], first_two, second_two);
            (counter[0], counter[1]) = (ones, twos);
            for bit in &mut counter[2..] {
                (*bit, carry) = (*bit ^ carry, *bit & carry);
            }
            *reached = *reached | carry;
        }
    }
}

/// Adds to `found` the users who are on `length` consecutive walls. No wall is read more than twice.
///
/// The result is the union, over every window of `length` walls, of the window's intersection. Windows are handled in
/// batches of `length`. All windows of a batch share some walls, the *core*, and each next window drops one wall before
/// the core and gains one after it. Factoring out the shared walls, as in Horner's rule, gives the batch's union in one
/// pass. For a length of 3, `abc | bcd | cde` is computed as `(c & a | cd) & b | cde`.
#[inline(always)]
fn find_runs(walls: &[&[Line]], length: usize, found: &mut [Lanes], scratch: &mut Vec<Lanes>) {
    let len = found.len();
    scratch.resize(2 * len, Lanes::NONE);
    // `ahead` is the intersection of the core and the walls gained so far, without the users already found. `alive` is
    // the users who are on all the walls read so far of at least one window.
    let (ahead, alive) = scratch.split_at_mut(len);
    ahead.iter_mut().zip(&*found).for_each(|(ahead, &found)| *ahead = !found);
    let last_start = walls.len() - length;
    for first in (0..=last_start).step_by(length) {
        let last = last_start.min(first + length - 1);
        intersect::<false>(&walls[last..first + length], ahead);
        // Until the first wall is dropped, `alive` would equal `ahead`, so only `ahead` is written.
        let mut has_dropped = false;
        for start in first..last {
            if is_empty(if has_dropped { alive } else { ahead }) {
                break;
            }
            let (dropped, gained) = (&walls[start][..len], &walls[start + length][..len]);
            for (at, (ahead, alive)) in ahead.iter_mut().zip(&mut *alive).enumerate() {
                let before = if has_dropped { *alive } else { *ahead };
                *ahead = *ahead & Lanes::load(&gained[at]);
                *alive = before & Lanes::load(&dropped[at]) | *ahead;
            }
            has_dropped = true;
        }
        for ((found, ahead), alive) in found.iter_mut().zip(&mut *ahead).zip(&*alive) {
            *found = *found | if has_dropped { *alive } else { *ahead };
            *ahead = !*found;
        }
    }
}
