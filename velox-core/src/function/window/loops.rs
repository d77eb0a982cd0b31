//! The code that is compiled for each window function: its parameters, and the loop over its results.

#![allow(unsafe_code)]

use super::partition::Part;
use super::{Frames, NullTreatment, Partition, Peers, WindowColumn};
use crate::function::argument::place::PerPartition;
use crate::function::argument::{Arg, Declaration, Input, Params, Role, WindowPart};
use crate::function::mapping::{Read, Reader, Reject, TypeAnalysis, Write, Yields};
use crate::function::{Failure, Parameter};
use crate::vector::Builder;

/// Something for a window function to do. Only the adapter makes one.
pub struct Task<'a>(pub(super) Work<'a>);

pub(super) enum Work<'a> {
    Declare(&'a mut Option<Declaration>),
    /// The declared result admits the builder's type.
    Partition {
        inputs: &'a [Input<'a>],
        rows: usize,
        out: &'a mut Builder,
        /// How many results there were, counting no further than one past `rows`.
        outcome: &'a mut Result<usize, Failure>,
    },
}

impl<'a> Task<'a> {
    /// Does the task for `function`, whose parameters are `params`.
    #[inline(always)]
    pub fn run<P: Params<'a>, R, W: Yields<R>>(self, params: P, _: W, function: impl Fn(P::Values) -> R) {
        match self.0 {
            Work::Declare(declared) => *declared = Some(Declaration::new(params, W::Item::pattern())),
            Work::Partition { inputs, rows, out, outcome } => {
                // SAFETY: the feed made the inputs for these parameters, and every row is live.
                let results = match unsafe { P::get::<false>(P::inputs(inputs), 0) } {
                    Ok(arguments) => W::rows(function(arguments)),
                    Err(Reject::Null) => Ok(None),
                    Err(Reject::Invalid(cause)) => Err(Failure::new(cause)),
                };
                // SAFETY: the adapter checked the builder's type against the item's pattern.
                *outcome = results.and_then(|results| unsafe { write_rows(results, rows, out) });
            }
        }
    }
}

/// # Safety
/// The item's pattern admits the builder's type.
#[inline(always)]
unsafe fn write_rows<I: Iterator<Item: Write>>(
    results: Option<I>,
    rows: usize,
    out: &mut Builder,
) -> Result<usize, Failure> {
    let Some(mut results) = results else {
        (0..rows).for_each(|_| out.push_null());
        return Ok(rows);
    };
    for written in 0..rows {
        let Some(result) = results.next() else { return Ok(written) };
        // SAFETY: as the caller promised.
        unsafe { out.try_push(result) }.map_err(Failure::new)?;
    }
    Ok(rows + usize::from(results.next().is_some()))
}

/// # Safety
/// The input is that of a window parameter.
#[inline(always)]
unsafe fn part_of(input: Input<'_>) -> Result<&Part<'_>, Reject> {
    // SAFETY: the window adapter points it at a part that outlives the call; all others leave it null.
    unsafe { input.extra.cast::<Part<'_>>().as_ref() }
        .ok_or(Reject::Invalid("only a `#[window]` function has a partition"))
}

// SAFETY: the feed checks the argument's type, and the window adapter flattens it.
unsafe impl<'a, T: Read<'a>> Arg<'a> for WindowColumn<'a, T> {
    type Place = PerPartition;
    const DENSE: bool = false;
    const CAN_FAIL: bool = true;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        (Role::Window(WindowPart::Column), Some(Parameter { nullable: true, ..Parameter::new(name, T::pattern()) }))
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        Ok(unsafe { Self::new(Reader::unchecked(input.source), part_of(input)?) })
    }
}

macro_rules! parameters {
    ($($Type:ty: $part:ident, |$scope:ident, $rows:pat_param| $value:expr;)*) => {$(
        // SAFETY: only the part is read.
        unsafe impl<'a> Arg<'a> for $Type {
            type Place = PerPartition;
            const DENSE: bool = false;
            const CAN_FAIL: bool = true;

            fn declare(_: &'static str) -> (Role, Option<Parameter>) {
                (Role::Window(WindowPart::$part), None)
            }

            #[inline(always)]
            unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
                // SAFETY: as the caller promised.
                let $scope = unsafe { part_of(input) }?.scope;
                let $rows = $scope.rows.get();
                Ok($value)
            }
        }
    )*};
}

parameters! {
    Partition: Partition, |scope, (first, end)| Partition { len: end - first };
    Peers<'a>: Peers, |scope, _| Peers(&scope.layout.peers[scope.peers.get().0..=scope.peers.get().1]);
    Frames<'a>: Frames, |scope, (first, end)| Frames { frames: &scope.layout.frames[first..end], first };
    NullTreatment: NullTreatment, |scope, _| if scope.layout.ignore_nulls { Self::Ignore } else { Self::Respect };
}
