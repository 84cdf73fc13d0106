//! Finds the keys that a report reads: every wall up to its last day, and those of `--seen`, `--among` and `--except`.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};
use redis::cmd;
use sign_core::Quoted;
use sign_core::calendar::Date;

use crate::dates::Days;
use crate::io::escape::quoted;
use crate::io::log::Log;
use crate::io::output::counted;
use crate::keys::Walls;
use crate::options::{ReportOptions, usage};
use crate::server::Server;

/// The name of a key.
pub type Name = Vec<u8>;

/// The keys of one bucket. No user is in two buckets, so their numbers add up.
pub struct Bucket {
    pub walls: Walls,
    /// The days that have a wall.
    pub dates: BTreeSet<Date>,
    pub seen: Vec<Name>,
    pub among: Vec<Name>,
    pub except: Vec<Name>,
}

impl Bucket {
    /// Finds the buckets that have a wall for a day up to `last`.
    pub fn all(
        walls: &Walls,
        last: Date,
        options: &ReportOptions,
        server: &mut Server,
        log: &Log,
    ) -> Result<Vec<Self>> {
        let mut keys = options.seen.iter().chain(&options.among).chain(&options.except);
        if let Some(key) = keys.find(|key| walls.has_buckets() && !key.contains('*')) {
            return Err(usage!(
                "each bucket has IDs of its own, so {} needs a * for the bucket, as --walls has",
                quoted(key)
            ));
        }
        let mut buckets = Vec::new();
        for (walls, dates) in walls.buckets(Days { last, ..Days::ALL }, server, log)? {
            require_distinct_names(&walls, &dates)?;
            let [seen, among, except] = [&options.seen, &options.among, &options.except]
                .map(|keys| keys.iter().map(|key| walls.key_in_bucket(key)).collect());
            buckets.push(Self { walls, dates, seen, among, except });
        }
        Ok(buckets)
    }

    /// Whether each wall of `--among` is one of the `existing` keys. Otherwise nobody in this bucket is in the segment.
    pub fn has_segment(&self, existing: &BTreeSet<Name>) -> bool {
        self.among.iter().all(|name| existing.contains(name))
    }
}

/// Refuses a wall whose name fits two dates. Taken as the earlier one too, it would leave nobody new on the later.
fn require_distinct_names(walls: &Walls, dates: &BTreeSet<Date>) -> Result<()> {
    let mut dates_by_name = HashMap::new();
    for &date in dates {
        if let Some(other) = dates_by_name.insert(walls.name(date), date) {
            bail!(
                "the wall {} may be that of {other} or {date}; rename the walls, with %m and %d",
                Quoted(&walls.name(date))
            );
        }
    }
    Ok(())
}

/// Whether the oldest wall of some bucket has a TTL. A user who may not ask is taken to have none.
pub fn do_walls_expire(buckets: &[Bucket], server: &mut Server) -> Result<bool> {
    let oldest = buckets.iter().filter_map(|bucket| Some(bucket.walls.name(*bucket.dates.first()?)));
    let ttls = server.pipeline::<i64>(oldest.map(|name| cmd("TTL").arg(name).take()))?;
    Ok(ttls.into_iter().flatten().any(|seconds| seconds >= 0))
}

/// The keys of `--seen`, `--among` and `--except` that exist. Refuses one that no bucket has, since it would be taken as
/// empty just because its name is wrong.
pub fn find_keys(
    buckets: &[Bucket],
    options: &ReportOptions,
    server: &mut Server,
    log: &Log,
) -> Result<BTreeSet<Name>> {
    let mut existing = BTreeSet::new();
    for (option, keys) in
        [("--seen", &options.seen), ("--among", &options.among), ("--except", &options.except)]
    {
        for key in keys {
            let names: Vec<_> = buckets.iter().map(|bucket| bucket.walls.key_in_bucket(key)).collect();
            let found = server.existing(names, Name::clone)?;
            match buckets.len() - found.len() {
                0 => {}
                lacking if lacking == buckets.len() => {
                    bail!("the wall {} of {option} doesn't exist; check its name", quoted(key))
                }
                lacking => log.warn(format_args!(
                    "the wall {} of {option} is missing in {}, and taken as empty there",
                    quoted(key),
                    counted(lacking as u64, "bucket")
                )),
            }
            existing.extend(found);
        }
    }
    Ok(existing)
}
