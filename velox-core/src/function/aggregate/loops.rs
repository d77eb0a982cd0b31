//! The code that is compiled for each `update` and `finish`.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;

use super::Groups;
use super::input::Input;
use super::results::{Results, is_too_large};
use super::state::{State, is_small};
use crate::function::Failure;
use crate::function::argument::{self, Declaration, Params};
use crate::function::mapping::{Cause, Reject, Returns, TypeAnalysis, Write};
use crate::vector::Builder;
use crate::vector::cpu::CpuTier;

/// Rows that go to few states are split into this many consecutive parts, which advance together,
/// each with its own states. A row then need not wait for the one before it.
pub(super) const PARTS: usize = 4;

/// States that take more bytes than this do not stay in a core's own cache.
const CACHED_BYTES: usize = 1 << 19;

/// How many rows early such a state is asked for.
const PREFETCH_ROWS: usize = 48;

/// Where the live rows go.
pub(super) enum Job<'j, 'r, S> {
    /// `groups` has an entry for each of `rows`.
    Grouped {
        states: &'j mut [S],
        groups: &'j [u32],
        rows: Range<usize>,
    },
    Single {
        state: &'j mut S,
        rows: Range<usize>,
    },
    /// As `Grouped`, in parts, for a small state. Without `groups` there is one group.
    Split {
        parts: &'j mut [[S; PARTS]],
        groups: Option<&'j [u32]>,
        rows: Range<usize>,
        cpu: CpuTier,
    },
    /// Frames that move forwards, for a function with `retract`.
    Sliding {
        frames: &'j [Range<u32>],
        out: &'j mut Results<'r, S>,
    },
}

/// Something for an `update` to do. Only the adapter makes one.
pub struct UpdateTask<'a, 'r, S>(pub(super) Work<'a, 'r, S>);

pub(super) enum Work<'a, 'r, S> {
    /// The declaration, and whether there is a `retract`.
    Declare(&'a mut Option<(Declaration, bool)>),
    Run {
        input: &'a Input<'a>,
        job: Job<'a, 'r, S>,
        stopped_at: &'a Cell<usize>,
        outcome: &'a mut Result<(), Failure>,
    },
}

/// Keeps a loop's position in a register, and reports it when the loop ends in any way.
struct Progress<'a> {
    position: usize,
    report: &'a Cell<usize>,
}

impl Drop for Progress<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.report.set(self.position);
    }
}

impl<'a, S: State> UpdateTask<'a, '_, S> {
    /// Does the task for `update`, whose parameters are `params`.
    #[inline(always)]
    pub fn run<P: Params<'a>>(self, params: P, update: impl Fn(&mut S, P::Values) -> Result<(), Failure>) {
        match self.0 {
            Work::Declare(declared) => *declared = Some((Declaration::new(params, bool::pattern()), false)),
            Work::Run { input, job, stopped_at, outcome } => {
                *outcome = match job {
                    Job::Grouped { states, groups, rows } if P::DENSE && input.is_lanes => {
                        grouped::<true, P, S>(input, states, groups, rows, stopped_at, &update)
                    }
                    Job::Grouped { states, groups, rows } => {
                        grouped::<false, P, S>(input, states, groups, rows, stopped_at, &update)
                    }
                    Job::Single { state, rows } => single::<P, S>(input, state, rows, stopped_at, &update),
                    Job::Split { parts, groups, rows, cpu } => match const { is_small::<S>() } {
                        true if P::DENSE && input.is_lanes => {
                            split::<true, P, S>(input, parts, groups, rows, cpu, &update)
                        }
                        true => split::<false, P, S>(input, parts, groups, rows, cpu, &update),
                        false => unreachable!("the state is not small"),
                    },
                    Job::Sliding { .. } => unreachable!("the function has no `retract`"),
                }
            }
        }
    }

    /// The same, for a function that can take a row back.
    #[inline(always)]
    pub fn run_with_retract<P: Params<'a>>(
        self,
        params: P,
        update: impl Fn(&mut S, P::Values) -> Result<(), Failure>,
        retract: impl Fn(&mut S, P::Values) -> Result<(), Failure>,
    ) {
        match self.0 {
            Work::Declare(declared) => *declared = Some((Declaration::new(params, bool::pattern()), true)),
            Work::Run { input, job: Job::Sliding { frames, out }, stopped_at, outcome } => {
                *outcome = sliding::<P, S>(input, frames, out, stopped_at, &update, &retract);
            }
            work => Self(work).run(params, update),
        }
    }
}

