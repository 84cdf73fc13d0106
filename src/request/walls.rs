//! The walls of a call, and `<who>`.

use sign_core::bits::Backend;
use sign_core::cohort::{Question, Who};

use super::call::Call;
use super::clause::{Clause, WHO};
use crate::error::{Result, error};
use crate::host::Arg;

/// A question about some walls.
pub struct WallsRequest<'a> {
    /// Their keys, oldest first.
    pub walls: &'a [Arg<'a>],
    /// What is asked.
    pub question: Question,
    /// Whether a missing wall is empty, and not an error.
    pub missing_ok: bool,
    /// What to compute with.
    pub backend: Backend,
}

impl<'a> WallsRequest<'a> {
    /// `question` about the walls of `call`.
    pub fn new(call: &Call<'a>, question: Question) -> Self {
        let (walls, missing_ok) = (&call.args[call.parts.walls()], call.has(Clause::MissingOk));
        Self { walls, question, missing_ok, backend: call.settings.backend }
    }
}

/// Reads `<who>`.
pub fn parse_who(call: &Call) -> Result<Who> {
    let walls = &call.args[call.parts.walls()];
    let mut given = call.parts.clauses.among(WHO).iter();
    let (Some(clause), None) = (given.next(), given.next()) else {
        let cause = keyword_among_walls(walls.iter().map(|name| name.bytes()));
        return Err(error!(
            "syntax error: after the {} walls give exactly one of ALL, ANY, ATLEAST k and RUN n{}",
            walls.len(),
            cause.map_or(String::new(), |cause| format!("; {cause}"))
        ));
    };
    let days = match clause {
        Clause::All => walls.len(),
        Clause::Any => 1,
        _ => call.number(clause, 1..=walls.len() as u64)?.expect("the clause is given") as usize,
    };
    Ok(if clause == Clause::Run { Who::Run(days) } else { Who::AtLeast(days) })
}

/// The likely cause of any error in a call where a keyword stands among the walls.
#[cold]
pub fn keyword_among_walls<'a>(mut walls: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let keyword = walls.find_map(Clause::named)?.keyword();
    Some(format!("{keyword} was taken for a wall, so lower numkeys"))
}
