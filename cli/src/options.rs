//! The command line. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use encoding_rs::Encoding;
use sign_core::calendar::{Clock, Date, Period};

use crate::dates::{Days, parse_date, parse_day_start, parse_period, parse_zone};

/// A wrong command line that only the job can tell, such as a missing `--layout`.
#[derive(Debug)]
pub struct Usage(pub String);

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

/// Makes a [`Usage`] error, as `format!` makes a string.
macro_rules! usage {
    ($($words:tt)*) => { anyhow::Error::new($crate::options::Usage(format!($($words)*))) };
}
pub(crate) use usage;

/// Audit, import, export and chart the check-ins of redis-sign.
#[derive(Parser)]
#[command(name = "sign-cli", version, args_override_self = true)]
#[command(after_help = "Examples:
  sign-cli audit
  sign-cli import --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --where status=Present checkins.csv
  sign-cli show --layout 'sign:{*}:%Y' 1001 -- GRACE
  sign-cli report --walls sign:all:%Y%m%d --format html >report.html

The exit status is 0 if all went well, 1 if anything was left out or failed, and 2 for a wrong command line.")]
pub struct CommandLine {
    #[command(flatten)]
    pub shared: Shared,
    #[command(subcommand)]
    pub job: Job,
}

#[derive(Subcommand)]
pub enum Job {
    /// Group the bitmap keys by name, and say how to read and guard them; needs no module
    #[command(after_help = "Examples:
  sign-cli audit
  sign-cli audit 'sign:*' --sample 100000 --format json")]
    Audit(AuditOptions),

    /// Sign the days that a file lists
    #[command(after_help = "Examples:
  sign-cli import --layout 'sign:{*}:%Y' --where status=Present --dry-run checkins.csv
  sign-cli import --layout 'sign:{*}:%Y' --where 'status!=Absent' --source-tz UTC --tz Asia/Shanghai checkins.csv
  sign-cli import --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --ids '{uid}' --all-rows checkins.csv")]
    Import(ImportOptions),

    /// Write user,date rows; needs no module
    #[command(after_help = "Examples:
  sign-cli export --layout 'sign:{*}:%Y' 2025 >2025.csv
  sign-cli export --layout 'sign:{*}:%Y' --from 2025-03-01 --to 2025-03-15 --raw")]
    Export(ExportOptions),

    /// Show one user's card and a heat map of the year
    #[command(after_help = "Examples:
  sign-cli show --layout 'sign:{*}:%Y' 1001
  sign-cli show --layout 'sign:{*}:%Y' --to 2025-12-31 1001 -- GRACE REST SAT,SUN LEDGER 'ledger:{1001}'")]
    Show(ShowOptions),

    /// Report actives, retention, days active, streaks and who is at risk, from the walls
    #[command(after_help = "Examples:
  sign-cli report --walls sign:all:%Y%m%d
  sign-cli report --walls sign:all:%Y%m%d --from 2025-01-01 --to 2025-12-31 --by month --format html >2025.html")]
    Report(ReportOptions),

    /// Build the walls from the timelines, or compare the two
    #[command(subcommand)]
    Walls(WallsJob),

    /// Remove a user from the timelines, walls, ID map and further keys
    #[command(after_help = "Examples:
  sign-cli erase --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d 1001
  sign-cli erase --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d 1001 --yes")]
    Erase(EraseOptions),

    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  sign-cli completions bash >sign-cli.bash")]
    Completions { shell: clap_complete::Shell },

    /// Write the man pages into a folder
    #[command(after_help = "Examples:\n  sign-cli man man/man1")]
    Man { folder: PathBuf },
}

#[derive(Subcommand)]
pub enum WallsJob {
    /// Put each signed day of the timelines on its wall; clears nothing
    #[command(after_help = "Examples:
  sign-cli walls build --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --from 2025-01-01")]
    Build {
        #[command(flatten)]
        range: RangeOptions,
        #[command(flatten)]
        id_limit: IdLimit,
    },

    /// List, as CSV, each day that a wall or a timeline lacks though the other has it
    #[command(after_help = "Examples:
  sign-cli walls check --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --from 2025-01-01")]
    Check {
        #[command(flatten)]
        range: RangeOptions,
        #[command(flatten)]
        cells: CellOptions,
    },
}

