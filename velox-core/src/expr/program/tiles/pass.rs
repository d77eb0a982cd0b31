//! Running a tile program over a batch.

#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::lanes::{Mask, blend};
use super::{CellId, Instruction, Test, TileOp, TileProgram, TileState};
use crate::expr::program::code::Code;
use crate::expr::program::machine::Kernels;
use crate::function::Lane;
use crate::function::scalar::lanes::{CHUNK, LaneBuffer, LiveRows};
use crate::function::scalar::read_ahead::ReadAhead;
use crate::types::{Type, TypeKind};
use crate::vector::cpu::CpuTier;
use crate::vector::{Decoded, Flat, Mapping, Parts, Selection};

/// A call that takes longer than this for a tile is not worth running on many dead lanes.
const COSTLY: Duration = Duration::from_nanos(3 * CHUNK as u64);

/// The batches whose first tile is timed.
const TIMED_BATCHES: u32 = 3;

/// What all the tile programs of one thread work in.
#[derive(Default)]
pub(in crate::expr::program) struct TileMemory {
    registers: Vec<Box<LaneBuffer>>,
    scratch: Vec<Box<LaneBuffer>>,
    cells: Vec<Cell>,
    lanes: Vec<Lane>,
    ahead: ReadAhead,
    pub(super) leaves: Vec<Decoded>,
}

// SAFETY: the lanes' addresses are written anew for each tile, and never read outside a batch.
unsafe impl Send for TileMemory {}

/// One instruction's result for one tile. It means nothing outside the rows of its guard.
#[derive(Clone, Copy)]
struct Cell {
    valid: Mask,
    bits: Mask,
    lane: Lane,
    /// Whether every lane, live or not, holds a value of the type.
    is_sound: bool,
    /// Whether the lanes outside `valid` repeat the first lane in it.
    is_lent: bool,
}

impl Cell {
    const NULL: Self = Self {
        valid: Mask([0; CHUNK / 64]),
        bits: Mask::ALL,
        lane: Lane(std::ptr::null()),
        is_sound: false,
        is_lent: false,
    };

    #[inline]
    fn rows_that_are(&self, value: bool) -> Mask {
        self.valid & if value { self.bits } else { !self.bits }
    }
}

/// One program's pass over one batch.
pub(super) struct Pass<'a> {
    pub code: &'a Code,
    pub program: &'a TileProgram,
    pub leaves: &'a [Decoded],
    pub rows: &'a Selection,
    pub kernels: &'a mut Kernels,
    pub memory: &'a mut TileMemory,
    pub state: &'a mut TileState,
}

#[derive(Clone, Copy)]
struct Tile {
    start: usize,
    len: usize,
    /// The first `len` rows.
    all: Mask,
    /// Where the last instruction writes its numbers.
    result: *mut u8,
    is_timed: bool,
}

