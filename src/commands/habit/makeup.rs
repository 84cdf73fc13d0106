//! `SIGN.MAKEUP`: a check-in for a past day, paid for from a monthly quota or with a card.

use sign_core::calendar::{AskedDay, Date, Day};
use sign_core::grammar::Clause;
use sign_core::ledger::MakeUps;
use sign_core::number;
use sign_core::timeline::{Span, Unit};

use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Boards, Calendar, Call, Recalled, Role, SigningRequest, latest_date};
use crate::store::boards;
use crate::store::durability::require_outlasting;
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Granted, Ledger, Replayed};
use crate::store::signing::Signing;
use crate::store::timeline::TimelineKey;

/// The conditions for a make-up: how far back it may go, and what it costs.
struct Terms {
    day: Date,
    /// The user's today.
    today: Date,
    window_days: u64,
    quota: Option<u64>,
    takes_card: bool,
}

struct MakeupRequest<'a> {
    signing: SigningRequest<'a>,
    boards: Boards<'a>,
    terms: Terms,
}

impl<'a> MakeupRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let day = calendar.clock.date(call.parts.day, "a make-up")?;
        let today = calendar.clock.date(call.value(Clause::On), "ON")?;
        calendar.clock.refuse_future(today, "ON is the user's today")?;
        let terms = Terms {
            day,
            today,
            window_days: call.number(Clause::Within, 0..=number::MAX)?.expect("the grammar requires WITHIN"),
            quota: call.number(Clause::Quota, 0..=number::MAX)?,
            takes_card: call.has(Clause::Card),
        };
        let day = AskedDay::Given(Day::Date(day));
        let boards = Boards::parse(call, &calendar.clock, Unit::Dates)?;
        let signing = SigningRequest::parse_for_any_day(call, &calendar, day)?;
        boards.check_wall_date(&signing, 0)?;
        Ok(Self { signing, boards, terms })
    }
}

/// What the user has left to pay with.
#[derive(Clone, Copy)]
struct Balance {
    quota_left: Option<u64>,
    cards: i64,
}

impl Terms {
    fn is_in_window(&self) -> bool {
        u64::try_from(self.today.days_since(self.day))
            .is_ok_and(|days| (1..=self.window_days).contains(&days))
    }

    fn balance(&self, make_ups: &MakeUps, cards: i64) -> Balance {
        let quota_left = self.quota.map(|quota| quota.saturating_sub(make_ups.made_in_month_of(self.today)));
        Balance { quota_left, cards }
    }

    /// The balance after paying for one make-up. If the user can't pay, the error is the reply's status.
    fn charge(&self, Balance { quota_left, cards }: Balance) -> Result<Balance, &'static str> {
        match quota_left {
            Some(0) => Err("quota"),
            _ if self.takes_card && cards < 1 => Err("cards"),
            _ => Ok(Balance {
                quota_left: quota_left.map(|left| left - 1),
                cards: cards - i64::from(self.takes_card),
            }),
        }
    }

    /// The reply to a make-up that changes nothing. It has a streak if the day is signed already, perhaps in another
    /// period's key than `key`.
    fn decline(
        &self,
        status: &str,
        balance: Balance,
        key: &TimelineKey,
        ledger: &mut Ledger,
    ) -> Result<Reply> {
        let history = History::open(key, Reads::AnyDay)?;
        let (mut timeline, day) = (history.timeline(), key.days.position_anywhere(Day::Date(self.day)));
        let replayed = ledger.decline(key, &mut timeline, self.today)?;
        let streak = match timeline.count(Span { first: day, last: day })? {
            0 => None,
            _ => Some(timeline.run_through(day, || latest_date(key.key.lock()))?.count),
        };
        Ok(self.reply(status, streak, balance, &replayed, ledger.grant_nothing(key, &replayed, self.day)?))
    }

    fn reply(
        &self,
        status: &str,
        streak: Option<u64>,
        balance: Balance,
        replayed: &Replayed,
        granted: Option<Granted>,
    ) -> Reply {
        let mut fields = vec![
            ("status", Reply::Bytes(status.into())),
            ("day", Reply::Short(self.day.iso())),
            ("streak", streak.map_or(Reply::Nil, Reply::from)),
            ("quota_left", balance.quota_left.map_or(Reply::Nil, Reply::from)),
            ("cards", Reply::Int(balance.cards)),
            ("freezes", Reply::Int(replayed.stock.into())),
        ];
        fields.extend(granted.into_iter().flat_map(Granted::fields));
        Reply::Map(fields)
    }
}

/// `SIGN.MAKEUP key day WITHIN days [ON today] [QUOTA n] [CARD] [WALL key id] [RANK key member [BYCOUNT <range>]]
/// [WATERMARK w] [EX seconds] <calendar> <rules>`
pub fn makeup(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open_required(call, &keyspace, Role::ChecksIn)?;
    let MakeupRequest { signing: request, boards, terms } = MakeupRequest::parse(call, &recalled)?;
    let make_ups = ledger.make_ups()?;
    let before = terms.balance(&make_ups, ledger.cards()?);
    if !terms.is_in_window() {
        let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Write)?;
        return terms.decline("window", before, &key, &mut ledger);
    }

    let signing = Signing::open(&keyspace, &request)?;
    require_outlasting(ledger.hash(), &signing, call.settings)?;
    let (reply, after, score) = {
        let history = History::open(&signing.timeline, Reads::AnyDay)?;
        let mut timeline = history.timeline();
        let (status, after) = match terms.charge(before) {
            _ if !signing.is_new() => ("signed", before),
            // The day may have been signed in a key that has expired, so it must not be charged for.
            _ if signing.timeline.may_have_lost(&mut timeline, terms.day)? => {
                return terms.decline("window", before, &signing.timeline, &mut ledger);
            }
            Ok(after) => ("added", after),
            Err(status) => return terms.decline(status, before, &signing.timeline, &mut ledger),
        };
        let mut replayed = ledger.make_up(&signing, &history, &mut timeline, terms.today)?;
        let run = timeline.run_through(signing.day, || latest_date(call.lock))?;
        let new_run = signing.is_new().then_some(run);
        let granted = ledger.grant(&history, &mut timeline, &mut replayed, terms.day, new_run)?;
        let reply = terms.reply(status, Some(run.count), after, &replayed, granted);
        (reply, after, boards::score(&boards, &signing, &mut timeline, run.count)?)
    };
    if signing.is_new() {
        let make_ups = make_ups.with(terms.day, terms.today).ok_or_else(|| {
            error!(
                "this user has made {} make-ups, the most that a ledger keeps; use SIGN.CHECKIN",
                MakeUps::MAX
            )
        })?;
        ledger.set_make_ups(&make_ups);
    }
    if after.cards != before.cards {
        ledger.set_cards(after.cards);
    }

    let [on_timeline, on_wall, on_board] = boards::plan(&boards, signing, request.guard, score)?;
    let on_ledger = ledger.plan();
    keyspace.commit([on_timeline, on_wall, on_board, on_ledger])?;
    Ok(reply)
}
