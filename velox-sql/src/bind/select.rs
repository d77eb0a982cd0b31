//! One `SELECT`, with the `ORDER BY` and `LIMIT` that follow it.

use std::ops::Range;
use std::sync::Arc;

use sqlparser::ast::{Distinct, Select, SelectFlavor};
use velox_core::exec::{Call, Frame, Plan, SortKey, WindowCall};
use velox_core::expr::Expr;
use velox_core::function::FunctionKind;
use velox_core::types::Type;

use super::block::{Block, Context, Output};
use super::grouping::GroupBy;
use super::literal::bigint;
use super::planner::Env;
use super::query::Tail;
use super::scope::{Scope, check_readable};
use super::stage::{Order, Stage, columns, project, truncate};
use crate::syntax::{At, Bound, refuse_any};

impl Env<'_> {
    pub fn select(self, select: &Select, tail: &Tail) -> Bound<Plan> {
        let Select {
            select_token,
            optimizer_hints: _, // comments, in this dialect
            distinct,
            select_modifiers,
            top,
            top_before_distinct: _,
            projection,
            exclude,
            into,
            from,
            lateral_views,
            prewhere,
            selection,
            connect_by,
            group_by,
            cluster_by,
            distribute_by,
            sort_by,
            having,
            named_window,
            qualify,
            window_before_qualify: _,
            value_table_mode,
            flavor,
        } = select;
        let keyword = &select_token.0.span;
        let refused = [
            (matches!(distinct, Some(Distinct::On(_))), "DISTINCT ON"),
            (select_modifiers.is_some(), "a modifier after SELECT"),
            (top.is_some(), "TOP (see LIMIT)"),
            (exclude.is_some(), "EXCLUDE"),
            (into.is_some(), "SELECT INTO"),
            (!lateral_views.is_empty(), "LATERAL VIEW (see UNNEST)"),
            (prewhere.is_some(), "PREWHERE"),
            (!connect_by.is_empty(), "CONNECT BY"),
            (!cluster_by.is_empty(), "CLUSTER BY"),
            (!distribute_by.is_empty(), "DISTRIBUTE BY"),
            (!sort_by.is_empty(), "SORT BY"),
            (qualify.is_some(), "QUALIFY"),
            (value_table_mode.is_some(), "SELECT AS"),
            (*flavor != SelectFlavor::Standard, "FROM before SELECT"),
        ];
        refuse_any(&refused, keyword)?;

        let input = self.from(from, selection.as_ref())?;
        let mut block = Block::new(self, &input.scope);
        block.named_windows = named_window;
        block.enclosing = tail.enclosing;
        block.check_named_windows()?;
        let condition = selection.as_ref().map(|condition| block.clause("WHERE").condition(condition)).transpose()?;
        let mut outputs = Vec::with_capacity(projection.len());
        for item in projection {
            block.results("the select list").select_item(item, &mut outputs)?;
        }
        let group_by = Context { outputs: &outputs, ..block.clause("GROUP BY") }.group_by(group_by, keyword)?;
        let having_context = Context { outputs: &outputs, allows_aggregates: true, ..block.clause("HAVING") };
        let having = having.as_ref().map(|condition| having_context.condition(condition)).transpose()?;
        let order = block.result_order(&outputs, tail)?;
        outputs.extend(block.number().map(|expr| Output { name: "number".into(), expr }));

        let mut stage = Stage::new(&block, input.plan);
        stage.correlate()?;
        if let Some(condition) = &condition {
            stage.filter(condition)?;
        }
        stage.group(group_by.or_else(|| having.is_some().then(GroupBy::default)))?;
        if let Some(condition) = &having {
            stage.filter(condition)?;
        }
        stage.windows()?;
        if *distinct == Some(Distinct::Distinct) {
            stage.distinct(&outputs).at(keyword)?;
        }
        stage.finish(&outputs, &order, tail)
    }

    /// Sorts and limits the result of something other than a `SELECT`.
    pub fn with_tail(self, plan: Plan, tail: &Tail) -> Bound<Plan> {
        if tail.is_empty() {
            return Ok(plan);
        }
        let scope = Scope::of(plan.schema(), None);
        let block = Block::new(self, &scope);
        let outputs: Vec<Output> = columns(&plan).into_iter().map(|(name, expr)| Output { name, expr }).collect();
        let order = Context { outputs: &outputs, ..block.clause("this ORDER BY") }.sort_keys(tail.order, true)?;
        Stage::new(&block, plan).finish(&outputs, &order, tail)
    }
}

