//! The bytes behind the views that a builder makes: its own, and those it borrows from inputs.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ptr::with_exposed_provenance;
use std::sync::Arc;

use arrow_buffer::Buffer;
use hashbrown::HashMap;

use super::growth::{allowance, refuse};
use super::slices::{BLOCK, Span, find_sources, make_views, no_source};
use super::strings::{INLINE, is_long, make_view, view_from_start};
use super::{Flat, StringBuffers};

/// A full heap is closed, so that offsets stay within an `i32`, and is charged to the allowance.
const HEAP_LIMIT: usize = 1 << 28;

/// Set in the length of a view that has only its place so far. Loading bytes that were just stored
/// piece by piece stalls the CPU, so their views are completed at the end.
const PENDING: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct StringBuilder {
    /// Where new strings are written. It becomes buffer `heap_number`.
    pub heap: Vec<u8>,
    heap_number: u32,
    /// The bytes that further heaps may take, if that is limited.
    pub allowance: Option<usize>,
    /// The buffers after the first, which is the first heap.
    later: Vec<Buffer>,
    first: Option<Buffer>,
    /// The number of the first buffer of each adopted list, by the list's address.
    adopted: HashMap<usize, (u32, Arc<StringBuffers>)>,
    last_adopted: (usize, u32),
    /// Inputs that a returned string may point into, until one does.
    lenders: Vec<Arc<StringBuffers>>,
    /// The lenders' buffers, by address.
    spans: Vec<Span>,
    /// The span that the last long string was in, and that of `lent_views`.
    near: [Span; 2],
    /// An input's views, in which its short strings lie.
    lent_views: Buffer,
    has_pending: bool,
}

impl StringBuilder {
    /// As [`Builder::for_results`](super::Builder::for_results).
    pub fn for_results(inputs: &[&Flat]) -> Self {
        let mut strings = Self { allowance: Some(allowance(inputs)), ..Self::default() };
        inputs.iter().for_each(|input| strings.borrow_from(input));
        strings
    }

    pub fn borrow_from(&mut self, input: &Flat) {
        if input.kind().is_string() && input.parts().values.len() > self.lent_views.len() {
            self.lent_views = input.parts().values.clone();
            let start = self.lent_views.as_ptr().expose_provenance();
            self.near[1] = Span { start, len: self.lent_views.len(), number: 0 };
        }
        self.lenders.extend(input.parts().strings.clone());
        input.children().iter().for_each(|child| self.borrow_from(child));
    }

    /// Takes on another vector's buffers, and returns the number that the first of them gets.
    #[inline]
    pub fn adopt(&mut self, source: &Arc<StringBuffers>) -> u32 {
        let address = Arc::as_ptr(source).addr();
        if self.last_adopted.0 != address {
            self.last_adopted = (address, self.adopt_another(source));
        }
        self.last_adopted.1
    }

    fn adopt_another(&mut self, source: &Arc<StringBuffers>) -> u32 {
        let adopt = || {
            let number = self.later.len() as u32 + 1;
            self.later.extend(source.buffers().iter().cloned());
            (number, source.clone())
        };
        self.adopted.entry(Arc::as_ptr(source).addr()).or_insert_with(adopt).0
    }

    /// The pending view of what was written to the heap from `start` on.
    #[inline(always)]
    pub fn written_since(&mut self, start: usize) -> u128 {
        let len = (self.heap.len() - start) as u32 | PENDING;
        let view = u128::from(len) | u128::from(u64::from(self.heap_number) | (start as u64) << 32) << 64;
        self.has_pending = true;
        if self.heap.len() > HEAP_LIMIT {
            self.open_another_heap();
        }
        view
    }

    #[inline(always)]
    pub fn copied(&mut self, bytes: &[u8]) -> u128 {
        if bytes.len() <= INLINE {
            return make_view(bytes, 0, 0);
        }
        let view = make_view(bytes, self.heap_number, self.heap.len() as u32);
        append(&mut self.heap, bytes);
        if self.heap.len() > HEAP_LIMIT {
            self.open_another_heap();
        }
        view
    }

