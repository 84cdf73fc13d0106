//! Grants that were made, but that the runs no longer earn. No grant is taken back, so they count against later ones.

use super::reward::{Kind, Reward};

/// How many more grants of one reward were made than the runs now earn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Debt {
    pub reward: Reward,
    /// The grants that were lost because a run was split or shortened. They count against the next.
    pub split: u32,
    /// The grants that were lost because two long streaks became one. A later streak is paid all the same, so they count
    /// only if a streak falls into two long ones again.
    pub joined: u32,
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
}

impl Debts {
    /// Returns the grants of `reward` that are due for `change`, which a call has made.
    pub(super) fn settle(&mut self, reward: Reward, change: Change) -> u32 {
        self.offset(reward, change, change.gain(reward))
    }

    /// Takes note of a `change` that pays nothing, as when days were imported or unsigned.
    ///
    /// The days that came or went take with them the grants that they would earn as a run of their own. So clearing a
    /// long streak leaves no debt, while unsigning one day of it does.
    pub(super) fn note(&mut self, reward: Reward, change: Change) {
        let own_grants = change.growth(1) / i64::from(reward.length);
        let gain = change.gain(reward);
        self.offset(reward, change, gain - own_grants.clamp(gain.min(0), gain.max(0)));
    }

    /// Adds a negative `gain` to the debt for `reward`, or pays off that debt with a positive one. Returns what is left.
    fn offset(&mut self, reward: Reward, change: Change, gain: i64) -> u32 {
        if gain == 0 || (gain > 0 && self.0.is_empty()) {
            return gain as u32;
        }
        let stored = self.0.iter().position(|debt| debt.reward == reward).map(|at| self.0.remove(at));
        let mut debt = stored.unwrap_or(Debt { reward, split: 0, joined: 0 });
        // A join or a split changes the number of long streaks, without their total length changing the same way.
        let is_regrouped =
            reward.kind == Kind::Streak && change.growth(reward.length).signum() != gain.signum();
        let (lost, mut left) = (gain.min(0).unsigned_abs() as u32, gain.max(0) as u32);
        if is_regrouped {
            (debt.joined, left) =
                ((debt.joined + lost).saturating_sub(left), left.saturating_sub(debt.joined));
        } else {
            debt.split += lost;
        }
        (debt.split, left) = (debt.split.saturating_sub(left), left.saturating_sub(debt.split));
        self.0.extend((debt.split + debt.joined > 0).then_some(debt));
        left
    }
}
