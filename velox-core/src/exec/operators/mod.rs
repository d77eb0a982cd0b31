//! From plan nodes to streams. An operator that needs all its input runs that input as it is built.

mod aggregate;
mod evaluation;
mod expand;
mod held;
mod join;
mod limit;
mod project;
mod scan;
mod sort;
mod top;
mod window;

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashMap;

pub(super) use evaluation::Evaluation;
pub(super) use window::Distance;

use super::Plan;
use super::plan::Node;
use super::runtime::{Context, Meter, Stream};
use crate::Result;
use crate::expr::{Program, deeper};
use crate::types::RowType;
use crate::vector::{Batch, Indices, Selection, Vector};

/// Builds the streams of one query.
pub(super) struct Builder<'q> {
    pub context: &'q Context<'q>,
    /// Present for EXPLAIN ANALYZE.
    pub profile: Option<Profile>,
    /// For each correlated join whose right input is being built, the values of its parameters.
    pub parameters: RefCell<Vec<Batch>>,
}

/// Each node's program, and the columns that it reads.
pub(super) type Programs = HashMap<*const Plan, (Arc<Program>, RowType)>;

/// What each node did, by the address of its place in the plan.
#[derive(Default)]
pub(super) struct Profile {
    pub nodes: RefCell<HashMap<*const Plan, Arc<Meter>>>,
    pub programs: RefCell<Programs>,
    /// The nodes being built, each the consumer of the next.
    consumers: RefCell<Vec<Arc<Meter>>>,
}

impl<'q> Builder<'q> {
    pub fn new(context: &'q Context<'q>) -> Self {
        Self { context, profile: None, parameters: RefCell::default() }
    }

    pub fn all_columns(&self, plan: &'q Plan) -> Result<Stream<'q>> {
        self.columns(plan, &Vec::from_iter(0..plan.width()))
    }

    /// The stream of the columns `output` of `plan`. Operators that gather rows gather only these.
    fn columns(&self, plan: &'q Plan, output: &[usize]) -> Result<Stream<'q>> {
        let Some(profile) = &self.profile else { return deeper(|| self.operator(plan, output)) };
        let meter = profile.nodes.borrow_mut().entry(plan).or_default().clone();
        let consumer = profile.consumers.borrow().last().cloned().unwrap_or_default();
        consumer.charge();
        profile.consumers.borrow_mut().push(meter.clone());
        let stream = deeper(|| self.operator(plan, output))?;
        profile.consumers.borrow_mut().pop();
        meter.charge();
        Ok(stream.metered(meter, consumer))
    }

    fn operator(&self, plan: &'q Plan, output: &[usize]) -> Result<Stream<'q>> {
        let whole = match plan.node() {
            Node::Scan(scan) => self.scan(plan, scan)?,
            Node::Values(batches) => Stream::of_batches(batches.iter().cloned().map(Ok)),
            Node::Parameters => self.parameters(plan)?,
            Node::Aggregate { keys, calls } => self.aggregate(plan, keys, calls, output)?,
            Node::Filter(_) => self.filter(plan)?,
            Node::Project(exprs) => return self.project(plan, exprs, output),
            Node::Join(join) => return self.join(plan, join, output),
            Node::SingleRow => return self.single_row(plan, output),
            Node::Sort { keys, limit } => return self.sort(plan, keys, *limit, output),
            Node::Limit { offset, count } => return self.limit(plan, *offset, *count, output),
            Node::Window(window) => return self.window(plan, window, output),
            Node::TableFunction(table) => return self.expand(plan, table, output),
            Node::UnionAll => {
                let mut inputs = plan.inputs().iter();
                return inputs.try_fold(Stream::default(), |all, input| Ok(all.chain(self.columns(input, output)?)));
            }
        };
        Ok(whole.select(output, plan.width()))
    }

    /// Compiles a node's expressions, if it has any.
    fn compile(&self, plan: &Plan) -> Result<Option<Evaluation>> {
        let evaluation = Evaluation::of(plan)?;
        if let (Some(profile), Some(Evaluation { program, input, .. })) = (&self.profile, &evaluation) {
            program.profile();
            profile.programs.borrow_mut().insert(plan, (program.clone(), input.clone()));
        }
        Ok(evaluation)
    }
}

/// Rows of a column, each perhaps many times. Nested values are referred to, not copied.
fn repeat_rows(column: &Vector, rows: &Indices) -> Vector {
    match column {
        Vector::Flat(flat) if !flat.children().is_empty() => Vector::dictionary(rows.clone(), None, column.clone()),
        _ => column.take(rows),
    }
}

/// The rows that pass an aggregate's FILTER.
fn where_true(filter: Option<&Vector>, rows: &Selection) -> Result<Selection> {
    let Some(filter) = filter else { return Ok(rows.clone()) };
    let filter = filter.decode(rows)?.flatten();
    Ok(rows.and(&filter.bits()).and_valid(filter.nulls()))
}
