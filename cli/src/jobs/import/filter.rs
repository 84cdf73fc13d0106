//! Applies `--where`, which selects the rows that are check-ins.

use super::records::Record;
use crate::io::escape::quoted;
use crate::io::log::Log;
use crate::io::output::counted;
use crate::options::Condition;

const MOST_VALUES_NAMED: usize = 5;

/// The conditions of `--where`, with counts of the rows that they have kept and left out.
#[derive(Default)]
pub struct Filter {
    tests: Vec<ColumnTest>,
    kept: u64,
    left_out: u64,
    first_values_left_out: Vec<String>,
}

/// The conditions on one column, with their values in lower case.
struct ColumnTest {
    at: usize,
    /// The values of the `=` conditions. Unless the list is empty, the cell must be one of them.
    wanted: Vec<String>,
    unwanted: Vec<String>,
}

impl Filter {
    /// Adds a `condition` on the column with the index `at`.
    pub fn add(&mut self, at: usize, condition: &Condition) {
        let index = self.columns().position(|tested| tested == at);
        let index = index.unwrap_or_else(|| {
            self.tests.push(ColumnTest { at, wanted: Vec::new(), unwanted: Vec::new() });
            self.tests.len() - 1
        });
        let ColumnTest { wanted, unwanted, .. } = &mut self.tests[index];
        if condition.is_negated { unwanted } else { wanted }.push(condition.value.to_lowercase());
    }

    /// The indexes of the columns that are tested.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.tests.iter().map(|test| test.at)
    }

    /// Whether `row` meets every condition. The row is counted as kept or as left out.
    pub fn keeps(&mut self, row: &Record) -> bool {
        let fails = |test: &&ColumnTest| {
            let value = row.cell(test.at).to_lowercase();
            test.unwanted.contains(&value) || !(test.wanted.is_empty() || test.wanted.contains(&value))
        };
        let Some(failed) = self.tests.iter().find(fails) else {
            self.kept += 1;
            return true;
        };
        self.left_out += 1;
        let values = &mut self.first_values_left_out;
        if values.len() < MOST_VALUES_NAMED {
            let value = quoted(&row.cell(failed.at)).to_string();
            values.extend(Some(value).filter(|value| !values.contains(value)));
        }
        false
    }

    /// Logs how many rows were left out, with some of their values. Keeping no row at all is a problem.
    pub fn log_summary(&self, log: &Log) {
        let (rows, values) = (counted(self.left_out, "row"), self.first_values_left_out.join(", "));
        match (self.kept, self.left_out) {
            _ if self.tests.is_empty() => {}
            (_, 0) => log.say("--where left out no row"),
            (0, _) => {
                log.problem("--where", format_args!("it keeps no row; the rows have values such as {values}"))
            }
            _ => log.say(format_args!("--where left out {rows}, with values such as {values}")),
        }
    }
}
