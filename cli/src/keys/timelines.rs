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

/// What `--layout`, `--base`, `--pages` and `--since` say.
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
    /// What the name has for the `*`: a user, or a page's number.
    pub owner: Vec<u8>,
    /// The days that it is for.
    pub days: Days,
    /// None for a key for life.
    pub period: Option<Period>,
}

impl Timelines {
    /// None without `--layout`.
    pub fn of(options: &KeyOptions) -> Result<Option<Self>> {
        let Some(pattern) = options.layout.clone() else {
            return if options.pages { Err(usage!("--pages needs --layout")) } else { Ok(None) };
        };
        let template = Template::parse(pattern.as_bytes()).filter(Template::has_star);
        let storage = match (template.as_ref().map(Template::dated), options.since) {
            _ if options.pages && (options.since.is_some() || options.base == Some(1)) => {
                return Err(usage!("--pages goes with neither --since nor --base 1"));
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

    /// Whether they are history pages.
    pub fn are_pages(&self) -> bool {
        self.storage == Storage::Pages
    }

    /// Whether a key can have a bit that fits only the other base. A key for life has no last day, and pages have no base.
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

    /// The name of the key that has `user`'s `date`.
    pub fn name(&self, user: &User, date: Date) -> Vec<u8> {
        match self.storage {
            Storage::Pages => self.template.spell(Row::of(user.dense_id()).0.to_string().as_bytes(), date),
            _ => self.template.spell(&user.name, date),
        }
    }

    /// Each name that a key of `user` for some of `days` would have.
    pub fn names(&self, user: &User, days: Days) -> Vec<Vec<u8>> {
        let period_of = match self.template.dated() {
            Dated::ByYear => year_of,
            Dated::ByMonth => Period::month_of,
            _ => return vec![self.name(user, days.first)],
        };
        days.split_by(period_of).map(|period| self.name(user, period.first)).collect()
    }

    /// The further names that `user` would have for `days` if the month were padded the other way.
    pub fn names_padded_otherwise(&self, user: &User, days: Days) -> Vec<Vec<u8>> {
        let other = Self { pattern: String::new(), template: self.template.padded_otherwise(), ..*self };
        let pairs = other.names(user, days).into_iter().zip(self.names(user, days));
        pairs.filter_map(|(other, own)| (other != own).then_some(other)).collect()
    }

    /// Whether each name has the user, and nothing else, as its hash tag.
    pub fn has_user_as_tag(&self) -> bool {
        self.pattern.contains("{*}") && !self.are_pages()
    }

    /// `command key date`, with the clauses for `user`'s timeline.
    pub fn call(&self, command: &str, user: &User, date: Date) -> Cmd {
        let mut call = Cmd::with_capacity(7, 128);
        call.arg(command).arg(self.name(user, date)).arg(&date.iso());
        self.add_clauses(user, &mut call);
        call
    }

    /// The `<calendar>` clauses for `user`'s timeline, each as its keyword and its value.
    pub fn clauses(&self, user: &User) -> impl Iterator<Item = (&'static str, Cow<'_, str>)> + use<'_> {
        let period = match self.storage {
            Storage::KeyForLife { since } => ("SINCE", since.to_string().into()),
            _ => ("LAYOUT", self.pattern.as_str().into()),
        };
        let row = self.are_pages().then(|| ("ROW", Row::of(user.dense_id()).1.to_string().into()));
        [Some(period), row, self.base.map(|base| ("BASE", base.to_string().into()))].into_iter().flatten()
    }

    /// Adds those clauses to `call`.
    pub fn add_clauses(&self, user: &User, call: &mut Cmd) {
        self.clauses(user).for_each(|(keyword, value)| _ = call.arg(keyword).arg(&*value));
    }

    /// Whether `key` may be of another family, whose names only have one more part, as `sign:count:7:2026` has.
    pub fn is_doubtful(&self, key: &TimelineKey) -> bool {
        key.owner.contains(&b':') && !self.pattern.contains("{*}")
    }

    /// The timeline keys among `names`. A name that is ambiguous or doesn't fit the layout is skipped without a message.
    pub fn keys_among(&self, names: &[Vec<u8>]) -> Vec<TimelineKey> {
        names.iter().filter_map(|name| self.read(name).ok()?).collect()
    }

    /// Reads a key's name as the module would. None if it doesn't fit the layout.
    pub fn read(&self, name: &[u8]) -> Result<Option<TimelineKey>> {
        let period = match self.storage {
            Storage::KeyForLife { .. } => None,
            _ => match Layout::parse(self.pattern.as_bytes()).and_then(|layout| layout.read(name)) {
                Ok(read) => Some(read.period),
                Err(keys::Error::NoMatch(..)) => return Ok(None),
                Err(_) => bail!("--layout fits its name in more than one way"),
            },
        };
        let days = period.map_or(self.days(), Days::from);
        let Some(owner) = self.template.star_in(name, days.first) else { return Ok(None) };
        // `sign:*` fits the walls and the month keys beside the keys for life, and nothing in a value tells them apart.
        if period.is_none() && self.pattern.ends_with('*') && owner.contains(&b':') {
            bail!(
                "it has a further colon, so it may be no user's key; give --walls if it is a wall, or make --layout narrower"
            );
        }
        Ok(Some(TimelineKey { name: name.to_vec(), owner: owner.to_vec(), days, period }))
    }
}
