//! Registers a command with its arity, flags, key specs, ACL categories and `COMMAND DOCS`.
//!
//! This is done by hand because 7.0 refuses a module built with the `#[command]` macro of `redis-module`.

use std::ffi::{CString, c_char, c_int};
use std::mem::zeroed;

use redis_module::raw;

use super::description::{ArgDoc, ArgKind};
use super::entry::{Command, EntryPoint};
use super::movable_keys::server_may_ask;
use crate::error::{Result, error};
use crate::host::ffi::api::{OK, api, c_line};
use crate::host::keys::spec::{Access, KeySpec, KeyUse};
use crate::host::keys::undeclared::PROBE_ARGS;
use crate::host::server::context::Ctx;

/// Owns the strings and arrays that the C structs point to, until the server has copied them.
#[derive(Default)]
struct Arena {
    strings: Vec<CString>,
    arg_lists: Vec<Vec<raw::RedisModuleCommandArg>>,
}

impl Arena {
    fn string(&mut self, text: &str) -> *const c_char {
        self.strings.push(c_line(text));
        self.strings[self.strings.len() - 1].as_ptr()
    }

    fn args(&mut self, docs: &[ArgDoc]) -> *mut raw::RedisModuleCommandArg {
        if docs.is_empty() {
            return std::ptr::null_mut();
        }
        let mut list: Vec<_> = docs.iter().map(|doc| self.arg(doc)).collect();
        // SAFETY: the struct has only integers and pointers, so all zeros is a valid value. It ends the list.
        list.push(unsafe { zeroed() });
        let start = list.as_mut_ptr();
        self.arg_lists.push(list);
        start
    }

    fn arg(&mut self, doc: &ArgDoc) -> raw::RedisModuleCommandArg {
        let (type_, key_spec_index) = match doc.kind {
            ArgKind::Key(index) => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_KEY, index),
            ArgKind::Text => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_STRING, -1),
            ArgKind::Integer => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_INTEGER, -1),
            ArgKind::Token => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_PURE_TOKEN, -1),
            ArgKind::Block => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_BLOCK, -1),
            ArgKind::OneOf => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_ONEOF, -1),
        };
        let flags = (u32::from(doc.optional) * raw::REDISMODULE_CMD_ARG_OPTIONAL)
            | (u32::from(doc.multiple) * raw::REDISMODULE_CMD_ARG_MULTIPLE);
        raw::RedisModuleCommandArg {
            name: self.string(&doc.name),
            type_,
            key_spec_index,
            token: doc.token.map_or(std::ptr::null(), |token| self.string(token)),
            flags: flags as c_int,
            subargs: self.args(&doc.parts),
            // SAFETY: the struct has only integers and pointers, so all zeros is a valid value.
            ..unsafe { zeroed() }
        }
    }
}

fn key_spec(spec: &KeySpec) -> raw::RedisModuleCommandKeySpec {
    // SAFETY: the struct has only integers and pointers, so all zeros is a valid value.
    let mut raw: raw::RedisModuleCommandKeySpec = unsafe { zeroed() };
    raw.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_INDEX;
    match *spec {
        KeySpec::At(position, usage) => {
            raw.bs.index.pos = position;
            raw.flags = usage.flags().into();
        }
        KeySpec::After(keyword, from, usage) => {
            raw.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_KEYWORD;
            (raw.bs.keyword.keyword, raw.bs.keyword.startfrom) = (keyword.as_ptr(), from);
            raw.flags = usage.flags().into();
        }
        KeySpec::Counted(position) => {
            raw.bs.index.pos = position;
            raw.flags = KeyUse::Read.flags().into();
            raw.find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_KEYNUM;
            (raw.fk.keynum.firstkey, raw.fk.keynum.keystep) = (1, 1);
        }
        // `INCOMPLETE` makes the server ask the module for the keys. Without it, the ACL would check only the first
        // key.
        KeySpec::Movable(_) => {
            raw.bs.index.pos = 1;
            raw.flags = (KeyUse::Update.flags()
                | raw::REDISMODULE_CMD_KEY_INCOMPLETE
                | raw::REDISMODULE_CMD_KEY_VARIABLE_FLAGS)
                .into();
        }
    }
    raw
}

