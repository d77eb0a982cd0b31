//! Moving the elements of arrays and the entries of maps, a range at a time.

#![allow(unsafe_code)]

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, Buffer, MutableBuffer, NullBuffer, OffsetBuffer};

use super::gather::take_nulls;
use super::{Builder, Flat, Parts, Selection, bits, growth};
use crate::types::TypeKind;

/// The bytes after its end that a copy may write over.
pub(super) const SLACK: usize = 128;

/// Copies the first `len` bytes of `source`, and zeros for any that it lacks. Short ranges are all copied at one length,
/// because a branch on theirs would often be mispredicted.
///
/// # Safety
/// `target` has room for `len` bytes and for [`SLACK`] more.
#[inline(always)]
pub(super) unsafe fn copy_over(source: &[u8], len: usize, target: *mut u8) {
    // SAFETY: as the caller promised, and no more is read than `source` has.
    unsafe {
        if len <= SLACK && source.len() >= SLACK {
            target.copy_from_nonoverlapping(source.as_ptr(), SLACK);
        } else {
            target.copy_from_nonoverlapping(source.as_ptr(), len.min(source.len()));
            if len > source.len() {
                target.add(source.len()).write_bytes(0, len - source.len());
            }
        }
    }
}

fn take_bit_ranges(bits: &BooleanBuffer, ranges: &[Range<usize>], len: usize) -> BooleanBuffer {
    let mut taken = BooleanBufferBuilder::new(len);
    for range in ranges {
        taken.append_packed_range(bits.offset() + range.start..bits.offset() + range.end, bits.values());
    }
    taken.finish()
}

impl Flat {
    /// [`Flat::take`] for arrays and maps.
    pub(super) fn take_containers(&self, rows: &[u32]) -> Flat {
        let offsets = self.offsets();
        let range = |row: &u32| offsets[*row as usize] as usize..offsets[*row as usize + 1] as usize;
        let ranges: Vec<_> = rows.iter().map(range).collect();
        let children = self.children().iter().map(|child| child.take_ranges(&ranges)).collect();
        let offsets = OffsetBuffer::from_lengths(ranges.iter().map(Range::len));
        Flat::nest(self.ty(), rows.len(), Some(offsets), children, take_nulls(self.nulls(), rows))
    }

    /// The rows in these ranges, which exist.
    fn take_ranges(&self, ranges: &[Range<usize>]) -> Flat {
        let (kind, len) = (self.kind(), ranges.iter().map(Range::len).sum::<usize>());
        if len > (self.len() + growth::rows_within(growth::MAX_GROWTH, kind)).min(i32::MAX as usize) {
            growth::refuse();
        }
        let nulls = self.nulls().map(|nulls| NullBuffer::new(take_bit_ranges(nulls.inner(), ranges, len)));
        let children = |ranges| self.children().iter().map(|child| child.take_ranges(ranges)).collect();
        match kind {
            TypeKind::Boolean => {
                let bits = take_bit_ranges(&self.bits(), ranges, len).into_inner();
                // SAFETY: there is a bit for each row.
                unsafe { Flat::from_parts(Parts::leaf(self.ty().clone(), len, bits, nulls)) }
            }
            TypeKind::Row => Flat::nest(self.ty(), len, None, children(ranges), nulls),
            TypeKind::Array | TypeKind::Map => {
                let offsets = self.offsets();
                let inner = |range: &Range<usize>| offsets[range.start] as usize..offsets[range.end] as usize;
                let children = children(&ranges.iter().map(inner).collect::<Vec<_>>());
                let lengths = ranges.iter().cloned().flatten().map(|row| (offsets[row + 1] - offsets[row]) as usize);
                Flat::nest(self.ty(), len, Some(OffsetBuffer::from_lengths(lengths)), children, nulls)
            }
            // SAFETY: the rows exist, and are NULL where they were.
            _ => unsafe { self.copy_slots(ranges.iter().cloned(), len, nulls) },
        }
    }

    /// The `len` slots in these ranges, with zeros for those past the last row.
    ///
    /// # Safety
    /// Each value is one slot, and `nulls` has every row that was NULL or did not exist.
    unsafe fn copy_slots(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
        len: usize,
        nulls: Option<NullBuffer>,
    ) -> Flat {
        let width = self.kind().width();
        let (source, mut filled) = (&self.parts().values[..self.len() * width], 0);
        let mut values = MutableBuffer::with_capacity(len * width + SLACK);
        for range in ranges {
            let (start, bytes) = (filled, range.len() * width);
            filled += bytes;
            assert!(filled <= len * width);
            // SAFETY: that was the check for room.
            unsafe { copy_over(&source[range.start * width..], bytes, values.as_mut_ptr().add(start)) };
        }
        assert_eq!(filled, len * width);
        // SAFETY: every slot was written, as a whole one of this vector or as zeros, and its buffers are kept.
        unsafe {
            values.set_len(filled);
            Flat::from_parts(Parts { len, nulls, values: Buffer::from(values), ..self.parts().clone() })
        }
        .inheriting(self)
    }

