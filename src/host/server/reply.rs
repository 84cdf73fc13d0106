//! Replies. A handler returns one whole, so a failure half-way never leaves a client with part of one.

use std::ffi::c_long;

use super::context::Ctx;
use crate::error::Result;
use crate::host::ffi::api::{api, c_line};

/// What a client gets. The server gives it the form of the client's protocol.
pub enum Reply {
    /// No value.
    Nil,
    /// An integer.
    Int(i64),
    /// A string that needs no allocation.
    Short([u8; 10]),
    /// Any string.
    Bytes(Vec<u8>),
    /// A list.
    Array(Vec<Reply>),
    /// A list of lists of three, in one allocation.
    Triples(Vec<[Small; 3]>),
    /// Named fields. The server flattens them for RESP2.
    Map(Vec<(&'static str, Reply)>),
    /// A map that needs no allocation: up to four names, and the value of each. Further values are not sent.
    Few(&'static [&'static str], [Small; 4]),
}

/// An item that owns no memory, so a list of them is freed without a look at each.
#[derive(Clone, Copy)]
pub enum Small {
    /// An integer.
    Int(i64),
    /// A string.
    Text([u8; 10]),
}

impl From<Small> for Reply {
    fn from(item: Small) -> Self {
        match item {
            Small::Int(number) => Self::Int(number),
            Small::Text(bytes) => Self::Short(bytes),
        }
    }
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
    /// Answers the context's client. It must be waiting for a reply, or would take this for that of its next command.
    pub(in crate::host) fn reply(&self, outcome: &Result<Reply>) {
        match outcome {
            // Most replies are one integer, and need not pay for the recursion in `send`.
            Ok(Reply::Int(number)) => self.send_integer(*number),
            Ok(reply) => self.send(reply),
            Err(error) => {
                let line = c_line(&error.to_string());
                // SAFETY: `Ctx` ensures a valid context. The server copies the C string.
                unsafe { api!(RedisModule_ReplyWithError)(self.raw, line.as_ptr()) };
            }
        }
    }

    fn send_integer(&self, number: i64) {
        // SAFETY: `Ctx` ensures a valid context.
        unsafe { api!(RedisModule_ReplyWithLongLong)(self.raw, number) };
    }

    fn send(&self, reply: &Reply) {
        let ctx = self.raw;
        // SAFETY: `Ctx` ensures a valid context. Each pointer comes with its slice's length, and the server copies
        // the bytes. Each array and map is followed by as many items as it announces.
        unsafe {
            let string = |bytes: &[u8]| {
                api!(RedisModule_ReplyWithStringBuffer)(ctx, bytes.as_ptr().cast(), bytes.len())
            };
            let small = |item: &Small| match item {
                Small::Int(number) => self.send_integer(*number),
                Small::Text(bytes) => _ = string(bytes),
            };
            match reply {
                Reply::Nil => _ = api!(RedisModule_ReplyWithNull)(ctx),
                Reply::Int(number) => self.send_integer(*number),
                Reply::Short(bytes) => _ = string(bytes),
                Reply::Bytes(bytes) => _ = string(bytes),
                Reply::Array(items) => {
                    api!(RedisModule_ReplyWithArray)(ctx, items.len() as c_long);
                    items.iter().for_each(|item| self.send(item));
                }
                Reply::Triples(rows) => {
                    api!(RedisModule_ReplyWithArray)(ctx, rows.len() as c_long);
                    for row in rows {
                        api!(RedisModule_ReplyWithArray)(ctx, row.len() as c_long);
                        row.iter().for_each(small);
                    }
                }
                Reply::Map(fields) => {
                    api!(RedisModule_ReplyWithMap)(ctx, fields.len() as c_long);
                    for (name, value) in fields {
                        string(name.as_bytes());
                        self.send(value);
                    }
                }
                Reply::Few(names, values) => {
                    let fields = names.iter().zip(values);
                    api!(RedisModule_ReplyWithMap)(ctx, fields.len() as c_long);
                    for (name, value) in fields {
                        string(name.as_bytes());
                        small(value);
                    }
                }
            }
        }
    }
}
