//! The names of the timelines, and the clauses that tell the module how to read them.

use std::borrow::Cow;

use anyhow::{Result, bail};
use redis::Cmd;
use sign_core::calendar::{Date, Period};
use sign_core::formats::history_page::Row;
use sign_core::keys::{self, Dated, Layout, Template};

use super::user::User;
use crate::dates::{Days, year_of};
use crate::options::{KeyOptions, usage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    KeyPerPeriod,
    Pages,
    KeyForLife { since: Date },
}

/// How the timelines are named and stored, according to `--layout`, `--base`, `--pages` and `--since`.
pub struct Timelines {
    pattern: String,
    template: Template,
    storage: Storage,
    /// The value of `--base`, if it was given. Only then is the `BASE` clause sent.
    base: Option<u64>,
}

/// A key whose name fits the layout.
pub struct TimelineKey {
    pub name: Vec<u8>,
    /// The part of the name that matches the layout's `*`: a user's name, or a page's number.
    pub owner: Vec<u8>,
    /// The days that the key covers.
    pub days: Days,
    /// The key's year or month. It is `None` for a key for life, which holds all of a user's days.
    pub period: Option<Period>,
}

impl Timelines {
    /// Checks the options. Returns `None` if `--layout` is not given.
    pub fn of(options: &KeyOptions) -> Result<Option<Self>> {
        let Some(pattern) = options.layout.clone() else {
            return if options.pages { Err(usage!("--pages needs --layout")) } else { Ok(None) };
        };
        let template = Template::parse(pattern.as_bytes()).filter(Template::has_star);
        let storage = match (template.as_ref().map(Template::dated), options.since) {
            _ if options.pages && (options.since.is_some() || options.base == Some(1)) => {
                return Err(usage!("--pages can't be combined with --since or --base 1"));
            }
            _ if pattern.len() > Layout::MAX_BYTES => {
                return Err(usage!("--layout may have {} bytes at most", Layout::MAX_BYTES));
            }
            (Some(Dated::ByYear | Dated::ByMonth), None) if options.pages => Storage::Pages,
            (Some(Dated::ByYear | Dated::ByMonth), None) => Storage::KeyPerPeriod,
            (Some(Dated::Not), Some(since)) => Storage::KeyForLife { since },
            (_, Some(_)) => {
                return Err(usage!("with --since, --layout needs one * and no period, as in 'sign:{{*}}'"));
            }
            _ => {
                return Err(usage!(
                    "--layout needs one * for the user, one %Y, and at most one %m or %-m, as in 'sign:{{*}}:%Y'; \
                     for keys without a period, give --since"
                ));
            }
        };
        Ok(template.map(|template| Self { pattern, template, storage, base: options.base }))
    }

    /// Whether the timelines are history pages.
    pub fn are_pages(&self) -> bool {
        self.storage == Storage::Pages
    }

    /// Whether a key's bits can contradict the base. Pages have no base. A key for life has no last day, so it can
    /// contradict only base 1, by having bit 0.
    pub fn can_show_wrong_base(&self) -> bool {
        self.storage == Storage::KeyPerPeriod || self.base == Some(1)
    }

    /// The offset of a key's first day.
    pub fn base(&self) -> u64 {
        self.base.unwrap_or(0)
    }

    /// The days that these timelines can hold.
    pub fn days(&self) -> Days {
        match self.storage {
            Storage::KeyForLife { since } => Days { first: since, ..Days::ALL },
            _ => Days::ALL,
        }
    }

    /// A pattern for `SCAN` that matches every timeline.
    pub fn glob(&self) -> Vec<u8> {
        self.template.glob()
    }

    /// The name of the key that holds `date` for `user`.
    pub fn name(&self, user: &User, date: Date) -> Vec<u8> {
        match self.storage {
            Storage::Pages => self.template.name_for(Row::of(user.dense_id()).0.to_string().as_bytes(), date),
            _ => self.template.name_for(&user.name, date),
        }
    }

