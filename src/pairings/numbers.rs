//! Numbers as a spreadsheet writes them.

/// Undoes `1,850`, `1850.00`, `5E+00` and East Asian digits. Any other text stays as it is.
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

/// `5.00E+00` as `5`, and `5.3E+00` as `5.3`. Any other text stays as it is.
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

/// Whether the last digits are lost, as in `1.85E+03`, which could have been 1853.
pub fn is_rounded(text: &str) -> bool {
    scientific(text).is_some_and(|(digits, whole_digits)| digits.len() < whole_digits)
}

/// The digits of a number in scientific format, and how many digits belong before the point.
fn scientific(text: &str) -> Option<(String, usize)> {
    let (mantissa, exponent) = text.split_once("E+").or(text.split_once("e+"))?;
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let is_number = !whole.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then_some((digits, whole.len() + usize::from(exponent.parse::<u8>().ok()?)))
}
