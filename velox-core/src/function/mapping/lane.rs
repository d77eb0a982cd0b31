//! Results that fill one slot, and so need no builder.

#![allow(unsafe_code)]

/// What a result is in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneKind {
    /// It does not fit one.
    None,
    /// A boolean or a number of this width.
    Bytes(usize),
    /// A decimal of either width.
    AnyDecimal,
    /// The length and the address of borrowed bytes, of which a view is still to be made.
    Slice,
}

impl LaneKind {
    /// The bytes of a slot.
    #[inline(always)]
    pub(crate) const fn width(self, is_long_decimal: bool) -> usize {
        match self {
            Self::None => 0,
            Self::Bytes(width) => width,
            Self::AnyDecimal if !is_long_decimal => 8,
            Self::AnyDecimal | Self::Slice => 16,
        }
    }
}

/// A result for a slot.
#[derive(Clone, Copy)]
pub struct LaneValue {
    low: u64,
    high: u64,
    pub(crate) status: u8,
}

impl LaneValue {
    /// The statuses of NULL and of a value are their validity bits.
    pub(crate) const NULL: Self = Self { low: 0, high: 0, status: 0 };
    pub(crate) const FAILED: Self = Self { low: 0, high: 0, status: 2 };

    #[inline(always)]
    pub(crate) const fn of(bits: u128) -> Self {
        Self { low: bits as u64, high: (bits >> 64) as u64, status: 1 }
    }

    #[inline(always)]
    pub(crate) fn of_slice(bytes: &[u8]) -> Self {
        Self { low: bytes.len() as u64, high: bytes.as_ptr().expose_provenance() as u64, status: 1 }
    }

    /// # Safety
    /// `slots` has an aligned slot of `width` bytes at `index`.
    #[inline(always)]
    pub(crate) unsafe fn store(self, slots: *mut u8, index: usize, width: usize) {
        // SAFETY: as the caller promised.
        unsafe {
            match width {
                1 => slots.add(index).write(self.low as u8),
                2 => slots.cast::<u16>().add(index).write(self.low as u16),
                4 => slots.cast::<u32>().add(index).write(self.low as u32),
                8 => slots.cast::<u64>().add(index).write(self.low),
                _ => slots.cast::<[u64; 2]>().add(index).write([self.low, self.high]),
            }
        }
    }
}
