//! Keeps the users that a pass has found, until they are stored as a wall.

use std::collections::VecDeque;

use super::lanes::Lanes;
use crate::UserId;
use crate::bits::Backend;
use crate::formats::packed_wall::{self, Container, ContainerNumber, RANGE_BYTES};

/// A set of users, held as the containers of a packed wall. That form stays small however high the IDs are, so no long
/// String is allocated before the guard has allowed it.
///
/// The `into_` methods free each container as they yield it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Audience {
    containers: VecDeque<(ContainerNumber, Vec<u8>)>,
    /// The range that tiles are being added to, with its bits so far. A short tile is only a part of a range.
    open: Option<(ContainerNumber, Vec<u8>)>,
    users: u64,
    highest: Option<UserId>,
}

impl Audience {
    /// Adds the `users` of the tile at the byte position `start`, which must come after every tile added so far.
    pub(super) fn add(&mut self, start: usize, users: &[Lanes], backend: Backend) {
        let number = ContainerNumber(start / RANGE_BYTES);
        if self.open.as_ref().is_some_and(|(open, _)| *open != number) {
            self.close_range(backend);
        }
        let (_, range) = self.open.get_or_insert_with(|| (number, vec![0; RANGE_BYTES]));
        let lines = range[start % RANGE_BYTES..].as_chunks_mut().0;
        lines.iter_mut().zip(users).for_each(|(line, lanes)| *line = lanes.line());
    }

    /// Packs the range that tiles were last added to. It must be called after the last tile.
    pub(super) fn close_range(&mut self, backend: Backend) {
        let Some((number, range)) = self.open.take() else { return };
        let range = range[..].try_into().expect("it was made that long");
        let Some(value) = packed_wall::pack(range, backend) else { return };
        let container = parse_own_container(number, &value);
        self.users += container.count(backend);
        self.highest = Some(number.user(container.highest()));
        self.containers.push_back((number, value));
    }

    /// How many users were found.
    pub fn users(&self) -> u64 {
        self.users
    }

    /// The highest ID that was found.
    pub fn highest(&self) -> Option<UserId> {
        self.highest
    }

    /// The length of a String wall of these users, which ends at the byte of the highest ID.
    pub fn string_bytes(&self) -> usize {
        self.highest.map_or(0, |user| user.offset().bytes_needed() as usize)
    }

    /// The containers of the packed wall, in order.
    pub fn into_containers(self) -> impl Iterator<Item = (ContainerNumber, Vec<u8>)> {
        self.containers.into_iter()
    }

    /// The bytes of a String wall of these users, in pieces of 8 KiB. The last piece may be shorter.
    pub fn into_string_pieces(mut self) -> impl Iterator<Item = Vec<u8>> {
        let bytes = self.string_bytes();
        (0..bytes.div_ceil(RANGE_BYTES)).map(ContainerNumber).map(move |number| {
            let mut range = [0; RANGE_BYTES];
            if self.containers.front().is_some_and(|next| next.0 == number) {
                self.containers
                    .pop_front()
                    .inspect(|(_, value)| parse_own_container(number, value).add_to(&mut range));
            }
            range[..RANGE_BYTES.min(bytes - number.0 * RANGE_BYTES)].to_vec()
        })
    }
}

fn parse_own_container(number: ContainerNumber, value: &[u8]) -> Container<'_> {
    Container::parse(number, value).expect("`pack` made this container")
}
