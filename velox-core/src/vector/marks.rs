//! Searching all the strings of a vector at once, since a search in one short string is mostly set-up.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use arrow_buffer::Buffer;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask8x64, u8x64};
use memchr::memmem::Finder;

use super::cpu::{CpuTier, READ_AHEAD, prefetch};
use super::strings::INLINE;
use super::{Flat, bits};

/// The most bytes that a test looks at for one mark.
const REACH: usize = 8;

/// The bytes that the marks of 64 depend on.
type Window = [u8; 64 + REACH];

/// Reading this many bytes that no row has takes about as long as copying one row.
const UNUSED_PER_ROW: usize = 256;

impl Flat {
    /// For each string, the number of its bytes that are not in the range.
    pub fn count_bytes_outside(&self, range: RangeInclusive<u8>) -> Vec<i64> {
        if !range.start().is_ascii() && self.is_ascii() {
            return lengths(bytemuck::cast_slice(self.values::<u128>()));
        }
        let (text, mut counts) = (self.compact_beyond(UNUSED_PER_ROW), vec![0; self.len()]);
        let (first, span) = (*range.start(), range.end() - range.start());
        let marks = Marks::new(&text, &|bytes, words| {
            dispatch!(CpuTier::best().simd(), simd => mark(bytes, words, #[inline(always)] move |window| {
                (load(simd, window, 0) - first).simd_gt(span)
            }))
        });
        marks.count(&text, 0, &mut counts, i64::from);
        counts
    }

    /// Which strings contain the needle, which is not empty.
    pub fn contains_bytes(&self, needle: &Finder<'_>) -> Flat {
        let (text, mut found) = (self.compact_beyond(UNUSED_PER_ROW), vec![0; self.len()]);
        let bytes = needle.needle();
        // A shorter needle tests its last byte again, so that every needle takes the same code.
        let places: [usize; REACH] = std::array::from_fn(|place| place.min(bytes.len() - 1));
        let wanted = places.map(|place| bytes[place]);
        let marks = Marks::new(&text, &|bytes, words| {
            dispatch!(CpuTier::best().simd(), simd => mark(bytes, words, #[inline(always)] move |window| {
                let mut differences = u8x64::splat(simd, 0);
                for index in 0..REACH {
                    differences |= load(simd, window, places[index] % REACH) ^ wanted[index];
                }
                differences.simd_eq(0)
            }))
        });
        marks.count(&text, bytes.len() - 1, &mut found, |count| u8::from(count > 0));
        let mut found = bits::packed(&found);
        if bytes.len() > REACH {
            let mut confirmed = vec![0; text.len()];
            found.set_indices().for_each(|row| confirmed[row] = u8::from(needle.find(text.bytes(row)).is_some()));
            found = bits::packed(&confirmed);
        }
        Flat::from_bits(found, text.nulls().cloned())
    }
}

fn lengths(views: &[[u32; 4]]) -> Vec<i64> {
    let ((blocks, rest), mut lengths) = (views.as_chunks::<16>(), Vec::with_capacity(views.len()));
    CpuTier::best().run(
        &mut lengths,
        #[inline(always)]
        |lengths| {
            for block in blocks {
                block.iter().step_by(4).for_each(|view| prefetch(view.as_ptr().addr() + 2 * READ_AHEAD));
                lengths.extend_from_slice(&block.map(|[len, ..]| i64::from(len)));
            }
        },
    );
    lengths.extend(rest.iter().map(|[len, ..]| i64::from(*len)));
    lengths
}

#[inline(always)]
fn load<S: Simd>(simd: S, window: &Window, at: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &window[at..at + 64])
}

/// Fills each word with the marks of 64 bytes. The bytes go on for [`REACH`] past the last of them.
#[inline(always)]
fn mark<S: Simd>(bytes: &[u8], words: &mut [u64], test: impl Fn(&Window) -> mask8x64<S>) {
    for (number, word) in words.iter_mut().enumerate() {
        let window: &Window = bytes[number * 64..].first_chunk().expect("the end is padded");
        prefetch(window.as_ptr().addr() + READ_AHEAD);
        *word = test(window).to_bitmask().to_le();
    }
}

/// A bit for each byte of a vector's views, in which the short strings lie, and of its buffers.
struct Marks {
    /// A word for each 64 bytes, and one to spare after each haystack.
    words: Vec<u64>,
    /// The first bit of the views, and then of each buffer.
    starts: Vec<usize>,
}

