//! Groups keys by their shape, in memory that doesn't grow with the number of keys.
//!
//! Keys that belong together can get different shapes in two ways, and such shapes are merged here. If users have
//! names, each user's keys get a shape of their own. And by chance, a user's number can look like a year, or a short
//! bitmap like text.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::shape::{LooksLike, Part, Shape, as_name, has_date, is_numeric, split};
use super::survey::Key;
use super::tally::Tally;
use crate::dates::latest_today;

/// When there are more shapes than this, those that differ only in a user's name are merged to make room.
const MOST_SHAPES: usize = 10_000;
/// Only this many segments of a key's name are tried as the user's name, which bounds the time that a long name takes.
const MOST_PLACES: usize = 16;
/// If this many shapes differ only in one segment, that segment is taken for a user's name, wherever it is.
const MANY_NAMES: usize = 20;
/// Keys that look like text are merged into a shape of bitmaps if there are at most this many for each bitmap.
const TEXTS_BY_CHANCE: u64 = 3;
/// The earliest year that is recognised in a name. A lower number is more likely a user.
const FIRST_YEAR: i64 = 1990;

/// The keys that have been added so far, as a tally for each shape.
pub struct Groups {
    tallies: HashMap<Shape, Tally>,
    years: RangeInclusive<i64>,
}

impl Groups {
    pub fn new() -> Self {
        Self { tallies: HashMap::new(), years: FIRST_YEAR..=latest_today().parts().0 + 1 }
    }

    /// Adds `key` to the tally of its shape. Fails if the names have too many shapes to report.
    pub fn add(&mut self, key: Key) -> Result<()> {
        let (shape, numbers) = split(&key.name, key.is_text, &self.years);
        self.insert(shape, Tally::of(key, numbers));
        if self.tallies.len() > MOST_SHAPES {
            self.merge_names();
            if self.tallies.len() > MOST_SHAPES / 2 {
                self.tallies.retain(|shape, _| !shape.is_text);
            }
            ensure!(
                self.tallies.len() <= MOST_SHAPES / 2,
                "the key names follow thousands of different patterns; limit the audit with a glob, such as 'sign:*'"
            );
        }
        Ok(())
    }

    /// Does the final merging, and returns the shapes whose keys are not text.
    pub fn bitmaps(mut self) -> impl Iterator<Item = (Shape, Tally)> {
        self.merge_lookalikes();
        self.merge_names();
        self.merge_lookalikes();
        self.tallies.into_iter().filter(|(shape, _)| !shape.is_text)
    }

    fn insert(&mut self, shape: Shape, tally: Tally) {
        match self.tallies.entry(shape) {
            Entry::Occupied(mut known) => known.get_mut().merge(tally),
            Entry::Vacant(new) => _ = new.insert(tally),
        }
    }

    /// Merges shapes that differ only in one segment, which is then taken for a user's name. That needs either many
    /// such shapes, or no other segment that could be the user.
    fn merge_names(&mut self) {
        let places = 0..self.tallies.keys().map(|shape| shape.segments.len()).max().unwrap_or(0);
        let mut places: Vec<_> = places.take(MOST_PLACES).rev().collect();
        // Try the segment with the most different values first. In `app:skip:ann`, that is the user and not `skip`.
        places.sort_by_cached_key(|&place| Reverse(self.families(place).values().map(Vec::len).max()));
        for place in places {
            for (family, members) in self.families(place) {
                let lacks_user =
                    |member: &Shape| !has_user_or_date_elsewhere(member, &self.tallies[member], place);
                let is_user = place > 0 && members.len() > 1 && members.iter().all(lacks_user);
                if is_user || members.len() >= MANY_NAMES {
                    let tallies: Vec<_> =
                        members.iter().filter_map(|member| self.tallies.remove(member)).collect();
                    for mut tally in tallies {
                        tally.numbers[place].clear();
                        self.insert(family.clone(), tally);
                    }
                }
            }
        }
    }

    /// Groups the shapes that would be equal if their segment at `place` were a user's name. Each key of the map is the
    /// merged shape.
    fn families(&self, place: usize) -> HashMap<Shape, Vec<Shape>> {
        let mut families: HashMap<_, Vec<_>> = HashMap::new();
        let may_be_name = |segment: &Vec<Part>| !(is_numeric(segment) && has_date(segment));
        for shape in self.tallies.keys().filter(|shape| shape.segments.get(place).is_some_and(may_be_name)) {
            let mut family = shape.clone();
            family.segments[place] = as_name(&shape.segments[place]);
            families.entry(family).or_default().push(shape.clone());
        }
        families
    }

    /// Merges each shape into a more likely one that [`covers`] it. For example, the user in `sign:2024:202503` only
    /// looks like a year, so that key joins the shape of `sign:7:202503`.
    fn merge_lookalikes(&mut self) {
        let mut groups: Vec<_> = self.tallies.drain().collect();
        groups.sort_by_cached_key(|(shape, tally)| {
            let has_two_dates = shape.segments.iter().filter(|segment| has_date(segment)).count() > 1;
            (shape.is_text, has_two_dates, Reverse(tally.keys), shape.clone())
        });
        let mut kept: Vec<(Shape, Tally)> = Vec::new();
        for (shape, tally) in groups {
            // Many keys that look like text really are text, and stay apart. A shape of text never absorbs another
            // shape either, since that could hide a sparse bitmap.
            let absorbs = |(other, its): &&mut (Shape, Tally)| {
                !other.is_text
                    && covers(other, &shape)
                    && (!shape.is_text || tally.keys <= TEXTS_BY_CHANCE * its.keys)
            };
            match kept.iter_mut().find(absorbs) {
                Some((_, likelier)) => likelier.merge(tally),
                None => kept.push((shape, tally)),
            }
        }
        self.tallies.extend(kept);
    }
}

/// Whether a segment other than the one at `place` seems to be a user, or the date of a wall.
fn has_user_or_date_elsewhere(shape: &Shape, tally: &Tally, place: usize) -> bool {
    let mut follows_year = false;
    let mut segments = shape.segments.iter().zip(&tally.numbers).enumerate().filter(|(at, _)| *at != place);
    segments.any(|(_, (segment, numbers))| {
        let mut numbers = numbers.iter();
        segment.iter().any(|part| {
            let Part::Number(looks_like) = *part else { return *part == Part::Name };
            let numbers = numbers.next().expect("each number is tallied");
            let is_month =
                std::mem::replace(&mut follows_year, looks_like == LooksLike::Year) && numbers.most <= 12;
            looks_like == LooksLike::Date
                || (looks_like == LooksLike::Other && !is_month && (numbers.vary() || is_numeric(segment)))
        })
    })
}

/// Whether the keys of `other` could belong to `shape`. They could if `other` differs only by having a date where
/// `shape` has any number, or fixed text where `shape` has a user's name.
fn covers(shape: &Shape, other: &Shape) -> bool {
    let part_covers = |(ours, theirs): (&Part, &Part)| {
        ours == theirs || matches!((ours, theirs), (Part::Number(LooksLike::Other), Part::Number(_)))
    };
    let segment_covers = |(ours, theirs): (&Vec<Part>, &Vec<Part>)| {
        *ours == as_name(theirs) || (ours.len() == theirs.len() && ours.iter().zip(theirs).all(part_covers))
    };
    (shape.separator, shape.segments.len()) == (other.separator, other.segments.len())
        && shape.segments.iter().zip(&other.segments).all(segment_covers)
}
