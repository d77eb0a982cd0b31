//! Statements that are very long work, and those that are very deep are refused, on a small stack.

use velox_core::Error;
use velox_sql::{MAX_NESTING, Session};

use crate::session::answer;

fn on_small_stack(sql: &str) -> Result<String, Error> {
    let session = Session::new().unwrap();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(512 << 10);
        thread.spawn_scoped(scope, || answer(&session, sql)).unwrap().join().unwrap()
    })
}

fn list(items: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..items).map(item).collect::<Vec<_>>().join(separator)
}

/// Each way to nest, as the text before and after the inner part.
const NESTINGS: [(&str, &str); 7] = [
    ("(", ")"),
    ("abs(", ")"),
    ("- ", ""),
    ("CASE WHEN x > 0 THEN ", " END"),
    ("CAST(", " AS bigint)"),
    ("(SELECT ", " FROM (VALUES 1) t(x))"),
    ("transform(ARRAY[x], x -> ", ")[1]"),
];

fn nested(depth: usize, (before, after): (&str, &str)) -> String {
    format!("SELECT {}x{} FROM (VALUES 1) t(x)", before.repeat(depth), after.repeat(depth))
}

#[test]
fn long_lists_and_chains_work() {
    let cases = [
        (format!("x IN ({})", list(100_000, ", ", |n| n.to_string())), "true; false"),
        (list(10_000, " OR ", |n| format!("x = {n}")), "true; false"),
        (format!("CASE {} END", list(5_000, " ", |n| format!("WHEN x = {n} THEN {}", n * 2))), "9998; NULL"),
        (list(900, " + ", |_| "x".into()), "4499100; -900"),
    ];
    for (expr, expected) in cases {
        assert_eq!(on_small_stack(&format!("SELECT {expr} FROM (VALUES 4999, -1) t(x)")).unwrap(), expected);
    }
    let union = list(2_000, " UNION ALL ", |n| format!("SELECT {n}"));
    assert_eq!(on_small_stack(&format!("SELECT count(*) FROM ({union})")).unwrap(), "2000");
}

#[test]
fn nesting_within_the_limit_works() {
    for nesting in NESTINGS {
        assert_eq!(on_small_stack(&nested(MAX_NESTING / 2 - 4, nesting)).unwrap(), "1", "{nesting:?}");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nestings = NESTINGS.into_iter().chain([("", " + x"), ("", " IS NULL"), ("", "::varchar::bigint")]);
    let mut statements: Vec<String> = nestings.map(|nesting| nested(5_000, nesting)).collect();
    statements.push(format!("SELECT * FROM {}(VALUES 1){}", "(SELECT * FROM ".repeat(5_000), ")".repeat(5_000)));
    statements.push(format!("SELECT CAST(NULL AS {}bigint{})", "array(".repeat(5_000), ")".repeat(5_000)));
    statements.push(format!("SELECT 1 FROM {}", list(5_000, ", ", |_| "(VALUES 1)".into())));
    let doubling = list(60, ", ", |n| format!("t{} AS (TABLE t{n} UNION ALL TABLE t{n})", n + 1));
    statements.push(format!("WITH t0 AS (SELECT 1), {doubling} TABLE t60"));
    let doubling = list(60, ", ", |n| format!("t{} AS (SELECT ROW(x, x) AS x FROM t{n})", n + 1));
    statements.push(format!("WITH t0 AS (SELECT 1 AS x), {doubling} TABLE t60"));
    for sql in statements {
        assert!(matches!(on_small_stack(&sql), Err(Error::Limit(_))), "{sql:.60}");
    }
}

#[test]
fn a_syntax_error_after_a_long_chain_or_deep_inside_is_reported() {
    let mut statements = vec![format!("SELECT {} OR", list(50_000, " OR ", |_| "x".into()))];
    statements.extend(
        NESTINGS
            .into_iter()
            .chain([("(x) -> ", ""), ("(x bigint) -> ", "")])
            .map(|(before, _)| format!("SELECT {} FROM", before.repeat(60))),
    );
    for sql in statements {
        assert!(on_small_stack(&sql).unwrap_err().to_string().starts_with("syntax error"), "{sql:.60}");
    }
}
