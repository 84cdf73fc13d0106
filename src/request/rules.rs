//! `<rules>`: the clauses that excuse missed days, and those that make runs count weeks or months.

use sign_core::calendar::{Date, DateList, Weekday, Weekdays};
use sign_core::grammar::Clause::{self, *};
use sign_core::grammar::Clauses;
use sign_core::habit::rewards::Reward;
use sign_core::habit::{Earn, Gift, GivenRules, Rules};
use sign_core::number;
use sign_core::timeline::{MAX_GAP, Per, Unit};

use super::calendar::Calendar;
use super::call::{Call, whole_number};
use super::habit::{self, LedgerUse};
use crate::error::{Quoted, Result, error};
use crate::host::{Arg, require_distinct};

/// Every clause of `<rules>`.
pub const RULES: Clauses = RULES_BUT_GRACE.with(&[Grace]);
/// The rules other than `GRACE`. Most calls have none of them, and one test then skips all their parsers.
const RULES_BUT_GRACE: Clauses =
    Clauses::of(&[Rest, Skip, Excuse, Gap, Clause::Per, AtLeast, WeekStart, Ledger]).and(NEED_LEDGER);
/// The clauses that have no meaning without a ledger.
const NEED_LEDGER: Clauses = Clauses::of(&[Rebind, Clause::Earn, Refill, Rewards]);
/// The rules that need to know each day's date, and so can't be used with offsets.
pub const RULES_WITH_DATES: Clauses = Clauses::of(&[Rest, Excuse, Clause::Per, Ledger]);

/// The `<rules>` of one call.
pub struct StreakRules<'a> {
    /// The call's rules, together with those that it takes from its ledger.
    pub rules: &'a Rules,
    /// The key after `SKIP`.
    pub skip: Option<Arg<'a>>,
    /// How the call uses its ledger, if it has one and applies rules.
    pub ledger: Option<LedgerUse>,
}

const NO_RULES: &Rules = &Rules::NONE;
const ONLY_GRACE: &Rules = &Rules::none_but_grace(true);

impl<'a> StreakRules<'a> {
    pub(super) const NONE: Self = Self { rules: NO_RULES, skip: None, ledger: None };

    /// Parses the clauses, for a timeline whose days are given in `unit`. If the command ignores rules, the result is
    /// empty.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, unit: Unit) -> Result<Self> {
        if call.has_any(RULES_BUT_GRACE) || calendar.recalled.memory.is_some() {
            return Self::parse_all(call, calendar, unit);
        }
        Ok(Self { rules: if call.has(Grace) { ONLY_GRACE } else { NO_RULES }, ..Self::NONE })
    }

    fn parse_all(call: &Call<'a>, calendar: &Calendar<'a>, unit: Unit) -> Result<Self> {
        let (recalled, skip) = (calendar.recalled, call.arg(Skip));
        if let Some(clause) = call.parts.clauses.among(NEED_LEDGER).iter().next()
            && !call.has(Ledger)
            && (clause == Rebind || recalled.memory.is_none())
        {
            let keyword = clause.keyword();
            return Err(error!(
                "syntax error: {keyword} has no effect without LEDGER; add that, or leave it out"
            ));
        }
        let given = parse_given(call, recalled.habit().and_then(|habit| habit.rules.per()))?;
        skip.map_or(Ok(()), check_skip_name)?;
        if !recalled.role.applies_rules() {
            return Ok(Self::NONE);
        }
        if unit == Unit::Offsets {
            refuse_offsets(call)?;
        }
        let Some(memory) = &recalled.memory else {
            return Ok(Self { rules: call.keep(Rules::of(given)), skip, ledger: None });
        };
        check_ledger_clause(call)?;
        let (rules, ledger) = habit::merge(call, calendar, memory, given)?;
        Ok(Self { rules, skip, ledger: Some(ledger) })
    }

    /// The first day that is not over, if days can be frozen. They can if there is a ledger whose habit counts days, and
    /// the call asks by days too.
    pub fn freezes_until(&self) -> Option<Date> {
        let ledger = self.ledger.as_ref().filter(|ledger| ledger.is_own_unit && self.rules.goal.is_none());
        ledger.map(|ledger| ledger.today)
    }
}

fn check_ledger_clause(call: &Call) -> Result<()> {
    if call.has(Alone) {
        return Err(error!(
            "LEDGER is not supported with ALONE, as a freeze depends on the streak in earlier periods; drop ALONE"
        ));
    }
    if call.has(Skip) { require_distinct([call.arg(Ledger), call.arg(Skip)]) } else { Ok(()) }
}

