//! One item of `REWARDS`, and the text of its grants.

use std::fmt::{self, Display};

use crate::calendar::Date;
use crate::number;

/// What earns a reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `30`: each streak of that length.
    Streak,
    /// `7:every`: each multiple of that length in a streak.
    Every,
    /// `365:once`: the first streak of that length.
    Once,
    /// `15:month`: each calendar month with that many signed days.
    Month,
}

impl Kind {
    /// Every kind. A ledger stores the index, so the order must not change.
    pub(crate) const ALL: [Self; 4] = [Self::Streak, Self::Every, Self::Once, Self::Month];

    fn suffix(self) -> &'static str {
        match self {
            Self::Streak => "",
            Self::Every => ":every",
            Self::Once => ":once",
            Self::Month => ":month",
        }
    }

    /// The highest length that a reward of this kind may have.
    pub fn max_length(self) -> u32 {
        if self == Self::Month { 31 } else { 36_600 }
    }
}

/// A reward, such as `7:every`.
///
/// ```
/// use sign_core::habit::rewards::Reward;
///
/// let rewards = Reward::parse_list(b"7:EVERY, 30").unwrap();
/// assert_eq!(rewards.iter().map(Reward::to_string).collect::<Vec<_>>(), ["7:every", "30"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reward {
    /// The length of the streak in the habit's unit, or for [`Kind::Month`] the number of days. It is never 0.
    pub length: u32,
    /// What that length earns.
    pub kind: Kind,
}

/// Why a list of rewards is refused.
#[derive(Debug, PartialEq, Eq)]
pub enum ListError<'a> {
    /// This item is not a number with one of the suffixes.
    Malformed(&'a [u8]),
    /// The number in this item is 0, or over the limit for its kind.
    BadLength(&'a [u8], Kind),
    /// This reward is listed twice.
    Repeated(Reward),
    /// The list has more than [`Reward::MAX_IN_LIST`] items.
    TooLong,
}

impl Reward {
    /// The most rewards of one habit.
    pub const MAX_IN_LIST: usize = 32;

    /// Parses a list such as `1:every,30`. It may be empty, and so may an item.
    pub fn parse_list(text: &[u8]) -> Result<Vec<Self>, ListError<'_>> {
        let mut rewards = Vec::new();
        for item in text.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|item| !item.is_empty()) {
            let reward = Self::parse(item)?;
            if rewards.contains(&reward) {
                return Err(ListError::Repeated(reward));
            }
            if rewards.len() == Self::MAX_IN_LIST {
                return Err(ListError::TooLong);
            }
            rewards.push(reward);
        }
        Ok(rewards)
    }

    fn parse(item: &[u8]) -> Result<Self, ListError<'_>> {
        let (digits, suffix) = number::split_digits(item);
        let kind = Kind::ALL.into_iter().find(|kind| suffix.eq_ignore_ascii_case(kind.suffix().as_bytes()));
        let kind = kind.filter(|_| !digits.is_empty()).ok_or(ListError::Malformed(item))?;
        number::digits(digits)
            .and_then(|length| Self::new(length, kind))
            .ok_or(ListError::BadLength(item, kind))
    }

    /// The reward, unless `length` is out of range for `kind`.
    pub fn new(length: i64, kind: Kind) -> Option<Self> {
        (1..=kind.max_length().into()).contains(&length).then_some(Self { length: length as u32, kind })
    }

    /// How many grants runs of these `lengths` earn together. A monthly reward doesn't depend on runs, and earns none.
    pub(super) fn earned_by(self, lengths: &[u32]) -> i64 {
        let long_enough = lengths.iter().filter(|&&length| length >= self.length);
        match self.kind {
            Kind::Streak => long_enough.count() as i64,
            Kind::Every => long_enough.map(|length| i64::from(length / self.length)).sum(),
            Kind::Once => long_enough.count().min(1) as i64,
            Kind::Month => 0,
        }
    }
}

impl Display for Reward {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.length, self.kind.suffix())
    }
}

/// One payment of a reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    /// What is paid.
    pub reward: Reward,
    /// The day of the call that made the grant.
    pub day: Date,
    /// Counts the grants of this reward for this day, from 1.
    pub number: u32,
}

impl Grant {
    /// The text that identifies the grant among its user's, such as `7:every@2026-03-07` or `7:every@2026-03-07#2`.
    pub fn text(self) -> Vec<u8> {
        let mut text = Vec::with_capacity(32);
        number::append(self.reward.length.into(), &mut text);
        text.extend_from_slice(self.reward.kind.suffix().as_bytes());
        text.push(b'@');
        text.extend_from_slice(&self.day.iso());
        if self.number > 1 {
            text.push(b'#');
            number::append(self.number.into(), &mut text);
        }
        text
    }
}
