//! Tests of `import` with gzip files and workbooks.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use super::{YEARS, export, set_of, tool};
use crate::support::Server;

#[test]
fn a_gzip_file_is_read_whole_or_reported() {
    let server = Server::start("");
    let two_members =
        "printf 'user,date\\n1,2025-03-01\\n' | gzip >in.CSV.GZ; echo 2,2025-03-02 | gzip >>in.CSV.GZ";
    server.shell(&format!("{two_members}; sign-cli import {YEARS} in.CSV.GZ")).expect(0, &[]);
    assert_eq!(export(&server, YEARS), set_of("1,2025-03-01 2,2025-03-02"));
    for (script, cause) in [
        (
            "seq -f %g,2025-03-01 50000 | gzip >all; head -c 60000 all >cut.gz; file=cut.gz",
            "can't read cut.gz",
        ),
        ("echo 1,2025-03-01 >plain.gz; file=plain.gz", "gzip header"),
        ("cp in.CSV.GZ in.csv; file=in.csv", "is not text"),
        ("gzip <in.CSV.GZ >twice.gz; file=twice.gz", "is not text"),
        ("cp in.CSV.GZ in.xlsx; file=in.xlsx", "not an .xlsx workbook"),
    ] {
        server.shell(&format!("{script}; sign-cli import {YEARS} $file")).expect(1, &[cause]);
    }
}

fn write_time(sheet: &mut Worksheet, row: u32, time: &str, format: &str) {
    let time = ExcelDateTime::parse_from_str(time).unwrap();
    sheet.write_with_format(row, 2, &time, &Format::new().set_num_format(format)).unwrap();
}

#[test]
fn a_workbook_is_read_by_what_its_cells_hold_and_errors_name_its_rows() {
    let (server, mut workbook) = (Server::start(""), Workbook::new());
    workbook.add_worksheet();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "Check-ins, \"March\"").unwrap().write_row(2, 1, ["用户ID", "签到\n时间"]).unwrap();
    sheet.write_column(3, 1, [1001.0, 13_800_138_000.0, 1_234_567_890_123_456_789.0, 7.5]).unwrap();
    sheet.write_with_format(7, 1, 7, &Format::new().set_num_format("000")).unwrap();
    sheet
        .write_column(8, 1, ["张三", "Lee, \"Ann\""])
        .unwrap()
        .write(3, 4, "a note\nwithout a title")
        .unwrap();
    (3..8).for_each(|row| write_time(sheet, row, "2025-03-01", "dd/mm/yyyy"));
    write_time(sheet, 8, "2025-03-01 00:00:00", "m/d/yy h:mm");
    sheet.write(9, 2, "2025-03-01 12:00").unwrap();
    workbook.save(server.path("in.xlsx")).unwrap();
    tool(&server, &format!("import {YEARS} --source-tz UTC --tz -05:00 in.xlsx"))
        .expect(1, &["line 6: the user '1.2345678901234568E+18'", "line 7: the user '7.5'", "problems: 2"]);
    let mut expected = set_of("1001,2025-03-01 13800138000,2025-03-01 007,2025-03-01 张三,2025-02-28");
    expected.insert("\"Lee, \"\"Ann\"\"\",2025-03-01".into());
    assert_eq!(export(&server, YEARS), expected);
}

#[test]
fn one_of_several_sheets_must_be_named() {
    let (server, mut workbook) = (Server::start(""), Workbook::new());
    for (name, row) in [("March", ["ann", "2025-03-01"]), ("April", ["bob", "2025-04-01"])] {
        workbook.add_worksheet().set_name(name).unwrap().write_row(0, 0, row).unwrap();
    }
    workbook.save(server.path("in.xlsx")).unwrap();
    for options in ["", "--sheet May"] {
        tool(&server, &format!("import {YEARS} {options} in.xlsx"))
            .expect(1, &["--sheet", "'March', 'April'"]);
    }
    tool(&server, &format!("import {YEARS} --sheet April in.xlsx")).expect(0, &[]);
    assert_eq!(export(&server, YEARS), set_of("bob,2025-04-01"));
}

#[test]
fn a_small_workbook_that_holds_too_much_is_refused() {
    let server = Server::start("");
    // Different strings make the workbook unpack to too many bytes. One string in many cells makes the CSV too long.
    for are_all_different in [true, false] {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        for row in 0..9000 {
            let number = if are_all_different { row } else { 0 };
            sheet.write(row, 0, number.to_string() + &"x".repeat(32_000)).unwrap();
        }
        workbook.save(server.path("in.xlsx")).unwrap();
        tool(&server, &format!("import {YEARS} in.xlsx")).expect(1, &["over 256 MB", "CSV"]);
    }
}
