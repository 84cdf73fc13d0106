//! Keeps the users that a pass has found, until they are stored as a wall.

use std::collections::VecDeque;

use crate::UserId;
use crate::bits::Backend;
use crate::formats::packed_wall::{self, Container, ContainerNumber, RANGE_BYTES, RangeBits};

/// A set of users, held as the containers of a packed wall. That form stays small however high the IDs are, so no long
/// String is allocated before the guard has allowed it.
///
/// The `into_` methods free each container as they yield it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Audience {
    containers: VecDeque<(ContainerNumber, Vec<u8>)>,
    users: u64,
    highest: Option<UserId>,
}

impl Audience {
    /// Adds the users of the range `number`, which must be higher than every range added so far.
    pub(super) fn push(&mut self, number: ContainerNumber, range: &RangeBits, backend: Backend) {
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
