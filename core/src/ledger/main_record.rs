//! The `freezes` field, which has all that an ordinary call needs, so that it costs one look-up.
//!
//! Version 2 is `2:frozen days:state:habit$`, or with rewards `2:frozen days:state:habit:grants$`, in the notation of `text`:
//!
//! - The frozen days are a list of spans, with only the final ones.
//! - The state is the first open day, the stock as that day begins, and the open facts. With `EARN`, `/` and the streak
//!   before that day may follow the stock.
//! - A fact starts with its days since the previous one, or since the first open day. `+n` is then a gift, `-n` a refund,
//!   and `*n` a make-up of the day `n` days before. After a refund, `=` and its token's fingerprint may follow.
//! - The habit is described in `habit`, and the grants in `grants`.
//!
//! Version 1 is `1:stock:frozen days:first open day`, with a decimal stock and an ISO date. It has no facts or habit.

use std::collections::VecDeque;

use super::text::{Reader, Writer};
use crate::calendar::{Date, DateBits};
use crate::formats::split_first_part;
use crate::habit::rewards::Grants;
use crate::habit::{Fact, Freezes, Gift, Habit};
use crate::number;

const VERSION: &[u8] = b"2:";

/// The contents of the `freezes` field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MainRecord {
    /// The frozen days that are final.
    pub frozen: DateBits,
    /// The stock on the first open day, and the facts since.
    pub freezes: Freezes,
    /// The habit, or `None` in a record of version 1.
    pub habit: Option<Box<Habit>>,
    /// The parts of the record that a later one can reuse.
    pub written: WrittenParts,
}

/// Where a stored record has its frozen days and its grants. The frozen days never change, so a write only appends to
/// their text, which keeps a check-in cheap after many years. The grants are parsed only by a call that needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenParts {
    /// The length of the frozen days' text.
    bytes: usize,
    /// The date of the list's last entry.
    last_entry: Date,
    /// The first day that the list doesn't cover.
    end: Date,
    /// The length of the grants' text, with the colon before it.
    grant_bytes: usize,
}

impl WrittenParts {
    const NONE: Self = Self { bytes: 0, last_entry: Date::MIN, end: Date::MIN, grant_bytes: 0 };

    /// The value to store in place of `old`, which is the record that `self` was parsed from. `frozen` must have the
    /// frozen days before the day of `freezes`, and no later ones. The grants stay as they are.
    pub fn record(self, old: &[u8], frozen: &DateBits, freezes: &Freezes, habit: &Habit) -> Vec<u8> {
        let mut record =
            Writer::new(if self.bytes > 0 { &old[..VERSION.len() + self.bytes] } else { VERSION });
        record.spans(self.last_entry, frozen.spans_from(self.end.number()));
        record.byte(b':');
        write_state(freezes, &mut record);
        record.byte(b':');
        habit.write(&mut record);
        record.0.extend_from_slice(self.grants_text(old));
        record.end()
    }

    /// Parses the grants of `record`, which is the record that `self` was parsed from, or a result of [`Self::record`].
    /// Returns `None` if they are malformed.
    pub fn grants(self, record: &[u8]) -> Option<Grants> {
        match self.grants_text(record).split_first() {
            Some((_colon, text)) => Grants::read(Reader(text)),
            None => Some(Grants::NONE),
        }
    }

    /// Replaces the grants in `record`, which is a result of [`Self::record`].
    pub fn with_grants(self, mut record: Vec<u8>, grants: &Grants) -> Vec<u8> {
        record.truncate(record.len() - 1 - self.grant_bytes);
        let mut record = Writer(record);
        record.byte(b':');
        grants.write(&mut record);
        record.end()
    }

    fn grants_text(self, record: &[u8]) -> &[u8] {
        record.split_last().map_or(&[], |(_dollar, parts)| &parts[parts.len() - self.grant_bytes..])
    }
}

impl MainRecord {
    /// What a missing field stands for.
    pub const NONE: Self =
        Self { frozen: DateBits::EMPTY, freezes: Freezes::NONE, habit: None, written: WrittenParts::NONE };