impl Marks {
    fn new(text: &Flat, mark: &dyn Fn(&[u8], &mut [u64])) -> Self {
        let views = bytemuck::cast_slice(text.values::<u128>());
        let haystacks = || [views].into_iter().chain(text.string_buffers().iter().map(Buffer::as_slice));
        let word_count = |haystack: &[u8]| haystack.len() / 64 + 2;
        let (mut words, mut starts, mut first) = (vec![0; haystacks().map(word_count).sum()], Vec::new(), 0);
        for haystack in haystacks() {
            starts.push(first * 64);
            let inner = haystack.len().saturating_sub(REACH) / 64;
            let end = pad::<{ 128 + REACH }>(&haystack[inner * 64..]);
            let (inner_words, end_words) = words[first..][..inner + 2].split_at_mut(inner);
            mark(haystack, inner_words);
            mark(&end, end_words);
            first += word_count(haystack);
        }
        Self { words, starts }
    }

    /// Gives each row the number of marks in its string, without the `spared` last bytes.
    fn count<T>(&self, text: &Flat, spared: usize, counts: &mut [T], convert: impl Fn(u32) -> T) {
        /// The bits that one load has at any alignment.
        const PIECE: usize = 56;
        let (bytes, starts): (&[u8], _) = (bytemuck::cast_slice(&self.words), &self.starts[..]);
        let views: &[[u32; 4]] = bytemuck::cast_slice(text.values::<u128>());
        CpuTier::best().run(
            counts,
            #[inline(always)]
            move |counts| {
                for (row, (count, &[len, _, buffer, offset])) in counts.iter_mut().zip(views).enumerate() {
                    let is_inline = len as usize <= INLINE;
                    let first = starts[select_unpredictable(is_inline, 0, buffer as usize + 1)]
                        + select_unpredictable(is_inline, row * 16 + 4, offset as usize);
                    let len = (len as usize).saturating_sub(spared);
                    *count = convert(if len <= PIECE {
                        let word = bytes[first / 8..first / 8 + 8].try_into().expect("a word has 8 bytes");
                        lowest(u64::from_le_bytes(word) >> (first % 8), len)
                    } else {
                        let (end, words) = (first + len, &self.words[..]);
                        let before = |bit: usize| lowest(u64::from_le(words[bit / 64]), bit % 64);
                        let mut found = before(end);
                        for word in &words[first / 64..end / 64] {
                            found += word.count_ones();
                        }
                        found - before(first)
                    });
                }
            },
        );
    }
}

/// How many of the lowest `len` bits, fewer than 64, are set.
#[inline(always)]
fn lowest(word: u64, len: usize) -> u32 {
    (word & ((1 << len) - 1)).count_ones()
}

/// The bytes, and then zeros.
#[inline(never)]
pub(super) fn pad<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_text_is_counted_by_its_views() {
        let texts = Flat::of((0..40).map(|len| "a".repeat(len)));
        assert!((0..40).eq(texts.count_bytes_outside(0x80..=0xbf)));
        assert_eq!(texts.count_bytes_outside(b'a'..=b'z'), [0; 40]);
    }

    #[test]
    fn whole_buffers_agree_with_single_strings() {
        let source = "naïve 東京 x😀 plain\0ascii text, abababab abc".repeat(5);
        let ends: Vec<_> = source.char_indices().map(|(at, _)| at).collect();
        let texts: Vec<_> = (0..400).map(|row| &source[ends[row % 37]..ends[row % 37 + row * 7 % 150]]).collect();
        let whole = Flat::concat(&crate::types::Type::Varchar, &[Flat::of(texts.clone()), Flat::of(texts.clone())]);
        for (vector, texts) in
            [(whole.slice(200, 400), texts.iter().cycle().skip(200)), (whole.slice(9, 1), texts.iter().cycle().skip(9))]
        {
            let texts: Vec<_> = texts.take(vector.len()).collect();
            let counts = texts.iter().map(|text| text.chars().count() as i64);
            assert!(counts.eq(vector.count_bytes_outside(0x80..=0xbf)));
            for needle in ["n", "\0", "\0\0", "c", "bc", "京 x", "abababab", "abababab abc", "abababab x", "cna"] {
                let found = vector.contains_bytes(&Finder::new(needle));
                assert!(found.bits().iter().eq(texts.iter().map(|text| text.contains(needle))), "{needle}");
            }
        }
    }
}
