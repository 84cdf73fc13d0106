//! Turns a call's arguments and the settings into a typed request. Nothing here can open a key.
//!
//! First the command's grammar, from `sign_core::grammar`, finds where each clause stands. The result is a [`Call`].
//! Then the handler parses the call into its request, which checks each value and gives it a type.
//!
//! | File | Holds |
//! |---|---|
//! | `call` | The values of a parsed call |
//! | `clock`, `calendar`, `range`, `rules` | `TZ` and `DAYSTART`, and the manual's `<calendar>`, `<range>` and `<rules>` |
//! | `recalled`, `habit` | What a call's ledger remembers; how that merges with the call's own clauses |
//! | `judges` | Which rules judge a claim |
//! | `timeline`, `signing`, `boards`, `guard`, `walls` | The requests, and parts of them, that several commands share |
//!
//! A request that only one command uses is in that command's file.

mod boards;
mod calendar;
mod call;
mod clock;
mod guard;
mod habit;
mod judges;
mod range;
mod recalled;
mod rules;
mod signing;
mod timeline;
mod walls;

pub use boards::{Boards, RankClause, WallClause};
pub use calendar::{Calendar, STORAGE, parse_row};
pub use call::{Call, whole_number};
pub use clock::{CLOCK, CallClock, given_day, latest_date};
pub use guard::Guard;
pub use judges::ClaimRules;
pub use range::Range;
pub use recalled::{Copied, Memory, Recalled, Role};
pub use rules::RULES;
pub use signing::SigningRequest;
pub use timeline::{DayRequest, RangeRequest, TimelineRequest, default_unit};
pub use walls::{SCOPE, WallsRequest, keyword_among_walls};
