//! Turns states into results.

use std::mem::{needs_drop, take};

use super::Groups;
use super::loops::{FinishTask, Finishing};
use super::state::{State, copied, is_small};
use crate::Error;
use crate::function::argument::Input;
use crate::function::mapping::Cause;
use crate::function::{CallSite, Failure};
use crate::vector::Builder;

/// The most bytes of results per call. Growing frames of `array_agg` would take the square of their input.
const MAX_RESULT_BYTES: usize = 1 << 31;

/// How many small states wait for one call of the loop.
const WAITING_STATES: usize = 256;

pub(super) type Finish<S> = for<'a> fn(FinishTask<'a, S>);

#[inline(always)]
pub(super) fn is_too_large<S>(out: &Builder) -> bool {
    needs_drop::<S>() && out.memory_size() > MAX_RESULT_BYTES
}

/// Collects the results of states, in order.
pub(super) struct Results<'a, S> {
    site: &'a CallSite,
    finish: Finish<S>,
    inputs: &'a [Input<'a>],
    out: &'a mut Builder,
    waiting: Vec<S>,
}

impl<'a, S: State> Results<'a, S> {
    /// Writes to `out` the results that `fill` pushes. `inputs` are those of `finish`, whose result admits `out`'s type.
    pub fn collect(
        site: &'a CallSite,
        finish: Finish<S>,
        inputs: &'a [Input<'a>],
        out: &'a mut Builder,
        fill: &mut dyn FnMut(&mut Results<'_, S>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut results = Self { site, finish, inputs, out, waiting: Vec::new() };
        fill(&mut results)?;
        results.flush()
    }

    #[inline(always)]
    pub fn push(&mut self, state: &S) -> Result<(), Failure> {
        match is_small::<S>() {
            true => self.push_owned(copied(state)?),
            false => self.push_all(std::slice::from_ref(state), (0..1).into()),
        }
    }

    #[inline(always)]
    pub fn push_owned(&mut self, state: S) -> Result<(), Failure> {
        self.waiting.push(state);
        if is_small::<S>() && self.waiting.len() < WAITING_STATES { Ok(()) } else { self.flush() }
    }

    pub fn push_all(&mut self, states: &[S], groups: Groups<'_>) -> Result<(), Failure> {
        self.flush()?;
        let mut cause = Cause::default();
        let Self { inputs, site, .. } = *self;
        (self.finish)(FinishTask(Finishing::Write { states, groups, inputs, out: self.out, cause: &mut cause }));
        match cause.take() {
            Some(cause) => Err(Error::Function(site.worded(cause)).into()),
            None if is_too_large::<S>(self.out) => {
                Err(Error::Limit(site.worded("the results take more than 2 GiB")).into())
            }
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn flush(&mut self) -> Result<(), Failure> {
        if !self.waiting.is_empty() {
            let mut waiting = take(&mut self.waiting);
            self.push_all(&waiting, (0..waiting.len()).into())?;
            waiting.clear();
            self.waiting = waiting;
        }
        Ok(())
    }
}
