//! Decimals whose precision and scale are known only when a query is planned.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Neg;
use std::str::FromStr;

use super::formula::{evaluate, evaluate_as_long, within};
use super::word::Fault;
use super::{DecimalError, DecimalText, Exact, Formula, MAX_PRECISION, Overflow, Rounding, float, text};

/// A precision and a scale. A function takes one to learn the type of its result, and to make it.
///
/// `P` and `S` name the two numbers in the function's signature.
///
/// ```
/// use velox_core::value::number::{AnyDecimal, DecimalType};
///
/// let (a, b): (AnyDecimal, AnyDecimal) = ("1.5".parse()?, "0.07".parse()?);
/// let out: DecimalType = DecimalType::new(6, 2)?;
/// assert_eq!(out.fit(a + b)?.to_string(), "1.57");
/// assert_eq!(out.round(a / b)?.to_string(), "21.43");
/// assert!(out.fit(a * b).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DecimalType<P = (), S = ()> {
    /// The precision, the scale, and whether this is in a loop for long decimals, which each loop knows when it
    /// is compiled. As one word they stay in a register.
    bytes: u32,
    names: PhantomData<fn() -> (P, S)>,
}

impl<P, S> DecimalType<P, S> {
    /// The type `decimal(precision, scale)`.
    pub const fn new(precision: u8, scale: u8) -> Result<Self, DecimalError> {
        if 1 <= precision && precision <= MAX_PRECISION && scale <= precision {
            Ok(Self::new_unchecked(precision, scale))
        } else {
            Err(DecimalError::InvalidType)
        }
    }

    #[inline(always)]
    pub(crate) const fn new_unchecked(precision: u8, scale: u8) -> Self {
        Self { bytes: precision as u32 | (scale as u32) << 8, names: PhantomData }
    }

    #[inline(always)]
    pub(crate) const fn in_long_loop(self, is_in_long_loop: bool) -> Self {
        Self { bytes: self.bytes | (is_in_long_loop as u32) << 16, ..self }
    }

    #[inline(always)]
    fn evaluate(self, formula: impl Formula, rounding: Rounding) -> Result<i128, Fault> {
        if self.bytes >> 16 != 0 {
            evaluate_as_long(formula, self.precision(), self.scale(), rounding)
        } else {
            evaluate(formula, self.precision(), self.scale(), rounding)
        }
    }

    /// The most digits that a value has.
    #[inline(always)]
    pub const fn precision(self) -> u8 {
        self.bytes as u8
    }

    /// The number of digits after the point.
    #[inline(always)]
    pub const fn scale(self) -> u8 {
        (self.bytes >> 8) as u8
    }

    /// The exact value of `formula` in this type. Losing a digit on either side is an overflow.
    #[inline(always)]
    pub fn fit<F: Formula>(self, formula: F) -> Result<AnyDecimal<P, S>, F::Error> {
        self.round_with(formula, Rounding::Exact)
    }

    /// The nearest value to `formula` in this type, with halves rounded away from zero.
    #[inline(always)]
    pub fn round<F: Formula>(self, formula: F) -> Result<AnyDecimal<P, S>, F::Error> {
        self.round_with(formula, Rounding::HalfAwayFromZero)
    }

    /// The value of `formula` in this type, rounded as given.
    #[inline(always)]
    pub fn round_with<F: Formula>(self, formula: F, rounding: Rounding) -> Result<AnyDecimal<P, S>, F::Error> {
        match self.evaluate(formula, rounding) {
            Ok(unscaled) => Ok(self.value(unscaled)),
            Err(fault) => Err(F::error(fault)),
        }
    }

    /// Converts an integer or a decimal. Unlike `round_with`, it tells lost digits from overflow.
    #[inline(always)]
    pub fn convert(self, value: impl Exact, rounding: Rounding) -> Result<AnyDecimal<P, S>, DecimalError> {
        match self.evaluate(value, rounding) {
            Ok(unscaled) => Ok(self.value(unscaled)),
            Err(Fault::Inexact) => Err(DecimalError::Inexact),
            Err(_) => Err(DecimalError::Overflow),
        }
    }

    /// Converts the shortest decimal form of `value`, so that 0.19 is exact.
    #[inline]
    pub fn convert_f64(self, value: f64, rounding: Rounding) -> Result<AnyDecimal<P, S>, DecimalError> {
        Ok(self.with_unscaled(float::from_f64(value, self.scale(), rounding)?)?)
    }

    /// Converts the shortest decimal form of `value`, so that 0.19 is exact.
    #[inline]
    pub fn convert_f32(self, value: f32, rounding: Rounding) -> Result<AnyDecimal<P, S>, DecimalError> {
        Ok(self.with_unscaled(float::from_f32(value, self.scale(), rounding)?)?)
    }

