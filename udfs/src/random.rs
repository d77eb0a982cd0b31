//! Random numbers, orders and identifiers.

use std::convert::Infallible;
use std::fmt::Display;

use rand::distr::uniform::SampleUniform;
use rand::distr::{Distribution, Uniform};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use velox_core::prelude::*;

/// A stream of its own for each call and partition. The session's seed makes it repeat.
struct Generator(Xoshiro256PlusPlus);

impl Setup for Generator {
    fn setup(site: &CallSite) -> Result<Self, impl Display> {
        Ok::<_, Infallible>(Self(Xoshiro256PlusPlus::seed_from_u64(site.seed())))
    }
}

#[inline(always)]
fn integer_between<T: Integer + SampleUniform>(low: T, high: T, generator: &mut impl Rng) -> Result<T, &'static str> {
    if low < high {
        Ok(generator.random_range(low..high))
    } else {
        Err("the upper bound must be above the lower bound, which is 0 unless given")
    }
}

/// A pseudo-random number from 0 up to, but not including, 1.
///
/// ```sql
/// random() < 1 => true
/// ```
#[udf(aliases = ["rand"], volatile)]
fn random(Local(generator): Local<'_, Generator>) -> f64 {
    generator.0.random()
}

/// A pseudo-random integer from 0 up to, but not including, `bound`.
///
/// ```sql
/// random(1) => 0
/// random(0) => error
/// ```
#[udf(name = "random", aliases = ["rand"], volatile, T = [i8, i16, i32, i64])]
fn random_below<T: Integer + SampleUniform>(
    bound: T,
    Local(generator): Local<'_, Generator>,
) -> Result<T, &'static str> {
    integer_between(T::ZERO, bound, &mut generator.0)
}

/// A pseudo-random integer from `low` up to, but not including, `high`.
///
/// ```sql
/// random(5, 6) => 5
/// ```
#[udf(name = "random", aliases = ["rand"], volatile, T = [i8, i16, i32, i64])]
fn random_between<T: Integer + SampleUniform>(
    low: T,
    high: T,
    Local(generator): Local<'_, Generator>,
) -> Result<T, &'static str> {
    integer_between(low, high, &mut generator.0)
}

/// An unpredictable number from 0 up to, but not including, 1. It ignores the session's seed.
///
/// ```sql
/// secure_random() < 1 => true
/// ```
#[udf(aliases = ["secure_rand"], volatile)]
fn secure_random() -> f64 {
    rand::random()
}

/// An unpredictable integer from `low` up to, but not including, `high`.
///
/// ```sql
/// secure_random(5, 6) => 5
/// secure_random(5, 5) => error
/// ```
#[udf(name = "secure_random", aliases = ["secure_rand"], volatile, T = [i8, i16, i32, i64])]
fn secure_integer<T: Integer + SampleUniform>(low: T, high: T) -> Result<T, &'static str> {
    integer_between(low, high, &mut rand::rng())
}

/// An unpredictable number from `low` up to, but not including, `high`.
///
/// ```sql
/// floor(secure_random(2e0, 3e0)) => 2.0
/// secure_random(0e0, infinity()) => error
/// ```
#[udf(name = "secure_random", aliases = ["secure_rand"], volatile, T = [f32, f64])]
fn secure_float<T: SampleUniform>(low: T, high: T) -> Result<T, &'static str> {
    let range =
        Uniform::new(low, high).map_err(|_| "the bounds must be a finite distance apart, the lower one first")?;
    Ok(range.sample(&mut rand::rng()))
}

/// The elements in a pseudo-random order.
///
/// ```sql
/// array_sort(shuffle(ARRAY[3, 1, 2])) => [1, 2, 3]
/// ```
#[vector_udf(volatile)]
fn shuffle<'a>(
    items: Column<'a, Array<'a, Option<Any<'a, T1>>>>,
    Local(generator): Local<'_, Generator>,
) -> Values<Array<'a, Any<'a, T1>>> {
    let arrays = items.vector().tightened();
    let mut order: Vec<_> = (0..arrays.children()[0].len() as u32).collect();
    for row in 0..arrays.len() {
        // The library's own shuffle saves random bits by dividing, which is slower than this generator.
        let order = &mut order[arrays.range(row)];
        (1..order.len()).for_each(|last| order.swap(last, generator.0.random_range(0..last as u32 + 1) as usize));
    }
    Values::new(arrays.with_children(vec![arrays.children()[0].take(&order)]))
}

/// An unpredictable UUID of version 4. It ignores the session's seed.
///
/// ```sql
/// substr(CAST(uuid() AS varchar), 15, 1) => 4
/// uuid() = uuid() => false
/// ```
#[udf(volatile)]
fn uuid() -> Uuid {
    let mut bytes: [u8; 16] = rand::random::<u128>().to_ne_bytes();
    // The version and the variant, as RFC 9562 places them.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Uuid::from_bytes(bytes)
}
