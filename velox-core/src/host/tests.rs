use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use arrow_array::{ArrayRef, Decimal128Array, DictionaryArray, Float64Array, Int8Array, Int64Array, StringArray};
use arrow_schema::{DataType, Field};

use super::*;
use crate::function::{FunctionKind, Registry};
use crate::prelude::*;
use crate::types::Type;
use crate::vector::{Flat, Selection, Vector};

#[udf]
fn host_tax(net: Decimal<12, 2>, rate: Decimal<4, 3>) -> Result<Decimal<12, 2>, Overflow> {
    (net * rate).round()
}

#[udf]
fn host_scale_of(value: AnyDecimal<P1, S1>) -> i64 {
    value.scale().into()
}

#[udf]
fn host_parse(text: &str) -> i64 {
    text.parse().expect("digits")
}

#[udf]
fn host_times(value: i64, factor: Const<i32>) -> i64 {
    value * i64::from(*factor)
}

/// Arrays of one row are literals.
fn resolve(name: &str, arrays: &[ArrayRef]) -> Result<Call> {
    let argument = |array: &ArrayRef| {
        Argument::from_arrow(&Field::new("", array.data_type().clone(), true), (array.len() == 1).then_some(array))
    };
    let arguments = arrays.iter().map(argument).collect::<Result<Vec<_>>>()?;
    Call::resolve(&*Registry::linked()?, name, FunctionKind::Scalar, &arguments, &Arc::default())
}

fn run(name: &str, arrays: &[ArrayRef]) -> Result<Vec<String>> {
    let (call, rows) = (resolve(name, arrays)?, arrays[0].len());
    Ok(shown(&call.scalar()?.run(call.importer().import(arrays, rows)?, rows)?))
}

fn shown(values: &Vector) -> Vec<String> {
    let values = values.flatten().unwrap();
    (0..values.len()).map(|row| values.display(row).to_string()).collect()
}

fn float(value: f64) -> ArrayRef {
    Arc::new(Float64Array::from(vec![value]))
}

fn money(cents: [Option<i128>; 2]) -> ArrayRef {
    Arc::new(Decimal128Array::from(cents.to_vec()).with_precision_and_scale(13, 2).unwrap())
}

#[test]
fn arguments_convert_exactly_or_fail() {
    assert_eq!(run("host_tax", &[money([Some(10000), None]), float(0.19)]).unwrap(), ["19.00", "NULL"]);
    let error = run("host_tax", &[money([Some(10000), None]), float(0.08875)]).unwrap_err();
    assert!(error.to_string().contains("0.08875"), "{error}");
    assert!(run("host_tax", &[money([Some(10i128.pow(12)), None]), float(0.19)]).is_err());
}

#[test]
fn a_bad_constant_waits_for_a_live_row() {
    assert_eq!(run("host_tax", &[money([None, None]), float(0.08875)]).unwrap(), ["NULL", "NULL"]);
}

#[test]
fn a_float_literal_is_a_decimal_where_nothing_else_fits() {
    assert_eq!(run("host_scale_of", &[float(0.125)]).unwrap(), ["3"]);
    assert!(run("host_scale_of", &[float(f64::NAN)]).unwrap_err().to_string().contains("accepts (double)"));
}

#[test]
fn only_used_dictionary_entries_are_computed() {
    let texts = |keys: Vec<i8>| -> ArrayRef {
        Arc::new(DictionaryArray::new(Int8Array::from(keys), Arc::new(StringArray::from(vec!["1", "x", "3"]))))
    };
    assert_eq!(run("host_parse", &[texts(vec![2, 0, 2])]).unwrap(), ["3", "1", "3"]);
    let error = run("host_parse", &[texts(vec![2, 1])]).unwrap_err();
    assert!(matches!(&error, Error::Panic(message) if message.contains("host_parse('x')")), "{error}");
}

#[test]
fn a_column_may_still_become_a_constant() {
    let (registry, columns) = (Registry::linked().unwrap(), [Type::BigInt, Type::BigInt].map(Argument::column));
    assert_eq!(bind(&registry, "host_times", FunctionKind::Scalar, &columns).unwrap().return_type, Type::BigInt);
    assert!(Call::resolve(&registry, "host_times", FunctionKind::Scalar, &columns, &Arc::default()).is_err());
}

#[test]
fn the_converter_gives_the_bound_types() {
    let arrays: [ArrayRef; 2] = [Arc::new(Int8Array::from(vec![1, 2])), Arc::new(Int64Array::from(vec![7]))];
    let call = resolve("host_times", &arrays).unwrap();
    let values = call.importer().import(&arrays, 2).unwrap();
    let bound = call.converter().unwrap().convert(values, &Selection::all(2)).unwrap();
    assert_eq!(bound.iter().map(Vector::ty).collect::<Vec<_>>(), [&Type::BigInt, &Type::Integer]);
    assert_eq!(shown(&bound[1]), ["7", "7"]);
}

