//! Contiguous arguments for the SIMD pass, from any encoding and with no dead rows.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use arrow_buffer::BooleanBuffer;

use crate::types::TypeKind;
use crate::vector::cpu::CpuTier;
use crate::vector::{Decoded, Flat, Mapping, Native, bits, decimals};

/// The rows of one SIMD pass. A few lanes of this size fit in the first-level cache.
pub const CHUNK: usize = 512;

/// The address of one argument's values for a chunk. A boolean is a byte.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Lane(pub *const u8);

/// Room for one chunk of values of up to 8 bytes, or half a chunk of long decimals.
#[repr(C, align(64))]
pub struct LaneBuffer([u64; CHUNK]);

/// Which rows of a chunk are live.
pub struct LiveRows {
    words: [u64; CHUNK / 64],
    len: usize,
}

impl LiveRows {
    /// The `len` rows of `mask` from `start` on.
    #[inline]
    pub fn new(mask: &BooleanBuffer, start: usize, len: usize) -> Self {
        assert!(len <= CHUNK);
        Self::from_words(bits::read(mask, start, len), len)
    }

    /// The first `len` rows of `words`, whose other bits are 0.
    #[inline]
    pub(crate) fn from_words(words: [u64; CHUNK / 64], len: usize) -> Self {
        Self { words, len }
    }

    /// Whether no row is live.
    #[inline]
    pub fn is_none(&self) -> bool {
        self.lender().is_none()
    }

    /// Whether it is a whole chunk of live rows.
    #[inline]
    fn is_full(&self) -> bool {
        self.words.iter().all(|word| *word == u64::MAX)
    }

    /// The first live row, whose arguments the dead rows borrow.
    #[inline]
    fn lender(&self) -> Option<usize> {
        let (index, word) = self.words.iter().enumerate().find(|(_, word)| **word != 0)?;
        Some(index * 64 + word.trailing_zeros() as usize)
    }
}

macro_rules! by_width {
    ($width:expr, $T:ident => $body:expr) => {
        match $width {
            1 => {
                type $T = u8;
                $body
            }
            2 => {
                type $T = u16;
                $body
            }
            4 => {
                type $T = u32;
                $body
            }
            8 => {
                type $T = u64;
                $body
            }
            16 => {
                type $T = u128;
                $body
            }
            width => panic!("no lane holds values of {width} bytes"),
        }
    };
}

impl LaneBuffer {
    /// A buffer of zeros.
    pub fn new() -> Box<Self> {
        Box::new(Self([0; CHUNK]))
    }

    /// The buffer as an argument.
    #[inline]
    pub fn lane(&self) -> Lane {
        Lane(self.0.as_ptr().cast())
    }

    /// The buffer as values of `T`.
    #[inline]
    pub fn slots<T: Native>(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[..CHUNK.min(size_of::<Self>() / size_of::<T>())]
    }

    /// Fills the first `len` slots with the first row of `value`.
    pub fn splat(&mut self, value: &Flat, len: usize) -> Lane {
        match value.kind() {
            TypeKind::Boolean => self.slots::<u8>()[..len].fill(value.bit(0).into()),
            kind => {
                by_width!(kind.width(), T => self.slots::<T>()[..len].fill(value.values::<T>()[0]))
            }
        }
        self.lane()
    }

    /// The `len` rows of `argument` from `start` on: where they lie if that will do, or else copied
    /// here. With `live`, each dead row gets the value of the first live row.
    #[inline]
    pub fn fill(
        &mut self,
        argument: &Decoded,
        start: usize,
        len: usize,
        live: Option<&LiveRows>,
        cpu: CpuTier,
    ) -> Lane {
        let (base, width) = (&argument.base, argument.base.kind().width());
        let is_boolean = base.kind() == TypeKind::Boolean;
        let live = live.filter(|live| !live.is_full());
        match &argument.mapping {
            Mapping::Constant => return self.splat(base, len),
            Mapping::Identity if is_boolean => bits::unpack(&base.bits(), start, &mut self.slots()[..len]),
            Mapping::Identity => {
                let lane = Lane(base.parts().values[start * width..(start + len) * width].as_ptr());
                // SAFETY: the slice above has `len` values, and a vector's buffer is aligned.
                return live.map_or(lane, |live| unsafe { self.borrow(lane, width, live, cpu) });
            }
            Mapping::Indices(indices) => self.gather(base, &indices[start..start + len]),
        }
        if let Some(live) = live {
            by_width!(width, T => lend_in_place(&mut self.slots::<T>()[..len], live));
        }
        self.lane()
    }

