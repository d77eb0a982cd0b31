//! Functions that only move elements, which is done for a whole batch at once.

use velox_core::prelude::*;
use velox_core::types::Type;
use velox_core::vector::{Flat, Selection};

use super::lambda::Arrays;

/// The given rows, where the one past the last is NULL.
pub(crate) fn take_or_null(values: &Flat, rows: &[u32]) -> Flat {
    if rows.iter().all(|row| (*row as usize) < values.len()) {
        return values.take(rows);
    }
    Flat::concat(values.ty(), &[values.clone(), Flat::nulls_of(values.ty(), 1)]).take(rows)
}

#[vector_udf(name = "reverse", total)]
fn reverse_array<'a>(items: Arrays<'a, T1>) -> Values<Array<'a, Any<'a, T1>>> {
    let arrays = items.vector().tightened();
    let mut order = Vec::with_capacity(arrays.children()[0].len());
    arrays.offsets().windows(2).for_each(|ends| order.extend((ends[0] as u32..ends[1] as u32).rev()));
    Values::new(arrays.with_children(vec![arrays.children()[0].take(&order)]))
}

/// The elements that are not NULL.
///
/// ```sql
/// remove_nulls(ARRAY[1, NULL, 3]) => [1, 3]
/// ```
#[vector_udf(total)]
fn remove_nulls<'a>(items: Arrays<'a, T1>) -> Values<Array<'a, Any<'a, T1>>> {
    Values::filtered(items, &valid_entries(items.vector(), 0))
}

/// The entries of arrays or maps that are not NULL in the given child.
pub(crate) fn valid_entries(containers: &Flat, child: usize) -> Selection {
    let containers = containers.tightened();
    let entries = &containers.children()[child];
    Selection::all(entries.len()).and_valid(entries.nulls())
}

/// Arrays as long as the longest in each row, and the elements of each vector padded to that with NULLs.
pub(super) fn aligned(vectors: &[&Flat]) -> (Flat, Vec<Flat>) {
    let mut arrays = Flat::aligned(vectors);
    let elements = arrays.iter().map(|arrays| arrays.children()[0].clone()).collect();
    (arrays.swap_remove(0), elements)
}

fn zip_vectors(vectors: &[&Flat]) -> Flat {
    let (arrays, fields) = aligned(vectors);
    let ty = Type::row(fields.iter().map(|field| ("", field.ty().clone())));
    arrays.with_children(vec![Flat::nest(&ty, fields[0].len(), None, fields, None)])
}

macro_rules! zip {
    ($(#[$doc:meta])* $name:ident: $($array:ident $T:ident),+) => {
        $(#[$doc])*
        #[vector_udf(name = "zip", total)]
        fn $name<'a>($($array: Arrays<'a, $T>),+) -> Values<Array<'a, ($(Any<'a, $T>),+)>> {
            Values::new(zip_vectors(&[$($array.vector()),+]))
        }
    };
}

zip! {
    /// Rows of the elements at each position of two to seven arrays. Shorter arrays give NULL.
    ///
    /// ```sql
    /// zip(ARRAY[1, 2], ARRAY['a'])[2][1] => 2
    /// zip(ARRAY[1, 2], ARRAY['a'])[2][2] => NULL
    /// zip(ARRAY[1], ARRAY[2], ARRAY[3], ARRAY[4], ARRAY[5], ARRAY[6], ARRAY['g'])[1][7] => g
    /// ```
    zip2: a T1, b T2
}
zip!(zip3: a T1, b T2, c T3);
zip!(zip4: a T1, b T2, c T3, d T4);
zip!(zip5: a T1, b T2, c T3, d T4, e T5);
zip!(zip6: a T1, b T2, c T3, d T4, e T5, f T6);
zip!(zip7: a T1, b T2, c T3, d T4, e T5, f T6, g T7);
