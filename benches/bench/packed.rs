//! Packed walls of 100 million IDs, beside the same walls as Strings.

use crate::audiences::{WALLS, on_walls, timer};
use crate::cohorts::BYTES_OF_100_MILLION;
use crate::cores::FIRST_CORE;
use crate::report::{paired, row};
use crate::support::Server;

const USERS: u32 = 8 * BYTES_OF_100_MILLION as u32;

/// A String wall that has about one user in `one_in`, chosen at random.
pub fn random_wall(rng: &mut fastrand::Rng, one_in: u32) -> Vec<u8> {
    let mut bytes = vec![0; BYTES_OF_100_MILLION];
    for id in (0..USERS / one_in).map(|_| rng.u32(..USERS)) {
        bytes[id as usize / 8] |= 128 >> (id % 8);
    }
    bytes
}

pub fn walls() {
    let mut rng = fastrand::Rng::with_seed(6);
    for one_in in [100, 1000] {
        let server = Server::start(FIRST_CORE);
        let (mut client, mut union) = (server.client(), vec![0; BYTES_OF_100_MILLION]);
        for wall in 0..WALLS {
            let bytes = random_wall(&mut rng, one_in);
            client.set(&format!("w{wall}"), &bytes);
            union.iter_mut().zip(bytes).for_each(|(all, byte)| *all |= byte);
        }
        (0..WALLS).for_each(|wall| client.check(&format!("SIGN.COHORTSTORE pw{wall} 1 w{wall} ANY PACKED")));
        let users = (0..WALLS).map(|wall| client.int(&format!("BITCOUNT w{wall}"))).sum::<i64>() as f64;
        let [bytes, as_string] = ["pw", "w"].map(|name| {
            (0..WALLS).map(|wall| client.int(&format!("MEMORY USAGE {name}{wall} SAMPLES 0"))).sum::<i64>()
                as f64
                / users
        });
        row(&format!("An active user, 1 in {one_in}"), bytes, "B", ("String", as_string));

        let on_any_wall: u32 = union.into_iter().map(u8::count_ones).sum();
        let on_strings = format!("{} => {on_any_wall}", on_walls("COHORT", "ANY"));
        let on_packed = on_strings.replace(" w", " pw");
        let (time, baseline) = paired(timer(&server, on_packed), timer(&server, on_strings));
        row(&format!("ANY, 1 in {one_in}"), time, "ms", ("Strings", baseline));

        let [packed, strings] =
            ["pw", "w"].map(|name| on_walls("HISTOGRAM", "BY DAYS").replace(" w", &format!(" {name}")));
        let (time, baseline) = paired(timer(&server, packed), timer(&server, strings));
        row(&format!("HISTOGRAM BY DAYS, 1 in {one_in}"), time, "ms", ("Strings", baseline));
    }
}