/// The options that describe an application. Every job takes them all, so that one alias serves.
#[derive(Args)]
pub struct Shared {
    #[command(flatten)]
    pub server: ServerOptions,
    #[command(flatten)]
    pub keys: KeyOptions,
    #[command(flatten)]
    pub clock: ClockOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct ServerOptions {
    /// A server or any node of a cluster; rediss:// for TLS. REDISCLI_AUTH may hold the password
    #[arg(long, global = true, default_value = "redis://127.0.0.1:6379", display_order = 100)]
    pub url: String,
    /// The authority that signed the server's certificate, if the system doesn't know it
    #[arg(long, global = true, value_name = "FILE", display_order = 101)]
    pub cacert: Option<PathBuf>,
    /// The client's certificate, if the server asks for one
    #[arg(long, global = true, value_name = "FILE", display_order = 102)]
    pub cert: Option<PathBuf>,
    /// The private key of that certificate, unless it is in the same file
    #[arg(long, global = true, value_name = "FILE", display_order = 103)]
    pub key: Option<PathBuf>,
    /// Don't check the server's certificate
    #[arg(long, global = true, display_order = 104)]
    pub insecure: bool,
    /// Stop if the server is silent for this long. A long count goes on while the server answers other calls
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30, display_order = 105)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Keys")]
pub struct KeyOptions {
    /// The timelines' names, with * for the user, and %Y and %m or %-m for the period: 'sign:{*}:%Y'
    #[arg(long, global = true, value_name = "PATTERN", display_order = 110)]
    pub layout: Option<String>,
    /// The offset of a key's first day; 0 by default
    #[arg(long, global = true, value_name = "0|1", display_order = 111)]
    #[arg(value_parser = value_parser!(u64).range(0..=1))]
    pub base: Option<u64>,
    /// The timelines are history pages, and * is the page's number
    #[arg(long, global = true, display_order = 112)]
    pub pages: bool,
    /// The timelines are keys for life that start on this date, and the layout has no period
    #[arg(long, global = true, value_name = "DATE", value_parser = parse_date, display_order = 113)]
    pub since: Option<Date>,
    /// The walls' names, as in sign:all:%Y%m%d. For a report, one * may stand for a bucket
    #[arg(long, global = true, value_name = "PATTERN", display_order = 114)]
    pub walls: Option<String>,
    /// Users are names, whose dense IDs are kept in PREFIX:next, PREFIX:ids and PREFIX:names
    #[arg(long, global = true, value_name = "PREFIX", display_order = 115)]
    pub ids: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Clock")]
pub struct ClockOptions {
    /// The zone whose date counts, such as Asia/Shanghai or -07:00; sign.timezone by default
    #[arg(long, global = true, value_name = "ZONE", allow_hyphen_values = true, display_order = 120)]
    #[arg(value_parser = checked_zone)]
    pub tz: Option<String>,
    /// The local time at which a day begins; sign.day-start by default
    #[arg(long, global = true, value_name = "HH:MM", display_order = 121)]
    #[arg(value_parser = |text: &str| parse_day_start(text).map(|_| text.to_owned()))]
    pub day_start: Option<String>,
}

impl ClockOptions {
    /// Whether both options are given, so that the server need not be asked. Some users may not run `INFO`.
    pub fn is_complete(&self) -> bool {
        self.tz.is_some() && self.day_start.is_some()
    }

    /// The clock, with UTC and midnight for what is not given.
    pub fn clock(&self) -> Result<Clock> {
        Ok(Clock {
            zone: self.tz.as_deref().map(parse_zone).transpose()?.unwrap_or_default(),
            day_start: self.day_start.as_deref().map(parse_day_start).transpose()?.unwrap_or_default(),
        })
    }
}

#[derive(Args)]
pub struct RangeOptions {
    /// The first day
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    pub from: Option<Date>,
    /// The last day
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    pub to: Option<Date>,
}

impl RangeOptions {
    /// The range, with the ends of `default` for those that are not given.
    pub fn or(&self, default: Days) -> Result<Days> {
        let (first, last) = (self.from.unwrap_or(default.first), self.to.unwrap_or(default.last));
        if first > last {
            return Err(usage!("--from {first} is after the last day, {last}"));
        }
        Ok(Days { first, last })
    }
}

#[derive(Args, Clone, Copy)]
pub struct IdLimit {
    /// The highest dense ID for walls and pages. A wall takes a byte for each 8 IDs up to its highest
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    #[arg(value_parser = value_parser!(u64).range(..1 << 60))]
    pub max_id: u64,
}

#[derive(Args, Clone, Copy)]
pub struct CellOptions {
    /// Write users as they are, for a database. By default one that could run as a formula, or be misread, gets an
    /// apostrophe
    #[arg(long)]
    pub raw: bool,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct AuditOptions {
    /// Look only at the keys that match, as for SCAN
    #[arg(default_value = "*")]
    pub glob: String,
    /// Stop after this many keys
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub sample: Option<u64>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct ImportOptions {
    /// Text with commas, tabs, semicolons or bars, which may be .gz; or an .xlsx workbook; or - for standard input
    pub file: PathBuf,
    /// The sheet to read, if a workbook has several
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The column of the users: its name, or its number from 1
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    pub user_column: Option<Column>,
    /// The column of the dates or times
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    pub date_column: Option<Column>,
    /// The column of a streak counter. Each row then signs that many days, up to its date
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    pub streak_column: Option<Column>,
    /// For dates that don't start with the year, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT")]
    pub date_format: Option<String>,
    /// The zone of times that name none: UTC in most database dumps
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, value_parser = checked_zone)]
    pub source_tz: Option<String>,
    /// Such as gb18030 or windows-1252; UTF-8 by default, or UTF-16 if the file says so
    #[arg(long, value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Whether a backslash escapes the next character, as in MySQL's output
    #[arg(long)]
    pub backslash: Option<Backslash>,
    /// The users come straight from a database: an apostrophe is part of the name, and 7, 007 and 7.0 are three users
    #[arg(long)]
    pub raw: bool,
    /// Keep only such rows, or with != only others. Repeat it for further columns, or for further values of one
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = parse_condition)]
    pub conditions: Vec<Condition>,
    /// A column such as status doesn't tell which rows are check-ins, and so needs no --where
    #[arg(long)]
    pub all_rows: bool,
    #[command(flatten)]
    pub range: RangeOptions,
    #[command(flatten)]
    pub id_limit: IdLimit,
    /// Read the whole file and say what is wrong with it, and write nothing; needs no server
    #[arg(long)]
    pub dry_run: bool,
}

