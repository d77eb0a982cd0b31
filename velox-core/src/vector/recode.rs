//! Replacing the characters of text, whole buffers at a time.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use arrow_buffer::{BooleanBuffer, Buffer, MutableBuffer};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64, u32x16};

use super::cpu::{CpuTier, READ_AHEAD, prefetch};
use super::marks::pad;
use super::strings::{INLINE, is_long};
use super::{Flat, Parts, StringBuffers, bits};
use crate::types::Type;

const LETTERS: u8 = 26;

/// Mapping this many ASCII bytes that no row has takes about as long as finding out that none has them.
const UNUSED_PER_ROW: usize = 48;

impl Flat {
    /// The same text with the 26 ASCII characters from `old` on replaced by those from `new` on, and each
    /// character outside ASCII passed through `other`. `None` if one would change its length in bytes.
    pub fn map_characters(&self, letters: [u8; 2], other: fn(char) -> char) -> Option<Flat> {
        assert!(*self.ty() == Type::Varchar && letters.iter().all(|first| (1..=128 - LETTERS).contains(first)));
        let text = self.compact_beyond(UNUSED_PER_ROW);
        let (old_views, old_buffers) = (text.values::<u128>(), text.string_buffers());
        let mut buffers: Vec<_> = old_buffers.iter().map(|buffer| map_letters(buffer, letters)).collect();
        let mut views = map_letters_in_views(old_views, letters);
        if !text.is_ascii() {
            let mut others = Replacements::new(other);
            for (old, new) in old_buffers.iter().zip(&mut buffers) {
                others.apply(old, new)?;
            }
            others.apply(&short_text(old_views), &mut views)?;
            renew_prefixes(views.typed_data_mut(), &buffers);
        }
        let strings = Some(StringBuffers::new(buffers.into_iter().map(Buffer::from).collect()));
        // SAFETY: the views keep their places, and each character was replaced whole by one as long.
        Some(
            unsafe { Flat::from_parts(Parts { values: views.into(), strings, ..text.parts().clone() }) }
                .inheriting(&text),
        )
    }
}

#[inline(always)]
fn map_blocks<S: Simd>(simd: S, bytes: &[u8], map: impl Fn(u8x64<S>) -> u8x64<S>) -> MutableBuffer {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut out = MutableBuffer::with_capacity(bytes.len() + 64);
    let slots = out.as_mut_ptr().cast::<[u8; 64]>();
    // SAFETY: there is room for a block past the whole ones, and all of them are written.
    unsafe {
        for (number, block) in blocks.iter().enumerate() {
            prefetch(block.as_ptr().addr() + READ_AHEAD);
            slots.add(number).write(map(u8x64::load_array_ref(simd, block)).to_array());
        }
        slots.add(blocks.len()).write(map(u8x64::load_array(simd, pad(rest))).to_array());
        out.set_len(bytes.len());
    }
    out
}

#[inline(always)]
fn shifted<S: Simd>(bytes: u8x64<S>, [old, new]: [u8; 2]) -> u8x64<S> {
    (bytes - old).simd_lt(LETTERS).select(bytes + new.wrapping_sub(old), bytes)
}

