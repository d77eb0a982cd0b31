//! Runs a function that returns an iterator as a [`TableFunction`].

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use self_cell::{MutBorrow, self_cell};

use super::loops::{Expand, Place, Task, Work};
use super::{Expansion, TableCursor, TableFunction};
use crate::function::argument::{Arguments, Declaration, Feed};
use crate::function::{CallSite, Implementation, Signature};
use crate::types::{RowType, Type};
use crate::vector::{Builder, Flat, Selection, Vector};
use crate::{Error, Result};

/// The most rows that room is made for ahead of time.
const RESERVED_ROWS: usize = 8192;

type Loops = for<'a, 't> fn(Task<'a, 't>);

/// The signature that the Rust types give, and the implementation.
pub fn define(loops: Loops) -> Result<(Signature, Implementation)> {
    let mut declaration = None;
    loops(Task(Work::Declare(&mut declaration)));
    let declaration = Arc::new(declaration.ok_or_else(|| Error::Invalid("the function did not run its task".into()))?);
    let signature = declaration.signature.clone();
    let bind = move |site: &CallSite| {
        declaration.check_result(site)?;
        Ok(Arc::new(Bound {
            site: site.clone(),
            declaration: declaration.clone(),
            loops,
            columns: site.table_columns(),
        }) as Arc<dyn TableFunction>)
    };
    Ok((signature, Implementation::Table(Arc::new(bind))))
}

struct Bound {
    site: CallSite,
    declaration: Arc<Declaration>,
    loops: Loops,
    columns: RowType,
}

impl TableFunction for Bound {
    fn columns(&self) -> &RowType {
        &self.columns
    }

    fn open(&self, args: &[Vector], rows: &Selection) -> Result<Box<dyn TableCursor>> {
        let feed = Feed::new(&self.site, &self.declaration)?;
        let arguments = feed.decode(args, rows)?;
        let bases = arguments.decoded.iter().map(|argument| argument.base.clone()).collect();
        let running = Running::new(MutBorrow::new((feed, arguments)), |lent| {
            let ((feed, arguments), mut expander) = (lent.borrow_mut(), None);
            (self.loops)(Task(Work::Open(feed.runs(arguments), &mut expander)));
            expander.expect("a function's loops run their task")
        });
        let (site, args) = (self.site.clone(), args.to_vec());
        Ok(Box::new(Cursor { running: Some(running), site, args, bases, place: Place::default(), emitted: None }))
    }
}

type Expander<'a> = Box<dyn Expand + 'a>;

self_cell!(
    /// An iterator in mid-row borrows from the arguments, so they are kept together.
    struct Running {
        owner: MutBorrow<(Feed, Arguments)>,
        #[covariant]
        dependent: Expander,
    }
);

struct Cursor {
    /// `None` after a failure.
    running: Option<Running>,
    site: CallSite,
    args: Vec<Vector>,
    bases: Vec<Flat>,
    place: Place,
    /// The last input row that made any rows, and how many so far.
    emitted: Option<(usize, u64)>,
}

impl Cursor {
    fn stop(&mut self) {
        // There is no query left to fail, and a panic must not reach the host.
        let _ = catch_unwind(AssertUnwindSafe(|| self.running = None));
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.stop();
    }
}

impl TableCursor for Cursor {
    fn next(&mut self, max_rows: usize) -> Result<Option<Expansion>> {
        let Some(running) = self.running.as_mut() else { return Ok(None) };
        let max_rows = max_rows.clamp(1, i32::MAX as usize);
        let mut out = Builder::new(self.site.return_type(), max_rows.min(RESERVED_ROWS));
        self.bases.iter().for_each(|base| out.borrow_from(base));
        self.place.ends.clear();
        let place = RefCell::new(&mut self.place);
        let outcome = self.site.guard_rows(&self.args, &|| Some(place.borrow().row), &mut || {
            running.with_dependent_mut(|_, expander| expander.expand(&mut out, max_rows, &mut place.borrow_mut()))
        });
        outcome.inspect_err(|_| self.stop())?;

        let Some(&(first_input, _)) = self.place.ends.first() else { return Ok(None) };
        let resumed_at = self.emitted.filter(|(row, _)| *row == first_input).map_or(0, |(_, count)| count);
        let mut offsets = vec![0];
        for &(row, end) in &self.place.ends {
            let start = offsets[offsets.len() - 1];
            offsets.resize(row - first_input + 1, start);
            offsets.push(end);
            self.emitted = Some((row, u64::from(end - start) + if row == first_input { resumed_at } else { 0 }));
        }
        let items = self.site.checked(out)?;
        let columns = match items.ty() {
            Type::Row(_) => items.children().iter().map(|field| field.with_nulls(items.nulls()).into()).collect(),
            _ => vec![items.into()],
        };
        Ok(Some(Expansion { columns, first_input, offsets, resumed_at }))
    }
}
