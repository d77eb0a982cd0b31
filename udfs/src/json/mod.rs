//! Functions of JSON. Each takes JSON or text, and reads no more of it than its answer needs.

mod arrays;
mod cursor;
mod extract;
mod index;
mod list;
mod parse;
mod path;
mod strings;
#[cfg(test)]
mod tests;
mod tree;

use index::Index;
use tree::Nodes;
use velox_core::function::mapping::{Outcome, Write};
use velox_core::prelude::*;
use velox_core::types::Type;

use crate::string::TooLong;

/// The most values that a path with `*` or `..` may look at in one text.
const MAX_VISITS: usize = 50_000_000;

#[derive(Clone, Copy, Debug, thiserror::Error)]
enum JsonError {
    #[error("the path would visit more than {MAX_VISITS} values")]
    TooManyVisits,
    #[error(transparent)]
    TooLong(#[from] TooLong),
}

/// An argument that is JSON, or text that may be.
trait Document<'a>: Copy {
    fn text(self) -> &'a str;
}

impl<'a> Document<'a> for &'a str {
    #[inline(always)]
    fn text(self) -> &'a str {
        self
    }
}

impl<'a> Document<'a> for Json<&'a str> {
    #[inline(always)]
    fn text(self) -> &'a str {
        self.0
    }
}

/// Scratch space for functions that return JSON.
#[derive(Default)]
struct Scratch {
    index: Index,
    nodes: Nodes,
}

/// A JSON result that `write` builds in place.
#[inline(always)]
fn json_from<O: Outcome>(write: impl FnOnce(&mut StringWriter) -> O) -> Json<impl Write<Shape = String>> {
    Json(written(write))
}

/// The text as JSON in normal form: without spaces, and with the keys of each object in order.
///
/// ```sql
/// json_parse('{"b": [1, 2.0], "a": "\u00e9"}') => {"a":"é","b":[1,2.0]}
/// json_parse('[1, 2') => error
/// ```
#[udf]
fn json_parse(text: &str, Local(scratch): Local<'_, Scratch>) -> Json<impl Write<Shape = String>> {
    let fault =
        move || Json::parse(text).err().map_or_else(|| "the text is not JSON".into(), |error| error.to_string());
    json_from(move |out| normalize(text, scratch, out).ok_or_else(fault))
}

fn normalize(text: &str, scratch: &mut Scratch, out: &mut StringWriter) -> Option<()> {
    let text = text.trim_matches(|space| u8::try_from(space).is_ok_and(parse::is_space));
    let (tree, mut printer) = scratch.nodes.read(text, scratch.index.open(text)?)?;
    (tree.text(0).len() == text.len()).then(|| printer.write(&tree, 0, out))
}

/// The JSON as text.
///
/// ```sql
/// json_format(JSON '"a"') => "a"
/// ```
#[vector_udf(total)]
fn json_format(json: Column<'_, Json<&str>>) -> Values<String> {
    Values::new(json.vector().text_as(Type::Varchar))
}

/// Whether the JSON is a string, a number, a boolean or null, as its first character tells.
///
/// ```sql
/// is_json_scalar('1') => true
/// is_json_scalar('[1]') => false
/// is_json_scalar('') => error
/// ```
#[udf(total, D = [&str, Json<&str>])]
fn is_json_scalar<'a, D: Document<'a>>(json: D, Local(index): Local<'_, Index>) -> Result<bool, &'static str> {
    match index.first_token(json.text()).map(|cursor| cursor.byte()) {
        Some(b'{' | b'[') => Ok(false),
        Some(b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => Ok(true),
        _ => Err("the text is not JSON"),
    }
}
