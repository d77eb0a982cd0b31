//! Counting and finding in UTF-8, up to 64 bytes at a time and with few branches on the length.

use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x16, u8x16};
use velox_core::value::substring;

/// The bytes that continue a character.
pub const CONTINUATIONS: RangeInclusive<u8> = 0x80..=0xbf;

/// The most bytes that one word has bits for.
const BLOCK: usize = 64;

/// One bit for each byte of a block, from the `bits` of 16 bytes. Loads overlap rather than loop.
#[inline(always)]
fn marks(block: &[u8], bits: impl Fn([u8; 16]) -> u64) -> u64 {
    fn load<const N: usize>(block: &[u8], at: usize) -> [u8; N] {
        block[at..].first_chunk().copied().unwrap_or([0; N])
    }
    if let Some(last) = block.len().checked_sub(16) {
        let part = |at: usize| bits(load(block, at)) << at;
        part(0) | part(last.min(16)) | part(last.min(32)) | part(last.min(48))
    } else if let Some(last) = block.len().checked_sub(4) {
        let (second, third) = (last.min(4), last.min(8));
        let fours: [[u8; 4]; 4] = [load(block, 0), load(block, second), load(block, third), load(block, last)];
        let found = bits(bytemuck::cast(fours));
        found & 15 | (found >> 4 & 15) << second | (found >> 8 & 15) << third | found >> 12 << last
    } else {
        let word = block.iter().rfold(0, |word, byte| word << 8 | u128::from(*byte));
        bits(word.to_le_bytes()) & ((1 << block.len()) - 1)
    }
}

#[inline(always)]
fn continuations(block: &[u8]) -> u64 {
    #[inline]
    fn bits(bytes: [u8; 16]) -> u64 {
        dispatch!(Level::baseline(), simd => i8x16::load_array(simd, bytemuck::cast(bytes)).simd_lt(-0x40).to_bitmask())
    }
    marks(block, bits)
}

#[inline(always)]
fn occurrences(block: &[u8], byte: u8) -> u64 {
    #[inline]
    fn bits(bytes: [u8; 16], byte: u8) -> u64 {
        dispatch!(Level::baseline(), simd => u8x16::load_array(simd, bytes).simd_eq(byte).to_bitmask())
    }
    marks(block, |bytes| bits(bytes, byte))
}

#[inline(always)]
fn without_lowest(bits: u64, count: usize) -> u64 {
    (0..count.min(BLOCK)).fold(bits, |bits, _| bits & bits.wrapping_sub(1))
}

/// The number of characters.
#[inline(always)]
pub fn count(text: &str) -> usize {
    if text.len() > BLOCK {
        return text.chars().count();
    }
    text.len() - continuations(text.as_bytes()).count_ones() as usize
}

/// The place of set bit number `index`, from 0, or else how many there are. It takes the same time for any index.
#[inline(always)]
fn nth_bit(bits: u64, index: usize) -> Result<usize, usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    /// The places of the set bits of each byte.
    static PLACES: [[u8; 8]; 256] = {
        let (mut places, mut entry) = ([[0; 8]; 256], 0);
        while entry < 256 * 8 {
            let (byte, place) = (entry / 8, entry % 8);
            places[byte][(byte & ((1 << place) - 1)).count_ones() as usize] += (byte >> place & 1) as u8 * place as u8;
            entry += 1;
        }
        places
    };
    let pairs = bits - (bits >> 1 & (ONES * 0x55));
    let fours = (pairs & (ONES * 0x33)) + (pairs >> 2 & (ONES * 0x33));
    // Each byte has the number of bits up to its own end.
    let totals = ((fours + (fours >> 4)) & (ONES * 0x0f)).wrapping_mul(ONES);
    if index >= (totals >> 56) as usize {
        return Err((totals >> 56) as usize);
    }
    let passed = ((((index as u64 | 0x80) * ONES - totals) >> 7 & ONES).wrapping_mul(ONES) >> 56) * 8;
    let rest = index - usize::from((totals << 8 >> passed) as u8);
    Ok(passed as usize + usize::from(PLACES[usize::from((bits >> passed) as u8)][rest % 8]))
}

/// The byte at which character number `index`, from 0, starts; the length if there is none.
#[inline(always)]
pub fn offset(text: &str, mut index: usize) -> usize {
    let mut first = 0;
    while first < text.len() {
        // Past the end each place counts as a start, and is then cut off.
        match nth_bit(!continuations(&text.as_bytes()[first..text.len().min(first + BLOCK)]), index) {
            Ok(place) => return text.len().min(first + place),
            Err(count) => (first, index) = (first + BLOCK, index - count),
        }
    }
    text.len()
}

