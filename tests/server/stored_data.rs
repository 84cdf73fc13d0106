//! Data that earlier versions wrote still gives the same answers. In `tests/stored`, each `.rdb` file was saved on Redis 7.0
//! by the build that introduced its formats. The `.txt` file beside it has the answers which that build gave.

use std::fs;
use std::path::Path;

use crate::support::Server;

#[test]
fn the_data_of_each_format_version_gives_the_same_answers() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")).unwrap();
    let dumps: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("rdb".as_ref()))
        .collect();
    assert!(dumps.len() >= 4, "the stored data was not found");
    for dump in dumps {
        let mut server = Server::start("");
        fs::copy(&dump, server.path("dump.rdb")).unwrap();
        server.restart();
        let (mut client, answers) =
            (server.client(), fs::read_to_string(dump.with_extension("txt")).unwrap());
        answers.lines().filter(|line| !line.starts_with('#')).for_each(|line| client.check(line));
    }
}