/// Something for a `finish` to do. Only the adapter makes one.
pub struct FinishTask<'a, S>(pub(super) Finishing<'a, S>);

pub(super) enum Finishing<'a, S> {
    Declare(&'a mut Option<Declaration>),
    /// No parameter takes an argument, and the declared result admits the builder's type.
    /// It stops early if it sets the cause, or if the results grow too large.
    Write {
        states: &'a [S],
        groups: Groups<'a>,
        inputs: &'a [argument::Input<'a>],
        out: &'a mut Builder,
        cause: &'a mut Cause,
    },
}

impl<'a, S> FinishTask<'a, S> {
    /// Does the task for `finish`, whose parameters are `params`.
    #[inline(always)]
    pub fn run<P: Params<'a>, R, W: Returns<R>>(self, params: P, _: W, finish: impl Fn(&'a S, P::Values) -> R) {
        match self.0 {
            Finishing::Declare(declared) => *declared = Some(Declaration::new(params, W::Value::pattern())),
            Finishing::Write { states, groups, inputs, out, cause } => {
                let inputs = P::inputs(inputs);
                for group in groups.iter() {
                    // SAFETY: the feed made the inputs, which read no row, and the adapter checked the builder's type.
                    unsafe {
                        match P::get::<false>(inputs, 0) {
                            Ok(arguments) => W::value(finish(&states[group], arguments)).write(out, cause),
                            Err(_) => cause.set(&"a parameter of `finish` could not be supplied"),
                        }
                    }
                    if cause.is_set() || is_too_large::<S>(out) {
                        return;
                    }
                }
            }
        }
    }
}

/// # Safety
/// As for [`Params::get`].
#[inline(always)]
unsafe fn apply<'a, const LANES: bool, P: Params<'a>, S>(
    state: &mut S,
    inputs: P::Inputs,
    position: usize,
    step: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
) -> Result<(), Failure> {
    // SAFETY: as the caller promised.
    match unsafe { P::get::<LANES>(inputs, position) } {
        Ok(arguments) => step(state, arguments),
        Err(Reject::Null) => Ok(()),
        Err(Reject::Invalid(cause)) => Err(Failure::new(cause)),
    }
}

/// Asks for states ahead of their rows, if they are too many for the cache.
pub(super) struct Prefetcher<'g, S> {
    states: *const S,
    groups_ahead: &'g [u32],
}

impl<'g, S> Prefetcher<'g, S> {
    pub fn new(states: &[S], groups: &'g [u32]) -> Self {
        let ahead = groups.get(PREFETCH_ROWS..).filter(|_| size_of_val(states) > CACHED_BYTES);
        Self { states: states.as_ptr(), groups_ahead: ahead.unwrap_or_default() }
    }

    #[inline(always)]
    pub fn reach(&self, row: usize) {
        if let Some(group) = self.groups_ahead.get(row) {
            crate::vector::cpu::prefetch(self.states.wrapping_add(*group as usize).addr());
        }
    }
}

#[inline(never)]
fn grouped<'a, const LANES: bool, P: Params<'a>, S>(
    input: &Input<'a>,
    states: &mut [S],
    groups: &[u32],
    rows: Range<usize>,
    report: &Cell<usize>,
    update: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
) -> Result<(), Failure> {
    assert_eq!(groups.len(), rows.len());
    let (inputs, positions) = (P::inputs(input.run.inputs), input.positions(rows.clone()));
    let (mut progress, prefetcher) = (Progress { position: 0, report }, Prefetcher::new(states, groups));
    for (position, row) in positions.clone().zip(&input.run.rows[positions]) {
        progress.position = position;
        let row = if LANES { position } else { *row as usize } - rows.start;
        prefetcher.reach(row);
        // SAFETY: the row is one of `rows`, each of which has a group. The feed made the inputs for
        // these parameters, and with `LANES` a position is a row.
        unsafe { apply::<LANES, P, S>(&mut states[*groups.get_unchecked(row) as usize], inputs, position, update) }?;
    }
    Ok(())
}

