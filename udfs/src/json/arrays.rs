//! Functions of JSON arrays. Any other value, and text that is found to be malformed, gives NULL.

use std::ops::RangeInclusive;

use velox_core::function::mapping::Write;
use velox_core::prelude::*;

use super::cursor::Cursor;
use super::index::Index;
use super::{Document, Scratch, json_from, strings};

const ANY_BYTE: RangeInclusive<u8> = 0..=u8::MAX;

fn array<'t, 'i>(text: &'t str, index: &'i mut Index) -> Option<Cursor<'t, 'i>> {
    index.open(text).filter(|cursor| cursor.byte() == b'[')
}

/// The number of elements of a JSON array.
///
/// ```sql
/// json_array_length('[1, [2, 3]]') => 2
/// json_array_length('{}') => NULL
/// ```
#[udf(total, D = [&str, Json<&str>])]
fn json_array_length<'a, D: Document<'a>>(json: D, Local(index): Local<'_, Index>) -> Option<i64> {
    let listed = index.list(json.text(), ANY_BYTE).map(|list| list.count());
    Some(listed.or_else(|| array(json.text(), index)?.size())? as i64)
}

/// An element of a JSON array, counted from 0, or from the end if negative.
///
/// ```sql
/// json_array_get('["a", {"b": 1}]', -1) => {"b":1}
/// json_array_get('[]', 0) => NULL
/// ```
#[udf(D = [&str, Json<&str>])]
fn json_array_get<'a, D: Document<'a>>(
    json: D,
    index: i64,
    Local(scratch): Local<'_, Scratch>,
) -> Json<impl Write<Shape = String>> {
    json_from(move |out| write_element(json.text(), index, scratch, out))
}

fn write_element(text: &str, index: i64, scratch: &mut Scratch, out: &mut StringWriter) -> Option<()> {
    let (text, element) = match scratch.index.list(text, ANY_BYTE) {
        Some(list) => {
            let skipped =
                usize::try_from(index).ok().or_else(|| list.count().checked_sub(index.unsigned_abs() as usize))?;
            let token = list.token(list.nth(skipped)?);
            (token, scratch.index.open(token)?)
        }
        None => (text, scratch.index.open(text).filter(|array| array.size().is_some())?.element(index)?),
    };
    let (tree, mut printer) = scratch.nodes.read(text, element)?;
    printer.write(&tree, 0, out);
    Some(())
}

/// A SQL value that an element can equal.
trait Sought: Copy {
    /// What such an element can start with.
    fn first_bytes(self) -> RangeInclusive<u8>;

    /// Whether it is an element that starts so.
    fn is_written(self, token: &str) -> bool;
}

fn starts_a_number(token: &str) -> bool {
    matches!(token.as_bytes(), [b'-' | b'0'..=b'9', ..])
}

impl Sought for bool {
    fn first_bytes(self) -> RangeInclusive<u8> {
        if self { b't'..=b't' } else { b'f'..=b'f' }
    }

    fn is_written(self, token: &str) -> bool {
        token == if self { "true" } else { "false" }
    }
}

impl Sought for i64 {
    fn first_bytes(self) -> RangeInclusive<u8> {
        let first = itoa::Buffer::new().format(self).as_bytes()[0];
        // Zero can have a sign.
        if self == 0 { b'-'..=first } else { first..=first }
    }

    #[inline]
    fn is_written(self, token: &str) -> bool {
        token.parse() == Ok(self)
    }
}

impl Sought for f64 {
    fn first_bytes(self) -> RangeInclusive<u8> {
        b'-'..=b'9'
    }

    #[inline]
    fn is_written(self, token: &str) -> bool {
        let is_fractional = token.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        is_fractional && starts_a_number(token) && token.parse() == Ok(self) && self.is_finite()
    }
}

impl Sought for &str {
    fn first_bytes(self) -> RangeInclusive<u8> {
        b'"'..=b'"'
    }

    #[inline]
    fn is_written(self, token: &str) -> bool {
        // An escape is longer than what it stands for.
        let written = strings::between_quotes(token);
        written.len() >= self.len() && strings::stands_for(written, self) == Some(true)
    }
}

/// Whether a JSON array has the value. An integer equals only a number that is written without a point or an
/// exponent, and a double only one that is written with either.
///
/// ```sql
/// json_array_contains('[1, 2.5, "a", true]', 1) => true
/// json_array_contains('[1, 2.5, "a", true]', 2.5) => true
/// json_array_contains('[1, 2.5, "a", true]', 'b') => false
/// ```
#[udf(total, D = [&str, Json<&str>], T = [bool, i64, f64, &str])]
fn json_array_contains<'a, D: Document<'a>, T: Sought>(
    json: D,
    value: T,
    Local(index): Local<'_, Index>,
) -> Option<bool> {
    contains(json.text(), value, index)
}

#[inline(never)]
fn contains(text: &str, value: impl Sought, index: &mut Index) -> Option<bool> {
    let first = value.first_bytes();
    if let Some(list) = index.list(text, first.clone()) {
        return Some(list.find(|start| value.is_written(list.token(start))).is_some());
    }
    array(text, index)?.any(|mut element| {
        first.contains(&element.byte()) && element.value().is_some_and(|token| value.is_written(token))
    })
}
