//! Fetching a later chunk of the arguments from memory while this one is computed.
//!
//! Left to itself the CPU does not read far enough ahead of a loop that has much to do for each value.

use std::ops::Range;

use super::lanes::CHUNK;
use crate::function::argument::Rows;
use crate::vector::cpu::prefetch;
use crate::vector::{Decoded, Mapping};

const CACHE_LINE: usize = 64;

/// Whether an argument is flat, and it or its allocation is too large for the nearer caches. If it is in
/// one of those, asking for it only costs time.
fn is_far(argument: &Decoded) -> bool {
    let values = &argument.base.parts().values;
    matches!(argument.mapping, Mapping::Identity)
        && argument.len > CHUNK
        && (values.len() >= 256 << 10 || values.capacity() >= 2 << 20)
}

#[derive(Default)]
pub(crate) struct ReadAhead {
    /// The address and the width of each flat argument of numbers.
    streams: Vec<(usize, usize)>,
    /// The addresses of the arguments' validity.
    bitmaps: Vec<usize>,
    /// Of the widest argument.
    rows_per_line: usize,
    rows_per_step: usize,
    rows: Range<usize>,
}

impl ReadAhead {
    /// Starts a batch, each chunk of which is to be fetched in `steps` steps.
    pub fn follow(&mut self, arguments: &[Decoded], steps: usize) {
        self.streams.clear();
        self.bitmaps.clear();
        for argument in arguments.iter().filter(|argument| is_far(argument)) {
            let (values, kind) = (argument.base.parts().values.as_ptr().addr(), argument.base.kind());
            self.streams.extend(kind.is_number().then_some((values, kind.width())));
            self.bitmaps.extend(argument.nulls.iter().map(|nulls| nulls.buffer().as_ptr().addr() + nulls.offset() / 8));
        }
        self.rows_per_line = CACHE_LINE / self.streams.iter().map(|(_, width)| *width).max().unwrap_or(1);
        self.rows_per_step = CHUNK.div_ceil(steps.max(1)).next_multiple_of(8);
    }

    /// Whether no argument is worth fetching.
    pub fn is_idle(&self) -> bool {
        self.streams.is_empty()
    }

    /// Picks the rows to fetch during the chunk from `start` on. They may lie past the batch's end, where the
    /// next batch often is.
    #[inline(always)]
    pub fn start_chunk(&mut self, start: usize) {
        let start = start + 2 * CHUNK;
        self.rows = start..start + CHUNK;
        self.bitmaps.iter().for_each(|bitmap| prefetch(bitmap + start / 8));
    }

    #[inline(always)]
    pub fn step(&mut self) {
        let (start, end) = (self.rows.start, self.rows.end.min(self.rows.start + self.rows_per_step));
        self.rows.start = end;
        self.fetch(start..end);
    }

    /// How many rows the CPU can fetch at once, without the loop waiting for it.
    pub fn rows_per_burst(&self) -> usize {
        const BURST: usize = 32 * CACHE_LINE;
        let width: usize = self.streams.iter().map(|(_, width)| width).sum();
        (BURST / width.max(1)).next_multiple_of(64).min(CHUNK)
    }

    #[inline(always)]
    pub fn fetch(&self, Range { start, end }: Range<usize>) {
        match self.streams[..] {
            [] => {}
            [(values, width)] => (values + start * width..values + end * width).step_by(CACHE_LINE).for_each(prefetch),
            // The arguments take turns, line by line. Asked for one after the other, some arrive late.
            _ => {
                let mut row = start;
                while row < end {
                    self.streams.iter().for_each(|(values, width)| prefetch(values + row * width));
                    row += self.rows_per_line;
                }
            }
        }
    }
}

/// The flat arguments whose strings lie so far apart that the CPU cannot guess where the next one starts.
pub(super) struct StringsAhead<'a>(Vec<&'a Decoded>);

impl<'a> StringsAhead<'a> {
    const STEP: usize = 64;

    pub fn new(arguments: &'a [Decoded]) -> Self {
        let is_scattered = |argument: &&Decoded| {
            let bytes = argument.base.parts().strings.as_ref().map_or(0, |strings| strings.byte_count());
            matches!(argument.mapping, Mapping::Identity)
                && argument.len > Self::STEP
                && bytes > 2 * CACHE_LINE * argument.len
        };
        Self(arguments.iter().filter(is_scattered).collect())
    }

    /// Cuts a run into steps whose rows stay in cache, and asks for the strings of each before the one ahead of it.
    pub fn in_steps(&self, run: Rows<'_>, mut compute: impl FnMut(Rows<'_>)) {
        let step = if self.0.is_empty() { CHUNK } else { Self::STEP };
        for start in run.positions.clone().step_by(step) {
            let end = run.positions.end.min(start + step);
            let next = &run.rows[end..run.rows.len().min(2 * end - start)];
            self.0.iter().for_each(|argument| argument.base.prefetch_strings(next));
            compute(Rows { positions: start..end, ..run });
        }
    }
}
