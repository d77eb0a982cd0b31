//! Following a path. Text that is found to be malformed gives NULL.

use std::borrow::Cow;

use velox_core::function::mapping::Write;
use velox_core::prelude::*;

use super::cursor::Cursor;
use super::index::Index;
use super::path::Path;
use super::{Document, JsonError, Scratch, json_from};
use crate::string::checked_size;

/// Where the steps before the path's first `*` or `..` lead.
fn follow<'t, 'i>(text: &'t str, path: &Path, index: &'i mut Index) -> Option<Cursor<'t, 'i>> {
    descend(index.first_token(text)?, path)
}

#[inline(always)]
fn descend<'t, 'i>(mut cursor: Cursor<'t, 'i>, path: &Path) -> Option<Cursor<'t, 'i>> {
    cursor.is_closed().then_some(())?;
    for member in &path.definite {
        cursor.enter(member)?;
    }
    Some(cursor)
}

/// The commonest use of JSON, so its whole walk is compiled for each instruction set.
#[inline]
fn definite_scalar<'t>(text: &'t str, path: &Path, index: &mut Index) -> Option<Cow<'t, str>> {
    index.walk(
        text,
        #[inline(always)]
        |root| descend(root, path)?.scalar(),
    )
}

/// How many values a path with `*` or `..` finds, and the text of the first.
fn search<'t>(text: &'t str, path: &Path, scratch: &mut Scratch) -> Result<Option<(usize, &'t str)>, JsonError> {
    let cursor = follow(text, path, &mut scratch.index);
    let Some((tree, _)) = cursor.and_then(|cursor| scratch.nodes.read(text, cursor)) else {
        return Ok(None);
    };
    let found = tree.search(&path.search)?;
    Ok(found.first().map(|first| (found.len(), tree.text(*first))))
}

/// The string, number or boolean at a path, as text. Anything else, or more than one value, gives NULL.
///
/// A path is `$` and then steps: `.key` or `["key"]`, `[0]` (from the end if negative), `[*]` for every
/// member, and `..key` for a key at any depth. Of equal keys, the first counts.
///
/// ```sql
/// json_extract_scalar('{"user": {"name": "Ada"}}', '$.user.name') => Ada
/// json_extract_scalar(JSON '[1, 2.50]', '$[-1]') => 2.50
/// json_extract_scalar('{"a": [1]}', '$.a') => NULL
/// json_extract_scalar('not json', '$.a') => NULL
/// json_extract_scalar('{}', '$.') => error
/// ```
#[udf(D = [&str, Json<&str>])]
fn json_extract_scalar<'a, D: Document<'a>>(
    json: D,
    path: Prepared<'_, Path>,
    Local(scratch): Local<'_, Scratch>,
) -> Result<Option<Cow<'a, str>>, JsonError> {
    let text = json.text();
    if path.search.is_empty() {
        return Ok(definite_scalar(text, &path, &mut scratch.index));
    }
    only_scalar(text, &path, scratch)
}

#[inline(never)]
fn only_scalar<'t>(text: &'t str, path: &Path, scratch: &mut Scratch) -> Result<Option<Cow<'t, str>>, JsonError> {
    let Some((1, only)) = search(text, path, scratch)? else { return Ok(None) };
    Ok(scratch.index.open(only).and_then(Cursor::scalar))
}

/// The JSON at a path, in normal form. A path with `*` or `..` gives an array of all that it finds.
///
/// ```sql
/// json_extract('{"a": {"c": 1, "b": [2]}}', '$.a') => {"b":[2],"c":1}
/// json_extract('[{"a": 1}, {"b": {"a": 2}}]', '$[*].a') => [1]
/// json_extract('[{"a": 1}, {"b": {"a": 2}}]', '$..a') => [1,2]
/// json_extract('{"a": 1}', '$.b') => NULL
/// ```
#[udf(D = [&str, Json<&str>])]
fn json_extract<'a, D: Document<'a>>(
    json: D,
    path: Prepared<'_, Path>,
    Local(scratch): Local<'_, Scratch>,
) -> Json<impl Write<Shape = String>> {
    json_from(move |out| extract(json.text(), &path, scratch, out))
}

pub fn extract(
    text: &str,
    path: &Path,
    scratch: &mut Scratch,
    out: &mut StringWriter,
) -> Result<Option<()>, JsonError> {
    let cursor = follow(text, path, &mut scratch.index);
    let Some((tree, mut printer)) = cursor.and_then(|cursor| scratch.nodes.read(text, cursor)) else {
        return Ok(None);
    };
    if path.search.is_empty() {
        printer.write(&tree, 0, out);
        return Ok(Some(()));
    }
    let found = tree.search(&path.search)?;
    checked_size(found.iter().map(|node| tree.text(*node).len() + 1).sum())?;
    out.push('[');
    for (index, node) in found.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        printer.write(&tree, node, out);
    }
    out.push(']');
    Ok(Some(()))
}

/// The number of members of the object or array at a path, or 0 for a scalar. If the path finds several
/// values, it is their number.
///
/// ```sql
/// json_size('{"a": {"x": 1, "y": 2}}', '$.a') => 2
/// json_size('{"a": 7}', '$.a') => 0
/// ```
#[udf(D = [&str, Json<&str>])]
fn json_size<'a, D: Document<'a>>(
    json: D,
    path: Prepared<'_, Path>,
    Local(scratch): Local<'_, Scratch>,
) -> Result<Option<i64>, JsonError> {
    Ok(size(json.text(), &path, scratch)?.map(|size| size as i64))
}

fn size(text: &str, path: &Path, scratch: &mut Scratch) -> Result<Option<usize>, JsonError> {
    if path.search.is_empty() {
        return Ok(follow(text, path, &mut scratch.index).and_then(Cursor::size));
    }
    Ok(match search(text, path, scratch)? {
        Some((1, only)) => scratch.index.open(only).and_then(Cursor::size),
        several => several.map(|(count, _)| count),
    })
}
