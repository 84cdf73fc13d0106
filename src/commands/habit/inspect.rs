//! `SIGN.INSPECT` for a ledger: the stored habit, as the clauses that a call would give.

use sign_core::habit::{Earn, Habit, KeyClauses, Rules};
use sign_core::timeline::Per;

use crate::error::Result;
use crate::host::{Key, Kind, Reply};
use crate::request::{Call, parse_row};
use crate::store::ledger::Ledger;

/// `SIGN.INSPECT ledger [ROW n]`. The list is empty if no habit is stored.
pub fn inspect_ledger(call: &Call, hash: Key) -> Result<Reply> {
    let row = parse_row(call)?;
    let (ledger, habit) = Ledger::read(hash, row)?;
    if row.is_none() && !ledger.has_fields() {
        return Err(Kind::String
            .not_held_by(ledger.hash().name())
            .with_advice("nor is it a packed wall or one user's ledger; for a page's ledger, give ROW"));
    }
    Ok(Reply::Array(habit.as_deref().into_iter().flat_map(words_of).map(Reply::Bytes).collect()))
}

/// The habit's clauses, with the latest value of each rule. `SKIP` comes last, and lacks its key, which isn't stored.
fn words_of(habit: &Habit) -> Vec<Vec<u8>> {
    let KeyClauses { since, base, layout } = habit.binding.clauses();
    let Rules { grace, rest, gap, goal, excused, has_skip, is_unit_fixed: _, supply, rewards } = &habit.rules;
    let (per, week_start) = match goal {
        Some((Per::Week(first_day), _)) => (Some("WEEK"), Some(first_day)),
        Some((Per::Month, _)) => (Some("MONTH"), None),
        None => (None, None),
    };
    let earn = supply.as_ref().map(|supply| supply.earn.latest()).filter(|&earn| earn != Earn::NOTHING);
    let refill = supply.as_ref().map(|supply| supply.refill.latest()).filter(|&refill| refill > 0);
    let flag = |keyword: &str, is_set: bool| if is_set { vec![keyword.into()] } else { Vec::new() };
    [
        clause("SINCE", since.map(text)),
        clause("LAYOUT", layout.map(|layout| layout.pattern().into())),
        clause("BASE", base.map(text)),
        clause("TZ", habit.travels.zone.as_deref().map(Vec::from)),
        clause("DAYSTART", habit.day_start.map(text)),
        flag("GRACE", *grace),
        clause("REST", rest.as_ref().map(|rest| text(rest.latest()))),
        clause("GAP", gap.as_ref().map(|gap| text(gap.latest()))),
        clause("PER", per.map(text)),
        clause("ATLEAST", goal.as_ref().map(|(_, days)| text(days.latest()))),
        clause("WEEKSTART", week_start.map(text)),
        clause("EXCUSE", (!excused.is_empty()).then(|| text(excused))),
        earn.map_or(Vec::new(), |earn| vec!["EARN".into(), text(earn.every), text(earn.most)]),
        clause("REFILL", refill.map(text)),
        clause("REWARDS", rewards.as_deref().map(list)),
        flag("SKIP", *has_skip),
    ]
    .concat()
}

fn clause(keyword: &str, value: Option<Vec<u8>>) -> Vec<Vec<u8>> {
    value.map_or(Vec::new(), |value| vec![keyword.into(), value])
}

fn list(items: &[impl ToString]) -> Vec<u8> {
    items.iter().map(|item| item.to_string().into_bytes()).collect::<Vec<_>>().join(&b',')
}

fn text(value: impl ToString) -> Vec<u8> {
    value.to_string().into()
}
