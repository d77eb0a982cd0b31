//! Helpers for text functions.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ops::Range;

/// `&text[bytes]`, cut off at the end of the text.
///
/// Indexing branches on whether a bound is at either end, which in real data is hard to predict.
/// This does not. Like indexing, it panics if a bound is inside a character.
///
/// ```
/// use velox_core::value::substring;
///
/// assert_eq!((substring("naïve", 1..4), substring("naïve", 4..99), substring("naïve", 50..99)), ("aï", "ve", ""));
/// ```
#[inline(always)]
pub fn substring(text: &str, bytes: Range<usize>) -> &str {
    let end = bytes.end.min(text.len());
    let start = bytes.start.min(end);
    // SAFETY: the address is that of a byte of the text, or of the constant.
    let byte = |at: usize| unsafe { *select_unpredictable(at < text.len(), text.as_ptr().wrapping_add(at), &0) } as i8;
    assert!(byte(start).min(byte(end)) >= -0x40, "a bound is inside a character");
    // SAFETY: the bounds are in order, within the text, and not at a byte that continues a character.
    unsafe { text.get_unchecked(start..end) }
}

/// The bytes as text, if they are ASCII. For up to 64 it is several times faster than `from_utf8`, since loads that
/// overlap take the place of a loop.
///
/// ```
/// use velox_core::value::ascii_text;
///
/// assert_eq!((ascii_text(b"naive"), ascii_text("naïve".as_bytes())), (Some("naive"), None));
/// ```
#[inline(always)]
pub fn ascii_text(bytes: &[u8]) -> Option<&str> {
    macro_rules! in_four_parts {
        ($word:ty) => {{
            const N: usize = size_of::<$word>();
            let last = bytes.len() - N;
            let part = |at: usize| bytemuck::pod_read_unaligned::<$word>(&bytes[at..at + N]);
            (part(0) | part(last.min(N)) | part(last.min(2 * N)) | part(last)) & <$word>::from_ne_bytes([0x80; N]) == 0
        }};
    }
    let is_ascii = match bytes.len() {
        4..16 => in_four_parts!(u32),
        16..=64 => in_four_parts!(u128),
        _ => bytes.is_ascii(),
    };
    // SAFETY: ASCII is UTF-8.
    is_ascii.then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_outside_ascii_is_found_anywhere() {
        for len in 0..70 {
            for place in 0..=len {
                let bytes: Vec<_> = (0..len).map(|at| if at == place { 0x80 } else { 0x7f }).collect();
                assert_eq!(super::ascii_text(&bytes).is_some(), place == len);
            }
        }
    }

    #[test]
    #[should_panic(expected = "inside a character")]
    fn a_character_is_never_cut() {
        super::substring("naïve", 0..3);
    }
}
