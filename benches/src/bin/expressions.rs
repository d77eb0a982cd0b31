//! Times the expression engine: its fixed costs, chains of cheap functions beside a bare read of their
//! columns, and a formula in SQL operators against the same formula as one function. Each answer is checked first.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use arrow_array::{ArrayRef, Float64Array, Int64Array};
use udfs as _;
use velox_core::Result;
use velox_core::expr::{Binder, Expr, Program};
use velox_core::function::Registry;
use velox_core::prelude::*;
use velox_core::types::{RowType, Type};
use velox_core::vector::cpu::{CpuTier, prefetch};
use velox_core::vector::{Batch, Flat, Vector};

// As in the command. It asks for huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BATCH_ROWS: usize = 8192;

/// Enough that each column comes from main memory.
const TABLE_ROWS: usize = 1024 * BATCH_ROWS;

const COLUMNS: [(&str, Type); 7] = [
    ("a", Type::BigInt),
    ("b", Type::BigInt),
    ("an", Type::BigInt),
    ("bn", Type::BigInt),
    ("x", Type::Double),
    ("y", Type::Double),
    ("s", Type::Varchar),
];

/// Expressions in postfix notation, so that parsing SQL is not part of what is timed.
const CHAINS: [(&str, &str); 7] = [
    ("addition", "a b plus"),
    ("length of ASCII text", "s length"),
    ("arithmetic with nulls", "an bn plus bn multiply an minus"),
    ("case", "b 500 gt a b plus a b minus if"),
    ("conjunction", "a 500000000 gt b 500 lt and an bn gt and"),
    ("hypot as one function", "x y plain_hypot"),
    ("hypot in operators", "x x multiply y y multiply plus sqrt"),
];

const TWENTY_NODES: &str = "b 500 gt a an lt and a b plus bn multiply negate an bn minus 3 plus if";

#[udf]
fn plain_hypot(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

fn bind(binder: Binder<'_>, postfix: &str) -> Result<Expr> {
    let mut stack = Vec::new();
    for word in postfix.split(' ') {
        let mut pop = |count: usize| stack.split_off(stack.len() - count);
        let expr = match (word, COLUMNS.iter().position(|(name, _)| *name == word), word.parse::<i64>()) {
            (_, Some(index), _) => Expr::column(index, COLUMNS[index].1.clone()),
            (_, _, Ok(number)) => {
                Expr::literal(Flat::from_arrow(&(Arc::new(Int64Array::from(vec![number])) as ArrayRef), &Type::BigInt)?)
            }
            ("and", ..) => Expr::and(pop(2))?,
            ("if", ..) => {
                let [when, then, otherwise] = pop(3).try_into().expect("three operands");
                binder.case(vec![(when, then)], Some(otherwise))?
            }
            ("sqrt" | "negate" | "length", ..) => binder.call(word, pop(1))?,
            _ => binder.call(word, pop(2))?,
        };
        stack.push(expr);
    }
    Ok(stack.remove(0))
}

fn table() -> Result<Batch> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut integers = |bound: i64, null_percent: u8| -> ArrayRef {
        Arc::new(
            (0..TABLE_ROWS).map(|_| (rng.u8(..100) >= null_percent).then(|| rng.i64(1..bound))).collect::<Int64Array>(),
        )
    };
    let mut arrays =
        vec![integers(1_000_000_000, 0), integers(1000, 0), integers(1_000_000_000, 10), integers(1000, 10)];
    arrays.extend([(); 2].map(|()| Arc::new((0..TABLE_ROWS).map(|_| rng.f64()).collect::<Float64Array>()) as ArrayRef));
    let text = Flat::of((0..TABLE_ROWS).map(|_| &"one to thirty letters of ASCII"[..rng.usize(1..=30)]));
    // A table in memory finds this out as it loads.
    assert!(text.is_ascii());
    let numbers = arrays.iter().zip(&COLUMNS).map(|(array, (_, ty))| Vector::from_arrow(array, ty));
    let columns = numbers.chain([Ok(text.into())]);
    Ok(Batch::new(columns.collect::<Result<_>>()?, TABLE_ROWS))
}

/// The nanoseconds that one of `repeats` calls of `work` takes, in the best of several rounds.
fn nanos(repeats: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    (0..9).try_fold(f64::INFINITY, |best, _| {
        let started = Instant::now();
        (0..repeats).try_for_each(&mut work)?;
        Ok(best.min(started.elapsed().as_nanos() as f64 / repeats as f64))
    })
}

