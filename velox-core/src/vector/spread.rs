//! The inverse of a filter.

#![allow(unsafe_code)]

use arrow_buffer::{BooleanBuffer, Buffer};

use super::{Flat, Native, Parts, Selection, bits};
use crate::types::TypeKind;

impl Flat {
    /// These values in the selected rows, which `rows` lists, and NULL in the others.
    pub(crate) fn spread(&self, selected: &Selection, rows: &[u32]) -> Flat {
        assert!(rows.len() == self.len() && rows.len() == selected.count());
        if selected.is_all() {
            return self.clone();
        }
        let (len, kind) = (selected.len(), self.kind());
        let nulls = self.nulls().map(|nulls| spread_bits(nulls.inner(), rows, len).into());
        let mut parts = Parts { len, nulls: nulls.or_else(|| selected.to_nulls()), ..self.parts().clone() };
        match kind {
            TypeKind::Unknown | TypeKind::Function => {}
            TypeKind::Boolean => parts.values = spread_bits(&self.bits(), rows, len).into_inner(),
            TypeKind::Row => parts.children.iter_mut().for_each(|field| *field = field.spread(selected, rows)),
            TypeKind::Array | TypeKind::Map => parts.values = spread_offsets(self.offsets(), rows, len),
            _ => {
                parts.values = match kind.width() {
                    1 => spread_slots::<u8>(self.values(), rows, len).into(),
                    2 => spread_slots::<u16>(self.values(), rows, len).into(),
                    4 => spread_slots::<u32>(self.values(), rows, len).into(),
                    8 => spread_slots::<u64>(self.values(), rows, len).into(),
                    _ => spread_slots::<u128>(self.values(), rows, len).into(),
                }
            }
        }
        // SAFETY: each slot was copied whole or is zero, which is a valid view, and the offsets ascend.
        unsafe { Flat::from_parts(parts) }
    }
}

fn spread_slots<T: Native>(values: &[T], rows: &[u32], len: usize) -> Vec<T> {
    let mut slots = vec![T::default(); len];
    rows.iter().zip(values).for_each(|(row, value)| slots[*row as usize] = *value);
    slots
}

fn spread_bits(values: &BooleanBuffer, rows: &[u32], len: usize) -> BooleanBuffer {
    let mut bytes = vec![0; values.len()];
    bits::unpack(values, 0, &mut bytes);
    bits::packed(&spread_slots(&bytes, rows, len))
}

/// A row that is left out is empty.
fn spread_offsets(offsets: &[i32], rows: &[u32], len: usize) -> Buffer {
    let mut spread = vec![0; len + 1];
    rows.iter().zip(&offsets[1..]).for_each(|(row, end)| spread[*row as usize + 1] = *end);
    let mut last = offsets[0];
    for end in &mut spread {
        last = last.max(*end);
        *end = last;
    }
    spread.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filtering_undoes_it() {
        let selected = Selection::from_rows(7, [1, 2, 5]);
        for values in [
            Flat::of([Some(true), None, Some(false)]),
            Flat::of([1i16, 2, 3]),
            Flat::of([Some("a text of more than twelve bytes"), Some("short"), None]),
            Flat::of([vec![0i64], vec![1, 2], vec![], vec![3]]).slice(1, 3),
            Flat::of([(1i32, "a"), (2, "b"), (3, "c")]),
        ] {
            let spread = values.spread(&selected, &selected.to_rows());
            assert_eq!(format!("{:?}", spread.filter(&selected)), format!("{values:?}"));
            assert!([0, 3, 4, 6].into_iter().all(|row| spread.is_null(row)));
        }
    }
}
