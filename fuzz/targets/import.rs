//! Fuzzes the options and the file parser of `sign-cli import --dry-run`. Both `--tz` and `--day-start` are always
//! given, so the tool never connects to a server.
#![no_main]

use clap::Parser;
use sign_cli::{CommandLine, Log, run, without_passwords};

const OPTIONS: [&str; 16] = [
    "layout",
    "walls",
    "since",
    "ids",
    "tz",
    "day-start",
    "from",
    "to",
    "date-format",
    "user-column",
    "date-column",
    "where",
    "encoding",
    "backslash",
    "source-tz",
    "streak-column",
];

/// The possible starts of the file. Random input would seldom form a header, so without these the cells would seldom be
/// parsed.
const OPENINGS: [&str; 4] = ["", "user,date\n", "user,date\n7,", "user\tdate\n"];

// The first byte picks one of the `OPENINGS`, and one of the `OPTIONS` or none. The rest of the first line is that
// option's value, and the other lines are the rest of the file.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    let (value, table) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()));
    let value = String::from_utf8_lossy(value);
    without_passwords(&value);

    let file = tempfile::NamedTempFile::new().unwrap();
    let opening = OPENINGS[usize::from(choice / 64)].as_bytes();
    std::fs::write(&file, [opening, table.get(1..).unwrap_or_default()].concat()).unwrap();
    let chosen = OPTIONS.get(usize::from(choice % 32)).copied();
    let mut arguments =
        vec!["sign-cli".into(), "import".into(), "--dry-run".into(), file.path().display().to_string()];
    arguments.extend(chosen.map(|option| format!("--{option}={value}")));
    let layout = if chosen == Some("since") { "s:*" } else { "s:*:%Y" };
    for (option, usual) in
        [("layout", layout), ("tz", "America/Santiago"), ("day-start", "04:00"), ("source-tz", "UTC")]
    {
        arguments.extend((chosen != Some(option)).then(|| format!("--{option}={usual}")));
    }
    if let Ok(command_line) = CommandLine::try_parse_from(arguments) {
        _ = run(&command_line, &Log::default());
    }
});
