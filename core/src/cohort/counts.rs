//! The kernels that produce a list of counts: retention and histograms.
//!
//! Each kernel adds one tile to running counts. Its `users` argument is the users that `AMONG` and `EXCEPT` allow,
//! which it may overwrite. Most running counts are not the answer itself, but a related number that is quicker to count
//! and can be summed over tiles. A `finish_` function converts them at the end.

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
        // Go back from the last day, and count each user once, on the last day that the user signed.
        count_each(
            later_days.rev(),
            users,
            #[inline(always)]
            |_, unseen, on_day| (unseen & on_day, unseen & !on_day),
        );
    }
}

/// Converts the running counts into the number of users retained on each day.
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

/// Turns the totals that a pass has kept into a histogram: the number of users with exactly 1 day (or a streak of
/// exactly 1), exactly 2, and so on.
pub fn finish_histogram(measure: Measure, counts: &mut [u64]) {
    let most = counts.len();
    if measure != Measure::Days {
        // The count for `n` is of streaks of `n` or more, so subtract the count for `n + 1`.
        return (1..most).for_each(|longer| counts[longer - 1] -= counts[longer]);
    }
    // The count for `n` includes every number that has all the bits of `n`: the count for 5 (`101`) includes 7 (`111`).
    // Subtract those, one bit at a time.
    for bit in (0..=most.ilog2()).map(|plane| 1 << plane) {
        for number in (1..=most - bit).filter(|number| number & bit == 0) {
            counts[number - 1] -= counts[number + bit - 1];
        }
    }
}

/// A day's users in this tile, and its running count.
type Day<'a> = (&'a [Line], &'a mut u64);

fn has_users(day: &Day) -> bool {
    !day.0.is_empty()
}

/// Adds to the count of each of `days` in turn, and stops early once `users` is empty.
///
/// For each line of each day, `step` receives the line's index, the remaining users and the day's users. It returns the
/// users to count for that day, and the users who remain for the next.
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

/// Adds to each day's count the users who signed that day and all the days before it in `days`.
#[inline(always)]
fn count_unbroken<'a>(days: impl Iterator<Item = Day<'a>>, users: &mut [Lanes]) {
    count_each(
        days.take_while(has_users).fuse(),
        users,
        #[inline(always)]
        |_, unbroken, on_day| (unbroken & on_day, unbroken & on_day),
    );
}

/// Adds to the `n`th count the users whose streak with `GRACE` is `n` or more. Such a user signed the `n - 1` days
/// before the last day, and also either the last day or the day before those.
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

/// Adds to the `n`th count the users whose number of days, in binary, has every bit that `n` has. That takes one AND
/// and one population count for each `n`, where a test for equality would take an operation for each bit.
/// [`finish_histogram`] converts the result to exact counts.
#[inline(always)]
fn count_by_days(days: &[&[Line]], users: &[Lanes], counts: &mut [u64], scratch: &mut Scratch) {
    let days = with_users(days);
    let [ones, twos, higher @ ..] = scratch.counters.count(&days, users.len()) else {
        unreachable!("a counter has three planes or more")
    };
    // Handle four values of `n` at a time, from `first` on, which differ only in their two lowest bits. If `first` has
    // `k` set bits, `stack[k]` receives the users whose count has all of them. It takes one AND, because an earlier
    // round left in `stack[k - 1]` the users who have all but the lowest of those bits.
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
