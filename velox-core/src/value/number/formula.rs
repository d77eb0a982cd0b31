//! Evaluates a decimal calculation to a given precision and scale.

use super::exact::{aligned, aligned_digits, common_scale};
use super::word::{Checked, Fault, Wide, Word, power_of_ten, round_quotient};
use super::{ArithmeticError, Exact, Overflow, Rounding};

/// A calculation that can be rounded or fitted to a decimal type: any [`Exact`] number, a
/// [`Quotient`] or a [`Remainder`].
pub trait Formula: Copy {
    /// [`Overflow`], or [`ArithmeticError`] if the calculation divides.
    type Error;

    #[doc(hidden)]
    fn error(fault: Fault) -> Self::Error;
    /// The most digits that any step toward a result of this scale can have.
    #[doc(hidden)]
    fn working_digits(self, scale: u32) -> u32;
    /// The result, if it is exact and already has this scale.
    #[doc(hidden)]
    #[inline(always)]
    fn at_own_scale(self, _scale: u32) -> Option<impl Exact> {
        None::<i8>
    }
    #[doc(hidden)]
    fn evaluate_in<W: Word>(self, scale: u32, rounding: Rounding) -> Result<Outcome<W>, Fault>;
}

/// An unscaled result. A zero divisor is a flag and not an early return, because a loop that can
/// fail in two places does not vectorize.
pub struct Outcome<W> {
    value: W,
    zero_divisor: bool,
}

impl<E: Exact> Formula for E {
    type Error = Overflow;

    #[inline(always)]
    fn error(_: Fault) -> Overflow {
        Overflow
    }
    #[inline(always)]
    fn working_digits(self, scale: u32) -> u32 {
        self.max_digits() + scale.saturating_sub(self.exact_scale())
    }
    #[inline(always)]
    fn at_own_scale(self, scale: u32) -> Option<impl Exact> {
        (scale == self.exact_scale()).then_some(self)
    }
    #[inline(always)]
    fn evaluate_in<W: Word>(self, scale: u32, rounding: Rounding) -> Result<Outcome<W>, Fault> {
        let value = rescale(self.unscaled_in()?, self.exact_scale(), scale, rounding)?;
        Ok(Outcome { value, zero_divisor: false })
    }
}

/// `a / b`, not yet evaluated.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Quotient<A, B>(pub(super) A, pub(super) B);

impl<A: Exact, B: Exact> Quotient<A, B> {
    /// The powers of ten that dividend and divisor need for their quotient to have this scale.
    #[inline(always)]
    fn exponents(self, scale: u32) -> (u32, u32) {
        let (has, needs) = (self.0.exact_scale(), scale + self.1.exact_scale());
        (needs.saturating_sub(has), has.saturating_sub(needs))
    }
}

impl<A: Exact, B: Exact> Formula for Quotient<A, B> {
    type Error = ArithmeticError;

    #[inline(always)]
    fn error(fault: Fault) -> ArithmeticError {
        division_error(fault)
    }
    #[inline(always)]
    fn working_digits(self, scale: u32) -> u32 {
        let (up, down) = self.exponents(scale);
        (self.0.max_digits() + up).max(self.1.max_digits() + down)
    }
    #[inline(always)]
    fn evaluate_in<W: Word>(self, scale: u32, rounding: Rounding) -> Result<Outcome<W>, Fault> {
        let (up, down) = self.exponents(scale);
        let dividend = self.0.unscaled_in::<W>()?.scale_up(up)?;
        let divisor = self.1.unscaled_in::<W>()?.scale_up(down)?;
        let zero_divisor = divisor == W::new(0);
        let negative = dividend.is_negative() != divisor.is_negative();
        let divisor = divisor.magnitude()?.max(W::new(1));
        let value = round_quotient(dividend.magnitude()?.div_rem(divisor), divisor, negative, rounding)?;
        Ok(Outcome { value, zero_divisor })
    }
}

/// `a % b`, not yet evaluated. It has the sign of `a`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Remainder<A, B>(pub(super) A, pub(super) B);

impl<A: Exact, B: Exact> Formula for Remainder<A, B> {
    type Error = ArithmeticError;

    #[inline(always)]
    fn error(fault: Fault) -> ArithmeticError {
        division_error(fault)
    }
    #[inline(always)]
    fn working_digits(self, scale: u32) -> u32 {
        aligned_digits(self.0, self.1) + scale.saturating_sub(common_scale(self.0, self.1))
    }
    #[inline(always)]
    fn evaluate_in<W: Word>(self, scale: u32, rounding: Rounding) -> Result<Outcome<W>, Fault> {
        let (dividend, divisor) = aligned::<W>(self.0, self.1)?;
        let (_, remainder) = dividend.magnitude()?.div_rem(divisor.magnitude()?.max(W::new(1)));
        let remainder = remainder.negated_if(dividend.is_negative())?;
        let value = rescale(remainder, common_scale(self.0, self.1), scale, rounding)?;
        Ok(Outcome { value, zero_divisor: divisor == W::new(0) })
    }
}

