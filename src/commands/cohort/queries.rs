//! The cohort commands that store nothing, from `SIGN.COHORT` to `SIGN.HISTOGRAM`. Each reads its walls in one scan.

use sign_core::UserId;
use sign_core::cohort::{Answer, Cohort, MAX_TABLE_ROWS, Measure, Question, Retained, table_cells};
use sign_core::grammar::Clause;

use crate::error::{Quoted, Result, error};
use crate::host::{Finished, Keyspace, Reply, Scan, Slice};
use crate::request::{Call, WallsRequest, whole_number};
use crate::store::cohort_walls::{CohortWalls, WallsPass};

const DEFAULT_PAGE: u64 = 1000;
const MAX_PAGE: u64 = 100_000;

/// `SIGN.COHORT numkeys wall... <who> <scope> [MISSINGOK]`
pub fn cohort(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = WallsRequest::parse(call)?;
    answer(&request, Question::Count(request.parse_who(call)?), keyspace)
}

/// `SIGN.MEMBERS cursor numkeys wall... <who> <scope> [COUNT n] [MISSINGOK]`
pub fn members(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let from = UserId(whole_number("the cursor", call.args[1], 0..=1 << 40)?);
    let most = call.number(Clause::Count, 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    let request = WallsRequest::parse(call)?;
    answer(&request, Question::Members { who: request.parse_who(call)?, from, most }, keyspace)
}

/// `SIGN.RETENTION numkeys wall... [TABLE [NEW]] [ROLLING|UNBOUNDED] <scope> [MISSINGOK]`
pub fn retention(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let retained = match (call.has(Clause::Rolling), call.has(Clause::Unbounded)) {
        (false, false) => Retained::OnTheDay,
        (true, false) => Retained::Rolling,
        (false, true) => Retained::Unbounded,
        (true, true) => {
            return Err(error!(
                "syntax error: give ROLLING for the users on every wall so far, or UNBOUNDED for those on a wall or a \
                 later one, not both"
            ));
        }
    };
    let request = WallsRequest::parse(call)?;
    request.require_oldest_first()?;
    let rows = request.group_sizes.len();
    let question = match (call.has(Clause::Table), call.has(Clause::New)) {
        (false, false) => Question::Retention(retained),
        (false, true) => {
            return Err(error!(
                "syntax error: NEW needs TABLE; for one row of new users, give the earlier walls to EXCEPT"
            ));
        }
        (true, _) if rows > MAX_TABLE_ROWS => {
            return Err(error!(
                "a table of {rows} rows has {} cells, and the limit is {}, or {MAX_TABLE_ROWS} rows; give fewer walls, \
                 or GROUP them",
                table_cells(rows),
                table_cells(MAX_TABLE_ROWS)
            ));
        }
        (true, false) => Question::Table(retained, Cohort::Active),
        (true, true) => Question::Table(retained, Cohort::New),
    };
    answer(&request, question, keyspace)
}

/// `SIGN.LIFECYCLE numkeys wall... <scope> [MISSINGOK]`
pub fn lifecycle(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = WallsRequest::parse(call)?;
    request.require_oldest_first()?;
    answer(&request, Question::Lifecycle, keyspace)
}

/// `SIGN.ACTIVES numkeys wall... WINDOW lengths <scope> [MISSINGOK]`
pub fn actives(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = WallsRequest::parse(call)?;
    request.require_oldest_first()?;
    answer(&request, Question::Actives(request.parse_windows(call)?), keyspace)
}

/// `SIGN.HISTOGRAM numkeys wall... BY DAYS|STREAK [GRACE] <scope> [MISSINGOK]`
pub fn histogram(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let by = call.value(Clause::By).expect("the grammar requires BY");
    let measure = match call.has(Clause::Grace) {
        false if by.eq_ignore_ascii_case(b"DAYS") => Measure::Days,
        false if by.eq_ignore_ascii_case(b"STREAK") => Measure::Streak,
        true if by.eq_ignore_ascii_case(b"STREAK") => Measure::StreakWithGrace,
        true if by.eq_ignore_ascii_case(b"DAYS") => {
            return Err(error!(
                "syntax error: GRACE has no effect with BY DAYS; leave it out, or give BY STREAK"
            ));
        }
        _ => return Err(error!("syntax error: BY takes DAYS or STREAK, not {}", Quoted(by))),
    };
    let request = WallsRequest::parse(call)?;
    if measure != Measure::Days {
        request.require_oldest_first()?;
    }
    answer(&request, Question::Histogram(measure), keyspace)
}

fn answer(request: &WallsRequest, question: Question, keyspace: Keyspace) -> Result<Reply> {
    let CohortWalls { keys, inputs } = CohortWalls::open(&keyspace, request)?;
    let pass = WallsPass::new(question, inputs, request.backend);
    let should_yield = request.may_yield && pass.is_long();
    keyspace.scan(keys, pass, should_yield)
}

impl Scan for WallsPass {
    fn work(&mut self, slice: Slice) -> Result<Option<Finished>> {
        Ok(self.advance(&slice)?.map(|answer| Finished { reply: reply(answer), replacement: None }))
    }

    fn work_without_keys(&mut self, should_pause: &dyn Fn() -> bool) -> bool {
        self.finish_tile(should_pause)
    }
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Count(users) => users.into(),
        Answer::Audience(audience) => audience.users().into(),
        Answer::Counts(counts) => Reply::Array(counts.into_iter().map(Reply::from).collect()),
        Answer::Rows(rows) => Reply::Array(rows.into_iter().map(Answer::Counts).map(reply).collect()),
        Answer::Members { ids, next } => {
            let cursor = Reply::Bytes(next.map_or(0, |id| id.0).to_string().into());
            Reply::Array(vec![cursor, Reply::Array(ids.iter().map(|id| id.0.into()).collect())])
        }
    }
}
