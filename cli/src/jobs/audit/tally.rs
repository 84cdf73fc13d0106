//! What the audit keeps about the keys of one shape: a few totals, and the names of the keys that may be sparse.

use sign_core::Offset;
use sign_core::calendar::Period;
use sign_core::formats::packed_wall::RANGE_BYTES;
use sign_core::formats::{bitmap, history_page};
use sign_core::guard::Limit;

use super::shape::Numbers;
use super::survey::Key;

/// The number of days that a suggested guard rule allows a timeline.
pub const CENTURY: u64 = 36_600;

/// A *thin* key: its value is longer than any timeline, and has so few set bits that a Set would be smaller. It is
/// reported as sparse if it also exceeds the guard rule for its shape.
pub struct ThinKey {
    pub name: Vec<u8>,
    pub length: u64,
    pub bits_set: u64,
    pub memory: u64,
}

/// How well the keys of a shape fit one kind of period, a year or a month.
#[derive(Clone, Copy)]
pub struct Fit {
    /// The number of keys that are short enough to be a timeline of the period.
    pub short_enough: u64,
    /// The number of keys that have the size of a history page of the period.
    pub pages: u64,
    /// The number of keys that have the bit just past the period's last day, which is a day only with `--base 1`.
    pub one_past_the_end: u64,
}

/// The totals over the keys of one shape.
pub struct Tally {
    pub keys: u64,
    pub memory: u64,
    /// A summary of each number in the names, by segment.
    pub numbers: Vec<Vec<Numbers>>,
    pub as_years: Fit,
    pub as_months: Fit,
    pub lite_pages: u64,
    /// The number of keys that have bit 0 set, and the number that have bit 1 set.
    pub with_bit: [u64; 2],
    pub with_ttl: u64,
    /// The shortest and the longest TTL, in seconds.
    pub ttls: Option<(u64, u64)>,
    pub thin: Vec<ThinKey>,
    /// The length of the longest value that is not thin.
    pub longest_dense: u64,
    /// The estimated bytes saved by storing the keys as packed walls, counting only the keys that would shrink.
    pub saved_by_packing: u64,
}

impl Tally {
    /// The tally of one key, whose name has `numbers`.
    pub fn of(key: Key, numbers: Vec<Vec<Numbers>>) -> Self {
        let has_bit = |offset: i64| u64::from(bitmap::get(&key.head, Offset(offset as u64)));
        // It is not known yet which number in the name is the period, so the longest period that any of them could mean
        // is used.
        let fit = |days: Option<i64>, example: Period| Fit {
            short_enough: (key.length as usize <= history_page::row_bytes(example)).into(),
            pages: (key.length as usize == history_page::page_bytes(example)).into(),
            one_past_the_end: days.map_or(0, has_bit),
        };
        let year_days =
            numbers.iter().flatten().filter_map(|number| number.year_at_end).map(Period::days).max();
        let as_years = fit(year_days, sample_period(false));
        let as_months = fit(months_in(&numbers).map(Period::days).max(), sample_period(true));
        let is_page = as_years.pages + as_months.pages > 0 || key.is_lite_page();
        let watermark = Limit::learned_for(key.length as usize, key.bits_set, 0).watermark.max(CENTURY);
        let is_thin = key.length > Offset(watermark).bytes_needed() && !is_page && !key.is_packed;
        let memory = key.memory.unwrap_or(key.length);
        let mut tally = Self {
            keys: 1,
            memory,
            numbers,
            as_years,
            as_months,
            lite_pages: key.is_lite_page().into(),
            with_bit: [0, 1].map(has_bit),
            with_ttl: key.ttl_seconds.is_some().into(),
            ttls: key.ttl_seconds.map(|seconds| (seconds, seconds)),
            thin: Vec::new(),
            longest_dense: if is_thin { 0 } else { key.length },
            saved_by_packing: if key.is_packed { 0 } else { memory.saturating_sub(packed_memory(&key)) },
        };
        let Key { name, length, bits_set, .. } = key;
        tally.thin.extend(is_thin.then_some(ThinKey { name, length, bits_set, memory }));
        tally
    }

    /// Adds the totals of `other`. Its numbers are ignored in any segment that this tally takes for a user's name.
    pub fn merge(&mut self, other: Self) {
        self.keys += other.keys;
        self.memory += other.memory;
        for (ours, theirs) in self.numbers.iter_mut().zip(&other.numbers) {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        for (ours, theirs) in [(&mut self.as_years, other.as_years), (&mut self.as_months, other.as_months)] {
            ours.short_enough += theirs.short_enough;
            ours.pages += theirs.pages;
            ours.one_past_the_end += theirs.one_past_the_end;
        }
        self.lite_pages += other.lite_pages;
        self.with_bit = [0, 1].map(|bit| self.with_bit[bit] + other.with_bit[bit]);
        self.with_ttl += other.with_ttl;
        self.ttls = self
            .ttls
            .into_iter()
            .chain(other.ttls)
            .reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
        self.thin.extend(other.thin);
        self.longest_dense = self.longest_dense.max(other.longest_dense);
        self.saved_by_packing += other.saved_by_packing;
    }

    /// Whether `count` is at least half of the keys. Deciding by half keeps a few damaged keys from changing the
    /// shape's kind.
    pub fn is_at_least_half(&self, count: u64) -> bool {
        2 * count >= self.keys
    }
}

/// The months that the numbers of one name could mean, written as `202612` or as `2026:12`.
fn months_in(numbers: &[Vec<Numbers>]) -> impl Iterator<Item = Period> {
    let all = || numbers.iter().flatten();
    let apart = all()
        .zip(all().skip(1))
        .filter_map(|(year, month)| Period::new(year.year_at_end?.first().parts().0, Some(month.least)));
    all().filter_map(|number| number.month_at_end).chain(apart)
}

/// The estimated memory of `key` as a packed wall, if its users are spread evenly.
fn packed_memory(key: &Key) -> u64 {
    const BYTES_FOR_EACH_TEN_USERS: u64 = 23;
    const BYTES_FOR_EACH_FIELD: u64 = 64;
    let containers = key.length.div_ceil(RANGE_BYTES as u64).min(key.bits_set);
    // The marker and the key itself cost about as much as a container's field.
    key.bits_set * BYTES_FOR_EACH_TEN_USERS / 10 + (containers + 2) * BYTES_FOR_EACH_FIELD
}

/// Some month or some year, for the sizes of history pages, which depend only on the kind of period.
pub fn sample_period(is_month: bool) -> Period {
    Period::new(2000, is_month.then_some(1)).expect("it exists")
}
