//! DuckDB's strings. A short one is the same 16 bytes as Arrow's view. A long one holds a pointer where a view holds a
//! buffer and an offset.

#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::{NonNull, with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::Arc;

use arrow_buffer::{Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use velox_core::Error;
use velox_core::vector::Flat;

use super::api::{Outcome, VectorHandle, get};
use super::view::View;

/// The longest string that lies in its own 16 bytes.
const INLINE: usize = 12;
const MOST_BUFFER_BYTES: usize = i32::MAX as usize;
/// Copying fewer bytes than this costs less than a buffer of their own.
const LEAST_LENT_BYTES: usize = 1024;

/// Leave to read long strings where DuckDB has them.
pub struct Loan(Arc<()>);

impl Loan {
    /// # Safety
    /// What is read with it is dropped before the running callback returns.
    pub unsafe fn new() -> Self {
        Self(Arc::new(()))
    }

    /// Whether nothing that was read with it is left.
    pub fn is_returned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

/// Strings on their way from one form to the other.
struct Strings {
    /// The 16 bytes of each row.
    all: Vec<u128>,
    /// The rows that are not inline, and the sum of their lengths.
    long_rows: Vec<u32>,
    long_bytes: usize,
}

fn length(string: u128) -> usize {
    string as u32 as usize
}

fn address(string: u128) -> usize {
    (string >> 64) as usize
}

/// The same long string, with a pointer or a view's place as its second half.
fn placed(string: u128, place: usize) -> u128 {
    u128::from(string as u64) | (place as u128) << 64
}

impl Strings {
    fn new(mut all: Vec<u128>, nulls: Option<&NullBuffer>) -> Self {
        if let Some(nulls) = nulls {
            // Behind a NULL there may be a wild pointer.
            (!nulls.inner()).set_indices().for_each(|row| all[row] = 0);
        }
        // Short and long strings mix at random, so this takes no branch on the length.
        let (mut long_rows, mut count, mut long_bytes) = (vec![0; all.len()], 0, 0);
        for (row, string) in all.iter().enumerate() {
            let is_long = usize::from(length(*string) > INLINE);
            long_rows[count] = row as u32;
            count += is_long;
            long_bytes += is_long * length(*string);
        }
        long_rows.truncate(count);
        Self { all, long_rows, long_bytes }
    }

    /// Copies the long strings to `heap`, one after another, and gives each the `place` of its offset there.
    ///
    /// # Safety
    /// `source` gives the address of a row's bytes, and `heap` has room for them all.
    #[inline(always)]
    unsafe fn pack(
        &mut self,
        source: impl Fn(usize, u128) -> *const u8,
        heap: *mut u8,
        place: impl Fn(usize) -> usize,
    ) {
        let mut offset = 0;
        for row in self.long_rows.iter().map(|row| *row as usize) {
            let string = self.all[row];
            let len = length(string);
            // SAFETY: as the caller promised. Each move lies within the string, which has more than 8 bytes.
            unsafe {
                let (from, to) = (source(row, string), heap.add(offset));
                match len {
                    // Moves that overlap, in place of the branches that `memcpy` takes on the length.
                    ..=48 => [0, 8, 16, 24, 32, 40].into_iter().map(|at| at.min(len - 8)).for_each(|at| {
                        to.add(at).copy_from_nonoverlapping(from.add(at), 8);
                    }),
                    _ => to.copy_from_nonoverlapping(from, len),
                }
            }
            self.all[row] = placed(string, place(offset));
            offset += len;
        }
    }

    /// The stretches of memory that the long strings fill with no gap, and which of them each is in.
    /// DuckDB stores strings downwards, and computes them upwards. `None` if the stretches are many and small.
    fn stretches(&self) -> Option<(Vec<Range<usize>>, Vec<u32>)> {
        let (mut stretches, mut numbers) = (Vec::<Range<usize>>::new(), Vec::with_capacity(self.long_rows.len()));
        for string in self.long_rows.iter().map(|row| self.all[*row as usize]) {
            let (start, end, count) = (address(string), address(string) + length(string), stretches.len());
            match stretches.last_mut() {
                Some(last) if start <= last.end && last.start <= end && last.len() < MOST_BUFFER_BYTES / 2 => {
                    *last = last.start.min(start)..last.end.max(end);
                }
                _ if count < self.long_bytes / LEAST_LENT_BYTES => stretches.push(start..end),
                _ => return None,
            }
            numbers.push(stretches.len() as u32 - 1);
        }
        stretches.iter().all(|stretch| stretch.len() <= MOST_BUFFER_BYTES).then_some((stretches, numbers))
    }

    /// Makes DuckDB's strings views of its own memory.
    fn borrow(&mut self, loan: &Loan) -> Option<Vec<Buffer>> {
        let (stretches, numbers) = self.stretches()?;
        for (row, number) in self.long_rows.iter().zip(numbers) {
            let (string, number) = (&mut self.all[*row as usize], number as usize);
            *string = placed(*string, number | (address(*string) - stretches[number].start) << 32);
        }
        let buffer = |stretch: Range<usize>| {
            let start = NonNull::new(with_exposed_provenance_mut(stretch.start)).expect("a long string has bytes");
            // SAFETY: each of these bytes is a string's, which stays as it is while the loan lasts.
            unsafe { Buffer::from_custom_allocation(start, stretch.len(), loan.0.clone()) }
        };
        Some(stretches.into_iter().map(buffer).collect())
    }

    /// Makes DuckDB's strings views of a copy.
    fn copy(&mut self) -> Outcome<Vec<Buffer>> {
        if self.long_bytes > MOST_BUFFER_BYTES {
            return Err(Error::Limit("one of DuckDB's vectors holds over 2^31 bytes".into()).into());
        }
        let mut heap = Vec::<u8>::with_capacity(self.long_bytes);
        // SAFETY: a long string that is not NULL points to its bytes, and together they fill the heap.
        unsafe {
            self.pack(|_, string| with_exposed_provenance(address(string)), heap.as_mut_ptr(), |offset| offset << 32);
            heap.set_len(self.long_bytes);
        }
        Ok(vec![Buffer::from_vec(heap)])
    }
}

/// The rows of a vector of text or bytes, as views of that type.
pub fn read(view: View<'_>, data_type: &DataType, loan: Option<&Loan>) -> Outcome<ArrayData> {
    // SAFETY: a string is 16 bytes.
    let mut strings = Strings::new(unsafe { view.mapped(|string: u128| string) }, view.nulls.as_ref());
    let buffers = loan.and_then(|loan| strings.borrow(loan)).map_or_else(|| strings.copy(), Ok)?;
    let data = ArrayData::builder(data_type.clone()).len(view.len).nulls(view.nulls);
    // SAFETY: each view is inline, or lies in the buffer that it names. DuckDB's text is UTF-8.
    Ok(unsafe { data.add_buffer(Buffer::from_vec(strings.all)).add_buffers(buffers).build_unchecked() })
}

/// What `vector` stores for `values`. The long ones are copied to its arena.
pub fn stored(vector: VectorHandle, values: &Flat) -> Outcome<Vec<u128>> {
    let mut strings = Strings::new(values.values().to_vec(), values.nulls());
    if strings.long_bytes > 0 {
        let arena = get!(duckdb_v2_vector_get_arena(vector))?;
        let heap: *mut u8 = get!(duckdb_v2_arena_allocate(arena, strings.long_bytes as u64))?;
        // SAFETY: the heap has room for all the long strings.
        unsafe { strings.pack(|row, _| values.bytes(row).as_ptr(), heap, |offset| heap.expose_provenance() + offset) };
    }
    Ok(strings.all)
}
