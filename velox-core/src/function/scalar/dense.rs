//! The SIMD pass over a batch: everything around the generic loop.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};

use super::lanes::{CHUNK, LaneBuffer, LiveRows};
use super::loops::{LanePass, Work};
use super::read_ahead::ReadAhead;
use super::{Lane, LoopKind, RowLoops, Task};
use crate::function::argument::{Arguments, Declaration, Feed, Input, Role};
use crate::function::mapping::LaneValue;
use crate::function::{CallSite, TypePattern};
use crate::types::{DecimalSpec, TypeKind};
use crate::vector::cpu::CpuTier;
use crate::vector::{Decoded, Flat, Mapping, Parts, Selection, Spare, bits};

/// The rows of one pass over arguments that are read where they lie, and so need no lane buffers.
const LONG_CHUNK: usize = 8 * CHUNK;

/// A parameter that is read from a lane.
struct LaneSlot {
    parameter: usize,
    argument: usize,
    values: Option<Box<LaneBuffer>>,
    /// Present if the parameter takes NULL.
    validity: Option<Box<LaneBuffer>>,
    /// Present if the loop takes these short decimals as long ones.
    widened: Option<Box<LaneBuffer>>,
}

/// The loop and what it needs for one chunk.
struct ChunkLoop {
    loops: RowLoops,
    cpu: CpuTier,
    /// Whether it is the loop for long decimals.
    is_long: bool,
    decimal: DecimalSpec,
    width: usize,
    /// Whether the loop writes `statuses`.
    has_statuses: bool,
    statuses: Vec<u8>,
}

pub(super) struct DensePass {
    chunk: ChunkLoop,
    lanes: Vec<LaneSlot>,
    /// Whether dead rows may be computed as they are: the function is total, and any bits are a valid argument.
    speculates: bool,
    chained: Option<Chained>,
    spare: Spare,
    ahead: ReadAhead,
}

/// Inputs that stay valid between calls, for a caller that supplies the lanes.
struct Chained {
    /// They point into `_bases`, `_constants`, and the state and prepared constants of the feed,
    /// which is never replaced. All of those live as long as the kernel.
    inputs: Vec<Input<'static>>,
    /// The parameters that are not constants, and their arguments.
    varying: Vec<(usize, usize)>,
    _bases: Vec<Flat>,
    _constants: Vec<Box<LaneBuffer>>,
}

// SAFETY: the pointers lead to data that the same kernel owns or shares, all of it `Send`.
unsafe impl Send for Chained {}

/// The result of the pass. Failed rows are NULL.
pub(super) struct DenseResult {
    pub values: Flat,
    pub failed: Vec<u32>,
    pub took: LoopKind,
}

impl ChunkLoop {
    /// # Safety
    /// The inputs' lanes have `len` values, and `out` has aligned room for as many results.
    #[inline]
    unsafe fn run(&mut self, inputs: &[Input<'_>], out: *mut u8, len: usize) {
        // SAFETY: as the caller promised.
        let out = unsafe { std::slice::from_raw_parts_mut(out.cast::<MaybeUninit<u8>>(), len * self.width) };
        let pass = LanePass { inputs, out, statuses: &mut self.statuses, len, decimal: self.decimal };
        (self.loops)(Task(if self.is_long { Work::LongLanes(pass) } else { Work::Lanes(pass, self.cpu) }));
    }

    #[inline]
    fn gave_only_values(&self, len: usize) -> bool {
        if !self.has_statuses {
            return true;
        }
        let (blocks, rest) = self.statuses[..len].as_chunks::<64>();
        rest.iter().all(|status| *status == 1)
            && dispatch!(self.cpu.simd(), simd => {
                let mut all = u8x64::splat(simd, 1);
                for block in blocks {
                    all &= u8x64::load_array_ref(simd, block);
                }
                all.simd_eq(1).all_true()
            })
    }
}

impl DensePass {
    /// The pass for a call site, if its function and its physical signature have one.
    pub fn new(site: &CallSite, loops: RowLoops, declaration: &Declaration) -> Option<Self> {
        let function = site.function();
        let is_long = !site.call().physical()?.has_only_short_decimals();
        let width = site.return_type().kind().width();
        let has_loop = if is_long { declaration.has_long_lanes } else { declaration.dense };
        if !has_loop || width != declaration.stored.width(is_long) || function.volatile || site.settings().once_per_row
        {
            return None;
        }
        let with_arguments = declaration.roles.iter().enumerate().filter(|(_, role)| role.takes_argument());
        let lanes = with_arguments.enumerate().filter(|(_, (_, role))| matches!(role, Role::Value));
        let lanes: Vec<_> = lanes
            .map(|(argument, (parameter, _))| {
                let declared = &declaration.signature.parameters[argument];
                let is_short = site.argument_types()[argument].kind() == TypeKind::BigInt;
                let is_widened = is_long && is_short && matches!(declared.pattern, TypePattern::Decimal(..));
                let (validity, widened) = (declared.nullable.then(LaneBuffer::new), is_widened.then(LaneBuffer::new));
                LaneSlot { parameter, argument, values: None, validity, widened }
            })
            .collect();
        let chunk = ChunkLoop {
            loops,
            cpu: site.settings().cpu,
            is_long,
            decimal: site.return_type().stored_decimal(),
            width,
            has_statuses: declaration.can_fail || declaration.can_return_null,
            statuses: vec![1; CHUNK],
        };
        let is_plain = |lane: &LaneSlot| {
            let ty = &site.argument_types()[lane.argument];
            ty.is_integer() || ty.is_float() || ty.kind() == TypeKind::Boolean
        };
        Some(Self {
            chunk,
            speculates: function.total && lanes.iter().all(is_plain),
            lanes,
            chained: None,
            spare: Spare::default(),
            ahead: ReadAhead::default(),
        })
    }

