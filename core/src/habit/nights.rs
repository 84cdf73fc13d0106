//! Gives and spends streak freezes on demand, with the same result as a job that had run every night.
//!
//! Within a day the refill comes first, then earning, then gifts, and then the night. When a day ends missed, and that
//! would end a streak, one freeze makes the day frozen. Only missed days need a look, so the nights are read 64 at a time.

use std::mem::{replace, take};
use std::rc::Rc;

use super::freezes::{Fact, Freezes};
use super::supply::{Earn, Supply};
use crate::bits::first_bits;
use crate::calendar::{Date, DateBits};
use crate::timeline::{DayWord, Error, OtherKeys, PeriodDays, Position, RunRules, Span, Timeline};

/// The most days over which one call replays `REFILL`, which takes a step for each month: a century.
const MAX_REFILLED_DAYS: i64 = 36_600;

/// The state of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Replay {
    /// The day that the current call signs. Its bit is not set until the call commits.
    pub(super) signing: Option<Date>,
    /// The habit's `EARN` and `REFILL`.
    pub(super) supply: Option<Rc<Supply>>,
    /// Whether the stock includes the refill and the earning of the current day.
    has_begun: bool,
    /// The streak before the current day, if it is known without walking back.
    streak: Option<LiveStreak>,
}

impl Replay {
    pub const NONE: Self = Self { signing: None, supply: None, has_begun: false, streak: None };

    fn needs_lengths(&self) -> bool {
        self.supply.as_ref().is_some_and(|supply| supply.ever_earns())
    }

    fn earn_on(&self, day: Date) -> Earn {
        self.supply.as_ref().map_or(Earn::NOTHING, |supply| supply.earn_on(day))
    }
}

/// The streak at one moment of a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LiveStreak {
    /// Its signed days. Only `EARN` needs them, so without it the count may be too low.
    length: u32,
    /// The days that it has missed since its last signed one.
    missed: u32,
    /// Whether there is a streak at all.
    is_alive: bool,
}

