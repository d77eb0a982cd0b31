//! The pages that show parts of a program, each with the imports and the variables that it takes for granted.

// An example need not use what it makes.
#![allow(dead_code, unused_variables)]

use std::sync::Arc;

use velox_core::exec::{AggregateCall, Options, Plan};
use velox_core::expr::{Binder, Expr, Program};
use velox_core::function::{FunctionKind, Registry};
use velox_core::types::Type;
use velox_core::vector::{Batch, Flat};
use velox_io::{OutputFile, WriteOptions};
use velox_sql::Session;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const SALES: &str = "SELECT * FROM (VALUES ('Oslo', 12.50, 10.00), ('Rome', 8.00, 7.00)) t(city, price, net)";

/// The page's Rust blocks, as one.
macro_rules! page {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"))
    };
}

fn with_sales() -> velox_core::Result<Session> {
    let mut session = Session::new()?;
    session.execute(&format!("CREATE TABLE sales AS {SALES}"))?;
    Ok(session)
}

#[test]
fn execution() -> Outcome {
    let (session, other_session) = (with_sales()?, with_sales()?);
    let (table, registry) = (session.table("sales").ok_or("no table")?.clone(), session.registry());
    page!("execution");
    Ok(())
}

#[test]
fn expressions() -> Outcome {
    let batch = Batch::new(vec![Flat::of([1i64]).into(), Flat::of([2i32]).into()], 1);
    page!("expressions");
    Ok(())
}

#[test]
fn sql() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    let sales = Session::new()?.query(SALES)?;
    let mut file = OutputFile::create("sales.parquet", sales.schema(), &WriteOptions::default())?;
    sales.run(|batch| file.write(&batch))?;
    file.finish()?;
    page!("sql");
    Ok(())
}

/// These define a program and a plugin, so they are only compiled.
fn command_and_packaging() {
    page!("command");
    page!("packaging");
}
