//! Answers queries with the module's cohort commands, which yield to other clients and write nothing.

use anyhow::Result;
use indicatif::ProgressBar;
use redis::{Cmd, cmd};
use sign_core::cohort::{Cohort, MAX_TABLE_ROWS, Measure, Question};
use sign_core::grammar::MAX_WALLS;
use sign_core::keys::hash_tag;

use super::buckets::Name;
use super::numbers::Report;
use super::queries::{Query, Rows};
use crate::io::output::counted;
use crate::server::Server;

/// The reason why the module can't answer `queries`, or `None` if it can.
pub fn obstacle(queries: &[Query], server: &Server) -> Option<String> {
    let tag = hash_tag::hashed_part(&queries[0].groups[0][0]);
    if server.is_cluster()
        && queries.iter().flat_map(Query::walls).any(|name| hash_tag::hashed_part(name) != tag)
    {
        return Some("the walls share no hash tag".into());
    }
    let is_too_long = queries.iter().any(|query| query.walls().count() > MAX_WALLS as usize);
    is_too_long.then(|| {
        format!("the range and the walls before it come to over {}", counted(MAX_WALLS as u64, "day"))
    })
}

/// Adds the answers to `queries` to `report`.
pub fn add_to(
    report: &mut Report,
    queries: &[Query],
    server: &mut Server,
    progress: &ProgressBar,
) -> Result<()> {
    progress.inc_length(queries.len() as u64);
    for query in queries {
        let rows = match query.question {
            Question::Table(_, cohort) if query.groups.len() > MAX_TABLE_ROWS => {
                table_in_blocks(query, cohort, server)?
            }
            _ => ask(query, &query.groups, &query.except, server)?,
        };
        (query.add_to)(report, rows);
        progress.inc(1);
    }
    Ok(())
}

/// Puts together a table that is too large for one reply. The groups are split into blocks of up to half the limit, and
/// the table of two blocks has the first one's rows with the second one's columns.
fn table_in_blocks(query: &Query, cohort: Cohort, server: &mut Server) -> Result<Rows> {
    let block_count = query.groups.len().div_ceil(MAX_TABLE_ROWS / 2);
    let blocks: Vec<_> = query.groups.chunks(query.groups.len().div_ceil(block_count)).collect();
    let (mut table, mut except) = (Rows::new(), query.except.clone());
    for (at, &block) in blocks.iter().enumerate() {
        let mut later_blocks = blocks[at + 1..].iter().copied();
        let mut rows =
            ask(query, &[block, later_blocks.next().unwrap_or_default()].concat(), &except, server)?;
        rows.truncate(block.len());
        for later in later_blocks {
            for (row, cells) in rows.iter_mut().zip(ask(query, &[block, later].concat(), &except, server)?) {
                row.extend(&cells[cells.len() - later.len()..]);
            }
        }
        table.extend(rows);
        if cohort == Cohort::New {
            except.extend(block.concat());
        }
    }
    Ok(table)
}

/// Runs `query` as one command, on these `groups` and without the users of `except`.
fn ask(query: &Query, groups: &[Vec<Name>], except: &[Name], server: &mut Server) -> Result<Rows> {
    let walls = groups.concat();
    let call = |command: &str, clauses: &[&str]| -> Cmd {
        let mut call = cmd(command);
        call.arg(walls.len()).arg(&walls).arg(clauses).arg("MISSINGOK");
        call.arg("GROUP").arg(list(groups.iter().map(Vec::len)));
        for (keyword, names) in [("AMONG", &query.among[..]), ("EXCEPT", except)] {
            if !names.is_empty() {
                call.arg(keyword).arg(names.len()).arg(names);
            }
        }
        call
    };
    let (call, has_rows) = match &query.question {
        Question::Table(_, Cohort::New) => (call("SIGN.RETENTION", &["TABLE", "NEW"]), true),
        Question::Table(_, Cohort::Active) => (call("SIGN.RETENTION", &["TABLE"]), true),
        Question::Lifecycle => (call("SIGN.LIFECYCLE", &[]), true),
        Question::Actives(lengths) => {
            (call("SIGN.ACTIVES", &["WINDOW", &list(lengths.iter().copied())]), true)
        }
        Question::Retention(_) => (call("SIGN.RETENTION", &[]), false),
        Question::Histogram(Measure::Days) => (call("SIGN.HISTOGRAM", &["BY", "DAYS"]), false),
        Question::Histogram(Measure::Streak) => (call("SIGN.HISTOGRAM", &["BY", "STREAK"]), false),
        other => unreachable!("a report doesn't ask {other:?}"),
    };
    if has_rows {
        server.query_for_key(&call, &walls[0])
    } else {
        Ok(vec![server.query_for_key(&call, &walls[0])?])
    }
}

fn list(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}
