//! `LIKE`.

use std::str::FromStr;

use memchr::memmem::Finder;
use velox_core::prelude::*;

use super::wildcards::{Floating, Piece};

/// The most bytes in the pieces that have `_` inside and `%` on both sides. Each 64 of a piece, or fewer, take 4 KiB,
/// and a step for each byte of text.
const MAX_FLOATING_BYTES: usize = 16_384;

/// A piece's searcher is hundreds of bytes, however short it is.
const MAX_PIECES: usize = 4096;

/// A pattern, in the cheapest form that can test it.
enum Pattern {
    Whole(Piece),
    Contains(Box<Finder<'static>>),
    /// Pieces with `%` between them.
    Pieces {
        first: Piece,
        middle: Vec<Floating>,
        last: Piece,
    },
}

impl Pattern {
    fn new(pattern: &str, escape: Option<char>) -> Result<Self, String> {
        let (mut pieces, mut last) = (Vec::new(), Piece::default());
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => {
                    let escaped = characters.next().filter(|next| matches!(next, '%' | '_') || *next == character);
                    last.push(escaped.ok_or("the escape character must be followed by `%`, `_` or itself")?);
                }
                '%' if last.is_empty() && !pieces.is_empty() => {}
                '%' if pieces.len() == MAX_PIECES => return Err(format!("a pattern is limited to {MAX_PIECES} `%`")),
                '%' => pieces.push(std::mem::take(&mut last)),
                '_' => last.push_wildcard(),
                literal => last.push(literal),
            }
        }
        let Some((first, middle)) = pieces.split_first() else { return Ok(Self::Whole(last)) };
        if let [only] = middle
            && let Some(needle) = only.literal().filter(|_| first.is_empty() && last.is_empty())
        {
            return Ok(Self::Contains(Box::new(Finder::new(needle).into_owned())));
        }
        let wild = middle.iter().filter(|piece| piece.literal().is_none());
        if wild.map(|piece| piece.len().next_multiple_of(64)).sum::<usize>() > MAX_FLOATING_BYTES {
            return Err(format!(
                "the parts that have `_` between two `%`, each rounded up to 64 bytes, are limited to {MAX_FLOATING_BYTES} bytes"
            ));
        }
        Ok(Self::Pieces { first: first.clone(), middle: middle.iter().map(Floating::new).collect(), last })
    }

    #[inline]
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Whole(piece) => piece.after_start(text.as_bytes()).is_some_and(<[u8]>::is_empty),
            Self::Contains(needle) => needle.find(text.as_bytes()).is_some(),
            // The earliest place of each piece leaves the most text for those after it.
            Self::Pieces { first, middle, last } => first
                .after_start(text.as_bytes())
                .and_then(|rest| last.before_end(rest))
                .and_then(|between| middle.iter().try_fold(between, |rest, piece| piece.after_first(rest)))
                .is_some(),
        }
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(pattern: &str) -> Result<Self, String> {
        Self::new(pattern, None)
    }
}

/// `text LIKE pattern [ESCAPE character]`: `%` matches any characters, and `_` one.
///
/// ```sql
/// 'special requests' LIKE '%cial%' => true
/// 'naïve' LIKE 'na_ve' => true
/// '50%' LIKE '50!%' ESCAPE '!' => true
/// ```
#[udf(total)]
fn like(text: &str, pattern: Prepared<'_, Pattern>) -> bool {
    pattern.matches(text)
}

// A constant `%needle%` is searched for in whole buffers, since a search in a short string is mostly set-up.
#[vector_udf(name = "like", total)]
fn like_constant(texts: Column<'_, &str>, pattern: Const<Prepared<'_, Pattern>>) -> Values<bool> {
    Values::new(match &**pattern {
        Pattern::Contains(needle) => texts.vector().contains_bytes(needle),
        pattern => velox_core::vector::Flat::of(texts.iter().map(|text| pattern.matches(text))),
    })
}

/// The last pattern and escape character, and what they compiled to.
type LastPattern = Option<(String, char, Pattern)>;

#[udf(name = "like", total)]
fn like_escaped(text: &str, pattern: &str, escape: char, mut last: Local<'_, LastPattern>) -> Result<bool, String> {
    let known = last.take().filter(|(known, known_escape, _)| known == pattern && *known_escape == escape);
    let compiled = known.map_or_else(
        || Pattern::new(pattern, Some(escape)).map(|compiled| (pattern.to_owned(), escape, compiled)),
        Ok,
    )?;
    Ok(last.insert(compiled).2.matches(text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Pattern;

    fn by_regex(text: &str, pattern: &str) -> bool {
        regex::Regex::new(&format!("(?s)^{}$", pattern.replace('_', ".").replace('%', ".*"))).unwrap().is_match(text)
    }

    #[test]
    fn many_short_pieces_are_refused() {
        let is_taken = |piece: &str, count| (piece.repeat(count) + "%").parse::<Pattern>().is_ok();
        assert!(is_taken("%_", 256) && !is_taken("%_", 257));
        assert!(is_taken("%a", 4095) && !is_taken("%a", 4096));
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn patterns_match_as_regular_expressions_do(pattern in "[aé😀_%]{0,7}", texts in prop::array::uniform8("[aé😀ê]{0,7}")) {
            let compiled: Pattern = pattern.parse().unwrap();
            for text in texts {
                prop_assert_eq!(compiled.matches(&text), by_regex(&text, &pattern), "{}", text);
            }
        }

        #[test]
        fn a_long_piece_is_found_where_it_is(text in "[aé😀]{150}", start in 0..50_usize, holes in any::<u128>(), end in "[aé]") {
            let shown = |(index, character)| if holes >> index & 1 == 1 { '_' } else { character };
            let piece: String = text.chars().skip(start).take(90).enumerate().map(shown).collect();
            let pattern = format!("%{piece}{end}%");
            let expected = text.chars().nth(start + 90) == end.chars().next();
            prop_assert_eq!(pattern.parse::<Pattern>().unwrap().matches(&text), expected);
        }
    }
}
