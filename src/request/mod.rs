//! From arguments and settings to a typed request.

mod call;
pub mod clause;
mod clock;
mod grammar;
mod guard;
mod synopsis;
mod walls;

pub use call::{Call, whole_number};
pub use clause::{Clause, Clauses, WHO};
pub use clock::{CLOCK, CallClock};
pub use grammar::{Grammar, MAX_WALLS, Middle, SyntaxError};
pub use guard::Guard;
pub use walls::{WallsRequest, keyword_among_walls, parse_who};
