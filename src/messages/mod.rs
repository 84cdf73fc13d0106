//! The error messages for the core's typed errors. The `From` impls here let `?` turn such an error into a reply.
//!
//! `days` has the messages about days and time zones, and `habit` those about a ledger's habit. `advice` guesses what the
//! caller meant, and suggests a fix.

pub mod advice;
mod days;
pub mod habit;

use sign_core::UserId;
use sign_core::formats::{lite_page, packed_wall};
use sign_core::guard::{self, Limit, Refusal, Rule, RuleFault, Rules, Source};
use sign_core::keys::{self, Layout};
use sign_core::number::OutOfRange;
use sign_core::timeline::{self, MAX_DAYS, MAX_PERIODS, WrongValue};

use crate::error::{Error, Quoted, error};

/// The error for the argument `name`, which is not a whole number in the allowed range.
pub fn bad_number(name: &str, error: &OutOfRange) -> Error {
    error!("{}", out_of_range(name, error))
}

fn out_of_range(name: &str, OutOfRange { text, range }: &OutOfRange) -> String {
    format!("{name} must be a whole number from {} to {}, not {}", range.start(), range.end(), Quoted(text))
}

impl From<keys::Error<'_>> for Error {
    fn from(error: keys::Error) -> Self {
        use keys::Error::*;
        match error {
            NoPeriod(name) => error!(
                "a date needs the key's period, but {} doesn't end in one such as :2026, :202612 or :2026-12; \
                 rename the key, or give LAYOUT, SINCE or a bit offset",
                Quoted(name)
            ),
            LayoutTooLong => {
                error!("LAYOUT may have {} bytes at most; write * for a long part", Layout::MAX_BYTES)
            }
            BadLayout(pattern) => error!(
                "LAYOUT {} must have one %Y, at most one %m or %-m, and no other % but %%, as in user:signins:%Y:*",
                Quoted(pattern)
            ),
            NoMatch(layout, name) => error!(
                "LAYOUT {} finds no period in {}; it must match the whole name",
                Quoted(layout.pattern()),
                Quoted(name)
            ),
            SeveralMatches(layout, name) => error!(
                "LAYOUT {} matches {} in more than one way; replace a * next to the period with its real text",
                Quoted(layout.pattern()),
                Quoted(name)
            ),
            TooSlow(layout, name) => {
                error!("LAYOUT {} takes too long on {}; use fewer *", Quoted(layout.pattern()), Quoted(name))
            }
        }
    }
}

impl From<lite_page::Error> for Error {
    fn from(error: lite_page::Error) -> Self {
        use lite_page::Error::*;
        match error {
            Damaged(row) => {
                error!(
                    "row {row} of this lite page is damaged; restore the page, or reset the row with SIGN.LITEDEL"
                )
            }
            TooFarBack { day, page_day } => error!(
                "day {day} is more than {} days before {page_day}, the newest that its page has seen; lite pages \
                 keep no history, so import day by day",
                lite_page::MAX_LAG
            ),
            BeforeLastCheckIn(day) => {
                error!("day {day} is before the user's last check-in; lite pages have no history or make-up")
            }
        }
    }
}

impl From<guard::Error<'_>> for Error {
    fn from(error: guard::Error) -> Self {
        let guard::Error::BadRule(rule, fault) = error else {
            return error!("there may be {} rules at most; use wider globs", Rules::MAX);
        };
        let reason = match fault {
            RuleFault::TooLong => format!("a rule may have {} bytes at most", Rule::MAX_BYTES),
            RuleFault::NoGlobOrLimit => {
                "write glob=watermark or glob=watermark+slack, with spaces only between rules".into()
            }
            RuleFault::WrongSeparator => "separate rules with spaces only".into(),
            RuleFault::BadSlack(number) => out_of_range("the slack", &number),
            RuleFault::BadWatermark(number) => out_of_range("WATERMARK", &number),
            RuleFault::CounterNotAllowed => {
                "in a cluster only one node holds a counter; give the watermark as a number".into()
            }
        };
        error!("bad rule {}: {reason}", Quoted(rule))
    }
}

/// How a refused write would have grown its key, for the figures in the message and in `INFO`.
#[derive(Clone, Copy)]
pub enum Growth {
    /// The key is a String that now has this many bytes.
    From(usize),
    /// The key is a packed wall, in which a high ID costs no more than a low one.
    Packed,
}

/// Describes a refusal by the guard. The error reply and the log line share this text.
pub fn refusal(Refusal { offset, limit }: Refusal, growth: Growth) -> String {
    let Limit { watermark, slack, source } = limit;
    let source = match source {
        Source::Rule => "rule's watermark",
        Source::Caller => "your watermark",
        Source::Learned => "learned watermark",
    };
    let cost = match growth {
        Growth::From(_) => format!(" and would take {} bytes", offset.bytes_needed()),
        Growth::Packed => String::new(),
    };
    format!(
        "offset {offset} is past the limit {} ({source} {watermark} + slack {slack}){cost}",
        limit.highest()
    )
}

