//! The pieces of a `LIKE` pattern between its `%`s, matched against the bytes of UTF-8.

use memchr::memmem::Finder;

/// Stands for `_`. No UTF-8 has this byte.
const WILDCARD: u8 = 0xff;

#[inline(always)]
fn continues_character(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

#[inline(always)]
fn from_next_character(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| continues_character(**byte)).count()..]
}

/// Text in which some characters can be any.
#[derive(Clone, Default)]
pub struct Piece {
    bytes: Vec<u8>,
    has_wildcards: bool,
}

impl Piece {
    pub fn push(&mut self, character: char) {
        self.bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    }

    pub fn push_wildcard(&mut self) {
        self.bytes.push(WILDCARD);
        self.has_wildcards = true;
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The bytes, if it matches nothing else.
    #[inline(always)]
    pub fn literal(&self) -> Option<&[u8]> {
        (!self.has_wildcards).then_some(&self.bytes)
    }

    /// The rest of a text that starts with the piece.
    #[inline(always)]
    pub fn after_start<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        if let Some(literal @ [first, ..]) = self.literal() {
            // Most texts differ at once, which saves a call of `memcmp`.
            return (text.first() == Some(first)).then(|| text.strip_prefix(literal))?;
        }
        self.bytes.iter().try_fold(text, |text, wanted| match text.split_first()? {
            (_, rest) if *wanted == WILDCARD => Some(from_next_character(rest)),
            (byte, rest) => (byte == wanted).then_some(rest),
        })
    }

    /// The rest of a text that ends with the piece.
    #[inline(always)]
    pub fn before_end<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        if let Some(literal @ [.., last]) = self.literal() {
            return (text.last() == Some(last)).then(|| text.strip_suffix(literal))?;
        }
        self.bytes.iter().try_rfold(text, |text, wanted| match text.split_last()? {
            _ if *wanted == WILDCARD => Some(&text[..text.iter().rposition(|byte| !continues_character(*byte))?]),
            (byte, rest) => (byte == wanted).then_some(rest),
        })
    }
}

/// A piece that is not empty, and can be anywhere in the text.
pub enum Floating {
    Literal(Box<Finder<'static>>),
    Wild(Box<ShiftAnd>),
}

impl Floating {
    pub fn new(piece: &Piece) -> Self {
        match piece.literal() {
            Some(literal) => Self::Literal(Box::new(Finder::new(literal).into_owned())),
            None => Self::Wild(Box::new(ShiftAnd::new(&piece.bytes))),
        }
    }

    /// The text after the piece's first occurrence.
    #[inline]
    pub fn after_first<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        match self {
            Self::Literal(finder) => Some(&text[finder.find(text)? + finder.needle().len()..]),
            Self::Wild(search) => {
                let text = &text[search.head.find(text)?..];
                Some(from_next_character(&text[search.last_byte(text)? + 1..]))
            }
        }
    }
}

/// Follows every partial match at once, with one bit for each byte of the piece (Baeza-Yates and Gonnet).
pub struct ShiftAnd {
    /// What comes before the first wildcard.
    head: Finder<'static>,
    len: usize,
    /// For each byte value, and each 64 bytes of the piece: those that it matches, and the wildcards that it continues.
    masks: Vec<[u64; 2]>,
}

impl ShiftAnd {
    fn new(piece: &[u8]) -> Self {
        let words = piece.len().div_ceil(64);
        let mut masks = vec![[0; 2]; 256 * words];
        for (place, wanted) in piece.iter().enumerate() {
            for byte in if *wanted == WILDCARD { 0..=u8::MAX } else { *wanted..=*wanted } {
                let continues = *wanted == WILDCARD && continues_character(byte);
                masks[usize::from(byte) * words + place / 64][usize::from(continues)] |= 1 << (place % 64);
            }
        }
        let head = piece.split(|byte| *byte == WILDCARD).next().unwrap_or_default();
        Self { head: Finder::new(head).into_owned(), len: piece.len(), masks }
    }

    /// Where the first match has the byte that completes it.
    fn last_byte(&self, text: &[u8]) -> Option<usize> {
        let advanced =
            |state: u64, carry: u64, [matches, continues]: [u64; 2]| (state << 1 | carry) & matches | state & continues;
        let complete = 1 << ((self.len - 1) % 64);
        if let Ok(masks) = <&[[u64; 2]; 256]>::try_from(&self.masks[..]) {
            let mut state = 0;
            return text.iter().position(|byte| {
                state = advanced(state, 1, masks[usize::from(*byte)]);
                state & complete != 0
            });
        }
        let words = self.len.div_ceil(64);
        let (mut states, mut next) = (vec![0; words + 1], vec![0; words + 1]);
        // The word before the first has the match of nothing, which every byte can extend.
        (states[0], next[0]) = (1 << 63, 1 << 63);
        text.iter().position(|byte| {
            let masks = &self.masks[usize::from(*byte) * words..][..words];
            for ((next, masks), (before, state)) in next[1..].iter_mut().zip(masks).zip(states.iter().zip(&states[1..]))
            {
                *next = advanced(*state, before >> 63, *masks);
            }
            std::mem::swap(&mut states, &mut next);
            states[words] & complete != 0
        })
    }
}
