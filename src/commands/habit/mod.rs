//! Commands that write more than the timeline: check-ins, make-ups, freezes and rewards.

pub mod checkin;
pub mod claim;
pub mod freeze;
pub mod makeup;
