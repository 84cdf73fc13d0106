//! Runs the examples in the docs. In a `redis` block a line that starts with `> ` is a command, and the lines
//! after it are its reply, where `...` stands for any text. A `console` block is the same for a shell,
//! with `$ ` and both output streams. A `lua` block is loaded as a function library.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Server, module_path};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let root = Path::new(ROOT);
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(|dir| fs::read_dir(dir).unwrap());
    files.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())).collect()
}

fn matches(expected: &str, reply: &str) -> bool {
    match expected.split_once("...") {
        None => reply == expected,
        Some((head, tail)) => reply.strip_prefix(head).is_some_and(|rest| {
            (0..=rest.len()).any(|skipped| rest.get(skipped..).is_some_and(|rest| matches(tail, rest)))
        }),
    }
}

/// Returns the number of commands run.
fn run_block(page: &Path, block: &str, prompt: &str, mut run: impl FnMut(&str) -> String) -> usize {
    let block = block.replace("\\\n", "");
    let exchanges: Vec<_> = block.split(prompt).skip(1).collect();
    for exchange in &exchanges {
        // Only a shell's command may print nothing.
        let silent = prompt.contains('$').then_some((*exchange, ""));
        let (command, expected) = exchange.split_once('\n').or(silent).expect("a command without a reply");
        let expected = in_one_line(expected);
        let reply = in_one_line(&run(command));
        assert!(
            matches(&expected, &reply),
            "{page:?}: {command}\n  expected: {expected}\n       got: {reply}"
        );
    }
    exchanges.len()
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
                commands += run_block(&page, block, "\n> ", |command| client.run(command));
            } else if block.starts_with("console\n") {
                commands += run_block(&page, block, "\n$ ", |command| {
                    server.shell(&format!("exec 2>&1; {command}")).out
                });
            }
        }
    }
    assert!(commands > 10, "the examples were not found");
}

#[test]
fn each_readme_begins_with_the_load_the_four_commands_and_the_guard() {
    for readme in [include_str!("../../README.md"), include_str!("../../README.zh-CN.md")] {
        let first_screen: Vec<_> = readme.lines().take(30).collect();
        for words in ["> SIGN.ADD", "> SIGN.STREAK", "> SIGN.MAXRUN", "> SIGN.HAS30", "(error) SPARSE"] {
            assert!(first_screen.iter().any(|line| line.starts_with(words)), "{words}");
        }
        let load = first_screen.iter().find_map(|line| line.strip_prefix("redis-cli ")).unwrap();
        let load = load.replace("$PWD/target/release/libredis_sign.so", module_path());
        Server::without_module("enable-module-command local").client().check(&format!("{load} => OK"));
    }
}

fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A block of Rust or Python starts with a comment that names its file.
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

/// The name by which a link finds a heading.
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
