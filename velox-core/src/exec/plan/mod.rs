//! The tree that describes a query.

mod build;
mod check;
mod record;
mod specs;

use std::sync::Arc;

use hashbrown::HashSet;

pub use record::PlanRecord;
pub use specs::{
    AggregateCall, Call, Correlation, Frame, FrameBound, FrameUnits, Join, JoinKind, SortKey, TableCall, WindowCall,
};

use super::{Table, pick};
use crate::expr::Expr;
use crate::function::{CallSite, Settings};
use crate::types::RowType;
use crate::vector::{Batch, Flat};

/// A query whose types are checked. Cheap to clone, and can be run any number of times.
///
/// Each method puts a node on top of the plan. Columns are named by position.
#[derive(Clone)]
pub struct Plan(Arc<Tree>);

struct Tree {
    node: Node,
    inputs: Vec<Plan>,
    schema: RowType,
    depth: usize,
    /// Counts a shared input once per use, as running it does.
    size: usize,
}

#[derive(Clone)]
pub(super) enum Node {
    Scan(Scan),
    Values(Vec<Batch>),
    Parameters,
    Filter(Expr),
    Project(Vec<Expr>),
    Aggregate { keys: Vec<usize>, calls: Vec<AggregateCall> },
    Join(Join),
    SingleRow,
    Sort { keys: Vec<SortKey>, limit: Option<u64> },
    Limit { offset: u64, count: Option<u64> },
    Window(Window),
    TableFunction(TableCall),
    UnionAll,
}

#[derive(Clone)]
pub(super) struct Scan {
    pub name: Arc<str>,
    pub table: Arc<dyn Table>,
    pub columns: Vec<usize>,
    /// A hint, on the table's schema: the filters above the scan still apply.
    pub filter: Option<Expr>,
}

#[derive(Clone)]
pub(super) struct Window {
    pub partition: Vec<usize>,
    pub order: Vec<SortKey>,
    pub calls: Vec<WindowCall>,
    /// A hint: a row may be left out if this many of its partition sort before it.
    pub leading_rows: Option<usize>,
}

impl Plan {
    /// The most nodes from the top of a plan to a table.
    pub const MAX_DEPTH: usize = 1000;
    /// The most nodes in a plan. An input that is used twice counts twice.
    pub const MAX_NODES: usize = 100_000;

    /// The columns of the result.
    pub fn schema(&self) -> &RowType {
        &self.0.schema
    }

    pub(super) fn assemble(node: Node, inputs: Vec<Plan>, schema: RowType) -> Plan {
        let depth = 1 + inputs.iter().map(|input| input.0.depth).max().unwrap_or(0);
        let size = 1 + inputs.iter().map(|input| input.0.size).sum::<usize>();
        Plan(Arc::new(Tree { node, inputs, schema, depth, size }))
    }

    pub(super) fn node(&self) -> &Node {
        &self.0.node
    }

    pub(super) fn inputs(&self) -> &[Plan] {
        &self.0.inputs
    }

    pub(super) fn input(&self) -> &Plan {
        &self.0.inputs[0]
    }

    pub(super) fn width(&self) -> usize {
        self.schema().len()
    }

    /// The same node over other inputs of the same columns.
    pub(super) fn with_inputs(&self, inputs: Vec<Plan>) -> Plan {
        Plan::assemble(self.node().clone(), inputs, self.schema().clone())
    }

    /// A node that returns some of this plan's rows.
    pub(super) fn under(self, node: Node) -> Plan {
        let schema = self.schema().clone();
        Plan::assemble(node, vec![self], schema)
    }

    pub(super) fn column(&self, position: usize) -> Expr {
        Expr::column(position, self.schema()[position].ty.clone())
    }

    /// Keeps some columns, which must exist.
    pub(super) fn keep(self, columns: &[usize]) -> Plan {
        if columns.iter().copied().eq(0..self.width()) {
            return self;
        }
        let schema = pick(self.schema(), columns).into_iter().collect();
        Plan::assemble(Node::Project(columns.iter().map(|column| self.column(*column)).collect()), vec![self], schema)
    }

    /// The value of a column that is known to be the same in all rows.
    pub(super) fn constant(&self, mut column: usize) -> Option<&Flat> {
        let mut plan = self;
        loop {
            match plan.node() {
                Node::Project(exprs) => match exprs[column].as_column() {
                    Some(source) => column = source,
                    None => return exprs[column].as_literal(),
                },
                Node::Filter(_) | Node::Sort { .. } | Node::Limit { .. } => {}
                Node::Window(_) | Node::TableFunction(_) if column < plan.input().width() => {}
                _ => return None,
            }
            plan = plan.input();
        }
    }

    /// The filter below a projection, if both make one of the same calls. One program then runs both.
    pub(super) fn shared_filter(&self) -> Option<&Expr> {
        let (Node::Project(exprs), Node::Filter(condition)) = (self.node(), self.inputs().first()?.node()) else {
            return None;
        };
        let (mut calls, mut is_shared) = (HashSet::new(), false);
        condition.visit(&mut |part| calls.extend(part.as_call().map(|_| part.canonical())));
        for expr in exprs {
            expr.visit(&mut |part| is_shared |= part.as_call().is_some() && calls.contains(&part.canonical()));
        }
        is_shared.then_some(condition)
    }

    /// The site of a call over this plan's columns.
    pub(super) fn call_site(&self, call: &Call, settings: &Arc<Settings>) -> CallSite {
        let constants = call.args.iter().map(|column| self.constant(*column).cloned()).collect();
        CallSite::new(call.function.clone(), constants, settings.clone())
    }
}

impl Node {
    /// The input columns that a node of one input names, other than in expressions.
    pub(super) fn columns_mut(&mut self) -> Vec<&mut usize> {
        fn sorted_by(keys: &mut [SortKey]) -> impl Iterator<Item = &mut usize> {
            keys.iter_mut().map(|key| &mut key.column)
        }
        let mut columns = Vec::new();
        match self {
            Node::Aggregate { keys, calls } => {
                columns.extend(keys);
                for AggregateCall { call, filter, order, .. } in calls {
                    columns.extend(call.args.iter_mut().chain(filter).chain(sorted_by(order)));
                }
            }
            Node::Window(Window { partition, order, calls, leading_rows: _ }) => {
                columns.extend(partition.iter_mut().chain(sorted_by(order)));
                for WindowCall { call, filter, frame, .. } in calls {
                    columns.extend(
                        call.args
                            .iter_mut()
                            .chain(filter)
                            .chain(frame.start.offset_mut())
                            .chain(frame.end.offset_mut()),
                    );
                }
            }
            Node::Sort { keys, .. } => columns.extend(sorted_by(keys)),
            Node::TableFunction(table) => columns.extend(&mut table.call.args),
            _ => {}
        }
        columns
    }
}
