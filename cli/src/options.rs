//! The command line. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use encoding_rs::Encoding;
use sign_core::calendar::{Clock, Date, Period};

use crate::dates::{Days, parse_date, parse_day_start, parse_period, parse_zone};

/// An error in the command line that a job finds after `clap` has accepted it, such as a missing `--layout`. It makes
/// the exit status 2.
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
    ($($arguments:tt)*) => { anyhow::Error::new($crate::options::Usage(format!($($arguments)*))) };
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
    /// Group the bitmap keys by the pattern of their names, and suggest options and guard rules; needs no module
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

    /// Show one user's streak and totals, and a heat map of the year
    #[command(after_help = "Examples:
  sign-cli show --layout 'sign:{*}:%Y' 1001
  sign-cli show --layout 'sign:{*}:%Y' --to 2025-12-31 1001 -- GRACE REST SAT,SUN
  sign-cli show --layout 'sign:{*}:%Y' 1001 -- LEDGER 'ledger:{1001}'")]
    Show(ShowOptions),

    /// Report retention, the lifecycle, actives, days active, streaks and who is at risk, from the walls
    #[command(after_help = "Examples:
  sign-cli report --walls sign:all:%Y%m%d
  sign-cli report --walls sign:all:%Y%m%d --from 2025-01-01 --to 2025-12-31 --by month --format html >2025.html
  sign-cli report --walls sign:all:%Y%m%d --format csv --table new_retention >retention.csv")]
    Report(ReportOptions),

    /// Build the walls from the timelines, or compare the two
    #[command(subcommand)]
    Walls(WallsJob),

    /// Remove a user from the timelines, the walls, the ID map and the keys given with --also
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
    /// Add each signed day of the timelines to that day's wall; clears no bit
    #[command(after_help = "Examples:
  sign-cli walls build --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --from 2025-01-01")]
    Build {
        #[command(flatten)]
        range: RangeOptions,
        #[command(flatten)]
        id_limit: IdLimit,
    },

    /// List, as CSV, each check-in that is on a timeline but not on its wall, or the other way round
    #[command(after_help = "Examples:
  sign-cli walls check --layout 'sign:{*}:%Y' --walls sign:all:%Y%m%d --from 2025-01-01")]
    Check {
        #[command(flatten)]
        range: RangeOptions,
        #[command(flatten)]
        cells: CellOptions,
    },
}

/// The options that describe an application's server, keys and clock. Every job accepts them all, even those that it
/// doesn't use, so that users can put them in one shell alias.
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
    /// The certificate of the authority that signed the server's certificate, if the system doesn't trust it
    #[arg(long, global = true, value_name = "FILE", display_order = 101)]
    pub cacert: Option<PathBuf>,
    /// The client's certificate, if the server asks for one
    #[arg(long, global = true, value_name = "FILE", display_order = 102)]
    pub cert: Option<PathBuf>,
    /// The private key for --cert, unless that file contains it
    #[arg(long, global = true, value_name = "FILE", display_order = 103)]
    pub key: Option<PathBuf>,
    /// Don't check the server's certificate
    #[arg(long, global = true, display_order = 104)]
    pub insecure: bool,
    /// Stop if the server doesn't reply for this long. A cohort command may take longer, while the server answers other
    /// calls
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30, display_order = 105)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Keys")]
pub struct KeyOptions {
    /// The timelines' names, with * for the user, and %Y and %m or %-m for the period: 'sign:{*}:%Y'
    #[arg(long, global = true, value_name = "PATTERN", display_order = 110)]
    pub layout: Option<String>,
    /// The bit offset of a key's first day; 0 by default
    #[arg(long, global = true, value_name = "0|1", display_order = 111)]
    #[arg(value_parser = value_parser!(u64).range(0..=1))]
    pub base: Option<u64>,
    /// The timelines are history pages, and * is the page's number
    #[arg(long, global = true, display_order = 112)]
    pub pages: bool,
    /// Each user has one timeline for life, which starts on this date; the layout then has no %Y or %m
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
    /// The users' time zone, such as Asia/Shanghai or -07:00; sign.timezone by default
    #[arg(long, global = true, value_name = "ZONE", allow_hyphen_values = true, display_order = 120)]
    #[arg(value_parser = checked_zone)]
    pub tz: Option<String>,
    /// The local time at which a day begins; sign.day-start by default
    #[arg(long, global = true, value_name = "HH:MM", display_order = 121)]
    #[arg(value_parser = |text: &str| parse_day_start(text).map(|_| text.to_owned()))]
    pub day_start: Option<String>,
}

