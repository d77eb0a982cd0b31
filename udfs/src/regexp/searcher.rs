//! Each thread's working memory for a pattern, and the choice of the engine for each search.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::dfa::onepass;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input, hybrid, meta};

use super::pattern::{Compiled, Pattern};
use super::scan::{Scan, TooCostly};

/// How many patterns a thread keeps working memory for.
const KEPT_SEARCHERS: usize = 16;

/// The library's search cannot be stopped, so it gets only those that are short at their worst, in all or for each byte.
const MAX_STEPS: usize = 100_000_000;
const MAX_STEPS_PER_BYTE: usize = 128;

/// Each search can read all the text that is left. After this many, one that is longer than this gets a [`Scan`].
const MAX_SEARCHES: usize = 32;
const MAX_REREAD_BYTES: usize = 4096;

/// The searchers of the patterns that a thread met last, the latest first.
#[derive(Default)]
pub struct Scratch(Vec<Searcher>);

pub struct Searcher {
    pattern: Arc<Compiled>,
    cache: meta::Cache,
    group_cache: Option<onepass::Cache>,
    scan_cache: Option<hybrid::regex::Cache>,
    /// The start and end of each group in the last match.
    slots: Vec<Option<NonMaxUsize>>,
}

impl Pattern {
    #[inline]
    pub fn searcher<'s>(&self, Scratch(searchers): &'s mut Scratch) -> &'s mut Searcher {
        let known = searchers.iter().position(|searcher| Arc::ptr_eq(&searcher.pattern, &self.0));
        let index = known.unwrap_or_else(|| {
            searchers.truncate(KEPT_SEARCHERS - 1);
            searchers.insert(0, Searcher::new(&self.0));
            0
        });
        &mut searchers[index]
    }
}

type Found = Result<Option<Range<usize>>, TooCostly>;

impl Searcher {
    #[cold]
    fn new(pattern: &Arc<Compiled>) -> Self {
        Self {
            pattern: pattern.clone(),
            cache: pattern.regex.create_cache(),
            group_cache: pattern.groups.as_ref().map(onepass::DFA::create_cache),
            scan_cache: None,
            slots: vec![None; pattern.group_count * 2],
        }
    }

    #[inline]
    fn could_take_long(&self, bytes: usize) -> bool {
        self.pattern.steps_per_byte > MAX_STEPS_PER_BYTE && bytes * self.pattern.steps_per_byte > MAX_STEPS
    }

    #[inline]
    pub fn is_match(&mut self, text: &str) -> Result<bool, TooCostly> {
        match self.by_chain(text, 0) {
            Ok(found) => Ok(found.is_some()),
            Err(start) if self.could_take_long(text.len()) => {
                Ok(self.by_scan(&mut Scan::new(text), start, 0)?.is_some())
            }
            Err(start) => {
                let input = Input::new(text).range(start..).earliest(true);
                Ok(self.pattern.regex.search_half_with(&mut self.cache, &input).is_some())
            }
        }
    }

    /// The first match. Groups are sure to be found only if `group` is not 0.
    #[inline]
    pub fn find(&mut self, text: &str, group: usize) -> Found {
        match self.by_chain(text, 0) {
            Ok(found) => Ok(found),
            Err(start) if self.could_take_long(text.len()) => self.by_scan(&mut Scan::new(text), start, group),
            Err(start) => Ok(self.by_library(text, start, group)),
        }
    }

    /// Visits each match from byte `start` on, until `visit` gives false. An empty one may directly follow another, as
    /// in Presto.
    #[inline]
    pub fn for_each_match(
        &mut self,
        text: &str,
        mut start: usize,
        group: usize,
        mut visit: impl FnMut(Range<usize>, &Self) -> Result<bool, String>,
    ) -> Result<(), String> {
        let (mut scan, mut searches) = (None, 0);
        loop {
            let found = match self.by_chain(text, start) {
                Ok(found) => found,
                Err(start) => {
                    searches += 1;
                    let rereads = searches > MAX_SEARCHES && text.len() - start > MAX_REREAD_BYTES;
                    if rereads && self.pattern.reads_ahead || self.could_take_long(text.len()) {
                        let scan = scan.get_or_insert_with(|| Scan::new(text));
                        self.by_scan(scan, start, group).map_err(|error| error.to_string())?
                    } else {
                        self.by_library(text, start, group)
                    }
                }
            };
            let Some(found) = found else { return Ok(()) };
            if !visit(found.clone(), self)? || found.start == text.len() {
                return Ok(());
            }
            start = if found.is_empty() { text.ceil_char_boundary(found.end + 1) } else { found.end };
        }
    }

