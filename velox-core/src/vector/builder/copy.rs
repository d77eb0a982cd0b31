//! Appends the rows of other vectors.

use std::mem::discriminant;
use std::ops::Range;

use super::Builder;
use crate::types::{Type, TypeKind};
use crate::vector::Flat;
use crate::vector::ranges::copy_over;
use crate::vector::strings::shift_buffer;

/// Whether every value of one type is a value of the other, and is stored alike.
fn fits(from: &Type, to: &Type) -> bool {
    let is_nested = matches!(
        (from, to),
        (Type::Array(_), Type::Array(_)) | (Type::Map(_), Type::Map(_)) | (Type::Row(_), Type::Row(_))
    );
    if is_nested {
        from.children().count() == to.children().count() && from.children().zip(to.children()).all(|(a, b)| fits(a, b))
    } else {
        *from == Type::Unknown || from.relabels_to(to)
    }
}

impl Builder {
    #[inline(always)]
    fn check_type(&self, source: &Flat) {
        #[inline(never)]
        fn check(from: &Type, to: &Type) {
            assert!(from == to || fits(from, to), "a value of {from} cannot be stored as {to}");
        }
        let (from, to) = (source.ty(), &self.ty);
        let is_plain =
            matches!(from, Type::Integer | Type::BigInt | Type::Real | Type::Double | Type::Varchar | Type::Date);
        if !(is_plain && discriminant(from) == discriminant(to)) {
            check(from, to);
        }
    }

    /// Appends one row of a vector.
    ///
    /// # Panics
    /// If a value of the vector's type might not be one of this builder's.
    #[inline]
    pub fn push_from(&mut self, source: &Flat, row: usize) {
        assert!(row < source.len());
        // SAFETY: the row exists, and is not NULL.
        if source.is_null(row) { self.push_null() } else { unsafe { self.push_value(source, row) } }
    }

    /// As [`Self::push_from`].
    ///
    /// # Safety
    /// The row exists, and is not NULL.
    #[inline(always)]
    pub(crate) unsafe fn push_value(&mut self, source: &Flat, row: usize) {
        self.check_type(source);
        let slots = source.parts().values.as_ptr();
        // SAFETY: a vector with a value that fits has this builder's kind, and so slots of these widths. The view
        // becomes one of this builder's buffers.
        unsafe {
            if matches!(self.kind, TypeKind::BigInt | TypeKind::Double) {
                self.push_unchecked(*slots.cast::<u64>().add(row));
            } else if matches!(self.kind, TypeKind::Integer | TypeKind::Real) {
                self.push_unchecked(*slots.cast::<u32>().add(row));
            } else if let Some(strings) = &source.parts().strings {
                let shift = self.strings.adopt(strings);
                self.push_unchecked(shift_buffer(*slots.cast::<u128>().add(row), shift));
            } else {
                self.extend_fitting(source, row..row + 1);
            }
        }
    }

    /// Appends rows of a vector. Strings are shared, not copied. It panics as [`Self::push_from`] does.
    #[inline(always)]
    pub fn extend_from(&mut self, source: &Flat, rows: Range<usize>) {
        self.check_type(source);
        assert!(rows.start <= rows.end && rows.end <= source.len());
        if source.kind().is_number() && source.nulls().is_none() {
            self.extend_numbers_from(source, rows);
        } else {
            self.extend_fitting(source, rows);
        }
    }

    /// The source has this builder's kind, which is a number.
    #[inline(always)]
    fn extend_numbers_from(&mut self, source: &Flat, rows: Range<usize>) {
        let (width, count) = (self.kind.width(), rows.len());
        self.reserve(count);
        // SAFETY: there is room for the rows, and for the slack after them.
        unsafe {
            let target = self.values.as_mut_ptr().add(self.len * width);
            copy_over(&source.parts().values[rows.start * width..], count * width, target);
        }
        self.len += count;
    }

