//! Type names, casts from text, format strings and JSON.

use velox_core::types::{RowType, Type};
use velox_core::vector::{Batch, Flat};
use velox_sql::Session;

use super::{Mutator, mutators};
use crate::slt::text_rows;

/// The rows of `query` over a table `t`, whose columns `a` and `b` hold damaged samples.
#[track_caller]
fn rows(mutator: &mut Mutator, samples: [&[&str]; 2], count: usize, query: &str) -> Vec<Vec<String>> {
    let columns = samples.map(|samples| Flat::of(mutator.texts(samples, count).iter().map(String::as_str)).into());
    let (mut session, schema) = (Session::new().unwrap(), "a varchar, b varchar".parse::<RowType>().unwrap());
    session.register_batches("t", schema, vec![Batch::new(columns.into(), count)]).unwrap();
    let rows = session.query(query).and_then(text_rows);
    rows.unwrap_or_else(|error| panic!("VELOX_SEED={}: {query}: {error}", mutator.seed))
}

#[test]
fn type_names_read_back() {
    let samples = [
        "array(map(varchar, decimal(12,2)))",
        r#"row(a bigint, "b ""c""" timestamp(9) with time zone, double precision)"#,
        "timestamp(3) at time zone 'Europe/Paris'",
        "row(date date, interval day to second, time interval year to month)",
        "ARRAY<INT>",
    ];
    for mut mutator in mutators() {
        let types: Vec<Type> = mutator.texts(&samples, 5000).iter().filter_map(|text| text.parse().ok()).collect();
        assert!(types.len() > 500);
        for ty in types {
            assert_eq!(ty.to_string().parse().as_ref(), Ok(&ty), "VELOX_SEED={}", mutator.seed);
        }
    }
}

#[test]
fn what_is_cast_from_text_reads_back() {
    let numbers = ["-128", "9223372036854775807", "+12.50", "1.5e-3", "3.4028235E38", "-Infinity", "NaN", ".995"];
    let moments = [
        "2024-02-29",
        "-0001-12-31 23:59:59.999999999",
        "2262-04-11T23:47:16.854775807Z",
        "2024-10-27 02:30 Europe/Berlin",
        "1883-11-18 12:00:00.5 -08:30",
        "+294247-01-10 04:00",
    ];
    let cases: [(&str, &[&str]); 6] = [
        ("tinyint; integer; bigint; real; double; decimal(4,2); decimal(18,0); decimal(38,20)", &numbers),
        ("date; timestamp; timestamp(9); timestamp with time zone; timestamp(9) with time zone", &moments),
        ("time", &["23:59:59.999999", "1:02"]),
        ("boolean", &["true", "F", "1"]),
        ("uuid", &["12151fd2-7586-11e9-8f9e-2a86e4085a59"]),
        (
            "interval day to second; interval year to month",
            &["-3 04:05:06.789", "106751991 04:00:54.775", "178956970-7"],
        ),
    ];
    for mut mutator in mutators() {
        for (ty, samples) in cases.iter().flat_map(|(types, samples)| types.split("; ").map(move |ty| (ty, *samples))) {
            let query = format!(
                "SELECT a, text, CAST(TRY_CAST(text AS {ty}) AS varchar) \
                 FROM (SELECT a, CAST(TRY_CAST(a AS {ty}) AS varchar) AS text FROM t) WHERE text IS NOT NULL"
            );
            let accepted = rows(&mut mutator, [samples; 2], 1000, &query);
            assert!(accepted.len() > 10, "few values are a {ty}");
            for row in accepted {
                assert_eq!(row[1], row[2], "VELOX_SEED={}: {:?} as {ty}", mutator.seed, row[0]);
            }
        }
    }
}

#[test]
fn format_strings_print_and_parse_without_panicking() {
    let moment = "TIMESTAMP '2024-12-31 23:05:09.123 America/New_York'";
    let texts: &[&str] = &["2024-12-31 23:05:09.123 -05:00", "Tue, 31 Dec 24 11:05 PM", "2025-W01-2", "366"];
    let styles: [(&str, &str, &[&str]); 2] = [
        (
            "format_datetime",
            "parse_datetime",
            &["yyyy-MM-dd HH:mm:ss.SSS ZZ", "EEE, d MMM yy hh:mm a", "xxxx-'W'ww-e", "DDD G C k K ZZZ z"],
        ),
        (
            "date_format",
            "date_parse",
            &["%Y-%m-%d %H:%i:%s.%f", "%a, %e %b %y %h:%i %p", "%x-W%v-%w", "%j %M %W %r %T %%"],
        ),
    ];
    for mut mutator in mutators() {
        for (print, parse, formats) in styles {
            let query = format!(
                "SELECT count(try({parse}(a, b))), count(try({parse}({print}({moment}, b), b))), \
                 count(try({print}({parse}(a, b), b))) FROM t"
            );
            assert_ne!(rows(&mut mutator, [texts, formats], 2000, &query)[0][1], "0");
        }
    }
}

#[test]
fn json_is_what_another_parser_takes_it_for() {
    let documents: &[&str] = &[
        r#"{"a": [1, -2.5, {"b": null}], "c d": "x\"\\\u00e9\ud83e\udd80", "e": {"a": true, "long enough to fill a block": []}}"#,
        r#"[[], {}, "]", 0, false, [{"a": "}"}]]"#,
    ];
    let paths: &[&str] = &["$.a[2].b", r#"$["c d"]"#, "$..a", "$[*][0]", "$.e.*", "$['a'][-1]", "e.a"];
    let query = "SELECT a, coalesce(try(json_format(json_parse(a))), ''), try(json_extract(a, b)), \
        try(json_extract_scalar(a, b)), try(json_size(a, b)), json_array_length(a), json_array_contains(a, 0), \
        try(CAST(json_parse(a) AS map(varchar, json))), try(CAST(json_parse(a) AS array(array(varchar)))) FROM t";
    let parsed = |text: &str| serde_json::from_str::<serde_json::Value>(text);
    for mut mutator in mutators() {
        for row in rows(&mut mutator, [documents, paths], 3000, query) {
            let context = format!("VELOX_SEED={}: {:?} is {:?}", mutator.seed, row[0], row[1]);
            match parsed(&row[0]) {
                Ok(expected) => assert_eq!(parsed(&row[1]).ok(), Some(expected), "{context}"),
                // The grammar allows both.
                Err(error)
                    if ["out of range", "hex escape", "surrogate"].iter().any(|it| error.to_string().contains(it)) => {}
                Err(_) => assert_eq!(row[1], "", "{context}"),
            }
        }
    }
}
