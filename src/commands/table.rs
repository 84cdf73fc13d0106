//! The command table. A command's parser, arity, flags, key specs, ACL categories and `COMMAND DOCS` all come from its
//! entry here.

use sign_core::grammar::Clause::*;
use sign_core::grammar::{Clauses, Grammar, Middle, Param, ParamKind, WHO, integer, key, text};
use sign_core::guard::Native;

use super::cohort::{cohortstore, queries};
use super::guard::{id, inspect, native};
use super::habit::{checkin, claim, freeze, makeup};
use super::timeline::{add, calendar, clear, count, days_runs, del, get, maxrun_has30, stats, streak};
use super::{Command, lite};
use crate::host::{ACL_PROBE, Access, EntryPoint, KeySpec, KeyUse, OneCommand, Reply};
use crate::request::{CLOCK, RULES, SCOPE, STORAGE};

const KEY: Param = key("key");
const READS_KEY: &[KeySpec] = &[KeySpec::At(1, KeyUse::Read)];
const UPDATES_KEY: &[KeySpec] = &[KeySpec::At(1, KeyUse::Update)];

/// The clauses of `<calendar>` and `<rules>`, except `ALONE`.
const ACROSS_PERIODS: Clauses = CLOCK.and(STORAGE).and(RULES);
/// The clauses of `<calendar>` and `<rules>`. Every timeline command accepts them all, so an application can keep one
/// list of clauses for a habit and append it to each call.
const HABIT: Clauses = ACROSS_PERIODS.with(&[Alone]);
/// `<range> <calendar> <rules>`.
const RANGE: Clauses = HABIT.with(&[From, To]);
/// The clauses of a command that signs a day.
const ADDING: Clauses = HABIT.with(&[Watermark, Ex, Future]);
/// `[WALL key id] [RANK key member [BYCOUNT <range>]]`.
const BOARDS: Clauses = Clauses::of(&[Wall, Rank, ByCount, From, To]);

const BY_RANGE: &str = "O(N) in the days of the range, 64 at a time";
const BY_WALLS: &str = "O(N) in the bytes of the walls, in slices that yield to other clients";

const fn guarded(native: Native, handler: super::Handler) -> Command {
    const AT_OFFSET: &[Param] = &[KEY, integer("offset"), text("value")];
    Command {
        name: native::guarded_name(native),
        summary: "Runs a native write that the guard has intercepted, or refuses it. Applications need not call it.",
        complexity: "That of the native command",
        access: Access::Write,
        fast: false,
        keys: UPDATES_KEY,
        grammar: match native {
            Native::Bitfield => Grammar::new(&[KEY], Middle::AnyArguments, Clauses::NONE),
            _ => Grammar::new(AT_OFFSET, Middle::Nothing, Clauses::NONE),
        },
        handler,
    }
}

/// Gives each command of a list a C function of its own; see [`OneCommand`].
macro_rules! with_entry_points {
    ($($command:expr),+ $(,)?) => {
        &[$({
            struct This;
            impl OneCommand<Command> for This {
                const COMMAND: &'static Command = &$command;
                const ACCESS: Access = Self::COMMAND.access;
            }
            EntryPoint::of::<This>()
        }),+]
    };
}

