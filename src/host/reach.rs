//! Reached keys: keys that a command reads without declaring them, so the server checks nothing about them.

use std::cell::OnceCell;

use sign_core::hash_tag;

use super::acl::Caller;
use super::context::Ctx;
use super::key::{Key, Kind, Mode};
use super::text::{Arg, Text};
use crate::error::{Quoted, Result, error};

/// Opens the reached keys of one command, whose first argument is a declared key.
pub struct Reacher<'c> {
    ctx: &'c Ctx,
    args: &'c [Arg<'c>],
    caller: OnceCell<Caller>,
}

impl<'c> Reacher<'c> {
    #[inline]
    pub fn new(ctx: &'c Ctx, args: &'c [Arg<'c>]) -> Self {
        Self { ctx, args, caller: OnceCell::new() }
    }

    /// In a cluster, a key of another slot is not refused but looked up in the wrong place.
    pub fn check_slot(&self, name: &[u8]) -> Result<()> {
        let declared = self.args[1].bytes();
        if self.ctx.lock().in_cluster() && hash_tag::hashed_part(name) != hash_tag::hashed_part(declared) {
            return Err(error!(
                CROSSSLOT,
                "{} must have the same hash tag as {}: put the same text in braces in both names",
                Quoted(name),
                Quoted(declared)
            ));
        }
        Ok(())
    }

    /// Opens a String for reading, after the checks that the server makes of a declared key.
    pub fn open<'k>(&'k self, name: Arg<'k>) -> Result<Key<'k>> {
        if self.ctx.lock().in_cluster() {
            self.check_slot(name.bytes())?;
        }
        self.check_acl(name)?;
        let key = self.ctx.open(name, Kind::String, Mode::Peek)?;
        if !key.exists() && self.ctx.lock().in_cluster() && !self.ctx.serves_all(&[self.args[1], name]) {
            return Err(error!(
                TRYAGAIN,
                "{} may be on another node while its slot migrates; retry",
                Quoted(name.bytes())
            ));
        }
        Ok(key)
    }

    fn check_acl(&self, name: Arg) -> Result<()> {
        let caller = self.caller.get_or_init(|| Caller::of(self.ctx));
        // The second argument may be a key too. The blanks make a syntax error, for which a command that finds
        // its own keys asks only to read the first. Other writes ask to write it, which a read doesn't need.
        let blank = Text::new(b"");
        let (second, blank) = (*self.args.get(2).unwrap_or(&name), blank.arg());
        if caller.may_run(self.ctx, &[self.args[0], name, second, blank, blank, blank])
            || caller.may_run(self.ctx, &[Text::new(b"GET").arg(), name])
        {
            return Ok(());
        }
        caller.log_refusal(self.ctx, name);
        Err(error!(
            NOPERM,
            "this user may not read {}, which the answer needs; add it to the user's key patterns",
            Quoted(name.bytes())
        ))
    }
}
