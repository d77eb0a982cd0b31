//! Walks the tokens of a JSON text. What it skips is checked only for balance.

use std::borrow::Cow;
use std::hint::cold_path;
use std::ops::Range;

use super::index::Block;
use super::path::Member;
use super::strings;

/// A token of a text. Methods that move it give `None` at the end of the text, or at a fault.
#[derive(Clone, Copy)]
pub struct Cursor<'t, 'i> {
    text: &'t str,
    blocks: &'i [Block],
    has_escapes: bool,
    /// The first byte of a block that is not past the token.
    base: usize,
    /// The quotes of that block that have not been passed.
    quotes: u64,
    position: usize,
    byte: u8,
}

/// Whether a byte ends a number or another word.
static ENDS_WORD: [bool; 256] = {
    let (mut ends, mut byte) = ([false; 256], 0);
    while byte < 128 {
        ends[byte] = matches!(byte as u8, 0..=b' ' | b'"' | b',' | b':' | b'[' | b']' | b'{' | b'}');
        byte += 1;
    }
    ends
};

/// A square bracket differs from its curly one only in one bit.
#[inline(always)]
fn is_opening(byte: u8) -> bool {
    byte | 0x20 == b'{'
}

/// Where the first byte from `start` on is that is not whitespace. As a loop in each caller, it would slow them all.
#[inline(never)]
fn skip_spaces(text: &[u8], start: usize) -> usize {
    start + text[start..].iter().take_while(|byte| **byte <= b' ').count()
}

/// The length of the number or other word that the text starts with.
#[inline(always)]
pub fn word_length(text: &[u8]) -> usize {
    let ends_word = |byte: &u8| ENDS_WORD[usize::from(*byte)];
    // The search of a fixed length is unrolled.
    text.first_chunk::<8>().and_then(|near| near.iter().position(ends_word)).unwrap_or_else(|| long_word_length(text))
}

#[inline(never)]
fn long_word_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| !ENDS_WORD[usize::from(**byte)]).count()
}

/// Most keys are short, and then their first and last four bytes decide with no call of `memcmp`.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            _ => a.first() == b.first() && a == b,
        }
}

impl<'t, 'i> Cursor<'t, 'i> {
    #[inline(always)]
    pub fn new(text: &'t str, blocks: &'i [Block], has_escapes: bool) -> Option<Self> {
        let mut cursor =
            Self { text, blocks, has_escapes, base: 0, quotes: blocks.first()?.quotes, position: 0, byte: 0 };
        cursor.land_on(0).map(|_| cursor)
    }

