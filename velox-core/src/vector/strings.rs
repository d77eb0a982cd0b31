//! Arrow's string views: 16 bytes that hold a short string or point into a buffer.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use arrow_buffer::Buffer;

use super::cpu::prefetch;
use super::{Builder, Flat};
use crate::types::TypeKind;

/// The longest string that a view holds itself.
pub(super) const INLINE: usize = 12;

/// The bytes that long strings point into, shared by a vector and its slices.
#[derive(Debug)]
pub(crate) struct StringBuffers {
    buffers: Arc<[Buffer]>,
    /// Each buffer's address. Never empty, so that entry 0 can be loaded without a branch.
    starts: Box<[*const u8]>,
    ascii: OnceLock<bool>,
}

// SAFETY: the pointers lead only into the immutable buffers beside them.
unsafe impl Send for StringBuffers {}
// SAFETY: as above.
unsafe impl Sync for StringBuffers {}

impl StringBuffers {
    pub(crate) fn new(buffers: Arc<[Buffer]>) -> Arc<Self> {
        let starts = buffers.iter().map(Buffer::as_ptr).chain([std::ptr::null()]).collect();
        Arc::new(Self { buffers, starts, ascii: OnceLock::new() })
    }

    pub(crate) fn buffers(&self) -> &Arc<[Buffer]> {
        &self.buffers
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.buffers.iter().map(Buffer::len).sum()
    }

    /// Whether every byte is ASCII, unless finding out would read more than `budget` bytes.
    pub(super) fn is_ascii_within(&self, budget: usize) -> Option<bool> {
        let check = || self.buffers.iter().all(|buffer| buffer.is_ascii());
        (self.ascii.get().is_some() || self.byte_count() <= budget).then(|| *self.ascii.get_or_init(check))
    }

    /// Whether the long ones of `views` lie in a stretch of at most `budget` bytes that are all ASCII.
    pub(super) fn is_ascii_around(&self, views: &[u128], budget: usize) -> bool {
        // A buffer's number, then an offset that has room for a length to be added.
        let place = |view: u128| u64::from((view >> 64) as u32) << 33 | (view >> 96) as u64;
        let (first, last) = views.iter().fold((u64::MAX, 0), |(first, last), view| {
            let ends = (place(*view), place(*view) + u64::from(*view as u32));
            let (start, end) = select_unpredictable(is_long(*view), ends, (u64::MAX, 0));
            (first.min(start), last.max(end))
        });
        let pieces = (first >> 33..=last >> 33).map(|number| {
            let (buffer, base) = (&self.buffers[number as usize], number << 33);
            &buffer[first.saturating_sub(base) as usize..buffer.len().min((last - base) as usize)]
        });
        pieces.clone().map(<[u8]>::len).sum::<usize>() <= budget && pieces.into_iter().all(<[u8]>::is_ascii)
    }
}

/// Reads the strings of one vector.
#[derive(Clone, Copy)]
pub struct StringReader<'a> {
    views: *const u128,
    starts: *const *const u8,
    vector: PhantomData<&'a [u8]>,
}

impl<'a> StringReader<'a> {
    #[inline(always)]
    pub(super) fn new(views: &'a Buffer, buffers: Option<&'a StringBuffers>) -> Self {
        Self {
            views: views.as_ptr().cast(),
            starts: buffers.map_or(std::ptr::null(), |buffers| buffers.starts.as_ptr()),
            vector: PhantomData,
        }
    }

    /// # Safety
    /// The vector holds strings, and `row` is one of its rows.
    #[inline(always)]
    pub(crate) unsafe fn get(self, row: usize) -> &'a [u8] {
        // SAFETY: the view of a valid row is inline or lies within the buffer that it names.
        unsafe {
            let view = self.views.add(row).cast::<u32>();
            let len = *view as usize;
            // Short and long strings mix at random, so a branch here would often be mispredicted.
            let is_inline = len <= INLINE;
            let buffer = select_unpredictable(is_inline, 0, *view.add(2) as usize);
            let outside = (*self.starts.add(buffer)).wrapping_add(*view.add(3) as usize);
            std::slice::from_raw_parts(select_unpredictable(is_inline, view.add(1).cast(), outside), len)
        }
    }
}

/// The view of `bytes`, which lie at `offset` in buffer number `buffer` if they are too long to inline.
#[inline(always)]
pub(super) fn make_view(bytes: &[u8], buffer: u32, offset: u32) -> u128 {
    let len = bytes.len();
    if len < 4 {
        let byte = |at: usize| u128::from(bytes.get(at).copied().unwrap_or(0)) << (32 + 8 * at);
        return len as u128 | byte(0) | byte(1) | byte(2);
    }
    // SAFETY: each offset below is at most `len - 4`.
    let load = |at: usize| u64::from(u32::from_le(unsafe { bytes.as_ptr().add(at).cast::<u32>().read_unaligned() }));
    // Two overlapping loads cover bytes 4 to 12 at any length, without a branch or a read past the end.
    let last = len.min(INLINE) - 4;
    let middle = last.min(4);
    let half_shift = 4 * (8 - last);
    let tail = load(middle) >> (8 * (4 - middle)) | load(last) << 32 >> half_shift >> half_shift;
    let rest = select_unpredictable(len <= INLINE, tail, u64::from(buffer) | u64::from(offset) << 32);
    u128::from(len as u64 | load(0) << 32) | u128::from(rest) << 64
}

