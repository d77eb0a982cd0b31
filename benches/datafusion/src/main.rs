//! Times our functions inside DataFusion, on one thread and generated data, and checks every answer.
//!
//! `cargo run --profile bench-datafusion -p velox-datafusion-benches [bridge | built-ins | groups]`
//!
//! DataFusion plans each expression from SQL. What is timed is what its operators then call for each
//! batch: `PhysicalExpr::evaluate` and `GroupsAccumulator`.

mod aggregates;
mod scalars;

use std::time::{Duration, Instant};

use datafusion::common::plan_err;
use datafusion::error::Result;
use udfs as _;

const BATCH_ROWS: usize = 8192;

/// The best time of each contender, over rounds in which they take turns.
fn best_times<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for _ in 0..rounds {
        for (run, best) in contenders.iter_mut().zip(&mut best) {
            let start = Instant::now();
            run();
            *best = start.elapsed().min(*best);
        }
    }
    best
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("bridge") => scalars::bridge().await,
        Some("built-ins") => scalars::built_ins().await,
        Some("groups") => aggregates::million_groups(),
        Some(other) => plan_err!("the tables are `bridge`, `built-ins` and `groups`, not `{other}`"),
        None => {
            scalars::bridge().await?;
            scalars::built_ins().await?;
            aggregates::million_groups()
        }
    }
}
