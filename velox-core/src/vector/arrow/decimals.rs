//! Arrow's decimals of 128 bits. Loops over `i128` do not vectorize, so these use its halves.

use arrow_array::Array;
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use super::import::stored;
use crate::types::Type;
use crate::vector::cpu::CpuTier;
use crate::vector::{Flat, Spare};

const LOW: usize = cfg!(target_endian = "big") as usize;
const HIGH: usize = 1 - LOW;

/// A `Decimal128` array as the short decimal `ty`, if it has that scale and every stored value fits.
pub(super) fn narrowed(array: &dyn Array, ty: &Type, spare: &mut Spare) -> Option<Flat> {
    let spec = match (array.data_type(), ty) {
        (DataType::Decimal128(_, scale), Type::Decimal(spec)) if spec.is_short() && *scale == spec.scale() as i8 => {
            spec
        }
        _ => return None,
    };
    let (wide, mut values) = (stored::<i128>(array), spare.take_filled(array.len() * size_of::<i64>()));
    narrow(&wide, spec.precision(), values.typed_data_mut())
        .then(|| Flat::from_numbers::<i64>(ty.clone(), spare.share(values), array.nulls().cloned()))
}

/// The values as `i128`.
pub(super) fn widened(values: &[i64], spare: &mut Spare) -> Buffer {
    let mut wide = spare.take_filled(values.len() * size_of::<i128>());
    widen(values, wide.typed_data_mut(), CpuTier::best());
    spare.share(wide)
}

/// Writes the values in 64 bits, and tells whether all have at most `precision` digits, which is up to 18.
pub(crate) fn narrow(wide: &[i128], precision: u8, out: &mut [i64]) -> bool {
    let halves: &[[i64; 2]] = bytemuck::cast_slice(wide);
    let (high_bits, largest) = CpuTier::best().run(
        out,
        #[inline(always)]
        |out| {
            let (mut high_bits, mut largest) = (0, 0);
            for (out, halves) in out.iter_mut().zip(halves) {
                *out = halves[LOW];
                high_bits |= halves[HIGH] ^ (halves[LOW] >> 63);
                largest = halves[LOW].unsigned_abs().max(largest);
            }
            (high_bits, largest)
        },
    );
    high_bits == 0 && largest < 10u64.pow(precision.into())
}

/// Writes the values in 128 bits.
pub(crate) fn widen(values: &[i64], out: &mut [i128], cpu: CpuTier) {
    cpu.run(
        bytemuck::cast_slice_mut::<_, [i64; 2]>(out),
        #[inline(always)]
        |out| {
            for (out, value) in out.iter_mut().zip(values) {
                (out[LOW], out[HIGH]) = (*value, value >> 63);
            }
        },
    );
}

/// Whether the high halves alone show that no value has more than `precision` digits.
pub(super) fn surely_fit(values: &[i128], precision: u8) -> bool {
    let halves: &[[i64; 2]] = bytemuck::cast_slice(values);
    let limit = (10i128.pow(precision.into()) >> 64) as i64;
    // Inverting a negative half gives that of the magnitude less one.
    let highest = CpuTier::best().run(
        &mut (),
        #[inline(always)]
        |()| halves.iter().fold(0, |highest, halves| highest.max(halves[HIGH] ^ (halves[HIGH] >> 63))),
    );
    highest < limit
}

#[cfg(test)]
mod tests {
    use arrow_array::Decimal128Array;

    use super::*;

    #[test]
    fn exactly_the_values_in_range_are_read() {
        let (narrow_spare, wide_spare) = (&mut Spare::default(), &mut Spare::default());
        for precision in [1, 18, 19, 20, 38] {
            let (ty, largest) = (Type::decimal(precision, 0).unwrap(), 10i128.pow(precision.into()) - 1);
            let edges = [0, 1, largest, largest + 1, i64::MAX.into(), 1 << 63, 1 << 64, i128::MAX];
            for value in edges.into_iter().flat_map(|edge: i128| [edge, -edge]).chain([i128::MIN]) {
                let mut wide = vec![-3; 37];
                wide[20] = value;
                let array = Decimal128Array::from(wide.clone()).with_data_type(DataType::Decimal128(precision, 0));
                let (fits, narrow) = ((-largest..=largest).contains(&value), narrowed(&array, &ty, narrow_spare));
                assert_eq!(narrow.is_some(), fits && precision <= 18, "{value}");
                narrow.inspect(|narrow| assert_eq!(widened(narrow.values(), wide_spare).typed_data::<i128>(), wide));
                assert_eq!(Flat::from_arrow(&(std::sync::Arc::new(array) as _), &ty).is_ok(), fits, "{value}");
            }
        }
    }
}