impl Block<'_> {
    fn result_order(&self, outputs: &[Output], tail: &Tail) -> Bound<Vec<Order>> {
        Context { outputs, outputs_first: true, ..self.results("ORDER BY") }.sort_keys(tail.order, true)
    }
}

impl Stage<'_> {
    fn lower_outputs(&mut self, outputs: &[Output]) -> Bound<Vec<(Arc<str>, Expr)>> {
        outputs.iter().map(|output| Ok((output.name.clone(), self.lower(&output.expr)?))).collect()
    }

    fn distinct(&mut self, outputs: &[Output]) -> Bound<()> {
        outputs.iter().try_for_each(|output| check_readable(&output.name, output.expr.ty()))?;
        let projection = self.lower_outputs(outputs)?;
        let plan = project(self.plan.clone(), projection)?.distinct()?;
        let keys: Vec<Expr> = outputs.iter().map(|output| output.expr.clone()).collect();
        self.regroup(plan, &keys, "must be in the select list to sort a SELECT DISTINCT");
        Ok(())
    }

    fn finish(mut self, outputs: &[Output], order: &[Order], tail: &Tail) -> Bound<Plan> {
        let mut projection = self.lower_outputs(outputs)?;
        let mut keys = Vec::new();
        for Order { expr, descending, nulls_first } in order {
            let expr = self.lower(expr)?;
            let column = projection.iter().position(|(_, output)| output.semantic_eq(&expr)).unwrap_or_else(|| {
                projection.push((format!("_{}", projection.len()).into(), expr));
                projection.len() - 1
            });
            keys.push(SortKey { column, descending: *descending, nulls_first: *nulls_first });
        }
        let (env, mut plan) = (self.block.env, project(self.plan, projection)?);
        // A correlated query is limited for each number, which is its last result.
        let number = self.block.number().map(|_| outputs.len() - 1);
        let (mut limit, offset) = (tail.limit, tail.offset);
        if let Some(count) = limit.take_if(|_| tail.with_ties) {
            plan = env.ranked("rank", plan, number, &keys, 0..offset.saturating_add(count) * u64::from(count > 0))?;
        }
        let is_limited = offset > 0 || limit.is_some();
        plan = match number {
            Some(_) if is_limited => {
                env.ranked("row_number", plan, number, &keys, offset..offset.saturating_add(limit.unwrap_or(u64::MAX)))?
            }
            Some(_) => plan,
            None if is_limited => plan.sort(keys)?.limit(offset, limit)?,
            None => plan.sort(keys)?,
        };
        truncate(plan, outputs.len())
    }
}

impl Env<'_> {
    /// The rows whose place by `function` in their partition, counted from 0, is among `places`.
    fn ranked(
        self,
        function: &str,
        plan: Plan,
        partition: Option<usize>,
        keys: &[SortKey],
        places: Range<u64>,
    ) -> Bound<Plan> {
        let (binder, rank) = (self.binder(), Expr::column(plan.schema().len(), Type::BigInt));
        let call = Call { function: binder.resolve(function, FunctionKind::Window, Vec::new())?.0, args: Vec::new() };
        let call = WindowCall { is_rank: true, ..WindowCall::new(function, call, Frame::default()) };
        let ranked = plan.window(partition.into_iter().collect(), keys.to_vec(), vec![call])?;
        let compare = |operator, place: u64| {
            binder.call(operator, vec![rank.clone(), bigint(place.try_into().unwrap_or(i64::MAX))])
        };
        Ok(ranked.filter(Expr::and(vec![compare("gt", places.start)?, compare("lte", places.end)?])?)?)
    }
}
