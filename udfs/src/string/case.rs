//! Letter case. Each character maps to one, so `ß` stays.

use velox_core::prelude::*;

/// The text in upper case.
///
/// ```sql
/// upper('Größe') => GRÖßE
/// upper('ᾳᾀ') => ᾼᾈ
/// ```
#[vector_udf(total)]
fn upper(text: Column<'_, &str>) -> Values<String> {
    map_case(text, *b"aA", simple_upper)
}

/// The text in lower case.
///
/// ```sql
/// lower('ÉCOLE') => école
/// ```
#[vector_udf(total)]
fn lower(text: Column<'_, &str>) -> Values<String> {
    map_case(text, *b"Aa", simple_lower)
}

#[inline]
fn simple_upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    // Of the letters whose full upper case is longer, only the Greek ones with an iota below have a single one too.
    let single = match character {
        _ if mapped.len() == 1 => mapped.next(),
        '\u{1f80}'..='\u{1faf}' => char::from_u32(u32::from(character) | 8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => char::from_u32(u32::from(character) + 9),
        _ => None,
    };
    single.unwrap_or(character)
}

#[inline]
fn simple_lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// Changes whole buffers at a time, unless a character changes its length, as few do.
#[inline(always)]
fn map_case(text: Column<'_, &str>, first_letters: [u8; 2], other: fn(char) -> char) -> Values<String> {
    let by_row = |row| written(move |out: &mut StringWriter| str::chars(row).for_each(|old| out.push(other(old))));
    let whole = text.vector().map_characters(first_letters, other);
    whole.map_or_else(|| Values::collect(&[text.vector()], text.iter().map(by_row)), Values::new)
}
