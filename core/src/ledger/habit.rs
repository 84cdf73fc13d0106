//! The habit, which is the last part of the `freezes` field.
//!
//! It starts with a number, the sum of the flags below, and the fingerprint of the timeline's name. Then comes the value
//! of each flag that is set and has one, in the order of the flags. A *schedule* is its first value, then a list of the
//! dates on which it changed, each with the new value, and then a comma. A list of spans ends in a comma too.

use std::rc::Rc;

use super::text::{Reader, Writer};
use crate::Offset;
use crate::calendar::{Date, DateList, Schedule, TimeOfDay, Weekday, Weekdays};
use crate::habit::rewards::{Kind, Reward};
use crate::habit::{Binding, Earn, Habit, Move, Rules, Supply, Travels};
use crate::keys::Layout;
use crate::timeline::{MAX_GAP, Per};

/// The date of the latest check-in.
const CHECKED_IN: i64 = 1;
/// `SINCE`: a date.
const SINCE: i64 = 1 << 1;
/// `TZ`: its length, and its text.
const ZONE: i64 = 1 << 2;
/// `GRACE`.
const GRACE: i64 = 1 << 3;
/// A key has had a TTL.
const KEYS_EXPIRE: i64 = 1 << 4;
/// `REST`: a schedule of sums, in which Monday is 1, Tuesday 2, and so on up to 64 for Sunday.
const REST: i64 = 1 << 5;
/// `GAP`: a schedule.
const GAP: i64 = 1 << 6;
/// `PER`: 0 to 6 for weeks that start on Monday to Sunday, or 7 for months. Then a schedule of `ATLEAST`.
const GOAL: i64 = 1 << 7;
/// `EXCUSE`: a list of spans.
const EXCUSED: i64 = 1 << 8;
/// The dates that moves to other time zones skipped: a list of spans.
const TRAVELLED: i64 = 1 << 9;
/// Writes gave `SKIP`.
const SKIP: i64 = 1 << 10;
/// `DAYSTART`: the minutes after midnight.
const DAY_START: i64 = 1 << 11;
/// `BASE`: 0 or 1.
const BASE: i64 = 1 << 12;
/// `LAYOUT`: its length, and its text.
const LAYOUT: i64 = 1 << 13;
/// A call may still add `SINCE`, `BASE` or `LAYOUT`.
const BINDING_NOT_FIXED: i64 = 1 << 14;
/// A call may still add `PER`.
const UNIT_NOT_FIXED: i64 = 1 << 15;
/// The latest move: the old zone's length and text, the optional date of the latest check-in there, and the time of arrival.
const LAST_MOVE: i64 = 1 << 16;
/// `EARN`: a schedule of 1,001 × `n` + `most`. With this or the next flag, the date of the earliest fact comes first.
const EARN: i64 = 1 << 17;
/// `REFILL`: a schedule.
const REFILL: i64 = 1 << 18;
/// `REWARDS`: their number, and then each.
const REWARDS: i64 = 1 << 19;
const ALL_FLAGS: i64 = (1 << 20) - 1;

const MONTHS: i64 = 7;
/// How many values the `most` of `EARN` can have.
const STOCKS: i64 = 1001;