    fn extend_fitting(&mut self, source: &Flat, rows: Range<usize>) {
        if source.kind() == TypeKind::Unknown {
            return rows.for_each(|_| self.push_null());
        }
        self.reserve(rows.len());
        if let Some(nulls) = source.nulls() {
            let placed = rows.clone().zip(self.len as u32..);
            self.null_rows.extend(placed.filter(|(row, _)| nulls.is_null(*row)).map(|(_, placed)| placed));
        }
        match self.kind {
            TypeKind::Boolean => self.extend_slots(rows.map(|row| u8::from(source.bit(row)))),
            TypeKind::Varchar | TypeKind::Varbinary => {
                let shift = self.strings.adopt(source.parts().strings.as_ref().expect("strings have buffers"));
                self.extend_slots(source.values::<u128>()[rows].iter().map(|view| shift_buffer(*view, shift)));
            }
            TypeKind::Array | TypeKind::Map => {
                let offsets = &source.offsets()[rows.start..=rows.end];
                let shift = self.closed_children() as i32 - offsets[0];
                self.extend_children(source, offsets[0] as usize..offsets[rows.len()] as usize);
                self.extend_slots(offsets[1..].iter().map(|end| end + shift));
            }
            TypeKind::Row => {
                self.extend_children(source, rows.clone());
                self.len += rows.len();
            }
            TypeKind::Opaque => rows.for_each(|row| match source.object(row) {
                Some(object) => self.push_object(object.clone()),
                None => self.pad_to(self.len + 1),
            }),
            _ => self.extend_numbers_from(source, rows),
        }
    }

    fn extend_children(&mut self, source: &Flat, rows: Range<usize>) {
        for (child, source) in self.children.iter_mut().zip(source.children()) {
            child.extend_fitting(source, rows.clone());
        }
    }

    /// As [`Self::push_from`], with its own copy of any string.
    pub fn push_copy_of(&mut self, source: &Flat, row: usize) {
        if !source.is_null(row) {
            self.check_type(source);
        }
        self.push_fitting_copy(source, row);
    }

    fn push_fitting_copy(&mut self, source: &Flat, row: usize) {
        match source.kind() {
            _ if source.is_null(row) => self.push_null(),
            // SAFETY: the kinds are the same, so the bytes are valid here.
            TypeKind::Varchar | TypeKind::Varbinary => unsafe { self.push_copied(source.bytes(row)) },
            kind @ (TypeKind::Array | TypeKind::Map | TypeKind::Row) => {
                let items = if kind.has_offsets() { source.range(row) } else { row..row + 1 };
                for (child, source) in self.children.iter_mut().zip(source.children()) {
                    items.clone().for_each(|item| child.push_fitting_copy(source, item));
                }
                self.close_row();
            }
            _ => self.push_from(source, row),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::value::number::Decimal;

    #[test]
    fn only_values_of_the_logical_type_are_appended() {
        let appends: [fn(&mut Builder, &Flat); 3] = [
            |out, source| out.push_from(source, 0),
            |out, source| out.extend_from(source, 0..1),
            |out, source| out.push_copy_of(source, 0),
        ];
        let decimal = Decimal::<6, 2>::from_unscaled(999_999).unwrap();
        let cases = [
            (Flat::of([decimal]), "decimal(7,2)", true),
            (Flat::of([decimal]), "decimal(3,2)", false),
            (Flat::of([decimal]), "decimal(7,3)", false),
            (Flat::of([i64::MAX]), "decimal(3,2)", false),
            (Flat::of([i64::MAX]), "time", false),
            (Flat::of(["{"]), "json", false),
            (Flat::of([vec![decimal]]), "array(decimal(7,2))", true),
            (Flat::of([vec![decimal]]), "array(decimal(3,2))", false),
            (Flat::arrays(Flat::nulls_of(&Type::Unknown, 1), [1]), "array(date)", true),
        ];
        for ((source, ty, is_taken), append) in cases.iter().flat_map(|case| appends.map(|append| (case, append))) {
            let mut out = Builder::new(&ty.parse().unwrap(), 0);
            assert_eq!(catch_unwind(AssertUnwindSafe(|| append(&mut out, source))).is_ok(), *is_taken, "{ty}");
            if *is_taken {
                assert_eq!(out.finish().display(0).to_string(), source.display(0).to_string());
            }
        }
    }
}
