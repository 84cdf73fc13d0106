//! Which rules judge a claim. A grant records them, because without one the same streak would look broken, and be paid
//! again.

use sign_core::calendar::Weekdays;
use sign_core::formats::claim::Judges;
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::Rules;

use super::call::Call;
use super::timeline::TimelineRequest;
use crate::error::{Result, error};

/// The rules of one claim.
pub struct ClaimRules {
    /// The rules that a grant must record. Those that the habit has are covered by `LEDGER`.
    pub judges: Judges,
    /// The rules that the call or the habit has, even with a value that excuses nothing, such as `GAP 0`.
    present: Clauses,
    /// Whether the call relies on a habit that only gifts have stored, and which may therefore lack rules.
    relies_on_gifts: bool,
}

impl ClaimRules {
    pub fn of(call: &Call, request: &TimelineRequest) -> Self {
        let (rules, ledger) = (&request.rules.rules, request.rules.ledger.as_ref());
        let habit = request.memory.and_then(|memory| memory.habit.as_ref());
        let stored = habit.filter(|_| ledger.is_some_and(|ledger| ledger.is_own_unit));
        let stored = stored.map_or(const { &Rules::NONE }, |habit| &habit.rules);
        let excuses_days = [
            (Clause::Ledger, ledger.is_some(), false),
            (
                Clause::Rest,
                rules.rest.as_ref().is_some_and(|rest| rest.latest() != Weekdays::NONE),
                stored.rest.is_some(),
            ),
            (Clause::Gap, rules.gap.as_ref().is_some_and(|gap| gap.latest() > 0), stored.gap.is_some()),
            (Clause::Skip, rules.has_skip, stored.has_skip),
            (
                Clause::Excuse,
                call.has(Clause::Excuse) && !rules.excused.is_empty(),
                !stored.excused.is_empty(),
            ),
        ];
        let (mut judges, mut present) = (Clauses::NONE, call.parts.clauses);
        for (clause, judges_claim, is_stored) in excuses_days {
            if judges_claim && !is_stored {
                judges.insert(clause);
            }
            if judges_claim || is_stored {
                present.insert(clause);
            }
        }
        let relies_on_gifts = habit.is_some_and(|habit| {
            habit.latest_check_in.is_none() && habit.binding.clauses().has_since_or_layout()
        }) && !call.has(Clause::Since)
            && !call.has(Clause::Layout);
        Self { judges: Judges(judges), present, relies_on_gifts }
    }

    /// Refuses the claim if it lacks one of the rules that judged the `last` grant.
    pub fn require(&self, last: Judges) -> Result<()> {
        // A grant from before ledgers stored habits doesn't say which rules judged it.
        if self.relies_on_gifts && last == Judges::default() {
            return Err(error!(
                "no check-in has stored this habit yet, so a rule may be missing; give the habit's whole list of clauses"
            ));
        }
        let Some(missing) = last.0.iter().find(|&clause| !self.present.contains(clause)) else {
            return Ok(());
        };
        let way_to_drop = match missing {
            Clause::Rest => ", or REST NONE if the rule is dropped",
            Clause::Gap => ", or GAP 0 if the rule is dropped",
            Clause::Excuse => ", even with an empty list",
            _ => "",
        };
        let keyword = missing.keyword();
        Err(error!(
            "this reward was last granted with {keyword}, and without it the same streak could be paid again; give \
             {keyword}{way_to_drop}"
        ))
    }
}
