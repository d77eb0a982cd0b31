//! SQL.

use velox_core::Error;
use velox_sql::Session;

use super::mutators;
use crate::session::answer;

const QUERIES: [&str; 6] = [
    "SELECT a , sum ( DISTINCT b ) FILTER ( WHERE b > 1 ) , grouping ( a ) FROM t GROUP BY ROLLUP ( a , s ) ORDER BY 1 DESC LIMIT 2",
    "SELECT lag ( s , 1 ) OVER w , max ( b ) OVER ( w RANGE 1 PRECEDING ) FROM t WINDOW w AS ( PARTITION BY s ORDER BY a )",
    "SELECT * FROM t LEFT JOIN LATERAL ( SELECT min ( b ) FROM t u WHERE u.a < t.a ) x ON a IN ( 1 , 2 ) CROSS JOIN UNNEST ( ARRAY[a] )",
    "SELECT CASE a + 1 WHEN 2 THEN ( SELECT t.b FROM t u WHERE u.s = t.s ORDER BY a LIMIT 1 ) END , a > ALL ( SELECT b FROM t ) FROM t",
    "WITH u AS ( VALUES ( 1 , NULL ) ) SELECT a , b FROM t FULL JOIN t v USING ( a , b ) EXCEPT ALL TABLE u",
    "SELECT transform ( ARRAY[b] , x -> x * a ) , INTERVAL '1 2:03' DAY TO MINUTE FROM t WHERE NOT EXISTS ( SELECT 1 FROM t u WHERE t.a = b )",
];

#[test]
fn a_damaged_query_is_answered_or_refused() {
    let mut session = Session::new().unwrap();
    session
        .execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 2, 'x'), (2, NULL, 'x'), (NULL, 1, '')) v(a, b, s)")
        .unwrap();
    QUERIES.iter().for_each(|query| drop(answer(&session, query).unwrap()));
    let known: Vec<&str> = QUERIES.iter().flat_map(|query| query.split(' ')).collect();
    for mut mutator in mutators() {
        let mut queries = mutator.texts(&QUERIES, 200);
        // Whole words get past the parser more often.
        for _ in 0..600 {
            let mut words: Vec<&str> = mutator.pick(&QUERIES).split(' ').collect();
            let place = mutator.random.usize(..words.len());
            words[place] = mutator.pick(&known);
            queries.push(words.join(" "));
        }
        for query in queries {
            let rows = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| answer(&session, &query)));
            assert!(
                !matches!(rows, Err(_) | Ok(Err(Error::Panic(_)))),
                "VELOX_SEED={}: {query}: {rows:?}",
                mutator.seed
            );
        }
    }
}
