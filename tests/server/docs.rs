//! Runs the examples in the docs. In a `redis` block a line that starts with `> ` is a command, and the lines
//! after it are its reply, where `...` stands for any text. A `console` block is the same for a shell,
//! with `$ ` and both output streams. A `lua` block is loaded as a function library.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Server;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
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

fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A `rust` block starts with a comment that names its file, and a path in backticks starts with a folder of the tree.
#[test]
fn the_design_quotes_code_and_paths_that_exist() {
    let (root, page) = (Path::new(env!("CARGO_MANIFEST_DIR")), include_str!("../../docs/design.md"));
    let quotes: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("rust\n// ")).collect();
    assert!(!quotes.is_empty() && quotes.len() == page.matches("```rust").count());
    for (file, code) in quotes.iter().map(|quote| quote.split_once('\n').unwrap()) {
        let source = fs::read_to_string(root.join(file)).unwrap();
        assert!(in_one_line(&source).contains(&in_one_line(code)), "{file} no longer has:\n{code}");
    }
    let is_path =
        |text: &&str| ["src/", "cli/", "core/", "tests/"].iter().any(|folder| text.starts_with(folder));
    for path in page.split('`').filter(is_path) {
        assert!(root.join(path).exists(), "{path} is gone");
    }
}
