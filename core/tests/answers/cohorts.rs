//! Compares cohort queries with a model that looks at one user at a time.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use sign_core::UserId;
use sign_core::bits::Backend;
use sign_core::cohort::{Answer, Cohort, Input, Inputs, Measure, Pass, Question, Retained, Size, Walls, Who};
use sign_core::formats::packed_wall::{self, ContainerNumber, Shape};
use sign_model::walls::{Attendance, Wall, as_packed, as_string, random_groups, random_walls};

use crate::seeded;

/// Walls of both kinds, as a server would hold them.
#[derive(Default)]
struct Stored {
    strings: BTreeMap<usize, Vec<u8>>,
    hashes: BTreeMap<usize, BTreeMap<String, Vec<u8>>>,
    lookups: Cell<usize>,
}

impl Stored {
    fn add(&mut self, wall: &Wall, is_packed: bool) -> Input {
        let index = self.strings.len() + self.hashes.len();
        if is_packed {
            self.hashes.insert(index, as_packed(wall));
            let ranges = wall.last().map_or(0, |id| id / 65_536 + 1) as usize;
            return Input {
                index,
                size: Size::Packed(Shape { ranges, containers: self.hashes[&index].len() - 1 }),
            };
        }
        let mut bytes = as_string(wall);
        let size = Size::Bytes(bytes.len());
        // Bytes that are appended to a String during a pass must not be read.
        bytes.extend([0xff; 100]);
        self.strings.insert(index, bytes);
        Input { index, size }
    }
}

impl Walls for Stored {
    type Container = Vec<u8>;

    fn bitmap(&self, index: usize) -> &[u8] {
        &self.strings[&index]
    }

    fn container(&self, index: usize, number: ContainerNumber) -> Option<Vec<u8>> {
        self.lookups.set(self.lookups.get() + 1);
        self.hashes[&index].get(&number.0.to_string()).cloned()
    }

    /// Every third wall is not listed, as if it were dense.
    fn list_containers(&self, index: usize) -> Result<Option<Vec<ContainerNumber>>, packed_wall::Error> {
        let fields = self.hashes[&index].keys();
        let mut numbers: Vec<_> =
            fields.filter_map(|field| field.parse().ok()).map(ContainerNumber).collect();
        numbers.sort();
        Ok((index % 3 < 2).then_some(numbers))
    }
}

fn day_by_day(walls: &[Input]) -> Inputs {
    Inputs { days: walls.iter().map(|&wall| vec![wall]).collect(), among: vec![], except: vec![] }
}

/// Runs queries on a fixed set of walls.
struct Asker {
    stored: Stored,
    inputs: Inputs,
    backend: Backend,
    /// Whether the pass pauses after every step.
    pauses: bool,
}

impl Asker {
    fn of(walls: &[Wall], is_packed: bool) -> Self {
        let mut stored = Stored::default();
        let inputs = day_by_day(&walls.iter().map(|wall| stored.add(wall, is_packed)).collect::<Vec<_>>());
        Self { stored, inputs, backend: Backend::best(), pauses: false }
    }

    fn ask(&self, question: Question) -> Answer {
        let mut pass = Pass::new(question, self.inputs.clone());
        loop {
            match pass.advance(&self.stored, self.backend, &|| self.pauses).unwrap() {
                None => assert!(self.pauses, "a pass that is not told to pause must end"),
                Some(answer) => return answer,
            }
        }
    }

    fn members(&self, who: Who, most: usize) -> Vec<u64> {
        let (mut members, mut cursor) = (Vec::new(), Some(UserId(0)));
        while let Some(from) = cursor {
            let Answer::Members { ids, next } = self.ask(Question::Members { who, from, most }) else {
                panic!()
            };
            assert!(ids.len() <= most && next.is_none_or(|next| next > from));
            members.extend(ids.iter().map(|id| id.0));
            cursor = next;
        }
        members
    }