    /// A view of `bytes` where they lie, if that is in an input; otherwise of a copy.
    #[inline(always)]
    pub fn borrowed(&mut self, bytes: &[u8]) -> u128 {
        let (address, padded_len, [span, views]) = (bytes.as_ptr().addr(), bytes.len().max(INLINE), self.near);
        let (offset, number, offset_in_views) =
            (address.wrapping_sub(span.start), span.number, address.wrapping_sub(views.start));
        // Short and long strings mix at random, so there is one test, of whichever buffer it is.
        let is_in_views = offset_in_views < select_unpredictable(padded_len == INLINE, views.len, 0);
        let first_byte = select_unpredictable(is_in_views, offset_in_views, offset);
        let len = select_unpredictable(is_in_views, views.len, span.len);
        if first_byte.saturating_add(padded_len) > len {
            return self.borrowed_elsewhere(bytes);
        }
        // SAFETY: 12 bytes from the address on lie in a buffer that this holds, and whose address it exposed.
        let first = unsafe { &*with_exposed_provenance(address) };
        view_from_start(first, bytes.len(), number, offset as u32)
    }

    /// Does what [`Self::borrowed`] does for each slot, which holds a length and an address.
    ///
    /// # Safety
    /// Each is a slice that is alive and whose address was exposed, or has no length.
    pub unsafe fn slices_to_views(&mut self, slots: &mut [[u64; 2]]) {
        let (blocks, rest) = slots.as_chunks_mut::<BLOCK>();
        if !blocks.is_empty() {
            self.list_spans();
        }
        for block in blocks {
            let mut sources = [0; BLOCK];
            let missed = (!find_sources(block, self.near, &mut sources)).then_some(*block);
            // SAFETY: a source is the constant, or has 12 bytes in a buffer that this holds.
            unsafe { make_views(block, &sources, self.near[0]) };
            for (row, slice) in missed.iter().flatten().enumerate().filter(|(row, _)| sources[*row] == no_source()) {
                // SAFETY: as the caller promised.
                block[row] = unsafe { self.slice_to_view(*slice) };
            }
        }
        // SAFETY: as the caller promised.
        rest.iter_mut().for_each(|slot| *slot = unsafe { self.slice_to_view(*slot) });
    }

    /// # Safety
    /// As for [`Self::slices_to_views`].
    unsafe fn slice_to_view(&mut self, [len, address]: [u64; 2]) -> [u64; 2] {
        if len == 0 {
            return [0; 2];
        }
        // SAFETY: as the caller promised.
        let bytes = unsafe { std::slice::from_raw_parts(with_exposed_provenance(address as usize), len as usize) };
        bytemuck::cast(self.borrowed(bytes))
    }

    /// Takes on the lenders' buffers, and guesses that strings lie in the largest.
    fn list_spans(&mut self) {
        if !self.lenders.is_empty() {
            for lender in std::mem::take(&mut self.lenders) {
                let numbered = lender.buffers().iter().zip(self.adopt(&lender)..);
                let spans = numbered.map(|(buffer, number)| Span {
                    start: buffer.as_ptr().expose_provenance(),
                    len: buffer.len(),
                    number,
                });
                self.spans.extend(spans.filter(|span| span.len > 0 && span.len <= i32::MAX as usize));
            }
            self.spans.sort_unstable_by_key(|span| (span.start, span.len));
            self.near[0] = self.spans.iter().copied().max_by_key(|span| span.len).unwrap_or_default();
        }
    }

    #[inline(never)]
    fn borrowed_elsewhere(&mut self, bytes: &[u8]) -> u128 {
        self.list_spans();
        let address = bytes.as_ptr().addr();
        let before = &self.spans[..self.spans.partition_point(|span| span.start <= address)];
        match before.last().filter(|span| address + bytes.len() <= span.start + span.len) {
            Some(span) => {
                self.near[0] = *span;
                make_view(bytes, span.number, (address - span.start) as u32)
            }
            None => self.copied(bytes),
        }
    }

    #[cold]
    fn open_another_heap(&mut self) {
        assert!(self.heap.len() <= i32::MAX as usize - INLINE, "a string is limited to 1 GiB");
        self.allowance = self.allowance.map(|left| left.checked_sub(self.heap.len()).unwrap_or_else(|| refuse()));
        self.close_heap();
        self.later.push(Buffer::default());
        self.heap_number = self.later.len() as u32;
    }

    fn close_heap(&mut self) {
        if self.has_pending {
            self.heap.extend([0; INLINE]);
        }
        let heap = Buffer::from_vec(std::mem::take(&mut self.heap));
        match self.heap_number.checked_sub(1) {
            None => self.first = Some(heap),
            Some(index) => self.later[index as usize] = heap,
        }
    }

    pub fn memory_size(&self) -> usize {
        self.heap.capacity() + self.first.iter().chain(&self.later).map(Buffer::len).sum::<usize>()
    }

