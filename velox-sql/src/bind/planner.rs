//! What lasts for one statement, and what is in scope at one place in it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast::{self, Ident, Query};
use velox_core::Error;
use velox_core::exec::{Plan, Table};
use velox_core::expr::{Binder, Expr, SqlFunction};
use velox_core::function::{FunctionKind, Registry, Settings};
use velox_core::types::RowType;

use super::block::Block;
use super::scope::{Scope, find};
use crate::catalog::Catalog;
use crate::files::{FileAccess, FileSpec};
use crate::syntax::{At, Bound, Command, MAX_NESTING, Saved, invalid};

/// The most tables and subqueries in a statement, once its views and `WITH` queries are written out.
pub const MAX_RELATIONS: usize = 100_000;

/// Binds one statement.
pub(crate) struct Planner<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) registry: &'a Registry,
    pub(super) binder: Binder<'a>,
    access: &'a FileAccess,
    relations: Cell<usize>,
    /// The views and SQL functions whose definitions are being bound.
    expanding: RefCell<Vec<String>>,
    pub(super) functions: RefCell<HashMap<String, Rc<SqlFunction>>>,
    files: RefCell<HashMap<FileSpec, Arc<dyn Table>>>,
}

/// The names that a query can see besides those of its own `FROM`.
#[derive(Clone, Copy)]
pub(super) struct Env<'a> {
    pub planner: &'a Planner<'a>,
    pub with: Option<&'a With<'a>>,
    pub outer: Option<&'a Outer<'a>>,
}

/// The queries of a `WITH` clause, and those of the clauses around it.
pub(super) struct With<'a> {
    pub queries: &'a [Named],
    pub parent: Option<&'a With<'a>>,
}

pub(super) struct Named {
    pub name: Ident,
    pub plan: Plan,
    /// How many relations it is made of.
    pub size: usize,
}

/// The columns of the enclosing queries, which tell a correlated name from a misspelling.
pub(super) struct Outer<'a> {
    pub scope: &'a Scope,
    pub parent: Option<&'a Outer<'a>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        catalog: &'a Catalog,
        registry: &'a Registry,
        access: &'a FileAccess,
        settings: &'a Arc<Settings>,
    ) -> Self {
        Self {
            catalog,
            registry,
            binder: Binder::new(registry, settings),
            access,
            relations: Cell::new(0),
            expanding: RefCell::default(),
            functions: RefCell::default(),
            files: RefCell::default(),
        }
    }

    pub(super) fn env(&self) -> Env<'_> {
        Env { planner: self, with: None, outer: None }
    }

    pub fn query(&self, query: &Query) -> Bound<Plan> {
        self.env().query(query)
    }

    /// The query of a view that is being created, which may not read the view that it replaces.
    pub fn view(&self, name: &str, query: &Query) -> Bound<Plan> {
        self.within(format!("view `{name}`"), || self.query(query))
    }

    pub fn table(&self, name: &Ident) -> Bound<Plan> {
        self.env().named_table(name)
    }

    /// An expression that reads field `i` of `schema` as column `i`.
    pub fn expression(&self, expr: &ast::Expr, schema: &RowType) -> Bound<Expr> {
        self.env().scalar(expr, &Scope::of(schema, None), "a lone expression")
    }

    /// The text of a constant, for an option or a setting.
    pub fn option_text(&self, expr: &ast::Expr) -> Bound<String> {
        let value = self.env().constant(expr, "an option")?;
        if value.is_null(0) {
            return Err(invalid("an option cannot be NULL", expr));
        }
        Ok(value.display(0).to_string())
    }

    /// What a call of `function` without OVER is, if the registry has it.
    pub(super) fn kind_of(&self, function: &str) -> Option<FunctionKind> {
        self.registry.overloads(function).iter().map(|overload| overload.kind()).min()
    }

    /// Opens files once for the statement, however often it names them.
    pub(super) fn open(&self, files: FileSpec) -> Bound<Arc<dyn Table>> {
        if let Some(table) = self.files.borrow().get(&files) {
            return Ok(table.clone());
        }
        let table = self.access.open(&files)?;
        self.files.borrow_mut().insert(files, table.clone());
        Ok(table)
    }

    /// Counts relations against [`MAX_RELATIONS`], and returns the count so far.
    pub(super) fn count_relations(&self, more: usize) -> Bound<usize> {
        self.relations.update(|count| count + more);
        if self.relations.get() > MAX_RELATIONS {
            return Err(
                Error::Limit(format!("the statement has more than {MAX_RELATIONS} tables and subqueries")).into()
            );
        }
        Ok(self.relations.get())
    }

    /// Takes back what was counted since `before`, and returns it. A `WITH` query counts where it is read.
    pub(super) fn forget_relations_since(&self, before: usize) -> usize {
        self.relations.replace(before) - before
    }

    /// Binds the stored definition of `what` again, so that it sees today's tables, clock and time zone.
    pub(super) fn expand<T>(&self, what: String, saved: &Saved, bind: impl FnOnce(Command) -> Bound<T>) -> Bound<T> {
        self.within(what, || Ok(saved.statement().with_tree(Command::parse, bind)?))
    }

    pub(super) fn within<T>(&self, what: String, bind: impl FnOnce() -> Bound<T>) -> Bound<T> {
        if self.expanding.borrow().contains(&what) {
            return Err(Error::Invalid(format!("{what} is defined in terms of itself")).into());
        }
        if self.expanding.borrow().len() >= MAX_NESTING {
            return Err(Error::Limit(format!("views and functions nest more than {MAX_NESTING} levels deep")).into());
        }
        self.expanding.borrow_mut().push(what);
        let result = bind();
        self.expanding.borrow_mut().pop();
        result
    }
}

impl<'a> Env<'a> {
    pub fn binder(self) -> Binder<'a> {
        self.planner.binder
    }

    /// Every `WITH` query in scope, by clause, innermost first.
    pub fn with_clauses(self) -> impl Iterator<Item = &'a [Named]> {
        std::iter::successors(self.with, |with| with.parent).map(|with| with.queries)
    }

    pub fn with_query(self, name: &Ident) -> Option<&'a Named> {
        self.with_clauses().find_map(|queries| find(queries, &name.value, |query| &query.name.value))
    }

    /// Runs `bind` for something nested in a query whose columns are `scope`.
    pub fn nested<T>(self, scope: &Scope, bind: impl FnOnce(Env) -> T) -> T {
        bind(Env { outer: Some(&Outer { scope, parent: self.outer }), ..self })
    }

    /// An expression with no aggregate, window or subquery.
    pub fn scalar(self, expr: &ast::Expr, scope: &Scope, clause: &'static str) -> Bound<Expr> {
        let block = Block::new(self, scope);
        let bound = block.clause(clause).bind(expr)?;
        if block.has_slots() {
            return Err(Error::Unsupported(format!("a subquery in {clause}"))).at(expr);
        }
        Ok(bound)
    }
}