    /// The token's first byte.
    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.byte
    }

    /// Where the token starts.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether the text's last token closes this one, if this opens an object or an array.
    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        // Each closing bracket comes two after its opening one.
        let ends = |text: &[u8]| text.last() == Some(&self.byte.wrapping_add(2));
        ends(self.text.as_bytes()) || !is_opening(self.byte) || ends(self.text.as_bytes().trim_ascii_end())
    }

    /// Moves to the first token from a position on.
    #[inline(always)]
    fn land_on(&mut self, position: usize) -> Option<u8> {
        let bytes = self.text.as_bytes();
        (self.position, self.byte) = (position, *bytes.get(position)?);
        if self.byte <= b' ' {
            cold_path();
            // One space is the usual case.
            self.position += 1;
            if *bytes.get(self.position)? <= b' ' {
                self.position = skip_spaces(bytes, self.position);
            }
            self.byte = *bytes.get(self.position)?;
        }
        Some(self.byte)
    }

    /// From the last byte of a token, moves to the next one, and gives its first byte.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<u8> {
        self.land_on(self.position + 1)
    }

    /// Gives the next block's brackets.
    #[inline(always)]
    fn next_block(&mut self) -> Option<u64> {
        self.base += 64;
        let block = self.blocks.get(self.base / 64)?;
        self.quotes = block.quotes;
        Some(block.brackets)
    }

    /// Passes a quote, and tells where it is.
    #[inline(always)]
    fn next_quote(&mut self) -> Option<usize> {
        while self.quotes == 0 {
            cold_path();
            self.next_block()?;
        }
        let position = self.base + self.quotes.trailing_zeros() as usize;
        self.quotes &= self.quotes - 1;
        Some(position)
    }

    /// Moves to the end of the string that starts here, and tells what is between its quotes.
    #[inline(always)]
    fn finish_string(&mut self) -> Option<Range<usize>> {
        let start = self.position + 1;
        self.next_quote()?;
        self.position = self.next_quote()?;
        Some(start..self.position)
    }

    #[inline(always)]
    fn finish_container(&mut self) -> Option<()> {
        while self.position - self.base >= 64 {
            cold_path();
            self.next_block()?;
        }
        let mut brackets = self.blocks.get(self.base / 64)?.brackets & !1 << (self.position - self.base);
        // A bracket is in a string if an odd number of quotes come before it.
        let (mut depth, mut passed) = (1_usize, 0);
        loop {
            while brackets == 0 {
                passed ^= self.quotes.count_ones();
                brackets = self.next_block()?;
            }
            let before = brackets ^ (brackets - 1);
            if (passed ^ (self.quotes & before).count_ones()).is_multiple_of(2) {
                self.position = self.base + brackets.trailing_zeros() as usize;
                depth = if is_opening(*self.text.as_bytes().get(self.position)?) { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    self.quotes &= !before;
                    return Some(());
                }
            }
            brackets &= brackets - 1;
        }
    }

    /// Moves to the last byte of the value that starts here.
    #[inline(always)]
    fn finish_value(&mut self) -> Option<()> {
        if !ENDS_WORD[usize::from(self.byte)] {
            self.position += word_length(self.text.as_bytes().get(self.position + 1..)?);
            Some(())
        } else if self.byte == b'"' {
            self.finish_string().map(drop)
        } else {
            is_opening(self.byte).then_some(())?;
            self.finish_container()
        }
    }

    /// The text of the value that starts here. The cursor moves to its last byte.
    #[inline(always)]
    pub fn value(&mut self) -> Option<&'t str> {
        let start = self.position;
        self.finish_value()?;
        self.text.get(start..self.position + 1)
    }

    /// The text of a string, or the spelling of a number or a boolean.
    #[inline(always)]
    pub fn scalar(mut self) -> Option<Cow<'t, str>> {
        if self.byte == b'"' {
            let written = self.text.get(self.finish_string()?)?;
            return if self.has_escapes { strings::unescape(written) } else { Some(written.into()) };
        }
        let is_number = matches!(self.byte, b'-' | b'0'..=b'9');
        (!is_opening(self.byte)).then_some(())?;
        self.value().filter(|word| is_number || matches!(*word, "true" | "false")).map(Cow::from)
    }

    /// From the start of a key, moves to its value, and tells where the key is written.
    #[inline(always)]
    fn pass_key(&mut self) -> Option<Range<usize>> {
        (self.byte == b'"').then_some(())?;
        let key = self.finish_string()?;
        (self.advance()? == b':').then_some(())?;
        self.advance().map(|_| key)
    }

    /// From the start of a value, moves past the comma after it, and tells whether there was one.
    #[inline(always)]
    fn pass_value(&mut self, close: u8) -> Option<bool> {
        self.finish_value()?;
        match self.advance()? {
            b',' => self.advance().map(|_| true),
            other => (other == close).then_some(false),
        }
    }

    /// Moves from the start of an object or an array to the first value that `member` names.
    #[inline(always)]
    pub fn enter(&mut self, member: &Member) -> Option<()> {
        if self.byte != b'{' {
            cold_path();
            *self = self.element(member.index?)?;
            return Some(());
        }
        self.advance()?;
        loop {
            let key = self.pass_key()?;
            let is_wanted = if self.has_escapes {
                cold_path();
                strings::stands_for(self.text.get(key)?, &member.key)?
            } else {
                same_bytes(self.text.as_bytes().get(key)?, member.key.as_bytes())
            };
            if is_wanted {
                return Some(());
            }
            self.pass_value(b'}')?.then_some(())?;
        }
    }

    /// An element of the array that starts here, counted from 0, or from the end if negative.
    pub fn element(mut self, index: i64) -> Option<Self> {
        (self.byte == b'[').then_some(())?;
        let skipped =
            usize::try_from(index).ok().or_else(|| self.size()?.checked_sub(index.unsigned_abs() as usize))?;
        (self.advance()? != b']').then_some(())?;
        for _ in 0..skipped {
            self.pass_value(b']')?.then_some(())?;
        }
        Some(self)
    }

    /// Whether `test` holds for a value of the object or the array that starts here.
    #[inline(always)]
    pub fn any(mut self, mut test: impl FnMut(Self) -> bool) -> Option<bool> {
        let close = if self.byte == b'{' { b'}' } else { b']' };
        let mut has_more = self.advance()? != close;
        while has_more {
            if close == b'}' {
                self.pass_key()?;
            }
            if test(self) {
                return Some(true);
            }
            has_more = self.pass_value(close)?;
        }
        Some(false)
    }

    /// The number of members of the value that starts here. A scalar has none.
    pub fn size(self) -> Option<usize> {
        let mut count = 0;
        match self.byte {
            b'{' | b'[' => self.any(|_| {
                count += 1;
                false
            })?,
            b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => false,
            _ => return None,
        };
        Some(count)
    }
}
