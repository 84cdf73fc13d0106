//! Opening keys and reading them in place.
//!
//! | File | Job |
//! |---|---|
//! | `spec` | Key specs: where a command's keys are among its arguments, and how it uses them |
//! | `key` | One open key |
//! | `keyspace` | The only way for a handler to open a key |
//! | `undeclared` | ACL and cluster checks for keys that the key specs don't cover |
//! | `eviction` | Whether `maxmemory` may evict a key |

pub mod eviction;
pub mod key;
pub mod keyspace;
pub mod spec;
pub mod undeclared;
