//! Runs a function that was written for one partition over many.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use super::loops::{Task, Work};
use super::partition::{Part, Scope};
use super::{WindowFunction, WindowLayout, WindowUses};
use crate::function::argument::{Declaration, Feed, Input, Role, WindowPart};
use crate::function::{CallSite, Failure, Implementation, Signature};
use crate::vector::{Builder, Flat, Selection, Vector};
use crate::{Error, Result};

type Loops = for<'a> fn(Task<'a>);

/// The signature that the Rust types give, and the implementation.
pub fn define(loops: Loops) -> Result<(Signature, Implementation)> {
    let mut declaration = None;
    loops(Task(Work::Declare(&mut declaration)));
    let mut declaration = declaration.ok_or_else(|| Error::Invalid("the function did not run its task".into()))?;
    // The function is called once per partition, so only a column can vary.
    declaration.require_constants(|role| !matches!(role, Role::Window(_)));
    let (signature, declaration) = (declaration.signature.clone(), Arc::new(declaration));
    let bind = move |site: &CallSite| {
        declaration.check_result(site)?;
        Ok(Arc::new(Bound { site: site.clone(), declaration: declaration.clone(), loops }) as Arc<dyn WindowFunction>)
    };
    Ok((signature, Implementation::Window(Arc::new(bind))))
}

struct Bound {
    site: CallSite,
    declaration: Arc<Declaration>,
    loops: Loops,
}

impl WindowFunction for Bound {
    fn uses(&self) -> WindowUses {
        let has =
            |part| self.declaration.roles.iter().any(|role| matches!(role, Role::Window(found) if *found == part));
        WindowUses {
            peers: has(WindowPart::Peers),
            frames: has(WindowPart::Frames),
            ignore_nulls: has(WindowPart::NullTreatment),
        }
    }

    fn evaluate(&self, args: &[Vector], layout: &WindowLayout<'_>) -> Result<Flat> {
        self.check(layout)?;
        let (site, len) = (&self.site, layout.row_count());
        let flattened = args.iter().enumerate().map(|(position, arg)| {
            match self.declaration.signature.parameter_at(position).constant {
                true => Ok(arg.clone()),
                false => arg.flatten().map(Vector::Flat),
            }
        });
        let mut feed = Feed::new(site, &self.declaration)?;
        let arguments = feed.decode(&flattened.collect::<Result<Vec<_>>>()?, &Selection::all(len))?;
        if arguments.live.is_none() {
            return Ok(Flat::nulls_of(site.return_type(), len));
        }
        let mut out = Builder::new(site.return_type(), len);
        arguments.decoded.iter().for_each(|argument| out.borrow_from(&argument.base));
        let out = RefCell::new(out);
        let scope = Scope { layout: *layout, rows: Cell::default(), peers: Cell::default(), invalid: Cell::default() };
        let failed_row = || scope.invalid.get().map(|(row, _)| row).or(Some(out.borrow().len().min(len - 1)));
        site.guard_rows(args, &failed_row, &mut || {
            let mut runs = feed.runs(&arguments);
            runs.advance();
            self.each_partition(runs.inputs().map_err(Failure::new)?, &scope, &mut out.borrow_mut())
        })?;
        site.checked(out.into_inner())
    }
}

impl Bound {
    /// Functions are promised partitions within their columns.
    fn check(&self, layout: &WindowLayout<'_>) -> Result<()> {
        let (uses, len) = (self.uses(), layout.row_count());
        if layout.ignore_nulls && !uses.ignore_nulls {
            return Err(Error::Unsupported(format!("IGNORE NULLS with `{}`", self.site.function().name)));
        }
        let covers = |bounds: &[u32]| {
            len == 0 || bounds.first() == Some(&0) && bounds.last() == layout.partitions.last() && bounds.is_sorted()
        };
        if covers(layout.partitions)
            && (!uses.peers || covers(layout.peers))
            && (!uses.frames || layout.frames.len() == len)
        {
            return Ok(());
        }
        Err(Error::Invalid(self.site.worded("the partitions, peers or frames do not cover the rows")))
    }

    fn each_partition<'a>(&self, inputs: &[Input<'_>], scope: &'a Scope<'a>, out: &mut Builder) -> Result<(), Failure> {
        let parts: Vec<_> = inputs.iter().map(|_| Part { scope, valid_rows: OnceCell::new() }).collect();
        let mut inputs = inputs.to_vec();
        for ((input, part), role) in inputs.iter_mut().zip(&parts).zip(&self.declaration.roles) {
            if matches!(role, Role::Window(_)) {
                input.extra = std::ptr::from_ref(part).cast();
            }
        }
        for bounds in scope.layout.partitions.windows(2).filter(|bounds| bounds[0] < bounds[1]) {
            scope.rows.set((bounds[0] as usize, bounds[1] as usize));
            let first_peers = scope.peers.get().1;
            let groups = scope.layout.peers[first_peers..].iter().take_while(|start| **start < bounds[1]).count();
            scope.peers.set((first_peers, first_peers + groups));
            let (rows, mut outcome) = ((bounds[1] - bounds[0]) as usize, Ok(0));
            (self.loops)(Task(Work::Partition { inputs: &inputs, rows, out, outcome: &mut outcome }));
            let count = scope.invalid.get().map_or(outcome, |(_, cause)| Err(Failure::new(cause)))?;
            if count != rows {
                let count = if count > rows { "more".into() } else { count.to_string() };
                let cause = format_args!("it gave {count} results for a partition of {rows} rows");
                return Err(Error::Invalid(self.site.worded(cause)).into());
            }
        }
        Ok(())
    }
}
