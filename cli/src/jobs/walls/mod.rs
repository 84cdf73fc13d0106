//! `sign-cli walls build` and `sign-cli walls check`.

pub mod build;
pub mod check;
mod signed_days;
