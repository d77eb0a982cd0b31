//! Short decimals from Arrow's 128 bits, through a function and back, without leaving the first-level cache.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Decimal128Type;
use arrow_array::{Array, ArrayRef, Decimal128Array};
use arrow_buffer::{MutableBuffer, NullBuffer};
use arrow_schema::DataType;

use crate::expr::Expr;
use crate::function::scalar::lanes::{CHUNK, LaneBuffer, LiveRows};
use crate::function::{CallSite, Lane, ScalarKernel};
use crate::types::Type;
use crate::vector::Spare;
use crate::vector::cpu::{CpuTier, prefetch};
use crate::vector::decimals::{narrow, widen};

/// A shorter way for one stream of a scalar call whose columns and result are all short decimals.
pub struct DecimalPass {
    kernel: Box<dyn ScalarKernel>,
    columns: Vec<Column>,
    argument_count: usize,
    layout: DataType,
    results: Box<LaneBuffer>,
    spare: Spare,
}

struct Column {
    /// Its place among the bound arguments, and among the host's.
    bound: usize,
    given: usize,
    precision: u8,
    layout: DataType,
    narrow: Box<LaneBuffer>,
    /// The same values, with a live row's in place of each dead one.
    lent: Box<LaneBuffer>,
}

/// The precision and the `Decimal128` layout of a short decimal.
fn short(ty: &Type) -> Option<(u8, DataType)> {
    let spec = ty.as_decimal().filter(|spec| spec.is_short())?;
    Some((spec.precision(), DataType::Decimal128(spec.precision(), spec.scale() as i8)))
}

impl DecimalPass {
    /// `converted` are the bound arguments, whose literals are the constants of `site`.
    pub(super) fn new(site: &CallSite, converted: &[Expr]) -> Option<Self> {
        let (_, layout) = short(site.return_type())?;
        let column = |(bound, value): (usize, &Expr)| {
            let (given, (precision, layout)) = (value.as_column()?, short(&site.argument_types()[bound])?);
            Some(Column { bound, given, precision, layout, narrow: LaneBuffer::new(), lent: LaneBuffer::new() })
        };
        let varying = converted.iter().enumerate().filter(|(bound, _)| site.constant_vector(*bound).is_none());
        let columns = varying.map(column).collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())?;
        let (kernel, argument_count) = (super::run::kernel(site).ok()?, converted.len());
        Some(Self { kernel, columns, argument_count, layout, results: LaneBuffer::new(), spare: Spare::default() })
    }

    /// The results as `layout`, from the arrays that an [`ArgumentImporter`](super::ArgumentImporter) takes.
    /// `None` leaves the batch to a [`Scalar`](super::Scalar): it has another layout, or a row that gives no value.
    pub fn run(&mut self, arrays: &[ArrayRef], rows: usize, layout: &DataType) -> Option<ArrayRef> {
        let (mut values, mut nulls) = (Vec::with_capacity(self.columns.len()), None);
        for column in &self.columns {
            let array = arrays.get(column.given)?.as_primitive_opt::<Decimal128Type>()?;
            (array.len() == rows && *array.data_type() == column.layout && *layout == self.layout).then_some(())?;
            nulls = NullBuffer::union(nulls.as_ref(), array.nulls());
            values.push(&array.values()[..]);
        }
        let mut results = self.spare.with_room_for(rows * size_of::<i128>());
        results.truncate(rows * size_of::<i128>());
        // The other way meets the same panic, and reports its row.
        catch_unwind(AssertUnwindSafe(|| self.compute(&values, nulls.as_ref(), &mut results))).ok()??;
        Some(Arc::new(Decimal128Array::new(self.spare.share(results).into(), nulls).with_data_type(layout.clone())))
    }

    fn compute(&mut self, values: &[&[i128]], nulls: Option<&NullBuffer>, all: &mut MutableBuffer) -> Option<()> {
        let kernel = self.kernel.dense()?;
        let mut lanes = vec![Lane(std::ptr::null()); self.argument_count];
        for start in (0..values[0].len()).step_by(CHUNK) {
            let len = CHUNK.min(values[0].len() - start);
            // A new buffer is zeroed a chunk at a time, so that a long one is not written to memory twice.
            all.resize(all.len().max((start + len) * size_of::<i128>()), 0);
            let out = &mut all.typed_data_mut()[start..start + len];
            let live = nulls.map(|nulls| LiveRows::new(nulls.inner(), start, len));
            if live.as_ref().is_some_and(LiveRows::is_none) {
                out.fill(0);
                continue;
            }
            for (column, values) in self.columns.iter_mut().zip(values) {
                narrow(&values[start..start + len], column.precision, &mut column.narrow.slots()[..len])
                    .then_some(())?;
                // The next chunk arrives while this one is computed and written. Four values fill a cache line.
                let next = values[start + len..].iter().take(CHUNK).step_by(4);
                next.for_each(|value| prefetch(std::ptr::from_ref(value).addr()));
                lanes[column.bound] = match &live {
                    // SAFETY: the other buffer was just filled with a value of 8 bytes for each of these rows.
                    Some(live) => unsafe { column.lent.borrow(column.narrow.lane(), 8, live, CpuTier::best()) },
                    None => column.narrow.lane(),
                };
            }
            let results = &mut self.results.slots::<i64>()[..len];
            // SAFETY: each argument that is no constant has a lane of `len` values within its precision, and
            // the result is a short decimal too.
            unsafe { kernel.run(&lanes, results.as_mut_ptr().cast(), len) }.then_some(())?;
            widen(results, out, CpuTier::best());
        }
        Some(())
    }
}
