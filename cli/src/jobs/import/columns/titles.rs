//! The titles that tables of check-ins usually give their columns.

use std::sync::LazyLock;

use regex::Regex;

/// Lists of titles in the form that [`plain`] gives, in order of preference. A list is used only if no column has a
/// title from an earlier list.
pub type Titles = &'static [&'static [&'static str]];

/// The usual titles of the user's column.
pub const USER: Titles = &[
    &["user", "userid", "uid", "用户", "用户id"],
    &["memberid", "accountid", "customerid", "employeeid", "studentid", "playerid", "openid"],
    &["用户编号", "会员id", "工号", "学号"],
    &["username", "name", "member", "author", "email", "phone", "mobile", "用户名", "姓名", "手机号"],
];

/// The usual titles of the date's column, when each row is one check-in.
pub const DATE: Titles = &[
    &["date", "day", "signdate", "checkindate", "日期", "签到日期"],
    &["signtime", "signedat", "checkintime", "checkinat", "checkedinat", "签到时间", "打卡时间", "打卡日期"],
    &["createdat", "createtime", "timestamp", "datetime", "time", "ts", "创建时间", "时间"],
];

/// The usual titles of the date's column, when each row is a streak. `created_at` is not among them, since in such a
/// table it is when the user began.
pub const LAST_DAY: Titles = &[
    &[
        "lastday",
        "lastdate",
        "lastcheckin",
        "lastcheckindate",
        "lastcheckinat",
        "lastsigndate",
        "lastsigntime",
    ],
    &["最后签到日期", "最后签到时间", "最近签到日期", "最近签到时间"],
    DATE[0],
    DATE[1],
];

/// `title` in lower case and with only its letters and digits, so that `User ID` and `user_id` compare equal.
pub fn plain(title: &str) -> String {
    title.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// Whether a column with this title may mark a row as something other than a check-in, such as an absence.
pub fn is_status(title: &str) -> bool {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) status | state$ | result$ | 状态 | 狀態 | 状態 | 结果 | 結果 | 是否 | ^[出考缺]勤(?:情况)?$
            | ^(?:is|has)? (?: present | absent | attended | attendance | signed | checked | checkedin | completed | done | valid
                             | success | deleted | cancell?ed | revoked ) (?:flag)? $
            | ^(?: deleted | cancell?ed | revoked ) at $ | ^delflag$ | ^is (?: sign | signin | checkin ) $";
        Regex::new(pattern).expect("a valid pattern")
    });
    STATUS.is_match(&plain(title))
}

/// Whether a cell shows that its column is a status, whatever the title.
pub fn is_value_of_a_status(cell: &str) -> bool {
    ["present", "absent", "出勤", "缺勤", "缺卡", "已签到", "未签到", "已打卡", "未打卡"]
        .contains(&&*plain(cell))
}
