//! Our results into DuckDB's vectors.

#![allow(unsafe_code)]

use std::slice::from_raw_parts_mut;

use arrow_buffer::bit_mask::set_bits;
use arrow_buffer::{BooleanBuffer, NullBuffer};
use velox_core::Error;
use velox_core::types::{Type, TypeKind};
use velox_core::vector::{Flat, Native};

use super::api::{Outcome, VectorHandle, duck, get, sys};
use super::strings;
use super::types::{decimal_width, stand_in};

const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Rows `start..start + len` of a flat vector.
pub struct Target {
    vector: VectorHandle,
    start: usize,
    len: usize,
}

impl Target {
    /// Makes room for the rows, and makes them NULL where `nulls` says so.
    pub fn new(vector: VectorHandle, start: usize, len: usize, nulls: Option<&NullBuffer>) -> Outcome<Self> {
        if get!(duckdb_v2_vector_get_vector_type(vector))? != sys::DUCKDB_V2_VECTOR_TYPE::DUCKDB_V2_VECTOR_TYPE_FLAT {
            duck!(duckdb_v2_vector_flatten(vector))?;
        }
        let (view, end) = (get!(duckdb_v2_vector_get_view(vector))?, start + len);
        if (view.count as usize) < end {
            duck!(duckdb_v2_vector_set_size(vector, end as u64))?;
        }
        if len > 0 && (nulls.is_some() || !view.validity.is_null()) {
            let mask = get!(duckdb_v2_vector_flat_get_validity_mutable(vector))?;
            // SAFETY: the mask has a bit for each row that there is room for.
            let mask = unsafe { from_raw_parts_mut(mask.cast::<u8>(), end.div_ceil(8)) };
            let valid = nulls.map_or_else(|| BooleanBuffer::new_set(len), |nulls| nulls.inner().clone());
            copy_bits(mask, start, &valid);
        }
        Ok(Self { vector, start, len })
    }

    /// The address of the first row, if each takes `width` bytes.
    pub fn address(&self, width: usize) -> Outcome<*mut u8> {
        Ok(get!(duckdb_v2_vector_get_data_mutable(self.vector))?.cast::<u8>().wrapping_add(self.start * width))
    }

    /// # Safety
    /// The vector stores `T`.
    unsafe fn fill<T>(&self, values: impl Iterator<Item = T>) -> Outcome {
        let out = self.address(size_of::<T>())?.cast::<T>();
        // SAFETY: there is room for `len` values, aligned to no more than 8 bytes.
        values.zip(0..self.len).for_each(|(value, row)| unsafe { out.add(row).write_unaligned(value) });
        Ok(())
    }

    fn child(&self, index: usize) -> Outcome<VectorHandle> {
        get!(duckdb_v2_vector_get_child(self.vector, index as u64))
    }
}

/// Overwrites the bits from `start` on, and no others.
fn copy_bits(mask: &mut [u8], start: usize, bits: &BooleanBuffer) {
    let end = start + bits.len();
    let whole = start.div_ceil(8)..(end / 8).max(start.div_ceil(8));
    (start..end.min(whole.start * 8)).chain(whole.end * 8..end).for_each(|bit| mask[bit / 8] &= !(1 << (bit % 8)));
    mask[whole].fill(0);
    set_bits(mask, bits.values(), start, bits.offset(), bits.len());
}

/// Writes from row `start` on. The vector has the type that [`logical_type`](super::types::logical_type) gave.
pub fn write(vector: VectorHandle, values: &Flat, start: usize) -> Outcome {
    if let Some(ty) = stand_in(values.ty()) {
        return write(vector, &Flat::from_arrow(&values.to_arrow()?, &ty)?, start);
    }
    let target = Target::new(vector, start, values.len(), values.nulls())?;
    match values.kind() {
        _ if values.is_empty() => Ok(()),
        TypeKind::Unknown => Ok(()),
        // SAFETY: a string is 16 bytes.
        TypeKind::Varchar | TypeKind::Varbinary => unsafe { target.fill(strings::stored(vector, values)?.into_iter()) },
        TypeKind::Row => fields(&target, values.children(), values.nulls()),
        TypeKind::Array | TypeKind::Map => lists(&target, &values.tightened()),
        _ => numbers(&target, values),
    }
}

/// DuckDB expects the fields of a NULL row to be NULL.
fn fields(target: &Target, fields: &[Flat], nulls: Option<&NullBuffer>) -> Outcome {
    let mut fields = fields.iter().enumerate();
    fields.try_for_each(|(index, field)| write(target.child(index)?, &field.with_nulls(nulls), target.start))
}

fn lists(target: &Target, lists: &Flat) -> Outcome {
    let (child, offsets) = (target.child(0)?, lists.offsets());
    let (first, last) = (offsets[0] as usize, offsets[lists.len()] as usize);
    let start = get!(duckdb_v2_vector_get_size(child))? as usize;
    let entry = |ends: &[i32]| [(start + ends[0] as usize - first) as u64, (ends[1] - ends[0]) as u64];
    // SAFETY: a list is an offset and a length.
    unsafe { target.fill(offsets.windows(2).map(entry)) }?;
    let children: Vec<_> = lists.children().iter().map(|child| child.slice(first, last - first)).collect();
    match &children[..] {
        [elements] => write(child, elements, start),
        entries => fields(&Target::new(child, start, last - first, None)?, entries, None),
    }
}

fn numbers(target: &Target, values: &Flat) -> Outcome {
    fn each<T: Native>(values: &Flat) -> impl Iterator<Item = T> {
        values.values::<T>().iter().copied()
    }
    let interval = |months, micros: i64| sys::duckdb_v2_interval_t {
        months,
        days: (micros / MICROS_PER_DAY) as i32,
        micros: micros % MICROS_PER_DAY,
    };
    if *values.ty() == Type::Time
        && let Some(row) =
            (0..values.len()).find(|row| !values.is_null(*row) && values.values::<i64>()[*row] % 1000 != 0)
    {
        return Err(Error::Data(format!("{} has more digits than DuckDB's TIME", values.display(row))).into());
    }
    // SAFETY: each arm writes what DuckDB stores for the type that `logical_type` gives.
    unsafe {
        match (values.ty(), values.kind().width()) {
            (Type::Boolean, _) => target.fill(values.bits().iter()),
            (Type::Decimal(spec), _) if decimal_width(spec.precision()) == 2 => {
                target.fill(each::<i64>(values).map(|value| value as i16))
            }
            (Type::Decimal(spec), _) if decimal_width(spec.precision()) == 4 => {
                target.fill(each::<i64>(values).map(|value| value as i32))
            }
            (Type::Uuid, _) => target.fill(each::<i128>(values).map(|bits| bits ^ i128::MIN)),
            (Type::Time, _) => target.fill(each::<i64>(values).map(|nanos| nanos / 1000)),
            (Type::IntervalDayTime, _) => target.fill(each(values).map(|micros| interval(0, micros))),
            (Type::IntervalYearMonth, _) => target.fill(each(values).map(|months| interval(months, 0))),
            (_, 1) => target.fill(each::<i8>(values)),
            (_, 2) => target.fill(each::<i16>(values)),
            (_, 4) => target.fill(each::<i32>(values)),
            (_, 8) => target.fill(each::<i64>(values)),
            _ => target.fill(each::<i128>(values)),
        }
    }
}
