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

/// The walls that a question is about.
pub struct WallsRequest<'a> {
    /// Their keys, oldest first.
    pub walls: &'a [Arg<'a>],
    /// How many of them make each group. Without `GROUP` each is a group of its own.
    pub group_sizes: Vec<usize>,
    /// The keys of `AMONG`.
    pub among: &'a [Arg<'a>],
    /// The keys of `EXCEPT`.
    pub except: &'a [Arg<'a>],
    missing_ok: bool,
    keywords: Clauses,
    /// Whether a long scan may block its client, and so let the others run.
    pub may_yield: bool,
    /// What to compute with.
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

    /// Whether the missing wall `name` is empty, and not an error. One that is named like a keyword of the command is
    /// more likely a clause, which too high a `numkeys` took in.
    pub fn may_be_missing(&self, name: &[u8]) -> bool {
        self.missing_ok && !Clause::named(name).is_some_and(|clause| self.keywords.contains(clause))
    }

    /// For a question that depends on the order of the walls: refuses names that differ only in their dates, if those
    /// descend. Within a group any order will do, and groups may overlap, as sliding windows do.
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

    /// Reads `<who>`, whose numbers count groups.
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
}

/// Reads `n` or `31,28,31`.
fn group_sizes(text: &[u8], walls: usize) -> Result<Vec<usize>> {
    let size = |part| number::within(part, 1..=walls as u64).ok().map(|size| size as usize);
    // One size too many is enough to see that the sum is wrong.
    let sizes: Option<Vec<_>> = text.split(|&byte| byte == b',').take(walls + 1).map(size).collect();
    let Some(sizes) = sizes else {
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

/// The likely cause of any error in a call where a keyword stands among the walls.
pub fn keyword_among_walls<'a>(mut walls: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let keyword = walls.find_map(Clause::named)?.keyword();
    Some(format!("{keyword} was taken for a wall, so lower numkeys, or rename that wall"))
}
