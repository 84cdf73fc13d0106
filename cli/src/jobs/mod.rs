//! The subcommands, which the tool calls jobs. Each has a `run` function, and no job imports another.

pub mod audit;
pub mod erase;
pub mod export;
pub mod import;
pub mod report;
pub mod show;
pub mod walls;
