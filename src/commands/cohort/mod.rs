//! Commands on many walls. A wall has one bit for each user, and usually stands for one day.

pub mod cohortstore;
pub mod queries;
