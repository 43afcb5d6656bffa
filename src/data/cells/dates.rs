//! Dates and times. A date is held as the seconds since 1970 began, in UTC if it came with an offset.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use strum::{EnumString, IntoStaticStr, VariantNames};

pub const SECONDS_PER_DAY: f64 = 86_400.0;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// A year outside these is not enough to make a date of a number, or of two.
const USUAL_YEARS: std::ops::RangeInclusive<i16> = 1900..=2100;
const MONTHS: &str = "january february march april may june july august september october november december";

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

/// A date under each order of its parts. One with a month's name, or that starts with a whole year, has one reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DateReadings {
    by_order: [Option<f64>; 3],
    /// Whether people write it year first. They do `24-01-31`, and hardly ever `24/01/31`.
    may_be_year_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum DateField {
    /// One or two digits.
    Short(i8),
    Year(i16),
    Month(i8),
}

impl DateReadings {
    pub fn parse(text: &str) -> Option<Self> {
        use DateField::{Month, Short, Year};
        if !(6..=48).contains(&text.len()) || !text.is_ascii() {
            return None;
        }
        let (date, seconds) = without_time(text)?;
        let at = |year: i16, month: i8, day: i8| Some(midnight(year, month, day)? + seconds);
        let has_only = |separator: char| date.chars().all(|c| c.is_ascii_digit() || c == separator);
        let is_joined = has_only('-') || has_only('/') || has_only('.');
        let is_month =
            |year| USUAL_YEARS.contains(&year) && date.len() == 7 && !date.contains(['.', ' ', ',']);
        let (by_order, may_be_year_first) = match parts(date)?[..] {
            [Year(y), Short(m), Short(d)] if is_joined => ([at(y, m, d); 3], true),
            [Short(a), Short(b), Year(y)] if is_joined => ([at(y, b, a), at(y, a, b), None], false),
            // `1.2.10` is likelier a version.
            [Short(a), Short(b), Short(c)] if is_joined && (date.len() == 8 || has_only('/')) => {
                ([at(century(c), b, a), at(century(c), a, b), at(century(a), b, c)], has_only('-'))
            }
            [Year(y), Short(m)] | [Short(m), Year(y)] if is_month(y) => ([at(y, m, 1); 3], true),
            [Short(d), Month(m), Year(y)] | [Month(m), Short(d), Year(y)] | [Year(y), Month(m), Short(d)] => {
                ([at(y, m, d); 3], true)
            }
            [Short(d), Month(m), Short(y)] | [Month(m), Short(d), Short(y)] => {
                ([at(century(y), m, d); 3], true)
            }
            [Month(m), Year(y)] | [Year(y), Month(m)] if USUAL_YEARS.contains(&y) => ([at(y, m, 1); 3], true),
            _ => return None,
        };
        (by_order != [None; 3]).then_some(Self { by_order, may_be_year_first })
    }

    pub fn with(self, order: DateOrder) -> Option<f64> {
        self.by_order[order as usize]
    }

    /// Its value, if people write it in this `order`.
    pub fn usually_with(self, order: DateOrder) -> Option<f64> {
        self.with(order).filter(|_| order != DateOrder::Ymd || self.may_be_year_first)
    }

    /// Its value in the `order`, or with none, if every order that makes sense gives the same.
    pub fn value(self, order: Option<DateOrder>) -> Option<f64> {
        let mut values = DateOrder::ALL.into_iter().filter_map(|order| self.usually_with(order));
        let certain = values.next().filter(|&first| values.all(|value| value == first));
        order.and_then(|order| self.with(order)).or(certain)
    }
}

/// The date that a number such as 20240131 spells.
pub fn date_of_digits(number: f64) -> Option<f64> {
    let digits = number as i32;
    let year = i16::try_from(digits / 10_000).ok().filter(|year| USUAL_YEARS.contains(year))?;
    midnight(year, (digits / 100 % 100) as i8, (digits % 100) as i8).filter(|_| f64::from(digits) == number)
}

/// The date that Excel stores as this number of days, if it is from 2000 to 2050. Other programs' counts are lower then.
pub fn date_of_serial(days: f64) -> Option<f64> {
    const DAYS_TO_1970: f64 = 25_569.0;
    (36_526.0..55_154.0).contains(&days).then(|| ((days - DAYS_TO_1970) * SECONDS_PER_DAY).round())
}

/// The day and the time, to a microsecond, if it is between the years 1 and 9999.
pub fn civil(seconds: f64) -> Option<DateTime> {
    let since = SignedDuration::from_micros((seconds * 1e6).round() as i64);
    EPOCH.checked_add(since).ok().filter(|moment| !seconds.is_nan() && moment.year() >= 1)
}

/// `2024-01-31`, or `2024-01-31 09:30:00`.
pub fn format_date(seconds: f64) -> Option<String> {
    let moment = civil(seconds)?;
    Some(match moment.time() == Time::midnight() {
        true => moment.date().to_string(),
        false => format!("{} {}", moment.date(), moment.time()),
    })
}