fn key_specs(specs: &[KeySpec], server_may_ask: bool) -> Vec<raw::RedisModuleCommandKeySpec> {
    match *specs {
        [KeySpec::Movable(fixed)] if !server_may_ask => fixed.iter().map(key_spec).collect(),
        // A cluster routes a module's command only by specs with a fixed position, so add one for the first key of the
        // list. `NOT_KEY` keeps that key from being counted twice.
        [counted @ KeySpec::Counted(at)] if !server_may_ask => {
            let mut routing = key_spec(&KeySpec::At(at + 1, KeyUse::Read));
            routing.flags |= u64::from(raw::REDISMODULE_CMD_KEY_NOT_KEY);
            vec![key_spec(&counted), routing]
        }
        _ => specs.iter().map(key_spec).collect(),
    }
}

impl Ctx {
    pub(in crate::host) fn register_command(&self, entry_point: &EntryPoint<impl Command>) -> Result<()> {
        let (spec, server_may_ask) = (entry_point.command.spec(), server_may_ask(self.lock()));
        let fewest_args = PROBE_ARGS.min(spec.arity.unsigned_abs() as usize);
        assert!(
            entry_point.command.key_specs().iter().all(|key| key.stays_within(fewest_args)),
            "{} has a bad key spec",
            spec.name
        );
        let (flags, category) = match entry_point.access {
            Access::Read => ("readonly", "read"),
            Access::Write => ("write deny-oom", "write"),
            Access::Clear => ("write", "write"),
        };
        let getkeys =
            if entry_point.command.finds_own_keys() && server_may_ask { " getkeys-api" } else { "" };
        let flags = format!("{flags}{getkeys}{}", if spec.fast { " fast" } else { "" });
        let categories =
            format!("{category} {} {}", spec.acl_category, if spec.fast { "fast" } else { "slow" });
        let mut arena = Arena::default();
        let mut key_specs = key_specs(entry_point.command.key_specs(), server_may_ask);
        let version = raw::RedisModuleCommandInfoVersion {
            version: 1,
            sizeof_historyentry: size_of::<raw::RedisModuleCommandHistoryEntry>(),
            sizeof_keyspec: size_of::<raw::RedisModuleCommandKeySpec>(),
            sizeof_arg: size_of::<raw::RedisModuleCommandArg>(),
        };
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. The server copies what `info`
        // points to, which `arena` and the other locals keep until then. It reads each list up to the zeroed entry that
        // is pushed onto it.
        let registered = unsafe {
            key_specs.push(zeroed());
            let info = raw::RedisModuleCommandInfo {
                version: &version,
                summary: arena.string(spec.summary),
                complexity: arena.string(spec.complexity),
                since: arena.string(spec.since),
                tips: if spec.tips.is_empty() {
                    std::ptr::null()
                } else {
                    arena.string(&spec.tips.join(" "))
                },
                arity: spec.arity,
                key_specs: key_specs.as_mut_ptr(),
                args: arena.args(&spec.args),
                ..zeroed()
            };
            let (name, entry) = (arena.string(spec.name), Some(entry_point.function));
            api!(RedisModule_CreateCommand)(self.raw, name, entry, arena.string(&flags), 0, 0, 0) == OK && {
                let command = api!(RedisModule_GetCommand)(self.raw, name);
                // The `write` flag doesn't put a command in `@write`, so set its categories. Redis 7.0 lacks this
                // function.
                let set_categories = raw::RedisModule_SetCommandACLCategories;
                api!(RedisModule_SetCommandInfo)(command, &info) == OK
                    && set_categories.is_none_or(|set| set(command, arena.string(&categories)) == OK)
            }
        };
        if registered { Ok(()) } else { Err(error!("the server refused the command {}", spec.name)) }
    }
}
