use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use datafusion::arrow::array::{Decimal64Array, DictionaryArray, Int32Array, StringArray};
use datafusion::prelude::{SessionConfig, SessionContext};
use velox_core::prelude::*;
use velox_datafusion::Functions;

use crate::{add_table, check, session, session_with};

static CALLS: AtomicUsize = AtomicUsize::new(0);
static PARSES: AtomicUsize = AtomicUsize::new(0);

#[udf]
fn counted_number(text: &str) -> i64 {
    CALLS.fetch_add(1, Ordering::Relaxed);
    text.parse().expect("digits")
}

struct Offset(i64);

impl FromStr for Offset {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        PARSES.fetch_add(1, Ordering::Relaxed);
        text.parse().map(Self)
    }
}

#[udf]
fn shifted(x: i64, by: Prepared<'_, Offset>) -> i64 {
    x + by.0
}

#[udf]
fn times(x: i64, factor: Const<i32>) -> i64 {
    x * i64::from(*factor)
}

#[udf]
fn must_be_small(x: i64) -> i64 {
    assert!(x < 10, "too large");
    x
}

#[tokio::test]
async fn our_resolver_converts_arguments_exactly_or_not_at_all() {
    let lines = "
        CREATE TABLE t AS SELECT 19.99::decimal(13,2) AS net, 0.08875::decimal(6,5) AS rate, 7::tinyint AS small, 18446744073709551615::bigint unsigned AS huge
        SELECT vat(net, 0.19), arrow_typeof(vat(net, 0.19)) FROM t => 3.80, Decimal128(12, 2)
        SELECT vat(rate => 0.19, net => net) FROM t => 3.80
        SELECT vat(net, 0.08875) FROM t => error: 0.08875
        SELECT vat(net, rate) FROM t => error: 0.08875
        SELECT vat(net, 0.08875) FROM t WHERE small > 100
        SELECT exchange(net, 1.5) FROM t => 29.98
        SELECT v_plus(net, rate), arrow_typeof(v_plus(net, rate)) FROM t => 20.07875, Decimal128(17, 5)
        SELECT v_negate(huge) FROM t => -18446744073709551615
        SELECT times(small, 1 + 2) FROM t => 21
        SELECT times(small, small) FROM t => error: constant integer
        SELECT times(small, 3000000000) FROM t => error: out of range
        SELECT vat('a', 1) => error: no signature of `vat` accepts (varchar, bigint)
        SELECT settlement_date(DATE '2027-01-07'), settlement_date(DATE '2027-01-07', days => 1) => 2027-01-11, 2027-01-08
        SELECT v_plus(DATE '2027-01-31', INTERVAL '1' MONTH), v_plus(DATE '2027-01-31', INTERVAL '1' DAY) => 2027-02-28, 2027-02-01
        SELECT query_parameters('/search?q=' || small)['q'] FROM t => 7
        SELECT vat(NULL, 0.19), v_element_at([[1], [2]], -1) => NULL, [2]";
    check(&session(), lines).await;
}

#[tokio::test]
async fn errors_and_panics_carry_our_message() {
    let lines = "
        SELECT v_plus(9223372036854775807, value) FROM range(3) => error: plus(9223372036854775807, 1): 
        SELECT must_be_small(value) FROM range(20) => error: must_be_small(10): panicked: too large
        SELECT must_be_small(11) => error: must_be_small(11): panicked: too large
        SELECT sum(CASE WHEN value < 10 THEN must_be_small(value) END) FROM range(20) => 45";
    check(&session(), lines).await;
}

