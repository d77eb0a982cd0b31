//! Expressions compiled to steps over numbered slots.
//!
//! `graph` merges equal subexpressions, `compiler` lays them out as `code`, and a `machine` runs it.

mod code;
mod compiler;
mod conditional;
mod conjunct_order;
mod evaluator;
mod explain;
mod graph;
mod lambda;
mod machine;
mod peel;
mod tiles;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use evaluator::Evaluator;

use super::Expr;
use crate::function::{BoundCall, CallSite};
use crate::types::{RowType, Type};
use crate::{Error, Result};

/// A filter and the projections of the rows that pass it. All threads of a plan node share one.
pub struct Program {
    filter: Option<Expr>,
    projections: Vec<Expr>,
    /// The columns that are read, each once.
    columns: Vec<Expr>,
    /// `None` if the interpreter runs the expressions.
    code: Option<Arc<code::Code>>,
    is_profiled: AtomicBool,
}

impl Program {
    /// Compiles the expressions together, so that what they have in common is computed once.
    pub fn compile(filter: Option<&Expr>, projections: &[Expr]) -> Result<Arc<Program>> {
        Self::new(filter, projections, !filter.into_iter().chain(projections).any(Expr::runs_once_per_row))
    }

    /// A program that evaluates the expressions as written, row by row. It is slow, and the
    /// reference that compiled programs are tested against.
    pub fn interpreted(filter: Option<&Expr>, projections: &[Expr]) -> Result<Arc<Program>> {
        Self::new(filter, projections, false)
    }

    fn new(filter: Option<&Expr>, projections: &[Expr], compiles: bool) -> Result<Arc<Program>> {
        if let Some(filter) = filter.filter(|filter| *filter.ty() != Type::Boolean) {
            return Err(Error::Invalid(format!("a filter must be boolean, not {}", filter.ty())));
        }
        let graph = graph::Graph::of_program(filter, projections)?;
        Ok(Arc::new(Self {
            filter: filter.cloned(),
            projections: projections.to_vec(),
            columns: graph.inputs.clone(),
            code: compiles.then(|| Arc::new(compiler::compile(graph))),
            is_profiled: AtomicBool::new(false),
        }))
    }

    /// The state for one stream of batches. Volatile functions are seeded from `partition`, so
    /// streams with the same number and query seed repeat each other.
    pub fn evaluator(self: &Arc<Self>, partition: u64) -> Evaluator {
        Evaluator::new(self.clone(), partition)
    }

    /// The site at which the program makes this call. A kernel that is made from it shares the call's state.
    pub(crate) fn call_site(&self, call: &BoundCall, args: &[Expr]) -> Option<&CallSite> {
        let sites = self.code.as_ref()?.sites.iter().flatten().filter(|site| site.expr.args() == args);
        sites.filter_map(|site| site.call.as_ref()).find(|site| Arc::ptr_eq(site.function(), &call.function))
    }

    /// Starts counting the rows and time of each step, for [`Program::explain`].
    pub fn profile(&self) {
        self.is_profiled.store(true, Ordering::Relaxed);
    }

    /// The steps, one to a line, with the names of `columns`. With `analyze`, also what they did.
    pub fn explain(&self, columns: &RowType, analyze: bool) -> Vec<String> {
        match &self.code {
            Some(code) => explain::lines(code, columns, analyze),
            None => vec!["interpreted row by row".into()],
        }
    }
}
