//! What the rewards of a habit earn in all.

use std::collections::BTreeMap;

use crate::{History, civil};

impl History {
    /// For each reward of a list such as `1:every,30,365:once,15:month`, the number of grants that these days earn.
    pub fn earnings(&self, rewards: &str) -> Vec<usize> {
        let ends = self.signed.first().zip(self.signed.last());
        let runs = ends.map_or(Vec::new(), |(&first, &last)| self.runs(first, last));
        let mut months = BTreeMap::new();
        for &day in &self.signed {
            *months.entry((civil(day).0, civil(day).1)).or_insert(0) += 1;
        }
        let earned = |reward: &str| {
            let (n, kind) = reward.split_once(':').unwrap_or((reward, ""));
            let n: usize = n.parse().unwrap();
            let long_enough = runs.iter().filter(|run| run.len() >= n);
            match kind {
                "" => long_enough.count(),
                "once" => long_enough.take(1).count(),
                "every" => long_enough.map(|run| run.len() / n).sum(),
                "month" => months.values().filter(|&&days| days >= n).count(),
                _ => panic!("{reward} is no reward"),
            }
        };
        rewards.split(',').map(earned).collect()
    }
}