    /// Parses the field's value, in either version. Returns `None` if it is malformed.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let parsed = match record.strip_prefix(VERSION) {
            Some(parts) => Self::parse_version_2(parts)?,
            None => Self::parse_version_1(record.strip_prefix(b"1:")?)?,
        };
        parsed.frozen.ends().is_none_or(|(_, last)| last < parsed.freezes.day.number()).then_some(parsed)
    }

    fn parse_version_2(parts: &[u8]) -> Option<Self> {
        let mut text = Reader(parts);
        let (frozen, last_entry) = text.dates()?;
        let bytes = parts.len() - text.0.len();
        text.expect(b':')?;
        let freezes = read_state(&mut text)?;
        text.expect(b':')?;
        let habit = Habit::read(&mut text)?;
        let grants = text
            .0
            .strip_suffix(b"$")
            .filter(|rest| matches!(rest, [] | [b':', ..]) && !rest.contains(&b'$'))?;
        let written = WrittenParts { bytes, last_entry, end: freezes.day, grant_bytes: grants.len() };
        Some(Self { frozen, freezes, habit: Some(habit), written })
    }

    fn parse_version_1(parts: &[u8]) -> Option<Self> {
        let (stock, rest) = split_first_part(parts)?;
        let (stock, mut text) =
            (number::within(stock, 0..=Gift::MAX_STOCK.into()).ok()? as u32, Reader(rest));
        let (frozen, _) = text.dates()?;
        text.expect(b':')?;
        let freezes = Freezes { stock, day: Date::from_iso(text.0)?, ..Freezes::NONE };
        Some(Self { frozen, freezes, habit: None, written: WrittenParts::NONE })
    }
}

fn read_state(text: &mut Reader) -> Option<Freezes> {
    let (first_open, stock, mut facts) = (text.date()?, text.number()?, VecDeque::new());
    let counted_days = if text.take(b'/') { Some(text.number()? as u32) } else { None };
    let (mut day, mut given) = (first_open, stock);
    while text.has_number() {
        day = Date::from_number(day.number() + text.number()?)?;
        let (kind, number) = (*text.0.split_off_first()?, text.number()?);
        let fact = match kind {
            b'+' => Fact::Gift(number as u32),
            b'-' if text.take(b'=') => Fact::Refund(number as u32, Some(text.fingerprint()?)),
            b'-' => Fact::Refund(number as u32, None),
            b'*' => Fact::MakeUp(Date::from_number(day.number() - number)?),
            _ => return None,
        };
        given += if kind == b'+' { number } else { 0 };
        facts.push_back((day, fact));
    }
    // No series of gifts comes near this, and with it no sum can overflow.
    (given < 1 << 30).then_some(Freezes {
        day: first_open,
        stock: stock as u32,
        counted_days,
        facts,
        ..Freezes::NONE
    })
}

fn write_state(freezes: &Freezes, record: &mut Writer) {
    record.date(freezes.day);
    record.number(freezes.stock);
    if let Some(days) = freezes.counted_days {
        record.byte(b'/');
        record.number(days);
    }
    let mut previous = freezes.day;
    for &(day, fact) in &freezes.facts {
        record.number(day.days_since(previous));
        let (kind, number) = match fact {
            Fact::Gift(count) => (b'+', count.into()),
            Fact::Refund(count, _) => (b'-', count.into()),
            Fact::MakeUp(made_up) => (b'*', day.days_since(made_up)),
        };
        record.byte(kind);
        record.number(number);
        if let Fact::Refund(_, Some(token)) = fact {
            record.byte(b'=');
            record.fingerprint(token);
        }
        previous = day;
    }
}

#[cfg(test)]
mod tests {
    use super::super::text::{assert_damage_shows, date, dates};
    use super::*;
    use crate::Offset;
    use crate::calendar::{DateList, Schedule, TimeOfDay, Weekday, Weekdays};
    use crate::habit::rewards::Reward;
    use crate::habit::{Binding, Earn, Fingerprint, KeyClauses, Move, Rules, Supply, Travels};
    use crate::keys::Layout;
    use crate::timeline::Per;

