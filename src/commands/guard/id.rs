//! `SIGN.ID`: maps a user's name, such as a UUID, to a small consecutive ID that is safe to use as a bit offset.

use sign_core::UserId;
use sign_core::formats::id_map;
use sign_core::grammar::Clause;

use crate::error::{Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply, Text, require_distinct};
use crate::request::Call;
use crate::store::durability::refuse_evictable;
use crate::store::guard::counter_value;
use crate::store::wall::refuse_packed_wall;

struct IdRequest<'a> {
    counter: Arg<'a>,
    map: Arg<'a>,
    name: Arg<'a>,
    reverse: Option<Arg<'a>>,
}

impl<'a> IdRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let (counter, map, reverse) = (call.args[1], call.args[2], call.arg(Clause::Reverse));
        require_distinct([Some(counter), Some(map), reverse])?;
        Ok(Self { counter, map, name: call.args[3], reverse })
    }
}

/// `SIGN.ID counter map name [REVERSE key]`
pub fn id(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let IdRequest { counter, map, name, reverse } = IdRequest::parse(call)?;

    let counter = keyspace.open(counter, Kind::String, Mode::Write)?;
    let map = keyspace.open(map, Kind::Hash, Mode::Write)?;
    let reverse = reverse.map(|reverse| keyspace.open(reverse, Kind::Hash, Mode::Write)).transpose()?;
    [Some(&map), reverse.as_ref()].into_iter().flatten().try_for_each(refuse_packed_wall)?;

    let known = known_id(&map, name)?;
    if known.is_none() {
        refuse_evictable(&map, call.settings)?;
        refuse_lost_map(&map, reverse.as_ref())?;
    }
    let id = known.map_or_else(|| next_id(&counter, &map), Ok)?;
    let id_text = id_map::format_id(id);
    let owner = reverse.as_ref().and_then(|reverse| reverse.field(Text::new(id_text.as_bytes()).arg()));
    if owner.as_ref().is_some_and(|owner| owner.arg().bytes() != name.bytes()) {
        return Err(error!(
            "ID {} has another name in the REVERSE key; set the counter to the highest ID given",
            id.0
        ));
    }

    let hset = |field: &[u8], value: &[u8]| Change::HSet(vec![[Text::new(field), Text::new(value)]]);
    let writes = [
        known.is_none().then(|| counter.plan(Change::Incr { to: id.0 })),
        known.is_none().then(|| map.plan(hset(name.bytes(), id_text.as_bytes()))),
        reverse
            .filter(|_| owner.is_none())
            .map(|reverse| reverse.plan(hset(id_text.as_bytes(), name.bytes()))),
    ];
    keyspace.commit(writes)?;
    Ok(id.0.into())
}

fn known_id(map: &Key, name: Arg) -> Result<Option<UserId>> {
    let Some(stored) = map.field(name) else { return Ok(None) };
    id_map::parse_id(stored.arg().bytes()).map(Some).ok_or_else(|| {
        error!(
            "{} holds no ID for {}; it must map names to IDs only",
            Quoted(map.name()),
            Quoted(name.bytes())
        )
    })
}

/// Refuses a missing map whose `REVERSE` key exists, as the map was then probably deleted or misnamed. Going on would
/// give every user a second ID, and orphan their bits on the walls.
fn refuse_lost_map(map: &Key, reverse: Option<&Key>) -> Result<()> {
    match reverse {
        Some(reverse) if reverse.exists() && !map.exists() => Err(error!(
            "the map {} is empty, but the REVERSE key {} has names, so users would be renumbered; check the map's name \
             or restore it. If it is a new map, make its first call without REVERSE, and repeat that with it",
            Quoted(map.name()),
            Quoted(reverse.name())
        )),
        _ => Ok(()),
    }
}

fn next_id(counter: &Key, map: &Key) -> Result<UserId> {
    let (last, names) = (counter_value(counter)?, map.field_count());
    id_map::next_id(last, names).map_err(|error| match error {
        id_map::Error::CounterBehind => error!(
            "the counter {} is at {last}, behind the {names} names in {}, so IDs would repeat; set it to the \
             highest ID given",
            Quoted(counter.name()),
            Quoted(map.name())
        ),
        id_map::Error::CounterFull => error!("the counter {} would overflow", Quoted(counter.name())),
    })
}
