//! The code that is compiled for each table function.

#![allow(unsafe_code)]

use std::ops::Range;

use crate::function::Failure;
use crate::function::argument::{Declaration, Params, Runs};
use crate::function::mapping::{Reject, TypeAnalysis, Write, Yields};
use crate::vector::Builder;

/// Something for a table function to do. Only the adapter makes one.
pub struct Task<'a, 't>(pub(super) Work<'a, 't>);

pub(super) enum Work<'a, 't> {
    Declare(&'t mut Option<Declaration>),
    Open(Runs<'a>, &'t mut Option<Box<dyn Expand + 'a>>),
}

/// The expansion of one batch.
pub(super) trait Expand: Send {
    /// Writes rows until `out` has `max_rows` or the input ends. The declared result admits its type.
    fn expand(&mut self, out: &mut Builder, max_rows: usize, place: &mut Place) -> Result<(), Failure>;
}

/// How far an expansion has come.
#[derive(Default)]
pub(super) struct Place {
    /// The input row being expanded.
    pub row: usize,
    /// Each input row that has written to the builder, and the builder's length after it.
    pub ends: Vec<(usize, u32)>,
}

impl<'a> Task<'a, '_> {
    /// Does the task for `function`, whose parameters are `params`.
    pub fn run<P: Params<'a> + 'a, R, W: Yields<R, Rows: Send + 'a> + 'a>(
        self,
        params: P,
        _: W,
        function: impl Fn(P::Values) -> R + Send + 'a,
    ) {
        match self.0 {
            Work::Declare(declared) => *declared = Some(Declaration::new(params, W::Item::pattern())),
            Work::Open(runs, opened) => {
                let start = move |arguments| W::rows(function(arguments));
                *opened = Some(Box::new(Expander::<P, _, _> { current: None, run: None, runs, start }));
            }
        }
    }
}

/// `current` borrows from the run, so it is dropped first, and before the next row is read.
struct Expander<'a, P: Params<'a>, I, F> {
    current: Option<I>,
    run: Option<(P::Inputs, Range<usize>)>,
    runs: Runs<'a>,
    start: F,
}

// SAFETY: the pointers of the runs lead only to the feed and the arguments, which are `Send`, and lent to this alone.
unsafe impl<'a, P: Params<'a>, I: Send, F: Send> Send for Expander<'a, P, I, F> {}

impl<'a, P: Params<'a>, I: Iterator<Item: Write> + Send, F: Fn(P::Values) -> Result<Option<I>, Failure> + Send> Expand
    for Expander<'a, P, I, F>
{
    fn expand(&mut self, out: &mut Builder, max_rows: usize, place: &mut Place) -> Result<(), Failure> {
        loop {
            if let Some(rows) = &mut self.current {
                let before = out.len();
                for item in rows.take(max_rows - before) {
                    // SAFETY: the adapter checked the builder's type against the item's pattern.
                    unsafe { out.try_push(item) }.map_err(Failure::new)?;
                }
                if out.len() > before {
                    place.ends.push((place.row, out.len() as u32));
                }
                if out.len() == max_rows {
                    return Ok(());
                }
                self.current = None;
            }
            let next = self.run.as_mut().and_then(|(inputs, positions)| Some((*inputs, positions.next()?)));
            let Some((inputs, position)) = next else {
                let Some(positions) = self.runs.advance() else { return Ok(()) };
                place.row = self.runs.rows()[positions.start] as usize;
                self.run = Some((P::inputs(self.runs.inputs().map_err(Failure::new)?), positions));
                continue;
            };
            place.row = self.runs.rows()[position] as usize;
            // SAFETY: the feed made the inputs for these parameters, and the last row's iterator is gone.
            match unsafe { P::get::<false>(inputs, position) } {
                Ok(arguments) => self.current = (self.start)(arguments)?,
                Err(Reject::Null) => {}
                Err(Reject::Invalid(cause)) => return Err(Failure::new(cause)),
            }
        }
    }
}