#[tokio::test]
async fn a_dictionary_entry_is_computed_once_and_only_if_used() {
    let context = session_with(SessionConfig::new().with_target_partitions(1).with_batch_size(100));
    let keys = Int32Array::from_iter((0..1000).map(|row| [Some(0), Some(2), None, Some(2)][row % 4]));
    add_table(
        &context,
        "t",
        [("s", Arc::new(DictionaryArray::new(keys, Arc::new(StringArray::from(vec!["1", "x", "3"])))))],
    );
    check(&context, "SELECT sum(counted_number(s)) FROM t => 1750").await;
    assert_eq!(CALLS.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn a_constant_is_prepared_once_for_all_batches_and_threads() {
    check(&session(), "SELECT sum(shifted(value, '2')) FROM range(1000) => 501500").await;
    assert_eq!(PARSES.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn functions_see_the_session() {
    let lines = "
        SELECT v_hour(v_from_unixtime(value)) FROM range(1) => 0
        SET TIME ZONE = 'Asia/Kolkata'
        SELECT v_hour(v_from_unixtime(value)), v_hour(v_from_unixtime(0)) FROM range(1) => 5, 5
        SELECT v_to_unixtime(v_now()) = v_to_unixtime(v_now()), abs(v_to_unixtime(v_now()) - to_unixtime(now())) < 5 => true, true
        PREPARE later(bigint) AS SELECT v_hour(v_from_unixtime($1))
        EXECUTE later(3600) => 6
        SET TIME ZONE = 'Mars/Olympus'
        SELECT v_from_unixtime(0) => error: the time zone `Mars/Olympus`";
    check(&session(), lines).await;

    let context = SessionContext::new();
    Functions::of("finance").unwrap().setting("holidays", "2027-01-08").register(&context).unwrap();
    check(&context, "SELECT settlement_date(DATE '2027-01-07', 1) => 2027-01-11").await;
}

#[tokio::test]
async fn the_clock_of_a_prepared_statement_is_that_of_its_execution() {
    let context = session();
    check(&context, "PREPARE clock AS SELECT v_to_unixtime(v_now())").await;
    let first = crate::run(&context, "EXECUTE clock").await.unwrap();
    std::thread::sleep(std::time::Duration::from_millis(3));
    assert_ne!(crate::run(&context, "EXECUTE clock").await.unwrap(), first);
}

#[tokio::test]
async fn custom_types_pass_between_functions() {
    let lines = "
        CREATE TABLE t AS SELECT velox_cast(a, 'ip') AS address FROM (VALUES ('10.1.2.3'), ('192.0.2.7'), (NULL)) v(a)
        SELECT anonymize(address), in_subnet(address, '10.0.0.0/8') FROM t => 10.1.2.0, true; 192.0.2.0, false; NULL, NULL
        SELECT v_max(address) FROM t => 192.0.2.7
        SELECT v_element_at(velox_cast(['10.1.2.3'], 'array(ip)'), 1), v_array_agg(address ORDER BY address) FROM t => 10.1.2.3, [10.1.2.3, 192.0.2.7, NULL]
        SELECT anonymize(X'00') => error: accepts (varbinary)
        SELECT velox_cast('x', 'ip') => error: cast('x' AS ip)
        SELECT velox_cast('x', address) FROM t => error: write velox_cast(value, 'type')
        SELECT v_json_format(v_json_parse(' [1, 2]')) => [1,2]";
    check(&session(), lines).await;
}

#[tokio::test]
async fn lambdas_run_on_live_elements_with_their_captures() {
    let lines = "
        CREATE TABLE t AS SELECT * FROM (VALUES ([1, 2, 3], 10), (NULL, 0), ([], 0), ([4], 2)) v(a, n)
        SELECT v_transform(a, x -> 20 / n + x) FROM t => [3, 4, 5]; NULL; []; [14]
        SELECT v_filter(a, x -> x % 2 = 0), v_any_match(a, x -> x > n) FROM t => [2], false; NULL, NULL; [], false; [4], true
        SELECT v_reduce(a, 0, (s, x) -> s + x * 0.5, s -> s * n) FROM t => 30.0; NULL; 0.0; 4.0
        SELECT v_transform([a], b -> v_transform(b, x -> vat(x, 0.5))) FROM t LIMIT 1 => [[0.50, 1.00, 1.50]]
        SELECT v_array_sort(a, x -> -x), v_array_sort([2, 1]) FROM t LIMIT 1 => [3, 2, 1], [1, 2]
        SELECT v_transform(a, x -> 1 / (x - 2)) FROM t => error: Divide by zero";
    check(&session(), lines).await;
}

#[tokio::test]
async fn short_decimals_come_back_as_wide_as_they_went_in() {
    let context = session();
    let cents = Decimal64Array::from(vec![Some(1999), None]).with_precision_and_scale(12, 2).unwrap();
    add_table(&context, "t", [("x", Arc::new(cents))]);
    let lines = "
        SELECT v_plus(x, x) AS y, arrow_typeof(v_plus(x, x)) FROM t LIMIT 1 => 39.98, Decimal64(13, 2)
        SELECT sum(vat(x, 0.19)) FROM t => 3.80
        SELECT vat(y, 0.19), arrow_typeof(vat(y, 0.19)) FROM (SELECT x::decimal(12, 2) AS y FROM t) LIMIT 1 => 3.80, Decimal128(12, 2)";
    check(&context, lines).await;
}
