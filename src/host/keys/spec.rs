//! Key specs, which tell the server where a command's keys are among its arguments. It needs them for ACLs and cluster
//! routing.

use std::ffi::{CStr, c_int};

use redis_module::raw;

/// What a command does to the data, which decides its flags and ACL category.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The command changes nothing, and so may run on replicas.
    Read,
    /// A write that may allocate, and so is refused when memory is full.
    Write,
    /// A write that never grows the data.
    Clear,
}

/// What a command does with a key, which decides the ACL permission that it needs.
#[derive(Clone, Copy)]
pub enum KeyUse {
    /// The command only reads the key.
    Read,
    /// The command reads the key and may change it.
    Update,
    /// The command replaces the key, and reveals nothing of the old value.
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
    /// The key that follows a keyword. The server searches for the keyword from this position on.
    After(&'static CStr, c_int, KeyUse),
    /// The first argument, and further keys in clauses, which only the module's parser can find. This must be the
    /// command's only spec.
    ///
    /// Where the server can't ask the module (see `movable_keys`), it gets the inner specs instead. If the first key is
    /// written, they may leave out other written keys, which the module then checks itself. They should leave out a key
    /// if some value before it could equal its keyword.
    Movable(&'static [KeySpec]),
    /// As many keys as the argument at this position says, all of which are read.
    Counted(c_int),
}

impl KeySpec {
    /// Whether the server can follow this spec in any call of `argc` or more arguments, without reading past the end.
    /// The server doesn't check that itself.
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