    fn habit(name: &str, clauses: KeyClauses, rules: Rules) -> Habit {
        let binding = Binding::new(name.as_bytes(), clauses, rules.is_unit_fixed);
        Habit {
            binding,
            travels: Travels::default(),
            day_start: None,
            rules,
            latest_check_in: None,
            keys_expire: false,
        }
    }

    fn changing<T>(first: T, from_march_2: T) -> Schedule<T> {
        Schedule { first, changes: vec![(date("2026-03-02"), from_march_2)] }
    }

    fn assert_pinned(stored: &str, frozen: &str, freezes: Freezes, habit: Habit) {
        assert_eq!(WrittenParts::NONE.record(b"", &dates(frozen), &freezes, &habit), stored.as_bytes());
        let parsed = MainRecord::parse(stored.as_bytes()).unwrap();
        assert_eq!(
            (parsed.frozen, parsed.freezes, parsed.habit),
            (dates(frozen), freezes, Some(Box::new(habit)))
        );
        assert_damage_shows(stored.as_bytes(), MainRecord::parse);
    }

    #[test]
    fn version_1_is_pinned() {
        for (stored, stock, frozen, first_open) in [
            ("1:0::1970-01-01", 0, "", "1970-01-01"),
            ("1:2:395mH+C:2026-05-20", 2, "2026-05-05,2026-05-12..2026-05-14", "2026-05-20"),
            (
                "1:1000:Az1A+19L:1973-01-08",
                1000,
                "1970-01-01,1970-02-21,1970-04-14..1973-01-07",
                "1973-01-08",
            ),
        ] {
            let freezes = Freezes { stock, day: date(first_open), ..Freezes::NONE };
            let expected = MainRecord { frozen: dates(frozen), freezes, ..MainRecord::NONE };
            assert_eq!(MainRecord::parse(stored.as_bytes()), Some(expected));
            assert_damage_shows(stored.as_bytes(), MainRecord::parse);
        }
    }

    #[test]
    fn version_2_is_pinned_with_every_kind_of_fact() {
        let facts = [
            ("2026-05-22", Fact::Gift(3)),
            ("2026-05-22", Fact::Refund(1, Some(Fingerprint::of(*b"order-81")))),
            ("2026-05-25", Fact::MakeUp(date("2026-05-23"))),
            ("2026-05-26", Fact::Refund(2, None)),
        ];
        let facts = facts.map(|(day, fact)| (date(day), fact)).into();
        let for_life = KeyClauses { since: Some(date("2026-01-01")), ..KeyClauses::default() };
        assert_pinned(
            r"2:395mH+C:396BCC+DA-B=9eq-:4D*CB-C:P9tMS,(396f393SNAsia/Shanghai$",
            "2026-05-05,2026-05-12..2026-05-14",
            Freezes { day: date("2026-05-20"), stock: 2, facts, ..Freezes::NONE },
            Habit {
                travels: Travels { zone: Some(b"Asia/Shanghai"[..].into()), ..Travels::default() },
                latest_check_in: Some(date("2026-06-19")),
                ..habit("sign:42", for_life, Rules { grace: true, is_unit_fixed: true, ..Rules::NONE })
            },
        );
    }

    #[test]
    fn version_2_is_pinned_with_every_other_clause() {
        let rules = Rules {
            rest: Some(changing(Weekdays::parse(b"SAT,SUN").unwrap(), Weekdays::NONE)),
            gap: Some(changing(0, 2)),
            excused: DateList::parse(b"2026-05-05..2026-05-06").unwrap(),
            has_skip: true,
            ..Rules::NONE
        };
        let keys =
            KeyClauses { since: None, base: Some(Offset(1)), layout: Layout::parse(b"signins:%Y%m:*").ok() };
        let arrived_at = date("2026-05-17").number() * 86_400 + 52;
        let last_move = Some(Box::new(Move {
            from: b"UTC"[..].into(),
            left_after: Some(date("2026-05-16")),
            arrived_at,
        }));
        let travels =
            Travels { zone: None, skipped: DateList::parse(b"2026-05-07,2026-05-17").unwrap(), last_move };
        let day_start = TimeOfDay::parse_day_start(b"04:30").ok();
        assert_pinned(
            r"2::396BA:2517svKSNw)1s394a,A394a+C,395m+B,395oK,5KBOsignins:%Y%m:*DUTC395y395y1000A$",
            "",
            Freezes { day: date("2026-05-20"), ..Freezes::NONE },
            Habit { travels, day_start, keys_expire: true, ..habit("signins:202605:42", keys, rules) },
        );

        let sunday = Weekday::parse(b"SUN").unwrap();
        for (stored, goal) in [
            (r"2::AA:2YqIfW*uGD394a+E,$", (Per::Week(sunday), changing(3, 4))),
            (r"2::AA:2YqIfW*uHB,$", (Per::Month, Schedule::always(1))),
        ] {
            let rules = Rules { goal: Some(goal), is_unit_fixed: true, ..Rules::NONE };
            assert_pinned(stored, "", Freezes::NONE, habit("sign:42:2026", KeyClauses::default(), rules));
        }
    }

