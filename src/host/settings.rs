//! Settings, as `CONFIG`, the configuration file and `MODULE LOADEX` reach them.

use std::ffi::{CStr, c_char, c_int, c_longlong, c_void};
use std::ops::RangeInclusive;

use redis_module::raw;

use super::entry::{Module, barrier, quietly};
use super::{Arg, Ctx, FAILED, Global, OK, Text};
use crate::error::{Result, error};

pub struct Number {
    pub name: &'static CStr,
    pub default: i64,
    pub range: RangeInclusive<i64>,
    pub get: fn() -> i64,
    pub set: fn(i64),
}

/// # Safety
/// `error` must be the server's place for a setting's error.
unsafe fn status(outcome: Result<()>, error: *mut *mut raw::RedisModuleString) -> c_int {
    let Err(reason) = outcome else { return OK };
    // SAFETY: the caller vouches for the pointer, and the server frees the string.
    unsafe { *error = Text::new(reason.sentence().as_bytes()).into_raw() };
    FAILED
}

fn data<T>(setting: &'static T) -> *mut c_void {
    std::ptr::from_ref(setting).cast_mut().cast()
}

fn registered(name: &CStr, status: c_int) -> Result<()> {
    if status == OK { Ok(()) } else { Err(error!("the server refused the setting {name:?}")) }
}

impl Number {
    pub fn register(&'static self, ctx: &Ctx) -> Result<()> {
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> c_longlong {
            // SAFETY: the data is the static setting that was registered.
            barrier(|| Ok((unsafe { &*setting.cast::<Number>() }.get)())).unwrap_or_default()
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: c_longlong,
            setting: *mut c_void,
            error: *mut *mut raw::RedisModuleString,
        ) -> c_int {
            // SAFETY: the data is the static setting that was registered, and `error` is the server's.
            unsafe {
                let set = (*setting.cast::<Number>()).set;
                let outcome = barrier(|| {
                    set(value);
                    Ok(())
                });
                status(outcome, error)
            }
        }
        let (name, min, max) = (self.name.as_ptr(), *self.range.start(), *self.range.end());
        // SAFETY: the context is that of the load, and the setting is static.
        registered(self.name, unsafe {
            let register = api!(RedisModule_RegisterNumericConfig);
            register(ctx.raw, name, self.default, 0, min, max, Some(get), Some(set), None, data(self))
        })
    }
}

/// A setting that is parsed from text, and reads back as it was written.
pub struct Parsed {
    name: &'static CStr,
    default: &'static CStr,
    /// Takes the new text, or refuses it and changes nothing.
    accept: fn(&[u8]) -> Result<()>,
    text: Global<Option<Text>>,
}

impl Parsed {
    pub const fn new(name: &'static CStr, default: &'static CStr, accept: fn(&[u8]) -> Result<()>) -> Self {
        Self { name, default, accept, text: Global::new(None) }
    }

    pub fn text(&self) -> String {
        self.text
            .borrow()
            .as_ref()
            .map_or(String::new(), |text| text.arg().bytes().escape_ascii().to_string())
    }

    pub fn release(&self) {
        self.text.take();
    }

    pub fn register<M: Module>(&'static self, ctx: &Ctx) -> Result<()> {
        unsafe extern "C" fn apply<M: Module>(
            raw: *mut raw::RedisModuleCtx,
            _: *mut c_void,
            _: *mut *mut raw::RedisModuleString,
        ) -> c_int {
            // SAFETY: the server's context is live, but has no client to open keys with. A detached one has.
            unsafe {
                let ctx = Ctx::new(api!(RedisModule_GetDetachedThreadSafeContext)(raw));
                quietly(|| {
                    M::reconfigured(&ctx);
                });
                api!(RedisModule_FreeThreadSafeContext)(ctx.raw);
            }
            OK
        }
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> *mut raw::RedisModuleString {
            // SAFETY: the data is the static setting that was registered.
            let setting = unsafe { &*setting.cast::<Parsed>() };
            let text = barrier(|| Ok(setting.text.borrow().as_ref().map(|text| text.arg().raw())));
            text.ok().flatten().unwrap_or_default()
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: *mut raw::RedisModuleString,
            setting: *mut c_void,
            error: *mut *mut raw::RedisModuleString,
        ) -> c_int {
            // SAFETY: the data is the static setting that was registered, and the rest is the server's.
            unsafe {
                let setting = &*setting.cast::<Parsed>();
                let outcome = barrier(|| {
                    let text = Arg::from_raw(value).map_or(&[][..], Arg::bytes);
                    (setting.accept)(text)?;
                    setting.text.replace(Some(Text::new(text)));
                    Ok(())
                });
                status(outcome, error)
            }
        }
        // SAFETY: the context is that of the load, and the setting is static.
        registered(self.name, unsafe {
            let register = api!(RedisModule_RegisterStringConfig);
            register(
                ctx.raw,
                self.name.as_ptr(),
                self.default.as_ptr(),
                0,
                Some(get),
                Some(set),
                Some(apply::<M>),
                data(self),
            )
        })
    }
}

/// Gives every registered setting its configured or default value.
pub fn load(ctx: &Ctx) -> Result<()> {
    // SAFETY: the context is that of the load.
    match unsafe { api!(RedisModule_LoadConfigs)(ctx.raw) } {
        OK => Ok(()),
        _ => Err(error!("a setting is invalid; the line above says which")),
    }
}
