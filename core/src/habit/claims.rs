//! Decides whether a streak has earned a reward again, given the record of its last grant.
//!
//! When in doubt, these functions don't pay. A missing key may have expired, so unless a ledger's copy covers its
//! days, it is no proof that a streak was broken.

use crate::bits::bits_before;
use crate::calendar::{Date, Day};
use crate::formats::claim::Multiple;
use crate::timeline::{OtherKeys, Position, Streak, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// Whether `streak` is provably a different streak from the one on `date`, because a break lies between them.
    ///
    /// What looks like a break may be signed days whose key has expired. So a key, or a ledger's copy, must exist for some
    /// day from `date` to the break. A key from before `date` is no proof, since it may simply have outlived the later keys.
    pub fn began_after(&mut self, streak: Streak, date: Date) -> Result<bool, K::Error> {
        let (first, mut at) = (self.signed.days.position_anywhere(Day::Date(date)), streak.broken_at);
        if at <= first {
            return Ok(false);
        }
        let mut periods = 0;
        while at >= first {
            Self::count_period(&mut periods)?;
            if self.knows(at)? {
                return Ok(true);
            }
            at = self.signed.bits_around(at, self.other_keys)?.span.first - 1;
        }
        Ok(false)
    }

    /// The latest multiple of `step` that `streak` has reached after the multiple that was last `paid`, if there is
    /// one. `streak` must be the streak on `day`.
    ///
    /// Multiples normally count from the streak's start. If its first days may have been lost, for example with an
    /// expired key, they count on from the paid multiple instead. Otherwise the shortened streak would reach a multiple
    /// again too soon.
    pub fn unpaid_multiple(
        &mut self,
        day: Position,
        streak: Streak,
        step: u64,
        paid: Option<Multiple>,
    ) -> Result<Option<Multiple>, K::Error> {
        let (Some(first), Some(last)) = (streak.days.first(), streak.days.last()) else { return Ok(None) };
        let end = self.rules.interval_around(last).last.min(day);
        let (mut length, mut unpaid) = (streak.days.count, streak.days.count);
        match paid {
            Some(paid) if Position::of(paid.date) >= last => return Ok(None),
            Some(paid) if Position::of(paid.date) >= first => {
                let starts_timeline = streak.broken_at < self.signed.days.whole_timeline().first;
                let shows_break = starts_timeline || self.knows(streak.broken_at)?;
                unpaid = self.count_signed_after(Position::of(paid.date), end)?;
                if !shows_break || length - unpaid < paid.length {
                    length = paid.length + unpaid;
                }
            }
            Some(paid) if !self.began_after(streak, paid.date)? => length += paid.length,
            _ => {}
        }
        let beyond = length % step;
        if beyond >= unpaid {
            return Ok(None);
        }
        let reached = if beyond == 0 { last } else { self.count_back(beyond, end)? };
        Ok(Some(Multiple { date: reached.max(Position::of(Date::MIN)).date(), length: length - beyond }))
    }

    /// The number of signed days or intervals after `day`, up to and including `end`.
    fn count_signed_after(&mut self, day: Position, end: Position) -> Result<u64, K::Error> {
        let mut count = 0;
        self.each_word_back_until(end, |marks| {
            let up_to_day = bits_before(day - marks.first + 1);
            count += u64::from((marks.signed & !up_to_day).count_ones());
            marks.first <= day + 1
        })?;
        Ok(count)
    }

    /// Counts back from `end` past `later` signed days or intervals, and returns the next signed one. For example, a
    /// `later` of 0 gives the last signed day up to `end`. Panics if there are too few.
    fn count_back(&mut self, mut later: u64, end: Position) -> Result<Position, K::Error> {
        let mut found = None;
        self.each_word_back_until(end, |marks| {
            match later.checked_sub(marks.signed.count_ones().into()) {
                Some(left) => later = left,
                None => {
                    let earlier = (0..later).fold(marks.signed, |days, _| days & (days - 1));
                    found = Some(marks.first + i64::from(63 - earlier.trailing_zeros()));
                }
            }
            found.is_some()
        })?;
        Ok(found.expect("the streak has that many"))
    }
}
