//! Breaks a report down into cohort queries. The module answers them where it can, and the tool otherwise.

use sign_core::calendar::Date;
use sign_core::cohort::{self, Measure, Question, Retained};

use super::buckets::{Bucket, Name};
use super::numbers::{Cohort, MONTH, Report};
use crate::dates::{Days, shifted};

/// The answer to a query. One that is a plain list of counts has a single row.
pub type Rows = Vec<Vec<u64>>;

/// One pass over some walls of a bucket. A missing wall counts as empty.
pub struct Query {
    pub question: Question,
    /// The walls of each day, week or month, oldest first.
    pub groups: Vec<Vec<Name>>,
    pub among: Vec<Name>,
    pub except: Vec<Name>,
    /// Adds the answer for some of the users to the report's numbers.
    pub add_to: fn(&mut Report, Rows),
}

impl Query {
    /// Every wall that the query reads.
    pub fn walls(&self) -> impl Iterator<Item = &Name> {
        self.groups.iter().flatten().chain(&self.among).chain(&self.except)
    }
}

/// The queries that give all the numbers of `report` for one `bucket`.
pub fn of(report: &Report, bucket: &Bucket) -> Vec<Query> {
    let query = |question, groups, add_to| Query {
        question,
        groups,
        among: bucket.among.clone(),
        except: bucket.except.clone(),
        add_to,
    };
    let walls = |days: Days| days.iter().map(|date| bucket.walls.name(date)).collect::<Vec<_>>();
    // A day before 1970 is read as its 1st, which is in every window that reaches that far back.
    let last_days = |count: i64| {
        (1 - count..=0).map(|back| vec![bucket.walls.name(shifted(report.to, back))]).collect::<Vec<_>>()
    };
    let days = report.days.len() as i64;
    let mut queries = vec![
        query(Question::Actives(vec![1, 7, MONTH as usize]), last_days(days + MONTH - 1), add_actives),
        query(Question::Histogram(Measure::Days), last_days(days), |report, rows| {
            add_each(&mut report.days_active, &rows[0])
        }),
        query(Question::Histogram(Measure::Streak), last_days(days), |report, rows| {
            add_each(&mut report.streaks, &rows[0])
        }),
        query(Question::Retention(Retained::OnTheDay), last_days(2), |report, rows| {
            report.at_risk += rows[0][0] - rows[0][1]
        }),
    ];
    let Some(first_unit) = report.units.first() else { return queries };

    let units: Vec<_> = report.units.iter().copied().map(walls).collect();
    let users_before = |date: Date| {
        let walls = bucket.dates.range(..date).map(|&date| bucket.walls.name(date));
        bucket.seen.iter().cloned().chain(walls).collect::<Vec<_>>()
    };
    let table = |cohort| Question::Table(Retained::OnTheDay, cohort);
    let mut new_users = query(table(cohort::Cohort::New), units.clone(), |report, rows| {
        add_cohorts(&mut report.new_retention, rows)
    });
    new_users.except.extend(users_before(first_unit.first));

    // Two more groups come first: the older users, who are not new, and those of the unit before, who may return.
    let unit_before = report.by.before(*first_unit);
    let mut groups = vec![users_before(unit_before.unwrap_or(*first_unit).first)];
    groups.extend(unit_before.map(walls).into_iter().chain(units.clone()));
    groups.retain(|group| !group.is_empty());
    queries.extend([
        new_users,
        query(Question::Lifecycle, groups, add_lifecycle),
        query(table(cohort::Cohort::Active), units, |report, rows| add_cohorts(&mut report.retention, rows)),
    ]);
    queries
}

fn add_actives(report: &mut Report, rows: Rows) {
    for (day, row) in report.days.iter_mut().zip(rows) {
        add_each([&mut day.active, &mut day.active_7, &mut day.active_30], &row);
    }
}

fn add_cohorts(cohorts: &mut [Cohort], rows: Rows) {
    cohorts.iter_mut().zip(rows).for_each(|(cohort, row)| add_each(&mut cohort.retained, &row));
}

/// The first rows are left over, since they are those of the groups before the range.
fn add_lifecycle(report: &mut Report, rows: Rows) {
    for (unit, row) in report.lifecycle.iter_mut().rev().zip(rows.iter().rev()) {
        add_each([&mut unit.new, &mut unit.returning, &mut unit.resurrected, &mut unit.dormant], row);
    }
}

fn add_each<'a>(sums: impl IntoIterator<Item = &'a mut u64>, counts: &[u64]) {
    sums.into_iter().zip(counts).for_each(|(sum, count)| *sum += count);
}
