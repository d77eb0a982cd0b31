//! Aggregates and `GROUP BY`.

use std::collections::HashMap;

use sqlparser::ast::{self, GroupByExpr};
use velox_core::Error;
use velox_core::exec::{AggregateCall, Plan, SortKey};
use velox_core::expr::Expr;
use velox_core::function::{BoundCall, FunctionKind};

use super::block::{Context, Slot};
use super::call::CallSyntax;
use super::literal::bigint;
use super::stage::{Order, Stage, check_comparable, columns, project};
use crate::syntax::{Bound, invalid, refuse_any, unsupported};

/// The most grouping sets in one `GROUP BY`. Each is a pass over the input.
const MAX_GROUPING_SETS: usize = 256;

pub(super) struct Aggregate {
    name: String,
    function: BoundCall,
    args: Vec<Expr>,
    distinct: bool,
    filter: Option<Expr>,
    order: Vec<Order>,
}

/// The distinct keys of a `GROUP BY`, and the sets of them that it groups by.
pub(super) struct GroupBy {
    keys: Vec<Expr>,
    sets: Vec<Vec<usize>>,
}

impl Default for GroupBy {
    /// One group of all rows.
    fn default() -> Self {
        Self { keys: Vec::new(), sets: vec![Vec::new()] }
    }
}

