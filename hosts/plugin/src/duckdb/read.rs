//! DuckDB's vectors as Arrow arrays, straight from their memory.
//!
//! Values are copied unless there is a [`Loan`]: a function may keep what it was given, and DuckDB reuses its buffers.

#![allow(unsafe_code)]

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, DictionaryArray, UInt32Array, make_array, new_null_array};
use arrow_buffer::{BooleanBuffer, Buffer, IntervalMonthDayNano, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use sys::DUCKDB_V2_VECTOR_TYPE::DUCKDB_V2_VECTOR_TYPE_CONSTANT;
use velox_core::Error;

use super::api::{Outcome, VectorHandle, get, sys};
use super::strings::{self, Loan};
use super::types::{Storage, Stored};
use super::view::View;

const NANOS_PER_DAY: i128 = 86_400_000_000_000;

/// `rows` rows of a vector of type `stored`, or one if it is a constant.
pub fn column(vector: VectorHandle, stored: &Stored, rows: usize, loan: Option<&Loan>) -> Outcome<ArrayRef> {
    let is_constant = get!(duckdb_v2_vector_get_vector_type(vector))? == DUCKDB_V2_VECTOR_TYPE_CONSTANT;
    if is_constant || rows == 0 || !matches!(stored.storage, Storage::Strings) {
        return read(vector, stored, None, if is_constant { rows.min(1) } else { rows }, None).map(make_array);
    }
    let (view, data_type) = (View::new(vector, false, None, rows)?, stored.field.data_type());
    let Some((picks, entries)) = view.as_dictionary() else {
        return strings::read(view, data_type, loan).map(make_array);
    };
    // The evaluator remembers a dictionary, so it cannot be on loan.
    let entries = make_array(strings::read(entries, data_type, None)?);
    // SAFETY: the entries reach as far as the greatest pick.
    Ok(Arc::new(unsafe { DictionaryArray::new_unchecked(UInt32Array::from(picks.to_vec()), entries) }))
}

fn read(
    vector: VectorHandle,
    stored: &Stored,
    picks: Option<&[u32]>,
    len: usize,
    parents: Option<&NullBuffer>,
) -> Outcome<ArrayData> {
    let Stored { storage, field } = stored;
    let all_null = || Ok(new_null_array(field.data_type(), len).to_data());
    if len == 0 || matches!(storage, Storage::Null) {
        return all_null();
    }
    let mut view = View::new(vector, matches!(storage, Storage::List(..) | Storage::Struct(_)), picks, len)?;
    view.nulls = NullBuffer::union(view.nulls.as_ref(), parents);
    if view.nulls.as_ref().is_some_and(|nulls| nulls.null_count() == len) {
        return all_null();
    }
    let child = |index: usize| get!(duckdb_v2_vector_get_child(vector, index as u64));
    let (buffers, children) = match storage {
        Storage::Struct(fields) => {
            let field = |(index, field)| read(child(index)?, field, picks, len, view.nulls.as_ref());
            (Vec::new(), fields.iter().enumerate().map(field).collect::<Outcome<_>>()?)
        }
        Storage::List(element, size) => {
            let (offsets, picks) = elements(&view, *size)?;
            (vec![offsets], vec![read(child(0)?, element, Some(&picks), picks.len(), None)?])
        }
        Storage::Enum(_, labels) => (vec![values(&view, stored)?], vec![labels.to_data()]),
        Storage::Strings => return strings::read(view, field.data_type(), None),
        _ => (vec![values(&view, stored)?], Vec::new()),
    };
    let data = ArrayData::builder(field.data_type().clone()).len(len).nulls(view.nulls);
    // SAFETY: each part above has the layout of this type, for `len` rows.
    Ok(unsafe { data.buffers(buffers).child_data(children).build_unchecked() })
}

fn values(view: &View<'_>, Stored { storage, field }: &Stored) -> Outcome<Buffer> {
    // SAFETY: each arm reads the integers that DuckDB stores for its type.
    let values = unsafe {
        match *storage {
            Storage::Boolean => {
                let bytes = view.mapped(|byte: u8| byte);
                BooleanBuffer::collect_bool(view.len, |row| bytes[row] != 0).into_inner()
            }
            Storage::Plain(1) => view.buffer(|value: u8| value),
            Storage::Plain(2) => view.buffer(|value: u16| value),
            Storage::Plain(4) | Storage::Enum(4, _) => view.buffer(|value: u32| value),
            Storage::Plain(8) => view.buffer(|value: u64| value),
            Storage::Plain(_) => view.buffer(|value: i128| value),
            Storage::Narrow(2) => view.buffer(|value: i16| i64::from(value)),
            Storage::Narrow(_) => view.buffer(|value: i32| i64::from(value)),
            Storage::Enum(1, _) => view.buffer(|label: u8| u32::from(label)),
            Storage::Enum(..) => view.buffer(|label: u16| u32::from(label)),
            // DuckDB flips the first bit, so that UUIDs sort as signed numbers.
            Storage::Uuid => view.buffer(|bits: i128| (bits ^ i128::MIN).to_be()),
            Storage::Interval => view.buffer(interval),
            _ => unreachable!("this type has no single buffer"),
        }
    };
    let is_infinite = |row: usize| match field.data_type() {
        DataType::Date32 => values.typed_data::<i32>()[row].unsigned_abs() == i32::MAX as u32,
        _ => values.typed_data::<i64>()[row].unsigned_abs() == i64::MAX as u64,
    };
    if may_be_infinite(field.data_type(), &values) && (0..view.len).any(|row| view.is_valid(row) && is_infinite(row)) {
        return Err(Error::Data("infinity is not a date or a timestamp that a function can take".into()).into());
    }
    Ok(values)
}

/// Whether aligned `values` hold one of the two that DuckDB reserves for infinity.
#[inline]
pub fn may_be_infinite(data_type: &DataType, values: &[u8]) -> bool {
    fn holds<T: bytemuck::Pod + PartialEq>(values: &[u8], [high, low]: [T; 2]) -> bool {
        bytemuck::cast_slice::<_, T>(values)
            .iter()
            .fold(false, |found, value| found | (*value == high) | (*value == low))
    }
    match data_type {
        DataType::Date32 => holds(values, [i32::MAX, -i32::MAX]),
        DataType::Timestamp(..) => holds(values, [i64::MAX, -i64::MAX]),
        _ => false,
    }
}

/// Whole days move out of the microseconds, whose nanoseconds might not fit.
fn interval(span: sys::duckdb_v2_interval_t) -> IntervalMonthDayNano {
    let nanos = i128::from(span.days) * NANOS_PER_DAY + i128::from(span.micros) * 1000;
    // So many days are no interval of ours either way, and are refused later.
    let days = (nanos / NANOS_PER_DAY).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    IntervalMonthDayNano::new(span.months, days, (nanos % NANOS_PER_DAY) as i64)
}

/// Arrow's offsets, and the rows of the child that they count.
fn elements(view: &View<'_>, size: Option<usize>) -> Outcome<(Buffer, Vec<u32>)> {
    let entries = match size {
        Some(size) => (0..view.len).map(|row| [(view.position(row) * size) as u64, size as u64]).collect(),
        // SAFETY: a list is an offset and a length.
        None => unsafe { view.mapped(|entry: [u64; 2]| entry) },
    };
    let too_large = |_| Error::Limit("one of DuckDB's vectors holds over 2^31 elements".into());
    let (mut offsets, mut picks) = (vec![0], Vec::new());
    for (row, [start, len]) in entries.into_iter().enumerate() {
        if view.is_valid(row) && len > 0 {
            picks.extend(start as u32..u32::try_from(start + len).map_err(too_large)?);
        }
        offsets.push(i32::try_from(picks.len()).map_err(too_large)?);
    }
    Ok((Buffer::from_vec(offsets), picks))
}
