//! What every operator promises: the logical type's equality, the memory limit and cancellation.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use velox_core::Error;
use velox_core::exec::{Batches, Cancellation, ScanRequest, Split, Splits, Table};
use velox_core::prelude::*;
use velox_core::types::RowType;
use velox_core::vector::{Batch, Flat};
use velox_sql::Session;

use crate::session::answer;

/// Text that ignores letter case.
#[derive(CustomType)]
#[custom(key = Caseless::folded)]
struct Caseless<'a>(&'a str);

impl Caseless<'_> {
    fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

#[test]
fn every_operator_compares_a_custom_type_by_its_key() {
    let mut session = Session::new().unwrap();
    let rows = "VALUES (1, 'b'), (2, 'a'), (3, 'B'), (4, 'C'), (5, 'A')";
    session.execute(&format!("CREATE TABLE t AS SELECT id, CAST(s AS caseless) AS k FROM ({rows}) v(id, s)")).unwrap();
    let cases = [
        ("SELECT sum(id) FROM t GROUP BY k ORDER BY k", "7; 4; 4"),
        ("SELECT count(*) FROM (SELECT DISTINCT ARRAY[k], ROW(1, k) FROM t)", "3"),
        ("SELECT count(DISTINCT k) FROM t", "3"),
        ("SELECT array_agg(id ORDER BY k, id) FROM t", "[2, 5, 1, 3, 4]"),
        ("SELECT id FROM t ORDER BY k DESC, id", "4; 1; 3; 2; 5"),
        ("SELECT id FROM t ORDER BY k, id DESC LIMIT 3", "5; 2; 3"),
        ("SELECT a.id, b.id FROM t a JOIN t b ON a.k = b.k AND a.id < b.id ORDER BY 1", "1 3; 2 5"),
        ("SELECT id FROM t WHERE k NOT IN (SELECT k FROM t WHERE id < 3)", "4"),
        ("SELECT count(*) FROM (SELECT k FROM t WHERE id < 3 INTERSECT SELECT k FROM t WHERE id >= 3)", "2"),
        (
            "SELECT count(*) OVER (PARTITION BY k), rank() OVER (ORDER BY k) FROM t ORDER BY id",
            "2 3; 2 1; 2 3; 1 5; 2 1",
        ),
        // The filter tells apart what the grouping does not, so it must stay above it.
        ("SELECT n FROM (SELECT k, count(*) AS n FROM t GROUP BY k) WHERE CAST(k AS varchar) IN ('a', 'A')", "2"),
    ];
    for (sql, expected) in cases {
        assert_eq!(answer(&session, sql).unwrap(), expected, "{sql}");
    }
}

/// The numbers from 0 on, without end. Its tenth batch cancels the query that `canceller` names.
struct Endless {
    schema: RowType,
    canceller: Arc<Mutex<Option<Cancellation>>>,
}

impl Table for Endless {
    fn schema(&self) -> &RowType {
        &self.schema
    }

    fn scan(&self, _: &ScanRequest) -> velox_core::Result<Splits> {
        let canceller = self.canceller.clone();
        Ok(Box::new((0i64..).map(move |split| {
            if let Some(canceller) = canceller.lock().unwrap().as_ref().filter(|_| split == 10) {
                canceller.cancel();
            }
            let batch = Batch::new(vec![Flat::of(split * 1000..(split + 1) * 1000).into()], 1000);
            Ok(Box::new(|| Ok(Box::new([Ok(batch)].into_iter()) as Batches)) as Box<dyn Split>)
        })))
    }
}

fn endless_session(threads: usize) -> (Session, Arc<Mutex<Option<Cancellation>>>) {
    let (mut session, canceller) = (Session::new().unwrap(), Arc::<Mutex<_>>::default());
    session
        .register_table("t", Arc::new(Endless { schema: "n bigint".parse().unwrap(), canceller: canceller.clone() }));
    session.set_threads(threads).unwrap();
    (session, canceller)
}

