//! `<rules>`: the clauses that excuse missed days, and those that make runs count weeks or months.

use sign_core::calendar::{Date, DateList, Weekday, Weekdays};
use sign_core::grammar::Clause::{self, *};
use sign_core::grammar::Clauses;
use sign_core::number;
use sign_core::timeline::{Goal, MAX_GAP, Per, RunRules, Unit};

use super::call::Call;
use super::clock::CallClock;
use crate::error::{Quoted, Result, error};
use crate::host::{Arg, require_distinct};

/// Every clause of `<rules>`.
pub const RULES: Clauses = FURTHER_RULES.with(&[Grace, Rest, Skip]);
/// The rules other than `GRACE`, `REST` and `SKIP`. Most calls have none of them, and one test then skips all their
/// parsers.
const FURTHER_RULES: Clauses = Clauses::of(&[Excuse, Gap, Clause::Per, AtLeast, WeekStart, Ledger]);
/// The rules that need to know each day's date, and so can't be used with offsets.
pub const RULES_WITH_DATES: Clauses = Clauses::of(&[Rest, Excuse, Clause::Per, Ledger]);

/// Whether `<rules>` affect a command. Every timeline command accepts them, so that an application can append one list
/// of clauses to all its calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleUse {
    /// The rules affect the answer, as in `SIGN.STREAK`.
    Applied,
    /// The rules are checked for mistakes and then ignored, as in `SIGN.ADD`.
    Ignored,
}

/// `LEDGER`.
#[derive(Clone, Copy)]
pub struct LedgerClause<'a> {
    /// The name of the ledger's Hash.
    pub key: Arg<'a>,
    /// Today's date by the call's clock. Only earlier days are over, so only they can use up freezes.
    pub today: Date,
}

/// The `<rules>` of one call.
pub struct StreakRules<'a> {
    /// `GRACE`.
    pub grace: bool,
    /// `REST`.
    pub rest: Weekdays,
    /// The key after `SKIP`.
    pub skip: Option<Arg<'a>>,
    /// `EXCUSE`.
    pub excused_dates: DateList,
    /// `GAP`, and `PER` with its `ATLEAST` and `WEEKSTART`.
    pub runs: RunRules,
    /// `LEDGER`.
    pub ledger: Option<LedgerClause<'a>>,
}

impl<'a> StreakRules<'a> {
    pub(super) const NONE: Self = Self {
        grace: false,
        rest: Weekdays::NONE,
        skip: None,
        excused_dates: DateList::EMPTY,
        runs: RunRules::PLAIN,
        ledger: None,
    };

    /// Parses the clauses, for a timeline whose days are given in `unit`. If the command ignores rules, the result is
    /// empty.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, clock: &CallClock, rule_use: RuleUse, unit: Unit) -> Result<Self> {
        if rule_use == RuleUse::Ignored {
            return if call.has_any(RULES) { check(call).map(|()| Self::NONE) } else { Ok(Self::NONE) };
        }
        let (grace, rest, skip) = (call.has(Grace), parse_rest(call)?, call.arg(Skip));
        skip.map_or(Ok(()), check_skip_name)?;
        if unit == Unit::Offsets {
            refuse_offsets(call)?;
        }
        if !call.has_any(FURTHER_RULES) {
            return Ok(Self { grace, rest, skip, ..Self::NONE });
        }
        let (excused_dates, runs) = parse_further_rules(call)?;
        let ledger = call.arg(Ledger).map(|key| parse_ledger(call, clock, key)).transpose()?;
        Ok(Self { grace, rest, skip, excused_dates, runs, ledger })
    }

    /// Whether days can be frozen. With `PER` a ledger keeps only make-ups.
    pub fn use_freezes(&self) -> bool {
        self.ledger.is_some() && self.runs.goal.is_none()
    }
}