/// The nanoseconds per row for `batches` in turn.
fn nanos_per_row(expr: &Expr, batches: &[Batch], repeats: usize) -> Result<f64> {
    let exprs = std::slice::from_ref(expr);
    let mut evaluator = Program::compile(None, exprs)?.evaluator(0);
    let expected = Program::interpreted(None, exprs)?.evaluator(0).run(&batches[0])?.columns()[0].flatten()?;
    let actual = evaluator.run(&batches[0])?.columns()[0].flatten()?;
    let names: RowType = COLUMNS.into_iter().collect();
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "{} is wrong", expr.display(&names));
    let per_batch =
        nanos(repeats, |turn| evaluator.run(&batches[turn % batches.len()]).map(|output| drop(black_box(output))))?;
    Ok(per_batch / batches[0].len() as f64)
}

/// The nanoseconds per row that it takes only to read, fetching ahead, the numbers or string views that an expression names.
fn nanos_to_read(postfix: &str, table: &Batch) -> Result<f64> {
    let named =
        COLUMNS.iter().zip(table.columns()).filter(|((name, _), _)| postfix.split(' ').any(|word| word == *name));
    let columns = named.map(|(_, column)| column.flatten()).collect::<Result<Vec<_>>>()?;
    let mut streams: Vec<&[u64]> = Vec::new();
    for column in &columns {
        streams.push(if column.kind().is_string() {
            bytemuck::cast_slice(column.values::<u128>())
        } else {
            column.values()
        });
    }
    let whole = nanos(1, |_| {
        let mut seen = [0; 64];
        CpuTier::best().run(
            &mut seen,
            #[inline(always)]
            |seen| {
                for step in 0..TABLE_ROWS / 64 {
                    for stream in &streams {
                        let per_step = stream.len() / (TABLE_ROWS / 64);
                        for block in stream[step * per_step..][..per_step].as_chunks::<64>().0 {
                            block.iter().step_by(8).for_each(|word| prefetch(std::ptr::from_ref(word).addr() + 8192));
                            seen.iter_mut().zip(block).for_each(|(seen, word)| *seen |= word);
                        }
                    }
                }
            },
        );
        black_box(seen);
        Ok(())
    })?;
    Ok(whole / TABLE_ROWS as f64)
}

fn main() -> Result<()> {
    let (registry, settings) = (Registry::linked()?, Arc::default());
    let (binder, table) = (Binder::new(&registry, &settings), table()?);

    let mut nodes = 0;
    let expr = bind(binder, TWENTY_NODES)?;
    expr.visit(&mut |_| nodes += 1);
    let binding = nanos(500, |_| bind(binder, TWENTY_NODES).map(|expr| drop(black_box(expr))))?;
    let both =
        nanos(500, |_| Program::compile(None, &[bind(binder, TWENTY_NODES)?]).map(|program| drop(black_box(program))))?;
    let single_rows: Vec<Batch> = (0..64).map(|row| table.slice(row, 1)).collect();
    println!("{nodes} nodes: bind {:.1} us, bind and compile {:.1} us", binding / 1000.0, both / 1000.0);
    println!("{nodes} nodes: one-row batch {:.2} us", nanos_per_row(&expr, &single_rows, 20_000)? / 1000.0);

    let batches: Vec<Batch> = (0..TABLE_ROWS).step_by(BATCH_ROWS).map(|start| table.slice(start, BATCH_ROWS)).collect();
    println!("\n{:<24}{:>14}{:>14}{:>14}", "ns per row", "from memory", "from cache", "bare read");
    let mut times = Vec::new();
    for (name, postfix) in CHAINS {
        let expr = bind(binder, postfix)?;
        let [memory, cache] =
            [&batches[..], &batches[..1]].map(|batches| nanos_per_row(&expr, batches, TABLE_ROWS / BATCH_ROWS));
        let (memory, cache) = (memory?, cache?);
        println!("{name:<24}{memory:>14.3}{cache:>14.3}{:>14.3}", nanos_to_read(postfix, &table)?);
        times.push([memory, cache]);
    }
    if let [.., function, operators] = times[..] {
        println!(
            "{:<24}{:>13.2}x{:>13.2}x",
            "operators / function",
            operators[0] / function[0],
            operators[1] / function[1]
        );
    }
    Ok(())
}
