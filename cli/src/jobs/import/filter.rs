//! `--where`: which rows are check-ins.

use super::records::Record;
use crate::io::escape::quoted;
use crate::io::log::Log;
use crate::io::output::counted;
use crate::options::Condition;

const MOST_VALUES_NAMED: usize = 5;

/// The conditions, and what they have left out so far.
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
    /// The cell must be one of these, if there are any.
    wanted: Vec<String>,
    unwanted: Vec<String>,
}

impl Filter {
    /// Adds a `condition`, whose column is `at` this place.
    pub fn add(&mut self, at: usize, condition: &Condition) {
        let index = self.columns().position(|tested| tested == at);
        let index = index.unwrap_or_else(|| {
            self.tests.push(ColumnTest { at, wanted: Vec::new(), unwanted: Vec::new() });
            self.tests.len() - 1
        });
        let ColumnTest { wanted, unwanted, .. } = &mut self.tests[index];
        if condition.is_negated { unwanted } else { wanted }.push(condition.value.to_lowercase());
    }

    /// The places of the columns that are tested.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.tests.iter().map(|test| test.at)
    }

    /// Whether `row` meets every condition. It is counted either way.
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

    /// Says what was left out.
    pub fn sum_up(&self, log: &Log) {
        let (rows, values) = (counted(self.left_out, "row"), self.first_values_left_out.join(", "));
        match (self.kept, self.left_out) {
            _ if self.tests.is_empty() => {}
            (_, 0) => log.say("--where left out no row"),
            (0, _) => {
                log.problem("--where", format_args!("it keeps no row; they have values such as {values}"))
            }
            _ => log.say(format_args!("--where left out {rows}, with values such as {values}")),
        }
    }
}
