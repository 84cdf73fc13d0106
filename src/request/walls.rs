//! The walls of a call.

use super::clause::Clause;

/// The likely cause of any error in a call where a keyword stands among the walls.
#[cold]
pub fn keyword_among_walls<'a>(mut walls: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let keyword = walls.find_map(Clause::named)?.keyword();
    Some(format!("{keyword} was taken for a wall, so lower numkeys"))
}
