//! Finds a user's name inside a key's name or a board's member.

/// The text before and after `part` in `text`. `part` must be a whole segment, bounded by colons, braces or the ends of
/// `text`.
pub fn split_around<'t>(text: &'t [u8], part: &[u8]) -> Option<(&'t [u8], &'t [u8])> {
    split_between(text, part, is_separator)
}

/// The text before and after `part` in the name of a key, as [`split_around`] finds it. In a name without colons or
/// braces, such as `ledger_ann` or `sign_ledger_7`, any punctuation bounds a segment.
pub fn split_key_around<'t>(key: &'t [u8], part: &[u8]) -> Option<(&'t [u8], &'t [u8])> {
    if key.iter().any(is_separator) {
        return split_around(key, part);
    }
    // A name that is not a number must be all that follows the first separator. For example, `ledger_mary_ann` may
    // belong to `mary_ann` and not to `ann`.
    let is_certain = |(before, after): &(&[u8], &[u8])| {
        part.iter().all(u8::is_ascii_digit)
            || (after.is_empty() && before.iter().filter(|byte| byte.is_ascii_punctuation()).count() <= 1)
    };
    split_between(key, part, u8::is_ascii_punctuation).filter(is_certain)
}

/// The parts of `key` between colons and braces.
pub fn parts(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.split(is_separator).filter(|part| !part.is_empty())
}

/// `text` as a pattern for `SCAN` that matches only itself.
pub fn escaped(text: &[u8]) -> Vec<u8> {
    text.iter()
        .flat_map(|&byte| br"*?[\".contains(&byte).then_some(b'\\').into_iter().chain([byte]))
        .collect()
}

fn is_separator(byte: &u8) -> bool {
    b":{}".contains(byte)
}

fn split_between<'t>(
    text: &'t [u8],
    part: &[u8],
    separates: fn(&u8) -> bool,
) -> Option<(&'t [u8], &'t [u8])> {
    (0..=text.len()).find_map(|at| {
        let (before, after) = (&text[..at], text[at..].strip_prefix(part).filter(|_| !part.is_empty())?);
        (before.last().is_none_or(separates) && after.first().is_none_or(separates))
            .then_some((before, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_names_a_user_only_as_a_whole_part() {
        let names = |key: &str, user: &str| split_key_around(key.as_bytes(), user.as_bytes()).is_some();
        for (key, user) in [
            ("ledger:{ann}", "ann"),
            ("l:{b7}:7", "7"),
            ("l:{a:b}:2025", "a:b"),
            ("sign_ledger_7", "7"),
            ("l_ann", "ann"),
        ] {
            assert!(names(key, user), "{key}");
        }
        for (key, user) in [
            ("l:{anna}", "ann"),
            ("l:mary_ann", "ann"),
            ("l_mary_ann", "ann"),
            ("l:{b7}:70", "7"),
            ("l:007", "7"),
            ("l:{}", ""),
        ] {
            assert!(!names(key, user), "{key}");
        }
    }
}
