//! Dense IDs for names of any form.

use sign_core::number;

use super::Call;
use super::guarding::counter_value;
use crate::error::{Quoted, Result, error};
use crate::host::{Key, Kind, Mode, Reply, Text};
use crate::request::Clause;

fn next_id(counter: &Key, map: &Key) -> Result<i64> {
    let (last, names) = (counter_value(counter)?, map.field_count());
    if last < names {
        return Err(error!(
            "the counter {} is at {last}, behind the {names} names in {}, so IDs would repeat; set it to the highest ID given",
            Quoted(counter.name()),
            Quoted(map.name())
        ));
    }
    i64::try_from(last + 1).map_err(|_| error!("the counter {} would overflow", Quoted(counter.name())))
}

pub fn id(call: &Call) -> Result<Reply> {
    let (ctx, name, reverse) = (call.ctx, call.args[3], call.arg(Clause::Reverse));
    crate::host::require_distinct([Some(call.args[1]), Some(call.args[2]), reverse])?;
    let id_text;
    let (counter, map) = (call.open(Mode::Write)?, ctx.open(call.args[2], Kind::Hash, Mode::Write)?);
    let reverse = reverse.map(|reverse| ctx.open(reverse, Kind::Hash, Mode::Write)).transpose()?;
    let known = map.field(name);
    let id = match &known {
        None => next_id(&counter, &map)?,
        Some(id) => number::canonical(id.arg().bytes()).filter(|&id| id >= 0).ok_or_else(|| {
            error!(
                "{} holds no ID for {}; it must map names to IDs only",
                Quoted(map.name()),
                Quoted(name.bytes())
            )
        })?,
    };
    id_text = Text::new(itoa::Buffer::new().format(id).as_bytes());
    let owner = reverse.as_ref().and_then(|reverse| reverse.field(id_text.arg()));
    if owner.as_ref().is_some_and(|owner| owner.arg().bytes() != name.bytes()) {
        return Err(error!(
            "ID {id} has another name in the REVERSE key; set the counter to the highest ID given"
        ));
    }
    ctx.commit([
        known.is_none().then_some(counter.plan(crate::host::Change::Increment { to: id as u64 })),
        known.is_none().then_some(map.plan(crate::host::Change::Field { field: name, value: id_text.arg() })),
        reverse
            .filter(|_| owner.is_none())
            .map(|key| key.plan(crate::host::Change::Field { field: id_text.arg(), value: name })),
    ])?;
    Ok(Reply::Int(id))
}
