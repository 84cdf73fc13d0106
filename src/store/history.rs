//! The keys that a question about runs reads: the timeline's own key, its `SKIP` key, and the other periods of both.

use sign_core::formats::ledger::Freezes;
use sign_core::timeline::{self, Excuses, KeyDays, OtherKeys, Span, StoredDays, Timeline};

use super::timeline::{TimelineKey, check_value};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Key, Keyspace, Kind, Text};

impl OtherKeys for Keyspace<'_> {
    type Error = Error;

    fn read(&self, name: &[u8], visit: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        let name = Text::new(name);
        let key = self.open_undeclared(name.arg(), Kind::String)?;
        key.value().map_or(Ok(()), visit)
    }

    fn error(error: timeline::Error) -> Error {
        error.into()
    }
}

/// Which days a command may need to read. This decides whether it may need other periods' keys.
#[derive(Clone, Copy)]
pub enum Reads {
    /// Any day, since a streak may go back through every period.
    AnyDay,
    /// Only the days of this span.
    Within(Span),
}

/// A timeline's open key, together with its `SKIP` key.
pub struct History<'a> {
    own: &'a TimelineKey<'a, 'a>,
    skip: Option<(Key<'a, 'a>, KeyDays<'a>)>,
}

impl<'a> History<'a> {
    /// Opens the request's `SKIP` key, if it has one. In a cluster, also checks that other periods would be in the same
    /// slot.
    #[inline(always)]
    pub fn open(own: &'a TimelineKey<'a, 'a>, reads: Reads) -> Result<Self> {
        let may_leave = match reads {
            Reads::AnyDay => true,
            // Whether a freeze is spent depends on the days before the range.
            Reads::Within(span) => own.request.rules.ledger.is_some() || own.days.needs_other_periods(span),
        };
        if may_leave {
            check_hash_tag(own.keyspace, &own.days)?;
        }
        let skip = own.request.rules.skip.map(|name| open_skip_key(own, name, may_leave)).transpose()?;
        Ok(Self { own, skip })
    }

    /// The core's [`Timeline`] for these keys, which answers the questions. It opens other periods as it needs them. It
    /// has no freezes until a `Ledger` gives it some.
    pub fn timeline(&self) -> Timeline<'_, Keyspace<'a>> {
        let TimelineKey { key, days, request, keyspace } = self.own;
        let skip = self.skip.as_ref().map(|(key, days)| StoredDays::new(days, key.value()));
        Timeline {
            signed: StoredDays::new(days, key.value()),
            excuses: Excuses {
                grace: request.rules.grace,
                rest: request.rules.rest,
                dates: &request.rules.excused_dates,
                skip,
                freezes: Freezes::NONE,
            },
            rules: request.rules.runs,
            other_keys: keyspace,
            backend: request.backend,
        }
    }
}

fn open_skip_key<'a>(
    own: &TimelineKey<'a, 'a>,
    name: Arg<'a>,
    may_leave: bool,
) -> Result<(Key<'a, 'a>, KeyDays<'a>)> {
    let days = own.request.scheme.skip_key_days(name.bytes(), own.key.name(), &own.days)?;
    if may_leave || days.needs_other_periods(own.days.span()) {
        check_hash_tag(own.keyspace, &days)?;
    }
    let key = own.keyspace.open_undeclared(name, Kind::String)?;
    check_value(&days, &key)?;
    Ok((key, days))
}

/// In a cluster, refuses a name whose other periods would be in other hash slots. This is checked on every call, so
/// that the mistake shows in development, and not first when a streak crosses into a new month.
pub fn check_hash_tag(keyspace: &Keyspace, days: &KeyDays) -> Result<()> {
    match days.name_of_other_periods() {
        Some(name) if keyspace.lock().in_cluster() && !name.periods_share_a_slot() => Err(error!(
            CROSSSLOT,
            "this call may need other periods of {}, so the name needs a hash tag that leaves the period out, \
             as in sign:{{1001}}:2026; or give ALONE",
            Quoted(name.name)
        )),
        _ => Ok(()),
    }
}