/// As [`make_view`] for a string of `len` bytes, from the 12 bytes at its start, whatever follows it.
#[inline(always)]
pub(super) fn view_from_start(start: &[u8; INLINE], len: usize, buffer: u32, offset: u32) -> u128 {
    /// By length, the bits of the two halves of a view that hold text.
    const TEXT: [[u64; 2]; INLINE + 2] = {
        let (mut masks, mut len) = ([[u64::MAX << 32, 0]; INLINE + 2], 0);
        while len <= INLINE {
            let mask = ((1u128 << (8 * len)) - 1) << 32;
            masks[len] = [mask as u64, (mask >> 64) as u64];
            len += 1;
        }
        masks
    };
    let [a, b, c, d, tail @ ..] = *start;
    let [low, high] = TEXT[len.min(INLINE + 1)];
    let place = select_unpredictable(len <= INLINE, 0, u64::from(buffer) | u64::from(offset) << 32);
    let head = u64::from(u32::from_le_bytes([a, b, c, d])) << 32 & low | len as u64;
    u128::from(head) | u128::from(u64::from_le_bytes(tail) & high | place) << 64
}

/// Whether a view points into a buffer.
#[inline(always)]
pub(super) fn is_long(view: u128) -> bool {
    view as u32 as usize > INLINE
}

/// The same view, for a list of buffers that has `shift` more in front.
#[inline(always)]
pub(super) fn shift_buffer(view: u128, shift: u32) -> u128 {
    let shift = select_unpredictable(is_long(view), shift, 0);
    view.wrapping_add(u128::from(shift) << 64)
}

impl Flat {
    /// One string of a vector that is stored as VARCHAR.
    #[inline]
    pub(crate) fn text(&self, row: usize) -> &str {
        assert_eq!(self.kind(), TypeKind::Varchar);
        // SAFETY: every view of such a vector is of UTF-8.
        unsafe { str::from_utf8_unchecked(self.bytes(row)) }
    }

    /// Asks for the first bytes of the long strings in these rows.
    pub(crate) fn prefetch_strings(&self, rows: &[u32]) {
        let Some(StringBuffers { starts, .. }) = self.parts().strings.as_deref() else { return };
        let views: &[[u32; 4]] = bytemuck::cast_slice(self.values::<u128>());
        for row in rows {
            // A short string gives some other address, which does no harm.
            let [_, _, buffer, offset] = views[*row as usize];
            prefetch(starts[(buffer as usize).min(starts.len() - 1)].addr().wrapping_add(offset as usize));
        }
    }
}

impl Builder {
    /// Appends text, without a copy if it lies in an input.
    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) {
        assert!(self.kind().is_string());
        // SAFETY: this builds strings, and the bytes are UTF-8.
        unsafe { self.push_borrowed(text.as_bytes()) }
    }

    /// Appends a VARBINARY value.
    #[inline]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        assert_eq!(self.kind(), TypeKind::Varbinary);
        // SAFETY: any bytes are valid here.
        unsafe { self.push_copied(bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::Flat;

    #[test]
    fn a_slice_of_a_long_column_is_ascii_only_if_its_rows_are() {
        let text = |row: usize| match row % 100 {
            40 => "é".into(),
            70 => format!("{}é", "x".repeat(20)),
            80 => format!("é{}", "x".repeat(20)),
            _ => "x".repeat(row % 30),
        };
        let halves = [0..200, 200..400].map(|rows| Flat::of(rows.map(text)));
        for (start, len) in (150..300).flat_map(|start| [(start, 1), (start, 2), (start, 9)]) {
            let slice = Flat::concat(halves[0].ty(), &halves).slice(start, len);
            assert_eq!(slice.is_ascii(), (start..start + len).all(|row| text(row).is_ascii()), "{start} {len}");
        }
    }

    #[test]
    fn views_are_the_ones_that_arrow_makes() {
        let text = b"abcdefghijklmnopqrstuvwxyz";
        for len in 0..text.len() {
            let expected = arrow_array::builder::make_view(&text[..len], 3, 7);
            assert_eq!(super::make_view(&text[..len], 3, 7), expected);
            assert_eq!(super::view_from_start(text.first_chunk().unwrap(), len, 3, 7), expected);
        }
    }
}
