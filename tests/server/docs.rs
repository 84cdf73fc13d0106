//! Runs the examples in the docs, with a new server for each page.
//!
//! - In a `redis` block, a line that starts with `> ` is a command, and the lines after it are its reply.
//! - In a `console` block, a line that starts with `$ ` is a shell command, and the lines after it are its standard output
//!   and standard error. It must exit with status 0, unless the page goes on to show another status with `$ echo $?`.
//! - A `lua` block is loaded as a function library.
//!
//! In a reply or an output, `...` stands for any text, but may not be all that is shown.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Server, module_path};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The Markdown files at the top of the repository and in `docs/`.
fn pages() -> Vec<PathBuf> {
    let root = Path::new(ROOT);
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(|dir| fs::read_dir(dir).unwrap());
    files.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())).collect()
}

/// Whether `actual` equals `pattern`, in which `...` stands for any text.
fn matches(pattern: &str, actual: &str) -> bool {
    match pattern.split_once("...") {
        None => actual == pattern,
        Some((head, tail)) => actual.strip_prefix(head).is_some_and(|rest| {
            (0..=rest.len()).any(|skipped| rest.get(skipped..).is_some_and(|rest| matches(tail, rest)))
        }),
    }
}

/// A command in a page, with the reply or output that the page shows for it.
struct Example<'a> {
    page: &'a Path,
    command: String,
    shown: String,
}

impl<'a> Example<'a> {
    /// Splits a code block at each `prompt`. A backslash at the end of a line continues the command.
    fn all_in(page: &'a Path, block: &str, prompt: &str) -> Vec<Self> {
        let parse = |text: &str| {
            let (command, shown) = text.split_once('\n').unwrap_or((text, ""));
            Self { page, command: command.to_owned(), shown: in_one_line(shown) }
        };
        block.replace("\\\n", "").split(prompt).skip(1).map(parse).collect()
    }

    /// Checks that `actual` is what the page shows, apart from white space.
    fn check_output(&self, actual: &str) {
        let (Self { page, command, shown }, actual) = (self, in_one_line(actual));
        let matches_anything = !shown.is_empty() && shown.replace("...", "").trim().is_empty();
        assert!(
            !matches_anything,
            "{page:?}: {command}\n  `...` alone checks nothing; show some of: {actual}"
        );
        assert!(matches(shown, &actual), "{page:?}: {command}\n  expected: {shown}\n       got: {actual}");
    }
}

/// Runs the commands of a `console` block, and checks the output and the exit status of each.
fn run_in_shell(server: &Server, examples: &[Example]) {
    let mut examples = examples.iter().peekable();
    while let Some(example @ Example { page, command, .. }) = examples.next() {
        let shown_status = examples.next_if(|next| next.command == "echo $?");
        // Here a pipeline fails if any of its commands does, but a reader's shell reports only the last one's status.
        assert!(
            shown_status.is_none() || !command.contains('|'),
            "{page:?}: {command}\n  show a failure without a pipeline"
        );
        let outcome = server.shell(&format!("exec 2>&1; {command}"));
        example.check_output(&outcome.out);
        let expected_status = shown_status.map_or("0", |echo| &echo.shown);
        assert_eq!(outcome.status.to_string(), expected_status, "{page:?}: the exit status of {command}");
    }
}

#[test]
fn every_example_gives_the_reply_shown() {
    let mut commands = 0;
    for page in pages() {
        let server = Server::start("");
        let mut client = server.client();
        for block in fs::read_to_string(&page).unwrap().split("```").skip(1).step_by(2) {
            if let Some(library) = block.strip_prefix("lua\n") {
                let reply = client.run_raw(&[b"FUNCTION", b"LOAD", library.as_bytes()]);
                assert!(!reply.starts_with("(error)"), "{page:?}: {reply}");
            } else if block.starts_with("redis\n") {
                for example in Example::all_in(&page, block, "\n> ") {
                    assert!(!example.shown.is_empty(), "{page:?}: {} has no reply", example.command);
                    example.check_output(&client.run(&example.command));
                    commands += 1;
                }
            } else if block.starts_with("console\n") {
                let examples = Example::all_in(&page, block, "\n$ ");
                run_in_shell(&server, &examples);
                commands += examples.len();
            }
        }
    }
    assert!(commands > 10, "the examples were not found");
}

#[test]
fn each_readme_begins_with_the_load_the_four_commands_and_the_guard() {
    for readme in [include_str!("../../README.md"), include_str!("../../README.zh-CN.md")] {
        let first_screen: Vec<_> = readme.lines().take(30).collect();
        for start in ["> SIGN.ADD", "> SIGN.STREAK", "> SIGN.MAXRUN", "> SIGN.HAS30", "(error) SPARSE"] {
            assert!(first_screen.iter().any(|line| line.starts_with(start)), "{start}");
        }
        let load = first_screen.iter().find_map(|line| line.strip_prefix("redis-cli ")).unwrap();
        let load = load.replace("$PWD/target/release/libredis_sign.so", module_path());
        Server::without_module("enable-module-command local").client().check(&format!("{load} => OK"));
    }
}

/// Replaces each run of white space by one space, so that a page may wrap and indent freely.
fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each block of Rust or Python in these pages starts with a comment that names the file that it quotes.
#[test]
fn quoted_code_is_in_its_file() {
    for (page, language, comment) in [("design", "rust", "// "), ("tutorial", "python", "# ")] {
        let page = fs::read_to_string(format!("{ROOT}/docs/{page}.md")).unwrap();
        let start = format!("{language}\n{comment}");
        let quotes: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix(&start)).collect();
        assert!(!quotes.is_empty() && quotes.len() == page.matches(&format!("```{language}")).count());
        for (file, code) in quotes.iter().map(|quote| quote.split_once('\n').unwrap()) {
            let source = fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
            assert!(in_one_line(&source).contains(&in_one_line(code)), "{file} no longer has:\n{code}");
        }
    }
}

#[test]
fn the_design_names_paths_that_exist() {
    let is_path =
        |text: &&str| ["src/", "cli/", "core/", "tests/"].iter().any(|folder| text.starts_with(folder));
    for path in include_str!("../../docs/design.md").split('`').filter(is_path) {
        assert!(Path::new(ROOT).join(path).exists(), "{path} is gone");
    }
}

/// The anchor that GitHub gives a heading, such as `the-best-streak` for `### The best streak`.
fn anchor(heading: &str) -> String {
    let kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .chars()
        .filter(kept)
        .collect::<String>()
        .replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_or_a_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            if !heading.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|line| anchor(line) == heading), "{page:?} links to {link}");
            }
        }
    }
}
