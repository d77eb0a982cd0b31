//! Damaged text makes no parser panic, and what one accepts reads back the same from its printed form.

mod files;
mod statements;
mod values;

use std::ops::Range;

use crate::seeds::seeds;

const PIECES: [&str; 40] = [
    "",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "\"",
    "'",
    "\\",
    ",",
    ";",
    ":",
    ".",
    "-",
    "+",
    "*",
    "%",
    "$",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "0",
    "1",
    "9",
    "60",
    "00000000000",
    "2147483648",
    "9223372036854775808",
    "e",
    "e999",
    "T",
    "Z",
    "é",
    "日",
    "🦀",
    "\u{feff}",
    "\\ud800",
];

/// Makes text that is a few slips away from valid.
struct Mutator {
    seed: u64,
    random: fastrand::Rng,
}

fn mutators() -> impl Iterator<Item = Mutator> {
    seeds().map(|seed| Mutator { seed, random: fastrand::Rng::with_seed(seed) })
}

impl Mutator {
    fn pick<'a>(&mut self, texts: &[&'a str]) -> &'a str {
        texts[self.random.usize(..texts.len())]
    }

    fn span(&mut self, text: &str) -> Range<usize> {
        let (start, longest) = (self.random.usize(..=text.len()), [0, 1, 1, 3, 20][self.random.usize(..5)]);
        text.floor_char_boundary(start)..text.floor_char_boundary(start + self.random.usize(..=longest))
    }

    /// One of `samples`, with up to three parts replaced by a stray piece or by a part of another.
    fn text(&mut self, samples: &[&str]) -> String {
        let mut text = self.pick(samples).to_owned();
        for _ in 0..self.random.usize(..4) {
            let (place, other) = (self.span(&text), self.pick(samples));
            text.replace_range(place, if self.random.bool() { self.pick(&PIECES) } else { &other[self.span(other)] });
        }
        text
    }

    fn texts(&mut self, samples: &[&str], count: usize) -> Vec<String> {
        (0..count).map(|_| self.text(samples)).collect()
    }
}
