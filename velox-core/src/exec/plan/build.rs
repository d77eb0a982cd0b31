//! The constructors of plan nodes.

use std::sync::Arc;

use super::check::{check_condition, check_expr, ensure};
use super::{AggregateCall, Call, Join, JoinKind, Node, Plan, Scan, SortKey, TableCall, Window, WindowCall};
use crate::exec::table::check_batch;
use crate::exec::{Table, pick};
use crate::expr::Expr;
use crate::function::{Argument, ArgumentKind, FunctionKind, Registry};
use crate::types::{Field, RowType, Type, comma_separated};
use crate::vector::Batch;
use crate::{Error, Result};

impl Plan {
    /// The rows of a table. EXPLAIN and stored plans know it by `name`.
    pub fn scan(name: impl Into<Arc<str>>, table: Arc<dyn Table>) -> Result<Plan> {
        let schema = table.schema().clone();
        let scan = Scan { name: name.into(), table, columns: (0..schema.len()).collect(), filter: None };
        Plan::checked(Node::Scan(scan), Vec::new(), schema)
    }

    /// These very rows.
    pub fn values(schema: RowType, batches: Vec<Batch>) -> Result<Plan> {
        batches.iter().try_for_each(|batch| check_batch(batch, &schema))?;
        Plan::checked(Node::Values(batches.iter().map(Batch::load).collect::<Result<_>>()?), Vec::new(), schema)
    }

    /// In the right input of a join with a [`Correlation`](super::Correlation): a row for each value of its
    /// parameters, which have these fields, after an `integer` column with the value's number.
    pub fn parameters(fields: impl IntoIterator<Item = Field>) -> Plan {
        let schema = std::iter::once(Field::new("number", Type::Integer)).chain(fields).collect();
        Plan::assemble(Node::Parameters, Vec::new(), schema)
    }

    /// One row of no columns: the input of a SELECT without FROM.
    pub fn single_row() -> Plan {
        Plan::values(RowType::default(), vec![Batch::new(Vec::new(), 1)]).expect("no column can be of the wrong type")
    }

    /// The rows for which `condition` is true.
    pub fn filter(self, condition: Expr) -> Result<Plan> {
        check_condition(&condition, self.schema())?;
        self.passing(Node::Filter(condition))
    }

