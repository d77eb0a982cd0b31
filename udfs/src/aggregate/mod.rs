//! Aggregate functions. Unless it says otherwise, each skips rows with a NULL argument.

mod bits;
mod checksum;
mod count;
mod distinct;
mod frequent;
mod key;
mod keyed;
mod logarithms;
mod maps;
mod min_max;
mod moments;
mod percentile;
mod pick;
mod reduce;
mod regression;
mod sets;
mod sum;
mod top;

/// Checks an argument that configures a state against what earlier rows gave.
#[inline(always)]
fn require_same(is_same: bool) -> Result<(), &'static str> {
    if is_same { Ok(()) } else { Err("an argument that configures the function must be the same in all rows") }
}
