//! The table of clauses: every keyword of every command, and the values that follow it.

/// The type of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    /// A declared key, with the index of the key spec that covers it.
    Key(i32),
    /// Any string.
    Text,
    /// A whole number.
    Integer,
}

/// One value that a command or a clause takes: its name in the synopsis, and its type.
#[derive(Clone, Copy)]
pub struct Param(pub &'static str, pub ParamKind);

/// A string. An undeclared key is one too, so that the server doesn't treat it as a key.
pub const fn text(name: &'static str) -> Param {
    Param(name, ParamKind::Text)
}

/// A key that the command's first key spec covers. In a clause, it is declared only if the command has movable keys.
pub const fn key(name: &'static str) -> Param {
    Param(name, ParamKind::Key(0))
}

/// A whole number.
pub const fn integer(name: &'static str) -> Param {
    Param(name, ParamKind::Integer)
}

macro_rules! clauses {
    ($($(#[$doc:meta])+ $clause:ident $keyword:literal [$($param:expr),*],)+) => {
        /// A keyword with the values that follow it. Their number is fixed, except in the [`COUNTED`] clauses.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Clause { $($(#[$doc])+ $clause),+ }

        const CLAUSES: &[(Clause, &str, &[Param])] = &[$((Clause::$clause, $keyword, &[$($param),*])),+];
    };
}

clauses! {
    /// How many days back a make-up may go.
    Within "WITHIN" [integer("days")],
    /// The user's today, in a make-up.
    On "ON" [text("today")],
    /// How many make-ups a month allows.
    Quota "QUOTA" [integer("n")],
    /// Pays for a make-up with a card.
    Card "CARD" [],
    /// The most freezes that the user may have after `SIGN.FREEZE`.
    Max "MAX" [integer("m")],
    /// Keeps the streak alive while the day that is asked about is still unsigned.
    Grace "GRACE" [],
    /// The first day of a range.
    From "FROM" [text("day")],
    /// The last day of a range.
    To "TO" [text("day")],
    /// The length of the shortest run to list.
    Min "MIN" [integer("n")],
    /// Lists the newest runs first.
    Rev "REV" [],
    /// Lists the longest runs first.
    Longest "LONGEST" [],
    /// Adds to the reply the time at which the streak will end.
    Expiry "EXPIRY" [],
    /// Lists days as offsets.
    Offsets "OFFSETS" [],
    /// Sets a user's bit on a wall too.
    Wall "WALL" [key("key"), integer("id")],
    /// Raises a score on a leaderboard too.
    Rank "RANK" [key("key"), text("member")],
    /// Ranks or rewards by signed days, not by the streak.
    ByCount "BYCOUNT" [],
    /// Identifies a request, so that a retry of it is recognized.
    Token "TOKEN" [text("token")],
    /// Grants a reward once in a lifetime.
    Once "ONCE" [],
    /// Grants a reward at each multiple of its milestone.
    Every "EVERY" [],
    /// Names a reward, so that several rewards can have the same milestone.
    As "AS" [text("name")],
    /// The highest real offset, for the guard.
    Watermark "WATERMARK" [text("number-or-counter")],
    /// The TTL of a new key.
    Ex "EX" [integer("seconds")],
    /// Allows a date that has not begun.
    Future "FUTURE" [],
    /// The user's time zone.
    Tz "TZ" [text("zone")],
    /// The local time at which a day begins.
    DayStart "DAYSTART" [text("hh:mm")],
    /// Where the period is in a key's name.
    Layout "LAYOUT" [text("pattern")],
    /// The offset of a key's first day.
    Base "BASE" [integer("0|1")],
    /// The first day of a key without a period.
    Since "SINCE" [text("date")],
    /// Reads only the given key, and no other period of the timeline.
    Alone "ALONE" [],
    /// The user's row in a history page.
    Row "ROW" [integer("n")],
    /// Excuses weekdays.
    Rest "REST" [text("weekdays")],
    /// Excuses the days of another timeline.
    Skip "SKIP" [text("key")],
    /// Excuses dates and spans of them.
    Excuse "EXCUSE" [text("dates")],
    /// How many missed days a run survives.
    Gap "GAP" [integer("n")],
    /// Makes runs count weeks or months in place of days.
    Per "PER" [text("DAY|WEEK|MONTH")],
    /// The weekday on which the weeks of `PER WEEK` begin.
    WeekStart "WEEKSTART" [text("weekday")],
    /// Gives a freeze at each `n`th day of a streak, while the stock is under `most`.
    Earn "EARN" [integer("n"), integer("most")],
    /// Raises the stock of freezes to `n` on the 1st of each month.
    Refill "REFILL" [integer("n")],
    /// The rewards that check-ins grant.
    Rewards "REWARDS" [text("rewards")],
    /// The Hash with the user's habit, freezes and make-ups.
    Ledger "LEDGER" [key("ledger")],
    /// Lets a ledger follow its timeline to a new name or layout.
    Rebind "REBIND" [],
    /// Maps IDs back to names too.
    Reverse "REVERSE" [key("key")],
    /// The users who are on every wall.
    All "ALL" [],
    /// The users who are on any wall.
    Any "ANY" [],
    /// Selects the users who are on at least `k` walls. With `PER`, it is the signed days that a week or month needs.
    AtLeast "ATLEAST" [integer("k")],
    /// Selects the users who are on `n` consecutive walls.
    Run "RUN" [integer("n")],
    /// The users who are on a number of walls within these bounds.
    Between "BETWEEN" [integer("a"), integer("b")],
    /// What a histogram sorts users by.
    By "BY" [text("DAYS|STREAK")],
    /// Counts only the users who are on every one of the walls that follow.
    Among "AMONG" [integer("numkeys"), text("key")],
    /// Counts only the users who are on none of the walls that follow.
    Except "EXCEPT" [integer("numkeys"), text("key")],
    /// Merges consecutive walls into groups, such as 7 days into a week.
    Group "GROUP" [text("sizes")],
    /// Stores a packed wall.
    Packed "PACKED" [],
    /// The most IDs or runs in one reply.
    Count "COUNT" [integer("count")],
    /// Gives a row of retention from every wall on.
    Table "TABLE" [],
    /// Keeps in each row of a table only the users who are on no earlier wall.
    New "NEW" [],
    /// How many consecutive walls each count of active users covers, such as `1,7,30`.
    Window "WINDOW" [text("lengths")],
    /// Counts a user as retained only if they are on every wall so far.
    Rolling "ROLLING" [],
    /// Counts a user as retained on a wall if they are on it or on any later one.
    Unbounded "UNBOUNDED" [],
    /// Takes a missing wall as empty.
    MissingOk "MISSINGOK" [],
}

/// The clauses that select a cohort's users. A command that takes them needs exactly one.
pub const WHO: Clauses =
    Clauses::of(&[Clause::All, Clause::Any, Clause::AtLeast, Clause::Run, Clause::Between]);
/// The clauses that take a count and then that many keys, as in `AMONG 2 a b`.
pub const COUNTED: Clauses = Clauses::of(&[Clause::Among, Clause::Except]);

/// For each letter from A to Z, the clauses that start with it.
static BY_INITIAL: [Clauses; 26] = {
    let (mut table, mut at) = ([Clauses::NONE; 26], 0);
    while at < CLAUSES.len() {
        let (clause, keyword, _) = CLAUSES[at];
        assert!(is_all_capitals(keyword.as_bytes()), "a keyword must be made of the letters A to Z");
        table[(keyword.as_bytes()[0] - b'A') as usize].insert(clause);
        at += 1;
    }
    table
};

const fn is_all_capitals(word: &[u8]) -> bool {
    match word {
        [] => true,
        [letter, rest @ ..] => letter.is_ascii_uppercase() && is_all_capitals(rest),
    }
}

impl Clause {
    /// The number of different clauses.
    pub const KINDS: usize = CLAUSES.len();

    /// The keyword, in capitals.
    pub fn keyword(self) -> &'static str {
        CLAUSES[self as usize].1
    }

    /// The values that follow the keyword.
    pub fn params(self) -> &'static [Param] {
        CLAUSES[self as usize].2
    }

    /// The clause whose keyword is `word`, in any case.
    pub fn named(word: &[u8]) -> Option<Self> {
        // Keywords consist of letters, and clearing the bit 0x20 turns an ASCII letter into upper case.
        let matches = |keyword: &str| {
            word.len() == keyword.len()
                && word.iter().zip(keyword.bytes()).all(|(byte, letter)| byte & !0x20 == letter)
        };
        let initial = (word.first()? & !0x20).wrapping_sub(b'A');
        BY_INITIAL.get(usize::from(initial))?.iter().find(|clause| matches(clause.keyword()))
    }
}

/// A set of clauses, stored as one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clauses([u64; Self::WORDS]);

impl Clauses {
    const WORDS: usize = Clause::KINDS.div_ceil(64);

    /// The empty set.
    pub const NONE: Self = Self([0; Self::WORDS]);

    /// The set of the given clauses.
    pub const fn of(clauses: &[Clause]) -> Self {
        Self::NONE.with(clauses)
    }

    /// This set with further clauses.
    pub const fn with(mut self, mut clauses: &[Clause]) -> Self {
        while let [first, rest @ ..] = clauses {
            self.insert(*first);
            clauses = rest;
        }
        self
    }

    /// The clauses of both sets together.
    pub const fn and(mut self, other: Self) -> Self {
        let mut word = 0;
        while word < Self::WORDS {
            self.0[word] |= other.0[word];
            word += 1;
        }
        self
    }

    /// The clauses of this set that are in `other` too.
    pub fn among(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// Adds one clause.
    pub const fn insert(&mut self, clause: Clause) {
        self.0[clause as usize / 64] |= 1 << (clause as usize % 64);
    }

    /// Whether the set has `clause`.
    pub fn contains(self, clause: Clause) -> bool {
        self.0[clause as usize / 64] >> (clause as usize % 64) & 1 == 1
    }

    /// The clauses, in the order of the table.
    pub fn iter(mut self) -> impl Iterator<Item = Clause> {
        std::iter::from_fn(move || {
            let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
            let clause = CLAUSES[index * 64 + word.trailing_zeros() as usize].0;
            *word &= *word - 1;
            Some(clause)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_keyword_names_its_own_clause_in_any_case() {
        let every: Vec<_> = CLAUSES.iter().map(|entry| entry.0).collect();
        assert!(Clauses::of(&every).iter().eq(every.iter().copied()));
        for clause in every {
            for word in [clause.keyword(), &clause.keyword().to_lowercase()] {
                assert!(Clause::named(word.as_bytes()) == Some(clause), "{word}");
            }
        }
    }
}
