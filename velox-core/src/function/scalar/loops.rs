//! The only code that is compiled once per function: the loop by lanes and the loop by rows.

#![allow(unsafe_code)]

use std::fmt::Display;
use std::mem::MaybeUninit;

use super::row_results::{Appended, Stored};
use crate::function::argument::{Declaration, Input, Params, Rows};
use crate::function::mapping::{LaneKind, LaneValue, Reject, Returns, TypeAnalysis, Write};
use crate::types::DecimalSpec;
use crate::vector::cpu::CpuTier;

/// What `#[udf]` makes of a function: it passes the task to [`Task::run`].
pub type RowLoops = for<'a> fn(Task<'a>);

/// Something for a function's loops to do. Only the adapter makes one.
#[doc(hidden)]
pub struct Task<'a>(pub(super) Work<'a>);

/// A function has only the loops that its [`Declaration`] names.
pub(super) enum Work<'a> {
    Declare(&'a mut Option<Declaration>),
    Lanes(LanePass<'a, 'a>, CpuTier),
    /// The lanes of each `AnyDecimal`, argument or result, are 16 bytes wide.
    LongLanes(LanePass<'a, 'a>),
    Store(Rows<'a>, &'a mut Stored),
    Append(Rows<'a>, &'a mut Appended),
}

/// One chunk of the loop by lanes.
pub(super) struct LanePass<'a, 'o> {
    /// Those of arguments that vary point at lanes of `len` values.
    pub inputs: &'a [Input<'a>],
    /// Aligned room for `len` results.
    pub out: &'o mut [MaybeUninit<u8>],
    /// Each row's [`LaneValue`] status. Not written if every row must give a value.
    pub statuses: &'o mut [u8],
    pub len: usize,
    pub decimal: DecimalSpec,
}

/// Which loops a function with these parameters and this result has.
struct Choice<P, V>(P, V);

impl<'a, P: Params<'a>, V: Write> Choice<P, V> {
    const HAS_LANES: bool = P::DENSE && matches!(V::LANE, LaneKind::Bytes(..=8) | LaneKind::AnyDecimal);
    const HAS_LONG_LANES: bool = Self::HAS_LANES && (P::HAS_ANY_DECIMAL || matches!(V::LANE, LaneKind::AnyDecimal));
    /// A string that lies in the function's state would not last until the end of the loop.
    const STORED: LaneKind = match V::LANE {
        LaneKind::Slice if P::HAS_LOCAL => LaneKind::None,
        lane => lane,
    };
    const HAS_STATUSES: bool = P::CAN_FAIL || P::CAN_REJECT_NULL || V::CAN_FAIL || V::NULLABLE;
}

impl<'a> Task<'a> {
    /// Does the task for `function`, whose parameters are `params`.
    #[inline(always)]
    pub fn run<P: Params<'a>, R, W: Returns<R>>(self, params: P, _: W, function: impl Fn(P::Values) -> R) {
        // Code behind a false constant is never generated.
        match self.0 {
            Work::Declare(declared) => {
                let declaration = declared.insert(Declaration::new(params, W::Value::pattern()));
                declaration.dense = Choice::<P, W::Value>::HAS_LANES;
                declaration.has_long_lanes = Choice::<P, W::Value>::HAS_LONG_LANES;
                declaration.stored = Choice::<P, W::Value>::STORED;
                declaration.can_fail |= W::Value::CAN_FAIL;
                declaration.can_return_null |= W::Value::NULLABLE;
            }
            Work::Lanes(pass, cpu) => {
                if const { Choice::<P, W::Value>::HAS_LANES } {
                    let LanePass { inputs, out, statuses, len, decimal } = pass;
                    cpu.run_on_two(
                        out,
                        statuses,
                        #[inline(always)]
                        |out, statuses| {
                            by_lanes::<P, R, W>(LanePass { inputs, out, statuses, len, decimal }, false, &function)
                        },
                    );
                }
            }
            Work::LongLanes(pass) => {
                if const { Choice::<P, W::Value>::HAS_LONG_LANES } {
                    by_long_lanes::<P, R, W>(pass, &function);
                }
            }
            Work::Store(rows, results) => {
                if const { !matches!(Choice::<P, W::Value>::STORED, LaneKind::None) } {
                    storing::<P, R, W>(&rows, results, &function);
                }
            }
            Work::Append(rows, results) => {
                if const { matches!(Choice::<P, W::Value>::STORED, LaneKind::None) } {
                    appending::<P, R, W>(&rows, results, &function);
                }
            }
        }
    }
}