    /// Completes the pending ones among `views`, and gives the buffers that they point into.
    pub fn finish(mut self, views: &mut [u128]) -> Arc<StringBuffers> {
        self.close_heap();
        let buffers: Arc<[Buffer]> = self.first.into_iter().chain(self.later).collect();
        if self.has_pending {
            let (mut heap, mut heap_number) = (&[][..], u32::MAX);
            for view in views.iter_mut().filter(|view| **view as u32 & PENDING != 0) {
                let (len, number, offset) = (*view as u32 & !PENDING, (*view >> 64) as u32, (*view >> 96) as u32);
                if number != heap_number {
                    std::hint::cold_path();
                    (heap, heap_number) = (&buffers[number as usize], number);
                }
                let first =
                    heap[offset as usize..offset as usize + INLINE].try_into().expect("the range has that length");
                *view = view_from_start(first, len as usize, number, offset);
            }
        }
        let is_used = buffers.iter().any(|buffer| !buffer.is_empty()) && views.iter().copied().any(is_long);
        StringBuffers::new(if is_used { buffers } else { Arc::default() })
    }
}

/// `heap.extend_from_slice(bytes)`, with fewer branches on a short length than `memcpy` takes.
#[inline(always)]
pub(crate) fn append(heap: &mut Vec<u8>, bytes: &[u8]) {
    /// Four moves of `N` bytes that overlap, and so cover up to `4 * N`.
    #[inline(always)]
    unsafe fn copy<const N: usize>(bytes: &[u8], target: *mut u8) {
        let last = bytes.len().wrapping_sub(N);
        for at in [0, last.min(N), last.min(2 * N), last] {
            // SAFETY: the caller passes at least `N` bytes, and has room for them all.
            unsafe { target.add(at).copy_from_nonoverlapping(bytes.as_ptr().add(at), N) };
        }
    }
    let (start, len) = (heap.len(), bytes.len());
    heap.reserve(len + 16);
    // SAFETY: there is room for the bytes and for 16, and each arm writes the bytes last.
    unsafe {
        let target = heap.as_mut_ptr().add(start);
        match len {
            4..=64 => {
                let is_long = len >= 16;
                let source = select_unpredictable(is_long, bytes.as_ptr(), const { &[0u8; 16] }.as_ptr());
                copy::<16>(std::slice::from_raw_parts(source, len.max(16)), target);
                copy::<4>(bytes, target);
            }
            1..4 => copy::<1>(bytes, target),
            _ => target.copy_from_nonoverlapping(bytes.as_ptr(), len),
        }
        heap.set_len(start + len);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_slices_become_the_views_that_single_ones_do() {
        let inputs = [1, 2]
            .map(|step| Flat::of((0..300).map(|row| "abcdefghij".repeat(4)[row % 9..][..row * step % 30].to_owned())));
        let slice = |row: usize| match inputs[row / 200 % 2].bytes(row % 300) {
            _ if row.is_multiple_of(97) => &b"a constant that lies in no input"[..row % 30],
            bytes => &bytes[(row % 4).min(bytes.len())..],
        };
        let mut builder = StringBuilder::default();
        inputs.iter().for_each(|input| builder.borrow_from(input));
        let slot = |bytes: &[u8]| [bytes.len() as u64, bytes.as_ptr().expose_provenance() as u64];
        let mut slots: Vec<_> = (0..700).map(|row| slot(slice(row))).collect();
        // SAFETY: the inputs are alive.
        unsafe { builder.slices_to_views(&mut slots) };
        let buffers = builder.finish(&mut slots.iter().map(|slot| bytemuck::cast(*slot)).collect::<Vec<_>>());
        for (row, view) in slots.into_iter().map(bytemuck::cast::<_, u128>).enumerate() {
            let (buffer, offset) = ((view >> 64) as u32, (view >> 96) as u32);
            assert_eq!(view, arrow_array::builder::make_view(slice(row), buffer, offset));
            assert!(!is_long(view) || buffers.buffers()[buffer as usize][offset as usize..].starts_with(slice(row)));
        }
    }

    #[test]
    fn appending_copies_every_length() {
        let (bytes, mut heap, mut expected) = (Vec::from_iter(1..=100), Vec::new(), Vec::new());
        for len in 0..bytes.len() {
            super::append(&mut heap, &bytes[..len]);
            expected.extend_from_slice(&bytes[..len]);
        }
        assert_eq!(heap, expected);
    }
}
