//! Code points, UTF-8 and normal forms.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use velox_core::prelude::*;
use velox_core::types::Type;
use velox_core::value::ascii_text;

/// The character with this code point.
///
/// ```sql
/// chr(233) => é
/// ```
#[udf(total)]
fn chr(code_point: i64) -> Result<char, &'static str> {
    u32::try_from(code_point).ok().and_then(char::from_u32).ok_or("not a Unicode code point")
}

/// The code point of a string of one character.
///
/// ```sql
/// codepoint('é') => 233
/// ```
#[udf(total)]
fn codepoint(character: char) -> i32 {
    character as i32
}

/// The text's bytes in UTF-8.
///
/// ```sql
/// length(to_utf8('é')) => 2
/// ```
#[vector_udf(total)]
fn to_utf8(text: Column<'_, &str>) -> Values<Vec<u8>> {
    Values::new(text.vector().text_as(Type::Varbinary))
}

/// The bytes as text. Each invalid sequence becomes U+FFFD, or a replacement: one character, none, or a code point.
///
/// ```sql
/// from_utf8(to_utf8('é')) => é
/// from_utf8(X'61ffeda080', '?') => a??
/// from_utf8(X'61ff', 33) => a!
/// from_utf8(X'61ff', '??') => error
/// ```
#[udf(total)]
fn from_utf8(bytes: &[u8]) -> Cow<'_, str> {
    repaired(bytes, Some(char::REPLACEMENT_CHARACTER))
}

#[udf(name = "from_utf8", total)]
fn from_utf8_replacing<'a>(bytes: &'a [u8], replacement: &str) -> Result<Cow<'a, str>, &'static str> {
    let mut characters = replacement.chars();
    let first = characters.next();
    if characters.next().is_some() {
        Err("the replacement has at most one character")
    } else {
        Ok(repaired(bytes, first))
    }
}

#[udf(name = "from_utf8", total)]
fn from_utf8_with_code_point(bytes: &[u8], replacement: i64) -> Result<Cow<'_, str>, &'static str> {
    Ok(repaired(bytes, Some(chr(replacement)?)))
}

/// The bytes as text. As in Presto, an invalid sequence is a first byte and as many following bytes as it announces.
#[inline(always)]
fn repaired(bytes: &[u8], replacement: Option<char>) -> Cow<'_, str> {
    // The validator has no fast way for short text.
    let ascii = if bytes.len() <= 64 { ascii_text(bytes) } else { None };
    ascii.map_or_else(|| validated(bytes, replacement), Cow::from)
}

fn validated(mut bytes: &[u8], replacement: Option<char>) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        let [first, rest @ ..] = &bytes[chunk.valid().len()..] else { break };
        let announced = if *first < 0xfe { first.leading_ones() as usize - 1 } else { 0 };
        bytes = &rest[rest.iter().take(announced).take_while(|byte| **byte & 0xc0 == 0x80).count()..];
        text.extend(replacement);
    }
    text.into()
}

/// The number of bits of the text in UTF-8.
///
/// ```sql
/// bit_length('é') => 16
/// ```
#[udf(total)]
fn bit_length(text: &str) -> i64 {
    text.len() as i64 * 8
}

#[derive(Row)]
enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

/// The text in a Unicode normal form: `'NFC'`, `'NFD'`, `'NFKC'` or `'NFKD'`.
///
/// ```sql
/// length(normalize('é', 'NFD')) => 2
/// ```
#[udf(default(form = "nfc"))]
fn normalize(text: &str, form: Form, out: &mut StringWriter) {
    if text.is_ascii() {
        return out.push_str(text);
    }
    let push = |character| out.push(character);
    match form {
        Form::Nfc => text.nfc().for_each(push),
        Form::Nfd => text.nfd().for_each(push),
        Form::Nfkc => text.nfkc().for_each(push),
        Form::Nfkd => text.nfkd().for_each(push),
    }
}