    /// Vectors of arrays, with NULLs after the elements of each array that is not the longest in its row. So all the
    /// results have the same offsets, from 0 on.
    pub fn aligned(vectors: &[&Flat]) -> Vec<Flat> {
        let mut longest = vec![0; vectors.first().map_or(0, |first| first.len())];
        for arrays in vectors {
            assert!(arrays.kind() == TypeKind::Array && arrays.len() == longest.len());
            let offsets = arrays.offsets();
            let lengths = offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start);
            longest.iter_mut().zip(lengths).for_each(|(longest, length)| *longest = length.max(*longest));
        }
        let offsets = OffsetBuffer::from_lengths(longest.into_iter().map(|length| length as usize));
        let pad = |arrays: &&Flat| {
            let elements = arrays.tightened().padded_elements(&offsets);
            Flat::nest(arrays.ty(), arrays.len(), Some(offsets.clone()), vec![elements], arrays.nulls().cloned())
        };
        vectors.iter().map(pad).collect()
    }

    /// The elements of tightened arrays, with NULLs after each array up to the length that `padded` gives it.
    fn padded_elements(&self, padded: &OffsetBuffer<i32>) -> Flat {
        let (elements, offsets, len) = (&self.children()[0], self.offsets(), padded[self.len()] as usize);
        if elements.len() == len {
            return elements.clone();
        }
        let kind = elements.kind();
        if !(kind.is_number() || kind.is_string()) || elements.nulls().is_some() {
            let mut out = Builder::new(elements.ty(), len);
            for (row, end) in padded[1..].iter().enumerate() {
                out.extend_from(elements, self.range(row));
                (out.len()..*end as usize).for_each(|_| out.push_null());
            }
            return out.finish();
        }
        // Validity flips where an array starts and where its own elements end.
        let mut valid = vec![0_u64; len / 64 + 1];
        for (start, ends) in padded.iter().zip(offsets.windows(2)) {
            for flip in [*start as usize, (start + (ends[1] - ends[0])) as usize] {
                valid[flip / 64] ^= u64::MAX << (flip % 64);
            }
        }
        valid.iter_mut().fold(0, |carry, word| {
            *word ^= carry;
            (word.cast_signed() >> 63).cast_unsigned()
        });
        let nulls = NullBuffer::new(BooleanBuffer::new(valid.into(), 0, len));
        let ranges =
            offsets.iter().zip(padded.lengths()).map(|(start, length)| *start as usize..*start as usize + length);
        // SAFETY: whatever follows an array's own elements is NULL.
        unsafe { elements.copy_slots(ranges, len, Some(nulls)) }
    }

    /// The same arrays or maps with just the selected entries, which are numbered from the first row's first.
    pub(crate) fn filter_entries(&self, kept: &Selection) -> Flat {
        let containers = self.tightened();
        assert_eq!(kept.len(), containers.children()[0].len(), "the selection is not of the entries");
        let Some(mask) = kept.mask() else { return containers };
        let mut count = 0;
        let counted = |word: u64| {
            count += word.count_ones();
            (count, word)
        };
        let words: Vec<_> = bits::words(mask, 0, mask.len()).chain([0]).map(counted).collect();
        let kept_before = |entry: &i32| {
            let (count, word) = words[*entry as usize / 64];
            (count - (word >> (entry % 64)).count_ones()) as i32
        };
        let offsets = OffsetBuffer::new(containers.offsets().iter().map(kept_before).collect());
        let rows = kept.to_rows();
        let children = containers.children().iter().map(|child| child.take(&rows)).collect();
        Flat::nest(self.ty(), self.len(), Some(offsets), children, self.nulls().cloned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::function::mapping::Write;

    /// Lengths on both sides of the slack and of a bitmap's word, in a slice.
    fn arrays<T: Write>(step: usize, element: impl Fn(usize) -> T) -> Flat {
        let array = |row: usize| (0..row * step % 71).map(|index| element(row + index)).collect::<Vec<_>>();
        Flat::of((0..90).map(array)).slice(3, 80)
    }

    fn of_every_kind(step: usize) -> [Flat; 7] {
        [
            arrays(step, |number| number as i8),
            arrays(step, |number| number as f64),
            arrays(step, |number| number % 3 == 0),
            arrays(step, |number| "long".repeat(number % 5)),
            arrays(step, |number| (number % 4 > 0).then_some(number as i32)),
            arrays(step, |number| (number as i64, number.to_string())),
            arrays(step, |number| (number % 4 > 0).then(|| vec![number as i16; number % 3])),
        ]
    }

    fn texts(arrays: &Flat, row: usize) -> Vec<String> {
        arrays.range(row).map(|element| arrays.children()[0].display(element).to_string()).collect()
    }

    #[test]
    fn taken_arrays_keep_their_elements() {
        let rows: Vec<u32> = (0..200).map(|row| row * 37 % 80).collect();
        for arrays in of_every_kind(7) {
            let taken = arrays.take(&rows);
            assert!((0..).zip(&rows).all(|(place, row)| texts(&taken, place) == texts(&arrays, *row as usize)));
        }
    }

    #[test]
    fn aligned_arrays_end_in_nulls() {
        for pair in of_every_kind(7).iter().zip(&of_every_kind(12)).map(<[&Flat; 2]>::from) {
            for ((aligned, arrays), row) in
                Flat::aligned(&pair).iter().zip(pair).flat_map(|both| (0..80).map(move |row| (both, row)))
            {
                let mut expected = texts(arrays, row);
                expected.resize(pair[0].range(row).len().max(pair[1].range(row).len()), "NULL".into());
                assert_eq!(texts(aligned, row), expected);
            }
        }
    }

    #[test]
    fn filtered_arrays_keep_the_selected_elements() {
        for arrays in of_every_kind(7).map(|arrays| arrays.tightened()) {
            let len = arrays.children()[0].len();
            let filtered = arrays.filter_entries(&Selection::from_rows(len, (0..len).step_by(3)));
            for row in 0..arrays.len() {
                let kept = arrays.range(row).zip(texts(&arrays, row)).filter(|(entry, _)| entry % 3 == 0);
                assert_eq!(texts(&filtered, row), kept.map(|(_, text)| text).collect::<Vec<_>>());
            }
        }
    }
}