impl Freezes {
    /// Replays the days before `end`, and adds the frozen days to `timeline`.
    ///
    /// The timeline must be read by dates, and have no goal.
    pub fn replay_before<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        end: Date,
    ) -> Result<(), K::Error> {
        if let Some(supply) = self.replay.supply.as_ref().filter(|supply| supply.ever_refills())
            && end.days_since(self.day.max(supply.start)) > MAX_REFILLED_DAYS
        {
            return Err(K::error(Error::TooManyRefills));
        }
        while self.day < end {
            self.begin_day(timeline)?;
            while self.facts.front().is_some_and(|fact| fact.0 == self.day) {
                self.apply_first_fact();
            }
            let next_event = self.replay.supply.as_ref().and_then(|supply| supply.next_event_after(self.day));
            let next = self.facts.front().map_or(end, |fact| fact.0.min(end)).min(next_event.unwrap_or(end));
            let streak = self.replay_nights_before(timeline, next)?;
            self.set_streak(streak);
            (self.day, self.replay.has_begun) = (next, false);
        }
        Ok(())
    }

    /// Replays the days before `day`, and then the refill and the earning of `day` itself.
    pub fn replay_into<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        day: Date,
    ) -> Result<(), K::Error> {
        self.replay_before(timeline, day)?;
        self.begin_day(timeline)
    }

    /// Adds the refill and the earning of the current day to the stock, unless it has them already.
    fn begin_day<K: OtherKeys>(&mut self, timeline: &mut Timeline<K>) -> Result<(), K::Error> {
        let Some(supply) = &self.replay.supply else { return Ok(()) };
        if replace(&mut self.replay.has_begun, true) {
            return Ok(());
        }
        let earn = supply.earn_on(self.day);
        self.stock = self.stock.max(supply.refill_on(self.day));
        while earn.most > 0 && matches!(self.facts.front(), Some(&(on, Fact::MakeUp(_))) if on == self.day) {
            self.earn_by_make_up(timeline, earn)?;
        }
        if self.stock < earn.most.into() && self.is_day_signed(timeline)? {
            let length = self.streak_before_day(timeline)?.length;
            self.stock = earn.raise(self.stock, earn.by_streak(length + 1) - earn.by_streak(length));
        }
        Ok(())
    }

    /// Applies the first fact, which is a make-up. If that lengthens the current streak, it earns what the whole streak
    /// would have, less what the parts before and after the made-up day have earned.
    fn earn_by_make_up<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        earn: Earn,
    ) -> Result<(), K::Error> {
        let (later_part, without) =
            (self.streak_before_day(timeline)?.length, self.walk_back(timeline, true)?);
        self.apply_first_fact();
        let with = self.walk_back(timeline, true)?;
        let growth = with.length.saturating_sub(without.length);
        if let Some(earlier_part) = growth.checked_sub(1) {
            let parts = earn.by_streak(earlier_part) + earn.by_streak(later_part);
            self.stock = earn.raise(self.stock, earn.by_streak(later_part + growth) - parts);
        }
        self.set_streak(Some(LiveStreak { length: later_part + growth, ..with }));
        Ok(())
    }

    /// Notes the streak before the current day, or that it is not known.
    pub(super) fn set_streak(&mut self, streak: Option<LiveStreak>) {
        self.replay.streak = streak;
        self.counted_days = streak.filter(|_| self.replay.needs_lengths()).map(|streak| streak.length);
    }

    /// Replays the night of the current day, and the following days before `end`, which have no fact or refill. Returns
    /// the streak after them, unless it was not needed.
    fn replay_nights_before<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        end: Date,
    ) -> Result<Option<LiveStreak>, K::Error> {
        let earn = self.replay.earn_on(self.day);
        if self.stock == 0 && earn.most == 0 {
            return Ok(None);
        }
        let mut nights = Span { first: Position::of(self.day), last: Position::of(end) - 1 };
        let is_signed = self.is_day_signed(timeline)?;
        let mut streak = match is_signed && !self.replay.needs_lengths() {
            true => LiveStreak::default(),
            false => self.streak_before_day(timeline)?,
        };
        // This day has earned already. A daily check-in makes just one night final, so often nothing is left to read.
        if is_signed {
            (streak, nights.first) =
                (LiveStreak { length: streak.length + 1, missed: 0, is_alive: true }, nights.first + 1);
        }
        // All days frozen so far lie before `nights`, so the walk doesn't need them, and the set can be moved out to
        // extend it.
        let frozen = take(&mut timeline.excuses.frozen);
        let mut job = NightlyJob { rules: timeline.rules, earn, streak, stock: self.stock, frozen };
        let walk = timeline.each_period_until(nights, |period| {
            period.words().any(|word| {
                job.run(self.as_it_was(word, period));
                job.is_idle()
            })
        });
        let streak = (!job.is_idle()).then_some(job.streak);
        (self.stock, timeline.excuses.frozen) = (job.stock, job.frozen);
        walk.map(|()| streak)
    }

    fn is_day_signed<K: OtherKeys>(&self, timeline: &mut Timeline<K>) -> Result<bool, K::Error> {
        let day = Position::of(self.day);
        let is_made_up_later = self.facts.iter().any(|fact| fact.1 == Fact::MakeUp(self.day));
        let is_set = timeline.signed.bits_around(day, timeline.other_keys)?.word_at(day) >> 63 == 1;
        Ok((is_set || self.replay.signing == Some(self.day)) && !is_made_up_later)
    }

    /// The days of `word` as the nights before the next fact saw them. The day that the call signs is signed, and a day
    /// that is made up later is not.
    #[inline(always)]
    fn as_it_was(&self, word: DayWord, period: &PeriodDays) -> DayWord {
        let mut signed = word.signed | self.replay.signing.map_or(0, |day| word.bit_of(Position::of(day)));
        for (_, fact) in &self.facts {
            if let Fact::MakeUp(day) = *fact {
                signed &= !word.bit_of(Position::of(day));
            }
        }
        if signed == word.signed {
            return word;
        }
        DayWord { signed, kept: signed | period.excused.word_at(word.first) & first_bits(word.len), ..word }
    }

    /// The streak as the current day begins.
    fn streak_before_day<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
    ) -> Result<LiveStreak, K::Error> {
        if let Some(streak) = self.replay.streak {
            return Ok(streak);
        }
        let mut streak =
            self.walk_back(timeline, self.replay.needs_lengths() && self.counted_days.is_none())?;
        streak.length = self.counted_days.filter(|_| streak.is_alive).unwrap_or(streak.length);
        Ok(*self.replay.streak.insert(streak))
    }

    /// Finds the streak before the current day, in the days [as they were](Self::as_it_was). Unless it `needs_length`, the
    /// walk stops at the first signed day.
    fn walk_back<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        needs_length: bool,
    ) -> Result<LiveStreak, K::Error> {
        let (rules, start) = (timeline.rules, timeline.signed.days.whole_timeline().first);
        let (mut at, mut periods, mut streak) = (Position::of(self.day) - 1, 0, LiveStreak::default());
        // How many more missed days the gap allows, further back.
        let mut spare = u32::MAX;
        while at >= start {
            Timeline::<K>::count_period(&mut periods)?;
            let period = timeline.period_around(at)?;
            while at >= period.span.first {
                let word = self.as_it_was(period.word(period.span.first.max(at - 63), at), &period);
                let (mut signed, mut missed) = (word.signed, word.missed());
                loop {
                    // The latest day is the lowest bit.
                    let after_last_missed = signed & !missed & missed.wrapping_sub(1);
                    if after_last_missed != 0 {
                        streak.length += after_last_missed.count_ones();
                        (signed, spare) = (signed ^ after_last_missed, u32::MAX);
                        streak.is_alive = true;
                        if !needs_length {
                            return Ok(streak);
                        }
                    }
                    if missed == 0 {
                        break;
                    }
                    let gap = rules.gap_on(word.first + i64::from(63 - missed.trailing_zeros()));
                    let Some(left) = spare.min(gap).checked_sub(1) else { return Ok(streak) };
                    streak.missed += u32::from(!streak.is_alive);
                    (spare, missed) = (left, missed & (missed - 1));
                }
                at = word.first - 1;
            }
        }
        Ok(streak)
    }
}

