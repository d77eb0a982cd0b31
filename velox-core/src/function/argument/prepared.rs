//! Arguments that are constant, or are turned into something costly once.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use super::place::{PerCall, PerRow};
use super::{Arg, Input, Role};
use crate::function::mapping::{Reject, TypeAnalysis};
use crate::function::{Parameter, TypePattern};
use crate::vector::{Flat, Object};

/// An argument that must be a constant. An overload that takes one is chosen over one that does not.
#[derive(Clone, Copy, Debug)]
pub struct Const<T>(pub T);

impl<T> Deref for Const<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

// SAFETY: position 0 of a constant's input is always valid, and is never a lane.
unsafe impl<'a, T: Arg<'a, Place = PerRow>> Arg<'a> for Const<T> {
    type Place = PerCall;
    const DENSE: bool = true;
    const CAN_FAIL: bool = T::CAN_FAIL;
    const CAN_REJECT_NULL: bool = T::CAN_REJECT_NULL;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        let (role, parameter) = T::declare(name);
        let parameter = parameter.expect("`Const` wraps an argument");
        (
            if matches!(role, Role::Value) { Role::Constant } else { role },
            Some(Parameter { constant: true, ..parameter }),
        )
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        let (first, mut input) = (input.first, Input { rows: &0, ..input });
        if T::DENSE {
            input.source.values = std::ptr::from_ref(&first).cast();
        }
        // SAFETY: as the caller promised. The first row of a constant's vector is its value, and a
        // type that has lanes copies that.
        unsafe { T::get::<false>(input, 0) }.map(Const)
    }
}

/// An argument turned into a `T`: once if it is a constant, or else through a bounded cache. If
/// that fails, the rows that have this argument fail.
///
/// From text, `T` implements `FromStr`. `Prepared<'_, T, i64>` and `Prepared<'_, T, [u8]>` use `TryFrom`.
#[derive(Debug)]
pub struct Prepared<'a, T, From: ?Sized = str>(&'a T, PhantomData<fn(&From)>);

impl<'a, T, From: ?Sized> Prepared<'a, T, From> {
    /// An argument for a unit test.
    pub fn new(value: &'a T) -> Self {
        Self(value, PhantomData)
    }

    /// The object, for as long as the call lasts.
    #[inline(always)]
    pub fn get(self) -> &'a T {
        self.0
    }
}

impl<T, From: ?Sized> Clone for Prepared<'_, T, From> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, From: ?Sized> Copy for Prepared<'_, T, From> {}

impl<T, From: ?Sized> Deref for Prepared<'_, T, From> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

/// A SQL value that a `T` can be made from.
pub trait Prepares<T>: 'static {
    fn pattern() -> TypePattern;
    fn prepare(vector: &Flat, row: usize) -> Result<T, String>;
}

macro_rules! prepares {
    ($($from:ty as $read:ty, [$($bound:tt)*], $make:expr;)*) => {$(
        impl<T: $($bound)*> Prepares<T> for $from {
            fn pattern() -> TypePattern {
                <$read as TypeAnalysis>::pattern()
            }

            fn prepare(vector: &Flat, row: usize) -> Result<T, String> {
                $make(vector.get::<$read>(row).expect("a live row has a value")).map_err(|error| format!("{error:#}"))
            }
        }
    )*};
}

prepares! {
    str as &str, [FromStr<Err: Display>], T::from_str;
    i64 as i64, [TryFrom<i64, Error: Display>], T::try_from;
    [u8] as &[u8], [for<'b> TryFrom<&'b [u8], Error: Display>], T::try_from;
}

// SAFETY: the feed points `extra` at what the role's function made, which is a `T`.
unsafe impl<'a, T: Send + Sync + 'static, From: Prepares<T> + ?Sized> Arg<'a> for Prepared<'a, T, From> {
    type Place = PerRow;
    const DENSE: bool = true;
    const CAN_FAIL: bool = true;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        let prepare = |vector: &Flat, row| From::prepare(vector, row).map(|value| Arc::new(value) as Object);
        (Role::Prepared(TypeId::of::<T>(), prepare), Some(Parameter::new(name, From::pattern())))
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        // SAFETY: see above; the object outlives the run.
        Ok(Self::new(unsafe { &*input.extra.cast() }))
    }
}
