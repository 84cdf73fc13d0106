//! The names of the walls.

use std::collections::{BTreeSet, HashSet};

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

    /// Scans for the buckets that have a wall for any of `days`. A pattern without a `*` counts as one bucket.
    pub fn buckets(&self, days: Days, server: &mut Server, log: &Log) -> Result<Vec<Self>> {
        if !self.has_buckets() {
            return Ok(vec![self.clone()]);
        }
        let ends: HashSet<_> = days.iter().map(|date| self.template.around_star(date)).collect();
        let lengths: BTreeSet<_> = ends.iter().map(|(before, after)| (before.len(), after.len())).collect();
        let bucket_in = |name: &Vec<u8>| {
            lengths.iter().find_map(|&(before, after)| {
                let (before, rest) = name.split_at_checked(before)?;
                let (bucket, after) = rest.split_at(rest.len().checked_sub(after)?);
                ends.contains(&(before.to_vec(), after.to_vec())).then(|| bucket.to_vec())
            })
        };
        let (mut scan, mut buckets) = (Scan::start(server, self.template.glob(), log)?, BTreeSet::new());
        while let Some(names) = scan.next(server)? {
            buckets.extend(names.iter().filter_map(bucket_in));
        }
        Ok(buckets.into_iter().map(|bucket| Self { template: self.template.clone(), bucket }).collect())
    }
}
