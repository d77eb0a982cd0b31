//! The trait behind every parameter.

#![allow(unsafe_code)]

use std::any::{Any, TypeId};

use super::place::{PerCall, PerRow};
use crate::function::mapping::{Read, Reject, Source, Variable};
use crate::function::{CallSite, Parameter, TypePattern};
use crate::value::number::DecimalType;
use crate::vector::{Flat, Object};

/// What the engine must supply for a parameter.
#[derive(Clone, Debug)]
pub enum Role {
    /// An argument, read for each row.
    Value,
    /// An argument that is the same for all rows.
    Constant,
    /// All the remaining arguments.
    Variadic,
    /// An argument of a vector function, whole. The function finds the rows that cannot be read.
    /// Only the loops that declared it may have it called, as it trusts them with any lifetime.
    Column(unsafe fn(&Flat, &mut dyn FnMut(usize, Reject))),
    /// A lambda, applied beforehand to the elements of the first argument.
    Each,
    /// A lambda that a vector function calls.
    Lambda,
    /// An argument, turned into a Rust object that is kept.
    Prepared(TypeId, fn(&Flat, usize) -> Result<Object, String>),
    /// No argument: state that all threads share.
    Shared(TypeId, fn(&CallSite) -> Result<Object, String>),
    /// No argument: state of one thread.
    Local(TypeId, fn(&CallSite) -> Result<Box<dyn Any + Send>, String>),
    /// No argument: the type that this part of the signature was bound to.
    BoundType(TypePattern),
    /// Something that only a window function has.
    Window(WindowPart),
}

/// What a window function can ask of its partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowPart {
    /// An argument, for all rows at once.
    Column,
    /// No argument: the rows.
    Partition,
    /// No argument: the peer groups.
    Peers,
    /// No argument: the frames.
    Frames,
    /// No argument: RESPECT NULLS or IGNORE NULLS.
    NullTreatment,
}

impl Role {
    /// Whether the parameter stands for SQL arguments.
    pub(crate) fn takes_argument(&self) -> bool {
        match self {
            Self::Shared(..) | Self::Local(..) | Self::BoundType(_) => false,
            Self::Window(part) => *part == WindowPart::Column,
            _ => true,
        }
    }
}

impl PartialEq for Role {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Prepared(a, _), Self::Prepared(b, _))
            | (Self::Shared(a, _), Self::Shared(b, _))
            | (Self::Local(a, _), Self::Local(b, _)) => a == b,
            (Self::BoundType(a), Self::BoundType(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// What one parameter reads from, during one run of a loop.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) source: Source<'a>,
    /// For each position of the loop, the row of `source`.
    pub(crate) rows: *const u32,
    /// The prepared object or the state; or the inputs of a variadic, of which there are `count`.
    pub(crate) extra: *const (),
    pub(crate) count: usize,
    /// A copy of the first stored value. A loop keeps it in a register, where it would load a constant for each row.
    pub(crate) first: u128,
}

impl<'a> Input<'a> {
    pub(crate) fn new(vector: &'a Flat, rows: *const u32) -> Self {
        let (values, mut first) = (&vector.parts().values, [0; 16]);
        match values.first_chunk() {
            Some(whole) => first = *whole,
            None => first[..values.len()].copy_from_slice(values),
        }
        Self { source: Source::of(vector), rows, extra: std::ptr::null(), count: 0, first: u128::from_ne_bytes(first) }
    }

    /// # Safety
    /// `position` is one of the run's.
    #[inline(always)]
    pub(super) unsafe fn row(self, position: usize) -> usize {
        // SAFETY: as the caller promised.
        unsafe { *self.rows.add(position) as usize }
    }
}

/// A type that a function can take as a parameter.
///
/// # Safety
/// `get` is sound on the input that a [`Feed`](super::Feed) makes for `declare`'s answer.
pub unsafe trait Arg<'a>: Sized {
    /// What its value varies with, which decides the kinds of function that can take it.
    type Place;
    /// Whether `get::<true>` exists, so that the function can run in SIMD lanes.
    const DENSE: bool;
    /// Whether its lane holds decimals of any precision.
    const IS_ANY_DECIMAL: bool = false;
    /// Whether it lends what the next row may change.
    const IS_LOCAL: bool = false;
    /// Whether the parameter can fail a row.
    const CAN_FAIL: bool;
    /// Whether it can make the result NULL although the argument is not.
    const CAN_REJECT_NULL: bool = false;

    /// The role, and the SQL parameter if there is one.
    fn declare(name: &'static str) -> (Role, Option<Parameter>);

    /// The value at a position of the run; with `LANES`, of the chunk.
    ///
    /// # Safety
    /// `input` was made for this parameter, and the position is in range. No earlier value of this
    /// parameter is still in use.
    unsafe fn get<const LANES: bool>(input: Input<'a>, position: usize) -> Result<Self, Reject>;
}

// SAFETY: the feed checks the argument's type, and leaves out NULL rows unless it is nullable.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: Read<'a>> Arg<'a> for T {
    type Place = PerRow;
    const DENSE: bool = <T as Read>::DENSE;
    const IS_ANY_DECIMAL: bool = <T as Read>::IS_ANY_DECIMAL;
    const CAN_FAIL: bool = <T as Read>::CAN_FAIL;
    const CAN_REJECT_NULL: bool = <T as Read>::CAN_REJECT_NULL;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        (Role::Value, Some(Parameter { nullable: T::NULLABLE, ..Parameter::new(name, T::pattern()) }))
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, position: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        unsafe { T::read::<LANES>(input.source, if LANES { position } else { input.row(position) }) }
    }
}

// SAFETY: only the source's type is read.
unsafe impl<'a, P: Variable, S: Variable> Arg<'a> for DecimalType<P, S> {
    type Place = PerCall;
    const DENSE: bool = true;
    const CAN_FAIL: bool = false;

    fn declare(_: &'static str) -> (Role, Option<Parameter>) {
        (Role::BoundType(TypePattern::Decimal(P::NAME, S::NAME)), None)
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        Ok(input.source.decimal_type())
    }
}
