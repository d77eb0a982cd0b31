//! The promises of the row loops, and which loop keeps them.

use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::function::*;
use crate::prelude::*;
use crate::types::Type;
use crate::vector::cpu::CpuTier;
use crate::vector::{Flat, Selection, Vector};

struct Outcome {
    values: Flat,
    errors: RowErrors,
    took: LoopKind,
}

fn run_on(name: &str, arguments: &[Vector], rows: &Selection, cpu: CpuTier) -> crate::Result<Outcome> {
    let kinds = arguments.iter().map(|argument| match argument {
        Vector::Constant(..) => ArgumentKind::Constant(argument.ty()).into(),
        _ => ArgumentKind::Column(argument.ty()).into(),
    });
    let call = Registry::linked()?.bind(name, FunctionKind::Scalar, &kinds.collect::<Vec<_>>())?;
    let Implementation::Scalar(function) = call.function.implementation.clone() else { unreachable!() };
    let site = CallSite::new(call, Vec::new(), Arc::new(Settings { cpu, ..Settings::default() }));
    let (mut kernel, mut errors) = (function.instantiate(&site)?, RowErrors::default());
    let values = kernel.apply(Call { arguments, lambdas: &mut [], rows, errors: &mut errors })?.flatten()?;
    Ok(Outcome { values, errors, took: kernel.last_loop() })
}

fn run(name: &str, arguments: &[Flat]) -> Outcome {
    let arguments: Vec<_> = arguments.iter().cloned().map(Vector::Flat).collect();
    run_on(name, &arguments, &Selection::all(arguments[0].len()), CpuTier::best()).unwrap()
}

fn rows<'a, T: mapping::Read<'a>>(values: &'a Flat) -> Vec<Option<T>> {
    (0..values.len()).map(|row| values.get(row)).collect()
}

#[udf]
fn test_inverse(x: i64) -> i64 {
    1000 / x
}

#[udf]
fn test_add(a: i64, b: i64) -> Result<i64, Overflow> {
    a.try_add(b)
}

#[test]
fn dead_rows_are_never_seen_on_any_tier() {
    let values: Vec<_> =
        (0..2000).map(|row| if row % 7 == 0 || (512..1024).contains(&row) { 0 } else { row }).collect();
    let nonzero = Selection::from_rows(2000, (0..2000).filter(|row| values[*row] != 0));
    let flat = Flat::of(values.iter().map(|value| *value as i64));
    let behind_nulls = Vector::Flat(flat.with_nulls(nonzero.to_nulls().as_ref()));
    let in_dictionary = Vector::dictionary((0..2000).collect(), nonzero.to_nulls(), flat.clone().into());
    let expected: Vec<_> = values.iter().map(|value| 1000i64.checked_div(*value as i64)).collect();
    for cpu in CpuTier::available() {
        for (argument, selected) in [
            (&behind_nulls, Selection::all(2000)),
            (&in_dictionary, Selection::all(2000)),
            (&flat.clone().into(), nonzero.clone()),
        ] {
            let outcome = run_on("test_inverse", std::slice::from_ref(argument), &selected, cpu).unwrap();
            assert_eq!(rows::<i64>(&outcome.values), expected);
            assert!(cpu == CpuTier::BASELINE || outcome.took == LoopKind::Borrowed(cpu));
        }
    }
}

#[test]
fn a_failure_is_replayed_for_its_message_and_fails_its_row_alone() {
    assert_eq!(run("test_add", &[Flat::of([1i64]), Flat::of([2i64])]).took, LoopKind::Dense(CpuTier::best()));
    let outcome = run("test_add", &[Flat::of([1, i64::MAX, 3]), Flat::of([Some(1i64), Some(1), None])]);
    assert_eq!(rows::<i64>(&outcome.values), [Some(2), None, None]);
    assert_eq!(outcome.errors.iter().map(|(row, _)| row).collect::<Vec<_>>(), [1]);
    assert_eq!(
        outcome.errors.check().unwrap_err().to_string(),
        format!("test_add(9223372036854775807, 1): {Overflow}")
    );
}

#[test]
fn a_panic_ends_the_query_and_names_its_row() {
    let error = run_on("test_inverse", &[Flat::of([5i64, 0]).into()], &Selection::all(2), CpuTier::best()).err();
    assert_eq!(error, Some(crate::Error::Panic("test_inverse(0): panicked: attempt to divide by zero".into())));
}

#[test]
fn a_date_does_not_bind_to_an_integer_function() {
    let error = run_on("test_inverse", &[Flat::of([Date::from_days(1)]).into()], &Selection::all(1), CpuTier::best());
    let message = error.err().unwrap().to_string();
    assert_eq!(message, "no signature of `test_inverse` accepts (date); it has:\n  test_inverse(bigint) -> bigint");
}

static TICKS: AtomicUsize = AtomicUsize::new(0);