/// The bytes of at most `count` characters after the first `skipped`.
#[inline(always)]
pub fn range(text: &str, skipped: usize, count: usize) -> Range<usize> {
    let starts = !continuations(&text.as_bytes()[..text.len().min(BLOCK)]);
    let last = skipped.saturating_add(count);
    match (nth_bit(starts, skipped), nth_bit(starts, last)) {
        (Ok(start), Ok(end)) => start.min(text.len())..end.min(text.len()),
        _ => far_range(text, skipped, count),
    }
}

#[inline(never)]
fn far_range(text: &str, skipped: usize, count: usize) -> Range<usize> {
    let start = offset(text, skipped);
    start..start + offset(&text[start..], count)
}

/// Where `needle` first occurs, in bytes.
#[inline(always)]
pub fn find(text: &str, needle: &str) -> Option<usize> {
    let (text, needle) = (text.as_bytes(), needle.as_bytes());
    let Some((&first, rest)) = needle.split_first() else { return Some(0) };
    if text.len() > BLOCK {
        return if rest.is_empty() { memchr::memchr(first, text) } else { memchr::memmem::find(text, needle) };
    }
    // In short text, setting up a real search costs more than trying each place.
    let mut places = occurrences(text, first);
    if let Some(last) = rest.last() {
        places &= occurrences(text, *last).unbounded_shr(rest.len().min(BLOCK) as u32);
    }
    while places != 0 && rest.len() > 1 && !text[places.trailing_zeros() as usize..].starts_with(needle) {
        places = without_lowest(places, 1);
    }
    (places != 0).then(|| places.trailing_zeros() as usize)
}

/// Where `needle` last occurs, in bytes.
#[inline(always)]
pub fn rfind(text: &str, needle: &str) -> Option<usize> {
    match needle.as_bytes() {
        [only] => memchr::memrchr(*only, text.as_bytes()),
        needle => memchr::memmem::rfind(text.as_bytes(), needle),
    }
}

/// The piece after `skipped` occurrences of a delimiter that is not empty.
#[inline(always)]
pub fn nth_piece<'a>(mut text: &'a str, delimiter: &str, skipped: usize) -> Option<&'a str> {
    if let ([byte], ..BLOCK) = (delimiter.as_bytes(), text.len()) {
        let ends = occurrences(text.as_bytes(), *byte) | 1 << text.len();
        let (start, end) = (without_lowest(ends << 1 | 1, skipped), without_lowest(ends, skipped));
        return (end != 0).then(|| substring(text, start.trailing_zeros() as usize..end.trailing_zeros() as usize));
    }
    for _ in 0..skipped {
        text = &text[find(text, delimiter)? + delimiter.len()..];
    }
    Some(find(text, delimiter).map_or(text, |end| &text[..end]))
}

/// The pieces between the occurrences of `delimiter`, at most `limit`. An empty one cuts after each character.
#[inline(always)]
pub fn pieces<'a>(text: &'a str, delimiter: &str, mut limit: usize) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let text = rest?;
            limit -= 1;
            let cut =
                if delimiter.is_empty() { Some(offset(text, 1)).filter(|end| *end > 0) } else { find(text, delimiter) };
            let cut = cut.filter(|_| limit > 0);
            rest = cut.map(|end| &text[end + delimiter.len()..]);
            Some(cut.map_or(text, |end| &text[..end]))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_agree_with_std_at_every_length() {
        let long = "naïve 東京 x😀 plain ascii text, ".repeat(6);
        for text in long.char_indices().map(|(end, _)| &long[..end]) {
            assert_eq!(count(text), text.chars().count());
            for index in (0..140).chain([500, usize::MAX]) {
                assert_eq!(offset(text, index), text.char_indices().nth(index).map_or(text.len(), |(at, _)| at));
                assert_eq!(range(text, index, 9), offset(text, index)..offset(text, index.saturating_add(9)));
            }
            for needle in ["n", " ", "ai", "京", "ii t", "xt, n", "absent"] {
                assert_eq!(find(text, needle), text.find(needle));
                assert!(pieces(text, needle, 3).eq(text.splitn(3, needle)));
                assert!((0..70).all(|index| nth_piece(text, needle, index) == text.split(needle).nth(index)));
            }
        }
    }
}
