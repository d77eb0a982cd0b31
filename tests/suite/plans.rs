//! Plans: built from Rust, rewritten, and stored.

use std::sync::Arc;

use velox_core::exec::{AggregateCall, Options, Plan, PlanRecord, SortKey};
use velox_core::function::{FunctionKind, Registry};
use velox_sql::Session;

use crate::session::answer;

fn session() -> Session {
    let mut session = Session::new().unwrap();
    session
        .execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 5, 'x'), (2, 6, 'y'), (1, 7, 'z')) v(a, b, s)")
        .unwrap();
    session
}

#[test]
fn a_plan_is_built_from_rust() {
    let session = session();
    let scan = Plan::scan("t", session.table("t").unwrap().clone()).unwrap();
    let condition = session.bind_expression("s <> 'z'", scan.schema()).unwrap();
    let kept = scan.filter(condition).unwrap();
    let total =
        AggregateCall::new("total", kept.call(session.registry(), FunctionKind::Aggregate, "sum", &[1]).unwrap());
    let plan = kept.aggregate(vec![0], vec![total]).unwrap().sort(vec![SortKey::descending(1)]).unwrap();
    let batches = plan.collect(&Options::default()).unwrap();
    assert_eq!(batches[0].columns()[1].flatten().unwrap().values::<i64>(), [6, 5]);
    assert!(plan.sort(vec![SortKey::ascending(2)]).is_err());
}

/// The operators of a query's plan, without their steps.
fn operators(sql: &str) -> Vec<String> {
    let text = session().plan(sql).unwrap().explain().unwrap();
    text.lines().map(|line| line.trim().to_owned()).filter(|line| !line.starts_with('|')).collect()
}

#[test]
fn conditions_and_limits_move_down_and_columns_are_dropped() {
    let cases = [
        ("SELECT l.b FROM t l JOIN t r ON l.a = r.a WHERE r.b > 5", "Scan t (a, b) where b > 5"),
        ("SELECT l.b FROM t l JOIN t r ON l.a = r.a WHERE r.b + 1 > 5", "Scan t (a, b) where coalesce(try("),
        ("SELECT * FROM (SELECT a, count(*) FROM t GROUP BY a) WHERE a = 1", "Scan t (a) where a = 1"),
        ("SELECT a FROM t ORDER BY b LIMIT 2 OFFSET 1", "TopN 3 by"),
        ("SELECT a FROM (SELECT a, rank() OVER (ORDER BY b) AS n FROM t) WHERE n <= 2", "for ranks up to 2"),
    ];
    for (sql, expected) in cases {
        let operators = operators(sql);
        assert!(operators.iter().any(|line| line.contains(expected)), "{sql}: {operators:#?}");
    }
}

#[test]
fn a_comma_list_needs_no_cross_join_in_any_order() {
    let operators = operators("SELECT 1 FROM t p, t q, t r, t u WHERE p.a = u.a AND u.b = r.b AND r.s = q.s");
    assert_eq!(operators.iter().filter(|line| line.starts_with("HashJoin")).count(), 3, "{operators:#?}");
}

const EVERY_KIND: &str =
    "SELECT sum(abs(n)), rank() OVER (ORDER BY a) FROM t, generate_series(1, b) g(n) GROUP BY a ORDER BY a";

fn stored(sql: &str) -> serde_json::Value {
    serde_json::to_value(session().plan(sql).unwrap()).unwrap()
}

fn restored(session: &Session, stored: &serde_json::Value) -> velox_core::Result<Vec<Vec<String>>> {
    crate::slt::text_rows(session.restore(&serde_json::from_value::<PlanRecord>(stored.clone()).unwrap())?)
}

#[test]
fn a_function_that_is_missing_or_differs_is_refused_by_name() {
    let (full, stored) = (session(), stored(EVERY_KIND));
    assert_eq!(restored(&full, &stored).unwrap(), [["43", "1"], ["21", "2"]]);
    for name in ["abs", "sum", "rank", "generate_series"] {
        for keeps_other_overloads in [false, true] {
            let mut registry = Registry::default();
            for function in full.registry().functions() {
                let is_used = stored.to_string().contains(&serde_json::to_string(&function.id()).unwrap());
                if function.name != name || keeps_other_overloads && !is_used {
                    registry.add(function.clone()).unwrap();
                }
            }
            let mut session = Session::with_registry(Arc::new(registry));
            session.register_table("t", full.table("t").unwrap().clone());
            let message = restored(&session, &stored).unwrap_err().to_string();
            assert!(message.contains(&format!("function `{name}`")), "{message}");
        }
    }
}

#[test]
fn a_table_that_is_missing_or_differs_is_refused_by_name() {
    let (mut session, stored) = (Session::new().unwrap(), stored("SELECT a FROM t"));
    assert!(restored(&session, &stored).unwrap_err().to_string().contains("table `t`, which is unknown"));
    session.execute("CREATE TABLE t AS SELECT 1 AS b, 2 AS a, 'x' AS s").unwrap();
    assert!(restored(&session, &stored).unwrap_err().to_string().contains("table `t` has other columns"));
    assert_eq!(answer(&session, "SELECT a FROM t").unwrap(), "2");
}

#[test]
fn a_damaged_plan_is_refused() {
    let (session, stored) = (session(), stored(EVERY_KIND));
    let damages: [(&str, serde_json::Value); 4] = [
        ("/version", 2.into()),
        ("/steps", serde_json::json!([])),
        ("/steps/1/inputs", 2.into()),
        ("/steps/1/columns", serde_json::json!([])),
    ];
    for (place, value) in damages {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(matches!(restored(&session, &damaged), Err(velox_core::Error::Invalid(_))), "{place}");
    }
}

#[test]
fn a_join_finds_its_keys_in_an_or_and_in_is_not_distinct_from() {
    let plan = |condition: &str| {
        session().plan(&format!("SELECT 1 FROM t x, t y WHERE {condition}")).unwrap().explain().unwrap()
    };
    assert!(plan("x.a IS NOT DISTINCT FROM y.b").contains("HashJoin"));
    let either = plan("x.a = y.a AND x.b = 1 AND y.b = 2 OR y.a = x.a AND x.b = 3 AND y.b = 4");
    for part in ["HashJoin inner on a = a", "Filter (b = 1) OR (b = 3)", "Filter (b = 2) OR (b = 4)"] {
        assert!(either.contains(part), "{either}");
    }
    assert!(!plan("EXISTS (SELECT 1 FROM t z WHERE z.b = x.b) AND x.a = y.a").contains("CrossJoin"));
}