impl Habit {
    pub(super) fn read(text: &mut Reader) -> Option<Box<Self>> {
        let (flags, timeline) = (text.number().filter(|&flags| flags <= ALL_FLAGS)?, text.fingerprint()?);
        let has = |flag| flags & flag != 0;
        let latest_check_in = read_if(has(CHECKED_IN), || text.date())?;
        let since = read_if(has(SINCE), || text.date())?;
        let zone = read_if(has(ZONE), || text.text())?.map(Rc::from);
        let mut rules = Rules {
            grace: has(GRACE),
            rest: read_if(has(REST), || read_schedule(text, Weekdays::from_bits))?,
            gap: read_if(has(GAP), || {
                read_schedule(text, |gap| u16::try_from(gap).ok().filter(|&gap| gap <= MAX_GAP))
            })?,
            goal: read_if(has(GOAL), || read_goal(text).filter(|_| !has(REST)))?,
            excused: read_if(has(EXCUSED), || read_list(text))?.unwrap_or_default(),
            has_skip: has(SKIP),
            is_unit_fixed: !has(UNIT_NOT_FIXED),
            supply: None,
            rewards: None,
        };
        let skipped = read_if(has(TRAVELLED), || read_list(text))?.unwrap_or_default();
        let day_start = read_if(has(DAY_START), || TimeOfDay::from_minutes(text.number()?))?;
        let base =
            read_if(has(BASE), || text.number().filter(|&base| base <= 1))?.map(|base| Offset(base as u64));
        let layout = read_if(has(LAYOUT), || Layout::parse(text.text()?).ok().filter(|_| !has(SINCE)))?;
        let layout = layout.map(|layout| layout.pattern().into());
        let travels = Travels { zone, skipped, last_move: read_if(has(LAST_MOVE), || read_move(text))? };
        rules.supply = read_if(has(EARN | REFILL), || read_supply(text, flags).filter(|_| !has(GOAL)))?;
        rules.rewards = read_if(has(REWARDS), || read_rewards(text))?;
        let binding = Binding { timeline, since, base, layout, is_fixed: !has(BINDING_NOT_FIXED) };
        Some(Box::new(Self {
            binding,
            travels,
            day_start,
            rules,
            latest_check_in,
            keys_expire: has(KEYS_EXPIRE),
        }))
    }

    pub(super) fn write(&self, record: &mut Writer) {
        let Self { binding, travels, day_start, rules, latest_check_in, keys_expire: _ } = self;
        record.number(self.flags());
        record.fingerprint(binding.timeline);
        [latest_check_in, &binding.since].into_iter().flatten().for_each(|&date| record.date(date));
        travels.zone.iter().for_each(|zone| record.text(zone));
        rules.rest.iter().for_each(|rest| write_schedule(rest, Weekdays::bits, record));
        rules.gap.iter().for_each(|gap| write_schedule(gap, i64::from, record));
        if let Some((per, days)) = &rules.goal {
            record.number(if let Per::Week(first_day) = per { first_day.number() } else { MONTHS });
            write_schedule(days, i64::from, record);
        }
        for list in [&rules.excused, &travels.skipped].into_iter().filter(|list| !list.is_empty()) {
            record.spans(Date::MIN, list.spans().iter().copied());
            record.byte(b',');
        }
        day_start.iter().for_each(|time| record.number(time.minutes()));
        binding.base.iter().for_each(|base| record.number(base.0 as i64));
        binding.layout.iter().for_each(|layout| record.text(layout));
        if let Some(last) = &travels.last_move {
            record.text(&last.from);
            record.optional_date(last.left_after);
            record.time(last.arrived_at * 1000);
        }
        rules.supply.iter().for_each(|supply| write_supply(supply, record));
        if let Some(rewards) = &rules.rewards {
            record.number(rewards.len() as i64);
            rewards.iter().for_each(|&reward| record.reward(reward));
        }
    }

    fn flags(&self) -> i64 {
        let Self { binding, travels, day_start, rules, latest_check_in, keys_expire } = self;
        let flags = [
            (CHECKED_IN, latest_check_in.is_some()),
            (SINCE, binding.since.is_some()),
            (ZONE, travels.zone.is_some()),
            (GRACE, rules.grace),
            (KEYS_EXPIRE, *keys_expire),
            (REST, rules.rest.is_some()),
            (GAP, rules.gap.is_some()),
            (GOAL, rules.goal.is_some()),
            (EXCUSED, !rules.excused.is_empty()),
            (TRAVELLED, !travels.skipped.is_empty()),
            (SKIP, rules.has_skip),
            (DAY_START, day_start.is_some()),
            (BASE, binding.base.is_some()),
            (LAYOUT, binding.layout.is_some()),
            (BINDING_NOT_FIXED, !binding.is_fixed),
            (UNIT_NOT_FIXED, !rules.is_unit_fixed),
            (LAST_MOVE, travels.last_move.is_some()),
            (EARN, rules.supply.as_deref().is_some_and(Supply::ever_earns)),
            (REFILL, rules.supply.as_deref().is_some_and(Supply::ever_refills)),
            (REWARDS, rules.rewards.is_some()),
        ];
        flags.iter().fold(0, |sum, &(flag, is_set)| if is_set { sum | flag } else { sum })
    }
}

