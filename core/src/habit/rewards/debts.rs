//! Grants that were made, but that the runs no longer earn. No grant is taken back, so they count against later ones.

use super::reward::{Kind, Reward};

/// How many more grants of one reward were made than the runs now earn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Debt {
    pub reward: Reward,
    /// The grants that count against the next. For example, a streak of 7 was paid a chest, and was then split.
    pub due: u32,
    /// The grants that count only if what lost them is undone, so that a new streak is paid all the same. Either all
    /// their days were unsigned, or two streaks that had each reached a milestone became one.
    pub dormant: u32,
}

/// A user's debts. Most users have none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Debts(pub Vec<Debt>);

/// The lengths of a user's recent runs, before and after some change.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub before: &'a [u32],
    pub after: &'a [u32],
}

impl Change<'_> {
    /// The change in the total length of the runs that are `least` or more long.
    pub fn growth(self, least: u32) -> i64 {
        let total = |lengths: &[u32]| -> i64 {
            lengths.iter().filter(|&&length| length >= least).map(|&length| i64::from(length)).sum()
        };
        total(self.after) - total(self.before)
    }

    /// The change in the number of grants of `reward` that the runs earn.
    pub fn gain(self, reward: Reward) -> i64 {
        reward.earned_by(self.after) - reward.earned_by(self.before)
    }

    /// Whether streaks that have reached the milestone `reward` are only joined, as 30 and 30 into 61, or split into such
    /// streaks. Their number then changes, but their total length doesn't change the same way.
    fn only_regroups(self, reward: Reward) -> bool {
        reward.kind == Kind::Streak && self.growth(reward.length).signum() != self.gain(reward).signum()
    }
}

impl Debt {
    /// Takes `gain` further grants, which may be negative, and returns those that are left to be paid. With `is_undoing`, a
    /// loss is dormant, and a gain pays off dormant grants too.
    fn offset(&mut self, gain: i64, is_undoing: bool) -> u32 {
        let mut left = gain.max(0) as u32;
        *if is_undoing { &mut self.dormant } else { &mut self.due } += gain.min(0).unsigned_abs() as u32;
        for owed in [Some(&mut self.due), is_undoing.then_some(&mut self.dormant)].into_iter().flatten() {
            let paid_off = left.min(*owed);
            (*owed, left) = (*owed - paid_off, left - paid_off);
        }
        left
    }
}

impl Debts {
    /// Returns the number of grants of `reward` to make for `change`, which is a call's own. `signs_again` says whether
    /// the call signs a day that had been unsigned.
    pub(super) fn settle(&mut self, reward: Reward, change: Change, signs_again: bool) -> u32 {
        let gain = change.gain(reward);
        if gain >= 0 && self.0.is_empty() {
            return gain as u32;
        }
        self.update(reward, |debt| {
            let left = debt.offset(gain, signs_again || change.only_regroups(reward));
            // The unsigned days are coming back, and a new day may complete their streak.
            if signs_again && debt.due == 0 && debt.dormant > 0 {
                (debt.due, debt.dormant) = (1, debt.dormant - 1);
            }
            left
        })
    }

    /// Takes note of a `change` that pays nothing, as when days were imported or unsigned.
    ///
    /// Days that come or go take with them what they would earn as a run of their own. With `7:every`, clearing a streak
    /// of 21 loses three grants, which are all dormant. Unsigning one of its days loses one, which is due.
    pub(super) fn note(&mut self, reward: Reward, change: Change) {
        let gain = change.gain(reward);
        let own = (change.growth(1) / i64::from(reward.length)).clamp(gain.min(0), gain.max(0));
        self.update(reward, |debt| {
            debt.dormant = (i64::from(debt.dormant) - own).max(0) as u32;
            debt.offset(gain - own, change.only_regroups(reward))
        });
    }

    fn update(&mut self, reward: Reward, change: impl FnOnce(&mut Debt) -> u32) -> u32 {
        let stored = self.0.iter().position(|debt| debt.reward == reward);
        let mut debt = stored.map_or(Debt { reward, due: 0, dormant: 0 }, |at| self.0[at]);
        let result = change(&mut debt);
        match stored {
            Some(at) => self.0[at] = debt,
            None => self.0.push(debt),
        }
        self.0.retain(|debt| debt.due + debt.dormant > 0);
        result
    }
}