/// Parses the rules that the call itself gives. `stored_per` is the interval of its ledger's goal, if there is one.
fn parse_given(call: &Call, stored_per: Option<Per>) -> Result<GivenRules> {
    let mut rest = call.value(Rest).map(Weekdays::parse).transpose()?;
    let excused = call.value(Excuse).map(DateList::parse).transpose()?;
    let gap = call.number(Gap, 0..=MAX_GAP.into())?.map(|gap| gap as u16);
    let per = parse_per(call, stored_per)?;
    let at_least = call.value(AtLeast).map(|text| parse_at_least(text, per)).transpose()?;
    if per.is_some() && rest.take().is_some_and(|rest| rest != Weekdays::NONE) {
        return Err(error!(
            "REST is not supported with PER; drop REST, and give ATLEAST the days that are needed"
        ));
    }
    let earn = call.pair(Clause::Earn).map(|(every, most)| parse_earn(every, most)).transpose()?;
    let refill = call.number(Refill, 0..=Gift::MAX_STOCK.into())?.map(|refill| refill as u16);
    let rewards = call.value(Rewards).map(Reward::parse_list).transpose()?;
    Ok(GivenRules {
        grace: call.has(Grace),
        rest,
        gap,
        per,
        at_least,
        excused,
        has_skip: call.has(Skip),
        earn,
        refill,
        rewards,
    })
}

fn parse_earn(every: Arg, most: Arg) -> Result<Earn> {
    let every = whole_number("the n of EARN", every, 0..=Earn::MAX_DAYS.into())? as u16;
    let most = whole_number("the most of EARN", most, 0..=Gift::MAX_STOCK.into())? as u16;
    if every == 0 && most > 0 {
        return Err(error!(
            "EARN takes the days for each freeze and then the highest stock, as in EARN 7 2; EARN 0 0 ends it"
        ));
    }
    Ok(Earn { every, most })
}

/// Refuses `SKIP SAT,SUN` or `SKIP 2026-03-01`. These would name a missing key, which excuses nothing, so the mistake
/// would go unnoticed.
fn check_skip_name(key: Arg) -> Result<()> {
    let (name, starts_with_digit) = (key.bytes(), key.bytes().first().is_some_and(u8::is_ascii_digit));
    let instead = if Weekdays::parse(name).is_ok_and(|days| days != Weekdays::NONE) {
        "weekdays to REST"
    } else if (starts_with_digit && DateList::parse(name).is_ok())
        || [&b"TODAY"[..], b"YESTERDAY"].iter().any(|day| name.eq_ignore_ascii_case(day))
    {
        "dates to EXCUSE"
    } else {
        return Ok(());
    };
    Err(error!(
        "SKIP takes the key of another timeline, not {}; give {instead}, or rename that key",
        Quoted(name)
    ))
}

fn refuse_offsets(call: &Call) -> Result<()> {
    match call.parts.clauses.among(RULES_WITH_DATES).iter().next() {
        Some(clause) => Err(error!(
            "{} needs dates; in place of a bit offset give 2026-12-25, TODAY, or @ and a Unix time",
            clause.keyword()
        )),
        None => Ok(()),
    }
}

/// Parses `PER` and `WEEKSTART`. What the call leaves out is taken from `stored`. The result is `None` for days.
fn parse_per(call: &Call, stored: Option<Per>) -> Result<Option<Per>> {
    let per = match call.value(Clause::Per) {
        None => stored,
        Some(word) if word.eq_ignore_ascii_case(b"DAY") => None,
        Some(word) if word.eq_ignore_ascii_case(b"MONTH") => Some(Per::Month),
        Some(word) if word.eq_ignore_ascii_case(b"WEEK") => {
            stored.filter(|&per| per != Per::Month).or(Some(Per::Week(Weekday::MONDAY)))
        }
        Some(word) => return Err(error!("PER takes DAY, WEEK or MONTH, not {}", Quoted(word))),
    };
    match (per, call.value(WeekStart)) {
        (_, None) => Ok(per),
        (Some(Per::Week(_)), Some(name)) => match Weekday::parse(name) {
            Some(first_day) => Ok(Some(Per::Week(first_day))),
            None => Err(error!("WEEKSTART takes one weekday, as in MON or SUN, not {}", Quoted(name))),
        },
        _ => Err(error!("syntax error: WEEKSTART has no effect without PER WEEK; add that, or leave it out")),
    }
}

fn parse_at_least(text: &[u8], per: Option<Per>) -> Result<u8> {
    let Some(per) = per else {
        return Err(error!(
            "syntax error: ATLEAST counts the days of a week or month; add PER WEEK or PER MONTH"
        ));
    };
    let days = number::within(text, per.possible_days()).map_err(|number::OutOfRange { text, range }| {
        let interval = if per == Per::Month { "MONTH" } else { "WEEK" };
        error!(
            "with PER {interval}, ATLEAST must be a number of days from 1 to {}, not {}",
            range.end(),
            Quoted(text)
        )
    })?;
    Ok(days as u8)
}
