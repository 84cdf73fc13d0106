//! The walls of a call, with `<scope>` and `<who>`.

use std::collections::BTreeMap;

use sign_core::bits::Backend;
use sign_core::cohort::Who;
use sign_core::grammar::{Clause, Clauses, WHO};
use sign_core::keys::DatedName;
use sign_core::number;

use super::call::{Call, whole_number};
use crate::error::{Quoted, Result, error};
use crate::host::Arg;

/// `<scope> [MISSINGOK]`, which every command about many walls takes.
pub const SCOPE: Clauses = Clauses::of(&[Clause::Among, Clause::Except, Clause::Group, Clause::MissingOk]);

/// The most lengths in `WINDOW`. Each adds to the work that a scan does before it can pause.
const MAX_WINDOWS: usize = 4;

/// The walls that a cohort command reads.
pub struct WallsRequest<'a> {
    /// The names of the walls, oldest first.
    pub walls: &'a [Arg<'a>],
    /// The number of walls in each group. Without `GROUP`, every wall is a group of one.
    pub group_sizes: Vec<usize>,
    /// The keys of `AMONG`.
    pub among: &'a [Arg<'a>],
    /// The keys of `EXCEPT`.
    pub except: &'a [Arg<'a>],
    missing_ok: bool,
    keywords: Clauses,
    /// Whether a long scan may block its client, so that other clients can run between its slices.
    pub may_yield: bool,
    /// The instruction set to compute with.
    pub backend: Backend,
}

impl<'a> WallsRequest<'a> {
    /// Reads `numkeys wall... <scope> [MISSINGOK]`.
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        let walls = &call.args[call.parts.walls()];
        let listed =
            |clause| &call.args[call.parts.listed(clause, |at| call.args[at].bytes()).unwrap_or(0..0)];
        Ok(Self {
            walls,
            group_sizes: group_sizes(call.value(Clause::Group).unwrap_or(b"1"), walls.len())?,
            among: listed(Clause::Among),
            except: listed(Clause::Except),
            missing_ok: call.has(Clause::MissingOk),
            keywords: call.supported,
            may_yield: call.settings.always_yields || !call.lock.blocking_may_hang(),
            backend: call.settings.backend,
        })
    }

    /// Whether the wall `name` counts as empty if it is missing. Even with `MISSINGOK`, a name that is one of the
    /// command's keywords doesn't: it is more likely a clause that was counted as a wall because `numkeys` is too high.
    pub fn may_be_missing(&self, name: &[u8]) -> bool {
        self.missing_ok && !Clause::named(name).is_some_and(|clause| self.keywords.contains(clause))
    }

    /// Refuses walls that are given newest first, for commands whose answer depends on the order.
    ///
    /// Only names that differ in nothing but their dates are compared. The order within a group is free, and groups may
    /// overlap, as sliding windows do.
    pub fn require_oldest_first(&self) -> Result<()> {
        let (mut last_start, mut walls) = (BTreeMap::new(), self.walls.iter().map(|wall| wall.bytes()));
        for &size in &self.group_sizes {
            let mut ends_in_group = BTreeMap::new();
            for wall in walls.by_ref().take(size) {
                let Some(name) = DatedName::read(wall) else { continue };
                let dated = (name.date, wall);
                let (earliest, latest) = ends_in_group.entry(name.family()).or_insert((dated, dated));
                (*earliest, *latest) = (dated.min(*earliest), dated.max(*latest));
            }
            for (family, (earliest, (date, wall))) in ends_in_group {
                if let Some((_, later)) = last_start.insert(family, earliest).filter(|start| start.0 > date) {
                    return Err(error!(
                        "{} comes after {}, but the walls must be oldest first; to look back from a day, use \
                         SIGN.COHORT with AMONG",
                        Quoted(wall),
                        Quoted(later)
                    ));
                }
            }
        }
        Ok(())
    }

    /// Parses `<who>`. With `GROUP`, its numbers count groups and not walls.
    pub fn parse_who(&self, call: &Call) -> Result<Who> {
        let mut given = call.parts.clauses.among(WHO).iter();
        let (Some(clause), None) = (given.next(), given.next()) else {
            let cause = keyword_among_walls(
                [self.walls, self.among, self.except].concat().iter().map(|name| name.bytes()),
            );
            return Err(error!(
                "syntax error: after the {} walls give exactly one of ALL, ANY, ATLEAST k, RUN n and BETWEEN a b{}",
                self.walls.len(),
                cause.map_or(String::new(), |cause| format!("; {cause}"))
            ));
        };
        let groups = self.group_sizes.len();
        let number = |name: &str, arg: Option<Arg>, least: usize| {
            let number = whole_number(name, arg.expect("the clause is given"), least as u64..=groups as u64);
            number.map(|number| number as usize).map_err(|error| {
                if call.has(Clause::Group) { error.with_advice("with GROUP it counts groups") } else { error }
            })
        };
        Ok(match clause {
            Clause::All => Who::AtLeast(groups),
            Clause::Any => Who::AtLeast(1),
            Clause::AtLeast => Who::AtLeast(number("ATLEAST", call.arg(clause), 1)?),
            Clause::Run => {
                self.require_oldest_first()?;
                Who::Run(number("RUN", call.arg(clause), 1)?)
            }
            _ => {
                let (fewest, most) = call.pair(clause).unzip();
                let fewest = number("the first number of BETWEEN", fewest, 1)?;
                Who::Between(fewest, number("the second number of BETWEEN", most, fewest)?)
            }
        })
    }

    /// Parses the value of `WINDOW`, such as `1,7,30`. With `GROUP`, its numbers count groups and not walls.
    pub fn parse_windows(&self, call: &Call) -> Result<Vec<usize>> {
        let (text, groups) =
            (call.value(Clause::Window).expect("the grammar requires it"), self.group_sizes.len());
        numbers(text, groups, MAX_WINDOWS).filter(|lengths| lengths.len() <= MAX_WINDOWS).ok_or_else(|| {
            error!(
                "WINDOW takes up to {MAX_WINDOWS} lengths as in 1,7,30, none longer than the {groups} {} given, not {}",
                if call.has(Clause::Group) { "groups" } else { "walls" },
                Quoted(text)
            )
        })
    }
}

