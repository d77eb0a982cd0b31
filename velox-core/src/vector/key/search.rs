//! Finding a value among some rows, eight at a time.

use std::ops::Range;

use super::WordForm;
use crate::types::Type;
use crate::vector::strings::make_view;
use crate::vector::{Flat, Native};

const BLOCK: usize = 8;

impl Flat {
    /// The first of `rows` that is not NULL, whose slot `may_match`, and that `matches`. It looks past the last of them,
    /// because a branch on their number would often be mispredicted.
    #[inline(always)]
    fn scan<T: Native>(
        &self,
        rows: Range<usize>,
        may_match: impl Fn(T) -> bool,
        matches: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mark = |marks: u32, (place, slot): (usize, &T)| marks | u32::from(may_match(*slot)) << place;
        let (slots, mut start) = (self.values::<T>(), rows.start);
        loop {
            let rest = &slots[start..];
            let mut found = match rest.first_chunk::<BLOCK>() {
                Some(block) => {
                    let mut found = 0;
                    for slot in block.iter().enumerate() {
                        found = mark(found, slot);
                    }
                    found
                }
                None => rest.iter().enumerate().fold(0, mark),
            };
            found &= (1 << (rows.end - start).min(BLOCK)) - 1;
            while found != 0 {
                let row = start + found.trailing_zeros() as usize;
                if !self.is_null(row) && matches(row) {
                    return Some(row);
                }
                found &= found - 1;
            }
            start += BLOCK;
            if start >= rows.end {
                return None;
            }
        }
    }

    /// The first of `rows` that has this number.
    #[inline]
    pub(crate) fn find_number<T: Native>(&self, rows: Range<usize>, number: T) -> Option<usize> {
        self.scan(rows, |slot: T| slot == number, |_| true)
    }

    /// The first of `rows` that has this string.
    #[inline]
    pub(crate) fn find_bytes(&self, mut rows: Range<usize>, bytes: &[u8]) -> Option<usize> {
        // A view starts with the length and the first four bytes.
        let head = make_view(bytes, 0, 0) as u64;
        if rows.len() > BLOCK {
            // Views are too wide to gain from being compared at once.
            rows.start += self.values::<u128>()[rows.clone()].iter().position(|view| *view as u64 == head)?;
        }
        self.scan(rows, |view: u128| view as u64 == head, |row| bytes.len() <= 4 || self.bytes(row) == bytes)
    }

    /// The first of `rows` that [equals](Flat::equals) a value, which is not NULL, of another vector of this type.
    #[inline]
    pub(crate) fn find(&self, mut rows: Range<usize>, other: &Flat, row: usize) -> Option<usize> {
        match WordForm::of(self.ty()) {
            Some(WordForm::Integer) => self.find_number(rows, other.values::<i32>()[row]),
            Some(WordForm::BigInt) => self.find_number(rows, other.values::<i64>()[row]),
            Some(WordForm::Real) if !other.values::<f32>()[row].is_nan() => {
                self.find_number(rows, other.values::<f32>()[row])
            }
            Some(WordForm::Double) if !other.values::<f64>()[row].is_nan() => {
                self.find_number(rows, other.values::<f64>()[row])
            }
            _ if matches!(self.ty(), Type::Varchar | Type::Varbinary) => self.find_bytes(rows, other.bytes(row)),
            _ => rows.find(|candidate| self.equals(*candidate, other, row)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_first_equal_row_of_any_range() {
        let floats = [1.0, -0.0, f64::NAN, 7.0, 0.0, -f64::NAN, 3.0, 4.0, 5.0, 6.0, 8.0, 9.0, 1.0];
        let numbers = || (0..30).map(|row| (row % 7 > 0).then_some(floats[row % floats.len()]));
        let vectors = [
            Flat::of(numbers()),
            Flat::of(numbers().map(|number| number.map(|number| number as f32))),
            Flat::of(numbers().map(|number| number.map(|number| number as i32))),
            Flat::of(numbers().map(|number| number.map(|number| number as i64))),
            Flat::of(numbers().map(|number| number.map(|number| format!("{number:>0$}", number as usize / 2 * 4)))),
        ];
        for vector in vectors {
            for sought in (0..30).filter(|row| !vector.is_null(*row)) {
                for rows in (0..=30).flat_map(|end| (0..=end).map(move |start| start..end)) {
                    let expected = rows.clone().find(|row| vector.equals(*row, &vector, sought));
                    assert_eq!(vector.find(rows, &vector, sought), expected);
                }
            }
        }
    }
}