impl Pass<'_> {
    pub fn batch(&mut self, ty: &Type) -> Option<Flat> {
        let (len, instructions) = (self.rows.len(), &self.program.instructions);
        for Instruction { op, kind, .. } in instructions {
            if let TileOp::Leaf(leaf) = op {
                let values = &self.leaves[*leaf];
                assert!(
                    values.len == len && values.base.kind() == *kind,
                    "a kernel returned another shape than it was bound to"
                );
            }
        }
        let memory = &mut *self.memory;
        memory.registers.resize_with(memory.registers.len().max(self.program.register_count), LaneBuffer::new);
        memory.cells.resize(memory.cells.len().max(instructions.len()), Cell::NULL);
        let calls = instructions.iter().filter(|instruction| matches!(instruction.op, TileOp::Call { .. })).count();
        memory.ahead.follow(self.leaves, 2 * calls);

        let is_boolean = ty.kind() == TypeKind::Boolean;
        let width = ty.kind().width();
        let size = if is_boolean { len.div_ceil(64) * 8 } else { len * width };
        let mut values = self.state.spare.take(size);
        let mut validity = Vec::new();

        let is_timed = len >= CHUNK && self.state.timed_batches < TIMED_BATCHES;
        self.state.timed_batches += u32::from(is_timed);
        for start in (0..len).step_by(CHUNK) {
            let result = values.as_mut_ptr().wrapping_add(start * width);
            let rows = CHUNK.min(len - start);
            let tile = Tile { start, len: rows, all: Mask::first(rows), result, is_timed: is_timed && start == 0 };
            self.memory.ahead.start_chunk(start);
            CpuTier::best().run(
                self,
                #[inline(always)]
                |pass| pass.tile(tile),
            )?;
            let cells = &self.memory.cells;
            let (result, words) = (&cells[instructions.len() - 1], tile.len.div_ceil(64));
            if is_boolean {
                values.extend_from_slice(&result.bits.0.map(u64::to_le)[..words]);
            }
            let valid = result.valid & cells[super::ROWS].bits;
            if !validity.is_empty() || !valid.covers(tile.all) {
                validity.reserve_exact(len.div_ceil(64) - validity.len());
                validity.resize(start / 64, u64::MAX);
                validity.extend_from_slice(&valid.0.map(u64::to_le)[..words]);
            }
        }
        // SAFETY: every tile has written its part.
        unsafe { values.set_len(size) };
        let values = self.state.spare.share(values);
        let nulls = (!validity.is_empty()).then(|| NullBuffer::new(BooleanBuffer::new(validity.into(), 0, len)));
        // SAFETY: the buffer is aligned, and each valid row holds a leaf's or a kernel's value.
        Some(unsafe { Flat::from_parts(Parts::leaf(ty.clone(), len, values, nulls)) })
    }

    #[inline(always)]
    fn tile(&mut self, tile: Tile) -> Option<()> {
        let Tile { start, len, .. } = tile;
        let instructions = &self.program.instructions;
        for (id, instruction) in instructions.iter().enumerate() {
            let (earlier, [cell, ..]) = self.memory.cells.split_at_mut(id) else {
                unreachable!("each instruction has a cell")
            };
            match instruction.op {
                TileOp::Rows => cell.bits = Mask::read_or(self.rows.mask(), start, len, tile.all),
                TileOp::Leaf(leaf) => {
                    let values = &self.leaves[leaf];
                    cell.valid = Mask::read_or(values.nulls.as_ref().map(NullBuffer::inner), start, len, Mask::ALL);
                    (cell.is_sound, cell.is_lent) = (values.nulls.is_none(), false);
                    let register = &mut self.memory.registers[instruction.register];
                    match values.mapping {
                        Mapping::Constant if start > 0 => {}
                        Mapping::Identity if instruction.kind == TypeKind::Boolean => {
                            cell.bits = Mask::read(&values.base.bits(), start, len)
                        }
                        _ => {
                            cell.lane = register.fill(values, start, len, None, CpuTier::best());
                            if instruction.kind == TypeKind::Boolean {
                                cell.bits = Mask::pack(&register.slots()[..len]);
                            }
                        }
                    }
                }
                TileOp::Narrow { guard, value, test } => {
                    let value = &earlier[value];
                    cell.bits = earlier[guard].bits
                        & match test {
                            Test::True => value.rows_that_are(true),
                            Test::NotTrue => !value.rows_that_are(true),
                            Test::NotFalse => !value.rows_that_are(false),
                            Test::Null => !value.valid,
                            Test::NotNull => value.valid,
                        };
                }
                TileOp::Connective { decider, operands: [a, b] } => {
                    let (a, b) = (&earlier[a], &earlier[b]);
                    let decided = a.rows_that_are(decider) | b.rows_that_are(decider);
                    (cell.valid, cell.bits) = (decided | a.valid & b.valid, if decider { decided } else { !decided });
                }
                TileOp::IsNull(value) => (cell.valid, cell.bits) = (Mask::ALL, !earlier[value].valid),
                TileOp::Blend { mask, then, otherwise } => {
                    let (mask, then, otherwise) = (&earlier[mask].bits, &earlier[then], &earlier[otherwise]);
                    cell.valid = mask.choose(then.valid, otherwise.valid);
                    (cell.is_sound, cell.is_lent) = (then.is_sound && otherwise.is_sound, false);
                    if instruction.kind == TypeKind::Boolean {
                        cell.bits = mask.choose(then.bits, otherwise.bits);
                    } else {
                        let is_last = id + 1 == instructions.len();
                        let out = if is_last {
                            tile.result
                        } else {
                            self.memory.registers[instruction.register].slots::<u64>().as_mut_ptr().cast()
                        };
                        // SAFETY: both sides have this kind and are still held, so `out` is neither.
                        unsafe { blend(mask, [then.lane, otherwise.lane], out, instruction.kind.width(), len) };
                        cell.lane = Lane(out);
                    }
                }
                TileOp::Call { .. } => self.call(id, tile)?,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn call(&mut self, id: CellId, tile: Tile) -> Option<()> {
        let instructions = &self.program.instructions;
        let Instruction { op: TileOp::Call { site, args, guard, is_total }, kind, register, .. } = &instructions[id]
        else {
            return None;
        };
        let TileMemory { registers, scratch, cells, lanes, ahead, .. } = &mut *self.memory;
        let (len, is_boolean, state) = (tile.len, *kind == TypeKind::Boolean, &mut self.state.calls[id]);
        scratch.resize_with(scratch.len().max(args.len() + 1), LaneBuffer::new);
        let out: *mut u8 = match id + 1 == instructions.len() {
            _ if is_boolean => scratch[args.len()].slots::<u64>().as_mut_ptr().cast(),
            true => tile.result,
            false => registers[*register].slots::<u64>().as_mut_ptr().cast(),
        };
        let live = args.iter().flatten().fold(cells[*guard].bits, |live, arg| live & cells[*arg].valid);
        if live.is_none() {
            // SAFETY: `out` has room for the tile.
            unsafe { out.write_bytes(0, len * kind.width()) };
            cells[id] = Cell { lane: Lane(out), ..Cell::NULL };
            return Some(());
        }
        let is_full = live.covers(tile.all);
        if !is_full && !tile.is_timed && state.fastest.is_some_and(|time| time > COSTLY) && live.count() * 4 < len * 3 {
            return None;
        }
        let may_speculate =
            || *is_total && args.iter().flatten().all(|arg| instructions[*arg].is_plain || cells[*arg].is_sound);
        let mut borrows = !is_full && (state.must_borrow || !may_speculate());
        let kernel = self.kernels.get(self.code, *site).ok()?.dense()?;
        loop {
            lanes.clear();
            for (arg, scratch) in args.iter().zip(scratch.iter_mut()) {
                lanes.push(match arg.map(|arg| (&cells[arg], instructions[arg].kind)) {
                    None => Lane(std::ptr::null()),
                    Some((cell, TypeKind::Boolean)) => {
                        cell.bits.unpack_lending(live, &mut scratch.slots()[..len]);
                        scratch.lane()
                    }
                    Some((cell, _)) if !borrows || cell.is_lent && live.covers(cell.valid) => cell.lane,
                    // SAFETY: the cell has `len` values of its kind, and not in a scratch buffer.
                    Some((cell, kind)) => unsafe {
                        scratch.borrow(cell.lane, kind.width(), &LiveRows::from_words(live.0, len), CpuTier::best())
                    },
                });
            }
            ahead.step();
            let started = tile.is_timed.then(Instant::now);
            // SAFETY: each lane has `len` values of its argument's kind, or is a constant of the
            // site. `out` was free while the arguments' registers were held.
            let is_complete = unsafe { kernel.run(lanes, out, len) };
            if let Some(time) = started.map(|started| started.elapsed()) {
                state.fastest = Some(state.fastest.map_or(time, |fastest| fastest.min(time)));
            }
            ahead.step();
            if is_complete {
                break;
            }
            if is_full || borrows {
                return None;
            }
            // The failure may have been in a dead lane.
            (borrows, state.must_borrow) = (true, true);
        }
        state.has_borrowed |= borrows;
        let cell = &mut cells[id];
        (cell.valid, cell.lane, cell.is_sound, cell.is_lent) = (live, Lane(out), true, borrows);
        if is_boolean {
            cell.bits = Mask::pack(&scratch[args.len()].slots()[..len]);
        }
        Some(())
    }
}
