//! New users' retention by day, beside DuckDB on one thread with a row for each check-in.

use std::io::{BufWriter, Write};

use crate::cohorts::{BYTES_OF_100_MILLION, server_with, walls_of};
use crate::report::{in_turns, milliseconds, row};
use crate::support::Outcome;
use crate::tables::{WALLS, call};

/// 10 million users, which makes 125 million rows.
const BYTES: usize = BYTES_OF_100_MILLION / 10;
const LOAD: &str = "CREATE TABLE checkins AS FROM read_csv('/dev/stdin', header = false, columns = {id: 'INT', day: 'SMALLINT'})";
const QUERY: &str = "SET threads = 1; SELECT joined, day, count(*) FROM checkins \
                     JOIN (SELECT id, min(day) AS joined FROM checkins GROUP BY id) USING (id) GROUP BY ALL ORDER BY ALL";

pub fn new_retention() {
    let walls = || walls_of(BYTES, true).take(WALLS);
    let server = server_with(walls());
    let install = format!("'{}/scripts/conda.sh' duckdb-cli=1.5.1", env!("CARGO_MANIFEST_DIR"));
    let prefix = server.shell(&install).expect(0, &[]).out;
    let duckdb =
        |sql: &str| format!("'{}/bin/duckdb' -csv -noheader checkins.duckdb \"{sql}\"", prefix.trim());

    let mut loader = server.spawn(&duckdb(LOAD));
    let mut input = BufWriter::new(loader.stdin.take().unwrap());
    for (day, wall) in walls().enumerate() {
        let ids = (0..BYTES * 8).filter(|id| wall[id / 8] & 128 >> (id % 8) != 0);
        ids.for_each(|id| writeln!(input, "{id},{day}").unwrap());
    }
    drop(input);
    Outcome::of(loader).expect(0, &[]);

    let (mut client, call) = (server.client(), call("RETENTION TABLE NEW", WALLS));
    let (mut table, mut csv) = (Vec::<Vec<u64>>::new(), String::new());
    let (time, baseline) = in_turns(
        3,
        || milliseconds(1, || table = redis::from_redis_value(client.value(&call)).unwrap()),
        || milliseconds(1, || csv = server.shell(&duckdb(QUERY)).expect(0, &[]).out),
    );
    let cells =
        (0..).zip(table).flat_map(|(joined, row)| (joined..).zip(row).map(move |cell| (joined, cell)));
    let lines = cells
        .filter(|(_, (_, users))| *users > 0)
        .map(|(joined, (day, users))| format!("{joined},{day},{users}"));
    assert!(lines.eq(csv.lines()), "DuckDB must give the same table");
    row("RETENTION TABLE NEW, 10 million users", time, "ms", ("DuckDB", baseline));
}
