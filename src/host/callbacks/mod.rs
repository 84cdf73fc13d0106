//! The callbacks other than commands: the command filter, the module's settings, and its section of `INFO`.

pub mod filter;
pub mod info;
pub mod settings;
