//! Searches of a long text, whose time in all is linear in it, or else is refused.
//!
//! To know that `a` is the match of `a.*b|a`, a search reads to the end of the line, so finding every match is
//! quadratic. Here a search stops where an earlier one was in the same state and found nothing more (Reps, "Maximal-munch
//! tokenization in linear time").

use std::ops::Range;

use hashbrown::HashSet;
use regex_automata::hybrid::regex::{Cache, Regex};
use regex_automata::hybrid::{LazyStateID, dfa};
use regex_automata::util::prefilter::Prefilter;
use regex_automata::{Anchored, Input, MatchKind};

/// States are remembered, and work is counted, at the multiples of this many bytes.
const STRIDE: usize = 32;

/// The steps that any text may take, and those that each of its bytes adds.
const BASE_STEPS: usize = 200_000_000;
const STEPS_PER_BYTE: usize = 256;

/// About what it takes to fill an automaton's cache with new states.
const STEPS_PER_FILL: usize = 8_000_000;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the regular expression would take too long on a text of this length")]
pub struct TooCostly;

pub struct Automata {
    regex: Regex,
    start: Option<Prefilter>,
}

impl Automata {
    pub fn new(pattern: &str) -> Option<Self> {
        let regex = Regex::builder().dfa(dfa::Config::new().skip_cache_capacity_check(true)).build(pattern).ok()?;
        let start = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &regex_syntax::parse(pattern).ok()?);
        Some(Self { regex, start: start.filter(Prefilter::is_fast) })
    }

    pub fn create_cache(&self) -> Cache {
        self.regex.create_cache()
    }
}

/// A byte of the text, the state before it, and how often the cache had been cleared, which renumbers states.
type Place = (usize, LazyStateID, usize);

/// What the searches of one text share.
pub struct Scan<'t> {
    text: &'t str,
    steps_left: usize,
    /// The places from which no match can be reached.
    dead_ends: HashSet<Place>,
    /// The places that the present search has passed since its last match.
    trail: Vec<Place>,
}

impl<'t> Scan<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            steps_left: BASE_STEPS + STEPS_PER_BYTE * text.len(),
            dead_ends: HashSet::new(),
            trail: Vec::new(),
        }
    }

    pub fn text(&self) -> &'t str {
        self.text
    }

    /// The first match from byte `start` on.
    pub fn find(
        &mut self,
        automata: &Automata,
        cache: &mut Cache,
        mut start: usize,
    ) -> Result<Option<Range<usize>>, TooCostly> {
        let (forward, reverse) = cache.as_parts_mut();
        if let Some(first) = &automata.start {
            let Some(found) = first.find(self.text.as_bytes(), (start..self.text.len()).into()) else {
                return Ok(None);
            };
            start = found.start;
        }
        while let Some(end) = self.end_of_match(automata.regex.forward(), forward, start)? {
            if self.text.is_char_boundary(end) {
                return Ok(Some(self.start_of_match(automata.regex.reverse(), reverse, start..end)?..end));
            }
            // An empty match inside a character.
            start = self.text.ceil_char_boundary(end);
        }
        Ok(None)
    }

    /// Counts one stride, and the times that the cache was filled since it had been cleared `clears` times.
    fn charge(&mut self, cache: &dfa::Cache, clears: &mut usize) -> Result<(), TooCostly> {
        let fills = cache.clear_count() - std::mem::replace(clears, cache.clear_count());
        self.steps_left = self.steps_left.checked_sub(STRIDE + fills * STEPS_PER_FILL).ok_or(TooCostly)?;
        Ok(())
    }

    /// An automaton reports a match one byte after its end.
    fn end_of_match(
        &mut self,
        dfa: &dfa::DFA,
        cache: &mut dfa::Cache,
        start: usize,
    ) -> Result<Option<usize>, TooCostly> {
        let (bytes, mut clears, mut end) = (self.text.as_bytes(), cache.clear_count(), None);
        let mut state = dfa.start_state_forward(cache, &Input::new(bytes).range(start..)).map_err(|_| TooCostly)?;
        for at in start..=bytes.len() {
            if at.is_multiple_of(STRIDE) {
                self.charge(cache, &mut clears)?;
                if end.is_some() {
                    if self.dead_ends.contains(&(at, state, clears)) {
                        break;
                    }
                    self.trail.push((at, state, clears));
                }
            }
            state = next(dfa, cache, state, bytes.get(at))?;
            if state.is_match() {
                end = Some(at);
                self.trail.clear();
            } else if state.is_dead() {
                break;
            }
        }
        let room = (bytes.len() / 8).saturating_sub(self.dead_ends.len());
        self.dead_ends.extend(self.trail.drain(..).take(room));
        self.charge(cache, &mut clears).map(|()| end)
    }

    fn start_of_match(
        &mut self,
        dfa: &dfa::DFA,
        cache: &mut dfa::Cache,
        within: Range<usize>,
    ) -> Result<usize, TooCostly> {
        let (bytes, mut clears, mut start) = (self.text.as_bytes(), cache.clear_count(), within.end);
        let input = Input::new(bytes).range(within.clone()).anchored(Anchored::Yes);
        let mut state = dfa.start_state_reverse(cache, &input).map_err(|_| TooCostly)?;
        for at in (within.start..=within.end).rev() {
            if at.is_multiple_of(STRIDE) {
                self.charge(cache, &mut clears)?;
            }
            state = next(dfa, cache, state, bytes[..at].last())?;
            if state.is_match() {
                start = at;
            } else if state.is_dead() {
                break;
            }
        }
        self.charge(cache, &mut clears).map(|()| start)
    }
}

/// The state after a byte, or after the end of the text.
#[inline(always)]
fn next(
    dfa: &dfa::DFA,
    cache: &mut dfa::Cache,
    state: LazyStateID,
    byte: Option<&u8>,
) -> Result<LazyStateID, TooCostly> {
    match byte {
        Some(byte) => dfa.next_state(cache, state, *byte),
        None => dfa.next_eoi_state(cache, state),
    }
    .map_err(|_| TooCostly)
}