    /// Whether a batch is better served by this pass than by walking its live rows.
    pub fn suits(&self, Arguments { decoded, live }: &Arguments) -> bool {
        let is_lane = |argument| self.lanes.iter().any(|lane| lane.argument == argument);
        let others_are_constant = decoded
            .iter()
            .enumerate()
            .all(|(argument, decoded)| is_lane(argument) || matches!(decoded.mapping, Mapping::Constant));
        // Without wide registers, lending costs more than skipping.
        let is_narrow = self.chunk.is_long || self.chunk.cpu == CpuTier::BASELINE && cfg!(target_arch = "x86_64");
        let least_share = if is_narrow && !self.speculates { 1 } else { 4 };
        others_are_constant && live.count() * least_share >= live.len()
    }

    /// Runs the whole batch. `None` if its state or a prepared argument could not be made.
    pub fn run(&mut self, feed: &mut Feed, arguments: &Arguments) -> Option<DenseResult> {
        let Arguments { decoded, live } = arguments;
        let ty = feed.site().return_type().clone();
        let mut inputs = feed.lane_inputs(decoded.iter().map(|argument| &argument.base))?;
        let (len, cpu, width, is_boolean) =
            (live.len(), self.chunk.cpu, self.chunk.width, ty.kind() == TypeKind::Boolean);
        let mut values = self.spare.take(len * width);
        let mut validity: Option<Vec<u64>> = None;
        let mut failed = Vec::new();
        self.ahead.follow(decoded, 1);
        let step = self.rows_per_step(arguments);
        self.chunk.statuses.resize(step.max(self.chunk.statuses.len()), 1);
        for start in (0..len).step_by(step) {
            let rows = step.min(len - start);
            self.ahead.fetch(start + CHUNK..start + CHUNK + rows);
            let live_rows = live.mask().map(|mask| LiveRows::new(mask, start, rows));
            // SAFETY: the buffer has room for `len` results, and a chunk's offset keeps it aligned.
            let out = unsafe { values.as_mut_ptr().add(start * width) };
            if live_rows.as_ref().is_some_and(LiveRows::is_none) {
                // SAFETY: as above.
                unsafe { out.write_bytes(0, rows * width) };
                continue;
            }
            let lenders = live_rows.as_ref().filter(|_| !self.speculates);
            for LaneSlot { parameter, argument, values, validity, widened } in &mut self.lanes {
                let (argument, source) = (&decoded[*argument], &mut inputs[*parameter].source);
                let is_splatted = matches!(argument.mapping, Mapping::Constant)
                    && source.values != argument.base.parts().values.as_ptr();
                if !is_splatted {
                    let lane = values.get_or_insert_with(LaneBuffer::new).fill(argument, start, rows, lenders, cpu);
                    // SAFETY: the lane was just filled with that many short decimals.
                    source.values = widened.as_mut().map_or(lane, |wide| unsafe { wide.widen(lane, rows, cpu) }).0;
                }
                if let Some(validity) = validity {
                    source.validity = validity.fill_validity(argument, start, rows, lenders).0;
                }
            }
            // SAFETY: each lane was just filled with this chunk's rows.
            unsafe { self.chunk.run(&inputs, out, rows) };
            if !self.chunk.gave_only_values(rows) {
                let validity = validity.get_or_insert_with(|| vec![u64::MAX; len.div_ceil(64)]);
                note_failures(&self.chunk.statuses[..rows], start, live, &mut failed);
                bits::pack(&self.chunk.statuses[..rows], &mut validity[start / 64..]);
            }
        }
        // SAFETY: every chunk was written.
        unsafe { values.set_len(len * width) };
        let values = self.spare.share(values);
        let values = if is_boolean { bits::packed(&values).into_inner() } else { values };
        let validity = validity.map(|words| NullBuffer::new(BooleanBuffer::new(words.into(), 0, len)));
        let nulls = live.and_valid(validity.as_ref()).to_nulls();
        // SAFETY: there is one value of the result's kind for each row.
        let values = unsafe { Flat::from_parts(Parts::leaf(ty, len, values, nulls)) };
        let took = if live.is_all() || self.speculates { LoopKind::Dense } else { LoopKind::Borrowed };
        Some(DenseResult { values, failed, took: took(if self.chunk.is_long { CpuTier::BASELINE } else { cpu }) })
    }

