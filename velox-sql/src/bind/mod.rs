//! Syntax trees to typed expressions and plans.
//!
//! Each `SELECT` is a [`Block`](block::Block). Its expressions are first bound over *slots*: the
//! columns of `FROM`, then one more for each aggregate, window and subquery that they contain. A
//! [`Stage`](stage::Stage) then builds the plan in SQL's order, and moves each expression from slots
//! to the columns that the plan has at that point.

mod block;
mod call;
mod correlation;
mod expression;
mod from;
mod grouping;
mod guard;
mod interval;
mod join;
mod lateral;
mod literal;
mod operator;
mod order;
mod planner;
mod quantified;
mod query;
mod scope;
mod select;
mod select_list;
mod set_operation;
mod sql_function;
mod stage;
mod subquery;
mod table_function;
mod values;
mod window;

pub use planner::MAX_RELATIONS;
pub(crate) use planner::Planner;
pub(crate) use scope::{check_readable, no_such, same_name};
pub(crate) use sql_function::parameters;