#[inline(never)]
fn single<'a, P: Params<'a>, S>(
    input: &Input<'a>,
    state: &mut S,
    rows: Range<usize>,
    report: &Cell<usize>,
    update: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (inputs, mut progress) = (P::inputs(input.run.inputs), Progress { position: 0, report });
    for position in input.positions(rows) {
        progress.position = position;
        // SAFETY: the feed made the inputs for these parameters, and the position is one of the run's.
        unsafe { apply::<false, P, S>(state, inputs, position, update) }?;
    }
    Ok(())
}

/// Calls `add(part, position)` for each position. The parts take turns, and the last has the remainder.
#[inline(always)]
fn in_parts(positions: Range<usize>, mut add: impl FnMut(usize, usize) -> Result<(), Failure>) -> Result<(), Failure> {
    let len = positions.len() / PARTS;
    for position in positions.start..positions.start + len {
        add(0, position)?;
        add(1, position + len)?;
        add(2, position + 2 * len)?;
        add(3, position + 3 * len)?;
    }
    for position in positions.start + PARTS * len..positions.end {
        add(3, position)?;
    }
    Ok(())
}

/// It does not say which row failed: the caller finds that by adding the rows in order.
#[inline(never)]
fn split<'a, const LANES: bool, P: Params<'a>, S: State>(
    input: &Input<'a>,
    parts: &mut [[S; PARTS]],
    groups: Option<&[u32]>,
    rows: Range<usize>,
    cpu: CpuTier,
    update: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (inputs, positions, live) = (P::inputs(input.run.inputs), input.positions(rows.clone()), input.run.rows);
    let Some(groups) = groups else {
        let fill = std::convert::identity(
            #[inline(always)]
            move |out: &mut [S; PARTS]| {
                // Locals stay in registers, and let the compiler vectorize the loop.
                let mut states: [S; PARTS] = Default::default();
                in_parts(
                    positions,
                    // SAFETY: the feed made the inputs for these parameters, and the position is one of the run's.
                    #[inline(always)]
                    |part, position| unsafe { apply::<LANES, P, S>(&mut states[part], inputs, position, update) },
                )?;
                *out = states;
                Ok(())
            },
        );
        return if LANES { cpu.run(&mut parts[0], fill) } else { fill(&mut parts[0]) };
    };
    assert_eq!(groups.len(), rows.len());
    in_parts(
        positions,
        // SAFETY: as in `grouped`.
        #[inline(always)]
        |part, position| unsafe {
            let row = if LANES { position } else { *live.get_unchecked(position) as usize };
            let group = *groups.get_unchecked(row - rows.start);
            apply::<LANES, P, S>(&mut parts[group as usize][part], inputs, position, update)
        },
    )
}

#[inline(never)]
fn sliding<'a, P: Params<'a>, S: State>(
    input: &Input<'a>,
    frames: &[Range<u32>],
    out: &mut Results<'_, S>,
    report: &Cell<usize>,
    update: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
    retract: &impl Fn(&mut S, P::Values) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (inputs, live) = (P::inputs(input.run.inputs), input.run.rows);
    let is_before = |position: usize, row: u32| live.get(position).is_some_and(|live| *live < row);
    // The state has the live rows at `start..end`.
    let (mut state, mut start, mut end) = (S::default(), 0, 0);
    for frame in frames {
        if frame.is_empty() {
            out.push_owned(S::default())?;
            continue;
        }
        if start == end || is_before(end - 1, frame.start) {
            while is_before(end, frame.start) {
                end += 1;
            }
            (state, start) = (S::default(), end);
        }
        while is_before(start, frame.start) {
            report.set(start);
            // SAFETY: the feed made the inputs for these parameters, and the position is one of the run's.
            unsafe { apply::<false, P, S>(&mut state, inputs, start, retract) }?;
            start += 1;
        }
        while is_before(end, frame.end) {
            report.set(end);
            // SAFETY: as above.
            unsafe { apply::<false, P, S>(&mut state, inputs, end, update) }?;
            end += 1;
        }
        report.set(usize::MAX);
        out.push(&state)?;
    }
    Ok(())
}
