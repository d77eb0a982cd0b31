//! `LATERAL` subqueries, which read the columns to their left.

use sqlparser::ast::{Query, TableAlias, TableFactor};
use velox_core::exec::{Join, JoinKind};

use super::block::Block;
use super::join::Constraint;
use super::planner::Env;
use super::scope::{Relation, Scope};
use super::stage::{Stage, columns, project};
use crate::syntax::{At, Bound, unsupported};

/// The query and its alias, if `factor` is a lateral one.
pub(super) fn lateral_query(factor: &TableFactor) -> Option<(&Query, Option<&TableAlias>)> {
    match factor {
        TableFactor::Derived { lateral: true, subquery, alias, sample: None } => Some((subquery, alias.as_ref())),
        _ => None,
    }
}

impl Env<'_> {
    pub fn join_lateral(
        self,
        left: Relation,
        (query, alias): (&Query, Option<&TableAlias>),
        kind: JoinKind,
        constraint: Constraint,
    ) -> Bound<Relation> {
        let block = Block::new(self, &left.scope);
        let subquery = block.clause("FROM").subquery(query)?;
        let results = subquery.plan.schema()[..subquery.width()].iter().cloned().collect();
        let right = Scope::of(&results, None).aliased(alias)?;
        if !subquery.is_correlated() {
            return self
                .join_relations(left, Relation { plan: subquery.plan, scope: right }, kind, constraint)
                .at(query);
        }
        let (split, scope) = (left.scope.len(), left.scope.clone().followed_by(right));
        let condition = match (kind, constraint) {
            (JoinKind::Inner, Constraint::None | Constraint::Later) => None,
            (JoinKind::Inner | JoinKind::Left, Constraint::On(condition)) => {
                Some(self.binder().condition(self.scalar(condition, &scope, "ON of a lateral join")?).at(condition)?)
            }
            _ => return Err(unsupported("joining LATERAL other than by CROSS JOIN or [LEFT] JOIN .. ON", query)),
        };
        let mut stage = Stage::new(&block, left.plan);
        let correlation = Some(stage.correlation(&subquery, None)?);
        let operands = split..stage.width();
        let moved = |column: usize| if column < split { column } else { column + operands.len() };
        let filter = condition.map(|condition| condition.remap(moved));
        let plan = stage.plan.join(subquery.plan, Join { filter, correlation, ..Join::new(kind, Vec::new()) })?;
        let mut kept = columns(&plan);
        kept.drain(operands);
        kept.truncate(scope.len());
        Ok(Relation { plan: project(plan, kept)?, scope })
    }
}