    /// A group of the last match, if it took part.
    #[inline]
    pub fn group<'t>(&self, text: &'t str, group: usize) -> Option<&'t str> {
        text.get(self.slots[group * 2]?.get()..self.slots[group * 2 + 1]?.get())
    }

    /// `Err` has the byte from which another engine must go on.
    #[inline(always)]
    fn by_chain(&mut self, text: &str, start: usize) -> Result<Option<Range<usize>>, usize> {
        self.pattern.chain.as_ref().ok_or(start)?.find(text, start, &mut self.slots)
    }

    fn by_library(&mut self, text: &str, start: usize, group: usize) -> Option<Range<usize>> {
        let input = Input::new(text).range(start..);
        if group == 0 || self.group_cache.is_none() {
            let slots = if group == 0 { &mut self.slots[..2] } else { &mut self.slots[..] };
            self.pattern.regex.search_slots_with(&mut self.cache, &input, slots)?;
            return Some(slots[0]?.get()..slots[1]?.get());
        }
        // The first place that could start a match mostly does, which saves two scans.
        if let Some(first) = &self.pattern.start {
            let guess = first.find(text.as_bytes(), input.get_span())?.start;
            if let Some(found) = self.with_groups(text, guess..text.len()) {
                return Some(found);
            }
        }
        let found = self.pattern.regex.search_with(&mut self.cache, &input)?;
        self.with_groups(text, found.range())
    }

    fn by_scan(&mut self, scan: &mut Scan<'_>, start: usize, group: usize) -> Found {
        let automata = self.pattern.automata().ok_or(TooCostly)?;
        let cache = self.scan_cache.get_or_insert_with(|| automata.create_cache());
        let Some(found) = scan.find(automata, cache, start)? else { return Ok(None) };
        if group == 0 {
            (self.slots[0], self.slots[1]) = (NonMaxUsize::new(found.start), NonMaxUsize::new(found.end));
            Ok(Some(found))
        } else if self.group_cache.is_none() && self.could_take_long(found.len() / 8) {
            Err(TooCostly)
        } else {
            Ok(self.with_groups(scan.text(), found))
        }
    }

    /// The match at the start of these bytes, with its groups.
    fn with_groups(&mut self, text: &str, bytes: Range<usize>) -> Option<Range<usize>> {
        let input = Input::new(text).range(bytes).anchored(Anchored::Yes);
        match self.pattern.groups.as_ref().zip(self.group_cache.as_mut()) {
            Some((groups, cache)) => groups.try_search_slots(cache, &input, &mut self.slots).ok()??,
            None => self.pattern.regex.search_slots_with(&mut self.cache, &input, &mut self.slots)?,
        };
        Some(self.slots[0]?.get()..self.slots[1]?.get())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn patterns() -> impl Strategy<Value = String> {
        let atoms = ["a", "b", "é", "ab", "@", "[ab]", "[^a]", "[^@é]", "[0-9]", ".", "(?:a|b1)"];
        let counts = ["", "", "", "*", "+", "+", "?", "{2}", "{1,2}", "+?"];
        let part = (prop::sample::select(atoms.to_vec()), prop::sample::select(counts.to_vec()), any::<bool>());
        let part = part.prop_map(
            |(atom, count, is_group)| if is_group { format!("({atom}{count})") } else { format!("{atom}{count}") },
        );
        let ends =
            (prop::sample::select(vec!["", "", "", "^", "a.*1|"]), prop::sample::select(vec!["", "", "", "$", r"\B"]));
        (prop::collection::vec(part, 1..4), ends)
            .prop_map(|(parts, (start, end))| format!("{start}{}{end}", parts.concat()))
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn every_engine_finds_what_the_library_does(source in patterns(), texts in prop::array::uniform4("[ab1@é\n]{0,12}|[aab]{70}1?")) {
            let pattern: Pattern = source.parse().unwrap();
            let reference = regex::Regex::new(&crate::regexp::syntax::translate(&source)).unwrap();
            let mut searcher = Searcher::new(&pattern.0);
            let groups = |searcher: &Searcher, text| (0..pattern.0.group_count).map(|group| searcher.group(text, group)).collect::<Vec<_>>();
            for text in &texts {
                prop_assert_eq!(searcher.is_match(text).unwrap(), reference.is_match(text));
                let mut scan = Scan::new(text);
                for start in (0..=text.len()).filter(|start| text.is_char_boundary(*start)) {
                    let expected = reference.captures_at(text, start);
                    let range = expected.as_ref().map(|groups| groups.get_match().range());
                    let expected = expected.map(|groups| groups.iter().map(|group| Some(group?.as_str())).collect::<Vec<_>>());
                    for engine in 0..2 {
                        let found = match engine {
                            0 => searcher.by_chain(text, start).unwrap_or_else(|start| searcher.by_library(text, start, 1)),
                            _ => searcher.by_scan(&mut scan, start, 1).unwrap(),
                        };
                        prop_assert_eq!(&found, &range, "engine {} in {:?} from {}", engine, text, start);
                        prop_assert_eq!(&found.map(|_| groups(&searcher, text)), &expected);
                    }
                }
            }
        }
    }
}