#[inline(always)]
fn division_error(fault: Fault) -> ArithmeticError {
    match fault {
        Fault::DivisionByZero => ArithmeticError::DivisionByZero,
        Fault::Overflow | Fault::Inexact => ArithmeticError::Overflow,
    }
}

#[inline(always)]
fn rescale<W: Word>(value: W, from: u32, to: u32, rounding: Rounding) -> Result<W, Fault> {
    if to >= from { value.scale_up(to - from) } else { value.scale_down(from - to, rounding) }
}

/// The unscaled value of `formula` as a `decimal(precision, scale)`.
///
/// The choice of integer depends on precisions and scales alone. With `Decimal` it is made at
/// compile time; with `AnyDecimal` the compiler moves it out of the row loop.
#[inline(always)]
pub(super) fn evaluate(formula: impl Formula, precision: u8, scale: u8, rounding: Rounding) -> Result<i128, Fault> {
    let (precision, scale) = (u32::from(precision), u32::from(scale));
    let digits = formula.working_digits(scale);
    let own_scale = formula.at_own_scale(scale).filter(|_| digits <= precision);
    if digits <= 18 {
        match own_scale {
            Some(exact) => exact.unscaled_in::<i64>()?.to_i128(),
            // The limit of a precision above 18 is beyond any value here, and so is its stand-in.
            None => evaluate_in::<i64>(formula, precision.min(19), scale, rounding),
        }
    } else {
        match own_scale {
            Some(exact) => exact.unscaled_in::<i128>(),
            None => {
                // Stores for this call would keep the short loops from vectorizing, so the operands are
                // copied here, and the result does not come back through memory that they share.
                let mut unscaled = 0;
                evaluate_long(std::hint::black_box(formula), precision, scale, rounding, &mut unscaled)?;
                Ok(unscaled)
            }
        }
    }
}

/// As [`evaluate`], for a loop that has no short version to keep vectorizable.
#[inline(always)]
pub(super) fn evaluate_as_long(
    formula: impl Formula,
    precision: u8,
    scale: u8,
    rounding: Rounding,
) -> Result<i128, Fault> {
    let (precision, scale) = (u32::from(precision), u32::from(scale));
    match formula.at_own_scale(scale).filter(|_| formula.working_digits(scale) <= precision) {
        Some(exact) => exact.unscaled_in::<i128>(),
        None => evaluate_checked(formula, precision, scale, rounding),
    }
}

#[inline(always)]
fn evaluate_checked(formula: impl Formula, precision: u32, scale: u32, rounding: Rounding) -> Result<i128, Fault> {
    match evaluate_in::<Checked<i128>>(formula, precision, scale, rounding) {
        // The copy keeps the stores for this call out of the rows that do not make it.
        Err(Fault::Overflow) => evaluate_wide(std::hint::black_box(formula), precision, scale, rounding),
        result => result,
    }
}

/// Out of line, because the compiler stops moving branches out of a loop that has many of them.
#[inline(never)]
fn evaluate_long(
    formula: impl Formula,
    precision: u32,
    scale: u32,
    rounding: Rounding,
    unscaled: &mut i128,
) -> Result<(), Fault> {
    *unscaled = evaluate_checked(formula, precision, scale, rounding)?;
    Ok(())
}

#[inline(always)]
fn evaluate_in<W: Word>(formula: impl Formula, precision: u32, scale: u32, rounding: Rounding) -> Result<i128, Fault> {
    // Looked up before any branch on the row's value, so that the lookup can leave the loop.
    let limit = W::power_of_ten(precision)?;
    let Outcome { value, zero_divisor } = formula.evaluate_in::<W>(scale, rounding)?;
    let fault = if zero_divisor { Fault::DivisionByZero } else { Fault::Overflow };
    if zero_divisor | (value.magnitude()? >= limit) { Err(fault) } else { value.to_i128() }
}

#[cold]
#[inline(never)]
fn evaluate_wide(formula: impl Formula, precision: u32, scale: u32, rounding: Rounding) -> Result<i128, Fault> {
    evaluate_in::<Wide>(formula, precision, scale, rounding)
}

/// Passes an unscaled value of at most `precision` digits.
#[inline(always)]
pub(super) const fn within(unscaled: i128, precision: u8) -> Result<i128, Overflow> {
    if unscaled.unsigned_abs() < power_of_ten(precision as u32) as u128 { Ok(unscaled) } else { Err(Overflow) }
}
