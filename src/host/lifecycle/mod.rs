//! `MODULE LOAD` and `MODULE UNLOAD`.

pub mod load;
pub mod unload;
