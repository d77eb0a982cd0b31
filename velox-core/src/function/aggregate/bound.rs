//! An author's steps at one call site.

use std::cell::Cell;
use std::mem::needs_drop;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::input::{Input, with_input};
use super::loops::{self, FinishTask, Finishing, Job, PARTS, UpdateTask};
use super::queue::Queue;
use super::results::{Finish, Results};
use super::state::{State, is_small};
use super::states::States;
use super::transfer::{self, Transfer};
use super::{Aggregate, GroupStates, Groups, SlidingFrame, frames};
use crate::function::argument::{Declaration, Feed, Role};
use crate::function::signature::Bindings;
use crate::function::{CallSite, Failure, Implementation, Signature, TypePattern};
use crate::types::Type;
use crate::vector::{Builder, Flat, Selection, Vector};
use crate::{Error, Result};

/// How many states are made or exported at once where their number does not matter.
const STATES_AT_ONCE: usize = 1024;

/// With fewer rows than this for each state, merging parts would cost more than they save.
const FEWEST_SPLIT_ROWS: usize = 128;

type Update<S> = for<'a, 'r> fn(UpdateTask<'a, 'r, S>);

/// What the Rust types of the steps declare.
struct Declarations {
    update: Declaration,
    finish: Declaration,
    exported: TypePattern,
    has_retract: bool,
}

/// The signature that the steps' Rust types give, and the implementation.
pub fn define<S: State>(update: Update<S>, finish: Finish<S>) -> Result<(Signature, Implementation)> {
    let (mut of_update, mut of_finish, mut exported) = (None, None, None);
    update(UpdateTask(loops::Work::Declare(&mut of_update)));
    finish(FinishTask(Finishing::Declare(&mut of_finish)));
    S::transfer(Transfer(transfer::Work::Declare(&mut exported)));
    let declared = Declarations::new(of_update, of_finish, exported)?;
    let signature = declared.update.signature.clone();
    let bind = move |site: &CallSite| {
        let intermediate = declared.intermediate_type(site)?;
        Ok(Arc::new(Bound { site: site.clone(), declared: declared.clone(), intermediate, update, finish })
            as Arc<dyn Aggregate>)
    };
    Ok((signature, Implementation::Aggregate(Arc::new(bind))))
}

impl Declarations {
    fn new(
        update: Option<(Declaration, bool)>,
        finish: Option<Declaration>,
        exported: Option<TypePattern>,
    ) -> Result<Arc<Self>> {
        let (Some((mut update, has_retract)), Some(mut finish), Some(exported)) = (update, finish, exported) else {
            return Err(Error::Invalid("a step did not run its task".into()));
        };
        if finish.roles.iter().any(Role::takes_argument) {
            return Err(Error::Invalid("`finish` takes no SQL argument; keep what it needs in the state".into()));
        }
        update.require_constants(|role| matches!(role, Role::Prepared(..)));
        update.signature.returns = finish.signature.returns;
        finish.signature = update.signature.clone();
        Ok(Arc::new(Self { update, finish, exported, has_retract }))
    }

    fn intermediate_type(&self, site: &CallSite) -> Result<Type> {
        self.finish.check_result(site)?;
        let (signature, mut bindings) = (&site.function().signature, Bindings::default());
        for (position, ty) in site.argument_types().iter().enumerate() {
            bindings.collect(&signature.parameter_at(position).pattern, ty);
        }
        bindings.compute(&signature.formulas)?;
        let ty = bindings.resolve(&self.exported, None)?;
        if !self.exported.admits(&ty) {
            return Err(Error::Invalid(
                site.worded(format_args!("its state, {}, cannot hold these types", self.exported)),
            ));
        }
        Ok(ty)
    }
}

pub(super) struct Bound<S> {
    pub site: CallSite,
    declared: Arc<Declarations>,
    intermediate: Type,
    update: Update<S>,
    finish: Finish<S>,
}

