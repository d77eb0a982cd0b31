//! A compiled pattern.

use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use regex_automata::dfa::onepass;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, PatternID};

use super::chain::Chain;
use super::scan::Automata;

/// Parsing comes before the limit on the compiled size, and can take thousands of bytes for each.
const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_COMPILED_BYTES: usize = 10 << 20;
/// A search for groups keeps their places for each state.
const MAX_STATES_TIMES_GROUPS: usize = 4_000_000;

pub struct Pattern(pub(super) Arc<Compiled>);

pub(super) struct Compiled {
    pub regex: Regex,
    /// Takes the place of all the rest, for the simplest patterns.
    pub chain: Option<Chain>,
    /// Finds the groups of a known match in one scan, for the patterns that allow it.
    pub groups: Option<onepass::DFA>,
    /// Finds the text that each match starts with.
    pub start: Option<Prefilter>,
    /// With the whole match.
    pub group_count: usize,
    /// The most steps that `regex` takes for a byte of text.
    pub steps_per_byte: usize,
    /// Whether a search can read far past the end of its match.
    pub reads_ahead: bool,
    source: String,
    automata: OnceLock<Option<Automata>>,
}

impl Compiled {
    /// Made when the first long text needs them.
    pub fn automata(&self) -> Option<&Automata> {
        self.automata.get_or_init(|| Automata::new(&self.source)).as_ref()
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(pattern: &str) -> Result<Self, String> {
        let invalid = |cause: &dyn std::fmt::Display| format!("invalid regular expression: {cause}");
        let too_large = || invalid(&"it is too large");
        let source =
            (pattern.len() <= MAX_PATTERN_BYTES).then(|| super::syntax::translate(pattern)).ok_or_else(too_large)?;
        let syntax = regex_syntax::parse(&source).map_err(|error| match &error {
            regex_syntax::Error::Parse(error) => invalid(error.kind()),
            regex_syntax::Error::Translate(error) => invalid(error.kind()),
            other => invalid(other),
        })?;
        let limited = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let nfa = thompson::Compiler::new().configure(limited).build_from_hir(&syntax).map_err(|_| too_large())?;
        let (properties, states) = (syntax.properties(), nfa.states().len());
        let group_count = nfa.group_info().group_len(PatternID::ZERO);
        if states * group_count > MAX_STATES_TIMES_GROUPS {
            return Err(too_large());
        }
        let limited = onepass::Config::new().size_limit(Some(1 << 18));
        let groups =
            (group_count > 1).then(|| onepass::DFA::builder().configure(limited).build_from_nfa(nfa).ok()).flatten();
        let start = groups.as_ref().and_then(|_| Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &syntax));
        Ok(Self(Arc::new(Compiled {
            regex: Regex::builder().build_from_hir(&syntax).map_err(|_| too_large())?,
            chain: Chain::of(&syntax),
            groups,
            start: start.filter(Prefilter::is_fast),
            group_count,
            steps_per_byte: properties.maximum_len().filter(|_| properties.is_alternation_literal()).unwrap_or(states),
            reads_ahead: properties.maximum_len().is_none_or(|len| len > 64),
            source,
            automata: OnceLock::new(),
        })))
    }
}

impl Pattern {
    /// A group's number, if the pattern has it.
    #[inline]
    pub fn group(&self, number: i64) -> Result<usize, String> {
        usize::try_from(number)
            .ok()
            .filter(|group| *group < self.0.group_count)
            .ok_or_else(|| format!("the pattern has no group {number}"))
    }

    /// The number of groups, without the whole match.
    pub fn group_count(&self) -> usize {
        self.0.group_count - 1
    }

    pub fn named_group(&self, name: &str) -> Result<usize, String> {
        self.0
            .regex
            .group_info()
            .to_index(PatternID::ZERO, name)
            .ok_or_else(|| format!("the pattern has no group `{name}`"))
    }
}
