//! `SIGN.INSPECT`: how a value stands with the guard.

use sign_core::bits::Bits;
use sign_core::formats::history_page;
use sign_core::formats::lite_page::LitePage;
use sign_core::guard::Limit;
use sign_core::keys::PeriodName;

use super::guarding::{check_counter_slot, declared_limit};
use crate::error::Result;
use crate::host::{Key, Keyspace, Kind, Mode, Reply};
use crate::request::{Call, Guard};

/// `SIGN.INSPECT key [WATERMARK w]`
pub fn inspect(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let guard = Guard::parse(call)?;
    let settings = guard.settings;

    check_counter_slot(&keyspace, guard)?;
    let key = keyspace.open(call.key(), Kind::String, Mode::Read)?;
    let declared = declared_limit(&keyspace, guard, key.name())?;

    let bits_set = Bits::all(key.bytes()).count(settings.backend);
    let limit = declared.unwrap_or(Limit::learned(key.bytes(), bits_set, settings.guard_slack));
    let rule = settings.guard_rules.first_match(key.name());
    Ok(Reply::Map(vec![
        ("bytes", (key.bytes().len() as u64).into()),
        ("bits_set", bits_set.into()),
        ("watermark", limit.watermark.into()),
        ("limit", limit.highest().0.into()),
        ("rule", rule.map_or(Reply::Nil, |rule| Reply::Bytes(rule.text().into()))),
        ("sparse", (limit.is_passed_by(key.bytes()) && !is_page(&key)).into()),
    ]))
}

/// A page is allocated whole, however few bits it has yet.
fn is_page(key: &Key) -> bool {
    PeriodName::from_suffix(key.name())
        .is_some_and(|name| history_page::page_bytes(name.period) == key.bytes().len())
        || LitePage::parse(key.bytes()).is_some()
}
