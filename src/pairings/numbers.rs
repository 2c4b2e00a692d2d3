//! Reads numbers in the formats in which spreadsheets save them.

/// Converts a whole number such as `1,850`, `1850.00` or `5E+00`, or one in full-width digits, to plain
/// digits. Other text is not treated as an error, but is left for the caller to refuse.
pub fn whole_number(text: &str) -> String {
    let ascii_digit = |c| ('０'..='９').position(|wide| wide == c).and_then(|digit| ('0'..='9').nth(digit));
    let text = &without_exponent(&text.chars().map(|c| ascii_digit(c).unwrap_or(c)).collect::<String>());
    let mut groups: Vec<_> = text.split(['.', ',', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    groups
        .pop_if(|last| last.len() < 3 && last.len() < text.len() && last.bytes().all(|digit| digit == b'0'));
    let digits = groups.concat();
    let is_number = digits.bytes().all(|digit| digit.is_ascii_digit())
        && groups.iter().skip(1).all(|group| group.len() == 3);
    if is_number { digits } else { text.clone() }
}

/// Converts `5.00E+00` to `5`, and `5.3E+00` to `5.3`. Any other text is returned unchanged.
pub fn without_exponent(text: &str) -> String {
    let Some((digits, whole_digits)) = scientific(text) else {
        return text.to_owned();
    };
    let digits = format!("{digits:0<whole_digits$}");
    let (whole, fraction) = digits.split_at(whole_digits);
    match fraction.trim_end_matches('0') {
        "" => whole.to_owned(),
        fraction => format!("{whole}.{fraction}"),
    }
}

/// Returns whether scientific notation has lost a number's last digits. For example, `1.85E+03` could have
/// been 1853.
pub fn is_rounded(text: &str) -> bool {
    scientific(text).is_some_and(|(digits, whole_digits)| digits.len() < whole_digits)
}

/// Parses a number in scientific notation. Returns its digits, and how many digits belong before the
/// decimal point.
fn scientific(text: &str) -> Option<(String, usize)> {
    let (mantissa, exponent) = text.split_once("E+").or(text.split_once("e+"))?;
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let is_number = (1..=20).contains(&whole.len()) && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then_some((digits, whole.len() + usize::from(exponent.parse::<u8>().ok()?)))
}
