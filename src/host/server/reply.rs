//! Replies. A handler builds its whole reply before any of it is sent, so an error can't leave a client with half of one.

use std::ffi::c_long;

use super::context::Ctx;
use crate::error::Result;
use crate::host::ffi::api::{api, c_line};

/// A reply. The server encodes it in the client's protocol, RESP2 or RESP3.
pub enum Reply {
    Nil,
    Int(i64),
    /// A string of ten bytes, such as a date. Unlike `Bytes`, it needs no allocation.
    Short([u8; 10]),
    Bytes(Vec<u8>),
    Array(Vec<Reply>),
    /// Named fields. In RESP2 the server sends them as a flat array of names and values.
    Map(Vec<(&'static str, Reply)>),
    /// A map of four names to small integers. Unlike `Map`, it needs no allocation.
    ShortMap(&'static [&'static str; 4], [u8; 4]),
}

impl From<bool> for Reply {
    fn from(yes: bool) -> Self {
        Self::Int(yes.into())
    }
}

impl From<u64> for Reply {
    fn from(count: u64) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }
}

impl Ctx {
    /// Sends a reply or an error to the context's client. The client must be waiting for one, or it would take this
    /// for the reply to its next command.
    pub(in crate::host) fn reply(&self, outcome: &Result<Reply>) {
        match outcome {
            Ok(reply) => self.send(reply),
            Err(error) => {
                let line = c_line(&error.to_string());
                // SAFETY: a `Ctx` exists, so the context is valid. The server copies the C string.
                unsafe { api!(RedisModule_ReplyWithError)(self.raw, line.as_ptr()) };
            }
        }
    }

    fn send(&self, reply: &Reply) {
        let ctx = self.raw;
        // SAFETY: a `Ctx` exists, so the context is valid. Each pointer comes with its slice's length, and the server
        // copies the bytes. Each array and map is followed by as many items as its header says.
        unsafe {
            let string = |bytes: &[u8]| {
                api!(RedisModule_ReplyWithStringBuffer)(ctx, bytes.as_ptr().cast(), bytes.len());
            };
            match reply {
                Reply::Nil => _ = api!(RedisModule_ReplyWithNull)(ctx),
                Reply::Int(number) => _ = api!(RedisModule_ReplyWithLongLong)(ctx, *number),
                Reply::Short(bytes) => string(bytes),
                Reply::Bytes(bytes) => string(bytes),
                Reply::Array(items) => {
                    api!(RedisModule_ReplyWithArray)(ctx, items.len() as c_long);
                    items.iter().for_each(|item| self.send(item));
                }
                Reply::Map(fields) => {
                    api!(RedisModule_ReplyWithMap)(ctx, fields.len() as c_long);
                    for (name, value) in fields {
                        string(name.as_bytes());
                        self.send(value);
                    }
                }
                Reply::ShortMap(names, values) => {
                    api!(RedisModule_ReplyWithMap)(ctx, names.len() as c_long);
                    for (name, &value) in names.iter().zip(values) {
                        string(name.as_bytes());
                        api!(RedisModule_ReplyWithLongLong)(ctx, value.into());
                    }
                }
            }
        }
    }
}
