//! One open wall. A wall is a String with a bit for each user, or a packed wall.
//!
//! A packed wall is a Hash. It has one container field for each range of 65,536 IDs that has users, and a marker field
//! that gives the format's version. `sign_core::formats::packed_wall` describes the bytes.

use sign_core::UserId;
use sign_core::bits::Backend;
use sign_core::calendar::{AskedDay, Day};
use sign_core::formats::packed_wall::{
    self, Container, ContainerNumber, MARKER_FIELD, MAX_ID, Marker, Shape,
};
use sign_core::timeline::KeyDays;

use super::guard::{declared_limit, refuse};
use super::timeline::{TimelineKey, check_bitmap};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Text, Write};
use crate::messages;
use crate::messages::advice::Given;
use crate::request::{Guard, TimelineRequest};

/// An open wall of either kind.
pub enum Wall<'k, 'c> {
    /// A String, or a missing key.
    Bitmap(Key<'k, 'c>),
    /// A Hash with the marker of a packed wall.
    Packed(PackedWall<'k, 'c>),
}

impl<'k, 'c> Wall<'k, 'c> {
    /// Opens a wall that the command declares.
    #[inline(always)]
    pub fn open(keyspace: &'k Keyspace<'c>, name: Arg<'c>, mode: Mode) -> Result<Self> {
        Self::of(keyspace.open_string_or_hash(name, mode)?)
    }

    /// Takes an open String or Hash as a wall. Refuses a lite page, and a Hash that is not a packed wall.
    #[inline(always)]
    pub fn of(key: Key<'k, 'c>) -> Result<Self> {
        if key.kind() == Kind::Hash {
            return PackedWall::of(key).map(Self::Packed);
        }
        check_bitmap(&key)?;
        Ok(Self::Bitmap(key))
    }

    /// The wall's open key.
    pub fn key(&self) -> &Key<'k, 'c> {
        let (Self::Bitmap(key) | Self::Packed(PackedWall { key, .. })) = self;
        key
    }
}

/// The key of `SIGN.ADD`, `SIGN.DEL` or `SIGN.GET`. These commands also work on a wall, with a user's ID as the offset.
pub enum BitmapKey<'k, 'c> {
    /// A String, or a missing key. A wall that is a String works like a timeline that is read by offsets.
    Timeline(TimelineKey<'k, 'c>),
    /// A packed wall, with the user that the call is about.
    Packed(PackedWall<'k, 'c>, UserId),
}

impl<'k, 'c> BitmapKey<'k, 'c> {
    /// Opens the request's key, which holds `days` if it is a timeline. It may be a packed wall only if `day` could be
    /// a user's ID: an offset, in a call without `ROW`.
    #[inline(always)]
    pub fn open(
        keyspace: &'k Keyspace<'c>,
        request: &'c TimelineRequest<'c>,
        days: KeyDays<'c>,
        day: AskedDay,
        mode: Mode,
    ) -> Result<Self> {
        let (AskedDay::Given(Day::Offset(offset)), None) = (day, days.row()) else {
            return TimelineKey::open_as(keyspace, request, days, mode).map(Self::Timeline);
        };
        Ok(match Wall::open(keyspace, request.key, mode)? {
            Wall::Bitmap(key) => Self::Timeline(TimelineKey::new(key, days, request, keyspace)),
            Wall::Packed(wall) => Self::Packed(wall, UserId(offset.0)),
        })
    }
}

/// Whether the Hash has the field that marks a packed wall, whatever its value.
pub fn has_marker(hash: &Key) -> bool {
    stored_marker(hash).is_some()
}

/// Refuses a packed wall that was given as a ledger, a claims Hash or an ID map. Its containers would be read as
/// records, or overwritten.
pub fn refuse_packed_wall(hash: &Key) -> Result<()> {
    if hash.exists() && stored_marker(hash).is_some_and(|marker| Marker::is_any_version(marker.as_ref())) {
        let name = Quoted(hash.name());
        return Err(error!(
            WRONGTYPE,
            "Operation against a key holding the wrong kind of value: {name} is a packed wall"
        ));
    }
    Ok(())
}

