//! Packed walls of 100 million IDs, beside the same walls as Strings and as bitmaps of the `roaring` crate.

use std::hint::black_box;

use roaring::{MultiOps, RoaringBitmap};

use crate::audiences::{WALLS, on_walls, timer};
use crate::cohorts::BYTES_OF_100_MILLION;
use crate::cores::FIRST_CORE;
use crate::report::{Target::*, milliseconds, paired, row};
use crate::support::Server;

const USERS: u32 = 8 * BYTES_OF_100_MILLION as u32;

/// Each user is on it by chance, `one_in` so many.
pub fn random_wall(rng: &mut fastrand::Rng, one_in: u32) -> (RoaringBitmap, Vec<u8>) {
    let mut ids: Vec<_> = (0..USERS / one_in).map(|_| rng.u32(..USERS)).collect();
    ids.sort_unstable();
    let wall = RoaringBitmap::from_iter(ids);
    let mut bytes = vec![0; BYTES_OF_100_MILLION];
    wall.iter().for_each(|id| bytes[id as usize / 8] |= 128 >> (id % 8));
    (wall, bytes)
}

/// A year of walls with one user each, whose ID is the highest or the lowest.
fn one_user_each() {
    let server = Server::start(FIRST_CORE);
    let mut client = server.client();
    let [high, low] = [("high", u32::MAX), ("low", 0)].map(|(name, id)| {
        let walls: Vec<_> = (0..365).map(|day| format!("{name}{day}")).collect();
        walls.iter().for_each(|wall| client.set_packed(wall, &[id.into()].into()));
        timer(&server, format!("MULTI\nSIGN.COHORT 365 {} ALL\nEXEC => [1]", walls.join(" ")))
    });
    let (time, baseline) = paired(high, low);
    row("ALL, 365 walls of the ID 4294967295", time, "ms", ("the ID 0", baseline), Unbounded);
}

pub fn walls() {
    one_user_each();
    let mut rng = fastrand::Rng::with_seed(6);
    for (one_in, memory_target, speed_target) in
        [(100, FigureAtMost(2.5), AtMost(1.5)), (1000, Unbounded, TimesLess(1.5))]
    {
        let server = Server::start(FIRST_CORE);
        let (mut client, mut bitmaps) = (server.client(), Vec::new());
        for wall in 0..WALLS {
            let (bitmap, bytes) = random_wall(&mut rng, one_in);
            client.set(&format!("w{wall}"), &bytes);
            bitmaps.push(bitmap);
        }
        (0..WALLS).for_each(|wall| client.check(&format!("SIGN.COHORTSTORE pw{wall} 1 w{wall} ANY PACKED")));
        let users = bitmaps.iter().map(RoaringBitmap::len).sum::<u64>() as f64;
        let [bytes, as_string] = ["pw", "w"].map(|name| {
            (0..WALLS).map(|wall| client.int(&format!("MEMORY USAGE {name}{wall} SAMPLES 0"))).sum::<i64>()
                as f64
                / users
        });
        row(&format!("An active user, 1 in {one_in}"), bytes, "bytes", ("String", as_string), memory_target);

        let on_strings = format!("{} => {}", on_walls("COHORT", "ANY"), bitmaps.iter().union().len());
        let on_packed = on_strings.replace(" w", " pw");
        let (time, baseline) = paired(timer(&server, on_packed.clone()), timer(&server, on_strings));
        row(&format!("ANY, 1 in {one_in}"), time, "ms", ("Strings", baseline), speed_target);
        let fetch_all = (0..WALLS).map(|wall| format!("SIGN.COUNT pw{wall}\n")).collect();
        let (time, baseline) = paired(timer(&server, on_packed.clone()), timer(&server, fetch_all));
        row("The same", time, "ms", ("SIGN.COUNT of each wall", baseline), Unbounded);
        let in_process = || milliseconds(1, || _ = black_box(bitmaps.iter().union().len()));
        let (time, baseline) = paired(timer(&server, on_packed), in_process);
        row("The same", time, "ms", ("`roaring` union and count", baseline), Unbounded);

        let [packed, strings] =
            ["pw", "w"].map(|name| on_walls("HISTOGRAM", "BY DAYS").replace(" w", &format!(" {name}")));
        let (time, baseline) = paired(timer(&server, packed), timer(&server, strings));
        row(&format!("HISTOGRAM BY DAYS, 1 in {one_in}"), time, "ms", ("Strings", baseline), Unbounded);
    }
}
