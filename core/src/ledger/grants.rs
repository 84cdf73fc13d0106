//! What a ledger remembers for `REWARDS`: the last part of the `freezes` field, and the `seen` field.
//!
//! That part is `runs:days`, or `runs:days:debts`, in the notation of `text` and `day_sets`:
//!
//! - The runs are the first recent day, and then the length of each recent run.
//! - The days are the set of recent days that were seen signed, and then any number of rewards, each with a set of days
//!   for which it was granted. A reward's set spans 64 days at most. The base of each set is the first recent day.
//!   A daily prize has `=` and its first day in place of a set, which stands for the seen days from then on.
//! - A debt is a reward, the number of its grants that are due, and of those that are dormant.
//!
//! `seen` is the archive, `1:days$`, with the set of the older days that were seen signed. Its base is 1970-01-01.

use super::text::{Reader, Writer};
use crate::calendar::{Date, DateBits};
use crate::habit::rewards::{Debt, Debts, Entry, Grants, Log};

const ARCHIVE_VERSION: &[u8] = b"1:";

impl Grants {
    pub(super) fn read(mut text: Reader) -> Option<Self> {
        let (first_recent, mut lengths, mut log, mut debts) =
            (text.date()?, Vec::with_capacity(16), Vec::with_capacity(4), Vec::new());
        while !text.take(b':') {
            lengths.push(text.number()? as u32);
        }
        let seen = text.date_bits(first_recent)?;
        while text.has_number() {
            log.push(read_entry(&mut text, first_recent, &seen)?);
        }
        if text.take(b':') {
            while text.has_number() {
                debts.push(Debt {
                    reward: text.reward()?,
                    due: text.number()? as u32,
                    dormant: text.number()? as u32,
                });
            }
        }
        text.0.is_empty().then_some(Self { first_recent, lengths, seen, log: Log(log), debts: Debts(debts) })
    }

    pub(super) fn write(&self, record: &mut Writer) {
        record.date(self.first_recent);
        self.lengths.iter().for_each(|&length| record.number(length));
        record.byte(b':');
        record.date_bits(self.first_recent, &self.seen, (self.first_recent, Date::MAX));
        for &Entry { reward, first, days } in &self.log.0 {
            record.reward(reward);
            if first >= self.first_recent && days == self.seen.word_at(first.number()) {
                record.byte(b'=');
                record.number(first.days_since(self.first_recent));
            } else {
                let (first, last) = (first.number(), first.number() + 63 - i64::from(days.trailing_zeros()));
                record.day_set(self.first_recent, (first, last), |at| days << (at - first));
            }
        }
        if !self.debts.0.is_empty() {
            record.byte(b':');
        }
        for &Debt { reward, due, dormant } in &self.debts.0 {
            record.reward(reward);
            record.number(due);
            record.number(dormant);
        }
    }

    /// Parses the value of the field `seen`. Returns `None` if it is malformed.
    pub fn parse_archive(record: &[u8]) -> Option<DateBits> {
        let mut text = Reader(record.strip_prefix(ARCHIVE_VERSION)?);
        let days = text.date_bits(Date::MIN)?;
        text.end().map(|()| days)
    }

    /// The value to store in the field `seen`, unless every day that was seen is recent. `self` must have the archive.
    pub fn archive_record(&self) -> Option<Vec<u8>> {
        self.seen.first_from(Date::MIN).filter(|&first| first < self.first_recent)?;
        let mut record = Writer::new(ARCHIVE_VERSION);
        record.date_bits(Date::MIN, &self.seen, (Date::MIN, self.first_recent.plus(-1)));
        Some(record.end())
    }
}

fn read_entry(text: &mut Reader, base: Date, seen: &DateBits) -> Option<Entry> {
    let (reward, mut first, mut days) = (text.reward()?, None, 0);
    if text.take(b'=') {
        days = seen.word_at(*first.insert(base.number() + text.number()?));
    } else {
        text.day_set(base, |at, mask| {
            let offset = u32::try_from(at - *first.get_or_insert(at)).ok()?;
            (mask == 0 || offset <= mask.trailing_zeros()).then(|| days |= mask.unbounded_shr(offset))
        })?;
    }
    Some(Entry { reward, first: Date::from_number(first?)?, days }).filter(|_| days.leading_zeros() == 0)
}

#[cfg(test)]
mod tests {
    use super::super::text::{assert_damage_shows, date, dates};
    use super::*;
    use crate::habit::rewards::Reward;

    #[test]
    fn the_formats_are_pinned() {
        let [daily, chest, milestone] = Reward::parse_list(b"1:every,7:every,30").unwrap()[..] else {
            panic!()
        };
        let entry = |reward, list| {
            let (first, days) = dates(list).words().next().unwrap();
            Entry { reward, first: Date::MIN.plus(first), days }
        };
        let (older, recent) =
            ("2026-01-01..2026-01-30,2026-04-01", "2026-05-06..2026-05-20,2026-05-22,2026-05-24");
        let grants = Grants {
            first_recent: date("2026-05-05"),
            lengths: vec![15, 1, 60],
            seen: dates(&format!("{older},{recent}")),
            log: Log(vec![
                entry(daily, "2026-05-20,2026-05-22,2026-05-24"),
                entry(chest, "2026-05-12,2026-05-19"),
                entry(chest, "2026-05-01"),
            ]),
            debts: Debts(vec![Debt { reward: milestone, due: 1, dormant: 2 }]),
        };
        let (stored, archive) = (b"395mPB1I:ByX,F=PdHP@,d-EP,:2QBC", b"1:393S+s*1HP,$");
        let mut record = Writer::new(b"");
        grants.write(&mut record);
        assert_eq!(str::from_utf8(&record.0), str::from_utf8(stored));
        assert_eq!(str::from_utf8(&grants.archive_record().unwrap()), str::from_utf8(archive));

        let mut parsed = Grants::read(Reader(stored)).unwrap();
        parsed.add_archive(&Grants::parse_archive(archive).unwrap());
        assert_eq!(parsed, grants);
        assert_damage_shows(archive, Grants::parse_archive);
    }

    #[test]
    fn other_values_are_no_grants() {
        for text in [
            "",
            "395m:",
            "395m:,A",
            "395m:,AAP,",
            "395m:,FA0,",
            "395m:,F=A",
            "395m:,FA+++P+,",
            "A:-BP,",
            "395m:,:F",
        ] {
            assert_eq!(Grants::read(Reader(text.as_bytes())), None, "{text}");
        }
    }
}