/// Queries that hold ever more, and the operator that does.
const HOLDERS: [(&str, &str); 10] = [
    ("SELECT n, count(*) FROM t GROUP BY n", "aggregation"),
    ("SELECT count(DISTINCT n), sum(n) FROM t", "aggregation"),
    ("SELECT array_agg(n) FROM t", "aggregation"),
    ("SELECT DISTINCT CAST(n AS varchar) FROM t", "distinct"),
    ("SELECT n FROM t ORDER BY n", "sort"),
    ("SELECT n FROM t ORDER BY n LIMIT 1000000000", "top-N"),
    ("SELECT sum(n) OVER () FROM t", "window"),
    ("SELECT * FROM t a JOIN t b ON a.n = b.n", "hash join"),
    ("SELECT (SELECT n + 1) FROM t", "correlated subquery"),
    ("SELECT * FROM t a, t b", "cross join"),
];

#[test]
fn the_operator_that_passes_the_memory_limit_is_named() {
    for threads in [1, 3] {
        let (mut session, _) = endless_session(threads);
        session.set_memory_limit(1 << 20);
        for (sql, operator) in HOLDERS {
            let Err(Error::Limit(message)) = answer(&session, sql) else { panic!("{sql}") };
            assert!(message.starts_with(&format!("{operator} went past the memory limit of 1.0 MiB")), "{message}");
        }
    }
}

#[test]
fn operators_that_stream_hold_little() {
    let (mut session, _) = endless_session(3);
    session.set_memory_limit(1 << 20);
    let many = "generate_series(1, 400000) g(x)";
    assert_eq!(answer(&session, &format!("SELECT sum(x) FROM {many} GROUP BY x < 0")).unwrap(), "80000200000");
    assert_eq!(answer(&session, &format!("SELECT x FROM {many} ORDER BY x DESC LIMIT 1")).unwrap(), "400000");
    assert_eq!(answer(&session, "SELECT n FROM t JOIN (VALUES 300000) v(x) ON n = x LIMIT 1").unwrap(), "300000");
}

#[test]
fn every_operator_stops_when_it_is_cancelled() {
    for threads in [1, 3] {
        let (session, canceller) = endless_session(threads);
        for sql in HOLDERS.map(|(sql, _)| sql).into_iter().chain(["SELECT n FROM t WHERE n < 0 LIMIT 1"]) {
            let rows = session.query(sql).unwrap();
            *canceller.lock().unwrap() = Some(rows.canceller());
            assert_eq!(rows.run(|_| Ok(())), Err(Error::Cancelled), "{sql}");
        }
    }
}

#[test]
fn calls_are_shared_and_never_see_a_guarded_row() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);

    #[udf]
    fn watched_odd(n: i64) -> i64 {
        assert!(n < 0 || n % 2 != 0, "a guarded row was seen");
        CALLS.fetch_add(1, Relaxed);
        n
    }

    let mut session = Session::new().unwrap();
    session.execute("CREATE TABLE t AS SELECT * FROM generate_series(1, 6) g(n)").unwrap();
    session.execute("CREATE TABLE odd AS SELECT n AS m FROM t WHERE n % 2 = 1").unwrap();
    assert_eq!(answer(&session, "SELECT watched_odd(m) + 1 FROM odd WHERE watched_odd(m) > 1").unwrap(), "4; 6");
    assert_eq!(CALLS.load(Relaxed), 3);
    for guarded in [
        "t JOIN odd ON n = m WHERE",
        "t, odd WHERE n = m AND",
        "t SEMI JOIN odd ON n = m WHERE",
        "t JOIN odd ON n = m AND",
        "(SELECT * FROM t WHERE n % 2 = 1) WHERE",
        "(SELECT n FROM t GROUP BY n HAVING sum(n) % 2 = 1) WHERE",
        "t, generate_series(1, n % 2) WHERE",
    ] {
        assert_eq!(answer(&session, &format!("SELECT sum(n) FROM {guarded} watched_odd(n) > 1")).unwrap(), "8");
    }
    for guarded in [
        "n % 2 = 0 OR #",
        "n % 2 = 1 AND #",
        "if(n % 2 = 1, #)",
        "if(n % 2 = 0, false, #)",
        "coalesce(nullif(n % 2 = 0, false), #)",
    ] {
        let test = guarded.replace('#', "watched_odd(n) IN (SELECT m FROM odd WHERE m > 1)");
        let sql = format!("SELECT sum(n) FROM (SELECT n, {test} AS p FROM t GROUP BY 1, 2) WHERE p AND n IN (1, 3, 5)");
        assert_eq!(answer(&session, &sql).unwrap(), "8", "{sql}");
    }
}
