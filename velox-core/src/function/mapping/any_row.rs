//! A row whose fields are known only when a query is planned.

#![allow(unsafe_code)]

use super::{Any, Cause, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::function::signature::Constraint;
use crate::types::TypeKind;
use crate::vector::Builder;

/// An iterator of values as the fields of a row. The function states the row's type with `returns = rule`.
#[derive(Clone, Debug)]
pub struct AnyRow<I>(pub I);

// SAFETY: writing assumes no storage.
unsafe impl<I> TypeAnalysis for AnyRow<I> {
    type Shape = Any<'static>;

    fn pattern() -> TypePattern {
        TypePattern::Variable("", Constraint::None)
    }
}

// SAFETY: each field gets one row of its own type, and then the row is closed.
unsafe impl<'a, I: Iterator<Item = Option<Any<'a>>>> Write for AnyRow<I> {
    const CAN_FAIL: bool = true;

    unsafe fn write(mut self, out: &mut Builder, cause: &mut Cause) {
        const MISMATCH: &str = "the row that the function returned does not have the result's fields";
        if out.kind() != TypeKind::Row {
            return cause.set(&MISMATCH);
        }
        for field in out.children() {
            match self.0.next().map(|value| value.map(Any::location)) {
                None => return cause.set(&MISMATCH),
                Some(None) => field.push_null(),
                Some(Some((vector, row))) => field.push_from(vector, row),
            }
        }
        if self.0.next().is_some() { cause.set(&MISMATCH) } else { out.close_row() }
    }
}
