//! Casts to JSON. The children of a nested value are cast first, and then their texts are joined.

use std::io::Write;

use super::Cast;
use super::route::Router;
use crate::types::{Type, TypeKind};
use crate::value::Json;
use crate::vector::{Builder, Flat};

/// The longest JSON that a cast makes. Casts of casts could otherwise double it without end.
const MAX_BYTES: usize = 64 << 20;

fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_BYTES { Err(format!("the JSON would be longer than {} MiB", MAX_BYTES >> 20)) } else { Ok(()) }
}

impl Router<'_> {
    pub(super) fn into_json(self, from: &Type) -> Option<Cast> {
        let text = || self.find(from, &Type::Varchar);
        Some(match from {
            Type::Array(_) | Type::Map(_) | Type::Row(_) => {
                let parts = holding_json(from);
                self.find(from, &parts)?.then(Cast::by_row(&parts, &Type::Json, true, join))
            }
            Type::Varbinary => Cast::by_row(from, &Type::Json, true, |bytes, row, out, text| {
                check_size(2 * bytes.bytes(row).len() + 2)?;
                write!(text, "\"{}\"", bytes.display(row)).map_err(|error| error.to_string())?;
                push_json(out, text)
            }),
            _ if *from == Type::Boolean || from.exact_digits().is_some() => {
                text()?.then(Cast::reinterpreting(&Type::Varchar, &Type::Json))
            }
            // JSON has no number for NaN or an infinity, so those become strings.
            _ if from.is_float() => text()?.then(quoting(|text| !text.ends_with(|last: char| last.is_ascii_digit()))),
            _ => text()?.then(quoting(|_| true)),
        })
    }
}

/// A type of the same shape as a nested one, with JSON for its parts and text for its keys.
pub(super) fn holding_json(nested: &Type) -> Type {
    match nested {
        Type::Row(fields) => Type::row(fields.iter().map(|field| (field.name.clone(), Type::Json))),
        Type::Map(_) => Type::map(Type::Varchar, Type::Json),
        _ => Type::array(Type::Json),
    }
}

fn quoting(needs_quotes: fn(&str) -> bool) -> Cast {
    Cast::by_row(&Type::Varchar, &Type::Json, true, move |texts, row, out, quoted| {
        let text = texts.text(row);
        if !needs_quotes(text) {
            out.push_str(text);
            return Ok(());
        }
        quote(text, quoted)?;
        push_json(out, quoted)
    })
}

/// Appends a string. Escapes can make it six times as long, so its length is checked piece by piece.
fn quote(mut text: &str, json: &mut Vec<u8>) -> Result<(), String> {
    json.push(b'"');
    while !text.is_empty() {
        check_size(json.len() + text.len())?;
        let (piece, rest) = text.split_at(text.ceil_char_boundary(1 << 16));
        write!(json, "{}", Json::escape(piece)).map_err(|error| error.to_string())?;
        text = rest;
    }
    json.push(b'"');
    Ok(())
}

fn push_json(out: &mut Builder, json: &[u8]) -> Result<(), String> {
    check_size(json.len())?;
    str::from_utf8(json).map(|json| out.push_str(json)).map_err(|error| error.to_string())
}

/// An array or a row becomes a JSON array, and a map an object whose keys are in order.
fn join(nested: &Flat, row: usize, out: &mut Builder, json: &mut Vec<u8>) -> Result<(), String> {
    let children = nested.children();
    let item = |json: &mut Vec<u8>, items: &Flat, item: usize| {
        let item = if items.is_null(item) { b"null" } else { items.bytes(item) };
        check_size(json.len() + item.len())?;
        json.extend_from_slice(item);
        json.push(b',');
        Ok::<_, String>(())
    };
    let [open, close] = if nested.kind() == TypeKind::Map { *b"{}" } else { *b"[]" };
    json.push(open);
    match nested.kind() {
        TypeKind::Row => children.iter().try_for_each(|field| item(json, field, row))?,
        TypeKind::Array => nested.range(row).try_for_each(|element| item(json, &children[0], element))?,
        _ => {
            // The comparison key of a map is the map with its entries sorted.
            let sorted = nested.comparison_key();
            for entry in sorted.range(row) {
                quote(sorted.children()[0].text(entry), json)?;
                json.push(b':');
                item(json, &sorted.children()[1], entry)?;
            }
        }
    }
    json.pop_if(|last| *last == b',');
    json.push(close);
    push_json(out, json)
}