impl ClockOptions {
    /// Whether both options are given, so that the module's settings are not needed. Reading those takes `INFO`, which
    /// an ACL may forbid.
    pub fn is_complete(&self) -> bool {
        self.tz.is_some() && self.day_start.is_some()
    }

    /// The clock for these options. A missing zone means UTC, and a missing day start means midnight.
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
    /// The range from `--from` to `--to`. A missing option is taken from `default`.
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
    /// The highest dense ID to accept for walls and pages. A wall takes one byte for every 8 IDs up to its highest
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    #[arg(value_parser = value_parser!(u64).range(..1 << 60))]
    pub max_id: u64,
}

#[derive(Args, Clone, Copy)]
pub struct CellOptions {
    /// Write users' names unchanged, as a database needs them. By default, a name that a spreadsheet could run as a
    /// formula, or that import could misread, gets a leading apostrophe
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
    /// Look only at the keys that match this pattern, as for SCAN's MATCH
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
    /// A text file separated by commas, tabs, semicolons or bars, which may be .gz; an .xlsx workbook; or - for
    /// standard input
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
    /// The strptime format of dates that don't start with the year, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT")]
    pub date_format: Option<String>,
    /// The time zone of times that are written without one: UTC in most database dumps
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, value_parser = checked_zone)]
    pub source_tz: Option<String>,
    /// The file's encoding, such as gb18030 or windows-1252; UTF-8 by default, or UTF-16 if the file has its byte order
    /// mark
    #[arg(long, value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Whether a backslash escapes the next character, as in MySQL's output
    #[arg(long)]
    pub backslash: Option<Backslash>,
    /// Take users' names unchanged, as a database wrote them: an apostrophe is part of the name, and 7, 007 and 7.0 are
    /// three users
    #[arg(long)]
    pub raw: bool,
    /// Keep only the rows with this value, or with != only the other rows. Repeat it for more columns, or for more
    /// values of one column
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = parse_condition)]
    pub conditions: Vec<Condition>,
    /// Import every row, even if a column such as status seems to mark some as absences and no --where tests it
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

/// A column of a file, as an option gives it: by number or by title.
#[derive(Clone)]
pub enum Column {
    /// The column's index. It counts from 0, though users count from 1.
    At(usize),
    Named(String),
}

/// The condition of one `--where` option.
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
    /// A year or a month, such as 2025 or 2025-03. Every day is exported if neither this nor --from or --to is given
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
    /// LEDGER and the user's ledger, which has the habit; or the application's clauses, such as GRACE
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
    /// The unit of retention and the lifecycle. Weeks start on Monday
    #[arg(long, default_value = "week")]
    pub by: Unit,
    /// A wall of the users from before the oldest daily wall, who are then not new. May be repeated
    #[arg(long, value_name = "KEY")]
    pub seen: Vec<String>,
    /// Count only the users on this wall. If repeated, they must be on each
    #[arg(long, value_name = "KEY")]
    pub among: Vec<String>,
    /// Leave out the users on this wall. May be repeated
    #[arg(long, value_name = "KEY")]
    pub except: Vec<String>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// The table to give as CSV
    #[arg(long, value_name = "NAME", required_if_eq("format", "csv"))]
    pub table: Option<ReportTable>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Day,
    Week,
    Month,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum ReportFormat {
    Text,
    Json,
    Html,
    Csv,
}

/// The tables of a report, named as in its JSON.
#[derive(ValueEnum, Clone, Copy)]
#[value(rename_all = "snake_case")]
pub enum ReportTable {
    #[value(alias = "new-retention")]
    NewRetention,
    Lifecycle,
    Retention,
    Days,
    #[value(alias = "days-active")]
    DaysActive,
    Streaks,
}

#[derive(Args)]
pub struct EraseOptions {
    /// The user's name or number
    pub user: OsString,
    /// Another key to erase the user from: their claims or ledger, such as 'ledger:{1001}', or a board. May be repeated
    #[arg(long, value_name = "KEY")]
    pub also: Vec<String>,
    #[command(flatten)]
    pub range: RangeOptions,
    /// Leave the user in the ID map, so that erase can be run again on other keys
    #[arg(long)]
    pub keep_id: bool,
    /// Confirm that the user is on no wall, so that their entry in the ID map may be deleted
    #[arg(long)]
    pub no_walls: bool,
    /// Confirm that the user's number is their dense ID, even if the walls and the timelines differ
    #[arg(long)]
    pub no_ids: bool,
    /// Make the changes. Without this, they are only listed
    #[arg(long)]
    pub yes: bool,
}

/// Validates a time zone but keeps its text, which `show` passes on to the module.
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
