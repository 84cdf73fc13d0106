//! `sign-cli walls`: its two jobs, and how both turn timelines into bits of walls.

pub mod build;
pub mod check;
mod signed_days;