/// Reads a value if its flag `is_set`. The outer `None` means that the value is malformed.
fn read_if<T>(is_set: bool, read: impl FnOnce() -> Option<T>) -> Option<Option<T>> {
    if is_set { read().map(Some) } else { Some(None) }
}

fn read_goal(text: &mut Reader) -> Option<(Per, Schedule<u8>)> {
    let per = match text.number()? {
        MONTHS => Per::Month,
        weekday => Per::Week(Weekday::from_number(weekday)?),
    };
    let days =
        read_schedule(text, |days| per.possible_days().contains(&(days as u64)).then_some(days as u8))?;
    Some((per, days))
}

fn read_move(text: &mut Reader) -> Option<Box<Move>> {
    Some(Box::new(Move {
        from: text.text()?.into(),
        left_after: text.optional_date()?,
        arrived_at: text.time()? / 1000,
    }))
}

fn read_supply(text: &mut Reader, flags: i64) -> Option<Rc<Supply>> {
    let mut supply = Supply::new(text.date()?, None, None);
    if flags & EARN != 0 {
        supply.earn = read_schedule(text, |number| {
            Some(Earn { every: u16::try_from(number / STOCKS).ok()?, most: (number % STOCKS) as u16 })
        })?;
    }
    if flags & REFILL != 0 {
        supply.refill = read_schedule(text, |refill| (refill < STOCKS).then_some(refill as u16))?;
    }
    (supply.ever_earns() || supply.ever_refills()).then(|| Rc::new(supply))
}

fn write_supply(supply: &Supply, record: &mut Writer) {
    record.date(supply.start);
    if supply.ever_earns() {
        write_schedule(&supply.earn, |earn| i64::from(earn.every) * STOCKS + i64::from(earn.most), record);
    }
    if supply.ever_refills() {
        write_schedule(&supply.refill, i64::from, record);
    }
}

fn read_rewards(text: &mut Reader) -> Option<Rc<[Reward]>> {
    let count = text.number().filter(|&count| count <= Reward::MAX_IN_LIST as i64)? as usize;
    let mut rewards = [Reward { length: 1, kind: Kind::Streak }; Reward::MAX_IN_LIST];
    for reward in &mut rewards[..count] {
        *reward = text.reward()?;
    }
    Some(rewards[..count].into())
}

fn read_list(text: &mut Reader) -> Option<DateList> {
    let mut spans = Vec::new();
    text.spans(|first, last| spans.push((first, last)))?;
    text.expect(b',').map(|()| DateList::of(spans))
}

fn read_schedule<T>(text: &mut Reader, value_of: impl Fn(i64) -> Option<T>) -> Option<Schedule<T>> {
    let (first, mut changes) = (value_of(text.number()?)?, Vec::new());
    text.list(|date, number| value_of(number).map(|value| changes.push((date, value))))?;
    text.expect(b',').map(|()| Schedule { first, changes })
}

fn write_schedule<T: Copy>(schedule: &Schedule<T>, number_of: impl Fn(T) -> i64, record: &mut Writer) {
    record.number(number_of(schedule.first));
    record.list(Date::MIN, schedule.changes.iter().map(|&(date, value)| (date, number_of(value))));
    record.byte(b',');
}
