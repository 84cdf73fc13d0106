//! The guard against sparse offsets, which would make the server allocate a huge String for one bit.
//!
//! `native` applies it to `SETBIT`, `BITFIELD` and `SETRANGE`. `inspect` reports on a key. `id` gives out the dense IDs
//! that avoid the problem. The check on the module's own writes is in `store::guard`.

pub mod id;
pub mod inspect;
pub mod native;
