//! Guesses at what names and cells mean. They lead to default roles and types, and to warnings.

use super::categorical::{Categorical, level_number};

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

/// The words of a name in lower case, as `loan` and `id` are of `loan_id` and `LoanID`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (character, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((character.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Such as `ID`, `loan_id`, `CustomerId`, `userid` or `id_number`, but not `paid`, `has_id` or `id_count`.
pub fn has_id_name(name: &str) -> bool {
    const IDS: [&str; 5] = ["id", "identifier", "uid", "uuid", "guid"];
    const STEMS: &str = "account app application case client cust customer device employee item loan member merchant \
                         order passenger patient person product record row sample session store subject transaction user";
    const MEASURES: &str =
        "age amount avg count days has is length mean n num score sum total valid verified years";
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_id = |word: &String| {
        IDS.contains(&&**word) || word.strip_suffix("id").is_some_and(|stem| is_in(STEMS, stem))
    };
    if !name.as_bytes().windows(2).any(|pair| pair.eq_ignore_ascii_case(b"id")) {
        return false;
    }
    match &words_of(name)[..] {
        [only] => is_id(only),
        [first, .., last] => {
            (is_id(last) && !is_in(MEASURES, first)) || (is_id(first) && !is_in(MEASURES, last))
        }
        [] => false,
    }
}

/// Such as `index`, `account_no` or pandas' `Unnamed: 0`. These are ids only if their values all differ.
pub fn has_serial_number_name(name: &str) -> bool {
    match &words_of(name).iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["index" | "idx" | "row"] | ["row" | "unnamed", _] => true,
        ["atomic" | "copy" | "mass", _] => false,
        [.., "key" | "no" | "nr" | "number"] => true,
        _ => false,
    }
}

/// Such as `date_opened` or `birthdate`, but not `paid_to_date`.
pub fn has_date_name(name: &str) -> bool {
    let words = words_of(name);
    words.iter().any(|word| word.ends_with("date")) && !words.iter().any(|word| word == "to")
}

/// A name that dates may have, and counts or durations too.
pub fn has_day_name(name: &str) -> bool {
    words_of(name).iter().any(|word| ["day", "dob", "dt", "time"].contains(&&**word))
}

/// Whether the cells are free text: several words each, not the few answers to a question, and not people's names.
pub fn are_sentences(column: &Categorical) -> bool {
    const SAMPLE: usize = 1000;
    let (distinct, known) = (column.levels.len(), column.codes.iter().flatten().count());
    let sample = column.levels.iter().step_by(distinct.div_ceil(SAMPLE).max(1));
    let words = sample
        .clone()
        .flat_map(|text| text.split_whitespace())
        .filter(|word| word.contains(char::is_alphabetic));
    let (count, lower_case) = words.fold((0, 0), |(count, lower_case), word| {
        (count + 1, lower_case + usize::from(word.starts_with(char::is_lowercase)))
    });
    let mean_words = count as f64 / sample.count() as f64;
    let is_varied = 2 * distinct > known || (distinct >= 100 && mean_words >= 6.0);
    is_varied && (mean_words >= 6.0 || (mean_words >= 3.0 && 2 * lower_case > count))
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

/// Whether the cell is what a row of totals says.
pub fn is_total(cell: &str) -> bool {
    const WORDS: [&str; 11] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "totale",
        "totaal",
        "summe",
        "gesamt",
        "somme",
        "suma",
        "razem",
    ];
    let cell = cell.trim_end_matches([':', ' ']);
    let starts_with_total = cell.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("total "));
    starts_with_total || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn is_average(cell: &str) -> bool {
    ["average", "avg", "mean"].iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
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
        assert!(["ID", "loan_id", "CustomerID", "Id number", "USERID"].into_iter().all(has_id_name));
        assert!(!["paid", "COVID", "idle", "has_id", "id_count", "lipid"].into_iter().any(has_id_name));
        assert_eq!(
            ["account_no", "number_of_children", "price_index"].map(has_serial_number_name),
            [true, false, false]
        );
    }
}