fn midnight(year: i16, month: i8, day: i8) -> Option<f64> {
    let date = Date::new(year, month, day).ok().filter(|_| year >= 1)?;
    Some(date.to_datetime(Time::midnight()).duration_since(EPOCH).as_secs_f64())
}

/// As in POSIX, two digits stand for a year from 1969 to 2068.
fn century(year: i8) -> i16 {
    i16::from(year) + if year < 69 { 2000 } else { 1900 }
}

fn parts(date: &str) -> Option<Vec<DateField>> {
    let runs = date.as_bytes().chunk_by(|a, b| {
        a.is_ascii_digit() == b.is_ascii_digit() && a.is_ascii_alphabetic() == b.is_ascii_alphabetic()
    });
    let is_separator = |run: &[u8]| matches!(run, b"-" | b"/" | b"." | b" " | b", " | b". " | b",");
    let part = |run: &[u8]| {
        let text = str::from_utf8(run).ok()?;
        let is_start =
            |month: &str| month.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
        match (run[0].is_ascii_digit(), text.len()) {
            (true, 1 | 2) => text.parse().ok().map(DateField::Short),
            (true, 4) => text.parse().ok().map(DateField::Year),
            (false, 3..) => {
                MONTHS.split(' ').position(is_start).map(|month| DateField::Month(month as i8 + 1))
            }
            _ => None,
        }
    };
    let is_inside = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    if !is_inside(date.as_bytes().first()) || !is_inside(date.as_bytes().last()) {
        return None;
    }
    runs.filter(|run| !is_separator(run)).map(part).collect()
}

/// The date, and the seconds that its time and its offset from UTC add.
fn without_time(text: &str) -> Option<(&str, f64)> {
    let Some(colon) = text.find(':') else { return Some((text, 0.0)) };
    let start = text[..colon].rfind([' ', 'T'])?;
    let (date, time) = (text[..start].trim_end_matches([' ', ',']), text[start + 1..].to_ascii_uppercase());
    let time = ["Z", "UTC", "GMT"].iter().find_map(|zone| time.strip_suffix(zone)).unwrap_or(&time);
    let (time, offset) = match time.find(['+', '-']) {
        Some(at) => (&time[..at], offset_seconds(&time[at..])?),
        None => (time, 0.0),
    };
    let half = ["AM", "PM"]
        .iter()
        .zip([0, 12])
        .find_map(|(half, hours)| Some((time.trim().strip_suffix(half)?, hours)));
    let mut fields = half.map_or(time, |(clock, _)| clock).trim().splitn(3, ':');
    let (hour, minute): (u8, u8) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let second: f64 = fields.next().unwrap_or("0").replace(',', ".").parse().ok()?;
    let hour = match half {
        Some((_, hours)) => (1..=12).contains(&hour).then_some(hour % 12 + hours)?,
        None => hour,
    };
    let is_valid = hour < 24 && minute < 60 && (0.0..61.0).contains(&second);
    is_valid.then(|| (date, f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second - offset))
}

/// Of `+02`, `+0200` or `-05:30`.
fn offset_seconds(text: &str) -> Option<f64> {
    let digits = text[1..].trim().replace(':', "");
    let number: u16 = digits.parse().ok()?;
    let (hours, minutes) = if digits.len() <= 2 { (number, 0) } else { (number / 100, number % 100) };
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    (hours < 24 && minutes < 60).then(|| sign * (f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, order: Option<DateOrder>) -> Option<String> {
        format_date(DateReadings::parse(text)?.value(order)?)
    }

    #[test]
    fn the_usual_spellings_of_a_day_agree() {
        let all = "2024-01-31|2024/1/31|31.01.2024|1/31/2024|31/1/24|31 Jan 2024|31-JAN-24|31jan2024|January 31, 2024|\
                   2024-01-31T00:00:00Z|1/31/24 12:00 AM|2024-01-31 02:00+02:00|2024-01-30 19:00:00.000 -0500";
        all.split('|').for_each(|text| assert_eq!(read(text, None).as_deref(), Some("2024-01-31"), "{text}"));
        assert_eq!(DateReadings::parse("1970-01-02").unwrap().value(None), Some(SECONDS_PER_DAY));
        assert_eq!(read("Dec-2018", None), read("2018-12", None));
        assert_eq!(read("2024-02-29 1:05:09.25 pm", None).unwrap(), "2024-02-29 13:05:09.25");
        assert_eq!(date_of_digits(20_240_131.0).and_then(format_date).unwrap(), "2024-01-31");
    }

    #[test]
    fn an_order_settles_what_could_be_either() {
        assert_eq!([read("01/02/2024", None), read("24-01-15", None)], [None, None]);
        let readings = DateOrder::ALL.map(|order| read("03/02/01", Some(order)).unwrap());
        assert_eq!(readings, ["2001-02-03", "2001-03-02", "2003-02-01"]);
    }

    #[test]
    fn ranges_versions_and_impossible_days_are_no_dates() {
        let others = "10-14|1.2.10|1.10.12|2023-02-29|2019-20|1234-05|12:30|2024-01-31 25:00|36 months|Jan-25|2024-01-31x";
        others.split('|').for_each(|text| assert_eq!(DateReadings::parse(text), None, "{text}"));
    }
}