#[udf(volatile)]
fn test_tick(_x: i64) -> usize {
    TICKS.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn a_volatile_function_is_called_once_per_live_row() {
    let outcome = run("test_tick", &[Flat::of([Some(1i64), None, Some(1)])]);
    assert_eq!(rows::<i64>(&outcome.values), [Some(0), None, Some(1)]);
    assert_eq!(TICKS.load(Ordering::Relaxed), 2);
}

#[udf]
fn test_or_zero(x: Option<i64>, negate: bool) -> Option<i64> {
    (x != Some(13)).then(|| x.unwrap_or(0) * if negate { -1 } else { 1 })
}

#[test]
fn option_sees_and_gives_null_in_lanes() {
    let outcome =
        run("test_or_zero", &[Flat::of([Some(2i64), None, Some(13), Some(4)]), Flat::of([true, false, false, false])]);
    assert_eq!(rows::<i64>(&outcome.values), [Some(-2), Some(0), None, Some(4)]);
    assert_eq!(outcome.took, LoopKind::Dense(CpuTier::best()));
}

#[udf]
fn test_domain(email: &str) -> Option<&str> {
    Some(email.split_once('@')?.1)
}

#[test]
fn a_borrowed_result_shares_the_arguments_bytes() {
    let emails = Flat::of(["ada@analytical-engines.example", "nobody", "a@b.c"]);
    let domains = run("test_domain", std::slice::from_ref(&emails)).values;
    assert_eq!(rows::<&str>(&domains), [Some("analytical-engines.example"), None, Some("b.c")]);
    assert_eq!(domains.bytes(0).as_ptr(), emails.bytes(0)[4..].as_ptr());
}

#[udf]
fn test_runs(lengths: Array<'_, i64>, out: &mut ArrayWriter<(String, Vec<u32>)>) -> Result<(), &'static str> {
    for length in lengths {
        let length = u32::try_from(length).map_err(|_| "negative")?;
        out.push((written(|name: &mut StringWriter| write!(name, "run of {length}")), Items(0..length)));
    }
    Ok(())
}

#[test]
fn a_failed_row_leaves_nothing_in_a_nested_result() {
    let outcome = run("test_runs", &[Flat::of([vec![Some(1i64), Some(-1)], vec![Some(2)], vec![None], vec![]])]);
    let expected = [None, Some(vec![("run of 2", vec![0, 1])]), None, Some(vec![])];
    assert_eq!(rows::<Vec<(&str, Vec<u32>)>>(&outcome.values), expected);
    assert_eq!(outcome.errors.iter().count(), 1);
}

static PARSED: AtomicUsize = AtomicUsize::new(0);

struct Width(usize);

impl FromStr for Width {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        PARSED.fetch_add(1, Ordering::Relaxed);
        text.parse().map(Width)
    }
}

#[udf]
fn test_pad(width: Prepared<'_, Width>, parts: Variadic<'_, &str>) -> String {
    format!("{:>1$}", parts.iter().collect::<String>(), width.0)
}

#[test]
fn a_prepared_column_is_parsed_once_per_value() {
    let letters = Flat::of(["a", "b", "c", "d"]);
    let outcome = run("test_pad", &[Flat::of(["3", "x", "3", "1"]), letters.clone(), letters]);
    assert_eq!(rows::<&str>(&outcome.values), [Some(" aa"), None, Some(" cc"), Some("dd")]);
    assert_eq!(PARSED.load(Ordering::Relaxed), 3);
    assert_eq!(
        outcome.errors.check().unwrap_err().to_string(),
        "test_pad('x', 'b', 'b'): invalid digit found in string"
    );
}

#[udf(P3 = min(38, max(P1 - S1, P2 - S2) + 1 + max(S1, S2)), S3 = max(S1, S2))]
fn test_plus(
    a: AnyDecimal<P1, S1>,
    b: AnyDecimal<P2, S2>,
    out: DecimalType<P3, S3>,
) -> Result<AnyDecimal<P3, S3>, Overflow> {
    out.fit(a + b)
}

#[test]
fn short_and_long_decimals_run_in_lanes_of_their_own() {
    let rate = Flat::of(["6.789".parse::<Decimal<8, 3>>().unwrap()]);
    let short = run("test_plus", &[Flat::of(["123.45".parse::<Decimal<12, 2>>().unwrap()]), rate.clone()]);
    assert_eq!(short.values.get::<Decimal<14, 3>>(0).unwrap().unscaled(), 130_239);
    assert_eq!(short.took, LoopKind::Dense(CpuTier::best()));
    let long = run("test_plus", &[Flat::of(["123.45".parse::<Decimal<30, 2>>().unwrap()]), rate]);
    assert_eq!(long.values.get::<Decimal<32, 3>>(0).unwrap().unscaled(), 130_239);
    assert_eq!(long.took, LoopKind::Dense(CpuTier::BASELINE));
}

#[test]
fn long_lanes_take_either_width_in_any_encoding() {
    let long = |row: i128| (row - 700) << 70;
    let longs = Flat::of((0..1500).map(|row| Decimal::<30, 2>::from_unscaled(long(row)).unwrap()));
    let shorts = Flat::of((0..1500).map(|row| Decimal::<8, 3>::from_unscaled(-row).unwrap()));
    let reversed = Vector::dictionary((0..1500).rev().collect(), None, shorts.clone().into());
    type ByRow = fn(i128) -> i128;
    let shorts: [(_, ByRow); 3] = [
        (shorts.clone().into(), |row| -row),
        (reversed, |row| row - 1499),
        (Vector::Constant(shorts.slice(9, 1), 1500), |_| -9),
    ];
    for (shorts, short) in shorts {
        let sums =
            run_on("test_plus", &[longs.clone().into(), shorts], &Selection::all(1500), CpuTier::best()).unwrap();
        let found = rows::<Decimal<32, 3>>(&sums.values).into_iter().map(|sum| sum.map(Decimal::unscaled));
        assert!(found.eq((0..1500).map(|row| Some(long(row) * 10 + short(row)))));
        assert_eq!(sums.took, LoopKind::Dense(CpuTier::BASELINE));
    }
}

#[udf]
fn test_scratch<'a>(text: &str, Local(scratch): Local<'a, String>) -> &'a str {
    *scratch = text.repeat(2);
    scratch
}

