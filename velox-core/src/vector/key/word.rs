//! Fixed-width values as one integer, so that comparing them needs no look at their vectors.

#![allow(unsafe_code)]

use std::hash::Hasher;

use crate::types::Type;
use crate::vector::Flat;

/// A value that is not NULL. Among the values of one type it equals, orders and hashes as [`Flat::compare`] and
/// [`Flat::hash`] do.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub ordered: i64,
    form: WordForm,
}

/// How the values of a type become words.
#[derive(Clone, Copy)]
pub(crate) enum WordForm {
    Integer,
    BigInt,
    Real,
    Double,
}

/// Turns the bits of a float into an integer of the same order, and back.
#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

impl Word {
    #[inline(always)]
    pub fn hash(self, state: &mut impl Hasher) {
        match self.form {
            WordForm::Integer => state.write_u32(self.ordered as u32),
            WordForm::BigInt => state.write_u64(self.ordered as u64),
            WordForm::Real => state.write_u32(flip(self.ordered) as u32),
            WordForm::Double => state.write_u64(flip(self.ordered) as u64),
        }
    }
}

impl WordForm {
    /// The form of a type that has words.
    #[inline(always)]
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Double => Some(Self::Double),
            Type::Real => Some(Self::Real),
            Type::Integer | Type::Date | Type::IntervalYearMonth => Some(Self::Integer),
            Type::Decimal(spec) if !spec.is_short() => None,
            Type::BigInt | Type::Decimal(_) | Type::Time | Type::Timestamp(_) | Type::IntervalDayTime => {
                Some(Self::BigInt)
            }
            _ => None,
        }
    }

    /// # Safety
    /// `values` are those of a vector of this form, and the row exists.
    #[inline(always)]
    pub unsafe fn read(self, values: *const u8, row: usize) -> Word {
        // SAFETY: as the caller promised.
        let ordered = unsafe {
            match self {
                Self::Integer => values.cast::<i32>().add(row).read().into(),
                Self::BigInt => values.cast::<i64>().add(row).read(),
                Self::Real => {
                    let value = values.cast::<f32>().add(row).read();
                    flip((if value.is_nan() { f32::NAN.abs() } else { value + 0.0 }.to_bits() as i32).into())
                }
                Self::Double => {
                    let value = values.cast::<f64>().add(row).read();
                    flip(if value.is_nan() { f64::NAN.abs() } else { value + 0.0 }.to_bits() as i64)
                }
            }
        };
        Word { ordered, form: self }
    }
}

impl Flat {
    /// The word of a row, if the type has words.
    #[inline(always)]
    pub(crate) fn word(&self, row: usize) -> Option<Word> {
        assert!(row < self.len());
        // SAFETY: the form is this vector's, and the row exists.
        WordForm::of(self.ty()).map(|form| unsafe { form.read(self.parts().values.as_ptr(), row) })
    }
}

#[cfg(test)]
mod tests {
    use std::hash::DefaultHasher;

    use super::*;

    #[test]
    fn words_order_and_hash_as_rows_do() {
        let floats = [f64::NEG_INFINITY, -2.0, -1.0, -0.0, 0.0, 1e-30, f64::INFINITY, f64::NAN, -f64::NAN];
        let vectors = [
            Flat::of(floats),
            Flat::of(floats.map(|value| value as f32)),
            Flat::of(floats.map(|value| value as i32)),
            Flat::of(floats.map(|value| value as i64)),
        ];
        for vector in vectors {
            for row in 0..floats.len() {
                let (word, mut by_word, mut by_row) =
                    (vector.word(row).unwrap(), DefaultHasher::new(), DefaultHasher::new());
                word.hash(&mut by_word);
                vector.hash(row, &mut by_row);
                assert_eq!(by_word.finish(), by_row.finish());
                for other in 0..floats.len() {
                    assert_eq!(
                        word.ordered.cmp(&vector.word(other).unwrap().ordered),
                        vector.compare(row, &vector, other)
                    );
                }
            }
        }
    }
}
