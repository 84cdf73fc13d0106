//! One call of a command, as its handler sees it.

use crate::error::Result;
use crate::host::{Arg, Key, Keyspace, Kind, Mode};
use crate::request;

pub struct Call<'a> {
    pub request: &'a request::Call<'a>,
    pub ctx: &'a Keyspace<'a>,
}

impl<'a> std::ops::Deref for Call<'a> {
    type Target = request::Call<'a>;
    fn deref(&self) -> &Self::Target {
        self.request
    }
}

impl<'a> Call<'a> {
    /// Opens the first argument as a String.
    #[inline(always)]
    pub fn open(&self, mode: Mode) -> Result<Key<'a, 'a>> {
        self.ctx.open(self.args[1], Kind::String, mode)
    }

    /// Opens a wall, or a timeline that is read without its calendar.
    #[inline(always)]
    pub fn open_bitmap(&self, name: Arg<'a>, mode: Mode) -> Result<Key<'a, 'a>> {
        let key = self.ctx.open(name, Kind::String, mode)?;
        sign_core::timeline::refuse_as_bitmap(key.bytes(), || name.bytes())?;
        Ok(key)
    }
}
