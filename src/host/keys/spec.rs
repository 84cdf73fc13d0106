//! The description of a command that the server gets at the load: its flags, its keys and `COMMAND DOCS`.

use std::ffi::{CStr, c_int};

use redis_module::raw;

/// What a command does to the data, which decides its flags and ACL category.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It changes nothing, and so runs on replicas.
    Read,
    /// A write that may allocate, and so is refused when memory is full.
    Write,
    /// A write that never grows the data.
    Clear,
}

/// What a command does with a key, which decides the ACL permission that it needs.
#[derive(Clone, Copy)]
pub enum KeyUse {
    /// It only reads the key.
    Read,
    /// It reads the key and may change it.
    Update,
    /// It replaces the key, and tells nothing of the old value.
    Overwrite,
}

impl KeyUse {
    pub(in crate::host) fn flags(self) -> u32 {
        match self {
            Self::Read => raw::REDISMODULE_CMD_KEY_RO | raw::REDISMODULE_CMD_KEY_ACCESS,
            Self::Overwrite => raw::REDISMODULE_CMD_KEY_OW | raw::REDISMODULE_CMD_KEY_UPDATE,
            Self::Update => {
                raw::REDISMODULE_CMD_KEY_RW
                    | raw::REDISMODULE_CMD_KEY_ACCESS
                    | raw::REDISMODULE_CMD_KEY_UPDATE
            }
        }
    }
}

/// Where keys stand among the arguments. The command's name is at position 0.
#[derive(Clone, Copy)]
pub enum KeySpec {
    /// The key at this position.
    At(c_int, KeyUse),
    /// The key after a keyword, which is looked for from this position on.
    After(&'static CStr, c_int, KeyUse),
    /// The first argument and others behind keywords, which only the module can find. It must be the only spec.
    /// A server that may not ask the module gets the inner specs. They may leave out written keys if the first key is
    /// written too, and should, where a user's name could pass for their keyword.
    Movable(&'static [KeySpec]),
    /// As many keys as the argument at this position says, all of which are read.
    Counted(c_int),
}

impl KeySpec {
    /// Whether the server stays inside any `words` or more when it follows this spec. It takes that on trust.
    pub(in crate::host) fn stays_within(&self, argc: usize) -> bool {
        match *self {
            Self::At(position, _) | Self::After(_, position, _) => position >= 1,
            Self::Counted(position) => (1..argc as c_int).contains(&position),
            Self::Movable(fixed) => fixed.iter().all(|spec| spec.stays_within(argc)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KeySpec::*;
    use super::KeyUse::Read;

    #[test]
    fn a_spec_that_would_lead_the_server_out_of_the_arguments_is_noticed() {
        assert!(
            [At(1, Read), At(9, Read), Counted(2), Movable(&[At(1, Read)])]
                .iter()
                .all(|spec| spec.stays_within(3))
        );
        assert!(
            ![At(-1, Read), Counted(0), Counted(3), Movable(&[Counted(3)])]
                .iter()
                .any(|spec| spec.stays_within(3))
        );
    }
}
