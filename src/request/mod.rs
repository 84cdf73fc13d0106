//! From arguments and settings to typed requests. Nothing here can reach the data.
//!
//! It takes two steps. First the command's [`Grammar`] finds where each clause stands, and that makes a [`Call`].
//! Then the handler turns the call into its request, which checks each value and gives it a type.
//!
//! | File | Holds |
//! |---|---|
//! | `call` | The values of a parsed call |
//! | `clock`, `calendar`, `range`, `rules` | `TZ` and `DAYSTART`, and the manual's `<calendar>`, `<range>` and `<rules>` |
//! | `timeline`, `signing`, `guard`, `walls` | The requests, and parts of them, that several commands share |
//!
//! A request that only one command makes stands beside its handler.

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
