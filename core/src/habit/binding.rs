//! Which timeline a ledger belongs to, and the clauses that say which day each of its bits stands for.

use std::iter::successors;

use super::fingerprint::Fingerprint;
use crate::Offset;
use crate::calendar::{Date, Period};
use crate::keys::{Layout, PeriodName};

/// `SINCE`, `BASE` and `LAYOUT`, each of which may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyClauses<'a> {
    /// `SINCE`.
    pub since: Option<Date>,
    /// `BASE`.
    pub base: Option<Offset>,
    /// `LAYOUT`.
    pub layout: Option<Layout<'a>>,
}

impl KeyClauses<'_> {
    /// Whether `SINCE` or `LAYOUT` is there. If not, the period is expected at the end of the name.
    pub fn has_since_or_layout(&self) -> bool {
        self.since.is_some() || self.layout.is_some()
    }

    /// A fingerprint that all the keys of the timeline `name` share, whatever their period.
    fn timeline(&self, name: &[u8]) -> Fingerprint {
        let period_name = match self.layout {
            _ if self.since.is_some() => None,
            Some(layout) => layout.read(name).ok(),
            None => PeriodName::from_suffix(name),
        };
        match period_name {
            Some(name) => Fingerprint::of(name.without_period()),
            None => Fingerprint::of(name.iter().copied()),
        }
    }
}

/// How a call's [`KeyClauses`] disagree with those of its ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict<'a> {
    /// The ledger has these clauses, and the call gives others.
    Stored(KeyClauses<'a>),
    /// The timeline has new keys, and it is not clear whether they count from bit 1 as the old ones did.
    UnknownBase,
}

/// The timeline that a ledger belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(crate) timeline: Fingerprint,
    pub(crate) since: Option<Date>,
    pub(crate) base: Option<Offset>,
    /// A pattern that [`Layout::parse`] accepts.
    pub(crate) layout: Option<Box<[u8]>>,
    /// Whether a check-in has shown that the missing clauses are meant to be missing. A gift needs none of them, so until
    /// then a call may add one.
    pub is_fixed: bool,
}

impl Binding {
    /// Binds a ledger to the timeline of the key `name`.
    pub fn new(name: &[u8], clauses: KeyClauses, is_fixed: bool) -> Self {
        let (KeyClauses { since, base, layout }, timeline) = (clauses, clauses.timeline(name));
        Self { timeline, since, base, layout: layout.map(|layout| layout.pattern().into()), is_fixed }
    }

    /// Binds a ledger to the key `name`, of which nothing says yet whether it has a period.
    pub fn to_whole_name(name: &[u8]) -> Self {
        Self {
            timeline: Fingerprint::of(name.iter().copied()),
            since: None,
            base: None,
            layout: None,
            is_fixed: false,
        }
    }

    /// The stored clauses.
    pub fn clauses(&self) -> KeyClauses<'_> {
        let layout = self.layout.as_deref().map(|pattern| Layout::parse(pattern).expect("it was validated"));
        KeyClauses { since: self.since, base: self.base, layout }
    }

    /// Whether the key `name` is one of this timeline's. `layout` is the call's `LAYOUT`.
    pub fn is_for(&self, name: &[u8], layout: Option<&[u8]>) -> bool {
        self.clauses().timeline(name) == self.timeline
            || (!self.is_fixed && self.is_whole_name_of(name, layout))
    }

    /// Whether the ledger was bound to the whole of `name`, or of its name in a recent period. A gift that came before the
    /// first check-in may not have said where the period is.
    fn is_whole_name_of(&self, name: &[u8], layout: Option<&[u8]>) -> bool {
        let is_bound_to = |name: &[u8]| Fingerprint::of(name.iter().copied()) == self.timeline;
        let mut earlier_names = layout
            .and_then(|pattern| Layout::parse(pattern).ok()?.read(name).ok())
            .into_iter()
            .flat_map(|name| {
                let before = |period: &Period| Some(period.around(period.first().previous()?));
                successors(Some(name.period), before).take(24).map(move |period| name.name_for(period))
            });
        is_bound_to(name) || earlier_names.any(|name| is_bound_to(&name))
    }

    /// The clauses for a call on this timeline's key `name`: those that it gives, and the stored ones that it leaves out.
    pub fn complete<'a>(
        &'a self,
        name: &[u8],
        given: KeyClauses<'a>,
    ) -> Result<KeyClauses<'a>, Conflict<'a>> {
        let stored = self.clauses();
        let both = KeyClauses {
            since: given.since.or(stored.since),
            base: given.base.or(stored.base),
            layout: given.layout.or(stored.layout),
        };
        if both == stored {
            return Ok(both);
        }
        let keeps_stored = stored.base.is_none_or(|base| both.base == Some(base))
            && (!stored.has_since_or_layout() || (both.since, both.layout) == (stored.since, stored.layout));
        // `BASE 0`, and a `LAYOUT` that finds the period at the end of the name, only spell out the defaults.
        let means_the_same = || {
            both.base.unwrap_or(Offset(0)) == stored.base.unwrap_or(Offset(0))
                && both.since == stored.since
                && both.timeline(name) == self.timeline
        };
        if keeps_stored && (!self.is_fixed || means_the_same()) {
            Ok(both)
        } else {
            Err(Conflict::Stored(stored))
        }
    }

    /// The clauses for a call with `REBIND` on the key `name`. A stored clause is kept only if it still fits, so that a
    /// renamed key needs no clause, and a key of another layout only its own. `ends_in_period` says whether the name
    /// evidently ends in a period, and not in a user's ID.
    pub fn rebind<'a>(
        &'a self,
        name: &[u8],
        given: KeyClauses<'a>,
        ends_in_period: bool,
    ) -> Result<KeyClauses<'a>, Conflict<'a>> {
        let stored = self.clauses();
        let is_same_key = stored.timeline(name) == self.timeline;
        let (since, layout) = match given.has_since_or_layout() {
            true => (given.since, given.layout),
            false => (
                stored.since.filter(|_| is_same_key || !ends_in_period),
                stored.layout.filter(|layout| layout.read(name).is_ok()),
            ),
        };
        let base = match stored.base {
            _ if given.base.is_some() => given.base,
            Some(Offset(1)) if !is_same_key && since.is_some() != stored.since.is_some() => None,
            Some(Offset(1)) if !is_same_key && (since.is_none() || since != stored.since) => {
                return Err(Conflict::UnknownBase);
            }
            base => base,
        };
        Ok(KeyClauses { since, base, layout })
    }
}
