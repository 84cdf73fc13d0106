//! The recent grants, from which a retry finds its own, and a further grant for the same day gets its number.

use super::reward::{Grant, Reward};
use crate::bits::{bits_before, first_bits};
use crate::calendar::{Date, DateBits};

/// Up to 64 days, on each of which a reward was granted. A second grant on one day goes into another entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub reward: Reward,
    /// The earliest of the days.
    pub first: Date,
    /// A mask of the days, with `first` in the highest bit.
    pub days: u64,
}

impl Entry {
    /// Whether the entry has a day from `first` to `last`.
    fn has_any(self, first: Date, last: Date) -> bool {
        self.days & bits_before(last.days_since(self.first) + 1) & !bits_before(first.days_since(self.first))
            != 0
    }

    /// The entry with `day` too, unless it has that already or has no room for it.
    fn with(self, day: Date) -> Option<Self> {
        match day.days_since(self.first) {
            later @ 0..64 if !self.has_any(day, day) => {
                Some(Self { days: self.days | first_bits(1) >> later, ..self })
            }
            later @ ..0 if -later <= self.days.trailing_zeros().into() => {
                Some(Self { first: day, days: first_bits(1) | self.days >> -later, ..self })
            }
            _ => None,
        }
    }
}

/// The grants for the open days, and those for older days that have never been signed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Log(pub Vec<Entry>);

impl Log {
    /// Records `count` grants of `reward` for `day`, and returns them.
    pub(super) fn add(&mut self, reward: Reward, day: Date, count: u32) -> impl Iterator<Item = Grant> {
        let (mut earlier, mut left) = (0, count);
        for entry in self.0.iter_mut().filter(|entry| count > 0 && entry.reward == reward) {
            earlier += u32::from(entry.has_any(day, day));
            if let Some(larger) = entry.with(day).filter(|_| left > 0) {
                (*entry, left) = (larger, left - 1);
            }
        }
        self.0.extend((0..left).map(|_| Entry { reward, first: day, days: first_bits(1) }));
        (earlier + 1..earlier + 1 + count).map(move |number| Grant { reward, day, number })
    }

    /// The reward of each grant for a day from `first` to `last`. One that has several grants may be given only once.
    pub(super) fn rewards_within(&self, first: Date, last: Date) -> impl Iterator<Item = Reward> {
        self.0.iter().filter(move |entry| entry.has_any(first, last)).map(|entry| entry.reward)
    }

    /// The grants for `day`, in the order of `rewards`. Those of a reward that is no longer listed come last.
    pub(super) fn grants_for(&self, day: Date, rewards: &[Reward]) -> Vec<Grant> {
        let mut granted: Vec<_> = self.rewards_within(day, day).collect();
        granted
            .sort_by_key(|&reward| (rewards.iter().take_while(|&&listed| listed != reward).count(), reward));
        let numbered = granted.chunk_by(Reward::eq).flat_map(|repeats| repeats.iter().zip(1..));
        numbered.map(|(&reward, number)| Grant { reward, day, number }).collect()
    }

    /// Drops the grants for the `seen` days before `first_open`, since no call can grant for those again. A gift may have
    /// earned one for an unsigned day. That is kept, so that a very late check-in doesn't repeat its text.
    pub(super) fn forget_before(&mut self, first_open: Date, seen: &DateBits) {
        self.0.retain_mut(|entry| {
            entry.days &=
                !(seen.word_at(entry.first.number()) & bits_before(first_open.days_since(entry.first)));
            let dropped = entry.days.leading_zeros();
            (entry.first, entry.days) = (entry.first.plus(dropped.into()), entry.days.unbounded_shl(dropped));
            entry.days != 0
        });
    }
}
