//! Compiled programs on encoded columns agree with the interpreter on flat copies.
//!
//! `VELOX_SEED` picks other cases, and `VELOX_TEST_SECONDS` goes on with new ones for that long.

use velox_core::Error;
use velox_core::expr::{Expr, ExprRecord, Program};
use velox_core::function::FunctionKind;
use velox_core::types::Type;
use velox_core::vector::{Batch, Vector};

use super::data::Data;
use super::generator::Generator;
use super::{REGISTRY, binder, shown, texts};

/// Runs `round` for one seed after another, at least once.
fn for_seeds(mut round: impl FnMut(&mut Data, u64)) {
    let (mut data, mut last) = (Data::new(), 0);
    for seed in crate::seeds::seeds() {
        data.rng.seed(seed);
        round(&mut data, seed);
        last = seed;
    }
    println!("the last seed was {last}");
}

fn flat_copy(batch: &Batch) -> Batch {
    Batch::new(batch.columns().iter().map(|column| column.flatten().unwrap().into()).collect(), batch.len())
}

fn table(batch: &Batch) -> Vec<Vec<String>> {
    batch.columns().iter().map(texts).collect()
}

fn check(data: &mut Data, seed: u64, columns: &[Type], filter: &Expr, projections: &[Expr], longest: usize) {
    let context = format!("VELOX_SEED={seed}: {projections:?} where {filter}");
    let lens = [data.rng.usize(1..=longest), data.rng.usize(..3), data.rng.usize(1..=longest.min(24))];
    let aligned = data.aligned(&lens);
    let mut read: Vec<usize> = projections.iter().chain([filter]).flat_map(Expr::references).collect();
    read.sort_unstable();
    read.dedup();
    let compact = |expr: &Expr| expr.remap(|index| read.binary_search(&index).unwrap());
    let (filter, projections): (_, Vec<_>) = (compact(filter), projections.iter().map(compact).collect());
    // Twice the same data, since making a flat copy loads a lazy column.
    let start = data.rng.clone();
    let [batches, copies] = [(); 2].map(|()| {
        data.rng = start.clone();
        let columns: Vec<Vec<Vector>> =
            read.iter().map(|index| data.columns(&columns[*index], &lens, &aligned)).collect();
        [0, 1, 2].map(|place| Batch::new(columns.iter().map(|column| column[place].clone()).collect(), lens[place]))
    });

    let stored = |expr: &Expr| {
        let record: ExprRecord = serde_json::from_str(&serde_json::to_string(expr).ok()?)
            .unwrap_or_else(|error| panic!("{error}: {context}"));
        Some(record.bind(binder()).unwrap_or_else(|error| panic!("{error}: {context}")))
    };
    let restored: Vec<Expr> = projections.iter().map(|expr| stored(expr).unwrap_or_else(|| expr.clone())).collect();
    let mut compiled = Program::compile(Some(&filter), &restored).unwrap().evaluator(0);
    let mut reference = Program::interpreted(Some(&filter), &projections).unwrap().evaluator(0);
    let mut earlier = Vec::new();
    for (batch, copy) in batches.iter().zip(&copies) {
        let (copy, rows) = (flat_copy(copy), data.selection(batch.len()));
        let (actual, expected) = match (compiled.outcomes(batch, &rows), reference.outcomes(&copy, &rows)) {
            (Err(Error::Limit(_)), _) | (_, Err(Error::Limit(_))) => return,
            (Ok(actual), Ok(expected)) => (actual, expected),
            (actual, expected) => panic!("{:?} and {:?}: {context}", actual.err(), expected.err()),
        };
        for ((actual, expected), projection) in actual.into_iter().zip(expected).zip(&projections) {
            let expected = shown(&expected, &rows);
            assert_eq!(actual.values.ty(), projection.ty(), "{context}");
            if let Some((row, (actual, expected))) =
                rows.iter().zip(shown(&actual, &rows).iter().zip(&expected)).find(|(_, (a, b))| a != b)
            {
                panic!("{projection} gave {actual} and not {expected} for {:?}: {context}", table(&copy.slice(row, 1)));
            }
            let succeeded = rows.difference(&actual.errors.rows(rows.len()));
            let nulls =
                succeeded.count() - succeeded.and_valid(actual.values.decode(&rows).unwrap().nulls.as_ref()).count();
            assert!(projection.is_nullable() || nulls == 0, "{projection} is not nullable: {context}");
            assert!(projection.can_fail() || actual.errors.is_empty(), "{projection} cannot fail: {context}");
            earlier.push((actual, rows.clone(), expected));
        }
        match (compiled.run(batch), reference.run(&copy)) {
            (Ok(actual), Ok(expected)) => assert_eq!(table(&actual), table(&expected), "{context}"),
            (Err(Error::Function(_)), Err(Error::Function(_)))
            | (Err(Error::Limit(_)), _)
            | (_, Err(Error::Limit(_))) => {}
            (actual, expected) => panic!("{:?} and {:?}: {context}", actual.err(), expected.err()),
        }
        assert_eq!(table(batch), table(&copy), "an input changed: {context}");
    }
    for (outcome, rows, expected) in earlier {
        assert_eq!(shown(&outcome, &rows), expected, "a later batch changed a result: {context}");
    }
}

#[test]
fn every_function_agrees_with_the_interpreter() {
    let mut names: Vec<&str> = REGISTRY
        .functions()
        .filter(|function| function.origin.library() == "udfs")
        .map(|function| function.name)
        .collect();
    names.dedup();
    for_seeds(|data, seed| {
        let (mut tried, mut bound) = (0, 0);
        for name in &names {
            let overloads = REGISTRY
                .overloads(name)
                .iter()
                .filter(|function| function.kind() == FunctionKind::Scalar && !function.volatile);
            let overloads: Vec<_> = overloads.collect();
            let Some(function) = data.rng.choice(overloads) else { continue };
            data.is_tame = data.rng.bool();
            let mut generator = Generator::new(data, usize::MAX);
            tried += 1;
            let Some(call) = (0..40).find_map(|_| generator.call(function).ok()) else { continue };
            bound += 1;
            let projections = [generator.expr(call.ty(), 2), call];
            let (filter, columns) = (generator.expr(&Type::Boolean, 1), generator.columns);
            check(data, seed, &columns, &filter, &projections, 24);
        }
        assert!(bound * 100 >= tried * 95, "only {bound} of {tried} functions were given operands that bind");
    });
}

/// Numbers and conditions, in batches of several tiles.
#[test]
fn fused_tiles_agree_with_the_interpreter() {
    for_seeds(|data, seed| {
        for case in 0..200 {
            data.is_tame = case % 4 > 0;
            let mut generator = Generator::new(data, 6);
            let projections =
                [[Type::BigInt, Type::Double, Type::Boolean][case % 3].clone()].map(|ty| generator.expr(&ty, 3));
            let (filter, columns) = (generator.expr(&Type::Boolean, 2), generator.columns);
            check(data, seed, &columns, &filter, &projections, if case % 10 == 1 { 1300 } else { 40 });
        }
    });
}