/// A column of a file, as an option names it.
#[derive(Clone)]
pub enum Column {
    /// Its index, from 0.
    At(usize),
    Named(String),
}

/// One `--where`.
#[derive(Clone)]
pub struct Condition {
    pub column: Column,
    pub is_negated: bool,
    pub value: String,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Backslash {
    Mysql,
    Literal,
}

#[derive(Args)]
pub struct ExportOptions {
    /// A year or a month, such as 2025 or 2025-03. Without it or a range, every day
    #[arg(value_parser = parse_period, conflicts_with_all = ["from", "to"])]
    pub period: Option<Period>,
    #[command(flatten)]
    pub range: RangeOptions,
    #[command(flatten)]
    pub cells: CellOptions,
}

#[derive(Args)]
pub struct ShowOptions {
    /// The user's name or number
    pub user: OsString,
    /// The application's clauses for the module, such as GRACE or LEDGER key
    #[arg(last = true, value_name = "CLAUSE")]
    pub clauses: Vec<String>,
    #[command(flatten)]
    pub range: RangeOptions,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct ReportOptions {
    #[command(flatten)]
    pub range: RangeOptions,
    /// The unit of retention. Weeks start on Monday
    #[arg(long, default_value = "week")]
    pub by: Unit,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Day,
    Week,
    Month,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum ReportFormat {
    Text,
    Json,
    Html,
}

#[derive(Args)]
pub struct EraseOptions {
    /// The user's name or number
    pub user: OsString,
    /// A further key: the user's claims or ledger, such as 'ledger:{1001}', or a board. May be repeated
    #[arg(long, value_name = "KEY")]
    pub also: Vec<String>,
    #[command(flatten)]
    pub range: RangeOptions,
    /// Leave the user in the ID map, for a further run on other keys
    #[arg(long)]
    pub keep_id: bool,
    /// The user is on no wall, so the ID may be forgotten
    #[arg(long)]
    pub no_walls: bool,
    /// The user's number is their dense ID, even if the walls and the timelines differ
    #[arg(long)]
    pub no_ids: bool,
    /// Do it. Without this, only list what would be done
    #[arg(long)]
    pub yes: bool,
}

fn checked_zone(text: &str) -> Result<String> {
    parse_zone(text).map(|_| text.to_owned())
}

fn parse_column(text: &str) -> Result<Column> {
    match text.trim().parse::<usize>() {
        Ok(0) => Err(anyhow!("columns are numbered from 1")),
        Ok(number) => Ok(Column::At(number - 1)),
        Err(_) => Ok(Column::Named(text.to_owned())),
    }
}

fn parse_condition(text: &str) -> Result<Condition> {
    let is_equality =
        |(column, value): &(&str, &str)| !column.ends_with(['<', '>']) && !value.starts_with('=');
    let (column, value) = text
        .split_once('=')
        .filter(is_equality)
        .ok_or_else(|| anyhow!("write a column, = or != and a value, as in status=Present"))?;
    let (column, is_negated) = column.strip_suffix('!').map_or((column, false), |column| (column, true));
    Ok(Condition { column: parse_column(column)?, is_negated, value: value.trim().to_owned() })
}

fn parse_encoding(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or_else(|| anyhow!("write a name such as gb18030, big5, shift_jis, windows-1252 or utf-16"))
}
