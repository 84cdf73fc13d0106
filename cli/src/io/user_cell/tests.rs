use super::*;

/// Reads `cells` in order with one reader, and returns the name or the error message for each.
fn read(options: ReadOptions, cells: &[&str]) -> Vec<String> {
    let mut reader = Reader::new(options);
    let text = |cell: &&str| match reader.name(cell) {
        Ok(name) => String::from_utf8_lossy(&name).into_owned(),
        Err(error) => format!("error: {error}"),
    };
    cells.iter().map(text).collect()
}

fn written(name: &[u8]) -> String {
    String::from_utf8(Writer::default().cell(name).into_owned()).unwrap()
}

#[test]
fn ordinary_names_are_written_and_read_as_they_are() {
    for name in
        ["ann", "张三", "007", "+8613800138000", "-5", "Lee, Ann", "a@b.org", "'t Hart", "50%25", "👩‍💻"]
    {
        assert_eq!(written(name.as_bytes()), name);
        assert_eq!(read(ReadOptions::default(), &[name]), [name]);
    }
}

#[test]
fn a_name_that_could_run_or_be_misread_is_marked() {
    for (name, cell) in [
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        ("＠SUM(1,2)", "'＠SUM(1,2)"),
        ("\t=1", "'%09=1"),
        ("a; \"=1", "'a%3B \"=1"),
        ("'=1", "''=1"),
        ("=50%,%41", "'=50%,%2541"),
        ("a\x1b[2J\u{9b}\u{202e}", "'a%1B[2J%C2%9B%E2%80%AE"),
        (" ann ", "' ann%20"),
        (r"dom\nick", r"'dom\nick"),
        ("NULL", "'NULL"),
        ("7.0", "'7.0"),
    ] {
        assert_eq!(written(name.as_bytes()), cell);
        assert_eq!(read(ReadOptions::default(), &[cell]), [name]);
    }
    assert_eq!(written(b"Jos\xe9"), "'Jos%E9");
}

#[test]
fn any_names_are_read_back_exactly() {
    let pieces = [
        "'", "'", "0", "7", ".", "%", "1B", "=", "-", ";", ",", " ", "\"", "\\", "\n", "a", "NULL",
        "\u{fffd}",
    ];
    let pieces: Vec<_> =
        pieces.map(str::as_bytes).into_iter().chain([&b"\xe9"[..], "\u{3000}".as_bytes()]).collect();
    let (mut rng, mut writer, mut reader) =
        (fastrand::Rng::with_seed(27), Writer::default(), Reader::new(ReadOptions::default()));
    for _ in 0..100_000 {
        let name: Vec<_> =
            (0..rng.usize(..6)).flat_map(|_| pieces[rng.usize(..pieces.len())]).copied().collect();
        let cell = String::from_utf8(writer.cell(&name).into_owned()).unwrap();
        assert_eq!(reader.name(cell.trim()).unwrap(), name, "{cell:?}");
    }
}

#[test]
fn a_cell_that_has_lost_its_user_is_refused_with_the_cause() {
    for (cell, cause) in [
        ("", "missing"),
        ("#REF!", "missing"),
        ("2025-03-01 08:00", "is a date"),
        ("7.0", "spreadsheet"),
        ("1 001", "spreadsheet"),
        ("=\"007\"", "spreadsheet"),
        ("'=Jos\u{fffd}", "--encoding"),
        ("a\u{200b}b", "invisible"),
        (r"a\b", "--backslash"),
        (&"a".repeat(MAX_BYTES + 1), "over 1024 bytes"),
    ] {
        let outcome = &read(ReadOptions::default(), &[cell])[0];
        assert!(outcome.starts_with("error: ") && outcome.contains(cause), "{cell}: {outcome}");
    }
}

#[test]
fn a_number_keeps_the_padding_that_it_first_had() {
    let cells =
        ["7", "007", "0042", "42", "042", "0042", "8", "0", "00", "13800138000", "013800138000", "'007"];
    let outcomes = read(ReadOptions::default(), &cells);
    let refused = cells.iter().zip(&outcomes).filter(|(_, outcome)| outcome.contains("leading zeros"));
    assert_eq!(
        refused.map(|(cell, _)| *cell).collect::<Vec<_>>(),
        ["007", "42", "042", "00", "013800138000"]
    );
}

#[test]
fn padded_phone_numbers_are_not_mistaken_for_small_ids() {
    let mut reader = Reader::new(ReadOptions::default());
    let phones = (0..20_000u64).map(|nth| format!("0{}", 1_500_000_000 + nth * 7919));
    assert!((1..200_000).map(|id| id.to_string()).chain(phones).all(|cell| reader.name(&cell).is_ok()));
}

#[test]
fn raw_cells_and_dense_ids_are_not_second_guessed() {
    let cells = ["7", "007", "7.0", "'=1", "1,001", "Nan"];
    assert_eq!(read(ReadOptions { is_raw: true, ..ReadOptions::default() }, &cells), cells);
    assert_eq!(read(ReadOptions { are_ids: true, ..ReadOptions::default() }, &cells[..3]), cells[..3]);
}
