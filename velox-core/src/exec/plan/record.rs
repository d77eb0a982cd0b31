//! Stored plans. Tables are named, functions are named with their ids, and each node is checked again
//! on the way in.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::check::ensure;
use super::{AggregateCall, Call, Correlation, Frame, Join, JoinKind, Node, Plan, SortKey, TableCall, WindowCall};
use crate::exec::Table;
use crate::expr::{Binder, Expr, ExprRecord};
use crate::function::{FunctionId, Registry, Settings};
use crate::types::{RowType, Type};
use crate::vector::{Batch, Flat, Vector};
use crate::{Error, Result};

/// What a [`Plan`] serializes as, in any format that serde has. [`Self::bind`] makes a plan of it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanRecord {
    version: u32,
    /// Inputs first, so that no format has to nest deeply.
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Step {
    node: NodeRecord,
    inputs: usize,
    columns: Vec<(Arc<str>, Type)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum NodeRecord {
    Scan(Arc<str>),
    /// Each batch's number of rows, and its columns.
    Values(Vec<(u32, Vec<Flat>)>),
    Parameters,
    Filter(ExprRecord),
    Project(Vec<ExprRecord>),
    Aggregate {
        keys: Vec<usize>,
        calls: Vec<AggregateRecord>,
    },
    Join {
        kind: JoinKind,
        keys: Vec<(usize, usize)>,
        filter: Option<ExprRecord>,
        null_aware: bool,
        correlation: Option<Correlation>,
    },
    SingleRow,
    Sort(Vec<SortKey>),
    Limit {
        offset: u64,
        count: Option<u64>,
    },
    Window {
        partition: Vec<usize>,
        order: Vec<SortKey>,
        calls: Vec<WindowRecord>,
    },
    TableFunction {
        call: CallRecord,
        outer: bool,
        ordinality: bool,
    },
    UnionAll,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct CallRecord {
    function: String,
    id: FunctionId,
    args: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct AggregateRecord {
    name: String,
    call: CallRecord,
    distinct: bool,
    filter: Option<usize>,
    order: Vec<SortKey>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct WindowRecord {
    name: String,
    call: CallRecord,
    frame: Frame,
    ignore_nulls: bool,
    filter: Option<usize>,
    is_rank: bool,
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        PlanRecord::of(self).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

fn damaged() -> Error {
    Error::Invalid("the stored plan is damaged".into())
}

impl PlanRecord {
    const VERSION: u32 = 1;

    fn of(plan: &Plan) -> Result<Self> {
        let (mut steps, mut pending) = (Vec::new(), vec![plan]);
        while let Some(plan) = pending.pop() {
            let columns = plan.schema().iter().map(|field| (field.name.clone(), field.ty.clone())).collect();
            steps.push(Step { node: NodeRecord::of(plan.node())?, inputs: plan.inputs().len(), columns });
            pending.extend(plan.inputs());
        }
        steps.reverse();
        Ok(Self { version: Self::VERSION, steps })
    }

    /// The plan, with the functions of `registry` and the tables that `table` finds by name. A
    /// function or table that is missing, or that differs from the stored one, is refused by name.
    pub fn bind(
        &self,
        registry: &Registry,
        settings: &Arc<Settings>,
        table: impl Fn(&str) -> Option<Arc<dyn Table>>,
    ) -> Result<Plan> {
        ensure(self.version == Self::VERSION, || {
            format!("the plan is stored in format {}, and this program reads format {}", self.version, Self::VERSION)
        })?;
        let mut stack: Vec<Plan> = Vec::new();
        for Step { node, inputs, columns } in &self.steps {
            let inputs = stack.split_off(stack.len().checked_sub(*inputs).ok_or_else(damaged)?);
            let schema: RowType = columns.iter().cloned().collect();
            let plan = node.bind(inputs, &schema, Binder::new(registry, settings), registry, &table)?;
            if !plan.schema().types().eq(schema.types()) {
                return Err(node.differs());
            }
            stack.push(plan);
        }
        stack.pop().filter(|_| stack.is_empty()).ok_or_else(damaged)
    }
}

impl NodeRecord {
    fn of(node: &Node) -> Result<Self> {
        Ok(match node.clone() {
            Node::Scan(scan) => Self::Scan(scan.name),
            Node::Values(batches) => {
                let flat = |batch: &Batch| {
                    Ok((batch.len() as u32, batch.columns().iter().map(Vector::flatten).collect::<Result<_>>()?))
                };
                Self::Values(batches.iter().map(flat).collect::<Result<_>>()?)
            }
            Node::Parameters => Self::Parameters,
            Node::Filter(condition) => Self::Filter((&condition).into()),
            Node::Project(exprs) => Self::Project(exprs.iter().map(ExprRecord::from).collect()),
            Node::Aggregate { keys, calls } => {
                let record = |AggregateCall { name, call, distinct, filter, order }| AggregateRecord {
                    name,
                    call: call.into(),
                    distinct,
                    filter,
                    order,
                };
                Self::Aggregate { keys, calls: calls.into_iter().map(record).collect() }
            }
            Node::Join(Join { kind, keys, filter, null_aware, correlation }) => {
                Self::Join { kind, keys, filter: filter.as_ref().map(ExprRecord::from), null_aware, correlation }
            }
            Node::SingleRow => Self::SingleRow,
            // Only the optimizer gives a sort a limit, and its plans are never stored.
            Node::Sort { keys, limit: _ } => Self::Sort(keys),
            Node::Limit { offset, count } => Self::Limit { offset, count },
            Node::Window(window) => {
                let record = |WindowCall { name, call, frame, ignore_nulls, filter, is_rank }| WindowRecord {
                    name,
                    call: call.into(),
                    frame,
                    ignore_nulls,
                    filter,
                    is_rank,
                };
                let calls = window.calls.into_iter().map(record).collect();
                Self::Window { partition: window.partition, order: window.order, calls }
            }
            Node::TableFunction(TableCall { call, outer, ordinality }) => {
                Self::TableFunction { call: call.into(), outer, ordinality }
            }
            Node::UnionAll => Self::UnionAll,
        })
    }

    fn bind(
        &self,
        inputs: Vec<Plan>,
        schema: &RowType,
        binder: Binder<'_>,
        registry: &Registry,
        table: &dyn Fn(&str) -> Option<Arc<dyn Table>>,
    ) -> Result<Plan> {
        match (self.clone(), &inputs[..]) {
            (Self::Scan(name), []) => {
                let missing = || Error::Invalid(format!("the plan reads table `{name}`, which is unknown"));
                Plan::scan(name.clone(), table(&name).ok_or_else(missing)?)
                    .and_then(|scan| if scan.schema() == schema { Ok(scan) } else { Err(self.differs()) })
            }
            (Self::Values(batches), []) => {
                let batch = |(len, columns): (u32, Vec<Flat>)| {
                    let is_even = columns.iter().all(|column| column.len() == len as usize);
                    is_even.then(|| Batch::new(columns.into_iter().map(Vector::from).collect(), len as usize))
                };
                Plan::values(schema.clone(), batches.into_iter().map(batch).collect::<Option<_>>().ok_or_else(damaged)?)
            }
            (Self::Parameters, []) => Ok(Plan::parameters(schema.iter().skip(1).cloned())),
            (Self::Filter(condition), [input]) => input.clone().filter(condition.bind(binder)?),
            (Self::Project(exprs), [input]) if exprs.len() == schema.len() => {
                let exprs = exprs.iter().map(|expr| expr.bind(binder)).collect::<Result<Vec<Expr>>>()?;
                input.clone().project(schema.iter().map(|field| field.name.clone()).zip(exprs))
            }
            (Self::Aggregate { keys, calls }, [input]) => {
                let bind = |AggregateRecord { name, call, distinct, filter, order }| {
                    Ok(AggregateCall { name, call: call.bind(input, registry)?, distinct, filter, order })
                };
                input.clone().aggregate(keys, calls.into_iter().map(bind).collect::<Result<_>>()?)
            }
            (Self::Join { kind, keys, filter, null_aware, correlation }, [left, right]) => {
                let filter = filter.map(|filter| filter.bind(binder)).transpose()?;
                left.clone().join(right.clone(), Join { kind, keys, filter, null_aware, correlation })
            }
            (Self::SingleRow, [input]) => input.clone().enforce_single_row(),
            (Self::Sort(keys), [input]) => input.clone().sort(keys),
            (Self::Limit { offset, count }, [input]) => input.clone().limit(offset, count),
            (Self::Window { partition, order, calls }, [input]) => {
                let bind = |WindowRecord { name, call, frame, ignore_nulls, filter, is_rank }| {
                    Ok(WindowCall { name, call: call.bind(input, registry)?, frame, ignore_nulls, filter, is_rank })
                };
                input.clone().window(partition, order, calls.into_iter().map(bind).collect::<Result<_>>()?)
            }
            (Self::TableFunction { call, outer, ordinality }, [input]) => {
                input.clone().table_function(TableCall { call: call.bind(input, registry)?, outer, ordinality })
            }
            (Self::UnionAll, _) => Plan::union_all(inputs),
            _ => Err(damaged()),
        }
    }

    /// The error for a node whose columns are not the stored ones.
    fn differs(&self) -> Error {
        let what = match self {
            Self::Scan(name) => format!("table `{name}`"),
            Self::TableFunction { call, .. } => format!("function `{}`", call.function),
            _ => return damaged(),
        };
        Error::Invalid(format!("{what} has other columns than the plan was made with"))
    }
}

impl From<Call> for CallRecord {
    fn from(Call { function, args }: Call) -> Self {
        Self { function: function.function.name.into(), id: function.function.id(), args }
    }
}

impl CallRecord {
    fn bind(&self, input: &Plan, registry: &Registry) -> Result<Call> {
        // Alone, so that an overload that was added since cannot take its place.
        let (function, mut alone) = (registry.by_id(&self.function, self.id)?, Registry::default());
        alone.add(function.clone())?;
        input.call(&alone, function.kind(), &self.function, &self.args)
    }
}
