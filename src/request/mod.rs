//! Turns a call's arguments and the settings into a typed request. Nothing here can open a key.
//!
//! First the command's grammar, from `sign_core::grammar`, finds where each clause stands. The result is a [`Call`].
//! Then the handler parses the call into its request, which checks each value and gives it a type.
//!
//! | File | Holds |
//! |---|---|
//! | `call` | The values of a parsed call |
//! | `clock`, `calendar`, `range`, `rules` | `TZ` and `DAYSTART`, and the manual's `<calendar>`, `<range>` and `<rules>` |
//! | `timeline`, `signing`, `boards`, `guard`, `walls` | The requests, and parts of them, that several commands share |
//!
//! A request that only one command uses is in that command's file.

mod boards;
mod calendar;
mod call;
mod clock;
mod guard;
mod range;
mod rules;
mod signing;
mod timeline;
mod walls;

pub use boards::{Boards, RankClause, WallClause};
pub use calendar::{Calendar, STORAGE};
pub use call::{Call, whole_number};
pub use clock::{CLOCK, CallClock, given_day, latest_date};
pub use guard::Guard;
pub use range::Range;
pub use rules::{RULES, RuleUse};
pub use signing::SigningRequest;
pub use timeline::{DayRequest, RangeRequest, TimelineRequest, default_unit};
pub use walls::{SCOPE, WallsRequest, keyword_among_walls};
