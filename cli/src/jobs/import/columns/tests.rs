use super::*;
use crate::jobs::import::parsed_options;

/// The description of the columns that are found in `file`, or the error message.
fn found(file: &str, options: &str) -> String {
    let (_, options) = parsed_options(&options.split_whitespace().collect::<Vec<_>>());
    Columns::find(file.as_bytes(), &options)
        .map_or_else(|error| format!("error: {error}"), |columns| columns.describe())
}

#[test]
fn the_columns_are_found_by_title_by_option_or_by_position() {
    for (file, options, text) in [
        ("Sign Date;User ID\n", "", "the user is 'User ID', and the date is 'Sign Date'"),
        (
            "name|uid|created_at|day\n",
            "",
            "the user is 'uid', and the date is 'day'; ignored: 'name', 'created_at'",
        ),
        (
            "Title\n\n工号\t打卡时间\n",
            "",
            "the user is '工号', and the date is '打卡时间'; the header is line 3,",
        ),
        ("who,when\n", "--user-column WHO --date-column 2", "the user is 'who', and the date is 'when'"),
        ("7,2025-03-01\n", "", "the user is 1, and the date is 2"),
        ("ann,Sat Mar 01 23:00:00 UTC 2025\n", "", "the user is 1, and the date is 2"),
        ("{0A1B}\t2025-03-01\n", "", "the user is 1, and the date is 2"),
        (
            "user,created_at,last_day,streak\n",
            "--streak-column streak",
            "the date is 'last_day'; the streak is 'streak'",
        ),
        ("7,2025-03-01,412\n", "--streak-column 3", "the date is 2; the streak is 3"),
    ] {
        let description = found(file, options);
        assert!(description.starts_with("columns: ") && description.contains(text), "{file}: {description}");
    }
}

#[test]
fn a_status_must_be_tested_or_waived() {
    for title in [
        "status",
        "Check-in Status",
        "orderState",
        "Result",
        "is_deleted",
        "deleted_at",
        "is_sign",
        "状态",
        "是否签到",
    ] {
        let file = format!("user,date,{title},site\n");
        for options in ["", "--where site=a"] {
            assert!(found(&file, options).contains(&format!("error: the column '{title}' may")), "{title}");
        }
        for options in ["--where 3=1", "--where 3!=0", "--all-rows"] {
            assert!(found(&file, options).starts_with("columns: "), "{title} {options}");
        }
    }
    let file = "user,date,status,is_deleted\n";
    assert!(found(file, "--where is_deleted=0").contains("error: the column 'status' may"));
    assert!(found(file, "--where status=1 --all-rows").starts_with("columns: "));
    assert!(found("user,date,mark\n7,2025-03-01,Absent\n", "").contains("error: the column 'mark' may"));
    assert!(
        found("7,2025-03-01,缺勤\n", "--user-column 1 --date-column 2").contains("error: the column 3 may")
    );
    for file in ["user,date,site,考勤组,statement\n", "user,date\nabsent,2025-03-01\n"] {
        assert!(found(file, "").starts_with("columns: "), "{file}");
    }
}

#[test]
fn a_file_that_is_not_a_table_of_check_ins_is_refused_with_the_cause() {
    for (file, options, cause) in [
        ("{\"user\": \"ann\", \"date\": \"2025-03-01\"}\n", "", "JSON Lines"),
        ("{\"user\":7,\"at\":\"2025-03-01\"}\n", "--user-column 1 --date-column 2", "JSON Lines"),
        ("[\n  {\n    \"user\": 7,\n", "", "JSON"),
        ("PK\x03\x04\0\0a,20250301\n", "", "is not text"),
        ("user,last_day,streak\n", "", "--streak-column"),
        ("user,created_at,streak\n", "--streak-column streak", "--date-column"),
        ("user,date\n", "--streak-column days", "--streak-column names no column"),
        ("user,date\n", "--streak-column user", "two of them are in column 'user'"),
        ("user,uid,date\n", "", "can't choose between the columns"),
    ] {
        let error = found(file, options);
        assert!(error.starts_with("error: ") && error.contains(cause), "{file}: {error}");
    }
}