    /// Reads a number such as `-12.5`, `.5` or `1.25e3`, with no space around it.
    #[inline]
    pub fn parse(self, text: &str, rounding: Rounding) -> Result<AnyDecimal<P, S>, DecimalError> {
        Ok(self.with_unscaled(text::Numeral::read(text.as_bytes())?.unscaled(self.scale(), rounding)?)?)
    }

    /// The decimal `unscaled / 10^scale`, if it fits the precision.
    #[inline(always)]
    pub fn with_unscaled(self, unscaled: i128) -> Result<AnyDecimal<P, S>, Overflow> {
        Ok(self.value(within(unscaled, self.precision())?))
    }

    /// The caller has made sure that `unscaled` fits.
    #[inline(always)]
    pub(crate) const fn value(self, unscaled: i128) -> AnyDecimal<P, S> {
        AnyDecimal { unscaled, decimal_type: self }
    }
}

impl<P, S> Clone for DecimalType<P, S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, S> Copy for DecimalType<P, S> {}

impl<P, S> PartialEq for DecimalType<P, S> {
    fn eq(&self, other: &Self) -> bool {
        (self.precision(), self.scale()) == (other.precision(), other.scale())
    }
}

impl<P, S> Eq for DecimalType<P, S> {}

impl<P, S> fmt::Debug for DecimalType<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "decimal({},{})", self.precision(), self.scale())
    }
}

/// A decimal of any precision and scale, which `P` and `S` name in a function's signature.
///
/// Operators give an exact intermediate result, which a [`DecimalType`] rounds or fits.
/// Comparisons are by value: 1.0 equals 1.00.
pub struct AnyDecimal<P = (), S = ()> {
    unscaled: i128,
    decimal_type: DecimalType<P, S>,
}

impl<P, S> AnyDecimal<P, S> {
    /// The number `unscaled / 10^scale` as a `decimal(precision, scale)`.
    pub fn new(unscaled: i128, precision: u8, scale: u8) -> Result<Self, DecimalError> {
        Ok(DecimalType::new(precision, scale)?.with_unscaled(unscaled)?)
    }

    /// The caller has made sure that the type is valid and that `unscaled` fits it.
    #[inline(always)]
    pub(crate) const fn from_parts_unchecked(unscaled: i128, precision: u8, scale: u8) -> Self {
        DecimalType::new_unchecked(precision, scale).value(unscaled)
    }

    /// The digits without the point: 1999 for 19.99.
    #[inline(always)]
    pub const fn unscaled(self) -> i128 {
        self.unscaled
    }

    /// The most digits that a value of this type has.
    #[inline(always)]
    pub const fn precision(self) -> u8 {
        self.decimal_type.precision()
    }

    /// The number of digits after the point.
    #[inline(always)]
    pub const fn scale(self) -> u8 {
        self.decimal_type.scale()
    }

    /// The precision and the scale.
    #[inline(always)]
    pub const fn decimal_type(self) -> DecimalType<P, S> {
        self.decimal_type
    }

    /// The absolute value.
    #[inline(always)]
    pub const fn abs(self) -> Self {
        self.decimal_type.value(self.unscaled.wrapping_abs())
    }

    /// The nearest `f64`.
    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        float::to_f64(self.unscaled, self.precision(), self.scale())
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        float::to_f32(self.unscaled, self.scale())
    }

    /// The value as a whole number, rounded as given.
    #[inline(always)]
    pub fn to_integer(self, rounding: Rounding) -> Result<i128, DecimalError> {
        Ok(DecimalType::<P, S>::new_unchecked(MAX_PRECISION, 0).convert(self, rounding)?.unscaled)
    }

    /// The value as `Display` prints it, without an allocation.
    #[inline]
    pub fn to_text(self) -> DecimalText {
        DecimalText::new(self.unscaled, self.scale())
    }
}

impl<P, S> Clone for AnyDecimal<P, S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, S> Copy for AnyDecimal<P, S> {}

impl<P, S> Neg for AnyDecimal<P, S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.decimal_type.value(self.unscaled.wrapping_neg())
    }
}

impl<P, S> Eq for AnyDecimal<P, S> {}

impl<P, S> Ord for AnyDecimal<P, S> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        // Two decimals always fit the widest integer, so they always compare.
        super::exact::compare(*self, *other).unwrap_or(Ordering::Equal)
    }
}

/// Takes the narrowest type that keeps every written digit: "012.50" is a `decimal(4,2)`.
impl<P, S> FromStr for AnyDecimal<P, S> {
    type Err = DecimalError;

    fn from_str(text: &str) -> Result<Self, DecimalError> {
        let numeral = text::Numeral::read(text.as_bytes())?;
        let scale = numeral.written_scale()?;
        let unscaled = numeral.unscaled(scale, Rounding::Exact)?;
        let digits = unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
        Self::new(unscaled, digits.max(scale).min(MAX_PRECISION), scale)
    }
}

impl<P, S> fmt::Display for AnyDecimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad_integral(self.unscaled >= 0, "", self.abs().to_text().as_str())
    }
}

impl<P, S> fmt::Debug for AnyDecimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
