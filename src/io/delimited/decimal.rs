//! Reading the usual kinds of decimal number eight digits at a time, correctly rounded.
//!
//! A general parser branches on the sign and on each digit, and in a table those branches cannot be predicted.
//! With `fast_float2` alone, `bench/loading.py` takes a third longer on six decimals, and over twice as long on
//! small integers or decimal commas.

const EACH_BYTE: u64 = u64::MAX / 0xff;
const FIVES: [u64; 23] = {
    let (mut powers, mut at) = ([1; 23], 1);
    while at < powers.len() {
        powers[at] = 5 * powers[at - 1];
        at += 1;
    }
    powers
};

/// Of each of those powers, shifted up to fill 64 bits: just under 2¹²⁷ over it.
const RECIPROCALS: [u64; 23] = {
    let (mut reciprocals, mut at) = ([0; 23], 0);
    while at < reciprocals.len() {
        reciprocals[at] = (u128::MAX / 2 / (FIVES[at] << FIVES[at].leading_zeros()) as u128) as u64;
        at += 1;
    }
    reciprocals
};

/// The `-12.5` or `1.25e-3` at the start of the bytes, its length, and whether it has the decimal `mark`.
///
/// It leaves to another parser any that has over 19 digits, or is not an integer over 10^k with k from 0 to 22,
/// or is not followed by eight more bytes.
#[inline(always)]
pub fn read_decimal(bytes: &[u8], mark: u8) -> Option<(f64, usize, bool)> {
    let sign = usize::from(*bytes.first()? == b'-');
    let (mut integer, mut end) = append_digits(0, bytes, sign)?;
    let (whole, has_mark, mut places) = (end - sign, bytes[end] == mark, 0);
    if has_mark {
        (integer, end) = append_digits(integer, bytes, end + 1)?;
        places = end - sign - whole - 1;
    }
    let digits = whole + places;
    if bytes[end] | 0x20 == b'e' {
        let &[exponent_sign @ (b'+' | b'-'), tens @ b'0'..=b'9', units @ b'0'..=b'9'] =
            bytes.get(end + 1..end + 4)?
        else {
            return None;
        };
        // 44 lies between the codes of `+` and `-`.
        let exponent = isize::from(10 * (tens - b'0') + units - b'0') * (isize::from(exponent_sign) - 44);
        (places, end) = (places.checked_add_signed(exponent)?, end + 4);
    }
    let (five, two) = (*FIVES.get(places)?, power_of_two(-(places as i32), sign));
    let quotient = match digits {
        // Both are exact as doubles, so the division rounds once.
        1..=15 => integer as i64 as f64 / five as i64 as f64,
        16..=19 => long_quotient(integer, five, RECIPROCALS[places]),
        _ => return None,
    };
    Some((quotient * two, end, has_mark))
}

/// The `integer` followed by the digits from `at` on, and where they end. It wraps past 19 digits.
#[inline(always)]
fn append_digits(mut integer: u64, bytes: &[u8], mut at: usize) -> Option<(u64, usize)> {
    loop {
        // A digit becomes its value, and any other byte 10 or more, which the sum shows in its top bit.
        let values = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) ^ (EACH_BYTE * 0x30);
        let others = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
        if others != 0 {
            let count = others.trailing_zeros() / 8;
            let last = joined((values << 8) << (56 - 8 * count));
            integer = integer.wrapping_mul(FIVES[count as usize] << count).wrapping_add(last);
            return Some((integer, at + count as usize));
        }
        (integer, at) = (integer.wrapping_mul(100_000_000).wrapping_add(joined(values)), at + 8);
    }
}

/// The number whose digits are these bytes. Neighbours join into numbers of two digits, then four, then eight.
#[inline(always)]
fn joined(ones: u64) -> u64 {
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The integer quotient has over 60 bits, and its last tells of any remainder, so converting it rounds once.
#[inline(always)]
fn long_quotient(dividend: u64, divisor: u64, reciprocal: u64) -> f64 {
    let (up, down) = ((dividend | 1).leading_zeros(), divisor.leading_zeros());
    let (dividend, divisor) = (u128::from(dividend << up), u128::from(divisor << down));
    // Some processors take a hundred cycles to divide. This is the quotient, or one less.
    let estimate = (dividend * u128::from(reciprocal)) >> 65;
    let remainder = (dividend << 62) - estimate * divisor;
    let quotient = estimate as i64 + i64::from(remainder >= divisor);
    let is_inexact = (remainder != 0) & (remainder != divisor);
    (quotient | i64::from(is_inexact)) as f64 * power_of_two(down as i32 - up as i32 - 62, 0)
}

/// Negative if `sign` is 1.
#[inline(always)]
fn power_of_two(exponent: i32, sign: usize) -> f64 {
    f64::from_bits((((sign as u64) << 11) + (1023 + exponent) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::compute::testing;

    /// Returns whether it read a number.
    fn agrees_with_the_standard_parser(text: &[u8]) -> bool {
        let padded = [text, b";1234567"].concat();
        let Some((number, length, has_mark)) = read_decimal(&padded, b'.') else { return false };
        let read = str::from_utf8(&padded[..length]).unwrap();
        assert_eq!(
            (number.to_bits(), has_mark),
            (read.parse::<f64>().unwrap().to_bits(), read.contains('.')),
            "{read}"
        );
        true
    }

    #[test]
    fn whatever_it_reads_is_right_to_the_bit() {
        const ALPHABET: &[u8] = b"00001234567890123456789999..-+eE,/:\xff\x8a\xb0";
        let mut random = testing::random(1);
        let mut any = |length| {
            (0..length).map(|_| ALPHABET[random.random_range(0..ALPHABET.len())]).collect::<Vec<_>>()
        };
        assert!(
            (0..100_000).filter(|round| agrees_with_the_standard_parser(&any(round % 30))).count() > 50_000
        );
    }

    #[test]
    fn it_reads_the_usual_spellings_and_ties() {
        let mut random = testing::random(2);
        for _ in 0..20_000 {
            let number: f64 = random.random_range(1.0..10.0) * [-1.0, 1.0][random.random_range(0..2)];
            // Halfway between two doubles, and a little to either side.
            let tie =
                (random.random_range(1_u64 << 52..1 << 53) * 100 + random.random_range(49..=51)).to_string();
            let tie = format!("{}.{}", &tie[..tie.len() - 2], &tie[tie.len() - 2..]);
            let exponent = format!("{number:.18}e{:+03}", random.random_range(-4..5));
            for text in [format!("{number}"), format!("{number:.6}"), format!("{number:.0}"), exponent, tie] {
                assert!(agrees_with_the_standard_parser(text.as_bytes()), "{text}");
            }
        }
        assert!(
            ["-0", "0.000000000000000000", "9999999999999999999"]
                .map(str::as_bytes)
                .into_iter()
                .all(agrees_with_the_standard_parser)
        );
    }
}
