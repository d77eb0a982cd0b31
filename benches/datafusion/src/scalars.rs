//! What the bridge costs, and our scalar functions beside DataFusion's.

use std::hint::black_box;
use std::sync::Arc;

use datafusion::arrow::array::*;
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::Decimal128Type;
use datafusion::datasource::MemTable;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, LogicalPlan, Volatility, create_udf};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::expressions::BinaryExpr;
use datafusion::prelude::SessionContext;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use velox_core::function::{ArgumentKind, Call, CallSite, FunctionKind, Implementation, Registry, RowErrors};
use velox_core::types::Type;
use velox_core::vector::{Selection, Vector};
use velox_datafusion::{Functions, Layout};

use crate::{BATCH_ROWS, best_times};

/// Few enough to stay in cache, as a batch does on its way through a pipeline.
const BATCHES: usize = 2;
const ROUNDS: usize = 1000;

fn batch(random: &mut StdRng) -> Result<RecordBatch> {
    let mut numbers = |end: i64| -> Vec<i64> { (0..BATCH_ROWS).map(|_| random.random_range(-end / 8..end)).collect() };
    let wide = |values: Vec<i64>| Decimal128Array::from_iter_values(values.into_iter().map(i128::from));
    let sparse =
        |values: Vec<i64>| values.into_iter().map(|value| (value % 10 != 0).then_some(value)).collect::<Int64Array>();
    let texts = numbers(1 << 40).into_iter().map(|number| format!("user{number}@example.com"));
    let columns: [(_, ArrayRef); _] = [
        ("a", Arc::new(Int64Array::from(numbers(1 << 30)))),
        ("b", Arc::new(Int64Array::from(numbers(1 << 30)))),
        ("sparse", Arc::new(sparse(numbers(1 << 30)))),
        ("d", Arc::new(Date32Array::from_iter_values(numbers(30_000).into_iter().map(|day| day as i32)))),
        ("ts", Arc::new(TimestampMicrosecondArray::from(numbers(1 << 51)))),
        ("price", Arc::new(wide(numbers(10_000_000)).with_precision_and_scale(12, 2)?)),
        ("fee", Arc::new(wide(numbers(100_000)).with_precision_and_scale(12, 2)?)),
        (
            "tip",
            Arc::new(sparse(numbers(100_000)).unary::<_, Decimal128Type>(i128::from).with_precision_and_scale(12, 2)?),
        ),
        ("rate", Arc::new(wide(numbers(1000)).with_precision_and_scale(4, 3)?)),
        ("big", Arc::new(wide(numbers(1 << 60)).with_precision_and_scale(30, 2)?)),
        ("short", Arc::new(Decimal64Array::from(numbers(10_000_000)).with_precision_and_scale(12, 2)?)),
        ("text", Arc::new(StringViewArray::from_iter_values(texts))),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}

struct Table {
    context: SessionContext,
    batches: Vec<RecordBatch>,
}

/// A planned expression, and the columns that it reads.
struct Planned {
    expr: Arc<dyn PhysicalExpr>,
    batches: Vec<RecordBatch>,
}

impl Table {
    fn new(layout: Layout) -> Result<Self> {
        let (context, mut random) = (SessionContext::new(), StdRng::seed_from_u64(1));
        Functions::of("udfs")?.prefixed("v_").layout(layout).register(&context)?;
        let batches = (0..BATCHES).map(|_| batch(&mut random)).collect::<Result<Vec<_>>>()?;
        context.register_table("t", Arc::new(MemTable::try_new(batches[0].schema(), vec![batches.clone()])?))?;
        Ok(Self { context, batches })
    }

    async fn plan(&self, sql: &str) -> Result<Planned> {
        let plan = self.context.sql(&format!("SELECT {sql} FROM t")).await?.into_optimized_plan()?;
        let LogicalPlan::Projection(projection) = plan else { panic!("{sql} is not a projection") };
        let (input, all) = (projection.input.schema(), self.batches[0].schema());
        let columns = input.fields().iter().map(|field| all.index_of(field.name())).collect::<Result<Vec<_>, _>>()?;
        Ok(Planned {
            expr: self.context.create_physical_expr(projection.expr[0].clone(), input)?,
            batches: self.batches.iter().map(|batch| batch.project(&columns)).collect::<Result<_, _>>()?,
        })
    }
}

impl Planned {
    fn run(&self) {
        self.batches.iter().for_each(|batch| drop(black_box(self.expr.evaluate(batch))));
    }

    fn first(&self) -> Result<ArrayRef> {
        self.expr.evaluate(&self.batches[0])?.into_array(BATCH_ROWS)
    }
}

fn nanos_per_row<const N: usize>(contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    best_times(ROUNDS, contenders).map(|time| time.as_secs_f64() * 1e9 / (BATCHES * BATCH_ROWS) as f64)
}

/// The bare kernel on our own vectors, and the same function as DataFusion calls it.
pub async fn bridge() -> Result<()> {
    let table = Table::new(Layout { decimal64: true, ..Layout::default() })?;
    println!("{:<32} {:>10} {:>10} {:>10} {:>10}", "ns per row", "kernel", "bridged", "added", "empty UDF");
    let calls: [(_, &[_]); _] = [
        ("plus", &["a", "b"]),
        ("plus", &["a", "sparse"]),
        ("year", &["d"]),
        ("negate", &["short"]),
        ("eq", &["text", "text"]),
        ("reverse", &["text"]),
    ];
    for (name, columns) in calls {
        let sql = format!("{name}({})", columns.join(", "));
        let bridged = table.plan(&format!("v_{sql}")).await?;
        let vector = |batch: &RecordBatch, column| {
            let ty = Type::from_arrow(batch.schema().field_with_name(column).expect("a column"));
            Vector::from_arrow(&batch[column], &ty).expect("valid values")
        };
        let inputs: Vec<Vec<_>> =
            table.batches.iter().map(|batch| columns.iter().map(|column| vector(batch, column)).collect()).collect();
        let kinds: Vec<_> = inputs[0].iter().map(|values| ArgumentKind::Column(values.ty()).into()).collect();
        let call =
            Registry::linked().and_then(|all| all.bind(name, FunctionKind::Scalar, &kinds)).expect("an overload");
        let Implementation::Scalar(function) = call.function.implementation.clone() else { unreachable!() };
        let mut kernel = function.instantiate(&CallSite::new(call, Vec::new(), Arc::default())).expect("a kernel");
        let mut apply = |arguments: &[Vector]| {
            let (rows, errors) = (&Selection::all(BATCH_ROWS), &mut RowErrors::default());
            kernel.apply(Call { arguments, lambdas: &mut [], rows, errors }).expect("no failure")
        };
        let answer = bridged.first()?;
        assert!(*apply(&inputs[0]).to_arrow_as(answer.data_type()).expect("the same type") == *answer, "{sql}");
        // What DataFusion spends on calling any function of these arguments.
        let types = columns.iter().map(|column| table.batches[0][column].data_type().clone()).collect::<Vec<_>>();
        let first = Arc::new(|arguments: &[ColumnarValue]| Ok(arguments[0].clone()));
        table.context.register_udf(create_udf("empty", types.clone(), types[0].clone(), Volatility::Immutable, first));
        let empty = table.plan(&format!("empty({})", columns.join(", "))).await?;
        let [bare, through, floor] = nanos_per_row([
            &mut || inputs.iter().for_each(|input| drop(black_box(apply(input)))),
            &mut || bridged.run(),
            &mut || empty.run(),
        ]);
        println!("{sql:<32} {bare:>10.3} {through:>10.3} {:>10.3} {floor:>10.3}", through - bare);
    }
    Ok(())
}

/// Our functions in DataFusion's usual layouts, so decimals are converted both ways.
pub async fn built_ins() -> Result<()> {
    let table = Table::new(Layout::default())?;
    println!("\n{:<40} {:<32} {:>8} {:>8} {:>7}", "ns per row: ours", "built-in", "ours", "theirs", "ratio");
    let pairs = [
        ("v_year(d)", "date_part('year', d)"),
        ("v_month(d)", "date_part('month', d)"),
        ("v_day_of_year(d)", "date_part('doy', d)"),
        ("v_hour(ts)", "date_part('hour', ts)"),
        ("v_date_trunc('month', ts)", "date_trunc('month', ts)"),
        ("v_date_add('month', 1, d)", "d + INTERVAL '1' MONTH"),
        ("v_plus(price, fee)", "price + fee"),
        ("v_plus(price, tip)", "price + tip"),
        ("v_plus(short, short)", "short + short"),
        ("v_plus(price, rate)", "price + rate"),
        ("v_multiply(price, rate)", "price * rate"),
        ("v_round(price, 1)", "round(price, 1)"),
        ("v_plus(big, price)", "big + price"),
        ("v_multiply(big, rate)", "big * rate"),
        ("v_plus(a, b)", "checked a + b"),
        ("v_plus(a, sparse)", "checked a + sparse"),
        ("v_multiply(a, b)", "checked a * b"),
        ("v_divide(a, 7)", "a / 7"),
        ("v_plus(a, b)", "a + b"),
    ];
    for (our_sql, their_sql) in pairs {
        let (ours, mut theirs) =
            (table.plan(our_sql).await?, table.plan(their_sql.trim_start_matches("checked")).await?);
        if their_sql.starts_with("checked") {
            // DataFusion's SQL wraps around. Its checked form is an option of the physical expression.
            let operator = theirs.expr.downcast_ref::<BinaryExpr>().expect("an operator").clone();
            theirs.expr = Arc::new(operator.with_fail_on_overflow(true));
        }
        let answer = ours.first()?;
        assert!(*cast(&theirs.first()?, answer.data_type())? == *answer, "{our_sql}");
        let [our_time, their_time] = nanos_per_row([&mut || ours.run(), &mut || theirs.run()]);
        println!("{our_sql:<40} {their_sql:<32} {our_time:>8.2} {their_time:>8.2} {:>6.1}x", their_time / our_time);
    }
    Ok(())
}
