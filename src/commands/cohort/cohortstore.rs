//! `SIGN.COHORTSTORE`: finds the users of a cohort, and stores them as a new wall.

use sign_core::cohort::{Answer, Audience, Question};
use sign_core::formats::packed_wall::{MARKER_FIELD, MAX_ID, Marker};
use sign_core::grammar::Clause;
use sign_core::guard::Limit;

use crate::error::Result;
use crate::host::{Buffer, Finished, Keyspace, Mode, NewValue, Replacement, Reply, Scan, ServerLock, Slice};
use crate::messages::advice::Given;
use crate::messages::{self, Growth};
use crate::request::{Call, Guard, WallsRequest};
use crate::store::cohort_walls::{CohortWalls, WallsPass};
use crate::store::guard::{check_counter_slot, declared_limit, refuse_named};
use crate::store::wall::Wall;

/// `SIGN.COHORTSTORE dest numkeys wall... <who> <scope> [MISSINGOK] [PACKED] [WATERMARK w] [EX seconds]`
pub fn cohortstore(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = WallsRequest::parse(call)?;
    let (who, guard, ttl_seconds) =
        (request.parse_who(call)?, Guard::parse_for_write(call)?, call.ttl_seconds()?);

    check_counter_slot(&keyspace, guard)?;
    let CohortWalls { mut keys, inputs } = CohortWalls::open(&keyspace, &request)?;
    let if_too_large = "free some memory, or give PACKED if few users are in it";
    keys.set_destination(Wall::open(&keyspace, call.key(), Mode::Write)?.key(), if_too_large);
    let destination = Destination {
        name: call.key().bytes().into(),
        is_packed: call.has(Clause::Packed),
        ttl_seconds,
        declared: declared_limit(&keyspace, guard, call.key().bytes())?,
        longest_input: inputs.longest_string(),
        slack: call.settings.guard_slack,
    };

    let pass = WallsPass::new(Question::Audience(who), inputs, request.backend);
    let should_yield = request.may_yield && pass.is_long();
    keyspace.scan(keys, Store { destination, pass, wall: None }, should_yield)
}

/// The key that gets the result, and the limits that the guard applies to it.
struct Destination {
    name: Vec<u8>,
    is_packed: bool,
    ttl_seconds: Option<u64>,
    declared: Option<Limit>,
    /// The length of the longest input String, in bytes. A result up to this size skips the learned limit, because a
    /// value of that size exists already.
    longest_input: usize,
    slack: u64,
}

impl Destination {
    /// Refuses a result whose highest ID is past the limit. This runs before a String is allocated for it.
    fn check(&self, audience: &Audience, lock: ServerLock) -> Result<()> {
        let Some(highest) = audience.highest() else { return Ok(()) };
        if self.is_packed && highest > MAX_ID {
            return Err(messages::too_high_to_pack(highest, &self.name));
        }
        let bytes = audience.string_bytes();
        let is_longer = !self.is_packed && bytes > self.longest_input;
        let learned = is_longer.then(|| Limit::learned_for(bytes, audience.users(), self.slack));
        let Some(limit) = self.declared.or(learned) else { return Ok(()) };
        let growth = if self.is_packed { Growth::Packed } else { Growth::From(0) };
        limit
            .check(highest.offset())
            .map_err(|refusal| refuse_named(lock, refusal, Given::Cohort, &self.name, growth))
    }
}

struct Store {
    destination: Destination,
    pass: WallsPass,
    /// The result, which is built once the pass has read all the walls.
    wall: Option<NewWall>,
}

impl Scan for Store {
    fn work(&mut self, slice: Slice) -> Result<Option<Finished>> {
        if self.wall.is_none() {
            let Some(Answer::Audience(audience)) = self.pass.advance(&slice)? else { return Ok(None) };
            self.destination.check(&audience, slice.lock)?;
            self.wall = Some(NewWall::of(audience, self.destination.is_packed));
        }
        let whole = self.wall.take_if(|wall| wall.grow(slice.should_pause));
        Ok(whole.map(|wall| Finished {
            reply: wall.users.into(),
            replacement: Some(Replacement {
                value: wall.value.into(),
                ttl_seconds: self.destination.ttl_seconds,
            }),
        }))
    }
}

/// A result that is being copied into the server's strings. That is done piece by piece, so the scan can pause during
/// it.
struct NewWall {
    users: u64,
    value: Value,
}

/// The part of the value that is built, and the pieces that are still to be added.
enum Value {
    String(Buffer, Box<dyn Iterator<Item = Vec<u8>> + Send>),
    Packed(Vec<[Buffer; 2]>, Box<dyn Iterator<Item = [Buffer; 2]> + Send>),
}

impl NewWall {
    fn of(audience: Audience, is_packed: bool) -> Self {
        let users = audience.users();
        if !is_packed {
            return Self {
                users,
                value: Value::String(Buffer::new(b""), Box::new(audience.into_string_pieces())),
            };
        }
        let marker = audience.highest().map_or(Marker { ranges: 0 }, Marker::up_to);
        let fields = vec![[Buffer::new(MARKER_FIELD), Buffer::new(marker.record().as_bytes())]];
        let containers = audience.into_containers().map(|(number, value)| {
            [Buffer::new(number.field(&mut itoa::Buffer::new())), Buffer::new(&value)]
        });
        Self { users, value: Value::Packed(fields, Box::new(containers)) }
    }

    /// Adds pieces until `should_pause` returns true. Returns whether the wall is complete.
    fn grow(&mut self, should_pause: &dyn Fn() -> bool) -> bool {
        loop {
            let added = match &mut self.value {
                Value::String(bytes, pieces) => pieces.next().map(|piece| bytes.append(&piece)),
                Value::Packed(fields, containers) => containers.next().map(|field| fields.push(field)),
            };
            if added.is_none() || should_pause() {
                return added.is_none();
            }
        }
    }
}

impl From<Value> for NewValue {
    fn from(value: Value) -> Self {
        match value {
            Value::String(mut bytes, _) => {
                bytes.shrink_to_fit();
                Self::String(bytes)
            }
            Value::Packed(fields, _) => Self::Hash(fields),
        }
    }
}
