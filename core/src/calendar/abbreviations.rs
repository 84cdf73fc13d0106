//! Time zone abbreviations, so that the error for one can suggest what to write instead.

/// The IANA zones that a common abbreviation such as `CST` may mean, as text for an error message. No abbreviation is
/// accepted as a zone, because each is shared by several zones or names only a season.
pub fn zones_abbreviated_as(text: &[u8]) -> Option<&'static str> {
    const ZONES: [(&str, &str); 14] = [
        ("CST", "Asia/Shanghai (China), America/Chicago (US Central) or America/Havana (Cuba)"),
        ("CDT", "America/Chicago (US Central) or America/Havana (Cuba)"),
        ("IST", "Asia/Kolkata (India), Europe/Dublin (Ireland) or Asia/Jerusalem (Israel)"),
        ("BST", "Europe/London (Britain) or Asia/Dhaka (Bangladesh)"),
        ("PST", "America/Los_Angeles (US Pacific) or Asia/Manila (the Philippines)"),
        ("AST", "America/Halifax (Atlantic) or Asia/Riyadh (Arabia)"),
        ("PDT", "America/Los_Angeles"),
        ("MDT", "America/Denver"),
        ("EDT", "America/New_York"),
        ("CEST", "Europe/Berlin or Europe/Paris"),
        ("JST", "Asia/Tokyo"),
        ("KST", "Asia/Seoul"),
        ("AEST", "Australia/Sydney or Australia/Brisbane"),
        ("AEDT", "Australia/Sydney"),
    ];
    ZONES
        .iter()
        .find(|(abbreviation, _)| text.eq_ignore_ascii_case(abbreviation.as_bytes()))
        .map(|entry| entry.1)
}
