//! Patterns such as `id=([0-9]+)&`, which are text and runs of characters that never have to give any back.
//!
//! Most patterns in queries are like that, and on short text the set-up of a general search takes longer than all this.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::string::characters;

/// A longer pattern is left to the library.
const MAX_LINKS: usize = 32;

/// Up to this length, a search has nothing to gain from set-up.
const SHORT_TEXT: usize = 64;

type Bytes = [bool; 256];

enum Link {
    Text(Box<str>),
    /// As many of the bytes as there are, up to the most.
    Run {
        bytes: Box<Bytes>,
        least: usize,
        most: usize,
    },
    /// The start or the end of a group, by its slot.
    Mark(usize),
    Start,
    End,
}

/// How the places where a match could start are found.
enum Lead {
    Anchored,
    Text(Box<str>, Box<Finder<'static>>),
    /// If `is_whole_run`, a match that fails from one byte fails from those that follow it in the run.
    Bytes {
        bytes: Box<Bytes>,
        is_whole_run: bool,
        longest_text: usize,
    },
}

pub struct Chain {
    lead: Lead,
    links: Vec<Link>,
}

/// A run of one character or class, if bytes alone can tell where it ends.
fn run(of: &Hir, least: usize, most: usize) -> Option<Link> {
    let ranges = match of.kind() {
        HirKind::Class(Class::Unicode(class)) => class.iter().map(|range| range.start()..=range.end()).collect(),
        HirKind::Literal(literal) if literal.0.len() == 1 => vec![char::from(literal.0[0])..=char::from(literal.0[0])],
        _ => return None,
    };
    let last = ranges.last()?;
    let takes_all_others = last.contains(&'\u{80}') && last.contains(&char::MAX) && least <= 1 && most == usize::MAX;
    let has = |byte: usize| {
        if byte < 0x80 { ranges.iter().any(|range| range.contains(&char::from(byte as u8))) } else { takes_all_others }
    };
    (last.end().is_ascii() || takes_all_others).then(|| Link::Run {
        bytes: Box::new(std::array::from_fn(has)),
        least,
        most,
    })
}

fn add_links(syntax: &Hir, links: &mut Vec<Link>) -> Option<()> {
    let link = match syntax.kind() {
        _ if links.len() >= MAX_LINKS => return None,
        HirKind::Concat(parts) => return parts.iter().try_for_each(|part| add_links(part, links)),
        HirKind::Capture(group) => {
            links.push(Link::Mark(2 * group.index as usize));
            add_links(&group.sub, links)?;
            Link::Mark(2 * group.index as usize + 1)
        }
        HirKind::Literal(literal) => Link::Text(str::from_utf8(&literal.0).ok()?.into()),
        HirKind::Class(_) => run(syntax, 1, 1)?,
        HirKind::Repetition(repeated) if repeated.greedy => {
            run(&repeated.sub, repeated.min as usize, repeated.max.map_or(usize::MAX, |most| most as usize))?
        }
        HirKind::Look(Look::Start) => Link::Start,
        HirKind::Look(Look::End) => Link::End,
        _ => return None,
    };
    links.push(link);
    Some(())
}

/// Whether the links could need one of the bytes first, so that a run before them would have to give it back.
fn could_start_with(links: &[Link], given: &Bytes) -> bool {
    match links {
        [] | [Link::End, ..] => false,
        [Link::Start, ..] => true,
        [Link::Text(text), ..] => given[usize::from(text.as_bytes()[0])],
        [Link::Mark(_), rest @ ..] => could_start_with(rest, given),
        [Link::Run { bytes, least, .. }, rest @ ..] => {
            bytes.iter().zip(given).any(|(a, b)| a & b) || *least == 0 && could_start_with(rest, given)
        }
    }
}

impl Chain {
    pub fn of(syntax: &Hir) -> Option<Self> {
        let mut links = Vec::new();
        add_links(syntax, &mut links)?;
        let gives_back = |(index, link): (usize, &Link)| matches!(link, Link::Run { bytes, least, most } if least < most && could_start_with(&links[index + 1..], bytes));
        let lead = match links.iter().find(|link| !matches!(link, Link::Mark(_)))? {
            _ if links.iter().enumerate().any(gives_back) => return None,
            Link::Start => Lead::Anchored,
            Link::Text(text) => Lead::Text(text.clone(), Box::new(Finder::new(&**text).into_owned())),
            Link::Run { bytes, least: 1.., most } => {
                // The library finds text inside a pattern, or the end, faster than this finds the first byte.
                let has_landmark = links.iter().any(|link| matches!(link, Link::Text(_) | Link::End));
                let longest_text = if has_landmark { SHORT_TEXT } else { usize::MAX };
                Lead::Bytes { bytes: bytes.clone(), is_whole_run: *most == usize::MAX, longest_text }
            }
            _ => return None,
        };
        Some(Self { lead, links })
    }

    /// The first match from byte `from` on, whose groups go to `slots`. Where another engine would do better, `Err`
    /// has the byte for it to go on from.
    #[inline]
    pub fn find(
        &self,
        text: &str,
        mut from: usize,
        slots: &mut [Option<NonMaxUsize>],
    ) -> Result<Option<Range<usize>>, usize> {
        // Failed attempts may read each byte a few times, and no more.
        let (first, mut wasted) = (from, 0);
        loop {
            let rest = &text[from..];
            let skipped = match &self.lead {
                Lead::Anchored => (from == 0).then_some(0),
                Lead::Text(lead, _) if rest.len() <= SHORT_TEXT => characters::find(rest, lead),
                Lead::Text(_, finder) => finder.find(rest.as_bytes()),
                Lead::Bytes { longest_text, .. } if rest.len() > *longest_text => return Err(from),
                Lead::Bytes { bytes, .. } => rest.bytes().position(|byte| bytes[usize::from(byte)]),
            };
            let Some(start) = skipped.map(|skipped| from + skipped) else { return Ok(None) };
            match self.end_of_match(text.as_bytes(), start, slots) {
                Ok(end) => {
                    (slots[0], slots[1]) = (NonMaxUsize::new(start), NonMaxUsize::new(end));
                    return Ok(Some(start..end));
                }
                Err(reached) => wasted += reached - start + 8,
            }
            from = match &self.lead {
                Lead::Anchored => return Ok(None),
                Lead::Bytes { bytes, is_whole_run: true, .. } => start + run_length(&text.as_bytes()[start..], bytes),
                _ => text.ceil_char_boundary(start + 1),
            };
            if wasted > 2 * (from - first) + SHORT_TEXT {
                return Err(from);
            }
        }
    }

    /// `Err` has how far the attempt came.
    #[inline(always)]
    fn end_of_match(&self, text: &[u8], mut at: usize, slots: &mut [Option<NonMaxUsize>]) -> Result<usize, usize> {
        for link in &self.links {
            let rest = &text[at..];
            let (len, least) = match link {
                Link::Text(wanted) => (wanted.bytes().zip(rest).take_while(|(a, b)| a == *b).count(), wanted.len()),
                Link::Run { bytes, least, most } => (run_length(&rest[..rest.len().min(*most)], bytes), *least),
                Link::Mark(slot) => {
                    slots[*slot] = NonMaxUsize::new(at);
                    continue;
                }
                Link::Start => (0, at),
                Link::End => (0, rest.len()),
            };
            at += len;
            if len < least {
                return Err(at);
            }
        }
        Ok(at)
    }
}

#[inline(always)]
fn run_length(text: &[u8], bytes: &Bytes) -> usize {
    text.iter().position(|byte| !bytes[usize::from(*byte)]).unwrap_or(text.len())
}
