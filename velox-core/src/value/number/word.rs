//! The integers that decimal arithmetic runs in. The same generic code runs in each of them.

use arrow_buffer::i256;

use super::divisor::div_rem_magnitudes;
use super::rounding::Dropped;
use super::{Divisor, Rounding};

// Both tables are padded to a power of two, so that a masked index has no path to a panic and the
// lookup can leave the row loop.
const POWERS: [i128; 64] = {
    let mut powers = [i128::MAX; 64];
    let mut exponent = 0;
    while exponent <= 38 {
        powers[exponent] = 10_i128.pow(exponent as u32);
        exponent += 1;
    }
    powers
};

const SHORT_POWERS: [Divisor; 32] = {
    let Ok(padding) = Divisor::new(i64::MAX) else { unreachable!() };
    let mut powers = [padding; 32];
    let mut exponent = 0;
    while exponent <= 18 {
        if let Ok(power) = Divisor::new(POWERS[exponent] as i64) {
            powers[exponent] = power;
        }
        exponent += 1;
    }
    powers
};

/// `10^exponent`, for an exponent of at most 38.
#[inline(always)]
pub(super) const fn power_of_ten(exponent: u32) -> i128 {
    POWERS[exponent as usize % POWERS.len()]
}

#[inline(always)]
fn short_power(exponent: u32) -> Divisor {
    SHORT_POWERS[exponent as usize % SHORT_POWERS.len()]
}

/// Why a calculation stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    Inexact,
    DivisionByZero,
}

/// An integer for unscaled values. Operations fail only in words that check for overflow.
pub trait Word: Copy + Ord {
    fn new(value: i128) -> Self;
    fn to_i128(self) -> Result<i128, Fault>;
    fn power_of_ten(exponent: u32) -> Result<Self, Fault>;
    fn plus(self, other: Self) -> Result<Self, Fault>;
    fn times(self, other: Self) -> Result<Self, Fault>;
    fn negated(self) -> Result<Self, Fault>;
    fn is_odd(self) -> bool;
    /// Divides a magnitude by a positive number.
    fn div_rem(self, divisor: Self) -> (Self, Self);

    #[inline(always)]
    fn div_rem_power(self, exponent: u32) -> Result<(Self, Self), Fault> {
        Ok(self.div_rem(Self::power_of_ten(exponent)?))
    }

    /// Multiplies by `10^exponent`.
    #[inline(always)]
    fn scale_up(self, exponent: u32) -> Result<Self, Fault> {
        self.times(Self::power_of_ten(exponent)?)
    }

    /// Divides by `10^exponent`.
    #[inline(always)]
    fn scale_down(self, exponent: u32, rounding: Rounding) -> Result<Self, Fault> {
        divide_by_power(self, exponent, rounding)
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self < Self::new(0)
    }

    #[inline(always)]
    fn negated_if(self, negate: bool) -> Result<Self, Fault> {
        // Signs are hard to predict. A checked word then fails on its least value, and a wider one is tried.
        Ok(std::hint::select_unpredictable(negate, self.negated()?, self))
    }

    #[inline(always)]
    fn magnitude(self) -> Result<Self, Fault> {
        self.negated_if(self.is_negative())
    }
}

#[inline(always)]
fn divide_by_power<W: Word>(value: W, exponent: u32, rounding: Rounding) -> Result<W, Fault> {
    let parts = value.magnitude()?.div_rem_power(exponent)?;
    round_quotient(parts, W::power_of_ten(exponent)?, value.is_negative(), rounding)
}

/// Turns the quotient and remainder of two magnitudes into a rounded, signed quotient.
#[inline(always)]
pub(super) fn round_quotient<W: Word>(
    (quotient, remainder): (W, W),
    divisor: W,
    negative: bool,
    rounding: Rounding,
) -> Result<W, Fault> {
    let shortfall = divisor.plus(remainder.negated()?)?;
    let dropped = Dropped {
        nonzero: remainder != W::new(0),
        at_least_half: remainder >= shortfall,
        above_half: remainder > shortfall,
    };
    let increment = rounding.increments(dropped, negative, quotient.is_odd()).ok_or(Fault::Inexact)?;
    quotient.plus(W::new(increment.into()))?.negated_if(negative)
}

/// The methods of a word whose range the precisions have proved.
macro_rules! unchecked_methods {
    () => {
        #[inline(always)]
        fn new(value: i128) -> Self {
            value as Self
        }
        #[inline(always)]
        fn to_i128(self) -> Result<i128, Fault> {
            Ok(self.into())
        }
        #[inline(always)]
        fn plus(self, other: Self) -> Result<Self, Fault> {
            Ok(self.wrapping_add(other))
        }
        #[inline(always)]
        fn times(self, other: Self) -> Result<Self, Fault> {
            Ok(self.wrapping_mul(other))
        }
        #[inline(always)]
        fn negated(self) -> Result<Self, Fault> {
            Ok(self.wrapping_neg())
        }
        #[inline(always)]
        fn is_odd(self) -> bool {
            self & 1 == 1
        }
    };
}

