//! An `#[aggregate]` beside DataFusion's `avg`: the partial phase, its state, and the final phase.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, Float64Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::logical_expr::EmitTo;
use datafusion::physical_expr::aggregate::{AggregateExprBuilder, AggregateFunctionExpr};
use datafusion::physical_expr::expressions::col;
use datafusion::prelude::SessionContext;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use velox_core::prelude::*;
use velox_datafusion::Functions;

use crate::{BATCH_ROWS, best_times};

const GROUPS: usize = 1_000_000;

#[derive(Default, Row)]
struct Mean {
    total: f64,
    count: i64,
}

#[aggregate]
impl Mean {
    fn update(&mut self, x: f64) {
        self.total += x;
        self.count += 1;
    }

    fn merge(&mut self, other: &Self) {
        self.total += other.total;
        self.count += other.count;
    }

    fn finish(&self) -> Option<f64> {
        (self.count > 0).then(|| self.total / self.count as f64)
    }
}

/// Values, their groups, and the number of groups so far.
type Batch = (ArrayRef, Vec<usize>, usize);

/// Groups are numbered as they first appear, as DataFusion's hash table does.
fn batches(rows: usize, null_share: f64) -> Vec<Batch> {
    let (mut random, mut numbers, mut count) = (StdRng::seed_from_u64(2), vec![None; GROUPS], 0);
    let batch = |_| {
        let values = (0..BATCH_ROWS).map(|_| (!random.random_bool(null_share)).then(|| random.random::<f64>()));
        let values: ArrayRef = Arc::new(values.collect::<Float64Array>());
        let groups = (0..BATCH_ROWS).map(|_| {
            *numbers[random.random_range(0..GROUPS)].get_or_insert_with(|| {
                count += 1;
                count - 1
            })
        });
        (values, groups.collect(), count)
    };
    (0..rows / BATCH_ROWS).map(batch).collect()
}

fn run(function: &AggregateFunctionExpr, batches: &[Batch]) -> Result<ArrayRef> {
    let (mut partial, mut last) = (function.create_groups_accumulator()?, function.create_groups_accumulator()?);
    for (values, groups, count) in batches {
        partial.update_batch(std::slice::from_ref(values), groups, None, *count)?;
    }
    let state = partial.state(EmitTo::All)?;
    for start in (0..state[0].len()).step_by(BATCH_ROWS) {
        let end = state[0].len().min(start + BATCH_ROWS);
        let piece: Vec<_> = state.iter().map(|column| column.slice(start, end - start)).collect();
        last.merge_batch(&piece, &Vec::from_iter(start..end), end)?;
    }
    last.evaluate(EmitTo::All)
}

pub fn million_groups() -> Result<()> {
    let context = SessionContext::new();
    Functions::of(env!("CARGO_CRATE_NAME"))?.prefixed("v_").register(&context)?;
    let schema = Arc::new(Schema::new(vec![Field::new("x", DataType::Float64, true)]));
    let call = |name| {
        AggregateExprBuilder::new(context.udaf(name)?, vec![col("x", &schema)?])
            .schema(schema.clone())
            .alias(name)
            .build()
    };
    let (ours, theirs) = (call("v_mean")?, call("avg")?);
    println!("\n{:<32} {:>12} {:>8} {:>12}", "ms, a million groups", "#[aggregate]", "avg", "ours/theirs");
    for (rows, null_share) in [(4_000_000, 0.0), (16_000_000, 0.0), (16_000_000, 0.1)] {
        let batches = batches(rows, null_share);
        assert!(*run(&ours, &batches)? == *run(&theirs, &batches)?);
        let times = best_times(15, [&mut || drop(run(&ours, &batches)), &mut || drop(run(&theirs, &batches))]);
        let [our_time, their_time] = times.map(|time| time.as_secs_f64() * 1e3);
        let input = format!("{rows} rows, {:.0}% NULL", null_share * 100.0);
        println!("{input:<32} {our_time:>12.1} {their_time:>8.1} {:>12.2}", our_time / their_time);
    }
    Ok(())
}
