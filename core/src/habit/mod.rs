//! A habit's rules on top of a timeline: streak freezes, the date on which a streak expires, and rewards.
//!
//! Each file adds methods to [`Timeline`](crate::timeline::Timeline). Nothing in [`timeline`](crate::timeline) calls
//! them. That module defines signed, missed, streak, break, word and marks, and these terms are added here:
//!
//! - A *freeze* turns one missed day that would end a streak into a *frozen* day, which is excused. The *stock* is the
//!   number of freezes that a user has left.
//! - A day is *settled* once it is decided for good whether it takes a freeze. No job runs at night, so each command
//!   settles the days since the last write. Say a user with a stock of 2 signs on Monday and returns on Friday.
//!   Friday's check-in freezes Tuesday and Wednesday, and Thursday breaks the streak.
//! - A *grant* is the stored record that a reward was paid. A recurring reward is paid at each *multiple* of its
//!   milestone, such as 7, 14 and 21 days.
//!
//! | File | Job |
//! |---|---|
//! | `freezing` | Settles days, spending freezes |
//! | `expiry` | Predicts when a streak is lost, counting the freezes in stock |
//! | `rewards` | Decides whether a reward that was granted before has been earned again |

mod expiry;
mod freezing;
mod rewards;
