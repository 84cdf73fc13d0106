//! Packed walls, version 1: a wall stored as a Hash, at two bytes for each user who is on it.
//!
//! The IDs are divided into *ranges* of 65,536. The users of one range are stored in one field, called a *container*. A
//! range without users has no container. One more field, the *marker*, identifies the Hash as a packed wall.
//!
//! | Field | Value |
//! |---|---|
//! | `sign:wall` | `packed:1:n`, with `n` above every container's number |
//! | `id >> 16`, in decimal | The low 16 bits of 1 to 4,095 IDs, ascending and little-endian; or else 8,192 bytes in `SETBIT`'s order |

use super::bitmap;
use crate::bits::{Backend, Bits};
use crate::{Offset, UserId, number};

/// The field that makes a Hash a packed wall.
pub const MARKER_FIELD: &[u8] = b"sign:wall";
/// The size in bytes of one range of IDs as a bitmap.
pub const RANGE_BYTES: usize = 8192;
/// The highest ID that a packed wall can hold.
pub const MAX_ID: UserId = UserId(u32::MAX as u64);

const IDS_IN_RANGE: u64 = RANGE_BYTES as u64 * 8;
/// The most users that a container stores as a list. With one more, the list would be as long as a bitmap.
const LONGEST_LIST: usize = 4095;

/// The mask of an ID's bit within its bitmap byte, indexed by the ID's low byte. The lookup is a third quicker than a
/// shift.
static BIT_OF_LOW_BYTE: [u8; 256] = {
    let (mut bits, mut byte) = ([0; 256], 0);
    while byte < bits.len() {
        bits[byte] = 0x80 >> (byte % 8);
        byte += 1;
    }
    bits
};

/// The users of one container's range, as a String wall holds them.
pub type RangeBits = [u8; RANGE_BYTES];

/// Why a packed wall can't be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The marker has a version that this release doesn't know.
    UnknownVersion,
    /// The marker is not `packed:1:n`.
    DamagedMarker,
    /// This container is neither a list nor a bitmap of one or more users.
    DamagedContainer(ContainerNumber),
    /// The Hash has a field that is neither the marker nor a container within the marker's range.
    StrayField,
}

/// Which range of 65,536 IDs a container is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ContainerNumber(pub usize);

impl ContainerNumber {
    /// The container that `user` belongs in, and the user's bit within its range.
    pub fn of(user: UserId) -> (Self, Offset) {
        (Self((user.0 / IDS_IN_RANGE) as usize), Offset(user.0 % IDS_IN_RANGE))
    }

    /// The user who has the bit at `offset` of this range.
    pub fn user(self, offset: Offset) -> UserId {
        UserId(self.0 as u64 * IDS_IN_RANGE + offset.0)
    }

    /// The name of the container's field.
    pub fn field(self, buffer: &mut itoa::Buffer) -> &[u8] {
        buffer.format(self.0).as_bytes()
    }

    /// The container number that `field` names, or `None` if it is not a plain decimal number.
    pub fn of_field(field: &[u8]) -> Option<Self> {
        number::canonical(field)?.try_into().ok().map(Self)
    }
}

/// How many ranges of IDs a packed wall spans, and how many of them have a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of ranges, from the wall's [`Marker`]. Every container's number is below it.
    pub ranges: usize,
    /// The number of fields in the Hash, not counting the marker.
    pub containers: usize,
}

impl Shape {
    /// Whether so few ranges have a container that scanning the Hash, which copies each field, is quicker than looking
    /// up every range.
    pub fn is_sparse(self) -> bool {
        self.containers * 4 < self.ranges
    }
}

/// The value of [`MARKER_FIELD`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// Every container's number is below this.
    pub ranges: usize,
}

impl Marker {
    /// Whether `value` is a marker of any version. The field's name alone proves nothing, since an ID map may have a
    /// user named `sign:wall`.
    pub fn is_any_version(value: &[u8]) -> bool {
        value.starts_with(b"packed:")
    }

