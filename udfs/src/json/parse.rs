//! Checks a whole JSON value, and lists its parts. It does not recurse.

use super::cursor::Cursor;
use super::strings;

/// A value or a key. What it holds comes straight after it.
#[derive(Clone, Copy)]
pub struct Node {
    pub start: u32,
    /// While a container is open, the node of its last key, or 0.
    pub end: u32,
    /// The first node that is not inside it. While a container is open, the container around it.
    pub next: u32,
    pub is_key: bool,
    /// Whether it is written in normal form already.
    pub is_normal: bool,
}

/// The container around the root.
const OUTSIDE: u32 = u32::MAX;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The bytes after at least one digit.
#[inline(always)]
fn after_digits(word: &[u8]) -> Option<&[u8]> {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| &word[digits..])
}

#[inline(always)]
fn check_word(word: &[u8]) -> Option<()> {
    let mut rest = match word {
        b"true" | b"false" | b"null" => return Some(()),
        [b'0', rest @ ..] | [b'-', b'0', rest @ ..] => rest,
        [b'-', digits @ ..] | digits => after_digits(digits)?,
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    if let [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] = rest {
        rest = after_digits(exponent)?;
    }
    rest.is_empty().then_some(())
}

struct Parser<'t, 'i, 'n> {
    text: &'t [u8],
    cursor: Cursor<'t, 'i>,
    nodes: &'n mut Vec<Node>,
    is_plain: bool,
    /// Whatever starts before this byte, and is still open, is not in normal form.
    normal_from: u32,
}

/// Lists the nodes of the value at the cursor, if it is well formed, and tells whether all its strings are in normal form.
pub fn parse<'t>(text: &'t str, cursor: Cursor<'t, '_>, nodes: &mut Vec<Node>) -> Option<bool> {
    let is_plain = strings::is_plain({ cursor }.value()?);
    nodes.clear();
    Parser { text: text.as_bytes(), cursor, nodes, is_plain, normal_from: 0 }.run().map(|()| is_plain)
}

impl Parser<'_, '_, '_> {
    #[inline(always)]
    fn run(mut self) -> Option<()> {
        let (mut open, mut close) = (OUTSIDE, 0);
        loop {
            if close == b'}' {
                self.key(open)?;
            }
            let mut byte = self.cursor.byte();
            if matches!(byte, b'{' | b'[') {
                let (start, next) = (self.cursor.position() as u32, open);
                // Each closing bracket comes two after its opening one.
                (open, close) = (self.nodes.len() as u32, byte + 2);
                self.nodes.push(Node { start, end: 0, next, is_key: false, is_normal: false });
                byte = self.advance()?;
                if byte != close {
                    continue;
                }
            } else {
                self.scalar(false)?;
                if open == OUTSIDE {
                    return Some(());
                }
                byte = self.advance()?;
            }
            while byte == close {
                let (end, count) = (self.cursor.position() as u32 + 1, self.nodes.len() as u32);
                let closed = &mut self.nodes[open as usize];
                (open, closed.next, closed.end) = (closed.next, count, end);
                closed.is_normal = closed.start >= self.normal_from;
                let Some(around) = self.nodes.get(open as usize) else { return Some(()) };
                close = self.text[around.start as usize] + 2;
                byte = self.advance()?;
            }
            (byte == b',').then_some(())?;
            self.advance()?;
        }
    }

    /// The cursor skips any control character, and JSON has only four kinds of space.
    #[inline(always)]
    fn advance(&mut self) -> Option<u8> {
        let after = self.cursor.position() + 1;
        let byte = self.cursor.advance()?;
        if self.cursor.position() != after {
            self.normal_from = after as u32;
            self.text[after..self.cursor.position()].iter().all(|byte| is_space(*byte)).then_some(())?;
        }
        Some(byte)
    }

    #[inline(always)]
    fn scalar(&mut self, is_key: bool) -> Option<()> {
        let (start, is_string) = (self.cursor.position() as u32, self.cursor.byte() == b'"');
        let token = self.cursor.value()?;
        let is_normal = !is_string || self.is_plain || strings::is_plain(token);
        if !is_string {
            check_word(token.as_bytes())?;
        } else if !is_normal {
            strings::check_escapes(token)?;
            self.normal_from = start;
        }
        let (end, next) = (start + token.len() as u32, self.nodes.len() as u32 + 1);
        self.nodes.push(Node { start, end, next, is_key, is_normal });
        Some(())
    }

    /// Moves from the start of a key to its value.
    #[inline(always)]
    fn key(&mut self, object: u32) -> Option<()> {
        (self.cursor.byte() == b'"').then_some(())?;
        let key = self.nodes.len();
        self.scalar(true)?;
        let last = std::mem::replace(&mut self.nodes[object as usize].end, key as u32) as usize;
        let name = |node: usize| &self.text[self.nodes[node].start as usize + 1..self.nodes[node].end as usize - 1];
        if last > 0 && name(last).iter().gt(name(key)) {
            self.normal_from = self.nodes[key].start;
        }
        (self.advance()? == b':').then_some(())?;
        self.advance().map(drop)
    }
}
