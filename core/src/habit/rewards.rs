//! The questions that decide whether a streak has earned a reward that was granted before.
//!
//! Each errs on the side of not paying. A key that is missing may have expired, so its days may have been signed.

use crate::bits::first_bits;
use crate::calendar::{Date, Day};
use crate::formats::claim::Multiple;
use crate::timeline::{OtherKeys, Position, Streak, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// Whether `streak` began after a break that came after `date`, and so is not the streak of that date.
    ///
    /// A break before every surviving key may be signed days that expired, so a key must exist for some day from
    /// `date` to the break. An older one proves nothing, as it outlived that of `date`.
    pub fn began_after(&mut self, streak: Streak, date: Date) -> Result<bool, K::Error> {
        let (first, mut at) = (self.signed.days.position_anywhere(Day::Date(date)), streak.broken_at);
        if at <= first {
            return Ok(false);
        }
        let mut periods = 0;
        while at >= first {
            Self::count_period(&mut periods)?;
            if self.has_key_for(at)? {
                return Ok(true);
            }
            at = self.signed.bits_around(at, self.other_keys)?.span.first - 1;
        }
        Ok(false)
    }

    /// Whether `day` is known not to have expired. A page with an empty row doesn't show that, since any of its other
    /// users may have made it again.
    fn has_key_for(&mut self, day: Position) -> Result<bool, K::Error> {
        let is_row = self.signed.days.row().is_some();
        let period = self.signed.bits_around(day, self.other_keys)?;
        Ok(period.exists() && (!is_row || period.bits(period.span).count(self.backend) > 0))
    }

    /// The latest multiple of `step` that `streak`, the streak of `day`, has reached since the one that was `paid`.
    ///
    /// Multiples count from the streak's start. If that start is in doubt they count from the paid one instead, or a
    /// streak that has lost its first days would reach them again too soon.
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
                let shows_break = starts_timeline || self.has_key_for(streak.broken_at)?;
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

    /// The number of signed days or intervals after `day`, up to `end`.
    fn count_signed_after(&mut self, day: Position, end: Position) -> Result<u64, K::Error> {
        let mut count = 0;
        self.each_word_back_until(end, |marks| {
            let up_to_day = first_bits((day - marks.first + 1).clamp(0, 64) as u32);
            count += u64::from((marks.signed & !up_to_day).count_ones());
            marks.first <= day + 1
        })?;
        Ok(count)
    }

    /// The signed day or interval that has `later` such ones after it, up to `end`. There must be one.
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
