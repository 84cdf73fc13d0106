//! The keys that a question about runs reads: the timeline's own key, its `SKIP` key, and the other periods of both.

use sign_core::timeline::{self, KeyDays, OtherKeys, Span};

use super::backup::{Backup, Holds};
use super::timeline::{TimelineKey, check_value};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Key, Keyspace, Kind, Text};

/// The core's timeline, over the keys of a server.
pub type Timeline<'a> = timeline::Timeline<'a, OtherPeriods<'a>>;

/// Opens the keys of a timeline's other periods.
pub struct OtherPeriods<'a> {
    keyspace: &'a Keyspace<'a>,
    /// A further check for each of them.
    check: Option<fn(&Key) -> Result<()>>,
}

impl OtherKeys for OtherPeriods<'_> {
    type Error = Error;

    fn read(
        &self,
        name: &[u8],
        visit: impl FnOnce(&[u8], &dyn Fn() -> Option<i64>) -> Result<()>,
    ) -> Result<()> {
        let name = Text::new(name);
        let key = self.keyspace.open_undeclared(name.arg(), Kind::String)?;
        self.check.map_or(Ok(()), |check| check(&key))?;
        key.value().map_or(Ok(()), |value| visit(value, &|| key.expiry()))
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
    /// The key that the call names.
    pub own: &'a TimelineKey<'a, 'a>,
    skip: Option<SkipKey<'a>>,
    other_periods: OtherPeriods<'a>,
}

struct SkipKey<'a> {
    key: Key<'a, 'a>,
    days: KeyDays<'a>,
    backup: Backup<'a>,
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
        Ok(Self { own, skip, other_periods: OtherPeriods { keyspace: own.keyspace, check: None } })
    }

    /// Runs `check` on the open keys, and later on each key of another period that is read.
    pub fn check_each_key(&mut self, check: fn(&Key) -> Result<()>) -> Result<()> {
        self.other_periods.check = Some(check);
        self.keys().try_for_each(check)
    }

    /// The later of the times at which the timeline's key and the `SKIP` key expire, in Unix milliseconds.
    pub fn last_expiry(&self) -> Option<i64> {
        self.keys().filter_map(Key::expiry).max()
    }

    fn keys(&self) -> impl Iterator<Item = &Key<'a, 'a>> {
        std::iter::once(&self.own.key).chain(self.skip.as_ref().map(|skip| &skip.key))
    }

    /// The core's [`Timeline`] for these keys, which answers the questions. It opens other periods as it needs them. It
    /// has no frozen days until a `Ledger` gives it some.
    #[inline(always)]
    pub fn timeline(&self) -> Timeline<'_> {
        let TimelineKey { key, days, backup, request, .. } = self.own;
        let skip = self.skip.as_ref().map(|SkipKey { key, days, backup }| backup.stored_days(key, days));
        Timeline {
            signed: backup.stored_days(key, days),
            excuses: request.rules.rules.excuses(skip),
            rules: request.rules.rules.for_runs(),
            other_keys: &self.other_periods,
            backend: request.backend,
        }
    }
}

fn open_skip_key<'a>(own: &TimelineKey<'a, 'a>, name: Arg<'a>, may_leave: bool) -> Result<SkipKey<'a>> {
    let days = own.request.scheme.skip_key_days(name.bytes(), own.key.name(), &own.days)?;
    if may_leave || days.needs_other_periods(own.days.span()) {
        check_hash_tag(own.keyspace, &days)?;
    }
    let key = own.keyspace.open_undeclared(name, Kind::String)?;
    check_value(&days, &key)?;
    let backup = Backup::of(own.request.memory, Holds::SkippedDays, &key, &days);
    Ok(SkipKey { key, days, backup })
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
