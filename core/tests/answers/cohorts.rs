//! Questions about many walls, beside a model that looks at one user at a time.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sign_core::UserId;
use sign_core::bits::Backend;
use sign_core::cohort::{Answer, Pass, Question, Who};

use crate::seeded;

/// A wall by its recipe, so that a failure shrinks, and prints short.
#[derive(Clone, Copy, Debug)]
struct Wall {
    bytes: usize,
    /// How many users in 16 are on it.
    in_16: u8,
    seed: u64,
}

impl Wall {
    fn value(self) -> Vec<u8> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        (0..self.bytes)
            .map(|_| (0..8).fold(0, |byte, _| byte << 1 | u8::from(rng.u8(..16) < self.in_16)))
            .collect()
    }
}

/// A few walls of several tiles, or many short ones. Lengths differ, and densities are alike or mixed.
fn walls() -> impl Strategy<Value = Vec<Wall>> {
    let size = select(vec![(5, 9000), (12, 700), (40, 140), (300, 9)]);
    let densities = select(vec![0..=16u8, 0..=1, 1..=3, 8..=8, 14..=16]);
    (size, densities).prop_flat_map(|((most, longest), in_16): ((usize, usize), _)| {
        let bytes = prop_oneof![Just(longest), 0..=longest];
        vec(
            (bytes, in_16, any::<u64>()).prop_map(|(bytes, in_16, seed)| Wall { bytes, in_16, seed }),
            1..=most,
        )
    })
}

/// For each user, whether they are on each wall.
fn attendance(walls: &[Vec<u8>]) -> Vec<Vec<bool>> {
    let is_on =
        |wall: &Vec<u8>, user: usize| wall.get(user / 8).is_some_and(|byte| byte >> (7 - user % 8) & 1 == 1);
    let users = walls.iter().map(Vec::len).max().unwrap() * 8;
    (0..users).map(|user| walls.iter().map(|wall| is_on(wall, user)).collect()).collect()
}

fn qualifies(days: &[bool], who: Who) -> bool {
    match who {
        Who::AtLeast(least) => days.iter().filter(|&&on| on).count() >= least,
        Who::Run(length) => days.split(|on| !on).any(|run| run.len() >= length),
    }
}

/// A copy of the answer: its numbers, and where the next page starts. With `pausing` the pass stops at every tile.
fn ask(walls: &[Vec<u8>], question: Question, backend: Backend, pausing: bool) -> (Vec<u64>, Option<UserId>) {
    let walls: Vec<_> = walls.iter().map(Vec::as_slice).collect();
    let mut pass = Pass::new(question, walls.iter().map(|wall| wall.len()).collect());
    loop {
        match pass.advance(&walls, backend, &|| pausing) {
            None => assert!(pausing, "a pass that is not told to pause must end"),
            Some(Answer::Count(users)) => return (vec![users], None),
            Some(Answer::Retention(counts)) => return (counts.into(), None),
            Some(Answer::Members { ids, next }) => return (ids.iter().map(|id| id.0).collect(), next),
        }
    }
}

fn list_members(walls: &[Vec<u8>], who: Who, most: usize, backend: Backend, pausing: bool) -> Vec<u64> {
    let (mut members, mut cursor) = (Vec::new(), Some(UserId(0)));
    while let Some(from) = cursor {
        let (ids, next) = ask(walls, Question::Members { who, from, most }, backend, pausing);
        assert!(ids.len() <= most && next.is_none_or(|next| next > from));
        members.extend(ids);
        cursor = next;
    }
    members
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn counts_and_pages_of_members(
        walls in walls(),
        days in any::<Index>(),
        page in 50..3000usize,
        pausing in any::<bool>(),
    ) {
        let walls: Vec<_> = walls.into_iter().map(Wall::value).collect();
        let (attendance, all) = (attendance(&walls), walls.len());
        let (days, few) = (1 + days.index(all), 1 + days.index(all.min(8)));
        for who in [1, days, all].map(Who::AtLeast).into_iter().chain([few, days].map(Who::Run)) {
            let users = (0..).zip(&attendance).filter(|(_, days)| qualifies(days, who));
            let expected: Vec<u64> = users.map(|(user, _)| user).collect();
            for backend in Backend::available() {
                let count = ask(&walls, Question::Count(who), backend, pausing).0;
                prop_assert_eq!(count, [expected.len() as u64], "{:?} on {}", who, backend.name());
                let members = list_members(&walls, who, page, backend, pausing);
                prop_assert!(members == expected, "{:?} on {}", who, backend.name());
            }
        }
    }

    #[test]
    fn retention(walls in walls(), rolling in any::<bool>(), pausing in any::<bool>()) {
        let walls: Vec<_> = walls.into_iter().map(Wall::value).collect();
        let attendance = attendance(&walls);
        let is_retained = |days: &[bool], wall: usize| {
            if rolling { !days[..=wall].contains(&false) } else { days[0] && days[wall] }
        };
        let retained = |wall| attendance.iter().filter(|days| is_retained(days, wall)).count() as u64;
        let expected: Vec<_> = (0..walls.len()).map(retained).collect();
        for backend in Backend::available() {
            prop_assert_eq!(&ask(&walls, Question::Retention { rolling }, backend, pausing).0, &expected);
        }
    }
}

#[test]
fn a_page_reads_only_so_much_and_says_where_to_go_on() {
    let mut wall = vec![0; 9 << 20];
    wall[(9 << 20) - 1] = 1;
    let (walls, who) = ([wall.clone(), wall], Who::AtLeast(2));
    for backend in Backend::available() {
        let first_page = ask(&walls, Question::Members { who, from: UserId(0), most: 10 }, backend, false);
        assert_eq!(first_page, (Vec::new(), Some(UserId(8 * (8 << 20)))));
        assert_eq!(list_members(&walls, who, 10, backend, false), [8 * (9 << 20) - 1]);
    }
}

#[test]
fn a_pass_reads_no_further_than_a_user_can_qualify() {
    let bytes_left = |question| Pass::new(question, vec![20, 9000, 300]).bytes_left();
    assert_eq!([1, 2, 3].map(|days| bytes_left(Question::Count(Who::AtLeast(days)))), [9000, 300, 20]);
    assert_eq!(bytes_left(Question::Retention { rolling: false }), 20);
}