/// What a nightly job would know of one user, over days that have no fact or refill.
struct NightlyJob<'a> {
    rules: RunRules<'a>,
    earn: Earn,
    streak: LiveStreak,
    stock: u32,
    frozen: DateBits,
}

impl NightlyJob<'_> {
    /// Whether no further day can change the stock. `streak` is then no longer followed.
    fn is_idle(&self) -> bool {
        self.stock == 0 && self.earn.most == 0
    }

    /// Goes through the days of `word`, earliest first.
    fn run(&mut self, word: DayWord) {
        let mut seen = 0;
        while !self.is_idle() {
            let next = (word.missed() & !first_bits(seen)).leading_zeros();
            self.sign((word.signed & first_bits(next) & !first_bits(seen)).count_ones());
            if next == 64 {
                break;
            }
            seen = next + self.miss(word.first + next.into(), (word.missed() << next).leading_ones());
        }
    }

    /// Adds `days` signed days to the streak.
    fn sign(&mut self, days: u32) {
        if days > 0 {
            let (before, length) = (self.streak.length, self.streak.length + days);
            self.stock =
                self.earn.raise(self.stock, self.earn.by_streak(length) - self.earn.by_streak(before));
            self.streak = LiveStreak { length, missed: 0, is_alive: true };
        }
    }

    /// Takes the missed `day`, which is the first of `in_a_row`. Returns how many of those it has dealt with.
    fn miss(&mut self, day: Position, in_a_row: u32) -> u32 {
        if self.streak.is_alive && self.streak.missed < self.rules.gap_on(day) {
            self.streak.missed += 1;
            return 1;
        }
        if !self.streak.is_alive || self.stock == 0 {
            self.streak = LiveStreak::default();
            return in_a_row;
        }
        // A frozen day leaves `missed` as it is, so the next missed day needs a freeze too, unless the gap grows.
        let days = if self.rules.gap.constant().is_some() { in_a_row.min(self.stock) } else { 1 };
        self.frozen.push_span(day.date(), (day + i64::from(days - 1)).date());
        self.stock -= days;
        days
    }
}
