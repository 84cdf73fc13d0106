//! The kernels that give a number for each day: retention and the histograms.
//!
//! Each adds one tile to running counts. It is given the `users` in scope, and may use them up. Most running counts are
//! not yet the answer, but whatever is quickest to count and adds up over tiles. A `finish` function converts them.

use super::lanes::{Lanes, Line, Tally, is_empty};
use super::scratch::Scratch;
use super::tile::{NOBODY, TILE_LINES, with_users};
use super::{Measure, Retained};

/// Adds one tile to the running counts of a retention table's row.
#[inline(always)]
pub fn retention(retained: Retained, days: &[&[Line]], users: &mut [Lanes], counts: &mut [u64]) {
    let mut days = days.iter().copied().zip(counts);
    if retained == Retained::Rolling {
        return count_unbroken(days, users);
    }
    let Some((first, cohort)) = days.next().filter(has_users) else { return };
    let mut tally = Tally::default();
    for (users, line) in users.iter_mut().zip(first) {
        *users = *users & Lanes::load(line);
        tally.add(*users);
    }
    *cohort += tally.total();

    let later_days = days.filter(has_users);
    if retained == Retained::OnTheDay {
        count_each(
            later_days,
            users,
            #[inline(always)]
            |_, cohort, on_day| (cohort & on_day, cohort),
        );
    } else {
        // Going backwards, each user counts once: on their last day.
        count_each(
            later_days.rev(),
            users,
            #[inline(always)]
            |_, unseen, on_day| (unseen & on_day, unseen & !on_day),
        );
    }
}

/// Turns the running counts into the users who are retained on each day.
pub fn finish_retention(retained: Retained, counts: &mut [u64]) {
    if retained == Retained::Unbounded {
        (2..counts.len()).rev().for_each(|later| counts[later - 1] += counts[later]);
    }
}

/// Adds one tile to the running counts of a histogram.
#[inline(always)]
pub fn histogram(
    measure: Measure,
    days: &[&[Line]],
    users: &mut [Lanes],
    counts: &mut [u64],
    scratch: &mut Scratch,
) {
    match measure {
        Measure::Days => count_by_days(days, users, counts, scratch),
        Measure::Streak => count_unbroken(days.iter().rev().copied().zip(counts), users),
        Measure::StreakWithGrace => count_streaks_with_grace(days, users, counts),
    }
}

/// Turns the running counts into the users who measure exactly 1, 2 and so on.
pub fn finish_histogram(measure: Measure, counts: &mut [u64]) {
    let most = counts.len();
    if measure != Measure::Days {
        // Each count includes the longer streaks.
        return (1..most).for_each(|longer| counts[longer - 1] -= counts[longer]);
    }
    // Each count includes the numbers that have further bits. Those are taken off bit by bit.
    for bit in (0..=most.ilog2()).map(|plane| 1 << plane) {
        for number in (1..=most - bit).filter(|number| number & bit == 0) {
            counts[number - 1] -= counts[number + bit - 1];
        }
    }
}

/// A day's users in this tile, and its running count.
type Day<'a> = (&'a [Line], &'a mut u64);

#[inline(always)]
fn has_users(day: &Day) -> bool {
    !day.0.is_empty()
}

/// Goes through `days` until no user is left. `step` gets the number of a line, the users left there and those of the
/// day. It gives the users to add to the day's count, and those who are left afterwards.
#[inline(always)]
fn count_each<'a>(
    mut days: impl Iterator<Item = Day<'a>>,
    users: &mut [Lanes],
    step: impl Fn(usize, Lanes, Lanes) -> (Lanes, Lanes),
) {
    while !is_empty(users) {
        let group = [days.next(), days.next(), days.next(), days.next()];
        if group[0].is_none() {
            return;
        }
        let walls = group.each_ref().map(|day| &day.as_ref().map_or(&NOBODY[..], |day| day.0)[..users.len()]);
        let mut tallies = [Tally::default(); 4];
        for (at, users) in users.iter_mut().enumerate() {
            let mut left = *users;
            for (wall, tally) in walls.iter().zip(&mut tallies) {
                let counted;
                (counted, left) = step(at, left, Lanes::load(&wall[at]));
                tally.add(counted);
            }
            *users = left;
        }
        for ((_, count), tally) in group.into_iter().flatten().zip(tallies) {
            *count += tally.total();
        }
    }
}

/// Adds to each count the users who have every one of `days` so far.
#[inline(always)]
fn count_unbroken<'a>(days: impl Iterator<Item = Day<'a>>, users: &mut [Lanes]) {
    count_each(
        days.take_while(has_users).fuse(),
        users,
        #[inline(always)]
        |_, unbroken, on_day| (unbroken & on_day, unbroken & on_day),
    );
}

/// Adds to the `n`th count the users with a streak of `n` or more. They have the `n - 1` days before the last, and
/// either the last or one day more.
#[inline(always)]
fn count_streaks_with_grace(days: &[&[Line]], users: &mut [Lanes], counts: &mut [u64]) {
    let (&last, earlier) = days.split_last().expect("there is a day");
    let last = &if last.is_empty() { &NOBODY } else { last }[..users.len()];
    let earlier = earlier.iter().rev().copied().take_while(|day| !day.is_empty());
    count_each(
        earlier.chain([&NOBODY[..]]).zip(counts),
        users,
        #[inline(always)]
        |at, unbroken, on_day| (unbroken & (on_day | Lanes::load(&last[at])), unbroken & on_day),
    );
}

/// Adds to the `n`th count the users whose number of days has every bit that `n` has. That takes one AND and one
/// population count for each `n`, where a test for equality would take an operation for each bit.
#[inline(always)]
fn count_by_days(days: &[&[Line]], users: &[Lanes], counts: &mut [u64], scratch: &mut Scratch) {
    let days = with_users(days);
    let [ones, twos, higher @ ..] = scratch.counters.count(&days, users.len()) else {
        unreachable!("a counter has three planes or more")
    };
    // Numbers are taken four at a time, which differ only in their two lowest bits. The users who have the `k` higher
    // bits of the four are put in `stack[k]`. They are some of `stack[k - 1]`, which has all but the lowest of those.
    scratch.stack.resize(higher.len() + 1, [Lanes::NONE; TILE_LINES]);
    for first in (0..=days.len()).step_by(4) {
        let (below, rest) = scratch.stack.split_at_mut(first.count_ones() as usize);
        let (with_the_others, with_the_lowest) = match below.last() {
            Some(below) => (&below[..users.len()], &higher[first.trailing_zeros() as usize - 2][..]),
            None => (users, users),
        };
        let mut tallies = [Tally::default(); 4];
        let lines = with_the_others.iter().zip(with_the_lowest).zip(ones.iter().zip(twos));
        for (top, ((&others, &lowest), (&ones, &twos))) in rest[0].iter_mut().zip(lines) {
            let having = others & lowest;
            *top = having;
            tallies[0].add(having);
            tallies[1].add(having & ones);
            tallies[2].add(having & twos);
            tallies[3].add(having & ones & twos);
        }
        for (number, tally) in (first..).zip(tallies).filter(|(number, _)| (1..=days.len()).contains(number))
        {
            counts[number - 1] += tally.total();
        }
    }
}
