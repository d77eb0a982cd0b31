//! Arrays of scalars, whose elements are found 64 bytes at a time. A cursor would mispredict the kind of each.

use std::ops::RangeInclusive;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::cursor::word_length;
use super::index::{Index, Window, loadable, running_parity};

/// Some of the elements of an array.
pub struct List<'t, 'i> {
    /// What is between the brackets.
    text: &'t str,
    starts: &'i [u64],
}

impl Index {
    /// The elements whose first byte is in a range, if the text is an array of words and of strings with no escapes,
    /// with one comma between each two. Any other text is left to a cursor.
    #[inline(never)]
    pub fn list<'t>(&mut self, text: &'t str, first: RangeInclusive<u8>) -> Option<List<'t, '_>> {
        let text = text.strip_prefix('[')?.strip_suffix(']')?;
        let Self { level, starts, padded, .. } = self;
        starts.clear();
        dispatch!(*level, simd => mark_starts(simd, loadable(text, padded), first, starts))?;
        Some(List { text, starts })
    }
}

#[inline(always)]
fn mark_starts<S: Simd>(simd: S, text: &[u8], first: RangeInclusive<u8>, found: &mut Vec<u64>) -> Option<()> {
    // Each is the last bit of the block before.
    let (mut in_string, mut in_word, mut after_element, mut all_starts) = (0, 0, 0, 0);
    for offset in (0..text.len()).step_by(64) {
        let window = Window::at(simd, text, offset)?;
        let (bytes, curly) = (window.bytes, window.bytes | 0x20);
        let quotes = window.marks(bytes.simd_eq(b'"'));
        let strings = running_parity(quotes ^ in_string);
        let commas = window.marks(bytes.simd_eq(b',')) & !strings;
        let words = window.marks(bytes.simd_gt(b' ')) & !(strings | quotes | commas);
        let starts = quotes & strings | words & !(words << 1 | in_word);
        // Elements and commas take turns.
        let turns = running_parity((starts | commas) ^ after_element);
        let nesting = window.marks(curly.simd_eq(b'{') | curly.simd_eq(b'}') | bytes.simd_eq(b':')) & !strings;
        let escapes = window.marks(bytes.simd_eq(b'\\')) | window.marks(bytes.simd_lt(b' ')) & strings;
        (starts & !turns | commas & turns | nesting | escapes == 0).then_some(())?;
        found.push(starts & !window.marks(bytes.simd_lt(*first.start()) | bytes.simd_gt(*first.end())));
        (in_string, in_word, after_element, all_starts) =
            (strings >> 63, words >> 63, turns >> 63, all_starts | starts);
    }
    (in_string == 0 && (after_element == 1 || all_starts == 0)).then_some(())
}

impl<'t> List<'t, '_> {
    pub fn count(&self) -> usize {
        self.starts.iter().map(|starts| starts.count_ones() as usize).sum()
    }

    /// The start of the first element for whose start `test` holds.
    #[inline(always)]
    pub fn find(&self, mut test: impl FnMut(usize) -> bool) -> Option<usize> {
        for (block, mut starts) in self.starts.iter().copied().enumerate() {
            while starts != 0 {
                let start = block * 64 + starts.trailing_zeros() as usize;
                if test(start) {
                    return Some(start);
                }
                starts &= starts - 1;
            }
        }
        None
    }

    /// The start of an element, counted from 0.
    pub fn nth(&self, index: usize) -> Option<usize> {
        let mut indices = 0..;
        self.find(|_| indices.next() == Some(index))
    }

    /// The element that starts here, as it is written.
    #[inline(always)]
    pub fn token(&self, start: usize) -> &'t str {
        let rest = &self.text[start..];
        let len = match rest.as_bytes() {
            [b'"', inside @ ..] => inside.iter().take_while(|byte| **byte != b'"').count() + 2,
            word => word_length(word),
        };
        &rest[..len]
    }
}
