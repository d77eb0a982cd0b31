//! A number as decimal digits, which `format` rounds and lays out as Java does.

/// The magnitude of a number: `0.digits`, times ten to the power of `point`.
pub struct Digits {
    /// Values from 0 to 9. The first is not 0.
    digits: Vec<u8>,
    point: i64,
}

impl Digits {
    /// From the text of a finite number with no sign, such as `12.50` or `1e-7`.
    pub fn of(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text
            .split_once('e')
            .map_or(Some((text, 0)), |(mantissa, exponent)| Some((mantissa, exponent.parse().ok()?)))?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = whole.chars().chain(fraction.chars()).skip_while(|digit| *digit == '0');
        let digits = all.map(|digit| Some(digit.to_digit(10)? as u8)).collect::<Option<Vec<_>>>()?;
        let point = if digits.is_empty() { 1 } else { digits.len() as i64 - fraction.len() as i64 + exponent };
        Some(Self { digits, point })
    }

    /// Keeps this many digits. Halves round up.
    fn round(&mut self, count: i64) {
        let rounds_up = self.digit(count) >= '5';
        self.digits.truncate(count.max(0) as usize);
        if rounds_up {
            while self.digits.pop_if(|last| *last == 9).is_some() {}
            if self.digits.is_empty() {
                self.digits.push(0);
                self.point += 1;
            }
            *self.digits.last_mut().expect("there is a digit") += 1;
        }
    }

    fn digit(&self, index: i64) -> char {
        char::from(b'0' + usize::try_from(index).ok().and_then(|index| self.digits.get(index)).unwrap_or(&0))
    }

    fn push_fraction(&self, first: i64, places: usize, text: &mut String) {
        text.extend((places > 0).then_some('.'));
        text.extend((first..).take(places).map(|index| self.digit(index)));
    }

    /// As `1234.50`, or in groups as `1,234.50`.
    pub fn fixed(mut self, places: usize, has_groups: bool) -> String {
        self.round(self.point + places as i64);
        let mut text = String::new();
        for left in (0..self.point.max(1)).rev() {
            text.push(self.digit(self.point - 1 - left));
            text.extend((has_groups && left > 0 && left % 3 == 0).then_some(','));
        }
        self.push_fraction(self.point, places, &mut text);
        text
    }

    /// As `1.23e+03`.
    pub fn scientific(mut self, places: usize) -> String {
        self.round(1 + places as i64);
        let mut text = String::from(self.digit(0));
        self.push_fraction(1, places, &mut text);
        format!("{text}e{:+03}", self.point - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Digits;

    #[test]
    fn halves_round_up_and_carry() {
        let cases = [
            ("0.0", "0.00", "0.00e+00"),
            ("0.005", "0.01", "5.00e-03"),
            ("0.0005", "0.00", "5.00e-04"),
            ("9e-7", "0.00", "9.00e-07"),
            ("1.005", "1.01", "1.01e+00"),
            ("999.995", "1,000.00", "1.00e+03"),
            ("1.25e7", "12,500,000.00", "1.25e+07"),
        ];
        for (number, fixed, scientific) in cases {
            assert_eq!(Digits::of(number).unwrap().fixed(2, true), fixed);
            assert_eq!(Digits::of(number).unwrap().scientific(2), scientific);
        }
    }
}