impl<S> Clone for Bound<S> {
    fn clone(&self) -> Self {
        Self {
            site: self.site.clone(),
            declared: self.declared.clone(),
            intermediate: self.intermediate.clone(),
            ..*self
        }
    }
}

impl<S: State> Bound<S> {
    pub fn has_retract(&self) -> bool {
        self.declared.has_retract
    }

    /// The feed in `slot`, made on first use.
    pub fn feed<'f>(&self, slot: &'f mut Option<Feed>) -> Result<&'f mut Feed> {
        match slot {
            Some(feed) => Ok(feed),
            None => Ok(slot.insert(Feed::new(&self.site, &self.declared.update)?)),
        }
    }

    #[inline]
    pub fn guard(&self, mut work: impl FnMut() -> Result<(), Failure>) -> Result<()> {
        self.site.guard(&mut work)
    }

    pub fn update(&self, input: &Input<'_>, mut job: Job<'_, '_, S>) -> Result<()> {
        let is_done = match &mut job {
            Job::Sliding { .. } => false,
            _ if input.run.rows.is_empty() => true,
            Job::Single { state, rows } => self.split(input, std::slice::from_mut(*state), None, rows)?,
            Job::Grouped { states, groups, rows } => self.split(input, states, Some(groups), rows)?,
            Job::Split { .. } => false,
        };
        if is_done {
            return Ok(());
        }
        let (stopped_at, mut job) = (Cell::new(usize::MAX), Some(job));
        let row = || input.run.rows.get(stopped_at.get()).map(|row| *row as usize);
        self.site
            .guard_rows(input.args, &row, &mut || job.take().map_or(Ok(()), |job| self.run(input, job, &stopped_at)))
    }

    fn run(&self, input: &Input<'_>, job: Job<'_, '_, S>, stopped_at: &Cell<usize>) -> Result<(), Failure> {
        let mut outcome = Ok(());
        (self.update)(UpdateTask(loops::Work::Run { input, job, stopped_at, outcome: &mut outcome }));
        outcome
    }

    /// Adds the rows in parts if that is faster, and tells whether it did. A row that fails or panics
    /// here does so again, and is reported, when the rows are added in order.
    fn split(&self, input: &Input<'_>, states: &mut [S], groups: Option<&[u32]>, rows: &Range<usize>) -> Result<bool> {
        let settings = self.site.settings();
        let has_rows = rows.len().min(input.run.rows.len()) >= states.len() * FEWEST_SPLIT_ROWS;
        if !is_small::<S>() || !has_rows || settings.once_per_row {
            return Ok(false);
        }
        let mut parts: Vec<[S; PARTS]> = Vec::new();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            parts.resize_with(states.len(), Default::default);
            let job = Job::Split { parts: &mut parts, groups, rows: rows.clone(), cpu: settings.cpu };
            self.run(input, job, &Cell::new(0))
        }));
        if !matches!(outcome, Ok(Ok(()))) {
            return Ok(false);
        }
        self.guard(|| {
            let mut pairs = states.iter_mut().zip(&parts);
            pairs.try_for_each(|(state, parts)| parts.iter().try_for_each(|part| state.merge(part)))
        })?;
        Ok(true)
    }

    /// Appends one state for each of `rows`.
    pub fn push_singles(&self, input: &Input<'_>, rows: Range<usize>, states: &mut Vec<S>) -> Result<()> {
        let first = states.len();
        self.guard(|| {
            states.resize_with(first + rows.len(), S::default);
            Ok(())
        })?;
        let groups: Vec<u32> = (0..rows.len() as u32).collect();
        self.update(input, Job::Grouped { states: &mut states[first..], groups: &groups, rows })
    }

    /// The `count` results that `fill` pushes.
    #[inline]
    pub fn results(
        &self,
        count: usize,
        mut fill: impl FnMut(&mut Results<'_, S>) -> Result<(), Failure>,
    ) -> Result<Flat> {
        self.collect(count, &mut fill)
    }

    fn collect(&self, count: usize, fill: &mut dyn FnMut(&mut Results<'_, S>) -> Result<(), Failure>) -> Result<Flat> {
        let (mut feed, mut out) =
            (Feed::new(&self.site, &self.declared.finish)?, Builder::new(self.site.return_type(), count));
        self.guard(|| {
            let inputs = feed.inputs_without_arguments().map_err(Failure::new)?;
            Results::collect(&self.site, self.finish, &inputs, &mut out, fill)
        })?;
        self.site.checked(out)
    }

    pub fn export(&self, states: &[S], groups: Groups<'_>) -> Result<Flat> {
        let mut out = Builder::new(&self.intermediate, groups.count());
        self.export_to(states, groups, &mut out)?;
        Ok(out.finish())
    }

    fn export_to(&self, states: &[S], groups: Groups<'_>, out: &mut Builder) -> Result<()> {
        self.guard(|| {
            let mut outcome = Ok(());
            S::transfer(Transfer(transfer::Work::Export {
                states,
                groups: groups.clone(),
                out,
                outcome: &mut outcome,
            }));
            outcome
        })
    }

    pub fn merge_exported(&self, states: &mut [S], groups: &[u32], exported: &Vector, rows: &Selection) -> Result<()> {
        if exported.ty() != &self.intermediate {
            return Err(Error::Invalid(self.site.worded(format_args!(
                "its state is {}, not {}",
                self.intermediate,
                exported.ty()
            ))));
        }
        let exported = &exported.decode(rows)?;
        let rows = &rows.and_valid(exported.nulls.as_ref());
        self.guard(|| {
            let mut outcome = Ok(());
            S::transfer(Transfer(transfer::Work::Merge { states, groups, exported, rows, outcome: &mut outcome }));
            outcome
        })
    }

    /// What the author counts, or else the room that the exported states take.
    pub fn heap_size(&self, states: &[S]) -> Result<usize> {
        if !needs_drop::<S>() {
            return Ok(0);
        }
        let mut counted = None;
        self.guard(|| {
            counted = states.iter().map(S::heap_size).sum();
            Ok(())
        })?;
        let measure = |states: &[S]| {
            let mut out = Builder::new(&self.intermediate, 0);
            self.export_to(states, (0..states.len()).into(), &mut out).map(|()| out.memory_size())
        };
        counted.map_or_else(|| states.chunks(STATES_AT_ONCE).map(measure).sum(), Ok)
    }
}

impl<S: State> Aggregate for Bound<S> {
    fn intermediate_type(&self) -> &Type {
        &self.intermediate
    }

    fn states(&self) -> Box<dyn GroupStates> {
        Box::new(States::new(self.clone()))
    }

    fn to_intermediate(&self, args: &[Vector], rows: &Selection) -> Result<Flat> {
        let mut out = Builder::new(&self.intermediate, rows.len());
        with_input(self.feed(&mut None)?, args, rows, &mut |input| {
            let mut states = Vec::new();
            (0..rows.len()).step_by(STATES_AT_ONCE).try_for_each(|start| {
                states.clear();
                self.push_singles(input, start..rows.len().min(start + STATES_AT_ONCE), &mut states)?;
                self.export_to(&states, (0..states.len()).into(), &mut out)
            })
        })?;
        Ok(out.finish())
    }

    fn over_frames(&self, args: &[Vector], rows: &Selection, frames: &[Range<u32>]) -> Result<Vector> {
        let mut results = Vector::null(self.site.return_type(), 0);
        with_input(self.feed(&mut None)?, args, rows, &mut |input| {
            frames::evaluate(self, input, frames).map(|evaluated| results = evaluated)
        })?;
        Ok(results)
    }

    fn sliding_frame(&self) -> Box<dyn SlidingFrame> {
        Box::new(Queue::new(self.clone()))
    }
}
