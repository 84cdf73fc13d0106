//! The module's pure code, which needs no server. A cdylib can't be linked to, so it is compiled again here.
#![allow(dead_code, unused_imports, clippy::all)]

#[path = "../../src/bits/mod.rs"]
pub mod bits;
#[path = "../../src/calendar/mod.rs"]
pub mod calendar;
#[path = "../../src/error.rs"]
pub mod error;
#[path = "../../src/guard/mod.rs"]
pub mod guard;
#[path = "../../src/lite.rs"]
pub mod lite;
#[path = "../../src/number.rs"]
pub mod number;
#[path = "../../src/timeline/mod.rs"]
pub mod timeline;

/// The lines of an input, which stand for a call's arguments.
pub fn words(input: &[u8]) -> Vec<&[u8]> {
    input.split(|&byte| byte == b'\n').collect()
}