/// Of four views, the words of `then` where the length is below that word's limit, and else those of `otherwise`.
#[inline(always)]
fn by_length<S: Simd>(simd: S, views: u8x64<S>, limits: [u32; 4], then: u8x64<S>, otherwise: u8x64<S>) -> u8x64<S> {
    const FIRST_WORD: [u8; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
    let lengths = views.swizzle_dyn_within_blocks(u8x64::block_splat(FIRST_WORD.simd_into(simd)));
    let is_below = u32x16::from_bytes(lengths).simd_lt(u32x16::block_splat(limits.simd_into(simd)));
    is_below.select(u32x16::from_bytes(then), u32x16::from_bytes(otherwise)).to_bytes()
}

/// The limit of a word that holds text only in a short string's view.
const IF_SHORT: u32 = INLINE as u32 + 1;

fn map_letters(bytes: &[u8], letters: [u8; 2]) -> MutableBuffer {
    dispatch!(CpuTier::best().simd(), simd => map_blocks(simd, bytes, #[inline(always)] |bytes| shifted(bytes, letters)))
}

fn map_letters_in_views(views: &[u128], letters: [u8; 2]) -> MutableBuffer {
    dispatch!(CpuTier::best().simd(), simd => map_blocks(
        simd,
        bytemuck::cast_slice(views),
        #[inline(always)]
        |views| by_length(simd, views, [0, u32::MAX, IF_SHORT, IF_SHORT], shifted(views, letters), views),
    ))
}

/// The views with zeros in place of all but the short strings.
fn short_text(views: &[u128]) -> MutableBuffer {
    dispatch!(CpuTier::best().simd(), simd => map_blocks(
        simd,
        bytemuck::cast_slice(views),
        #[inline(always)]
        |views| by_length(simd, views, [0, IF_SHORT, IF_SHORT, IF_SHORT], views, u8x64::splat(simd, 0)),
    ))
}

/// The prefix of a long string can end inside a character, so it is copied from the string.
fn renew_prefixes(views: &mut [u128], buffers: &[MutableBuffer]) {
    let starts: Vec<_> = buffers.iter().map(|buffer| buffer.as_ptr()).chain([std::ptr::null()]).collect();
    for [len, prefix, buffer, offset] in bytemuck::cast_slice_mut::<u128, [u32; 4]>(views) {
        let is_long = is_long((*len).into());
        let string = starts[select_unpredictable(is_long, *buffer as usize, 0)].wrapping_add(*offset as usize);
        // SAFETY: a long string lies in the buffer that its view names, and has more than four bytes.
        *prefix = unsafe { select_unpredictable(is_long, string.cast(), &raw const *prefix).read_unaligned() };
    }
}

/// The bytes that start a character outside ASCII.
fn leads(bytes: &[u8]) -> BooleanBuffer {
    let ((blocks, rest), mut words) = (bytes.as_chunks::<64>(), vec![0u64; bytes.len() / 64 + 1]);
    dispatch!(CpuTier::best().simd(), simd => {
        for (word, block) in words.iter_mut().zip(blocks.iter().chain([&pad(rest)])) {
            *word = u8x64::load_array_ref(simd, block).simd_ge(0xc2).to_bitmask().to_le();
        }
    });
    BooleanBuffer::new(words.into(), 0, bytes.len())
}

/// Looking a character up is slow, and text repeats few of them. So this remembers their UTF-8, as words.
struct Replacements {
    map: fn(char) -> char,
    /// By the low 12 bits of a character, which differ within an alphabet.
    recent: Vec<[u32; 2]>,
    starts: Vec<u32>,
}

impl Replacements {
    const ENTRIES: usize = 1 << 12;

    fn new(map: fn(char) -> char) -> Self {
        Self { map, recent: vec![[0; 2]; Self::ENTRIES], starts: Vec::new() }
    }

    /// Writes the replacement of each character of `old` outside ASCII to its place in `new`. The bytes
    /// between strings may be anything; what looks like a character there is mapped too, which no string sees.
    fn apply(&mut self, old: &[u8], new: &mut [u8]) -> Option<()> {
        const PIECE: usize = 8192;
        /// By the high half of a character's first byte, its length and the bits that it has in a word.
        const SHAPES: [(usize, u32); 4] = [(2, 0xffff), (2, 0xffff), (3, 0xff_ffff), (4, u32::MAX)];
        let recent = &mut self.recent[..Self::ENTRIES];
        for first in (0..old.len()).step_by(PIECE) {
            let (old, new) = (&old[first..], &mut new[first..]);
            let leads = leads(&old[..old.len().min(PIECE)]);
            bits::set_positions(&leads, leads.count_set_bits(), &mut self.starts);
            for start in self.starts.iter().map(|start| *start as usize) {
                let word =
                    u32::from_le_bytes(old[start..].first_chunk().copied().unwrap_or_else(|| pad(&old[start..])));
                let (len, mask) = SHAPES[word as usize >> 4 & 3];
                let last_two = word as usize >> (8 * (len - 2));
                let entry = &mut recent[(last_two & 0x3f) << 6 | last_two >> 8 & 0x3f];
                if entry[0] != word & mask {
                    let Some(replacement) = replacement(word & mask, len, self.map)? else { continue };
                    *entry = [word & mask, replacement];
                }
                // Two stores that overlap cover any length.
                let place = &mut new[start..start + len];
                place[..2].copy_from_slice(&(entry[1] as u16).to_le_bytes());
                place[len - 2..].copy_from_slice(&((entry[1] >> (8 * (len - 2))) as u16).to_le_bytes());
            }
        }
        Some(())
    }
}

/// What replaces the first `len` bytes of a word, if they are a character. `None` if that has another length.
#[cold]
fn replacement(word: u32, len: usize, map: fn(char) -> char) -> Option<Option<u32>> {
    let character = str::from_utf8(&word.to_le_bytes()[..len]).ok().and_then(|text| text.chars().next());
    let Some(character) = character else { return Some(None) };
    let mut bytes = [0; 4];
    (map(character).encode_utf8(&mut bytes).len() == len).then_some(Some(u32::from_le_bytes(bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upper(character: char) -> char {
        character.to_uppercase().next().unwrap_or(character)
    }

    #[test]
    fn views_and_buffers_agree_with_single_strings() {
        for source in ["plain `ascii{ text, az@ AZ[ ", "éa ñ привет ａｚ 東京 𐐨x😀 abcé"] {
            let characters = || source.chars().cycle();
            let texts: Vec<String> =
                (0..900).map(|row| characters().skip(row % 31).take(row % 130).collect()).collect();
            let mapped = Flat::of(texts.clone()).map_characters(*b"aA", upper).unwrap();
            let expected = Flat::of(texts.iter().map(|text| text.chars().map(upper).collect::<String>()));
            for row in 0..texts.len() {
                assert_eq!(mapped.bytes(row), expected.bytes(row));
                assert_eq!(mapped.values::<u128>()[row] as u64, expected.values::<u128>()[row] as u64);
            }
        }
    }

    #[test]
    fn a_character_cannot_change_its_length() {
        assert!(Flat::of(["dotless ı"]).map_characters(*b"aA", upper).is_none());
    }

    #[test]
    fn bytes_that_are_no_character_stay() {
        let (old, mut new) = (b"\xe2ab\xc3\xa9\xff\xf0\x9f", *b"\xe2AB\xc3\xa9\xff\xf0\x9f");
        Replacements::new(upper).apply(old, &mut new).unwrap();
        assert_eq!(&new, b"\xe2AB\xc3\x89\xff\xf0\x9f");
    }
}
