//! The names of the walls.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use redis::Cmd;
use sign_core::calendar::Date;
use sign_core::keys::{Dated, Template};

use super::user::User;
use crate::dates::Days;
use crate::io::log::Log;
use crate::options::{IdLimit, usage};
use crate::server::{Scan, Server};

/// The pattern of `--walls`, or the walls of one bucket of it. A *bucket* is a share of the users that has walls of its
/// own, so that a cluster can spread them over its nodes.
#[derive(Clone)]
pub struct Walls {
    template: Template,
    /// The bucket's name, which replaces the pattern's `*`.
    bucket: Vec<u8>,
}

impl Walls {
    /// Checks the pattern of `--walls`.
    pub fn parse(pattern: &str) -> Result<Self> {
        let template =
            Template::parse(pattern.as_bytes()).filter(|template| template.dated() == Dated::ByDay);
        let template = template
            .ok_or_else(|| usage!("--walls needs one each of %Y, %m and %d, as in sign:all:%Y%m%d"))?;
        Ok(Self { template, bucket: Vec::new() })
    }

    /// The usage error for a missing `--walls`.
    pub fn not_given() -> anyhow::Error {
        usage!("give --walls, such as sign:all:%Y%m%d")
    }

    /// Whether the pattern has a `*`.
    pub fn has_buckets(&self) -> bool {
        self.template.has_star()
    }

    /// The name of the wall for `date`.
    pub fn name(&self, date: Date) -> Vec<u8> {
        self.template.name_for(&self.bucket, date)
    }

    /// The names that the walls of `days` would have if the pattern had `%-m` and `%-d` for `%m` and `%d`, or the
    /// reverse. Names that both patterns give are left out.
    pub fn names_with_other_padding(&self, days: Days) -> Vec<Vec<u8>> {
        let (other, own) = (self.template.padded_otherwise(), days.iter().map(|date| self.name(date)));
        let own: HashSet<_> = own.collect();
        days.iter()
            .map(|date| other.name_for(&self.bucket, date))
            .filter(|name| !own.contains(name))
            .collect()
    }

    /// Whether `name` differs from a wall's name only in its digits.
    pub fn may_have(&self, name: &[u8]) -> bool {
        let is_not_digit = |byte: &&u8| !byte.is_ascii_digit();
        self.name(Date::MIN).iter().filter(is_not_digit).eq(name.iter().filter(is_not_digit))
    }

    /// Builds the call `command wall id`, for `user` and the wall of `date`.
    pub fn call(&self, command: &str, user: &User, date: Date) -> Cmd {
        let mut call = Cmd::with_capacity(5, 96);
        call.arg(command).arg(self.name(date)).arg(user.dense_id().0);
        call
    }

    /// Builds the call that puts `user` on the wall of `date`. IDs come in any order, and the guard could refuse one
    /// that is far past the wall's end, so the call gives `--max-id` as its `WATERMARK`.
    pub fn call_to_add(&self, user: &User, date: Date, limit: IdLimit) -> Cmd {
        self.call("SIGN.ADD", user, date).arg("WATERMARK").arg(limit.max_id).take()
    }

    /// The dates among `days` whose wall exists.
    pub fn existing(&self, days: Days, server: &mut Server) -> Result<Vec<Date>> {
        server.existing(days.iter().collect(), |&date| self.name(date))
    }

    /// The name of this bucket's key of another kind. A `*` in `pattern` stands for the bucket, if there are buckets.
    pub fn key_in_bucket(&self, pattern: &str) -> Vec<u8> {
        match pattern.split_once('*').filter(|_| self.has_buckets()) {
            Some((before, after)) => [before.as_bytes(), &self.bucket, after.as_bytes()].concat(),
            None => pattern.into(),
        }
    }

    /// Scans for the buckets that have a wall for any of `days`, and gives each with the dates of those walls. A pattern
    /// without a `*` counts as one bucket, and needs no scan.
    pub fn buckets(&self, days: Days, server: &mut Server, log: &Log) -> Result<Vec<(Self, BTreeSet<Date>)>> {
        if !self.has_buckets() {
            return Ok(vec![(self.clone(), self.existing(days, server)?.into_iter().collect())]);
        }
        // Without padding, two dates can have the same text: 2025111 is January 11 and November 1.
        let mut dates_by_ends = HashMap::<_, Vec<_>>::new();
        days.iter()
            .for_each(|date| dates_by_ends.entry(self.template.around_star(date)).or_default().push(date));
        let lengths: BTreeSet<_> =
            dates_by_ends.keys().map(|(before, after)| (before.len(), after.len())).collect();
        let bucket_and_dates = |name: &Vec<u8>| {
            lengths.iter().find_map(|&(before, after)| {
                let (before, rest) = name.split_at_checked(before)?;
                let (bucket, after) = rest.split_at(rest.len().checked_sub(after)?);
                Some((bucket.to_vec(), dates_by_ends.get(&(before.to_vec(), after.to_vec()))?))
            })
        };
        let mut scan = Scan::start(server, self.template.glob(), log)?;
        let mut buckets = BTreeMap::<_, BTreeSet<_>>::new();
        while let Some(names) = scan.next(server)? {
            for (bucket, dates) in names.iter().filter_map(bucket_and_dates) {
                buckets.entry(bucket).or_default().extend(dates);
            }
        }
        Ok(buckets
            .into_iter()
            .map(|(bucket, dates)| (Self { template: self.template.clone(), bucket }, dates))
            .collect())
    }
}
