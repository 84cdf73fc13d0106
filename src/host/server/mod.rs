//! What any callback can ask of the server, apart from opening keys.
//!
//! | File | Job |
//! |---|---|
//! | `context` | `RedisModuleCtx` |
//! | `facts` | The server's product, version, role and clock |
//! | `options` | `RedisModule_SetModuleOptions` |
//! | `call` | Calls to native commands |
//! | `acl` | The permissions of the user who sent the command |
//! | `reply` | Replies to the client |

pub mod acl;
pub mod call;
pub mod context;
pub mod facts;
pub mod options;
pub mod reply;