/// For up to 18 digits. Every operation vectorizes.
impl Word for i64 {
    unchecked_methods!();

    #[inline(always)]
    fn power_of_ten(exponent: u32) -> Result<Self, Fault> {
        Ok(short_power(exponent).get())
    }
    #[inline(always)]
    fn div_rem(self, divisor: Self) -> (Self, Self) {
        let (quotient, remainder) = div_rem_magnitudes(self as u64, divisor as u64);
        (quotient as i64, remainder as i64)
    }
    #[inline(always)]
    fn div_rem_power(self, exponent: u32) -> Result<(Self, Self), Fault> {
        let (quotient, remainder) = short_power(exponent).div_rem_magnitude(self as u64);
        Ok((quotient as i64, remainder as i64))
    }
}

/// For up to 38 digits.
impl Word for i128 {
    unchecked_methods!();

    #[inline(always)]
    fn power_of_ten(exponent: u32) -> Result<Self, Fault> {
        Ok(power_of_ten(exponent))
    }
    #[inline(always)]
    fn scale_up(self, exponent: u32) -> Result<Self, Fault> {
        if exponent == 0 { Ok(self) } else { self.times(power_of_ten(exponent)) }
    }
    #[inline(always)]
    fn div_rem(self, divisor: Self) -> (Self, Self) {
        let quotient = match (u64::try_from(self), u64::try_from(divisor)) {
            (Ok(dividend), Ok(divisor)) => (dividend / divisor.max(1)).into(),
            _ => (self as u128 / (divisor as u128).max(1)) as i128,
        };
        (quotient, self.wrapping_sub(quotient.wrapping_mul(divisor)))
    }
}

/// For values that may outgrow their integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Checked<T>(T);

macro_rules! checked_methods {
    () => {
        #[inline(always)]
        fn scale_up(self, exponent: u32) -> Result<Self, Fault> {
            if exponent == 0 { Ok(self) } else { self.times(Self::power_of_ten(exponent)?) }
        }
        #[inline(always)]
        fn plus(self, other: Self) -> Result<Self, Fault> {
            self.0.checked_add(other.0).map(Self).ok_or(Fault::Overflow)
        }
        #[inline(always)]
        fn negated(self) -> Result<Self, Fault> {
            self.0.checked_neg().map(Self).ok_or(Fault::Overflow)
        }
    };
}

impl Word for Checked<i128> {
    checked_methods!();

    #[inline(always)]
    fn new(value: i128) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn to_i128(self) -> Result<i128, Fault> {
        Ok(self.0)
    }
    #[inline(always)]
    fn power_of_ten(exponent: u32) -> Result<Self, Fault> {
        if exponent <= 38 { Ok(Self(power_of_ten(exponent))) } else { Err(Fault::Overflow) }
    }
    #[inline(always)]
    fn is_odd(self) -> bool {
        self.0.is_odd()
    }
    #[inline(always)]
    fn times(self, other: Self) -> Result<Self, Fault> {
        // Most values of a long type are short.
        match (i64::try_from(self.0), i64::try_from(other.0)) {
            (Ok(a), Ok(b)) => Ok(Self(i128::from(a) * i128::from(b))),
            _ => self.0.checked_mul(other.0).map(Self).ok_or(Fault::Overflow),
        }
    }
    #[inline(always)]
    fn scale_down(self, exponent: u32, rounding: Rounding) -> Result<Self, Fault> {
        match i64::try_from(self.0) {
            Ok(short) if exponent <= 18 && short != i64::MIN => Ok(Self(short.scale_down(exponent, rounding)?.into())),
            _ => divide_by_power(self, exponent, rounding),
        }
    }
    #[inline(always)]
    fn div_rem(self, divisor: Self) -> (Self, Self) {
        let (quotient, remainder) = self.0.div_rem(divisor.0);
        (Self(quotient), Self(remainder))
    }
}

/// The widest word: 76 digits, enough for any operation on two decimals.
pub(super) type Wide = Checked<i256>;

impl Word for Wide {
    checked_methods!();

    fn new(value: i128) -> Self {
        Self(i256::from_i128(value))
    }
    fn to_i128(self) -> Result<i128, Fault> {
        self.0.to_i128().ok_or(Fault::Overflow)
    }
    fn times(self, other: Self) -> Result<Self, Fault> {
        self.0.checked_mul(other.0).map(Self).ok_or(Fault::Overflow)
    }
    fn power_of_ten(exponent: u32) -> Result<Self, Fault> {
        match exponent {
            0..=38 => Ok(Self::new(power_of_ten(exponent))),
            39..=76 => Self::new(power_of_ten(38)).times(Self::new(power_of_ten(exponent - 38))),
            _ => Err(Fault::Overflow),
        }
    }
    fn is_odd(self) -> bool {
        self.0.as_i128().is_odd()
    }
    fn div_rem(self, divisor: Self) -> (Self, Self) {
        let quotient = self.0.wrapping_div(divisor.0);
        (Self(quotient), Self(self.0.wrapping_sub(quotient.wrapping_mul(divisor.0))))
    }
}