    #[test]
    fn version_2_is_pinned_with_earning_refills_and_rewards() {
        let earn = changing(Earn { every: 7, most: 2 }, Earn::NOTHING);
        let supply = Some(Supply { start: date("2026-01-05"), earn, refill: changing(0, 3) }.into());
        let rewards = Some(Reward::parse_list(b"1:every,30,365:once,15:month").unwrap().into());
        let rules = Rules { supply, rewards, is_unit_fixed: true, ..Rules::NONE };
        let stored = r"2::AA/1I:17644QqIfW*u393W134p394a,A394a+D,EF2Q28G1L$";
        let freezes = Freezes { counted_days: Some(60), ..Freezes::NONE };
        assert_pinned(stored, "", freezes, habit("sign:42:2026", KeyClauses::default(), rules));
    }

    #[test]
    fn grants_are_kept_until_they_are_replaced() {
        let old = b"2::395mA:Aabcdef:395mH:A0,$";
        let MainRecord { frozen, freezes, habit, written } = MainRecord::parse(old).unwrap();
        let new = written.record(old, &frozen, &freezes, &habit.unwrap());
        assert_eq!((&new[..], &written.grants(old).unwrap().lengths[..]), (&old[..], &[7][..]));
        let grants = Grants { first_recent: date("2026-05-06"), ..Grants::NONE };
        assert_eq!(written.with_grants(new, &grants), b"2::395mA:Aabcdef:395n:,$");
        assert_damage_shows(old, MainRecord::parse);
    }

    #[test]
    fn a_write_appends_to_the_frozen_days() {
        let habit = habit("sign:42", KeyClauses::default(), Rules::NONE);
        let open_from = |day| Freezes { day: date(day), ..Freezes::NONE };
        let old = WrittenParts::NONE.record(
            b"",
            &dates("2026-05-05..2026-05-06"),
            &open_from("2026-05-07"),
            &habit,
        );
        let frozen = dates("2026-05-05..2026-05-07,2026-05-12");
        let new =
            MainRecord::parse(&old).unwrap().written.record(&old, &frozen, &open_from("2026-05-20"), &habit);
        assert!(new.starts_with(b"2:395m+BCF:"));
        assert_eq!(MainRecord::parse(&new).unwrap().frozen, frozen);
    }

    #[test]
    fn other_values_are_no_record() {
        for value in [
            "3",
            "2:2::2026-05-20",
            "1:1001::2026-05-20",
            "1:-1::2026-05-20",
            "1:2::2026-02-30",
            "1:2:395m:2026-05-05",
            "1:2:395m+CB:2026-05-20",
            "1:2:395:2026-05-20",
            "1:2:395m+:2026-05-20",
            "1:2:99999999999999999999A:2026-05-20",
            "2:395m:395mA:Aabcdef$",
            "2::395mAA/B:Aabcdef$",
            "2::395m29000000A:Aabcdef$",
            "2::395mA:9999Aabcdef$",
            "2::395mA:gabcdef2X,$",
            "2::395mA:2YabcdefAI,$",
        ] {
            assert_eq!(MainRecord::parse(value.as_bytes()), None, "{value}");
        }
        assert!(MainRecord::parse(b"2::395mA:Aabcdef$").is_some());
    }
}
