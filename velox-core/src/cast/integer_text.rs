//! Integers to and from VARCHAR. Their digits mostly fit in a view, and then never go through memory.

use super::Cast;
use super::digits::{parse_inline, parse_integer, print_short};
use super::kernel::failing;
use crate::function::RowErrors;
use crate::function::mapping::{AsciiOr, StringWriter, Write, written};
use crate::types::Type;
use crate::vector::cpu::CpuTier;
use crate::vector::{Flat, Selection, bits};

/// VARCHAR to BIGINT: a SIMD pass over the views, and then the rows that it could not read.
pub(super) fn parsing_integers(cpu: CpuTier) -> Cast {
    let parse = move |texts: &Flat, live: &Selection, errors: &mut RowErrors| {
        let (mut numbers, mut unread) = (vec![0i64; texts.len()], vec![1u8; texts.len()]);
        if live.count() * 4 >= live.len() {
            let views: &[[u64; 2]] = bytemuck::cast_slice(texts.values::<u128>());
            cpu.run_on_two(
                &mut numbers[..],
                &mut unread[..],
                #[inline(always)]
                |numbers, unread| {
                    for ((number, unread), view) in numbers.iter_mut().zip(unread).zip(views) {
                        let (value, is_read) = parse_inline(*view);
                        (*number, *unread) = (value, u8::from(!is_read));
                    }
                },
            );
        }
        let (mut fail, mut failed) = (failing(texts, &Type::BigInt, errors), Vec::new());
        for row in live.and_valid(Some(&bits::packed(&unread).into())).iter() {
            match parse_integer(texts.text(row)) {
                Some(number) => numbers[row] = number,
                None => fail(*failed.push_mut(row), "not an integer of up to 64 bits".into()),
            }
        }
        let valid =
            if failed.is_empty() { live.clone() } else { live.difference(&Selection::from_rows(live.len(), failed)) };
        Ok(Flat::from_numbers(Type::BigInt, numbers, valid.to_nulls()))
    };
    Cast::by_vector(&Type::Varchar, &Type::BigInt, true, move || parse)
}

#[inline(always)]
pub(super) fn integer_text(value: i64) -> impl Write {
    match print_short(value) {
        Some((len, characters)) => AsciiOr::Ascii { len, characters },
        None => AsciiOr::Other(written(move |out: &mut StringWriter| push_long(value, out))),
    }
}

#[inline(never)]
fn push_long(value: i64, out: &mut StringWriter) {
    out.push_str(itoa::Buffer::new().format(value));
}