#[test]
fn every_layout_reads_back_the_same() {
    let price = |text: &str| text.parse::<Decimal<12, 2>>().unwrap();
    let values = Flat::of([Some(vec![("a text of more than twelve bytes", price("1.50"))]), None, Some(vec![])]);
    for strings in [Strings::Views, Strings::Offsets, Strings::LargeOffsets] {
        for wide in [false, true] {
            let field = Layout { strings, large_lists: wide, decimal64: wide }.field(values.ty(), "");
            let array = values.to_arrow_as(field.data_type()).unwrap();
            assert_eq!((array.data_type(), &Type::from_arrow(&field)), (field.data_type(), values.ty()));
            assert_eq!(shown(&Vector::from_arrow(&array, values.ty()).unwrap()), shown(&values.clone().into()));
        }
    }
}

#[test]
fn a_layout_that_would_lose_digits_is_refused() {
    let seconds = DataType::Timestamp(arrow_schema::TimeUnit::Second, None);
    let export = |micros| Flat::of([Timestamp::<6>::from_ticks(micros)]).to_arrow_as(&seconds);
    assert_eq!(export(2_000_000).unwrap().data_type(), &seconds);
    assert!(export(2_000_001).is_err());
    assert!(Flat::of([1i64]).to_arrow_as(&DataType::Float64).is_err());
}

#[test]
fn a_panic_becomes_an_error() {
    assert_eq!(catch::<(), Error>(|| panic!("no")), Err(Error::Panic("panicked: no".into())));
}

#[udf]
fn host_share(part: Decimal<12, 2>, whole: Decimal<12, 2>) -> Option<Decimal<12, 2>> {
    Decimal::from_unscaled(part.unscaled() * 100 / whole.unscaled()).ok()
}

#[test]
fn the_decimal_pass_agrees_with_the_usual_way_or_leaves_the_batch_to_it() {
    let layout = DataType::Decimal128(12, 2);
    let column = |cents: &dyn Fn(i128) -> Option<i128>| -> ArrayRef {
        Arc::new((0..1503).map(cents).collect::<Decimal128Array>().with_data_type(layout.clone()).slice(3, 1500))
    };
    let parts = column(&|row| (row % 7 > 0).then_some(row * 999 - 50_000));
    // A zero lies behind each NULL, and one whole chunk is NULL.
    let holed = column(&|row| (row % 5 > 0 && !(500..1100).contains(&row)).then_some(-row));
    let cases = [
        (column(&Some), true),
        (holed, true),
        (float(0.25), true),
        (column(&|row| Some(row - 1401)), false),
        (column(&|row| Some(if row == 900 { 10i128.pow(12) } else { 1 })), false),
    ];
    for (wholes, succeeds) in cases {
        let arrays = [parts.clone(), wholes];
        let call = resolve("host_share", &arrays).unwrap();
        let usual = call.importer().import(&arrays, 1500).and_then(|values| call.scalar()?.run(values, 1500));
        let mut pass = call.decimal_pass().unwrap();
        assert!(pass.run(&arrays, 1500, &DataType::Decimal64(12, 2)).is_none());
        assert_eq!(usual.is_ok(), succeeds);
        assert_eq!(pass.run(&arrays, 1500, &layout), usual.and_then(|values| values.to_arrow()).ok());
    }
}

#[udf(volatile)]
fn host_next_id(_text: &str, Shared(all): Shared<'_, AtomicI64>, Local(own): Local<'_, i64>) -> (i64, i64) {
    *own += 1;
    (all.fetch_add(1, Ordering::Relaxed), *own)
}

#[udf]
fn host_state_address(_text: &str, Shared(state): Shared<'_, AtomicI64>) -> usize {
    std::ptr::from_ref(state).addr()
}

#[test]
fn flat_and_encoded_batches_share_the_state_of_their_call() {
    let flat: ArrayRef = Arc::new(StringArray::from(vec!["a", "b"]));
    let batches = [[flat.clone()], [Arc::new(DictionaryArray::new(Int8Array::from(vec![1, 1]), flat))]];
    let results = |name| {
        let call = resolve(name, &batches[0]).unwrap();
        let mut scalar = call.scalar().unwrap();
        let run = |arrays: &[_; 1]| shown(&scalar.run(call.importer().import(arrays, 2).unwrap(), 2).unwrap());
        batches.iter().flat_map(run).collect::<Vec<_>>()
    };
    assert_eq!(results("host_next_id"), shown(&Flat::of((0i64..4).map(|id| (id, id + 1))).into()));
    let addresses = results("host_state_address");
    assert!(addresses.iter().all(|address| *address == addresses[0]), "{addresses:?}");
}
