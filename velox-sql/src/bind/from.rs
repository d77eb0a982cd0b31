//! The items of `FROM`: tables, files and subqueries.

use sqlparser::ast::{self, BinaryOperator, Ident, TableFactor, TableWithJoins};
use velox_core::exec::{JoinKind, Plan};

use super::call::simple_name;
use super::join::Constraint;
use super::lateral::lateral_query;
use super::planner::Env;
use super::scope::{Relation, Scope, no_such};
use super::table_function::FunctionItem;
use crate::catalog::Entry;
use crate::files::FileSpec;
use crate::syntax::{At, Bound, Command, TableBody, refuse_any, unsupported};

impl Env<'_> {
    pub fn from(self, items: &[TableWithJoins], condition: Option<&ast::Expr>) -> Bound<Relation> {
        let Some((first, others)) = items.split_first() else {
            return Ok(Relation::single_row());
        };
        let may_join_on_keys = !others.is_empty() && condition.is_some_and(has_equality);
        others.iter().try_fold(self.joined(first)?, |left, item| {
            let TableWithJoins { relation, joins } = item;
            if FunctionItem::of(relation)?.is_some() || lateral_query(relation).is_some() {
                let constraint = if may_join_on_keys { Constraint::Later } else { Constraint::None };
                return self.joins(self.join(left, relation, JoinKind::Inner, constraint)?, joins);
            }
            let right = self.nested(&left.scope, |env| env.joined(item))?;
            self.join_relations(left, right, JoinKind::Inner, Constraint::None).at(relation)
        })
    }

    fn joined(self, item: &TableWithJoins) -> Bound<Relation> {
        let TableWithJoins { relation, joins } = item;
        self.joins(self.relation(relation)?, joins)
    }

    pub fn relation(self, factor: &TableFactor) -> Bound<Relation> {
        self.planner.count_relations(1)?;
        if let Some(function) = FunctionItem::of(factor)? {
            return self.function_alone(&function);
        }
        let (plan, name, alias) = match factor {
            TableFactor::Table { name, alias, .. } => {
                let name = simple_name(name, "table")?;
                (self.named_table(name)?, Some(name.value.as_str()), alias)
            }
            // Here a LATERAL query has nothing to its left.
            TableFactor::Derived { lateral: _, subquery, alias, sample } => {
                refuse_any(&[(sample.is_some(), "TABLESAMPLE")], factor)?;
                (self.query(subquery)?, None, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let Relation { plan, scope } = self.joined(table_with_joins)?;
                return Ok(Relation { plan, scope: scope.aliased(alias.as_ref())? });
            }
            TableFactor::Pivot { .. } => return Err(unsupported("PIVOT", factor)),
            TableFactor::Unpivot { .. } => return Err(unsupported("UNPIVOT", factor)),
            TableFactor::JsonTable { .. } | TableFactor::OpenJsonTable { .. } => {
                return Err(unsupported("JSON_TABLE or OPENJSON (see json_each)", factor));
            }
            TableFactor::XmlTable { .. } => return Err(unsupported("XMLTABLE", factor)),
            _ => return Err(unsupported("this kind of table", factor)),
        };
        Ok(Relation { scope: Scope::of(plan.schema(), name).aliased(alias.as_ref())?, plan })
    }

    /// A `WITH` query, a table or view of the session, or the files at a quoted path.
    pub fn named_table(self, name: &Ident) -> Bound<Plan> {
        let planner = self.planner;
        if name.quote_style == Some('\'') {
            return Ok(Plan::scan(name.value.as_str(), planner.open(FileSpec::at(&name.value)).at(name)?)?);
        }
        if let Some(query) = self.with_query(name) {
            planner.count_relations(query.size)?;
            return Ok(query.plan.clone());
        }
        match planner.catalog.entry(&name.value) {
            Some((name, Entry::Table(table))) => Ok(Plan::scan(name, table.clone())?),
            Some((view, Entry::View(definition))) => {
                let bind = |command| match command {
                    Command::CreateTable { body: TableBody::View(query), .. } => planner.query(&query),
                    _ => unreachable!("a view is stored with the statement that created it"),
                };
                planner.expand(format!("view `{view}`"), definition, bind).at(name)
            }
            None => {
                let queries = self.with_clauses().flatten().map(|query| query.name.value.as_str());
                Err(no_such("table", name, queries.chain(planner.catalog.table_names())))
            }
        }
    }
}

impl Relation {
    pub fn single_row() -> Self {
        Self { plan: Plan::single_row(), scope: Scope::default() }
    }
}

fn has_equality(condition: &ast::Expr) -> bool {
    let mut pending = vec![condition];
    while let Some(next) = pending.pop() {
        match next {
            ast::Expr::BinaryOp { op: BinaryOperator::Eq, .. } => return true,
            ast::Expr::BinaryOp { left, op: BinaryOperator::And, right } => pending.extend([&**left, right]),
            ast::Expr::Nested(inner) => pending.push(inner),
            _ => {}
        }
    }
    false
}