    #[track_caller]
    fn assert_finds(&self, who: Who, expected: &Wall) {
        let asked = format!("{who:?} on {}", self.backend.name());
        assert_eq!(self.ask(Question::Count(who)), Answer::Count(expected.len() as u64), "{asked}");
        assert!(self.members(who, expected.len() / 3 + 1).iter().eq(expected), "{asked}");
        let [for_string, for_hash] = [(); 2].map(|()| match self.ask(Question::Audience(who)) {
            Answer::Audience(audience) => audience,
            other => panic!("{other:?}"),
        });
        assert_eq!(for_hash.users(), expected.len() as u64, "{asked}");
        let mut fields = as_packed(expected);
        fields.remove("sign:wall");
        let containers = for_hash.into_containers().map(|(number, value)| (number.0.to_string(), value));
        assert!(containers.collect::<BTreeMap<_, _>>() == fields, "{asked}");
        if expected.last() < Some(&(1 << 24)) {
            assert!(
                for_string.into_string_pieces().collect::<Vec<_>>().concat() == as_string(expected),
                "{asked}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_question_on_every_mix_of_walls(
        count in prop_oneof![4 => 1..=9usize, 3 => 1..=40usize, 1 => 1..=300usize],
        among in prop_oneof![Just(0), 0..=5usize],
        except in prop_oneof![Just(0), 0..=5usize],
        repeats in prop_oneof![7 => Just(1), 1 => 200..=900usize],
        packed_in_2 in 0..=2u8,
        pauses in any::<bool>(),
        seed in any::<u64>(),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut walls, groups) = (random_walls(&mut rng, count + among + except), random_groups(&mut rng, count));
        // Thin out the `EXCEPT` walls. If they were as dense as the others, they would often exclude every user.
        walls[count + among..].iter_mut().for_each(|wall| wall.retain(|_| rng.u8(..8) == 0));
        let model = Attendance::of(&walls[..count], &groups, &walls[count..][..among], &walls[count + among..]);

        let mut stored = Stored::default();
        let mut all = walls.iter().map(|wall| stored.add(wall, rng.u8(..2) < packed_in_2));
        let mut next = |walls: usize| all.by_ref().take(walls).collect::<Vec<_>>();
        let mut inputs = Inputs { days: groups.iter().map(|&size| next(size)).collect(), among: next(among), except: next(except) };
        // Repeating walls changes no answer, but with thousands of them the tiles are shorter.
        inputs.except = inputs.except.repeat(repeats);
        let mut asker = Asker { stored, inputs, backend: Backend::PORTABLE, pauses };

        let (days, (number, run)) = (groups.len(), model.of_someone(&mut rng));
        let (lower, higher, any) = (rng.usize(1..=number), rng.usize(number..=days), rng.usize(1..=days));
        let mut cases = Vec::from([1, number, any, days].map(|least| (Who::AtLeast(least), model.between(least, days))));
        cases.extend([run, any].map(|length| (Who::Run(length), model.with_run(length))));
        cases.extend([(lower, higher), (number, number)].map(|(a, b)| (Who::Between(a, b), model.between(a, b))));
        let mut lists = vec![(Question::Lifecycle, Answer::Rows(model.lifecycle()))];
        for (retained, kind) in [(Retained::OnTheDay, ""), (Retained::Rolling, "ROLLING"), (Retained::Unbounded, "UNBOUNDED")] {
            lists.push((Question::Retention(retained), Answer::Counts(model.retention(kind))));
            let cohort = if rng.bool() { Cohort::New } else { Cohort::Active };
            if days <= 100 {
                lists.push((Question::Table(retained, cohort), Answer::Rows(model.table(kind, cohort == Cohort::New))));
            }
        }
        for (measure, by) in [(Measure::Days, "DAYS"), (Measure::Streak, "STREAK"), (Measure::StreakWithGrace, "STREAK GRACE")] {
            lists.push((Question::Histogram(measure), Answer::Counts(model.histogram(by))));
        }
        for lengths in [vec![1], vec![any], vec![lower, days.min(7), 1, days.min(3)]] {
            lists.push((Question::Actives(lengths.clone()), Answer::Rows(model.actives(&lengths))));
        }
        for backend in Backend::available() {
            asker.backend = backend;
            cases.iter().for_each(|(who, expected)| asker.assert_finds(*who, expected));
            for (question, expected) in &lists {
                prop_assert_eq!(&asker.ask(question.clone()), expected, "{:?} on {}", question, backend.name());
            }
        }
    }
}

#[test]
fn a_table_can_pause_after_each_row_of_a_tile() {
    let asker = Asker::of(&[Wall::from([1, 2]), Wall::from([2, 3]), Wall::from([1, 3])], false);
    let mut pass = Pass::new(Question::Table(Retained::OnTheDay, Cohort::New), asker.inputs.clone());
    let steps = [(); 4].map(|()| pass.advance(&asker.stored, asker.backend, &|| true).unwrap());
    assert_eq!(steps, [None, None, None, Some(Answer::Rows(vec![vec![2, 1, 1], vec![1, 1], vec![0]]))]);
}

#[test]
fn a_page_reads_only_so_much_and_says_where_to_go_on() {
    let (last, who) = (8 * (9 << 20) - 1, Who::AtLeast(2));
    let asker = Asker::of(&vec![Wall::from([last]); 2], false);
    let first_page = asker.ask(Question::Members { who, from: UserId(0), most: 10 });
    assert_eq!(first_page, Answer::Members { ids: Vec::new(), next: Some(UserId(8 * (8 << 20))) });
    assert_eq!(asker.members(who, 10), [last]);
}

#[test]
fn a_page_that_ends_inside_a_tile_lists_nobody_twice() {
    let first_of_next_page = 8 * ((16 << 20) / 3);
    let wall: Wall = (first_of_next_page - 600..first_of_next_page + 600).collect();
    for is_packed in [false, true] {
        assert!(Asker::of(&vec![wall.clone(); 3], is_packed).members(Who::AtLeast(3), 5000).iter().eq(&wall));
    }
}

#[test]
fn a_pass_reads_no_further_than_a_user_can_count() {
    let walls = [20, 9000, 300].map(|bytes| Input { index: 0, size: Size::Bytes(bytes) });
    let of_each = |question| Pass::new(question, day_by_day(&walls)).bytes_left() / 3;
    assert_eq!([1, 2, 3].map(|days| of_each(Question::Count(Who::AtLeast(days)))), [9000, 300, 20]);
    assert_eq!(of_each(Question::Retention(Retained::OnTheDay)), 20);
    let scoped = Inputs { among: vec![walls[2]], ..day_by_day(&walls[1..2]) };
    assert_eq!(Pass::new(Question::Histogram(Measure::Days), scoped).bytes_left(), 2 * 300);
}

#[test]
fn the_highest_id_is_found_with_one_look_for_each_container() {
    let wall = Wall::from([0, u32::MAX.into()]);
    let asker = Asker::of(&[wall.clone(), wall.clone()], true);
    assert_eq!(asker.ask(Question::Histogram(Measure::Days)), Answer::Counts(vec![0, 2]));
    assert_eq!(asker.stored.lookups.get(), 4);
    let page = asker.ask(Question::Members { who: Who::AtLeast(2), from: UserId(1), most: 10 });
    assert_eq!(page, Answer::Members { ids: vec![UserId(u32::MAX.into())], next: None });
    asker.assert_finds(Who::AtLeast(2), &wall);
}