impl Context<'_> {
    pub fn aggregate(self, call: &CallSyntax) -> Bound<Expr> {
        self.check_allowed(self.allows_aggregates, "an aggregate", call)?;
        let inside = Context { in_aggregate: true, ..self.block.clause("the arguments of an aggregate") };
        let (function, args) = inside.resolve(call, FunctionKind::Aggregate)?;
        // SQL would have it aggregate the rows of the outer query.
        refuse_any(
            &[(self.block.read_only_parameters(&args), "an aggregate of an outer query's columns alone")],
            call.name,
        )?;
        let filter = inside.filter_of(call)?;
        let order = inside.order(call.order)?;
        if call.distinct {
            args.iter().try_for_each(|arg| check_comparable(arg.ty(), "DISTINCT", call.name))?;
            let written = inside.bind_all(call.args.iter().map(|arg| arg.value).filter(|_| !order.is_empty()))?;
            if !order.iter().all(|key| written.iter().any(|arg| arg.semantic_eq(&key.expr))) {
                return Err(invalid("with DISTINCT, an aggregate can be ordered only by its arguments", call.name));
            }
        }
        let ty = function.return_type.clone();
        let aggregate =
            Aggregate { name: call.function.clone(), function, args, distinct: call.distinct, filter, order };
        Ok(self.block.add(Slot::Aggregate(aggregate), ty, call.name))
    }

    /// The condition of `FILTER`. It guards the arguments as well, so a volatile one gets a slot.
    pub fn filter_of(self, call: &CallSyntax) -> Bound<Option<Expr>> {
        call.filter.map(|filter| Ok(self.once(self.condition(filter)?, filter))).transpose()
    }

    #[allow(clippy::mutable_key_type, reason = "the caches in an expression change neither its hash nor its equality")]
    pub fn group_by(self, clause: &GroupByExpr, select: &sqlparser::tokenizer::Span) -> Bound<Option<GroupBy>> {
        let items = match clause {
            GroupByExpr::Expressions(items, modifiers) if modifiers.is_empty() => items,
            GroupByExpr::Expressions(..) => {
                return Err(unsupported("a modifier after GROUP BY", select));
            }
            GroupByExpr::All(_) => return Err(unsupported("GROUP BY ALL", select)),
        };
        let mut group_by = GroupBy::default();
        let mut numbers = HashMap::new();
        for item in items {
            let mut keys_of = |exprs: &[ast::Expr]| -> Bound<Vec<usize>> {
                let key_number = |expr: &ast::Expr| {
                    let key = self.group_key(expr)?;
                    Ok(*numbers.entry(key.canonical()).or_insert_with(|| {
                        group_by.keys.push(key);
                        group_by.keys.len() - 1
                    }))
                };
                exprs.iter().map(key_number).collect()
            };
            let mut lists =
                |lists: &[Vec<ast::Expr>]| lists.iter().map(|list| keys_of(list)).collect::<Bound<Vec<_>>>();
            let too_many = || Error::Limit(format!("GROUP BY has more than {MAX_GROUPING_SETS} grouping sets"));
            let choices: Vec<Vec<usize>> = match item {
                ast::Expr::GroupingSets(sets) => lists(sets)?,
                ast::Expr::Rollup(levels) if levels.len() < MAX_GROUPING_SETS => {
                    let levels = lists(levels)?;
                    (0..=levels.len()).rev().map(|kept| levels[..kept].concat()).collect()
                }
                ast::Expr::Cube(sides) if sides.len() <= MAX_GROUPING_SETS.ilog2() as usize => {
                    let sides = lists(sides)?;
                    let subset = |bits: usize| {
                        (0..sides.len())
                            .filter(|side| bits >> side & 1 == 0)
                            .flat_map(|side| sides[side].clone())
                            .collect()
                    };
                    (0..1 << sides.len()).map(subset).collect()
                }
                ast::Expr::Rollup(_) | ast::Expr::Cube(_) => return Err(too_many().into()),
                ast::Expr::Tuple(keys) => vec![keys_of(keys)?],
                key => vec![keys_of(std::slice::from_ref(key))?],
            };
            if group_by.sets.len() * choices.len() > MAX_GROUPING_SETS {
                return Err(too_many().into());
            }
            group_by.sets =
                group_by.sets.iter().flat_map(|set| choices.iter().map(|more| [&set[..], more].concat())).collect();
        }
        for set in &mut group_by.sets {
            set.sort_unstable();
            set.dedup();
        }
        Ok((!items.is_empty()).then_some(group_by))
    }

    fn group_key(self, expr: &ast::Expr) -> Bound<Expr> {
        let key = self.ordinal_or_expression(expr)?;
        check_comparable(key.ty(), "GROUP BY", expr)?;
        let mut pending = key.references();
        while let Some(number) = pending.pop() {
            match self.block.slot(number).as_deref() {
                Some(Slot::Aggregate(_) | Slot::Window(_) | Slot::Grouping(_)) => {
                    return Err(invalid("GROUP BY cannot name a result that has an aggregate or a window", expr));
                }
                Some(Slot::Once(value)) => pending.extend(value.references()),
                Some(Slot::In(values, query)) => {
                    pending.extend(values.iter().chain(&query.parameters).flat_map(Expr::references))
                }
                Some(Slot::Scalar(query)) => pending.extend(query.parameters.iter().flat_map(Expr::references)),
                _ => {}
            }
        }
        Ok(key)
    }
}