fn stored_marker(hash: &Key) -> Option<Text> {
    hash.field(Text::new(MARKER_FIELD).arg())
}

/// Parses `marker`, the marker of the packed wall `hash`, and counts the wall's containers.
fn shape_of(hash: &Key, marker: &[u8]) -> Result<Shape, packed_wall::Error> {
    let shape = Shape { ranges: Marker::parse(marker)?.ranges, containers: hash.field_count() as usize - 1 };
    if shape.containers > shape.ranges { Err(packed_wall::Error::StrayField) } else { Ok(shape) }
}

/// Lists the containers of `hash` in ascending order, by iterating over its fields.
fn scan_containers(hash: &Key, shape: Shape) -> Result<Vec<ContainerNumber>, packed_wall::Error> {
    let mut numbers = Vec::with_capacity(shape.containers);
    hash.each_field_name(&mut |field| {
        if field != MARKER_FIELD {
            numbers.push(ContainerNumber::of_field(field).filter(|number| number.0 < shape.ranges));
        }
    });
    numbers.sort_unstable();
    numbers.dedup();
    numbers.into_iter().collect::<Option<_>>().ok_or(packed_wall::Error::StrayField)
}

/// Checks that every field of the packed wall `hash` is the marker or a container. If few of its ranges have a
/// container, also returns their numbers, so that a scan can skip the empty ranges.
pub fn list_containers(hash: &Key) -> Result<Option<Vec<ContainerNumber>>, packed_wall::Error> {
    let shape = shape_of(hash, stored_marker(hash).ok_or(packed_wall::Error::DamagedMarker)?.as_ref())?;
    if shape.is_sparse() {
        return scan_containers(hash, shape).map(Some);
    }
    let found =
        (0..shape.ranges).filter(|&number| hash.has_field(container_field(ContainerNumber(number)).arg()));
    if found.count() == shape.containers { Ok(None) } else { Err(packed_wall::Error::StrayField) }
}

fn marker_entry(marker: Marker) -> [Text; 2] {
    [Text::new(MARKER_FIELD), Text::new(marker.record().as_bytes())]
}

/// The name of a container's field.
pub fn container_field(number: ContainerNumber) -> Text {
    Text::new(number.field(&mut itoa::Buffer::new()))
}

/// Totals over all the containers of a packed wall.
#[derive(Default)]
pub struct Totals {
    /// The size of the containers' values.
    pub bytes: u64,
    /// The number of users.
    pub users: u64,
    /// The highest ID on the wall.
    pub highest: Option<UserId>,
}

/// An open Hash with the marker of a packed wall.
pub struct PackedWall<'k, 'c> {
    pub key: Key<'k, 'c>,
    /// The number of ranges that the wall covers, and of containers that it has.
    pub shape: Shape,
}

impl<'k, 'c> PackedWall<'k, 'c> {
    /// Takes an open Hash as a packed wall. Fails if its marker is missing or can't be parsed.
    pub fn of(key: Key<'k, 'c>) -> Result<Self> {
        let Some(marker) = stored_marker(&key) else {
            return Err(Kind::String.not_held_by(key.name()).with_advice("nor is it a packed wall"));
        };
        let shape =
            shape_of(&key, marker.as_ref()).map_err(|error| messages::unreadable_wall(key.name(), error))?;
        Ok(Self { key, shape })
    }

    /// Whether `user` is on the wall.
    pub fn has(&self, user: UserId) -> Result<bool> {
        let value = self.value_for(user)?;
        Ok(is_in(self.container_for(user, &value)?, user))
    }

