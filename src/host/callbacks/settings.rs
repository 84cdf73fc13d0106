//! The module's settings, which `CONFIG SET`, the configuration file and `MODULE LOADEX` can set.

use std::ffi::{CStr, c_char, c_int, c_longlong, c_void};
use std::ops::RangeInclusive;

use redis_module::raw;

use super::filter::Filter;
use crate::error::{Result, error};
use crate::host::ffi::api::{FAILED, OK, api};
use crate::host::ffi::barrier::{barrier, barrier_without_reply};
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::{Arg, Text};
use crate::host::server::context::Ctx;

/// One setting.
#[derive(Clone, Copy)]
pub enum Setting {
    /// A whole number.
    Number(&'static NumberSetting),
    /// Text that the module parses.
    Text(&'static TextSetting),
}

/// A setting that is a whole number. The server parses it, and checks its range.
pub struct NumberSetting {
    /// The setting's name, without the module's prefix.
    pub name: &'static CStr,
    pub default: i64,
    pub range: RangeInclusive<i64>,
    /// Returns the current value.
    pub get: fn(ServerLock) -> i64,
    /// Stores a new value.
    pub set: fn(ServerLock, i64),
}

/// Parses and stores a setting's new text. On an error it must change nothing.
type Accept = fn(ServerLock, &[u8]) -> Result<()>;

/// A setting that is parsed from text, and reads back as it was written.
pub struct TextSetting {
    name: &'static CStr,
    default: &'static CStr,
    accept: Accept,
    text: Global<Option<Text>>,
}

impl TextSetting {
    /// Creates a setting. `name` has no module prefix.
    pub const fn new(name: &'static CStr, default: &'static CStr, accept: Accept) -> Self {
        // SAFETY: the string is shared only with the server, which reads it under its lock.
        Self { name, default, accept, text: unsafe { Global::without_send(None) } }
    }

    /// The setting's current text, escaped for a log line or `INFO`.
    pub fn text(&self, lock: ServerLock) -> String {
        let text = self.text.get(lock).borrow();
        text.as_ref().map_or(String::new(), |text| text.arg().bytes().escape_ascii().to_string())
    }
}

impl Setting {
    /// Frees what the setting holds, since nothing drops a static.
    pub(in crate::host) fn release(self, lock: ServerLock) {
        if let Self::Text(setting) = self {
            setting.text.get(lock).take();
        }
    }

    fn register<F: Filter>(self, ctx: &Ctx) -> Result<()> {
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. Each setting is static, and is
        // registered with the functions that cast its pointer back to its own type.
        let (name, status) = unsafe {
            match self {
                Self::Number(setting @ NumberSetting { name, default, range, .. }) => {
                    let register = api!(RedisModule_RegisterNumericConfig);
                    let (min, max, data) = (*range.start(), *range.end(), pointer_to(setting));
                    let (get, set) = (Some(get_number as _), Some(set_number as _));
                    (name, register(ctx.raw, name.as_ptr(), *default, 0, min, max, get, set, None, data))
                }
                Self::Text(setting @ TextSetting { name, default, .. }) => {
                    let (register, data) = (api!(RedisModule_RegisterStringConfig), pointer_to(setting));
                    let (get, set, apply) = (Some(get_text as _), Some(set_text as _), Some(apply::<F> as _));
                    (name, register(ctx.raw, name.as_ptr(), default.as_ptr(), 0, get, set, apply, data))
                }
            }
        };
        if status == OK { Ok(()) } else { Err(error!("the server refused the setting {name:?}")) }
    }
}

impl Ctx {
    /// Registers the settings, and gives each its configured or default value.
    pub(in crate::host) fn register_settings<F: Filter>(&self, settings: &[Setting]) -> Result<()> {
        settings.iter().try_for_each(|setting| setting.register::<F>(self))?;
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held.
        match unsafe { api!(RedisModule_LoadConfigs)(self.raw) } {
            OK => Ok(()),
            _ => Err(error!("a setting is invalid; the line above says which")),
        }
    }
}

fn pointer_to<T>(setting: &'static T) -> *mut c_void {
    std::ptr::from_ref(setting).cast_mut().cast()
}

/// # Safety
/// `error` must be the out-parameter that the server passed to a setting's `set` callback.
unsafe fn status(outcome: Result<()>, error: *mut *mut raw::RedisModuleString) -> c_int {
    let Err(reason) = outcome else { return OK };
    // SAFETY: by this function's contract, `error` is writable. The server frees the string, and `into_raw` keeps us
    // from freeing it too.
    unsafe { *error = Text::new(reason.message().as_bytes()).into_raw() };
    FAILED
}

unsafe extern "C" fn get_number(_: *const c_char, setting: *mut c_void) -> c_longlong {
    // SAFETY: `register` pairs this function with a static `NumberSetting`, and the server holds its lock.
    let (setting, lock) = unsafe { (&*setting.cast::<NumberSetting>(), ServerLock::assume_held()) };
    barrier(|| Ok((setting.get)(lock))).unwrap_or_default()
}

unsafe extern "C" fn set_number(
    _: *const c_char,
    value: c_longlong,
    setting: *mut c_void,
    error: *mut *mut raw::RedisModuleString,
) -> c_int {
    // SAFETY: `register` pairs this function with a static `NumberSetting`, and the server holds its lock.
    let (setting, lock) = unsafe { (&*setting.cast::<NumberSetting>(), ServerLock::assume_held()) };
    let outcome = barrier(|| {
        (setting.set)(lock, value);
        Ok(())
    });
    // SAFETY: the server passed `error` for this purpose.
    unsafe { status(outcome, error) }
}

/// Returns the setting's text. The server copies it at once, and doesn't free it.
unsafe extern "C" fn get_text(_: *const c_char, setting: *mut c_void) -> *mut raw::RedisModuleString {
    // SAFETY: `register` pairs this function with a static `TextSetting`, and the server holds its lock.
    let (setting, lock) = unsafe { (&*setting.cast::<TextSetting>(), ServerLock::assume_held()) };
    let text = barrier(|| Ok(setting.text.get(lock).borrow().as_ref().map(|text| text.arg().raw())));
    text.ok().flatten().unwrap_or_default()
}

unsafe extern "C" fn set_text(
    _: *const c_char,
    value: *mut raw::RedisModuleString,
    setting: *mut c_void,
    error: *mut *mut raw::RedisModuleString,
) -> c_int {
    // SAFETY: `register` pairs this function with a static `TextSetting`. The server holds its lock, and keeps
    // `value`, until the return.
    let (setting, lock, value) =
        unsafe { (&*setting.cast::<TextSetting>(), ServerLock::assume_held(), Arg::from_raw(value)) };
    let outcome = barrier(|| {
        let text = value.map_or(&[][..], Arg::bytes);
        (setting.accept)(lock, text)?;
        setting.text.get(lock).replace(Some(Text::new(text)));
        Ok(())
    });
    // SAFETY: the server passed `error` for this purpose.
    unsafe { status(outcome, error) }
}

/// The callback that runs after `CONFIG SET` has set all the settings that it was given.
unsafe extern "C" fn apply<F: Filter>(
    raw: *mut raw::RedisModuleCtx,
    _: *mut c_void,
    _: *mut *mut raw::RedisModuleString,
) -> c_int {
    // SAFETY: the server passes a valid context under its lock. That context has no client, which `Ctx` needs, but a
    // detached context has one. It is freed only after its last use.
    unsafe {
        let detached = api!(RedisModule_GetDetachedThreadSafeContext)(raw);
        barrier_without_reply(|| Ctx::new(detached).update_filter::<F>());
        api!(RedisModule_FreeThreadSafeContext)(detached);
    }
    OK
}
