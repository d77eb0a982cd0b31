//! A query: its `WITH` clause, its body, and its `ORDER BY` and `LIMIT`.

use sqlparser::ast::{self, Cte, Fetch, LimitClause, Offset, OrderBy, OrderByExpr, OrderByKind, Query, SetExpr, Table};
use velox_core::exec::Plan;

use super::correlation::Enclosing;
use super::planner::{Env, Named, With};
use super::scope::{Scope, same_name};
use super::stage::project;
use crate::syntax::{At, Bound, invalid, refuse_any, unsupported};

/// The clauses that follow a query's body.
#[derive(Default)]
pub(super) struct Tail<'t> {
    pub order: &'t [OrderByExpr],
    pub offset: u64,
    pub limit: Option<u64>,
    pub with_ties: bool,
    /// The query whose columns the body may read, if it is one `SELECT`.
    pub enclosing: Option<&'t Enclosing<'t>>,
}

impl Tail<'_> {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty() && self.offset == 0 && self.limit.is_none()
    }
}

impl Env<'_> {
    pub fn query(self, query: &Query) -> Bound<Plan> {
        self.query_within(query, None)
    }

    /// If the query reads the columns of `enclosing`, the plan has one more column: the number of their values.
    pub fn query_within(self, query: &Query, enclosing: Option<&Enclosing>) -> Bound<Plan> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        let refused = [
            (!locks.is_empty(), "FOR UPDATE or FOR SHARE"),
            (for_clause.is_some(), "FOR XML, FOR JSON or FOR BROWSE"),
            (settings.is_some(), "SETTINGS"),
            (format_clause.is_some(), "FORMAT"),
            (!pipe_operators.is_empty(), "a pipe operator"),
        ];
        refuse_any(&refused, query)?;
        let tail = Tail { enclosing, ..self.tail(order_by.as_ref(), limit_clause.as_ref(), fetch.as_ref(), query)? };
        let queries = with.as_ref().map_or(Ok(Vec::new()), |with| self.with_queries(with))?;
        Env { with: Some(&With { queries: &queries, parent: self.with }), ..self }.body(body, &tail)
    }

    pub fn body(self, body: &SetExpr, tail: &Tail) -> Bound<Plan> {
        self.planner.count_relations(1)?;
        let plan = match body {
            SetExpr::Select(select) => return self.select(select, tail),
            SetExpr::Query(query) if tail.is_empty() => return self.query_within(query, tail.enclosing),
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::Values(values) => self.values(values)?,
            SetExpr::SetOperation { .. } => self.set_operations(body)?,
            SetExpr::Table(table) => match &**table {
                Table { table_name: Some(name), schema_name: None } => self.named_table(name)?,
                _ => return Err(unsupported("a schema before the name of a table", body)),
            },
            SetExpr::Insert(_) | SetExpr::Update(_) | SetExpr::Delete(_) | SetExpr::Merge(_) => {
                return Err(unsupported("changing a table", body));
            }
        };
        self.with_tail(plan, tail)
    }

    fn with_queries(self, with: &ast::With) -> Bound<Vec<Named>> {
        let ast::With { with_token, recursive, cte_tables } = with;
        refuse_any(&[(*recursive, "WITH RECURSIVE")], &with_token.0.span)?;
        let mut queries: Vec<Named> = Vec::new();
        for Cte { alias, query, from, materialized, closing_paren_token: _ } in cte_tables {
            let name = &alias.name;
            refuse_any(&[(from.is_some(), "FROM after a WITH query"), (materialized.is_some(), "MATERIALIZED")], name)?;
            if queries.iter().any(|earlier| same_name(&earlier.name.value, &name.value)) {
                return Err(invalid(format!("WITH defines `{}` twice", name.value), name));
            }
            let before = self.planner.count_relations(0)?;
            let plan = Env { with: Some(&With { queries: &queries, parent: self.with }), ..self }.query(query)?;
            let size = self.planner.forget_relations_since(before);
            let scope = Scope::of(plan.schema(), None).aliased(Some(alias))?;
            let renamed = scope.visible().map(|(position, column)| (column.name.clone(), scope.expr(position)));
            queries.push(Named { name: name.clone(), plan: project(plan, renamed.collect()).at(name)?, size });
        }
        Ok(queries)
    }

    fn tail<'t>(
        self,
        order_by: Option<&'t OrderBy>,
        limit: Option<&LimitClause>,
        fetch: Option<&Fetch>,
        query: &Query,
    ) -> Bound<Tail<'t>> {
        let mut tail = Tail::default();
        match order_by {
            None => {}
            Some(OrderBy { kind: OrderByKind::Expressions(keys), interpolate: None }) => tail.order = keys,
            Some(_) => return Err(unsupported("ORDER BY ALL or INTERPOLATE", query)),
        }
        match limit {
            None => {}
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) => {
                refuse_any(&[(!limit_by.is_empty(), "LIMIT BY")], query)?;
                tail.limit = limit.as_ref().map(|count| self.row_count(count, "LIMIT")).transpose()?;
                tail.offset =
                    offset.as_ref().map_or(Ok(0), |Offset { value, rows: _ }| self.row_count(value, "OFFSET"))?;
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit: _ }) => {
                return Err(unsupported("LIMIT with a comma", offset));
            }
        }
        if let Some(Fetch { with_ties, percent, quantity }) = fetch {
            refuse_any(&[(*percent, "FETCH with PERCENT")], query)?;
            if tail.limit.is_some() {
                return Err(invalid("a query has LIMIT or FETCH, not both", query));
            }
            if *with_ties && tail.order.is_empty() {
                return Err(invalid("WITH TIES needs ORDER BY", query));
            }
            tail.limit = Some(quantity.as_ref().map_or(Ok(1), |count| self.row_count(count, "FETCH"))?);
            tail.with_ties = *with_ties;
        }
        Ok(tail)
    }
}