/// Every command of the module.
pub static COMMANDS: &[EntryPoint<Command>] = with_entry_points![
    Command {
        name: "sign.add",
        summary: "Signs a day, or a user on a wall. Refuses a sparse offset before it allocates.",
        complexity: "O(1), amortized",
        access: Access::Write,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar::new(&[KEY], Middle::OptionalDay, ADDING),
        handler: add::add,
    },
    Command {
        name: "sign.del",
        summary: "Unsigns a day. Never creates or grows a key.",
        complexity: "O(1)",
        access: Access::Clear,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar::new(&[KEY], Middle::Day, HABIT),
        handler: del::del,
    },
    Command {
        name: "sign.clear",
        summary: "Unsigns a range of days. Never creates or grows a key.",
        complexity: BY_RANGE,
        access: Access::Clear,
        fast: false,
        keys: UPDATES_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE),
        handler: clear::clear,
    },
    Command {
        name: "sign.get",
        summary: "Tells whether a day is signed.",
        complexity: "O(1)",
        access: Access::Read,
        fast: true,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::OptionalDay, HABIT),
        handler: get::get,
    },
    Command {
        name: "sign.streak",
        summary: "Counts the signed days in the run that ends on a day.",
        complexity: "O(N) in the days of the streak, 64 at a time",
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::OptionalDay, HABIT),
        handler: streak::streak,
    },
    Command {
        name: "sign.maxrun",
        summary: "Gives the longest streak that the user had in the key's period, or the longest run of a range.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE),
        handler: maxrun_has30::maxrun,
    },
    Command {
        name: "sign.has30",
        summary: "Tells whether SIGN.MAXRUN is 30 or more.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE),
        handler: maxrun_has30::has30,
    },
    Command {
        name: "sign.hasrun",
        summary: "Tells whether SIGN.MAXRUN is n or more.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY, integer("n")], Middle::Nothing, RANGE),
        handler: maxrun_has30::hasrun,
    },
    Command {
        name: "sign.count",
        summary: "Counts the signed days.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE),
        handler: count::count,
    },
    Command {
        name: "sign.days",
        summary: "Lists the signed days.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE.with(&[Offsets])),
        handler: days_runs::days,
    },
    Command {
        name: "sign.runs",
        summary: "Lists the oldest, newest or longest runs, each with its ends and its length.",
        complexity: "O(N) in the days of the range, 64 at a time, and O(M log M) in the runs",
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE.with(&[Min, Rev, Longest, Count, Offsets])),
        handler: days_runs::runs,
    },
    Command {
        name: "sign.calendar",
        summary: "Gives a letter for each date: made up, signed, frozen, excused or missed.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, RANGE),
        handler: calendar::calendar,
    },
    Command {
        name: "sign.stats",
        summary: "Gives the streak, the count and the longest run, with their days.",
        complexity: "O(N) in the days of the streak and the range, 64 at a time",
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::OptionalDay, RANGE.with(&[Expiry])),
        handler: stats::stats,
    },
    Command {
        name: "sign.checkin",
        summary: "Signs a day, a wall and a leaderboard at once, and gives the streak and its rewards.",
        complexity: "O(N) in the days of the streak, 64 at a time, and O(log M) in the members of the leaderboard",
        access: Access::Write,
        fast: false,
        // There is no key spec for the keyword `WALL`, because a leaderboard's member may be named WALL too, and the
        // server would take the argument after it for a key.
        keys: &[KeySpec::Movable(UPDATES_KEY)],
        grammar: Grammar::new(&[KEY], Middle::OptionalDay, ADDING.and(BOARDS).with(&[Expiry])),
        handler: checkin::checkin,
    },
    Command {
        name: "sign.makeup",
        summary: "Signs a past day, and charges the month's quota or a card for it.",
        complexity: "That of SIGN.CHECKIN, and O(K) in the user's make-ups",
        access: Access::Write,
        fast: false,
        keys: &[KeySpec::Movable(UPDATES_KEY)],
        grammar: Grammar::new(&[KEY], Middle::Day, HABIT.and(BOARDS).with(&[On, Quota, Card, Watermark, Ex]))
            .requiring(&[Within, Ledger]),
        handler: makeup::makeup,
    },
    Command {
        name: "sign.freeze",
        summary: "Gives a user streak freezes, or takes them back.",
        complexity: "O(N) in the days since the latest check-in, 64 at a time",
        access: Access::Write,
        fast: false,
        keys: &[KeySpec::Movable(&[
            KeySpec::At(1, KeyUse::Read),
            KeySpec::After(c"LEDGER", 3, KeyUse::Update)
        ])],
        grammar: Grammar::new(&[KEY, integer("n")], Middle::OptionalDay, HABIT.with(&[Max, Token]))
            .requiring(&[Ledger]),
        handler: freeze::freeze,
    },
    Command {
        name: "sign.claim",
        summary: "Grants a reward for n days: once for each streak, at every multiple, or once for a range.",
        complexity: "O(N) in the days of the streak, 64 at a time",
        access: Access::Write,
        fast: false,
        keys: &[KeySpec::At(1, KeyUse::Read), KeySpec::At(2, KeyUse::Update)],
        grammar: Grammar::new(
            &[KEY, Param("claims", ParamKind::Key(1)), integer("n")],
            Middle::OptionalDay,
            // `ALONE` is left out: the command must read earlier periods, to tell a new streak from one that was paid
            // for.
            ACROSS_PERIODS.with(&[Token, Once, Every, ByCount, From, To, As])
        ),
        handler: claim::claim,
    },
    Command {
        name: "sign.cohort",
        summary: "Counts the users who are on all, any, some or consecutive walls.",
        complexity: BY_WALLS,
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(1)],
        grammar: Grammar::new(&[integer("numkeys")], Middle::Walls, WHO.and(SCOPE)),
        handler: queries::cohort,
    },
    Command {
        name: "sign.members",
        summary: "Lists a page of the users that SIGN.COHORT counts.",
        complexity: "Bounded for each call; O(N) in the bytes of the walls for a whole listing",
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(2)],
        grammar: Grammar::new(
            &[integer("cursor"), integer("numkeys")],
            Middle::Walls,
            WHO.and(SCOPE).with(&[Count])
        ),
        handler: queries::members,
    },
    Command {
        name: "sign.retention",
        summary: "Counts the users of the first wall who are on each wall, or gives such a row for every wall.",
        complexity: "O(N) in the bytes of the walls; with TABLE, that times the number of rows",
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(1)],
        grammar: Grammar::new(
            &[integer("numkeys")],
            Middle::Walls,
            SCOPE.with(&[Table, New, Rolling, Unbounded])
        ),
        handler: queries::retention,
    },
    Command {
        name: "sign.lifecycle",
        summary: "Counts the new, returning, resurrected and dormant users of each wall.",
        complexity: BY_WALLS,
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(1)],
        grammar: Grammar::new(&[integer("numkeys")], Middle::Walls, SCOPE),
        handler: queries::lifecycle,
    },
    Command {
        name: "sign.actives",
        summary: "Counts the users in windows of consecutive walls, such as each day's DAU, WAU and MAU.",
        complexity: BY_WALLS,
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(1)],
        grammar: Grammar::new(&[integer("numkeys")], Middle::Walls, SCOPE).requiring(&[Window]),
        handler: queries::actives,
    },
    Command {
        name: "sign.histogram",
        summary: "Counts the users by their number of days, or by the length of their streak.",
        complexity: BY_WALLS,
        access: Access::Read,
        fast: false,
        keys: &[KeySpec::Counted(1)],
        grammar: Grammar::new(&[integer("numkeys")], Middle::Walls, SCOPE.with(&[Grace])).requiring(&[By]),
        handler: queries::histogram,
    },
    Command {
        name: "sign.cohortstore",
        summary: "Stores the users that SIGN.COHORT counts as a wall, which may be packed.",
        complexity: "That of SIGN.COHORT, then O(M) in the bytes of the result in one step",
        access: Access::Write,
        fast: false,
        keys: &[KeySpec::At(1, KeyUse::Overwrite), KeySpec::Counted(2)],
        grammar: Grammar::new(
            &[key("dest"), integer("numkeys")],
            Middle::Walls,
            WHO.and(SCOPE).with(&[Packed, Watermark, Ex])
        ),
        handler: cohortstore::cohortstore,
    },
    Command {
        name: "sign.liteadd",
        summary: "Signs a day on a page that keeps only streaks.",
        complexity: "O(1); a page's first write of a day ages its 16,000 rows",
        access: Access::Write,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar::new(&[KEY, integer("row")], Middle::OptionalDay, CLOCK),
        handler: lite::add,
    },
    Command {
        name: "sign.liteget",
        summary: "Gives a streak from a page that keeps only streaks.",
        complexity: "O(1)",
        access: Access::Read,
        fast: true,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY, integer("row")], Middle::OptionalDay, CLOCK.with(&[Grace])),
        handler: lite::get,
    },
    Command {
        name: "sign.litedel",
        summary: "Resets a user's row on a page that keeps only streaks.",
        complexity: "O(1)",
        access: Access::Clear,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar::new(&[KEY, integer("row")], Middle::Nothing, Clauses::NONE),
        handler: lite::del,
    },
    Command {
        name: "sign.id",
        summary: "Gives the dense ID of a name, and assigns one to a new name.",
        complexity: "O(1)",
        access: Access::Write,
        fast: true,
        keys: &[KeySpec::Movable(&[
            KeySpec::At(1, KeyUse::Update),
            KeySpec::At(2, KeyUse::Update),
            KeySpec::After(c"REVERSE", 4, KeyUse::Update),
        ])],
        grammar: Grammar::new(
            &[key("counter"), key("map"), text("name")],
            Middle::Nothing,
            Clauses::of(&[Reverse])
        ),
        handler: id::id,
    },
    Command {
        name: "sign.inspect",
        summary: "Gives a bitmap's size and the guard's limit for it, or the habit that a ledger has stored.",
        complexity: "O(N) in the bytes of the value",
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar::new(&[KEY], Middle::Nothing, Clauses::of(&[Watermark, Row])),
        handler: inspect::inspect,
    },
    Command {
        name: ACL_PROBE,
        summary: "Does nothing. On Redis 7.0 the module asks who may run it, to make -@write cover its writes.",
        complexity: "O(1)",
        access: Access::Read,
        fast: true,
        // Overwriting needs only write permission on the key, which is the least that any write command needs.
        keys: &[KeySpec::At(1, KeyUse::Overwrite)],
        grammar: Grammar::new(&[KEY], Middle::Nothing, Clauses::NONE),
        handler: |_, _| Ok(Reply::Nil),
    },
    guarded(Native::Setbit, |call, keyspace| native::guarded(call, keyspace, Native::Setbit)),
    guarded(Native::Bitfield, |call, keyspace| native::guarded(call, keyspace, Native::Bitfield)),
    guarded(Native::Setrange, |call, keyspace| native::guarded(call, keyspace, Native::Setrange)),
];
