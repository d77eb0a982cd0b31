//! A function's SIMD loop, straight from DuckDB's vectors into its result, with no copy.
//!
//! It takes batches in which no row fails or gives NULL of its own accord. The others go the long way.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, TimeUnit};
use velox_core::function::scalar::lanes::{CHUNK, LaneBuffer, LiveRows};
use velox_core::function::{ArgumentSource, Implementation, Lane, ScalarKernel};
use velox_core::types::Type;
use velox_core::vector::cpu::{CpuTier, prefetch};

use super::api::{Outcome, VectorHandle};
use super::bind::Bound;
use super::read::may_be_infinite;
use super::types::{Storage, Stored, decimal_width};
use super::view::View;
use super::write::Target;
use crate::foreign::Input;

/// The rows of one pass. The CPU cannot fetch much more ahead at once without the loop waiting for it.
const STEP: usize = CHUNK / 2;
/// How many bytes ahead of the loop memory is fetched.
const AHEAD: usize = 4096;
const CACHE_LINE: usize = 64;

pub struct Dense {
    kernel: Box<dyn ScalarKernel>,
    /// For each bound argument. Constants have none.
    sources: Vec<Option<Source>>,
    result_width: usize,
    cpu: CpuTier,
}

struct Source {
    position: u64,
    data_type: DataType,
    /// The bytes of a value in DuckDB, and in the lane.
    widths: (usize, usize),
    /// For values that are not in order, or are narrower than the lane.
    gathered: Vec<u64>,
    /// Where the values of the present batch are.
    address: usize,
    /// For a chunk that has NULLs.
    spare: Box<LaneBuffer>,
}

impl Dense {
    pub fn new(Bound { resolved, columns }: &Bound) -> Option<Self> {
        let site = resolved.call.site();
        let Implementation::Scalar(code) = &site.function().implementation else { return None };
        let source = |(argument, (source, ty)): (usize, (&ArgumentSource, &Type))| match source {
            _ if site.constant_vector(argument).is_some() => Some(None),
            ArgumentSource::Given(given) if matches!(resolved.inputs[*given], Input::Column(_, None)) => {
                let (position, stored) = columns.iter().find(|(position, _)| *position == *given as u64)?;
                let widths = (lane_width(stored, ty)?, ty.kind().width());
                let data_type = stored.field.data_type().clone();
                let (gathered, spare) = (Vec::new(), LaneBuffer::new());
                Some(Some(Source { position: *position, data_type, widths, gathered, address: 0, spare }))
            }
            _ => None,
        };
        let sources = site.call().sources.iter().zip(site.argument_types()).enumerate().map(source);
        let (sources, result) = (sources.collect::<Option<_>>()?, site.return_type());
        let is_stored_alike = match result {
            Type::Decimal(spec) => decimal_width(spec.precision()) == 8,
            Type::Boolean | Type::Date | Type::Timestamp(_) => true,
            _ => result.is_integer() || result.is_float(),
        };
        let kernel = is_stored_alike.then(|| code.instantiate(site).ok())??;
        Some(Self { kernel, sources, result_width: result.kind().width(), cpu: site.settings().cpu })
    }

    /// Whether it has written the results.
    pub fn run(
        &mut self,
        argument: impl Fn(u64) -> Outcome<VectorHandle>,
        result: VectorHandle,
        rows: usize,
    ) -> Outcome<bool> {
        let Some(kernel) = self.kernel.dense() else { return Ok(false) };
        let mut nulls = None;
        for source in self.sources.iter_mut().flatten() {
            let view = View::new(argument(source.position)?, false, None, rows)?;
            source.find(&view);
            nulls = NullBuffer::union(nulls.as_ref(), view.nulls.as_ref());
        }
        let out = Target::new(result, 0, rows, nulls.as_ref())?.address(self.result_width)?;
        let mut lanes = vec![Lane(std::ptr::null()); self.sources.len()];
        let chunk = |start: usize| {
            let len = STEP.min(rows - start);
            let live = nulls.as_ref().map(|nulls| LiveRows::new(nulls.inner(), start, len));
            if live.as_ref().is_some_and(LiveRows::is_none) {
                return true;
            }
            for (lane, source) in lanes.iter_mut().zip(&mut self.sources) {
                let Some(source) = source else { continue };
                // SAFETY: the source has just found its `rows` values, and `live` is of `len` rows.
                let Some(values) = (unsafe { source.lane(start, len, live.as_ref(), self.cpu) }) else { return false };
                *lane = values;
            }
            // SAFETY: each lane has `len` values of its argument's type, and the result room for as many.
            unsafe { kernel.run(&lanes, out.add(start * self.result_width), len) }
        };
        Ok(catch_unwind(AssertUnwindSafe(|| (0..rows).step_by(STEP).all(chunk))).unwrap_or(false))
    }
}

