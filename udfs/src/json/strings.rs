//! The escapes in JSON strings.

use std::borrow::Cow;

use velox_core::prelude::*;

enum Piece<'a> {
    Plain(&'a str),
    Escaped(char),
    /// Half of a UTF-16 pair, which is no character.
    Surrogate(u16),
}

/// Passes each piece to `visit`, until it gives `None` or an escape is malformed.
#[inline(always)]
fn visit_pieces(mut rest: &str, mut visit: impl FnMut(Piece<'_>) -> Option<()>) -> Option<()> {
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        visit(Piece::Plain(&rest[..at]))?;
        let (piece, len) = escape(&rest[at..])?;
        visit(piece)?;
        rest = &rest[at + len..];
    }
    visit(Piece::Plain(rest))
}

/// The escape that the text starts with, and its length.
fn escape(text: &str) -> Option<(Piece<'static>, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        const_hex::decode_to_array(digits).ok().map(u16::from_be_bytes)
    };
    let character = match text.as_bytes().get(1)? {
        same @ (b'"' | b'\\' | b'/') => char::from(*same),
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            return Some(match char::decode_utf16([0, 6].into_iter().map_while(unit)).next()? {
                Ok(character) => (Piece::Escaped(character), 6 * character.len_utf16()),
                Err(half) => (Piece::Surrogate(half.unpaired_surrogate()), 6),
            });
        }
    };
    Some((Piece::Escaped(character), 2))
}

/// The text that a string stands for, given without its quotes, if it is well formed and is Unicode.
pub fn unescape(written: &str) -> Option<Cow<'_, str>> {
    if !written.contains('\\') {
        return Some(written.into());
    }
    let mut text = String::with_capacity(written.len());
    visit_pieces(written, |piece| {
        match piece {
            Piece::Plain(plain) => text.push_str(plain),
            Piece::Escaped(character) => text.push(character),
            Piece::Surrogate(_) => return None,
        }
        Some(())
    })?;
    Some(text.into())
}

/// Whether a string, given without its quotes, stands for the text.
pub fn stands_for(written: &str, text: &str) -> Option<bool> {
    Some(unescape(written)? == text)
}

/// What stands between the quotes of a string.
#[inline]
pub fn between_quotes(string: &str) -> &str {
    &string[1..string.len() - 1]
}

/// Whether text has neither an escape nor a character that gets one in normal form, other than a control character.
#[inline]
pub fn is_plain(text: &str) -> bool {
    !text.bytes().fold(false, |changes, byte| changes | (byte == b'\\') | (byte >= 0xf0))
}

/// Passes if each escape is well formed.
pub fn check_escapes(string: &str) -> Option<()> {
    visit_pieces(string, |_| Some(()))
}

/// Appends a well-formed string, given with its quotes, with the escapes that a cast to JSON gives it.
pub fn normalize(string: &str, out: &mut StringWriter) {
    out.push('"');
    visit_pieces(between_quotes(string), |piece| {
        match piece {
            Piece::Plain(plain) => write!(out, "{}", Json::escape(plain)),
            Piece::Escaped(character) => write!(out, "{}", Json::escape(character.encode_utf8(&mut [0; 4]))),
            Piece::Surrogate(half) => write!(out, "\\u{half:04X}"),
        }
        Some(())
    });
    out.push('"');
}
