//! Guesses at what names and cells mean. They lead only to warnings.

use super::categorical::level_number;

const YEARS: std::ops::RangeInclusive<u32> = 1800..=2200;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Whether one of the `words` starts or ends the name, as `id` does in `ID`, `loan_id` and `CustomerId`.
pub fn name_has_word(name: &str, words: &[&str]) -> bool {
    let mut spaced = String::new();
    for (character, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((character.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    let mut parts = spaced.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    [parts.next(), parts.next_back()].iter().flatten().any(|part| words.contains(part))
}

/// Such as `$1,200`, `12.5%` or `70 kg`.
pub fn is_amount_with_unit(level: &str) -> bool {
    let bare = level
        .trim_start_matches(['-', '$', '€', '£', '¥', ' '])
        .trim_end_matches(|c: char| c.is_alphabetic() || "%$€£¥ \u{a0}".contains(c));
    level_number(level).is_none() && level_number(&bare.replace([',', '.'], "")).is_some()
}

/// Such as `12O`, `(300)` or `#DIV/0!`, or a common marker for a missing value.
pub fn is_malformed_number(level: &str) -> bool {
    level.contains(char::is_numeric)
        || level.starts_with('#')
        || ["-", ".", "n/a", "na", "null", "<na>"].iter().any(|marker| level.eq_ignore_ascii_case(marker))
}

pub fn is_total(cell: &str) -> bool {
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// `2024-01-31`, `31.1.2024`, `1/31/24`, `2024-01`, `Jan 31, 2024` or `Jan-24`, perhaps before a time.
pub fn is_date(level: &str) -> bool {
    let before_time = |(before, _): (&str, _)| before.rfind([' ', 'T']).unwrap_or(0);
    let date = &level[..level.split_once(':').map_or(level.len(), before_time)];
    let parts: Vec<&str> =
        date.split([' ', ',', '-', '.', '/']).filter(|part| !part.is_empty()).take(4).collect();
    let is_year = |part: &str| part.parse().is_ok_and(|year| YEARS.contains(&year));
    let is_short = |part: &str| part.len() <= 2 && part.parse::<u32>().is_ok();
    let is_month =
        |part: &str| part.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&part.to_lowercase()));
    let count = |is_kind: &dyn Fn(&str) -> bool| parts.iter().filter(|part| is_kind(part)).count();
    match (count(&is_year), count(&is_month), count(&is_short)) {
        (years, months, shorts) if years + months + shorts != parts.len() => false,
        (1, 0, 2) | (1, 1, 0 | 1) | (0, 1, 1 | 2) => true,
        (1, 0, 1) => level_number(&level.replace(',', ".")).is_none(),
        (0, 0, 3) => date.contains('/') || date.len() == "31.01.24".len(),
        _ => false,
    }
}

/// Such as 20240131.
pub fn is_date_as_a_number(value: f64) -> bool {
    let digits = value as u32;
    f64::from(digits) == value
        && YEARS.contains(&(digits / 10_000))
        && (1..=12).contains(&(digits / 100 % 100))
        && (1..=31).contains(&(digits % 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_told_from_ranges_versions_and_words() {
        for date in ["2024-01-31T09:30:00Z", "31.1.2024", "1/31/24 9:30", "2024-01", "Jan 31, 2024", "Dec-18"]
        {
            assert!(is_date(date), "{date}");
        }
        for other in ["10-14", "1.2.3", "may", "12:30", "2000.5", "36 months", "2024", ""] {
            assert!(!is_date(other), "{other}");
        }
    }

    #[test]
    fn a_name_is_read_by_its_words() {
        let has_id = |name| name_has_word(name, &["id"]);
        assert_eq!(["ID", "loan_id", "CustomerId", "Id number"].map(has_id), [true; 4]);
        assert_eq!(["paid", "COVID", "idle"].map(has_id), [false; 3]);
    }
}
