//! The client for a standalone server or a whole cluster.
//!
//! | File | Holds |
//! |---|---|
//! | `scan`, `clock` | `SCAN` over all primaries; the module's time zone and day start |
//! | `client` | [`Server`], which batches calls, follows redirections and sorts error replies |
//! | `nodes` | The connections, and the map from hash slots to nodes |
//! | `address`, `replies` | Connecting and logging in; reading replies with a timeout |

mod address;
mod client;
mod clock;
mod nodes;
mod replies;
mod scan;

pub use self::client::{BATCH, ErrorReply, Reply, Server};
pub use self::scan::Scan;
