//! The kernels that give figures for every day: the lifecycle, and the active users in a sliding window.
//!
//! As in `counts`, each kernel adds one tile to running counts, and `users` are those whom `AMONG` and `EXCEPT` allow.

use super::lanes::{Lanes, Line, Tally};
use super::scratch::Scratch;
use super::tile::{NOBODY, TILE_LINES};

/// The number of running counts that the lifecycle has for each day: the day's users, and how many of them are new and
/// returning. The resurrected and the dormant users follow from those.
pub const LIFECYCLE_COUNTS: usize = 3;

/// Adds one tile to the running counts of the lifecycle.
#[inline(always)]
pub fn lifecycle(days: &[&[Line]], users: &[Lanes], counts: &mut [u64], scratch: &mut Scratch) {
    let seen = &mut scratch.marked;
    seen.clear();
    seen.resize(users.len(), Lanes::NONE);
    let mut day_before = &NOBODY[..];
    for (&day, counts) in days.iter().zip(counts.as_chunks_mut::<LIFECYCLE_COUNTS>().0) {
        let [mut active, mut new, mut returning] = [Tally::default(); LIFECYCLE_COUNTS];
        for ((line, before), (&users, seen)) in day.iter().zip(day_before).zip(users.iter().zip(&mut *seen)) {
            let on_day = Lanes::load(line) & users;
            active.add(on_day);
            new.add(on_day & !*seen);
            returning.add(on_day & Lanes::of(before));
            *seen = *seen | on_day;
        }
        counts.iter_mut().zip([active, new, returning]).for_each(|(count, tally)| *count += tally.total());
        day_before = if day.is_empty() { &NOBODY } else { day };
    }
}

/// Converts the running counts into each day's new, returning, resurrected and dormant users.
pub fn finish_lifecycle(counts: &[u64]) -> Vec<Vec<u64>> {
    let mut active_before = 0;
    let stages = |&[active, new, returning]: &[u64; LIFECYCLE_COUNTS]| {
        let dormant = active_before - returning;
        active_before = active;
        vec![new, returning, active - new - returning, dormant]
    };
    counts.as_chunks().0.iter().map(stages).collect()
}

/// Adds one tile to the running counts of actives. `counts` has a list for each of the window `lengths`, one after the
/// other. Each list has a count for each of the last days: those on which even the longest window is whole.
#[inline(always)]
pub fn actives(
    lengths: &[usize],
    days: &[&[Line]],
    users: &[Lanes],
    counts: &mut [u64],
    scratch: &mut Scratch,
) {
    let windows = counts.len() / lengths.len();
    for (&length, counts) in lengths.iter().zip(counts.chunks_mut(windows)) {
        count_windows(length, &days[days.len() - (windows + length - 1)..], users, counts, scratch);
    }
}

/// Converts the running counts into a row for each day, with a count for each of the window `lengths`.
pub fn finish_actives(lengths: &[usize], counts: &[u64]) -> Vec<Vec<u64>> {
    let windows = counts.len() / lengths.len();
    (0..windows).map(|day| counts[day..].iter().step_by(windows).copied().collect()).collect()
}

/// Adds to the `n`th count the users of the `length` days from day `n` on. No day is read more than twice.
///
/// The windows are handled in batches of `length`. All the windows of a batch contain the last day of its first window,
/// so each is the union of a *head* that ends on that day and a *tail* that follows it. For a length of 3, the batch
/// `abc`, `bcd`, `cde` has the heads `abc`, `bc`, `c` and the tails nothing, `d`, `de`. Each head and each tail is its
/// neighbour with one more day.
#[inline(always)]
fn count_windows(
    length: usize,
    days: &[&[Line]],
    users: &[Lanes],
    counts: &mut [u64],
    scratch: &mut Scratch,
) {
    let Scratch { work: heads, marked: tail, .. } = scratch;
    let lines = users.len();
    let bitmap = |day: usize| &if days[day].is_empty() { &NOBODY } else { days[day] }[..lines];
    heads.resize((length * lines).max(heads.len()), Lanes::NONE);
    for (first, counts) in (0..).step_by(length).zip(counts.chunks_mut(length)) {
        let mut shorter = &[Lanes::NONE; TILE_LINES][..];
        for (day, head) in (first..first + length).zip(heads.chunks_exact_mut(lines)).rev() {
            for ((head, &shorter), line) in head.iter_mut().zip(shorter).zip(bitmap(day)) {
                *head = shorter | Lanes::load(line);
            }
            shorter = head;
        }
        tail.clear();
        tail.resize(lines, Lanes::NONE);
        // The first window's last day is in its head already, so adding it to the tail changes nothing.
        for ((last, head), count) in (first + length - 1..).zip(heads.chunks_exact(lines)).zip(counts) {
            let mut tally = Tally::default();
            for ((tail, line), (&head, &users)) in
                tail.iter_mut().zip(bitmap(last)).zip(head.iter().zip(users))
            {
                *tail = *tail | Lanes::load(line);
                tally.add((head | *tail) & users);
            }
            *count += tally.total();
        }
    }
}