    /// Copies `lane` here, giving each dead row the value of the first live row.
    ///
    /// # Safety
    /// `lane` has an aligned value of `width` bytes for each row of `live`, and is not this buffer.
    pub unsafe fn borrow(&mut self, lane: Lane, width: usize, live: &LiveRows, cpu: CpuTier) -> Lane {
        by_width!(width, T => {
            // SAFETY: as the caller promised.
            let values = unsafe { std::slice::from_raw_parts(lane.0.cast::<T>(), live.len) };
            blend(values, &mut self.slots()[..live.len], live, cpu);
        });
        self.lane()
    }

    /// Copies `len` short decimals here as long ones.
    ///
    /// # Safety
    /// `lane` has that many aligned values of 8 bytes, and is not this buffer.
    pub(super) unsafe fn widen(&mut self, lane: Lane, len: usize, cpu: CpuTier) -> Lane {
        // SAFETY: as the caller promised.
        let values = unsafe { std::slice::from_raw_parts(lane.0.cast::<i64>(), len) };
        decimals::widen(values, &mut self.slots()[..len], cpu);
        self.lane()
    }

    /// Writes 1 for each of the `len` rows of `argument` from `start` on that is not NULL, else 0.
    pub(super) fn fill_validity(
        &mut self,
        argument: &Decoded,
        start: usize,
        len: usize,
        live: Option<&LiveRows>,
    ) -> Lane {
        let valid = &mut self.slots::<u8>()[..len];
        match &argument.nulls {
            None => valid.fill(1),
            Some(nulls) => bits::unpack(nulls.inner(), start, valid),
        }
        if let Some(live) = live.filter(|live| !live.is_full()) {
            lend_in_place(valid, live);
        }
        self.lane()
    }

    fn gather(&mut self, base: &Flat, indices: &[u32]) {
        fn gather<T>(out: &mut [T], indices: &[u32], value: impl Fn(usize) -> T) {
            out.iter_mut().zip(indices).for_each(|(slot, index)| *slot = value(*index as usize));
        }
        match base.kind() {
            TypeKind::Boolean => gather(self.slots::<u8>(), indices, |row| base.bit(row).into()),
            kind => by_width!(kind.width(), T => {
                let values = base.values::<T>();
                gather(self.slots(), indices, |row| values[row]);
            }),
        }
    }
}

fn blend<T: Native>(values: &[T], out: &mut [T], live: &LiveRows, cpu: CpuTier) {
    let lent = values[live.lender().unwrap_or(0)];
    cpu.run(
        out,
        #[inline(always)]
        |out| {
            let ((out, out_rest), (values, rest)) = (out.as_chunks_mut::<64>(), values.as_chunks::<64>());
            for ((out, values), word) in out.iter_mut().zip(values).zip(live.words) {
                lend(out, values, word, lent);
            }
            lend(out_rest, rest, live.words[values.len() % live.words.len()], lent);
        },
    );
}

#[inline(always)]
fn lend<T: Copy>(out: &mut [T], values: &[T], live: u64, lent: T) {
    for (bit, (slot, value)) in out.iter_mut().zip(values).enumerate() {
        *slot = select_unpredictable(live & 1 << bit != 0, *value, lent);
    }
}

fn lend_in_place<T: Copy>(values: &mut [T], live: &LiveRows) {
    let lent = values[live.lender().unwrap_or(0)];
    for (row, value) in values.iter_mut().enumerate() {
        *value = select_unpredictable(live.words[row / 64] >> (row % 64) & 1 == 1, *value, lent);
    }
}
