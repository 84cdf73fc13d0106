//! Questions about many walls, answered one user at a time, and the two ways to store a wall.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

/// The IDs that are on one wall.
pub type Wall = BTreeSet<u64>;

/// The wall as a String, which ends at the byte of its highest ID.
pub fn as_string(wall: &Wall) -> Vec<u8> {
    let mut bytes = vec![0; wall.last().map_or(0, |id| id / 8 + 1) as usize];
    wall.iter().for_each(|id| bytes[(id / 8) as usize] |= 128 >> (id % 8));
    bytes
}

/// The wall as the fields of a Hash.
pub fn as_packed(wall: &Wall) -> BTreeMap<String, Vec<u8>> {
    let mut containers = BTreeMap::<u64, Vec<u64>>::new();
    wall.iter().for_each(|id| containers.entry(id / 65_536).or_default().push(id % 65_536));
    let value = |ids: Vec<u64>| {
        if ids.len() < 4096 {
            return ids.iter().flat_map(|id| [(id % 256) as u8, (id / 256) as u8]).collect();
        }
        let mut bytes = as_string(&ids.into_iter().collect());
        bytes.resize(8192, 0);
        bytes
    };
    let marker = format!("packed:1:{}", wall.last().map_or(0, |id| id / 65_536 + 1));
    let fields = containers.into_iter().map(|(number, ids)| (number.to_string(), value(ids)));
    fields.chain([("sign:wall".into(), marker.into())]).collect()
}

/// Random walls over one set of users, so that they overlap. Their lengths differ, and their densities are alike or mixed.
/// Some lack whole containers, or have one of 4,095 or 4,096 users, which is where a container's encoding changes.
pub fn random_walls(rng: &mut Rng, count: usize) -> Vec<Wall> {
    let size = (120_000 / count as u64).min(rng.choice([1, 8, 512, 600, 5000, 20_000, 70_000]).unwrap());
    let crowd: Wall = match rng.u8(..4) {
        0 => (0..size).collect(),
        1 => (0..size).map(|user| (65_536 + user).saturating_sub(size / 2)).collect(),
        2 => (0..size).map(|_| rng.u64(..3 * 65_536)).collect(),
        _ => (0..size)
            .map(|_| rng.u64(..12) * 65_536 + rng.choice([0, 65_000]).unwrap() + rng.u64(..536))
            .collect(),
    };
    let densities = rng.choice([0..=16, 0..=1, 1..=3, 8..=8, 14..=16, 16..=16]).unwrap();
    let odd_one_in = rng.choice([3, 12, 1000]).unwrap();
    let wall = |_| {
        let in_16 = rng.u8(densities.clone());
        let mut wall: Wall = crowd.iter().copied().filter(|_| rng.u8(..16) < in_16).collect();
        let someone = *rng.choice(&crowd).unwrap();
        match (rng.usize(..odd_one_in) == 0).then(|| rng.u8(..4)) {
            Some(0) => wall.retain(|&id| id < someone),
            Some(1) => wall.retain(|id| id / 65_536 != someone / 65_536),
            Some(2) if count < 40 => {
                wall.retain(|&id| id >= 65_536);
                wall.extend((0..rng.u64(4095..=4096)).map(|user| user * 3));
            }
            Some(_) => wall.clear(),
            None => {}
        }
        wall
    };
    (0..count).map(wall).collect()
}

/// Random sizes of groups that add up to `walls`: all 1, all alike, or mixed.
pub fn random_groups(rng: &mut Rng, walls: usize) -> Vec<usize> {
    let size =
        rng.choice((1..=walls).filter(|&size| walls.is_multiple_of(size)).collect::<Vec<_>>()).unwrap();
    match rng.u8(..4) {
        0 | 1 => vec![1; walls],
        2 => vec![size; walls / size],
        _ => {
            let mut sizes = Vec::new();
            while let left @ 1.. = walls - sizes.iter().sum::<usize>() {
                sizes.push(rng.usize(1..=left.min(9)));
            }
            sizes
        }
    }
}

/// For each user who is in scope, the days on which they came.
pub struct Attendance {
    users: BTreeMap<u64, Vec<bool>>,
    days: usize,
}

