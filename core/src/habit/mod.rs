//! A habit's rules on top of a timeline: streak freezes, the date on which a streak expires, and rewards.
//!
//! Each file adds methods to [`Timeline`](crate::timeline::Timeline). Nothing in [`timeline`](crate::timeline) calls
//! them.

mod expiry;
mod freezing;
mod rewards;
