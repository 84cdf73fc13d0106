//! Opens a file as UTF-8 text. Its extension says whether it is plain text, gzip or a workbook.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::sheet;
use crate::io::log::Log;
use crate::options::{ImportOptions, usage};

/// The number of bytes at the start of the text in which the header is looked for.
const HEAD_BYTES: u64 = 1 << 16;

/// A file that is ready to be read.
pub struct Source {
    /// The start of the text.
    pub head: Vec<u8>,
    /// The whole text, including the head. Bytes that are invalid in the encoding stay as they are, or become U+FFFD.
    pub text: Box<dyn BufRead>,
}

impl Source {
    /// Opens the file that the options name, or standard input for `-`.
    pub fn open(options: &ImportOptions, log: &Log) -> Result<Self> {
        let extension = options.file.extension().and_then(OsStr::to_str).map(str::to_lowercase);
        if options.sheet.is_some() && extension.as_deref() != Some("xlsx") {
            return Err(usage!("--sheet is for a file whose name ends in .xlsx"));
        }
        let open = || {
            let (mut text, mut head) = (text_of(options, extension.as_deref(), log)?, Vec::new());
            text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
            let text = BufReader::with_capacity(1 << 16, Cursor::new(head.clone()).chain(text));
            anyhow::Ok(Self { head, text: Box::new(text) })
        };
        open().with_context(|| cannot_read(options))
    }
}

fn text_of(options: &ImportOptions, extension: Option<&str>, log: &Log) -> Result<Box<dyn Read>> {
    let with_progress = |bytes: Box<dyn Read>, size: Option<u64>| -> Box<dyn Read> {
        Box::new(log.progress(if size.is_some() { "importing" } else { "bytes" }, size).wrap_read(bytes))
    };
    if extension == Some("xlsx") {
        let csv = sheet::as_csv(File::open(&options.file)?, options.sheet.as_deref())?;
        let size = csv.len() as u64;
        return Ok(with_progress(Box::new(Cursor::new(csv)), Some(size)));
    }
    let bytes = if options.file.as_os_str() == "-" {
        with_progress(Box::new(io::stdin()), None)
    } else {
        let file = File::open(&options.file)?;
        let size = Some(file.metadata()?.len()).filter(|&size| size > 0);
        with_progress(Box::new(file), size)
    };
    let bytes = if extension == Some("gz") { Box::new(MultiGzDecoder::new(bytes)) } else { bytes };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        decoder
            .encoding(options.encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes),
    ))
}

/// The start of the message for any error in reading the file.
pub fn cannot_read(options: &ImportOptions) -> String {
    format!("can't read {}", options.file.display())
}
