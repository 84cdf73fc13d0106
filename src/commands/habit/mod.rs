//! Commands that use more than the timeline: check-ins, make-ups, freezes, rewards and the stored habit.

pub mod checkin;
pub mod claim;
pub mod freeze;
pub mod inspect;
pub mod makeup;