#[test]
fn a_string_in_the_state_is_copied_before_the_next_row() {
    let texts: Vec<_> = (0..200).map(|row| format!("row number {row}")).collect();
    let doubled = run("test_scratch", &[Flat::of(texts.clone())]).values;
    assert!(rows::<String>(&doubled).into_iter().eq(texts.iter().map(|text| Some(text.repeat(2)))));
}

#[derive(Row, Debug, PartialEq)]
enum Level {
    Info,
    NotFound,
}

#[derive(Row, Debug, PartialEq)]
enum Shape {
    Point,
    Circle(f64),
    Frame { width: f64, height: f64 },
}

#[derive(Row, Debug, PartialEq)]
struct Event<'a> {
    name: &'a str,
    level: Level,
    shapes: Vec<Shape>,
    payload: Option<Vec<u8>>,
}

#[test]
fn derived_rows_read_back_as_written() {
    let shapes = || vec![Shape::Point, Shape::Circle(1.0), Shape::Frame { width: 2.0, height: 3.0 }];
    let event = || Event { name: "start", level: Level::NotFound, shapes: shapes(), payload: Some(vec![0, 255]) };
    let events = Flat::of([event()]);
    let shape = "row(point boolean, circle double, frame row(width double, height double))";
    assert_eq!(
        events.ty().to_string(),
        format!("row(name varchar, level varchar, shapes array({shape}), payload varbinary)")
    );
    assert_eq!(events.children()[1].get::<&str>(0), Some("not_found"));
    assert_eq!(events.get::<Event<'_>>(0), Some(event()));
    assert_eq!(
        Flat::of(["INFO", "loud"]).reader::<Level>().unwrap().iter().map(Result::ok).collect::<Vec<_>>(),
        [Some(Level::Info), None]
    );
}

#[udf]
fn test_last<'a>(items: Array<'a, Option<Any<'a, T1>>>) -> Option<Any<'a, T1>> {
    items.last()?
}

#[udf]
fn test_index(words: Array<'_, &str>, out: &mut MapWriter<String, usize>) {
    words.iter().enumerate().for_each(|(index, word)| out.push(word, index));
}

#[udf]
fn test_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ')
}

#[test]
fn type_variables_iterators_and_maps() {
    let words = run("test_words", &[Flat::of(["to be", "to be or not to"])]).values;
    assert_eq!(*words.ty(), Type::array(Type::Varchar));
    assert_eq!(rows::<&str>(&run("test_last", std::slice::from_ref(&words)).values), [Some("be"), Some("to")]);
    let indexed = run("test_index", &[words]);
    assert_eq!(indexed.values.get::<Map<'_, &str, i64>>(0).unwrap().get("be"), Some(1));
    assert!(indexed.values.is_null(1));
    assert!(indexed.errors.check().unwrap_err().to_string().ends_with("the map key to is repeated"));
}

struct Dishonest;

impl super::super::mapping::Convert for Dishonest {
    type Stored = i64;
}

impl super::super::mapping::FromStored<'_> for Dishonest {
    type From = i64;
    const CAN_FAIL: bool = false;

    fn from_stored(_: i64) -> std::result::Result<Self, &'static str> {
        Err("after all")
    }
}

#[test]
#[should_panic(expected = "says it cannot fail")]
fn a_conversion_cannot_fail_unannounced() {
    Flat::of([1i64]).get::<Dishonest>(0);
}

#[test]
#[should_panic(expected = "limited to 2^31")]
fn a_length_cannot_wrap_an_allocation() {
    Flat::nulls_of(&crate::types::Type::row([] as [(&str, _); 0]), 1 << 61);
}
