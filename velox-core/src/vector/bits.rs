//! Between bitmaps, which vectors store, and bytes and row numbers, which loops prefer.

use arrow_buffer::BooleanBuffer;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask8x64, u8x64};

use super::cpu::CpuTier;

/// Sets a bit for each byte that is 1, lowest first. The last word is padded with zeros.
pub fn pack(bytes: &[u8], words: &mut [u64]) {
    let (whole, rest) = bytes.as_chunks::<64>();
    if !rest.is_empty() {
        words[whole.len()] = rest.iter().rev().fold(0, |word, byte| word << 1 | u64::from(*byte == 1));
    }
    dispatch!(CpuTier::best().simd(), simd => {
        for (word, block) in words[..whole.len()].iter_mut().zip(whole) {
            *word = u8x64::load_array_ref(simd, block).simd_eq(1).to_bitmask();
        }
    });
}

/// A bitmap of the bytes that are 1.
pub fn packed(bytes: &[u8]) -> BooleanBuffer {
    let mut words = vec![0; bytes.len().div_ceil(64)];
    pack(bytes, &mut words);
    BooleanBuffer::new(words.into(), 0, bytes.len())
}

/// Writes the bits from `start` on as bytes that are 0 or 1, until `bytes` is full.
pub fn unpack(bits: &BooleanBuffer, start: usize, bytes: &mut [u8]) {
    unpack_words(words(bits, start, bytes.len()), bytes);
}

/// Writes the bits of `words`, lowest first, as bytes that are 0 or 1, until `bytes` is full.
pub(crate) fn unpack_words(words: impl Iterator<Item = u64>, bytes: &mut [u8]) {
    dispatch!(CpuTier::best().simd(), simd => {
        for (block, word) in bytes.chunks_mut(64).zip(words) {
            let spread = mask8x64::from_bitmask(simd, word).select(u8x64::splat(simd, 1), u8x64::splat(simd, 0));
            match <&mut [u8; 64]>::try_from(&mut *block) {
                Ok(whole) => spread.store_array(whole),
                Err(_) => block.copy_from_slice(&spread.to_array()[..block.len()]),
            }
        }
    });
}

/// The `len` bits from `start` on, padded with zeros to `N` words.
#[inline(always)]
pub(crate) fn read<const N: usize>(bits: &BooleanBuffer, start: usize, len: usize) -> [u64; N] {
    let (mut read, first) = ([0; N], bits.offset() + start);
    if len == N * 64 && first.is_multiple_of(8) {
        bytemuck::cast_slice_mut(&mut read).copy_from_slice(&bits.values()[first / 8..][..N * 8]);
        return read.map(u64::from_le);
    }
    read.iter_mut().zip(words(bits, start, len)).for_each(|(slot, word)| *slot = word);
    read
}

/// The `len` bits from `start` on, 64 at a time. The last word is padded with zeros.
#[inline]
pub fn words(bits: &BooleanBuffer, start: usize, len: usize) -> impl Iterator<Item = u64> {
    assert!(start + len <= bits.len());
    let chunks = bits.inner().bit_chunks(bits.offset() + start, len);
    let rest = (chunks.remainder_len() > 0).then(|| chunks.remainder_bits());
    chunks.iter().chain(rest)
}

/// The positions of the set bits in each byte value, padded with zeros.
static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut found) = (byte, 0);
        while rest != 0 {
            table[byte][found] = usize::trailing_zeros(rest) as u8;
            rest &= rest - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Replaces the contents of `rows` with the positions of the `count` set bits.
pub fn set_positions(bits: &BooleanBuffer, count: usize, rows: &mut Vec<u32>) {
    if count * 16 < bits.len() {
        rows.clear();
        return rows.extend(bits.set_indices_u32());
    }
    // Eight positions are written for each byte and only the true ones kept, so nothing branches.
    rows.resize(count + 8, 0);
    CpuTier::best().run(
        &mut rows[..],
        #[inline(always)]
        |rows| {
            let (mut found, mut base) = (0, 0);
            for word in words(bits, 0, bits.len()) {
                for byte in word.to_le_bytes() {
                    let positions = SET_BITS[usize::from(byte)].map(|bit| base + u32::from(bit));
                    rows[found..found + 8].copy_from_slice(&positions);
                    found += byte.count_ones() as usize;
                    base += 8;
                }
            }
        },
    );
    rows.truncate(count);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_bytes_and_positions_agree_at_any_offset() {
        for (len, every) in [(0, 1), (7, 2), (64, 1), (65, 3), (1000, 2), (1000, 50)] {
            let bytes: Vec<u8> = (0..len + 5).map(|row| u8::from(row % every == 0)).collect();
            let bits = packed(&bytes).slice(5, len);
            assert!(bits.iter().eq(bytes[5..].iter().map(|byte| *byte == 1)));
            let mut unpacked = vec![9; len];
            unpack(&bits, 0, &mut unpacked);
            assert_eq!(unpacked, bytes[5..]);
            let mut rows = vec![9; 3];
            set_positions(&bits, bits.count_set_bits(), &mut rows);
            assert_eq!(rows, bits.set_indices_u32().collect::<Vec<_>>());
        }
    }
}
