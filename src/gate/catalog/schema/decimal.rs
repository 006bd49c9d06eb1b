//! Exact decimal arithmetic for `multipleOf`, so that 19.99 is a multiple of 0.01.

use serde_json::Number;

/// A number's magnitude: `digits` times ten to the `exponent`. The digits do not end in a zero.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    digits: u64,
    exponent: i32,
}

impl Decimal {
    /// Converts a number through its text. A float prints as the shortest decimal that parses back
    /// to it, which is normally what the caller wrote.
    pub(super) fn of(number: &Number) -> Option<Self> {
        let text = number.to_string();
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let digits = all.trim_end_matches('0');
        let shift = (all.len() - digits.len()) as i32 - fraction.len() as i32;
        Some(Self {
            digits: if digits.is_empty() { 0 } else { digits.parse().ok()? },
            exponent: exponent.parse::<i32>().ok()? + shift,
        })
    }

    pub(super) fn is_multiple_of(self, unit: Self) -> bool {
        if self.digits == 0 {
            return true;
        } else if unit.digits == 0 || self.exponent < unit.exponent {
            return false;
        }
        // Test whether `self.digits * 10^zeros` is divisible by `unit.digits`. Each zero multiplies
        // by 2 and 5. Neither divides a `u64` 64 times, so further zeros change nothing.
        let zeros = (self.exponent - unit.exponent).min(64);
        let divisor = u128::from(unit.digits);
        (0..zeros).fold(u128::from(self.digits) % divisor, |rest, _| rest * 10 % divisor) == 0
    }
}
