//! Making views of a block of borrowed strings, in passes that vectorize.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ptr::with_exposed_provenance;

use super::cpu::CpuTier;
use super::strings::INLINE;

/// The strings of one block.
pub(super) const BLOCK: usize = 64;

/// The length and the address of each string of a block, or its views.
type Slots = [[u64; 2]; BLOCK];

/// The addresses of a borrowed buffer, and its number in the result.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: usize,
    pub len: usize,
    pub number: u32,
}

impl Span {
    #[inline(always)]
    fn holds(self, address: u64, len: u64) -> bool {
        let offset = address.wrapping_sub(self.start as u64);
        (offset < self.len as u64) & (offset.wrapping_add(len) <= self.len as u64)
    }
}

/// Where the first bytes of a string are read that is empty, or in neither buffer.
#[inline(always)]
pub(super) fn no_source() -> u64 {
    static ZEROS: [u8; INLINE] = [0; INLINE];
    ZEROS.as_ptr().expose_provenance() as u64
}

/// Gives each string's address if 12 bytes can be read there: in `heap`, or for a short one in `views`.
/// Tells whether that left none out.
pub(super) fn find_sources(slices: &Slots, [heap, views]: [Span; 2], sources: &mut [u64; BLOCK]) -> bool {
    const SHORT: u64 = INLINE as u64;
    CpuTier::best().run(
        sources,
        #[inline(always)]
        |sources| {
            let mut missed = 0;
            for (source, &[len, address]) in sources.iter_mut().zip(slices) {
                let is_near = heap.holds(address, len.max(SHORT)) | (len <= SHORT) & views.holds(address, SHORT);
                *source = select_unpredictable(is_near, address, no_source());
                missed |= select_unpredictable(is_near, 0, len);
            }
            missed == 0
        },
    )
}

/// Turns the slices into views. That of a string with a length but no source means nothing.
///
/// # Safety
/// Each source is an exposed address at which 12 bytes can be read.
pub(super) unsafe fn make_views(slots: &mut Slots, sources: &[u64; BLOCK], heap: Span) {
    // Single loads beat the CPU's gathers, so this pass is left to the baseline instructions.
    let (mut heads, mut tails) = ([0u32; BLOCK], [0u64; BLOCK]);
    for ((head, tail), source) in heads.iter_mut().zip(&mut tails).zip(sources) {
        let source = with_exposed_provenance::<u32>(*source as usize);
        // SAFETY: as the caller promised.
        unsafe { (*head, *tail) = (source.read_unaligned(), source.add(1).cast::<u64>().read_unaligned()) };
    }
    CpuTier::best().run(
        slots,
        #[inline(always)]
        |slots| {
            for ((slot, head), tail) in slots.iter_mut().zip(&heads).zip(&tails) {
                let [len, address] = *slot;
                // The mask of the text in bytes 4 to 12, or 0 to 4, is made of two shifts, as one cannot be by 64.
                let mask = |bytes: u64| !(u64::MAX << (4 * bytes % 64) << (4 * bytes % 64));
                let place = u64::from(heap.number) | address.wrapping_sub(heap.start as u64) << 32;
                let rest = select_unpredictable(len <= INLINE as u64, tail & mask(len.saturating_sub(4)), place);
                *slot = [len | (u64::from(*head) & mask(len.min(4))) << 32, rest];
            }
        },
    );
}