/// Parses a list such as `1,7,30`, whose numbers are from 1 to `highest`. It stops after one number more than `most`,
/// which is enough to see that the list is too long.
fn numbers(text: &[u8], highest: usize, most: usize) -> Option<Vec<usize>> {
    let number = |part| number::within(part, 1..=highest as u64).ok().map(|number| number as usize);
    text.split(|&byte| byte == b',').take(most + 1).map(number).collect()
}

/// Parses the value of `GROUP`: one size for all groups, or a list such as `31,28,31`.
fn group_sizes(text: &[u8], walls: usize) -> Result<Vec<usize>> {
    let Some(sizes) = numbers(text, walls, walls) else {
        return Err(error!(
            "GROUP takes a number of walls from 1 to {walls}, or a list of them as in 31,28,31, not {}",
            Quoted(text)
        ));
    };
    match sizes[..] {
        [size] if walls.is_multiple_of(size) => Ok(vec![size; walls / size]),
        [size] => Err(error!(
            "GROUP {size} doesn't divide the {walls} walls; give whole groups, or list their sizes as in {size},{}",
            walls % size
        )),
        _ if sizes.iter().sum::<usize>() == walls => Ok(sizes),
        _ => Err(error!("the sizes of GROUP, {}, must add up to the {walls} walls", Quoted(text))),
    }
}

/// If one of `walls` is a keyword, returns a hint that `numkeys` is probably too high.
pub fn keyword_among_walls<'a>(mut walls: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let keyword = walls.find_map(Clause::named)?.keyword();
    Some(format!("{keyword} was taken for a wall, so lower numkeys, or rename that wall"))
}