/// The width of DuckDB's values, if they become values of `ty` by no more than extending their sign.
fn lane_width(stored: &Stored, ty: &Type) -> Option<usize> {
    use DataType::*;
    let given = Type::from_arrow(&stored.field);
    let width = match stored.storage {
        Storage::Boolean => 1,
        Storage::Plain(width) | Storage::Narrow(width) => width,
        _ => return None,
    };
    let fits = match stored.field.data_type() {
        Int8 | Int16 | Int32 | Int64 => given == *ty || *ty == Type::BigInt,
        Decimal64(..) => given.relabels_to(ty),
        Boolean | Float32 | Float64 | Date32 | Timestamp(TimeUnit::Microsecond | TimeUnit::Nanosecond, _) => {
            given == *ty
        }
        _ => false,
    };
    fits.then_some(width)
}

impl Source {
    /// Notes where a batch's values are, in order and aligned.
    fn find(&mut self, view: &View<'_>) {
        let (stored, width) = self.widths;
        let in_place = view.in_order().filter(|start| stored == width && start.addr() % width == 0);
        self.address = in_place.unwrap_or_else(|| self.gather(view)).expose_provenance();
    }

    /// `len` values from `start` on, where rows that are not `live` have those of one that is. `None` if one is infinite.
    ///
    /// # Safety
    /// The batch that was found last has these rows, and `live` is of just them.
    #[inline]
    unsafe fn lane(&mut self, start: usize, len: usize, live: Option<&LiveRows>, cpu: CpuTier) -> Option<Lane> {
        let width = self.widths.1;
        let first = self.address + start * width;
        // A table's next vector follows this one in memory.
        (first + AHEAD..first + AHEAD + len * width).step_by(CACHE_LINE).for_each(prefetch);
        let lane = Lane(std::ptr::with_exposed_provenance(first));
        // SAFETY: as the caller promised.
        unsafe {
            let lane = live.map_or(lane, |live| self.spare.borrow(lane, width, live, cpu));
            (!may_be_infinite(&self.data_type, std::slice::from_raw_parts(lane.0, len * width))).then_some(lane)
        }
    }

    fn gather(&mut self, view: &View<'_>) -> *const u8 {
        fn packed<T: bytemuck::Pod>(view: &View<'_>, out: &mut Vec<u64>) {
            let mut values = Vec::new();
            // SAFETY: the caller has picked the type by the stored width.
            unsafe { view.extend(&mut values, |value: T| value) };
            out.resize(size_of_val(&values[..]).div_ceil(8), 0);
            bytemuck::cast_slice_mut(out)[..values.len()].copy_from_slice(&values);
        }
        let out = &mut self.gathered;
        out.clear();
        // SAFETY: each arm reads integers of the stored width.
        unsafe {
            match self.widths {
                (1, 8) => view.extend(out, |value: i8| value as u64),
                (2, 8) => view.extend(out, |value: i16| value as u64),
                (4, 8) => view.extend(out, |value: i32| value as u64),
                (1, _) => packed::<u8>(view, out),
                (2, _) => packed::<u16>(view, out),
                (4, _) => packed::<u32>(view, out),
                _ => view.extend(out, |value: u64| value),
            }
        }
        out.as_ptr().cast()
    }
}
