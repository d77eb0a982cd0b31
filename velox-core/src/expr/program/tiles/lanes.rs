//! Bits and blends for one tile.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::{BitAnd, BitOr, Not};

use arrow_buffer::BooleanBuffer;

use crate::function::Lane;
use crate::function::scalar::lanes::CHUNK;
use crate::vector::bits;
use crate::vector::cpu::CpuTier;

const WORDS: usize = CHUNK / 64;

/// One bit for each row of a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Mask(pub [u64; WORDS]);

impl Mask {
    pub const ALL: Self = Self([u64::MAX; WORDS]);

    /// The first `len` rows.
    #[inline(always)]
    pub fn first(len: usize) -> Self {
        if len == CHUNK {
            return Self::ALL;
        }
        Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(len.saturating_sub(word * 64) as u32)))
    }

    /// The `len` bits from `start` on.
    #[inline(always)]
    pub fn read(source: &BooleanBuffer, start: usize, len: usize) -> Self {
        Self(bits::read(source, start, len))
    }

    /// As [`Self::read`], if there is a source. `map_or` would stay out of line, without the tile's instructions.
    #[inline(always)]
    pub fn read_or(source: Option<&BooleanBuffer>, start: usize, len: usize, otherwise: Self) -> Self {
        let Some(source) = source else { return otherwise };
        Self::read(source, start, len)
    }

    /// From bytes that are 0 or 1.
    #[inline(always)]
    pub fn pack(bytes: &[u8]) -> Self {
        let mut mask = Self::default();
        bits::pack(bytes, &mut mask.0);
        mask
    }

    /// To bytes that are 0 or 1, giving the rows outside `live` the bit of the first row in it.
    pub fn unpack_lending(self, live: Mask, bytes: &mut [u8]) {
        let lends_one = (self.0.iter().zip(live.0))
            .find(|(_, live)| *live != 0)
            .is_some_and(|(word, live)| word >> live.trailing_zeros() & 1 == 1);
        let lent = if lends_one { self | !live } else { self & live };
        bits::unpack_words(lent.0.into_iter(), bytes);
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Whether it has every row that `other` has.
    #[inline(always)]
    pub fn covers(self, other: Mask) -> bool {
        (other & !self).is_none()
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// `then` where this is set, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn choose(self, then: Mask, otherwise: Mask) -> Mask {
        self & then | !self & otherwise
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// Writes `len` values: from the first of `sides` where `mask` is set, and else from the second.
///
/// # Safety
/// Both sides have `len` aligned values of `width` bytes. `out` has room for as many, and overlaps neither.
pub(super) unsafe fn blend(mask: &Mask, sides: [Lane; 2], out: *mut u8, width: usize, len: usize) {
    // SAFETY: as the caller promised.
    unsafe {
        match width {
            1 => blend_as::<u8>(mask, sides, out, len),
            2 => blend_as::<u16>(mask, sides, out, len),
            4 => blend_as::<u32>(mask, sides, out, len),
            _ => blend_as::<u64>(mask, sides, out, len),
        }
    }
}

/// # Safety
/// As for [`blend`], with the width of `T`.
unsafe fn blend_as<T: Copy>(mask: &Mask, sides: [Lane; 2], out: *mut u8, len: usize) {
    // SAFETY: as the caller promised.
    let ([then, otherwise], out) = unsafe {
        (
            sides.map(|side| std::slice::from_raw_parts(side.0.cast::<T>(), len)),
            std::slice::from_raw_parts_mut(out.cast::<MaybeUninit<T>>(), len),
        )
    };
    CpuTier::best().run(
        out,
        #[inline(always)]
        |out| {
            for (((out, then), otherwise), word) in
                out.chunks_mut(64).zip(then.chunks(64)).zip(otherwise.chunks(64)).zip(mask.0)
            {
                for (bit, ((slot, then), otherwise)) in out.iter_mut().zip(then).zip(otherwise).enumerate() {
                    slot.write(select_unpredictable(word >> bit & 1 == 1, *then, *otherwise));
                }
            }
        },
    );
}
