//! What the fuzz targets share.

/// The lines of an input, which stand for a call's arguments.
pub fn words(input: &[u8]) -> Vec<&[u8]> {
    input.split(|&byte| byte == b'\n').collect()
}
