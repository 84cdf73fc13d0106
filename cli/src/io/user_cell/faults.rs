//! Recognises cells that no longer hold a user's real name, such as `NULL`, or a number that a spreadsheet has
//! reformatted.

use std::sync::LazyLock;

use regex::RegexSet;

/// Why a cell can't be taken for a user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    WrongEncoding,
    InvisibleCharacter,
    Date,
    Missing,
    FormattedNumber,
}

const PATTERNS: [(Fault, &str); 5] = [
    (Fault::WrongEncoding, "\u{fffd}"),
    (Fault::InvisibleCharacter, "[\x00-\x1f\x7f\u{200b}\u{feff}]"),
    (Fault::Date, r"^(?:19|20)\d\d[-/](?:0?\d|1[0-2])[-/][0-3]?\d(?:[ T].*)?$"),
    (Fault::Missing, r"(?i)^(?:|-|\\N|[(<]?(?:null|none|NaN|n/a|undefined)[>)]?|<NA>|#N/A|#[A-Z/0]+[!?])$"),
    // This matches numbers such as 7.0, 1.2E+15, 1,001, 1.001 and ="007".
    (
        Fault::FormattedNumber,
        r#"^(?:\d+[.,]\d+|\d(?:[.,]\d+)?[Ee]\+\d+|\d{1,3}(?:[,'\s]\d{3})+(?:[.,]\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?|=.*\d"?)$"#,
    ),
];

impl Fault {
    /// The first fault of `cell`, if it has any.
    pub fn of(cell: &str) -> Option<Self> {
        static SET: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(PATTERNS.map(|(_, pattern)| pattern)).expect("valid patterns"));
        // Nearly every cell is free of faults, and `is_match` finds that out much faster than `matches` does.
        SET.is_match(cell).then(|| SET.matches(cell).iter().next()).flatten().map(|at| PATTERNS[at].0)
    }

    /// The end of an error message that begins "the user 'x' ...": what is wrong, and what to do about it.
    pub fn message(self) -> &'static str {
        match self {
            Self::WrongEncoding => {
                "has bytes that are invalid in the file's encoding; give --encoding, such as gb18030"
            }
            Self::InvisibleCharacter => "has an invisible character; check the quoting and --encoding",
            Self::Date => "is a date; give --user-column and --date-column",
            Self::Missing => {
                "is missing, or stands for a missing value; if it is a name, put an apostrophe before it"
            }
            Self::FormattedNumber => {
                "was formatted by a spreadsheet; save the column as text, or give --raw if that is the name"
            }
        }
    }
}
