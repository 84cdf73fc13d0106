//! `SIGN.INSPECT`: a bitmap's size, the guard's limit for it, and whether it is already past that limit. For a
//! ledger, it gives the habit.

use sign_core::bits::Bits;
use sign_core::formats::history_page;
use sign_core::formats::lite_page::LitePage;
use sign_core::formats::packed_wall::MAX_ID;
use sign_core::grammar::Clause;
use sign_core::guard::Limit;
use sign_core::keys::PeriodName;

use crate::commands::habit::inspect::inspect_ledger;
use crate::config::Settings;
use crate::error::Result;
use crate::host::{Key, Keyspace, Kind, Mode, Reply};
use crate::request::{Call, Guard};
use crate::store::guard::{check_counter_slot, declared_limit};
use crate::store::wall::{PackedWall, Totals, has_marker};

/// `SIGN.INSPECT key [WATERMARK w] [ROW n]`
pub fn inspect(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let guard = Guard::parse(call)?;
    let settings = guard.settings;

    check_counter_slot(&keyspace, guard)?;
    let key = match call.has(Clause::Row) {
        true => return inspect_ledger(call, keyspace.open(call.key(), Kind::Hash, Mode::Read)?),
        false => keyspace.open_string_or_hash(call.key(), Mode::Read)?,
    };
    if key.kind() == Kind::Hash && !has_marker(&key) {
        return inspect_ledger(call, key);
    }
    let (name, is_packed) = (key.name(), key.kind() == Kind::Hash);
    let report = if is_packed {
        of_packed(&PackedWall::of(key)?, declared_limit(&keyspace, guard, name)?, settings)?
    } else {
        of_string(&key, declared_limit(&keyspace, guard, name)?, settings)
    };

    let rule = settings.guard_rules.first_match(name);
    Ok(Reply::Map(vec![
        ("bytes", report.bytes.into()),
        ("bits_set", report.bits_set.into()),
        ("watermark", report.limit.map_or(Reply::Nil, |limit| limit.watermark.into())),
        ("limit", report.limit.map_or(MAX_ID.0, |limit| limit.highest().0).into()),
        ("rule", rule.map_or(Reply::Nil, |rule| Reply::Bytes(rule.text().into()))),
        ("sparse", report.is_sparse.into()),
        ("packed", is_packed.into()),
    ]))
}

struct Report {
    bytes: u64,
    bits_set: u64,
    /// The guard's limit. A packed wall has none unless a rule or `WATERMARK` gives one.
    limit: Option<Limit>,
    is_sparse: bool,
}

fn of_string(key: &Key, declared: Option<Limit>, settings: &Settings) -> Report {
    let bits_set = Bits::all(key.bytes()).count(settings.backend);
    let limit = declared.unwrap_or(Limit::learned(key.bytes(), bits_set, settings.guard_slack));
    let is_sparse = limit.is_exceeded_by(key.bytes()) && !is_page(key);
    Report { bytes: key.bytes().len() as u64, bits_set, limit: Some(limit), is_sparse }
}

fn of_packed(wall: &PackedWall, limit: Option<Limit>, settings: &Settings) -> Result<Report> {
    let Totals { bytes, users, highest } = wall.totals(settings.backend)?;
    let is_sparse = limit.zip(highest).is_some_and(|(limit, user)| limit.check(user.offset()).is_err());
    Ok(Report { bytes, bits_set: users, limit, is_sparse })
}

/// Whether the key is a history page or a lite page. A page is allocated at its full size, so it is not called sparse
/// however few bits are set.
fn is_page(key: &Key) -> bool {
    PeriodName::from_suffix(key.name())
        .is_some_and(|name| history_page::page_bytes(name.period) == key.bytes().len())
        || LitePage::parse(key.bytes()).is_some()
}