/// One row's result, for a lane.
#[inline(always)]
fn lane_value<'a, P: Params<'a>, R, W: Returns<R>>(
    arguments: Result<P::Values, Reject>,
    function: &impl Fn(P::Values) -> R,
    decimal: DecimalSpec,
    fail: impl FnOnce(&dyn Display),
) -> LaneValue {
    match arguments {
        Ok(arguments) => W::value(function(arguments)).into_lane(decimal, fail),
        Err(Reject::Null) => LaneValue::NULL,
        Err(Reject::Invalid(cause)) => {
            fail(&cause);
            LaneValue::FAILED
        }
    }
}

/// No early exit and no error handling, so that the compiler can vectorize it.
#[inline(always)]
fn by_lanes<'a, P: Params<'a>, R, W: Returns<R>>(
    LanePass { inputs, out, statuses, len, decimal }: LanePass<'a, '_>,
    is_long: bool,
    function: &impl Fn(P::Values) -> R,
) {
    let width = W::Value::LANE.width(is_long);
    assert!(len <= statuses.len() && out.len() == len * width);
    let (inputs, out, statuses) = (P::lanes(inputs, is_long), out.as_mut_ptr().cast(), statuses.as_mut_ptr());
    let mut row = 0;
    while row < len {
        // SAFETY: the adapter made the inputs for these parameters, with `len` values in each lane.
        let arguments = unsafe { P::get::<true>(inputs, row) };
        let value = lane_value::<P, R, W>(
            arguments,
            function,
            decimal,
            #[inline(always)]
            |_| (),
        );
        // SAFETY: both outputs have room for `len` rows, and `out` is aligned.
        unsafe {
            value.store(out, row, width);
            // A flag ORed over the rows would stop vectorization once a body has two early returns.
            if const { Choice::<P, W::Value>::HAS_STATUSES } {
                statuses.add(row).write(value.status);
            }
        }
        row += 1;
    }
}

/// No instruction set has 128-bit arithmetic, so one copy serves all.
#[inline(never)]
fn by_long_lanes<'a, P: Params<'a>, R, W: Returns<R>>(pass: LanePass<'a, '_>, function: &impl Fn(P::Values) -> R) {
    by_lanes::<P, R, W>(pass, true, function);
}

/// The loop by rows, for a result that fills one slot.
#[inline(never)]
fn storing<'a, P: Params<'a>, R, W: Returns<R>>(
    run: &Rows<'a>,
    results: &mut Stored,
    function: &impl Fn(P::Values) -> R,
) {
    // Nothing here is read from a lane, and nothing vectorizes, so decimals are best computed as long ones.
    let (inputs, decimal) = (P::lanes(run.inputs, true), results.decimal);
    let width = W::Value::LANE.width(!decimal.is_short());
    let (out, statuses) = results.open(&run.positions, width);
    for position in run.positions.clone() {
        results.position = position;
        // SAFETY: the feed made the inputs for these parameters, and the last row's values are gone.
        let arguments = unsafe { P::get::<false>(inputs, position) };
        let value = lane_value::<P, R, W>(arguments, function, decimal, |cause| results.note_failure(cause));
        // SAFETY: `open` checked that there is room.
        unsafe {
            value.store(out, position, width);
            if const { Choice::<P, W::Value>::HAS_STATUSES } {
                statuses.add(position).write(value.status);
            }
        }
    }
    // SAFETY: each position was stored. A slice is part of an `R`, which lives as long as this call.
    unsafe { results.close(&run.positions) };
}

/// The loop by rows, for a result that is built.
#[inline(never)]
fn appending<'a, P: Params<'a>, R, W: Returns<R>>(
    run: &Rows<'a>,
    results: &mut Appended,
    function: &impl Fn(P::Values) -> R,
) {
    let inputs = P::inputs(run.inputs);
    for position in run.positions.clone() {
        // SAFETY: the feed made the inputs for these parameters, and the last row's values are gone.
        match unsafe { P::get::<false>(inputs, position) } {
            // SAFETY: the adapter checked the builder's type against the result's pattern.
            Ok(arguments) => unsafe { W::value(function(arguments)).write(&mut results.values, &mut results.cause) },
            Err(reject) => results.reject(reject),
        }
        if (P::CAN_FAIL || W::Value::CAN_FAIL) && results.cause.is_set() {
            results.fail(position);
        }
    }
}
