//! Joins.

use sqlparser::ast::{self, Ident, JoinConstraint, JoinOperator, TableFactor, Value};
use velox_core::exec::{Join, JoinKind};
use velox_core::expr::Expr;

use super::block::Block;
use super::call::simple_name;
use super::lateral::lateral_query;
use super::planner::Env;
use super::scope::{Column, Relation, Scope, check_readable, no_such};
use super::stage::{Stage, check_comparable, columns, project, truncate};
use super::table_function::FunctionItem;
use crate::syntax::{At, Bound, invalid, refuse_any, unsupported};

#[derive(Clone, Copy)]
pub(super) enum Constraint<'t> {
    None,
    /// None here, but `WHERE` may supply keys.
    Later,
    On(&'t ast::Expr),
    Using(&'t [ast::ObjectName]),
    Natural,
}

impl Env<'_> {
    pub fn joins(self, first: Relation, joins: &[ast::Join]) -> Bound<Relation> {
        joins.iter().try_fold(first, |left, ast::Join { relation, global, join_operator }| {
            refuse_any(&[(*global, "GLOBAL JOIN")], relation)?;
            let (kind, constraint) = match join_operator {
                JoinOperator::CrossJoin(JoinConstraint::None) => {
                    return self.join(left, relation, JoinKind::Inner, Constraint::None);
                }
                JoinOperator::Join(constraint) | JoinOperator::Inner(constraint) => (JoinKind::Inner, constraint),
                JoinOperator::Left(constraint) | JoinOperator::LeftOuter(constraint) => (JoinKind::Left, constraint),
                JoinOperator::Right(constraint) | JoinOperator::RightOuter(constraint) => (JoinKind::Right, constraint),
                JoinOperator::FullOuter(constraint) => (JoinKind::Full, constraint),
                JoinOperator::Semi(constraint) | JoinOperator::LeftSemi(constraint) => (JoinKind::Semi, constraint),
                JoinOperator::Anti(constraint) | JoinOperator::LeftAnti(constraint) => (JoinKind::Anti, constraint),
                JoinOperator::RightSemi(_) | JoinOperator::RightAnti(_) => {
                    return Err(unsupported("RIGHT SEMI or ANTI JOIN", relation));
                }
                JoinOperator::CrossApply | JoinOperator::OuterApply => {
                    return Err(unsupported("APPLY", relation));
                }
                JoinOperator::AsOf { .. } => return Err(unsupported("ASOF JOIN", relation)),
                _ => return Err(unsupported("this kind of join", relation)),
            };
            let constraint = match constraint {
                JoinConstraint::On(condition) => Constraint::On(condition),
                JoinConstraint::Using(names) => Constraint::Using(names),
                JoinConstraint::Natural => Constraint::Natural,
                JoinConstraint::UsingAlias(_, alias) => {
                    return Err(unsupported("an alias after USING", alias));
                }
                JoinConstraint::None => {
                    return Err(invalid("JOIN needs ON or USING; CROSS JOIN pairs all rows", relation));
                }
            };
            self.join(left, relation, kind, constraint)
        })
    }

    pub fn join(self, left: Relation, right: &TableFactor, kind: JoinKind, constraint: Constraint) -> Bound<Relation> {
        if let Some(query) = lateral_query(right) {
            return self.join_lateral(left, query, kind, constraint);
        }
        if let Some(item) = FunctionItem::of(right)?.filter(|item| !item.reads_files()) {
            let lateral = self.lateral(&item, &left.scope)?;
            let keeps_all = match constraint {
                Constraint::On(ast::Expr::Value(value)) => value.value == Value::Boolean(true),
                other => matches!(other, Constraint::None),
            };
            match (kind, constraint) {
                (JoinKind::Inner | JoinKind::Left, _) if keeps_all => {
                    return lateral.expand(left.plan, kind == JoinKind::Left);
                }
                _ if !lateral.is_correlated() => {}
                (JoinKind::Inner, Constraint::Later) => return lateral.expand(left.plan, false),
                (JoinKind::Inner, Constraint::On(condition)) => {
                    return self.filtered(lateral.expand(left.plan, false)?, condition);
                }
                _ => {
                    return Err(unsupported(
                        "joining a lateral function other than by CROSS JOIN, JOIN .. ON or LEFT JOIN .. ON true",
                        right,
                    ));
                }
            }
        }
        let relation = self.nested(&left.scope, |env| env.relation(right))?;
        self.join_relations(left, relation, kind, constraint).at(right)
    }

    pub fn join_relations(
        self,
        left: Relation,
        right: Relation,
        kind: JoinKind,
        constraint: Constraint,
    ) -> Bound<Relation> {
        match constraint {
            Constraint::None | Constraint::Later => {
                Ok(Relation { plan: left.plan.cross_join(right.plan)?, scope: left.scope.followed_by(right.scope) })
            }
            Constraint::On(condition) => self.join_on(left, right, kind, condition),
            Constraint::Using(names) => {
                let names = names.iter().map(|name| simple_name(name, "column").cloned()).collect::<Bound<Vec<_>>>()?;
                self.join_using(left, right, kind, &names)
            }
            Constraint::Natural => {
                let names = left.scope.visible().map(|(_, column)| Ident::new(&*column.name));
                let is_shared = |name: &Ident| {
                    right.scope.visible().any(|(_, column)| super::scope::same_name(&column.name, &name.value))
                };
                let shared: Vec<Ident> = names.filter(is_shared).collect();
                self.join_using(left, right, kind, &shared)
            }
        }
    }

    fn filtered(self, Relation { plan, scope }: Relation, condition: &ast::Expr) -> Bound<Relation> {
        let block = Block::new(self, &scope);
        let mut stage = Stage::new(&block, plan);
        stage.filter(&block.clause("ON").condition(condition)?)?;
        Ok(Relation { plan: truncate(stage.plan, scope.len())?, scope })
    }

    fn join_on(self, left: Relation, right: Relation, kind: JoinKind, written: &ast::Expr) -> Bound<Relation> {
        let split = left.scope.len();
        let mut scope = left.scope.followed_by(right.scope);
        let block = Block::new(self, &scope);
        let condition = block.clause("ON").condition(written)?;

        // A subquery is joined to the side whose columns it needs.
        let mut sides = [Stage::new(&block, left.plan), Stage::starting_at(&block, right.plan, split)];
        let mut places = std::collections::HashMap::new();
        for slot in condition.references() {
            let place = match sides[0].position(slot) {
                Ok(position) => (0, position),
                Err(_) => match sides[1].position(slot) {
                    Ok(position) => (1, position),
                    Err(_) => {
                        return Err(unsupported(
                            "in ON, a subquery that depends on both sides of the join",
                            &block.place_of(slot),
                        ));
                    }
                },
            };
            places.insert(slot, place);
        }
        let [left, right] = sides.map(|side| side.plan);
        let right_start = left.schema().len();
        let filter = condition.remap(|slot| places[&slot].0 * right_start + places[&slot].1);
        let plan = left.join(right, Join { filter: Some(filter), ..Join::new(kind, Vec::new()) })?;

        let mut kept = columns(&plan);
        kept.drain(split..right_start);
        let width = if matches!(kind, JoinKind::Semi | JoinKind::Anti) { split } else { scope.len() };
        kept.truncate(width);
        scope.columns.truncate(width);
        Ok(Relation { plan: project(plan, kept)?, scope })
    }

    /// The shared columns come first and once. Each side's own copy is still there for a qualified name.
    fn join_using(self, left: Relation, right: Relation, kind: JoinKind, names: &[Ident]) -> Bound<Relation> {
        let binder = self.binder();
        let split = left.scope.len();
        let pairs = names
            .iter()
            .map(|name| Ok([shared_column(&left.scope, name)?, split + shared_column(&right.scope, name)?]));
        let pairs = pairs.collect::<Bound<Vec<_>>>()?;
        let mut scope = left.scope.followed_by(right.scope);
        let (mut equalities, mut shared, mut projection) = (Vec::new(), Scope::default(), Vec::new());
        for (pair, name) in pairs.into_iter().zip(names) {
            if scope.columns[pair[0]].hidden && !shared.columns.is_empty() {
                return Err(invalid(format!("USING names `{}` twice", name.value), name));
            }
            let mut values = binder.unify(pair.map(|position| scope.expr(position)).into()).at(name)?;
            check_comparable(values[0].ty(), "a join", name)?;
            equalities.push(binder.call("eq", values.clone()).at(name)?);
            let value = match kind {
                JoinKind::Full => binder.coalesce(values)?,
                _ => values.remove(usize::from(kind == JoinKind::Right)),
            };
            let name = scope.columns[pair[0]].name.clone();
            shared.columns.push(Column { table: None, name: name.clone(), ty: value.ty().clone(), hidden: false });
            projection.push((name, value));
            pair.into_iter().for_each(|position| scope.columns[position].hidden = true);
        }
        let plan = left
            .plan
            .join(right.plan, Join { filter: Expr::conjunction(equalities), ..Join::new(kind, Vec::new()) })?;
        scope.columns.truncate(plan.schema().len());
        projection.extend(columns(&plan));
        Ok(Relation { plan: project(plan, projection)?, scope: shared.followed_by(scope) })
    }
}

fn shared_column(scope: &Scope, name: &Ident) -> Bound<usize> {
    let found = scope.resolve(std::slice::from_ref(name))?;
    let (position, _) =
        found.ok_or_else(|| no_such("column", name, scope.visible().map(|(_, column)| &*column.name)))?;
    check_readable(&name.value, &scope.columns[position].ty).at(name)?;
    Ok(position)
}
