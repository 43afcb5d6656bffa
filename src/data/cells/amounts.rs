//! Numbers as people write them: `12%`, `$1,200.00`, `1.200,50 €`, `(80.00)`.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::markers::is_dash;

/// Where these are written, the decimal mark is a point.
const POINT_CURRENCIES: [&str; 8] = ["US$", "$", "£", "¥", "₹", "USD", "GBP", "JPY"];
const OTHER_CURRENCIES: [&str; 14] =
    ["€", "R$", "₩", "₽", "₺", "₪", "zł", "Kč", "kr", "EUR", "CHF", "PLN", "CAD", "AUD"];
const MINUS: [char; 2] = ['-', '\u{2212}'];

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames)]
pub enum DecimalMark {
    #[strum(serialize = ".")]
    Point,
    #[strum(serialize = ",")]
    Comma,
}

impl DecimalMark {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// A number under each decimal mark. The other mark may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    by_mark: [Option<f64>; 2],
    /// A currency, `%`, or nothing.
    pub unit: &'static str,
}

impl Amount {
    pub const ZERO: Self = Self { by_mark: [Some(0.0); 2], unit: "" };

    /// It may be infinite.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(number) = fast_float2::parse::<f64, _>(text) {
            let with_comma = if text.contains('.') { signed(text, DecimalMark::Comma) } else { Some(number) };
            return (!number.is_nan()).then_some(Self { by_mark: [Some(number), with_comma], unit: "" });
        }
        let (outer_minus, rest) = without_sign(text);
        let (unit, rest) = without_unit(rest);
        // Accounts write a zero as `$ -`.
        if is_dash(rest) && !matches!(unit, "" | "%") {
            return Some(Self { unit, ..Self::ZERO });
        }
        let (inner_minus, digits) = if unit.is_empty() { (false, rest) } else { without_sign(rest) };
        let sign = if outer_minus || inner_minus { -1.0 } else { 1.0 };
        let by_mark = DecimalMark::BOTH.map(|mark| Some(sign * unsigned(digits, mark, unit == "%")?));
        (by_mark != [None; 2] && !(outer_minus && inner_minus) && !is_ip_address(text))
            .then_some(Self { by_mark, unit })
    }

    pub fn with(self, mark: DecimalMark) -> Option<f64> {
        self.by_mark[mark as usize]
    }

    /// Its value, if the decimal mark makes no difference or only one makes sense.
    pub fn certain(self) -> Option<f64> {
        match self.by_mark {
            [Some(point), Some(comma)] => (point == comma).then_some(point),
            [point, comma] => point.or(comma),
        }
    }

    /// The decimal mark, if it makes sense with only one.
    pub fn only_mark(self) -> Option<DecimalMark> {
        DecimalMark::BOTH.into_iter().find(|mark| self.with(mark.other()).is_none())
    }

    /// Keeps only its reading under this `mark`.
    pub fn restricted_to(mut self, mark: DecimalMark) -> Self {
        self.by_mark[mark.other() as usize] = None;
        self
    }

    /// Whether its currency is written with a decimal point.
    pub fn suggests_a_point(self) -> bool {
        POINT_CURRENCIES.contains(&self.unit)
    }
}

/// Whether a plain number with the `mark` in it, such as `1.234`, is also a whole one with grouped thousands.
pub fn could_group_thousands(text: &str, mark: DecimalMark) -> bool {
    is_grouped(text.trim_start_matches(['+', '-']), mark.character())
}

/// Whether it is negative, as `-5`, `(5)` and `5.00-` are, and the rest.
fn without_sign(text: &str) -> (bool, &str) {
    let in_brackets = || text.strip_prefix('(')?.strip_suffix(')');
    let trailing = || text.strip_suffix('-').filter(|rest| rest.contains(['.', ',']));
    match text.strip_prefix(MINUS).or_else(in_brackets).or_else(trailing) {
        Some(rest) if !rest.is_empty() => (true, rest.trim()),
        _ => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn without_unit(text: &str) -> (&'static str, &str) {
    let stripped = |&unit: &&'static str| {
        let before = text.strip_prefix(unit).filter(|_| unit != "%");
        Some((unit, before.or(text.strip_suffix(unit))?.trim()))
    };
    OTHER_CURRENCIES.iter().chain(&POINT_CURRENCIES).chain(&["%"]).find_map(stripped).unwrap_or(("", text))
}

fn signed(text: &str, mark: DecimalMark) -> Option<f64> {
    let (is_negative, digits) = without_sign(text);
    unsigned(digits, mark, false).map(|number| if is_negative { -number } else { number })
}

fn unsigned(text: &str, mark: DecimalMark, is_percentage: bool) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == mark.character()) {
        return None;
    }
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = mantissa.split_once(mark.character()).unwrap_or((mantissa, "0"));
    let separators = [mark.other().character(), ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    let is_whole = are_digits(whole) || separators.iter().any(|&separator| is_grouped(whole, separator));
    if !is_whole || fraction.is_empty() || !are_digits(fraction) {
        return None;
    }
    // A percentage goes into the exponent, so that 7.5% is the double nearest to 0.075.
    let exponent = exponent.saturating_sub(if is_percentage { 2 } else { 0 });
    fast_float2::parse(format!("0{}.{fraction}e{exponent}", whole.replace(separators, ""))).ok()
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// One to three digits that do not start with 0, then groups of three. In India all but the last group have two.
fn is_grouped(whole: &str, separator: char) -> bool {
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let have = |length: usize| groups.clone().all(|group| group.len() == length);
    whole.split(separator).all(are_digits)
        && !first.starts_with('0')
        && last.len() == 3
        && (matches!(first.len(), 1..=3) && have(3)
            || separator == ',' && matches!(first.len(), 1..=2) && have(2))
}

fn is_ip_address(text: &str) -> bool {
    text.parse::<std::net::Ipv4Addr>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_that_has_one_reading_is_a_number() {
        for (text, value) in [
            ("-1.5e3", -1500.0),
            ("\u{2212}2", -2.0),
            ("7.5%", 0.075),
            ("-3 %", -0.03),
            ("$1,200.00", 1200.0),
            ("-$80.00", -80.0),
            ("$-80", -80.0),
            ("($80.00)", -80.0),
            ("$ (80.00)", -80.0),
            ("80,00-", -80.0),
            ("$ -", 0.0),
            ("€1.200,50", 1200.5),
            ("1\u{a0}200,50\u{a0}zł", 1200.5),
            ("CHF 1'200.50", 1200.5),
            ("1,250,000", 1_250_000.0),
            ("12,50,000", 1_250_000.0),
            ("0,123", 0.123),
            ("1,5E-03", 0.0015),
        ] {
            assert_eq!(Amount::parse(text).and_then(Amount::certain), Some(value), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_lone_mark_have_two_readings() {
        for (text, values) in [("1,234", [1234.0, 1.234]), ("-1.234", [-1.234, -1234.0])] {
            assert_eq!(Amount::parse(text).unwrap().by_mark, values.map(Some));
        }
    }

    #[test]
    fn codes_and_words_are_no_amounts() {
        let others = "12O|1,2,3|1.2.3|192.168.100.200|$|%5|--5|-(5)|5-|10-14|1 2|1,|NaN|-|()|kr|5 kg|-$-5";
        others.split('|').for_each(|text| assert_eq!(Amount::parse(text), None, "{text}"));
    }
}