    /// One named column for each expression.
    pub fn project<N: Into<Arc<str>>>(self, columns: impl IntoIterator<Item = (N, Expr)>) -> Result<Plan> {
        let (fields, exprs): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, expr)| (Field::new(name, expr.ty().clone()), expr)).unzip();
        exprs.iter().try_for_each(|expr| check_expr(expr, self.schema()))?;
        Plan::checked(Node::Project(exprs), vec![self], fields.into_iter().collect())
    }

    /// Binds an aggregate, window or table function to columns that need no conversion.
    pub fn call(&self, registry: &Registry, kind: FunctionKind, name: &str, args: &[usize]) -> Result<Call> {
        let describe = |column: &usize| {
            let ty = self.type_of(*column)?;
            Ok(Argument::from(self.constant(*column).map_or(ArgumentKind::Column(ty), |_| ArgumentKind::Constant(ty))))
        };
        let function = registry.bind(name, kind, &args.iter().map(describe).collect::<Result<Vec<_>>>()?)?;
        let call = Call { function, args: args.to_vec() };
        self.check_call(&call, &[kind]).map(|()| call)
    }

    /// One row per distinct value of `keys`, or exactly one if there are none: the keys, then the results.
    pub fn aggregate(self, keys: Vec<usize>, calls: Vec<AggregateCall>) -> Result<Plan> {
        self.check_comparable(&keys, "group by")?;
        calls.iter().try_for_each(|call| self.check_aggregate(call))?;
        let results = calls.iter().map(|call| Field::new(&*call.name, call.call.function.return_type.clone()));
        let schema = pick(self.schema(), &keys).into_iter().chain(results).collect();
        Plan::checked(Node::Aggregate { keys, calls }, vec![self], schema)
    }

    /// Each distinct row once.
    pub fn distinct(self) -> Result<Plan> {
        match self.width() {
            0 => self.limit(0, Some(1)),
            width => self.aggregate((0..width).collect(), Vec::new()),
        }
    }

    /// Joins this plan, on the left, with `right`, which is held in memory.
    pub fn join(self, right: Plan, join: Join) -> Result<Plan> {
        let both: RowType = self.schema().iter().chain(right.schema().iter()).cloned().collect();
        for (left_key, right_key) in &join.keys {
            let (a, b) = (self.type_of(*left_key)?, right.type_of(*right_key)?);
            ensure(a.is_equivalent(b), || format!("cannot join {a} with {b}; cast one of them"))?;
            self.check_comparable(&[*left_key], "join on")?;
        }
        join.filter.iter().try_for_each(|filter| check_condition(filter, &both))?;
        if join.null_aware
            && !(matches!(join.kind, JoinKind::Mark | JoinKind::Anti) && join.keys.len() == 1 && join.filter.is_none())
        {
            return Err(Error::Unsupported("a null-aware join other than a mark or anti join on one key alone".into()));
        }
        if let Some(correlation) = &join.correlation {
            correlation.parameters.iter().try_for_each(|column| self.type_of(*column).map(drop))?;
            let is_numbered = *right.type_of(correlation.number)? == Type::Integer;
            ensure(is_numbered, || "the number of a correlated join must be an integer".into())?;
            ensure(!join.kind.keeps_unmatched_right(), || "a right or full join cannot be correlated".into())?;
        }
        let schema = match join.kind {
            JoinKind::Semi | JoinKind::Anti => self.schema().clone(),
            JoinKind::Mark => self.schema_with([Field::new("mark", Type::Boolean)]),
            _ => both,
        };
        Plan::checked(Node::Join(join), vec![self, right], schema)
    }

    /// Every row of this plan beside every row of `right`.
    pub fn cross_join(self, right: Plan) -> Result<Plan> {
        self.join(right, Join::new(JoinKind::Inner, Vec::new()))
    }

    /// The value of a scalar subquery: the only row, or NULLs if there is none. A second is an error.
    pub fn enforce_single_row(self) -> Result<Plan> {
        self.passing(Node::SingleRow)
    }

    /// The rows in order. Under a [limit](Self::limit), only the best rows so far are held.
    pub fn sort(self, keys: Vec<SortKey>) -> Result<Plan> {
        self.check_orderable(&keys)?;
        if keys.is_empty() { Ok(self) } else { self.passing(Node::Sort { keys, limit: None }) }
    }

    /// At most `count` rows, after the first `offset`.
    pub fn limit(self, offset: u64, count: Option<u64>) -> Result<Plan> {
        self.passing(Node::Limit { offset, count })
    }

    /// The input's columns, then one for each call.
    pub fn window(self, partition: Vec<usize>, order: Vec<SortKey>, calls: Vec<WindowCall>) -> Result<Plan> {
        self.check_comparable(&partition, "partition by")?;
        self.check_orderable(&order)?;
        calls.iter().try_for_each(|call| self.check_window_call(call, &order))?;
        let schema =
            self.schema_with(calls.iter().map(|call| Field::new(&*call.name, call.call.function.return_type.clone())));
        Plan::checked(Node::Window(Window { partition, order, calls, leading_rows: None }), vec![self], schema)
    }

    /// Each input row beside each row that it expands to.
    pub fn table_function(self, table: TableCall) -> Result<Plan> {
        self.check_call(&table.call, &[FunctionKind::Table])?;
        let function = self.call_site(&table.call, &Arc::default()).table_function()?;
        let ordinality = table.ordinality.then(|| Field::new("ordinality", Type::BigInt));
        let schema = self.schema_with(function.columns().iter().cloned().chain(ordinality));
        Plan::checked(Node::TableFunction(table), vec![self], schema)
    }

    /// The rows of each input in turn, under the first one's names. All have the same types.
    pub fn union_all(inputs: Vec<Plan>) -> Result<Plan> {
        let schema = inputs.first().ok_or_else(|| Error::Invalid("a union needs an input".into()))?.schema().clone();
        let mut flattened = Vec::new();
        for input in inputs {
            ensure(input.schema().types().eq(schema.types()), || {
                format!(
                    "cannot unite ({}) with ({})",
                    comma_separated(schema.types()),
                    comma_separated(input.schema().types())
                )
            })?;
            match input.node() {
                Node::UnionAll => flattened.extend_from_slice(input.inputs()),
                _ => flattened.push(input),
            }
        }
        Plan::checked(Node::UnionAll, flattened, schema)
    }

    fn schema_with(&self, more: impl IntoIterator<Item = Field>) -> RowType {
        self.schema().iter().cloned().chain(more).collect()
    }

    fn passing(self, node: Node) -> Result<Plan> {
        self.under(node).within_limits()
    }

    fn checked(node: Node, inputs: Vec<Plan>, schema: RowType) -> Result<Plan> {
        Plan::assemble(node, inputs, schema).within_limits()
    }

    fn within_limits(self) -> Result<Plan> {
        if self.0.depth > Self::MAX_DEPTH {
            return Err(Error::Limit(format!("the query is more than {} operators deep", Self::MAX_DEPTH)));
        }
        if self.0.size > Self::MAX_NODES {
            return Err(Error::Limit(format!("the query has more than {} operators", Self::MAX_NODES)));
        }
        Ok(self)
    }
}
