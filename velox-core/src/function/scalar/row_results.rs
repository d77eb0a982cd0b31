//! Where the loop by rows puts its results: one for each live row, in order.

#![allow(unsafe_code)]

use std::fmt::Display;
use std::ops::Range;

use arrow_buffer::MutableBuffer;

use super::loops::Work;
use super::{RowLoops, Task, fail_invalid_maps};
use crate::function::argument::Rows;
use crate::function::mapping::{Cause, LaneKind, LaneValue, Reject};
use crate::types::{DecimalSpec, Type, TypeKind};
use crate::vector::{Builder, Flat, Parts, Spare, StringBuilder, bits};

/// The positions that failed, and why.
type Failures = Vec<(u32, String)>;

/// What one batch leaves for the next.
#[derive(Default)]
pub(super) struct Leftovers {
    spare: Spare,
    /// What its strings took, so that the next heap need not grow.
    heap_bytes_per_row: usize,
}

/// One huge string says little about the next batch.
const MAX_RESERVED_PER_ROW: usize = 1024;

pub(super) enum RowResults {
    Stored(Stored),
    Appended(Appended),
}

impl RowResults {
    /// Room for `count` results of a function that stores them as `lane` says. Strings that lie in `inputs` are not copied.
    pub fn new(
        ty: &Type,
        lane: LaneKind,
        count: usize,
        inputs: &[&Flat],
        is_quiet: bool,
        leftovers: &mut Leftovers,
    ) -> Self {
        let (cause, failures) = (Cause::new(is_quiet), Vec::new());
        if lane == LaneKind::None {
            let mut values = Builder::for_results(ty, count, inputs);
            values.reserve_heap(leftovers.heap_bytes_per_row * count);
            return Self::Appended(Appended { values, cause, failures });
        }
        assert_eq!(lane == LaneKind::Slice, ty.kind().is_string(), "{ty} is not stored as the result's Rust type is");
        Self::Stored(Stored {
            ty: ty.clone(),
            decimal: ty.stored_decimal(),
            position: 0,
            values: leftovers.spare.take(count * ty.kind().width()),
            statuses: vec![LaneValue::of(0).status; count],
            strings: (lane == LaneKind::Slice).then(|| StringBuilder::for_results(inputs)),
            cause,
            failures,
        })
    }

    /// Computes the next rows.
    pub fn compute(&mut self, loops: RowLoops, rows: Rows<'_>) {
        loops(Task(match self {
            Self::Stored(results) => Work::Store(rows, results),
            Self::Appended(results) => Work::Append(rows, results),
        }));
    }

    /// Fails the next row.
    pub fn fail_next(&mut self, cause: &str) {
        match self {
            Self::Stored(results) => results.fail_next(cause),
            Self::Appended(results) => {
                results.cause.set(&cause);
                results.fail(results.values.len());
            }
        }
    }

    /// The position that is being computed, or is next.
    pub fn position(&self) -> usize {
        match self {
            Self::Stored(results) => results.position,
            Self::Appended(results) => results.values.len(),
        }
    }

    /// The results. `fail` gets the positions that failed, which are NULL.
    pub fn finish(self, leftovers: &mut Leftovers, fail: &mut dyn FnMut(usize, String)) -> Flat {
        let (values, failures) = match self {
            Self::Stored(results) => results.finish(&mut leftovers.spare),
            Self::Appended(Appended { values, failures, .. }) => {
                leftovers.heap_bytes_per_row = values.heap_len().div_ceil(values.len()).min(MAX_RESERVED_PER_ROW);
                (values.finish(), failures)
            }
        };
        failures.into_iter().for_each(|(position, cause)| fail(position as usize, cause));
        fail_invalid_maps(values, fail)
    }
}

/// Numbers, booleans or borrowed strings, which a loop stores straight into their slots.
pub(super) struct Stored {
    ty: Type,
    pub decimal: DecimalSpec,
    /// The slots before it are written.
    pub position: usize,
    /// It has room for a slot for each status, and no length until the end.
    values: MutableBuffer,
    statuses: Vec<u8>,
    strings: Option<StringBuilder>,
    cause: Cause,
    failures: Failures,
}

impl Stored {
    /// The first slot and the first status, for a loop that writes `width` bytes at each of `positions`.
    pub fn open(&mut self, positions: &Range<usize>, width: usize) -> (*mut u8, *mut u8) {
        assert!(positions.start == self.position && positions.end <= self.statuses.len());
        assert_eq!(width, self.ty.kind().width());
        (self.values.as_mut_ptr(), self.statuses.as_mut_ptr())
    }

    /// # Safety
    /// The positions are those that were opened, and each was stored. The slices among them are still alive.
    pub unsafe fn close(&mut self, positions: &Range<usize>) {
        self.position = positions.end;
        if let Some(strings) = &mut self.strings {
            // SAFETY: as the caller promised; a string's slot is 16 bytes.
            unsafe {
                let first = self.values.as_mut_ptr().cast::<[u64; 2]>().add(positions.start);
                strings.slices_to_views(std::slice::from_raw_parts_mut(first, positions.len()));
            }
        }
    }

    /// Records why the present position fails.
    #[cold]
    pub fn note_failure(&mut self, cause: &dyn Display) {
        self.cause.set(cause);
        self.failures.push((self.position as u32, self.cause.take().unwrap_or_default()));
    }

    fn fail_next(&mut self, cause: &str) {
        self.note_failure(&cause);
        self.statuses[self.position] = LaneValue::FAILED.status;
        // SAFETY: the position has a status, and so a slot.
        unsafe { LaneValue::FAILED.store(self.values.as_mut_ptr(), self.position, self.ty.kind().width()) };
        self.position += 1;
    }

    fn finish(self, spare: &mut Spare) -> (Flat, Failures) {
        let Self { ty, position: len, mut values, statuses, strings, failures, .. } = self;
        assert_eq!(len, statuses.len());
        // SAFETY: every slot was written.
        unsafe { values.set_len(len * ty.kind().width()) };
        let strings = strings.map(|strings| strings.finish(values.typed_data_mut()));
        let values = spare.share(values);
        let values = if ty.kind() == TypeKind::Boolean { bits::packed(&values).into_inner() } else { values };
        let has_nulls = memchr::memchr2(LaneValue::NULL.status, LaneValue::FAILED.status, &statuses).is_some();
        let nulls = has_nulls.then(|| bits::packed(&statuses).into());
        // SAFETY: there is a value of the type's kind for each row, and the views are of these buffers.
        (unsafe { Flat::from_parts(Parts { strings, ..Parts::leaf(ty, len, values, nulls) }) }, failures)
    }
}

/// Values that a loop appends to a builder.
pub(super) struct Appended {
    pub values: Builder,
    pub cause: Cause,
    failures: Failures,
}

impl Appended {
    #[cold]
    pub fn reject(&mut self, reject: Reject) {
        match reject {
            Reject::Null => self.values.push_null(),
            Reject::Invalid(cause) => self.cause.set(&cause),
        }
    }

    /// Makes `position` NULL, and records the cause that is set.
    #[cold]
    pub fn fail(&mut self, position: usize) {
        self.failures.push((position as u32, self.cause.take().unwrap_or_default()));
        self.values.truncate(position);
        self.values.push_null();
    }
}
