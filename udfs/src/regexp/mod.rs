//! Regular expressions, in the syntax of RE2. The time that a row takes is linear in its text.

mod chain;
mod lambda;
mod pattern;
mod replacement;
mod scan;
mod searcher;
mod syntax;

use pattern::Pattern;
use replacement::Replacement;
use scan::TooCostly;
use searcher::Scratch;
use velox_core::prelude::*;

use crate::string::{characters, checked_size};

/// Whether the pattern matches somewhere in the text.
///
/// ```sql
/// regexp_like('order 66', '[0-9]+') => true
/// regexp_like('a', '[') => error
/// ```
#[udf(total)]
fn regexp_like(text: &str, pattern: Prepared<'_, Pattern>, mut scratch: Local<'_, Scratch>) -> Result<bool, TooCostly> {
    pattern.searcher(&mut scratch).is_match(text)
}

/// The first match, or one of its groups. NULL if there is none.
///
/// ```sql
/// regexp_extract('/item?id=42', 'id=([0-9]+)', 1) => 42
/// ```
#[udf(total, default(group = 0))]
fn regexp_extract<'a>(
    text: &'a str,
    pattern: Prepared<'_, Pattern>,
    group: i64,
    mut scratch: Local<'_, Scratch>,
) -> Result<Option<&'a str>, String> {
    let group = pattern.group(group)?;
    let searcher = pattern.searcher(&mut scratch);
    Ok(searcher.find(text, group).map_err(|error| error.to_string())?.and_then(|_| searcher.group(text, group)))
}

/// Every match, or one group of each.
///
/// ```sql
/// regexp_extract_all('1a 2b', '([0-9])([a-z])', 2) => [a, b]
/// ```
#[udf(default(group = 0))]
fn regexp_extract_all(
    text: &str,
    pattern: Prepared<'_, Pattern>,
    group: i64,
    mut scratch: Local<'_, Scratch>,
    out: &mut ArrayWriter<String>,
) -> Result<(), String> {
    let group = pattern.group(group)?;
    pattern.searcher(&mut scratch).for_each_match(text, 0, group, |_, searcher| {
        out.push(searcher.group(text, group));
        Ok(true)
    })
}

/// The number of matches.
///
/// ```sql
/// regexp_count('1a 2b 14m', '[0-9]+') => 3
/// ```
#[udf]
fn regexp_count(text: &str, pattern: Prepared<'_, Pattern>, mut scratch: Local<'_, Scratch>) -> Result<i64, String> {
    let mut count = 0;
    pattern.searcher(&mut scratch).for_each_match(text, 0, 0, |_, _| {
        count += 1;
        Ok(true)
    })?;
    Ok(count)
}

/// The position of the first match, or of the given one, from the character at `start` on. -1 if there is none.
///
/// ```sql
/// regexp_position('é 23 and 5', '[0-9]+') => 3
/// regexp_position('é 23 and 5', '[0-9]+', 4, 2) => 10
/// regexp_position('abc', '[0-9]+') => -1
/// ```
#[udf(default(start = 1, occurrence = 1))]
fn regexp_position(
    text: &str,
    pattern: Prepared<'_, Pattern>,
    start: i64,
    occurrence: i64,
    mut scratch: Local<'_, Scratch>,
) -> Result<i64, String> {
    if start < 1 || occurrence < 1 {
        return Err("the start and the occurrence must be positive".into());
    }
    let (from, mut left, mut position) = (characters::offset(text, start as usize - 1), occurrence, -1);
    if from < text.len() {
        pattern.searcher(&mut scratch).for_each_match(text, from, 0, |found, _| {
            left -= 1;
            if left == 0 {
                position = characters::count(&text[..found.start]) as i64 + 1;
            }
            Ok(left > 0)
        })?;
    }
    Ok(position)
}

/// Replaces, or removes, each match. `$1`, `\1` and `${name}` stand for groups, and `\$` for a dollar sign.
/// An empty match straight after another is skipped.
///
/// ```sql
/// regexp_replace('1a 2b', '([0-9])([a-z])', '$2$1') => a1 b2
/// regexp_replace('1a 2b', '[0-9]') => a b
/// regexp_replace('baac', 'a*', '-') => -b-c-
/// regexp_replace('ab', '(a)(b)', '\2\1') => ba
/// ```
#[udf(default(replacement = ""))]
fn regexp_replace(
    text: &str,
    pattern: Prepared<'_, Pattern>,
    replacement: Prepared<'_, Replacement>,
    mut scratch: Local<'_, Scratch>,
    out: &mut StringWriter,
) -> Result<(), String> {
    let mut copied = None;
    pattern.searcher(&mut scratch).for_each_match(
        text,
        0,
        usize::from(replacement.has_groups()),
        |found, searcher| {
            if copied == Some(found.end) {
                return Ok(true);
            }
            out.push_str(&text[copied.replace(found.end).unwrap_or(0)..found.start]);
            replacement.for_each_part(
                &pattern,
                |group| searcher.group(text, group),
                |part| {
                    checked_size(out.as_mut_str().len() + part.len()).map_err(|error| error.to_string())?;
                    out.push_str(part);
                    Ok(())
                },
            )?;
            Ok(true)
        },
    )?;
    out.push_str(&text[copied.unwrap_or(0)..]);
    Ok(())
}

/// The pieces between the matches.
///
/// ```sql
/// regexp_split('a  b c', ' +') => [a, b, c]
/// ```
#[udf]
fn regexp_split(
    text: &str,
    pattern: Prepared<'_, Pattern>,
    mut scratch: Local<'_, Scratch>,
    out: &mut ArrayWriter<String>,
) -> Result<(), String> {
    let mut start = 0;
    pattern.searcher(&mut scratch).for_each_match(text, 0, 0, |found, _| {
        out.push(&text[start..found.start]);
        start = found.end;
        Ok(true)
    })?;
    out.push(&text[start..]);
    Ok(())
}