impl Attendance {
    /// Works out who came on each day. `groups` says how many of `walls` make up each day.
    pub fn of(walls: &[Wall], groups: &[usize], among: &[Wall], except: &[Wall]) -> Self {
        let day_of_wall = groups.iter().enumerate().flat_map(|(day, &size)| vec![day; size]);
        let mut users = BTreeMap::<u64, Vec<bool>>::new();
        for (wall, day) in walls.iter().zip(day_of_wall) {
            wall.iter()
                .for_each(|&id| users.entry(id).or_insert_with(|| vec![false; groups.len()])[day] = true);
        }
        users.retain(|id, _| {
            among.iter().all(|wall| wall.contains(id)) && !except.iter().any(|wall| wall.contains(id))
        });
        Self { users, days: groups.len() }
    }

    /// The users who have from `fewest` to `most` days.
    pub fn between(&self, fewest: usize, most: usize) -> Wall {
        self.who(|days| (fewest..=most).contains(&number_of(days)))
    }

    /// The users who have `length` days in a row.
    pub fn with_run(&self, length: usize) -> Wall {
        self.who(|days| days.split(|on| !on).any(|run| run.len() >= length))
    }

    /// The number of days and the longest run of a random user. A question with these numbers has at least one answer.
    pub fn of_someone(&self, rng: &mut Rng) -> (usize, usize) {
        let longest = |days: &[bool]| days.split(|on| !on).map(<[bool]>::len).max().unwrap();
        rng.choice(self.users.values()).map_or((1, 1), |days| (number_of(days), longest(days)))
    }

    /// The first row of a retention table. `kind` is `ROLLING`, `UNBOUNDED` or empty.
    pub fn retention(&self, kind: &str) -> Vec<u64> {
        self.retention_from(0, kind, false)
    }

    /// A whole retention table, of all users or only of new ones.
    pub fn table(&self, kind: &str, only_new: bool) -> Vec<Vec<u64>> {
        (0..self.days).map(|first| self.retention_from(first, kind, only_new)).collect()
    }

    fn retention_from(&self, first: usize, kind: &str, only_new: bool) -> Vec<u64> {
        let is_in_row = |days: &&Vec<bool>| days[first] && !(only_new && days[..first].contains(&true));
        let cohort: Vec<_> = self.users.values().filter(is_in_row).collect();
        let stays = |days: &[bool], day: usize| match kind {
            "ROLLING" => !days[first..=day].contains(&false),
            "UNBOUNDED" => days[day..].contains(&true),
            _ => days[day],
        };
        (first..self.days).map(|day| cohort.iter().filter(|days| stays(days, day)).count() as u64).collect()
    }

    /// The reply of `SIGN.LIFECYCLE`.
    pub fn lifecycle(&self) -> Vec<Vec<u64>> {
        let mut stages = vec![vec![0; 4]; self.days];
        for days in self.users.values() {
            for day in 0..self.days {
                let stage = match (days[day], day > 0 && days[day - 1], days[..day].contains(&true)) {
                    (true, _, false) => 0,
                    (true, true, _) => 1,
                    (true, false, true) => 2,
                    (false, true, _) => 3,
                    (false, false, _) => continue,
                };
                stages[day][stage] += 1;
            }
        }
        stages
    }

    /// The reply of `SIGN.ACTIVES` for windows of these `lengths`.
    pub fn actives(&self, lengths: &[usize]) -> Vec<Vec<u64>> {
        let in_window = |end: usize, length: usize| {
            self.users.values().filter(|days| days[end - length..end].contains(&true)).count() as u64
        };
        let ends = *lengths.iter().max().unwrap()..=self.days;
        ends.map(|end| lengths.iter().map(|&length| in_window(end, length)).collect()).collect()
    }

    /// The reply of `SIGN.HISTOGRAM`. `by` is `DAYS`, `STREAK` or `STREAK GRACE`.
    pub fn histogram(&self, by: &str) -> Vec<u64> {
        let mut users_with = vec![0; self.days + 1];
        for days in self.users.values() {
            let excused = usize::from(by == "STREAK GRACE" && !days[self.days - 1]);
            let streak = days.iter().rev().skip(excused).take_while(|&&on| on).count();
            users_with[if by == "DAYS" { number_of(days) } else { streak }] += 1;
        }
        users_with.split_off(1)
    }

    fn who(&self, qualifies: impl Fn(&[bool]) -> bool) -> Wall {
        self.users.iter().filter(|(_, days)| qualifies(days)).map(|(&id, _)| id).collect()
    }
}

fn number_of(days: &[bool]) -> usize {
    days.iter().filter(|&&on| on).count()
}
