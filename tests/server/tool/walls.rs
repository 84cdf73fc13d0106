//! Tests of `walls build` and `walls check`.

use super::{CheckIns, LAYOUTS, WALLS, import, lines_of, random_check_ins, set_of, tool};
use crate::support::Server;
use crate::support::model::{day, iso};

/// Reads the walls from `first` to `last` as check-ins, with each user's ID as their name.
fn on_walls(server: &Server, first: &str, last: &str) -> CheckIns {
    let mut client = server.client();
    let of_day = |day| {
        let wall = client.get(&format!("w:{{all}}:{}", iso(day).replace('-', "")));
        (0..wall.len() * 8)
            .filter(move |id| wall[id / 8] & 128 >> (id % 8) != 0)
            .map(move |id| (id.to_string(), day))
    };
    (day(first)..=day(last)).flat_map(of_day).collect()
}

#[test]
fn walls_are_built_from_every_layout_and_then_agree() {
    let (server, check_ins) =
        (Server::start(""), random_check_ins(3, [0, 7, 3500, 70_001], "2024-12-10", "2025-01-20"));
    for layout in LAYOUTS {
        server.client().check("FLUSHALL");
        import(&server, layout, &check_ins);
        tool(&server, &format!("walls build {layout} {WALLS} --from 2025-01-01"))
            .expect(0, &["; 0 were there"]);
        let (december, january): (CheckIns, CheckIns) =
            check_ins.iter().cloned().partition(|row| row.1 < day("2025-01-01"));
        assert_eq!(on_walls(&server, "2024-12-01", "2025-01-31"), january);
        tool(&server, &format!("walls check {layout} {WALLS} --from 2025-01-01")).expect(0, &["agree"]);
        let lacking =
            tool(&server, &format!("walls check {layout} {WALLS}")).expect(1, &["`walls build` adds"]).out;
        assert_eq!(
            lines_of(&lacking),
            december.iter().map(|(user, day)| format!("{user},{},wall", iso(*day))).collect()
        );
        tool(&server, &format!("walls build {layout} {WALLS}"))
            .expect(0, &[&format!("; {} were there", january.len())]);
        assert_eq!(on_walls(&server, "2024-12-01", "2025-01-31"), check_ins);
    }
}

#[test]
fn a_check_lists_both_sides_by_name_and_a_build_clears_nothing() {
    let server = Server::start("");
    for layout in [LAYOUTS[0], LAYOUTS[4]] {
        let options = format!("{layout} {WALLS} --ids uid");
        server.client().check("FLUSHALL");
        server
            .shell(&format!(
                "printf 'ann,2025-03-01\\nbob,2025-03-01\\nann,2025-03-02' | sign-cli import {options} -"
            ))
            .expect(0, &[]);
        server.client().check(
            "SIGN.COHORTSTORE w:{all}:20250301 1 w:{all}:20250301 ANY PACKED
             SIGN.DEL w:{all}:20250301 2 => 1
             SETBIT w:{all}:20250302 2 1 => 0",
        );
        let check = || lines_of(&tool(&server, &format!("walls check {options}")).expect(1, &[]).out);
        assert_eq!(check(), set_of("bob,2025-03-01,wall bob,2025-03-02,timeline"));
        tool(&server, &format!("walls build {options}")).expect(0, &["set 1 new bit"]);
        assert_eq!(check(), set_of("bob,2025-03-02,timeline"));
    }
}

#[test]
fn names_and_huge_numbers_get_on_a_wall_only_through_an_id_map() {
    let server = Server::start("");
    server.client().run_all(
        ["ann", "13800138000", "007", "5"].map(|user| format!("SIGN.ADD s:{{{user}}}:2025 2025-03-01")),
    );
    let options = format!("{} {WALLS}", LAYOUTS[0]);
    tool(&server, &format!("walls build {options}")).expect(1, &["'ann'", "'13800138000'", "'007'", "--ids"]);
    server
        .client()
        .check("GETBIT w:{all}:20250301 5 => 1\nSTRLEN w:{all}:20250301 => 1\nDEL w:{all}:20250301");
    assert_eq!(
        tool(&server, &format!("walls check {options} --ids uid")).expect(1, &[]).out.lines().count(),
        5
    );
    server.client().check("EXISTS uid:next => 0");
    tool(&server, &format!("walls build {options} --ids uid")).expect(0, &[]);
    server.client().check("SIGN.MEMBERS 0 1 w:{all}:20250301 ANY => [0, [1, 2, 3, 4]]");
    tool(&server, &format!("walls check {options} --ids uid")).expect(0, &[]);
}
