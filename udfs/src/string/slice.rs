//! Parts of a string. The results share the argument's bytes.

use velox_core::prelude::*;
use velox_core::value::substring;
use velox_core::vector::Flat;

use super::characters;

/// The number of characters of text, or of bytes of binary data.
///
/// ```sql
/// length('naïve') => 5
/// ```
#[vector_udf(total)]
fn length(texts: Column<'_, &str>) -> Values<i64> {
    Values::new(Flat::from_vec(texts.vector().count_bytes_outside(characters::CONTINUATIONS)))
}

/// How many of `len` units a SQL start position skips. A position outside them skips all.
#[inline(always)]
fn skipped(start: i64, len: impl FnOnce() -> usize) -> usize {
    match start {
        1.. => start as usize - 1,
        0 => usize::MAX,
        _ => len().checked_sub(start.unsigned_abs() as usize).unwrap_or(usize::MAX),
    }
}

/// The part from a position on, counted from the end if negative, of at most `length` characters or bytes.
///
/// ```sql
/// substr('naïve', 2, 3) => aïv
/// substr('naïve', -2) => ve
/// ```
#[udf(aliases = ["substring"], total, ascii = ascii_substr)]
fn substr(text: &str, start: i64, length: i64) -> &str {
    substring(text, characters::range(text, skipped(start, || characters::count(text)), length.max(0) as usize))
}

#[udf(name = "substr", aliases = ["substring"], total, ascii = ascii_substr_to_end)]
fn substr_to_end(text: &str, start: i64) -> &str {
    substring(text, characters::offset(text, skipped(start, || characters::count(text)))..text.len())
}

#[inline(always)]
fn byte_range(len: usize, start: i64, length: i64) -> std::ops::Range<usize> {
    let first = skipped(start, || len).min(len);
    first..first + (length.max(0) as usize).min(len - first)
}

#[inline(always)]
fn ascii_substr(text: &str, start: i64, length: i64) -> &str {
    let first = skipped(start, || text.len());
    substring(text, first..first.saturating_add(length.max(0) as usize))
}

#[inline(always)]
fn ascii_substr_to_end(text: &str, start: i64) -> &str {
    ascii_substr(text, start, i64::MAX)
}

#[udf(name = "substr", aliases = ["substring"], total, default(length = i64::MAX))]
fn subbytes(bytes: &[u8], start: i64, length: i64) -> &[u8] {
    &bytes[byte_range(bytes.len(), start, length)]
}

/// The last `count` characters.
///
/// ```sql
/// trail('naïve', 3) => ïve
/// ```
#[udf(total)]
fn trail(text: &str, count: i32) -> &str {
    &text[characters::offset(text, characters::count(text).saturating_sub(count.max(0) as usize))..]
}

/// Whitespace as Java, and so Presto, has it: with the four separators, and without no-break spaces.
#[inline(always)]
fn is_space(character: char) -> bool {
    match character {
        '\t'..='\r' | '\x1c'..=' ' => true,
        '\0'..='\u{167f}' | '\u{2007}' | '\u{202f}' => false,
        _ => character.is_whitespace(),
    }
}

/// Whether a string that starts or ends with this byte could start or end with whitespace.
#[inline(always)]
fn may_be_space(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| *byte as i8 <= b' ' as i8)
}

/// The text without leading whitespace, or without the leading characters that are in a set.
///
/// ```sql
/// ltrim('  a') => a
/// ltrim('xyaxy', 'yx') => axy
/// ```
#[udf(total)]
fn ltrim(text: &str) -> &str {
    // One space is common and hard to predict, so it is skipped without a branch.
    let text = substring(text, usize::from(text.as_bytes().first() == Some(&b' '))..text.len());
    if may_be_space(text.as_bytes().first()) { text.trim_start_matches(is_space) } else { text }
}

/// The text without trailing whitespace, or without the trailing characters that are in a set.
///
/// ```sql
/// rtrim('a  ') || '.' => a.
/// ```
#[udf(total)]
fn rtrim(text: &str) -> &str {
    let text = substring(text, 0..text.len() - usize::from(text.as_bytes().last() == Some(&b' ')));
    if may_be_space(text.as_bytes().last()) { text.trim_end_matches(is_space) } else { text }
}

/// `ltrim` and `rtrim` together.
///
/// ```sql
/// trim('  a  ') || '.' => a.
/// trim('xyaxy', 'yx') => a
/// ```
#[udf(total)]
fn trim(text: &str) -> &str {
    // Both ends are looked at together, so that neither waits for the other.
    let bytes = text.as_bytes();
    let (start, end) =
        (usize::from(bytes.first() == Some(&b' ')), bytes.len() - usize::from(bytes.last() == Some(&b' ')));
    let is_trimmed = start < end && !(may_be_space(bytes.get(start)) | may_be_space(bytes.get(end - 1)));
    if is_trimmed { substring(text, start..end) } else { text.trim_matches(is_space) }
}

/// A test for the characters of a text, which stays quick however long the text is.
#[inline(always)]
fn is_one_of(characters: &str) -> impl Fn(char) -> bool {
    let many = (characters.len() > 64).then(|| characters.chars().collect::<std::collections::BTreeSet<_>>());
    move |character| match &many {
        Some(many) => many.contains(&character),
        None => characters.chars().any(|member| member == character),
    }
}

#[udf(name = "ltrim", total)]
fn ltrim_set<'a>(text: &'a str, characters: &str) -> &'a str {
    text.trim_start_matches(is_one_of(characters))
}

#[udf(name = "rtrim", total)]
fn rtrim_set<'a>(text: &'a str, characters: &str) -> &'a str {
    text.trim_end_matches(is_one_of(characters))
}

#[udf(name = "trim", total)]
fn trim_set<'a>(text: &'a str, characters: &str) -> &'a str {
    text.trim_matches(is_one_of(characters))
}