impl From<timeline::Error<'_>> for Error {
    fn from(error: timeline::Error) -> Self {
        use timeline::Error::*;
        match error {
            Name(error) => error.into(),
            WrongValue(name, found) => wrong_value(name, found),
            OutsidePeriod(date, key) => error!(
                "day {date} is outside the period of {}; use its own key, {}, or give LAYOUT if that number is a user",
                Quoted(key.name),
                Quoted(&key.name_for(key.period.around(date)))
            ),
            BeforeFirstDay { date, first } => {
                error!("day {date} is before SINCE {first}, the key's first day")
            }
            PastLastDay { offset, last } => {
                error!("offset {offset} is past the period's last day, which is offset {last}")
            }
            Backwards(first, last) => error!(
                "the range from {first} to {last} runs backwards, because a missing FROM or TO defaults to the \
                 key's first or last day; give both FROM and TO"
            ),
            SkipKeyMisaligned => {
                error!(
                    "the SKIP key has another period, so the same offset means a different day in it; give dates"
                )
            }
            SkipKeyDisjoint => error!("with ALONE, the SKIP key's period must overlap that of the timeline"),
            TooManyPeriods => {
                error!("the answer spans more than {MAX_PERIODS} periods; narrow FROM and TO, or give ALONE")
            }
            TooManyRefills => {
                error!(
                    "with REFILL, the day may be at most 100 years after the latest check-in; check its year"
                )
            }
            TooManyDays => error!(
                "this call needs more than {MAX_DAYS} days, the limit for GAP, SIGN.RUNS and SIGN.CLEAR; narrow FROM \
                 and TO, or split the value"
            ),
        }
    }
}

/// The error for the key `name`, whose value is not the kind of bitmap that the call expects.
pub fn wrong_value(name: &[u8], found: WrongValue) -> Error {
    let name = Quoted(name);
    match found {
        WrongValue::LitePage => {
            error!(
                "{name} is a lite page, which holds no days and no IDs; use SIGN.LITEGET and SIGN.LITEADD on it"
            )
        }
        WrongValue::HistoryPage => {
            error!("{name} has the size of a page of many users; read it with ROW, and never as a SKIP key")
        }
        WrongValue::BitPastLastDay(bit) => error!(
            "{name} has bit {bit} set, just past its period's last day, so its days may count from 1; give BASE 1 if \
             the 1st is offset 1, or BASE 0 to ignore that bit"
        ),
        WrongValue::NoHistoryPage { bytes, page_bytes } => error!(
            "ROW needs a page of {page_bytes} bytes, but {name} has {bytes}; drop ROW, \
             or name pages apart from other keys"
        ),
    }
}

/// The error for the packed wall `name`, which is damaged or of an unknown version.
pub fn unreadable_wall(name: &[u8], error: packed_wall::Error) -> Error {
    use packed_wall::Error::*;
    let name = Quoted(name);
    let part = match error {
        UnknownVersion => return error!("{name} is a packed wall of an unknown version; upgrade the module"),
        DamagedMarker => "its field sign:wall".into(),
        DamagedContainer(number) => format!("its container {}", number.0),
        StrayField => "a field that sign:wall doesn't account for".into(),
    };
    error!("the packed wall {name} is damaged in {part}; restore it, or delete it and store it again")
}

/// The error for an ID that the packed wall `name` can't hold.
pub fn too_high_to_pack(user: UserId, name: &[u8]) -> Error {
    error!(
        "ID {} is past {}, the highest that the packed wall {} can hold; get dense IDs from SIGN.ID",
        user.0,
        packed_wall::MAX_ID.0,
        Quoted(name)
    )
}

#[cfg(test)]
mod tests {
    use sign_core::calendar::{TimeOfDay, Weekdays, WrittenDay, Zones};
    use sign_core::guard::Counters;

    use super::*;

    fn random_text(rng: &mut fastrand::Rng, longest: usize, alphabet: &[u8]) -> Vec<u8> {
        (0..rng.usize(..longest)).map(|_| *rng.choice(alphabet).unwrap()).collect()
    }

    #[test]
    fn any_bad_day_or_zone_gives_one_short_line() {
        let (mut rng, zones, mut refused) = (fastrand::Rng::with_seed(4), Zones::default(), 0);
        for start in
            ["", "2026-", "2026/2/", "2026-12-25T", "@1798214400", "5/1/", "SAT,"].iter().cycle().take(50_000)
        {
            let longest = [3, 8, 200][rng.usize(..3)];
            let text =
                [start.as_bytes(), &random_text(&mut rng, longest, b"01239:-/+.TZ ,\0\r\n\xff")].concat();
            let errors = [
                WrittenDay::parse(&text).err(),
                TimeOfDay::parse_day_start(&text).err(),
                zones.get(&text).err(),
                Weekdays::parse(&text).err(),
            ];
            for error in errors.into_iter().flatten().map(Error::from) {
                assert!(
                    error.message().len() < 700 && !error.message().contains(['\0', '\r', '\n']),
                    "{error}"
                );
                refused += 1;
            }
        }
        assert!(refused > 100_000);
    }

    #[test]
    fn any_bad_rule_is_named_in_a_short_error() {
        let mut rng = fastrand::Rng::with_seed(10);
        let texts = (0..20_000).map(|_| random_text(&mut rng, 12, b"==++ *?[]^-\\a19\0\xff"));
        let errors: Vec<_> =
            texts.filter_map(|text| Rules::parse(&text, Counters::Allowed).err().map(Error::from)).collect();
        assert!(errors.len() > 10_000);
        assert!(
            errors.iter().all(|error| error.message().starts_with("bad rule") && error.message().len() < 300)
        );
    }

    #[test]
    fn a_slow_layout_is_told_so() {
        let pattern = format!("{}%Y", "*a".repeat(100));
        let error = Layout::parse(pattern.as_bytes()).unwrap().read(&[b'a'; 10_000]).unwrap_err();
        assert!(Error::from(error).message().contains("takes too long"));
    }
}
