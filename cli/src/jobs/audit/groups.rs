//! Sorts keys by their shape, in memory that doesn't grow with their number.
//!
//! Two things split what belongs together, and are undone here. A user's name gives each user a shape of their own.
//! And chance makes a user's number look like a year, or a short bitmap look like text.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::shape::{Part, Shape, Spells, as_name, has_date, is_numeric, split};
use super::survey::Key;
use super::tally::Tally;
use crate::dates::latest_today;

/// With so many shapes, names are merged to make room.
const MOST_SHAPES: usize = 10_000;
/// Segments past this are not tried as names, which bounds the time that a long name takes.
const MOST_PLACES: usize = 16;
/// So many different words in one place are names, wherever that is.
const MANY_WORDS: usize = 20;
/// For each bitmap that doesn't look like text, so many more may.
const TEXTS_BY_CHANCE: u64 = 3;
/// Earlier numbers are more likely users than years.
const FIRST_YEAR: i64 = 1990;

/// The keys so far, as a tally for each shape.
pub struct Groups {
    tallies: HashMap<Shape, Tally>,
    years: RangeInclusive<i64>,
}

impl Groups {
    /// No keys yet.
    pub fn new() -> Self {
        Self { tallies: HashMap::new(), years: FIRST_YEAR..=latest_today().parts().0 + 1 }
    }

    /// Fails if the names have too many shapes to tell of.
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
                "the names have thousands of shapes; give a glob, such as 'sign:*'"
            );
        }
        Ok(())
    }

    /// The shapes whose keys hold no text.
    pub fn bitmaps(mut self) -> impl Iterator<Item = (Shape, Tally)> {
        self.merge_chance_likenesses();
        self.merge_names();
        self.merge_chance_likenesses();
        self.tallies.into_iter().filter(|(shape, _)| !shape.is_text)
    }

    fn insert(&mut self, shape: Shape, tally: Tally) {
        match self.tallies.entry(shape) {
            Entry::Occupied(mut known) => known.get_mut().merge(tally),
            Entry::Vacant(new) => _ = new.insert(tally),
        }
    }

    /// Merges shapes that differ in one segment, if they are many, or if nothing else in them can be the user.
    fn merge_names(&mut self) {
        let places = 0..self.tallies.keys().map(|shape| shape.segments.len()).max().unwrap_or(0);
        let mut places: Vec<_> = places.take(MOST_PLACES).rev().collect();
        // In `app:skip:ann` the user is the word that has more others beside it.
        places.sort_by_cached_key(|&place| Reverse(self.families(place).values().map(Vec::len).max()));
        for place in places {
            for (family, members) in self.families(place) {
                let lacks_user =
                    |member: &Shape| !is_told_apart_elsewhere(member, &self.tallies[member], place);
                let is_user = place > 0 && members.len() > 1 && members.iter().all(lacks_user);
                if is_user || members.len() >= MANY_WORDS {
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

    /// The shapes that would become one if their segment at `place` were a name.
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

    /// Merges each shape into a likelier one that covers it.
    fn merge_chance_likenesses(&mut self) {
        let mut groups: Vec<_> = self.tallies.drain().collect();
        groups.sort_by_cached_key(|(shape, tally)| {
            let has_two_dates = shape.segments.iter().filter(|segment| has_date(segment)).count() > 1;
            (shape.is_text, has_two_dates, Reverse(tally.keys), shape.clone())
        });
        let mut kept: Vec<(Shape, Tally)> = Vec::new();
        for (shape, tally) in groups {
            // Much text is no chance. It covers nothing either, as a bitmap among it may be the one that is sparse.
            let takes_in = |(other, its): &&mut (Shape, Tally)| {
                !other.is_text
                    && covers(other, &shape)
                    && (!shape.is_text || tally.keys <= TEXTS_BY_CHANCE * its.keys)
            };
            match kept.iter_mut().find(takes_in) {
                Some((_, likelier)) => likelier.merge(tally),
                None => kept.push((shape, tally)),
            }
        }
        self.tallies.extend(kept);
    }
}

/// Whether some segment other than the one at `place` is a user, or a wall's day.
fn is_told_apart_elsewhere(shape: &Shape, tally: &Tally, place: usize) -> bool {
    let mut follows_year = false;
    let mut segments = shape.segments.iter().zip(&tally.numbers).enumerate().filter(|(at, _)| *at != place);
    segments.any(|(_, (segment, numbers))| {
        let mut numbers = numbers.iter();
        segment.iter().any(|part| {
            let Part::Number(spells) = *part else { return *part == Part::Name };
            let numbers = numbers.next().expect("each number is tallied");
            let is_month = std::mem::replace(&mut follows_year, spells == Spells::Year) && numbers.most <= 12;
            spells == Spells::Date
                || (spells == Spells::Nothing && !is_month && (numbers.vary() || is_numeric(segment)))
        })
    })
}

/// Whether the keys of `other` could be of `shape`, and only look different.
fn covers(shape: &Shape, other: &Shape) -> bool {
    let part_covers = |(ours, theirs): (&Part, &Part)| {
        ours == theirs || matches!((ours, theirs), (Part::Number(Spells::Nothing), Part::Number(_)))
    };
    let segment_covers = |(ours, theirs): (&Vec<Part>, &Vec<Part>)| {
        *ours == as_name(theirs) || (ours.len() == theirs.len() && ours.iter().zip(theirs).all(part_covers))
    };
    (shape.separator, shape.segments.len()) == (other.separator, other.segments.len())
        && shape.segments.iter().zip(&other.segments).all(segment_covers)
}