fn parse_ledger<'a>(call: &Call<'a>, clock: &CallClock, key: Arg<'a>) -> Result<LedgerClause<'a>> {
    if call.has(Alone) {
        return Err(error!(
            "LEDGER is not supported with ALONE, as a freeze depends on the streak in earlier periods; drop ALONE"
        ));
    }
    if call.has(Skip) {
        require_distinct([Some(key), call.arg(Skip)])?;
    }
    Ok(LedgerClause { key, today: clock.today()? })
}

fn check(call: &Call) -> Result<()> {
    parse_rest(call)?;
    call.arg(Skip).map_or(Ok(()), check_skip_name)?;
    parse_further_rules(call).map(|_| ())
}

fn parse_rest(call: &Call) -> Result<Weekdays> {
    Ok(call.value(Rest).map_or(Ok(Weekdays::NONE), Weekdays::parse)?)
}

/// Refuses `SKIP SAT,SUN` or `SKIP 2026-03-01`. These would name a missing key, which excuses nothing, so the mistake
/// would go unnoticed.
fn check_skip_name(key: Arg) -> Result<()> {
    let (name, starts_with_digit) = (key.bytes(), key.bytes().first().is_some_and(u8::is_ascii_digit));
    let instead = if Weekdays::parse(name).is_ok() {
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

fn parse_further_rules(call: &Call) -> Result<(DateList, RunRules)> {
    let excused_dates = call.value(Excuse).map_or(Ok(DateList::EMPTY), DateList::parse)?;
    let gap = call.number(Gap, 0..=MAX_GAP.into())?.unwrap_or(0) as u16;
    Ok((excused_dates, RunRules { goal: parse_goal(call)?, gap }))
}

fn refuse_offsets(call: &Call) -> Result<()> {
    match call.parts.clauses.among(RULES_WITH_DATES).iter().next() {
        Some(clause) => {
            Err(error!("{} needs dates; give dates, or TODAY, in place of offsets", clause.keyword()))
        }
        None => Ok(()),
    }
}

fn parse_goal(call: &Call) -> Result<Option<Goal>> {
    let per = call.value(Clause::Per).map(|word| parse_per(word, call.value(WeekStart))).transpose()?;
    if call.has(WeekStart) && !matches!(per, Some(Per::Week(_))) {
        return Err(error!(
            "syntax error: WEEKSTART has no effect without PER WEEK; add that, or leave it out"
        ));
    }
    let Some(per) = per else {
        return match call.has(AtLeast) {
            true => Err(error!(
                "syntax error: ATLEAST counts the days of a week or month; add PER WEEK or PER MONTH"
            )),
            false => Ok(None),
        };
    };
    if call.has(Rest) {
        return Err(error!(
            "REST is not supported with PER; drop REST, and give ATLEAST the days that are needed"
        ));
    }
    let days = call.value(AtLeast).map_or(Ok(1), |text| number::within(text, per.possible_days()));
    let days = days.map_err(|number::OutOfRange { text, range }| {
        let interval = if per == Per::Month { "MONTH" } else { "WEEK" };
        error!(
            "with PER {interval}, ATLEAST must be a number of days from 1 to {}, not {}",
            range.end(),
            Quoted(text)
        )
    })?;
    Ok(Some(Goal::new(per, days)))
}

fn parse_per(word: &[u8], week_start: Option<&[u8]>) -> Result<Per> {
    if word.eq_ignore_ascii_case(b"MONTH") {
        return Ok(Per::Month);
    }
    if !word.eq_ignore_ascii_case(b"WEEK") {
        return Err(error!(
            "PER takes WEEK or MONTH, not {}; for a streak of days leave it out",
            Quoted(word)
        ));
    }
    let Some(name) = week_start else { return Ok(Per::Week(Weekday::MONDAY)) };
    let weekday = Weekday::parse(name).map(Per::Week);
    weekday.ok_or_else(|| error!("WEEKSTART takes one weekday, as in MON or SUN, not {}", Quoted(name)))
}