impl Stage<'_> {
    /// Groups the rows, if the block has a `GROUP BY` or an aggregate.
    pub fn group(&mut self, group_by: Option<GroupBy>) -> Bound<()> {
        let slots = self.block.slots();
        let has_aggregates = slots.iter().any(|(_, slot)| matches!(**slot, Slot::Aggregate(_) | Slot::Grouping(_)));
        let Some(GroupBy { mut keys, mut sets }) = group_by.or_else(|| has_aggregates.then(GroupBy::default)) else {
            return Ok(());
        };
        let is_correlated = self.block.number().is_some();
        sets.iter_mut().for_each(|set| set.extend(is_correlated.then_some(keys.len())));
        keys.extend(self.block.number());

        let mut operands = self.operands();
        let key_operands = operands.add_keys(&keys)?;
        let (mut calls, mut known, mut results, mut groupings) = (Vec::new(), HashMap::new(), Vec::new(), Vec::new());
        for (number, slot) in &slots {
            match &**slot {
                Slot::Aggregate(aggregate) => {
                    let Aggregate { name, function: _, args, distinct, filter, order } = aggregate;
                    let mut guarded = |expr| operands.add_filtered(expr, filter.as_ref());
                    let args = args.iter().map(&mut guarded).collect::<Bound<Vec<_>>>()?;
                    let sorted_by = order.iter().map(|key| Ok((guarded(&key.expr)?, key.descending, key.nulls_first)));
                    let sorted_by = sorted_by.collect::<Bound<Vec<_>>>()?;
                    let filter = filter.as_ref().map(|filter| operands.add(filter)).transpose()?;
                    // A call that is written twice is computed once.
                    let call =
                        *known.entry((name, args.clone(), *distinct, filter, sorted_by.clone())).or_insert_with(|| {
                            calls.push((aggregate, args, filter, sorted_by));
                            calls.len() - 1
                        });
                    results.push((*number, call));
                }
                Slot::Grouping(args) => groupings.push((*number, args)),
                _ => {}
            }
        }
        let positions = operands.finish()?;
        let calls: Vec<AggregateCall> = calls
            .into_iter()
            .map(|(aggregate, args, filter, sorted_by)| AggregateCall {
                name: aggregate.name.clone(),
                call: positions.call(&aggregate.function, &args),
                distinct: aggregate.distinct,
                filter: filter.map(|filter| positions.of(filter)),
                order: sorted_by
                    .into_iter()
                    .map(|(key, descending, nulls_first)| SortKey {
                        column: positions.of(key),
                        descending,
                        nulls_first,
                    })
                    .collect(),
            })
            .collect();

        let mut asked = Vec::new();
        for (number, args) in &groupings {
            let key_of = |arg: &Expr| keys.iter().position(|key| key.semantic_eq(arg));
            let found: Option<Vec<usize>> = args.iter().map(key_of).collect();
            asked.push(found.ok_or_else(|| {
                invalid("the arguments of grouping must be keys of GROUP BY", &self.block.place_of(*number))
            })?);
        }
        let key_columns = positions.all(&key_operands);
        let mut passes = Vec::new();
        for set in &sets {
            let plan = self.plan.clone().aggregate(set.iter().map(|key| key_columns[*key]).collect(), calls.clone())?;
            let plan = if is_correlated && set.len() == 1 { self.with_empty_groups(plan, &calls)? } else { plan };
            passes.push(with_all_keys(plan, set, &keys, &asked)?);
        }
        self.block.env.planner.count_relations(sets.len() - 1)?;
        let plan = if passes.len() == 1 { passes.remove(0) } else { Plan::union_all(passes)? };

        self.regroup(plan, &keys, "must be in GROUP BY or inside an aggregate");
        results.into_iter().for_each(|(slot, call)| self.place(slot, keys.len() + call));
        groupings
            .into_iter()
            .zip(keys.len() + calls.len()..)
            .for_each(|((slot, _), position)| self.place(slot, position));
        Ok(())
    }
}

/// The result of grouping by `set`, with NULL for the other keys and then a column for each `GROUPING`.
fn with_all_keys(plan: Plan, set: &[usize], keys: &[Expr], groupings: &[Vec<usize>]) -> Bound<Plan> {
    if set.len() == keys.len() && groupings.is_empty() {
        return Ok(plan);
    }
    let grouped = columns(&plan);
    let key = |(number, key): (usize, &Expr)| match set.binary_search(&number) {
        Ok(position) => grouped[position].clone(),
        Err(_) => (format!("_{number}").into(), Expr::null(key.ty())),
    };
    let bits = |asked: &Vec<usize>| asked.iter().fold(0, |bits, key| bits << 1 | i64::from(!set.contains(key)));
    let results = grouped[set.len()..]
        .iter()
        .cloned()
        .chain(groupings.iter().map(|asked| ("grouping".into(), bigint(bits(asked)))));
    project(plan, keys.iter().enumerate().map(key).chain(results).collect())
}