    /// Reads a marker of version 1.
    pub fn parse(value: &[u8]) -> Result<Self, Error> {
        let mut parts =
            value.strip_prefix(b"packed:").ok_or(Error::DamagedMarker)?.splitn(2, |&byte| byte == b':');
        let mut next_number = || parts.next().and_then(number::canonical).ok_or(Error::DamagedMarker);
        if next_number()? != 1 {
            return Err(Error::UnknownVersion);
        }
        match usize::try_from(next_number()?) {
            Ok(ranges) if ranges <= Self::up_to(MAX_ID).ranges => Ok(Self { ranges }),
            _ => Err(Error::DamagedMarker),
        }
    }

    /// The marker of a wall whose highest ID is that of `user`.
    pub fn up_to(user: UserId) -> Self {
        Self { ranges: ContainerNumber::of(user).0.0 + 1 }
    }

    /// The marker as it is stored.
    pub fn record(self) -> String {
        format!("packed:1:{}", self.ranges)
    }
}

/// A stored container that has been checked.
#[derive(Clone, Copy)]
pub struct Container<'a>(Users<'a>);

#[derive(Clone, Copy)]
enum Users<'a> {
    List(&'a [[u8; 2]]),
    Bitmap(&'a RangeBits),
}

impl<'a> Container<'a> {
    /// Parses and validates the value of the container `number`.
    #[inline(always)]
    pub fn parse(number: ContainerNumber, value: &'a [u8]) -> Result<Self, Error> {
        let users = match (<&RangeBits>::try_from(value), value.as_chunks()) {
            (Ok(bits), _) if bits.iter().any(|&byte| byte != 0) => Users::Bitmap(bits),
            (Err(_), (list, [])) if (1..=LONGEST_LIST).contains(&list.len()) && ascends(list) => {
                Users::List(list)
            }
            _ => return Err(Error::DamagedContainer(number)),
        };
        Ok(Self(users))
    }

    /// The number of users.
    pub fn count(self, backend: Backend) -> u64 {
        match self.0 {
            Users::List(list) => list.len() as u64,
            Users::Bitmap(bits) => Bits::all(bits).count(backend),
        }
    }

    /// Whether the container has the user at `offset` within its range.
    pub fn has(self, offset: Offset) -> bool {
        match self.0 {
            Users::List(list) => list.binary_search_by_key(&offset, listed).is_ok(),
            Users::Bitmap(bits) => bitmap::get(bits, offset),
        }
    }

    /// The offset, within the range, of the container's highest user.
    pub fn highest(self) -> Offset {
        let highest = match self.0 {
            Users::List(list) => list.last().map(listed),
            Users::Bitmap(bits) => Bits::all(bits).last_one().map(Offset),
        };
        highest.expect("no container is empty")
    }

    /// Sets the bit of each of the container's users in `range`.
    #[inline(always)]
    pub fn add_to(self, range: &mut RangeBits) {
        match self.0 {
            Users::List(list) => {
                // Unroll by eight, or the loop's overhead would cost as much as setting the bits.
                let (eights, rest) = list.as_chunks::<8>();
                for eight in eights {
                    add_listed(eight, range);
                }
                add_listed(rest, range);
            }
            Users::Bitmap(bits) => range.iter_mut().zip(bits).for_each(|(byte, more)| *byte |= more),
        }
    }
}

fn add_listed(list: &[[u8; 2]], range: &mut RangeBits) {
    for &entry in list {
        range[usize::from(u16::from_le_bytes(entry) / 8)] |= BIT_OF_LOW_BYTE[usize::from(entry[0])];
    }
}

fn listed(entry: &[u8; 2]) -> Offset {
    Offset(u16::from_le_bytes(*entry).into())
}

/// Whether the entries of `list` are strictly ascending. The loop has no early exit, so that the compiler vectorizes
/// it.
fn ascends(list: &[[u8; 2]]) -> bool {
    let (earlier, later) = (&list[..list.len() - 1], &list[1..]);
    let mut faults = 0;
    for at in 0..later.len() {
        faults |= u16::from(u16::from_le_bytes(earlier[at]) >= u16::from_le_bytes(later[at]));
    }
    faults == 0
}

/// Encodes the users of a range as a container. Returns `None` if the range has no users.
pub fn pack(range: &RangeBits, backend: Backend) -> Option<Vec<u8>> {
    let users = Bits::all(range).count(backend) as usize;
    if users > LONGEST_LIST {
        return Some(range.to_vec());
    }
    let mut list = Vec::with_capacity(2 * users);
    bitmap::offsets(range).for_each(|offset| list.extend_from_slice(&(offset.0 as u16).to_le_bytes()));
    (users > 0).then_some(list)
}

/// Encodes `container` with the user at `offset` toggled: added if absent, and removed if present. Returns `None` if no
/// user is left.
pub fn flipped(container: Option<Container>, offset: Offset, backend: Backend) -> Option<Vec<u8>> {
    let mut range = [0; RANGE_BYTES];
    container.inspect(|container| container.add_to(&mut range));
    let is_absent = !bitmap::get(&range, offset);
    bitmap::set(&mut range, offset, is_absent);
    pack(&range, backend)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NUMBER: ContainerNumber = ContainerNumber(7);

    fn packed(offsets: impl IntoIterator<Item = u64>) -> Option<Vec<u8>> {
        let mut range = [0; RANGE_BYTES];
        offsets.into_iter().for_each(|offset| bitmap::set(&mut range, Offset(offset), true));
        pack(&range, Backend::best())
    }

    #[test]
    fn the_format_is_pinned() {
        assert_eq!(MARKER_FIELD, b"sign:wall");
        assert_eq!(Marker::up_to(UserId(65_536)).record(), "packed:1:2");
        assert_eq!(Marker::parse(b"packed:1:65536"), Ok(Marker::up_to(MAX_ID)));
        assert_eq!(Marker::parse(b"packed:1:0"), Ok(Marker { ranges: 0 }));
        let (number, offset) = ContainerNumber::of(UserId(12 * 65_536 + 258));
        assert_eq!((number.field(&mut itoa::Buffer::new()), offset), (&b"12"[..], Offset(258)));

        assert_eq!(packed([]), None);
        assert_eq!(packed([0, 258, 65_535]).unwrap(), [0x00, 0x00, 0x02, 0x01, 0xff, 0xff]);
        assert_eq!(packed(1..4096).unwrap().len(), 8190);
        assert_eq!(packed(1..4097).unwrap(), [&[0x7f][..], &[0xff; 511], &[0x80], &[0; 7679]].concat());
    }

    #[test]
    fn a_container_gives_back_its_users_and_changes_form_at_4096() {
        for users in [1, 2, 4095, 4096, 4097] {
            let offsets = (0..users).map(|user| 65_535 - user * 13);
            let value = packed(offsets.clone()).unwrap();
            let container = Container::parse(NUMBER, &value).unwrap();
            assert_eq!((container.count(Backend::best()), container.highest()), (users, Offset(65_535)));
            assert!((0..65_536).rev().filter(|&offset| container.has(Offset(offset))).eq(offsets.clone()));
            let edited = |offset| flipped(Some(container), Offset(offset), Backend::best());
            assert_eq!(edited(65_535), packed(offsets.clone().skip(1)));
            assert_eq!(edited(0), packed(offsets.chain([0])));
        }
    }

    #[test]
    fn damage_is_noticed() {
        let too_long: Vec<_> = (0..4097u16).flat_map(u16::to_le_bytes).collect();
        for value in [&[][..], &[1], &[1, 0, 2], &[1, 0, 1, 0], &[0, 1, 2, 0], &[0; 8192], &too_long] {
            assert_eq!(Container::parse(NUMBER, value).err(), Some(Error::DamagedContainer(NUMBER)));
        }
        for value in
            ["", "7", "packed:", "packed:1", "packed:1:", "packed:1:-1", "packed:1:01", "packed:1:65537"]
        {
            assert_eq!(Marker::parse(value.as_bytes()), Err(Error::DamagedMarker), "{value}");
        }
        assert_eq!(Marker::parse(b"packed:2:any"), Err(Error::UnknownVersion));
    }
}