    /// Reads and checks every container, and adds them up.
    pub fn totals(&self, backend: Backend) -> Result<Totals> {
        let (mut totals, mut unseen) = (Totals::default(), self.shape.containers);
        let mut numbers = match self.shape.is_sparse() {
            true => scan_containers(&self.key, self.shape).map_err(|error| self.unreadable(error))?,
            false => (0..self.shape.ranges).map(ContainerNumber).collect(),
        }
        .into_iter();
        while unseen > 0 {
            let number = numbers.next().ok_or_else(|| self.unreadable(packed_wall::Error::StrayField))?;
            let Some(value) = self.key.field(container_field(number).arg()) else { continue };
            let container = self.parse(number, &value)?;
            totals.bytes += value.as_ref().len() as u64;
            totals.users += container.count(backend);
            totals.highest = Some(number.user(container.highest()));
            unseen -= 1;
        }
        Ok(totals)
    }

    /// Plans to put `user` on the wall, unless they are on it. In a packed wall a high ID takes no more memory than a
    /// low one, so the guard refuses it only if a rule or `WATERMARK` gives a limit.
    pub fn plan_add(self, keyspace: &Keyspace, user: UserId, guard: Guard) -> Result<Option<Write<'c>>> {
        let value = self.value_for(user)?;
        let container = self.container_for(user, &value)?;
        if is_in(container, user) {
            return Ok(None);
        }
        if let Some(limit) = declared_limit(keyspace, guard, self.key.name())? {
            limit.check(user.offset()).map_err(|refusal| refuse(refusal, Given::UserId, &self.key))?;
        }
        let marker = Some(Marker::up_to(user)).filter(|marker| marker.ranges > self.shape.ranges);
        Ok(Some(self.plan_flip(container, user, marker, guard.settings.backend)))
    }

    /// Plans to take `user` off the wall, if they are on it.
    pub fn plan_removal(self, user: UserId, backend: Backend) -> Result<Option<Write<'c>>> {
        let value = self.value_for(user)?;
        let container = self.container_for(user, &value)?;
        Ok(is_in(container, user).then(|| self.plan_flip(container, user, None, backend)))
    }

    /// Plans to flip the bit of `user` in `container`, and to store `new_marker` with it.
    fn plan_flip(
        self,
        container: Option<Container>,
        user: UserId,
        new_marker: Option<Marker>,
        backend: Backend,
    ) -> Write<'c> {
        let (number, offset) = ContainerNumber::of(user);
        let field = container_field(number);
        self.key.plan(match packed_wall::flipped(container, offset, backend) {
            Some(value) => Change::HSet(
                new_marker.map(marker_entry).into_iter().chain([[field, Text::new(&value)]]).collect(),
            ),
            None => Change::HDel(field),
        })
    }

    /// A copy of the value of the container for `user`, if the wall has that container.
    fn value_for(&self, user: UserId) -> Result<Option<Text>> {
        if user > MAX_ID {
            return Err(messages::too_high_to_pack(user, self.key.name()));
        }
        let number = ContainerNumber::of(user).0;
        let value = self.key.field(container_field(number).arg());
        if value.is_some() && number.0 >= self.shape.ranges {
            return Err(self.unreadable(packed_wall::Error::StrayField));
        }
        Ok(value)
    }

    /// Parses `value`, the result of [`Self::value_for`].
    fn container_for<'v>(&self, user: UserId, value: &'v Option<Text>) -> Result<Option<Container<'v>>> {
        value.as_ref().map(|value| self.parse(ContainerNumber::of(user).0, value)).transpose()
    }

    fn parse<'v>(&self, number: ContainerNumber, value: &'v Text) -> Result<Container<'v>> {
        Container::parse(number, value.as_ref()).map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, error: packed_wall::Error) -> Error {
        messages::unreadable_wall(self.key.name(), error)
    }
}

fn is_in(container: Option<Container>, user: UserId) -> bool {
    container.is_some_and(|container| container.has(ContainerNumber::of(user).1))
}