    /// The names of all the keys that could hold any of `days` for `user`.
    pub fn names(&self, user: &User, days: Days) -> Vec<Vec<u8>> {
        let period_of = match self.template.dated() {
            Dated::ByYear => year_of,
            Dated::ByMonth => Period::month_of,
            _ => return vec![self.name(user, days.first)],
        };
        days.split_by(period_of).map(|period| self.name(user, period.first)).collect()
    }

    /// The names that `user` would have for `days` if the layout had `%-m` for `%m`, or the reverse. Names that both
    /// layouts give are left out.
    pub fn names_with_other_padding(&self, user: &User, days: Days) -> Vec<Vec<u8>> {
        let other = Self { pattern: String::new(), template: self.template.padded_otherwise(), ..*self };
        let pairs = other.names(user, days).into_iter().zip(self.names(user, days));
        pairs.filter_map(|(other, own)| (other != own).then_some(other)).collect()
    }

    /// Whether the hash tag of each timeline is exactly the user's name.
    pub fn has_user_as_tag(&self) -> bool {
        self.pattern.contains("{*}") && !self.are_pages()
    }

    /// Builds the call `command key date`, followed by the clauses for `user`'s timeline.
    pub fn call(&self, command: &str, user: &User, date: Date) -> Cmd {
        let mut call = Cmd::with_capacity(7, 128);
        call.arg(command).arg(self.name(user, date)).arg(&date.iso());
        self.add_clauses(user, &mut call);
        call
    }

    /// The clauses that tell the module how `user`'s timeline is stored, each as its keyword and its value: `LAYOUT` or
    /// `SINCE`, and perhaps `ROW` and `BASE`.
    pub fn clauses(&self, user: &User) -> impl Iterator<Item = (&'static str, Cow<'_, str>)> + use<'_> {
        let period = match self.storage {
            Storage::KeyForLife { since } => ("SINCE", since.to_string().into()),
            _ => ("LAYOUT", self.pattern.as_str().into()),
        };
        let row = self.are_pages().then(|| ("ROW", Row::of(user.dense_id()).1.to_string().into()));
        [Some(period), row, self.base.map(|base| ("BASE", base.to_string().into()))].into_iter().flatten()
    }

    /// Appends the [clauses](Self::clauses) for `user`'s timeline to `call`.
    pub fn add_clauses(&self, user: &User, call: &mut Cmd) {
        self.clauses(user).for_each(|(keyword, value)| _ = call.arg(keyword).arg(&*value));
    }

    /// Whether `key` may match the layout only by accident, because its user contains a colon. For example,
    /// `sign:count:7:2026` matches `sign:*:%Y` with the user `count:7`.
    pub fn may_match_by_accident(&self, key: &TimelineKey) -> bool {
        key.owner.contains(&b':') && !self.pattern.contains("{*}")
    }

    /// The timeline keys among `names`. A name that is ambiguous or doesn't fit the layout is skipped without a message.
    pub fn keys_among(&self, names: &[Vec<u8>]) -> Vec<TimelineKey> {
        names.iter().filter_map(|name| self.read(name).ok()?).collect()
    }

    /// Parses a key's name as the module would. Returns `None` if the name doesn't match the layout, and an error if it
    /// is ambiguous.
    pub fn read(&self, name: &[u8]) -> Result<Option<TimelineKey>> {
        let period = match self.storage {
            Storage::KeyForLife { .. } => None,
            _ => match Layout::parse(self.pattern.as_bytes()).and_then(|layout| layout.read(name)) {
                Ok(read) => Some(read.period),
                Err(keys::Error::NoMatch(..)) => return Ok(None),
                Err(_) => bail!(
                    "its name matches --layout in more than one way, so its user and period are ambiguous"
                ),
            },
        };
        let days = period.map_or(self.days(), Days::from);
        let Some(owner) = self.template.star_in(name, days.first) else { return Ok(None) };
        // A layout such as `sign:*` also matches walls and month keys, and their values look just like a key for life.
        if period.is_none() && self.pattern.ends_with('*') && owner.contains(&b':') {
            bail!(
                "the part that matches * contains a colon, so it may not be a user's timeline; give --walls if it is \
                 a wall, or make --layout more specific"
            );
        }
        Ok(Some(TimelineKey { name: name.to_vec(), owner: owner.to_vec(), days, period }))
    }
}
