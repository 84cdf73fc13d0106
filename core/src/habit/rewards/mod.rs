//! `REWARDS`: decides what a check-in, a make-up or a gift has newly earned.
//!
//! A call is granted what the user's runs earn with its fact, less what they earned without it. With `7:every`, a late
//! check-in that joins runs of 4 and 9 into one of 14 is granted 2 − 1. So no order of arrival loses a grant, and an
//! imported day pays nothing.
//!
//! That alone would pay again for a day that is unsigned and signed again, or for a streak that is split and grows back.
//! So a ledger also remembers, in [`Grants`], each day that it has *seen* signed, and the lengths of the recent runs.
//!
//! | File | Job |
//! |---|---|
//! | `reward` | [`Reward`] and [`Grant`], and their text |
//! | `review` | [`Review`]: the recent runs, with a call's fact and without it |
//! | `grants` | [`Grants`]: what a ledger remembers, and the decision |
//! | `undone` | Recognizes the days that were unsigned |
//! | `debts` | The grants that the runs no longer earn |
//! | `log` | The recent grants |

mod debts;
mod grants;
mod log;
mod review;
mod reward;
mod undone;

pub(crate) use debts::{Debt, Debts};
pub use grants::Grants;
pub(crate) use log::{Entry, Log};
pub use review::{Occasion, Review};
pub use reward::{Grant, Kind, ListError, Reward};
