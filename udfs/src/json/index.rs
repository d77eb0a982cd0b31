//! Finds the quotes and brackets of a JSON text, 64 bytes at a time, with a bit for each byte.

use std::hint::cold_path;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x32, u8x64};
use velox_core::vector::cpu::CpuTier;

use super::cursor::Cursor;

/// The bytes that are compared at once.
const HALF: usize = 32;

/// The marks of 64 bytes.
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// Those that are not escaped.
    pub quotes: u64,
    /// Those in strings too.
    pub brackets: u64,
}

/// Scratch space for the marks of one text.
pub struct Index {
    pub(super) level: Level,
    blocks: Vec<Block>,
    /// Where the elements of a list start.
    pub(super) starts: Vec<u64>,
    /// A copy of a text that is too short to load.
    pub(super) padded: [u8; HALF],
}

impl Default for Index {
    fn default() -> Self {
        Self { level: CpuTier::best().simd(), blocks: Vec::new(), starts: Vec::new(), padded: [0; HALF] }
    }
}

impl Index {
    /// A cursor at the text's value. There is none if the text is blank, if a string is left open or holds a
    /// control character, or if the last token does not close the first. Other faults are found only if they are met.
    pub fn open<'t>(&mut self, text: &'t str) -> Option<Cursor<'t, '_>> {
        self.first_token(text).filter(Cursor::is_closed)
    }

    /// As [`Self::open`], whatever the last token is.
    #[inline(never)]
    pub fn first_token<'t>(&mut self, text: &'t str) -> Option<Cursor<'t, '_>> {
        self.walk(text, Some)
    }

    /// Gives the first token to `walk`, which is compiled for each instruction set. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn walk<'t, 'i, R>(&'i mut self, text: &'t str, walk: impl FnOnce(Cursor<'t, 'i>) -> Option<R>) -> Option<R> {
        let Self { level, blocks, padded, .. } = self;
        dispatch!(*level, simd => {
            let bytes = loadable(text, padded);
            let count = bytes.len().div_ceil(64);
            if blocks.len() < count {
                cold_path();
                blocks.resize(count, Block::default());
            }
            let blocks = blocks.get_mut(..count)?;
            let has_escapes = mark_blocks(simd, bytes, blocks)?;
            walk(Cursor::new(text, blocks, has_escapes)?)
        })
    }
}

/// The text, or a copy with spaces after it if it is too short for a [`Window`].
#[inline(always)]
pub fn loadable<'a>(text: &'a str, padded: &'a mut [u8; HALF]) -> &'a [u8] {
    if text.len() >= HALF {
        return text.as_bytes();
    }
    *padded = [b' '; HALF];
    padded[..text.len()].copy_from_slice(text.as_bytes());
    padded
}

/// For each bit, whether an odd number are set up to and with it.
#[inline(always)]
pub fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |parity, shift| parity ^ parity << shift)
}

/// 64 bytes of a text, in halves. A half that would pass the end is loaded earlier, and its marks are shifted back.
#[derive(Clone, Copy)]
pub struct Window<S: Simd> {
    pub bytes: u8x64<S>,
    shifts: [usize; 2],
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn at(simd: S, text: &[u8], start: usize) -> Option<Self> {
        let last = text.len().checked_sub(HALF)?;
        let (low, high) = (start.min(last), (start + HALF).min(last));
        let halves = (text.get(low..low + HALF)?, text.get(high..high + HALF)?);
        let bytes = u8x32::from_slice(simd, halves.0).combine(u8x32::from_slice(simd, halves.1));
        Some(Self { bytes, shifts: [start - low, start + HALF - high] })
    }

    /// A bit for each byte that passed a test.
    #[inline(always)]
    pub fn marks(self, passed: mask8x64<S>) -> u64 {
        let bits = passed.to_bitmask();
        u64::from(bits as u32) >> self.shifts[0] | (bits >> HALF >> self.shifts[1]) << HALF
    }
}

/// Tells whether there is a backslash.
#[inline(always)]
fn mark_blocks<S: Simd>(simd: S, text: &[u8], blocks: &mut [Block]) -> Option<bool> {
    let (mut quote_count, mut escaping, mut has_escapes) = (0_u32, 0, false);
    for (number, block) in blocks.iter_mut().enumerate() {
        let window = Window::at(simd, text, number * 64)?;
        let bytes = window.bytes;
        let mut quotes = window.marks(bytes.simd_eq(b'"'));
        if (bytes.simd_eq(b'\\') | bytes.simd_lt(b' ')).to_bitmask() | escaping != 0 {
            cold_path();
            let backslashes = window.marks(bytes.simd_eq(b'\\'));
            has_escapes |= backslashes != 0;
            quotes &= !escaped(backslashes, &mut escaping);
            let strings = running_parity(quotes ^ u64::from(quote_count % 2));
            (strings & window.marks(bytes.simd_lt(b' ')) == 0).then_some(())?;
        }
        quote_count = quote_count.wrapping_add(quotes.count_ones());
        // A square bracket differs from its curly one only in this bit.
        let curly = bytes | 0x20;
        *block = Block { quotes, brackets: window.marks(curly.simd_eq(b'{') | curly.simd_eq(b'}')) };
    }
    quote_count.is_multiple_of(2).then_some(has_escapes)
}

/// The bytes that a backslash escapes. `carry` tells whether the first byte of a block is one.
#[inline]
fn escaped(backslashes: u64, carry: &mut u64) -> u64 {
    let mut escaped = std::mem::take(carry);
    let mut rest = backslashes & !escaped;
    while rest != 0 {
        let first = rest & rest.wrapping_neg();
        escaped |= first << 1;
        *carry = first >> 63;
        rest &= !(first | first << 1);
    }
    escaped
}