    /// How many rows one call of the loop computes.
    fn rows_per_step(&self, Arguments { decoded, live }: &Arguments) -> usize {
        let lies_ready = |lane: &LaneSlot| {
            let Decoded { mapping, base, .. } = &decoded[lane.argument];
            matches!(mapping, Mapping::Identity) && base.kind() != TypeKind::Boolean && lane.validity.is_none()
        };
        let buffered = if self.chunk.is_long { CHUNK / 2 } else { CHUNK };
        match live.is_all() {
            true if !self.ahead.is_idle() => self.ahead.rows_per_burst().min(buffered),
            true if live.len() > CHUNK && !self.chunk.is_long && self.lanes.iter().all(lies_ready) => LONG_CHUNK,
            _ => buffered,
        }
    }

    #[inline]
    pub fn is_chained(&self) -> bool {
        self.chained.is_some()
    }

    /// Gets ready for [`Self::run_lanes`], if this call site allows that.
    pub fn chain(&mut self, feed: &mut Feed) -> Option<()> {
        let site = feed.site().clone();
        let base = |(argument, ty)| match site.constant_vector(argument) {
            Some(constant) => (constant.ty() == ty && !constant.is_null(0)).then(|| constant.clone()),
            None => self.lanes.iter().any(|lane| lane.argument == argument).then(|| Flat::nulls_of(ty, 0)),
        };
        let bases = site.argument_types().iter().enumerate().map(base).collect::<Option<Vec<_>>>()?;
        (!self.chunk.is_long && self.lanes.iter().all(|lane| lane.validity.is_none())).then_some(())?;
        let mut inputs = feed.lane_inputs(bases.iter())?;
        let (mut varying, mut constants) = (Vec::new(), Vec::new());
        for &LaneSlot { parameter, argument, .. } in &self.lanes {
            if bases[argument].is_empty() {
                varying.push((parameter, argument));
            } else {
                let buffer: &mut Box<LaneBuffer> = constants.push_mut(LaneBuffer::new());
                inputs[parameter].source.values = buffer.splat(&bases[argument], CHUNK).0;
            }
        }
        // SAFETY: see `Chained::inputs`; moving a `Vec` does not move what it holds.
        let inputs = unsafe { std::mem::transmute::<Vec<Input<'_>>, Vec<Input<'static>>>(inputs) };
        self.chained = Some(Chained { inputs, varying, _bases: bases, _constants: constants });
        Some(())
    }

    /// # Safety
    /// As for [`DenseKernel::run`](super::DenseKernel::run).
    #[inline]
    pub unsafe fn run_lanes(&mut self, lanes: &[Lane], out: *mut u8, len: usize) -> bool {
        let Some(Chained { inputs, varying, .. }) = &mut self.chained else {
            return false;
        };
        for &(parameter, argument) in &*varying {
            inputs[parameter].source.values = lanes[argument].0;
        }
        // SAFETY: as the caller promised.
        unsafe { self.chunk.run(inputs, out, len) };
        self.chunk.gave_only_values(len)
    }
}

/// Notes the live rows that failed.
fn note_failures(statuses: &[u8], start: usize, live: &Selection, failed: &mut Vec<u32>) {
    let rows = memchr::memchr_iter(LaneValue::FAILED.status, statuses).map(|offset| start + offset);
    failed.extend(rows.filter(|row| live.contains(*row)).map(|row| row as u32));
}
