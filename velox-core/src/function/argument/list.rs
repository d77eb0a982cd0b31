//! A function's parameter list, as a type.
//!
//! A macro writes `(parameter("a"), (parameter("b"), ()))` and a closure that forwards to the author's
//! function, and inference does the rest. Each of those [checks](crate::function::checks) carries the
//! span of its argument's type, so an unsupported type is reported there.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Arg, Input, Role};
use crate::function::mapping::{LaneKind, Reject};
use crate::function::{CallSite, Parameter, Signature, TypePattern};

/// What the Rust types of a function say about it.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The SQL parameters and the result.
    pub signature: Signature,
    /// One for each Rust parameter.
    pub roles: Vec<Role>,
    /// Whether it has a SIMD loop.
    pub dense: bool,
    /// Whether it has a loop by lanes for long decimals too.
    pub has_long_lanes: bool,
    /// What its loop by rows stores in a slot, unless it appends to a builder.
    pub stored: LaneKind,
    /// Whether a row can fail.
    pub can_fail: bool,
    /// Whether a row with no NULL argument can give NULL.
    pub can_return_null: bool,
}

impl Declaration {
    /// The declaration of these parameters, and of a result that neither fails nor is NULL.
    pub fn new<'a, P: Params<'a>>(params: P, returns: TypePattern) -> Self {
        let mut declaration = Self {
            signature: Signature::new(Vec::new(), returns),
            roles: Vec::new(),
            dense: P::DENSE,
            has_long_lanes: false,
            stored: LaneKind::None,
            can_fail: P::CAN_FAIL,
            can_return_null: P::CAN_REJECT_NULL,
        };
        params.declare(&mut declaration);
        declaration
    }

    /// Requires a constant for each parameter whose role passes `test`.
    pub(crate) fn require_constants(&mut self, test: impl Fn(&Role) -> bool) {
        let roles = self.roles.iter().filter(|role| role.takes_argument());
        for (parameter, role) in self.signature.parameters.iter_mut().zip(roles) {
            parameter.constant |= test(role);
        }
    }

    /// Checks that the result can be written as the site's type, which loops rely on.
    pub(crate) fn check_result(&self, site: &CallSite) -> crate::Result<()> {
        if self.signature.returns.admits(site.return_type()) {
            return Ok(());
        }
        Err(crate::Error::Invalid(format!("{} cannot return {}", site.function(), site.return_type())))
    }

    fn add(&mut self, (role, parameter): (Role, Option<Parameter>)) {
        self.roles.push(role);
        self.signature.parameters.extend(parameter);
    }
}

/// One named parameter.
#[doc(hidden)]
pub trait Param<'a>: Copy {
    /// The type as the function spells it.
    type Value;
    /// The same type, known to be a parameter.
    type Arg: Arg<'a> + Into<Self::Value>;

    fn name(self) -> &'static str;
}

impl<'a, A: Arg<'a>> Param<'a> for (&'static str, PhantomData<fn() -> A>) {
    type Value = A;
    type Arg = A;

    fn name(self) -> &'static str {
        self.0
    }
}

#[inline(always)]
pub(crate) fn param<'a, A: Arg<'a>>(name: &'static str) -> impl Param<'a, Value = A> {
    (name, PhantomData::<fn() -> A>)
}

/// Parameters as nested pairs.
///
/// # Safety
/// `get` reads each input as the parameter that `declare` gave in its place.
#[doc(hidden)]
pub unsafe trait Params<'a>: Copy {
    /// The arguments of one call, as nested pairs.
    type Values;
    /// The inputs, as nested pairs, so that a loop keeps them in registers.
    type Inputs: Copy;
    const DENSE: bool;
    const HAS_ANY_DECIMAL: bool;
    const HAS_LOCAL: bool;
    const CAN_FAIL: bool;
    const CAN_REJECT_NULL: bool;

    fn declare(self, declaration: &mut Declaration);

    /// The inputs, where a lane of `AnyDecimal` is long or not. The compiler must see which.
    fn lanes(inputs: &[Input<'a>], has_long_lane: bool) -> Self::Inputs;

    #[inline(always)]
    fn inputs(inputs: &[Input<'a>]) -> Self::Inputs {
        Self::lanes(inputs, false)
    }

    /// # Safety
    /// As for [`Arg::get`], for each parameter.
    unsafe fn get<const LANES: bool>(inputs: Self::Inputs, position: usize) -> Result<Self::Values, Reject>;
}

// SAFETY: nothing is read.
unsafe impl<'a> Params<'a> for () {
    type Values = ();
    type Inputs = ();
    const DENSE: bool = true;
    const HAS_ANY_DECIMAL: bool = false;
    const HAS_LOCAL: bool = false;
    const CAN_FAIL: bool = false;
    const CAN_REJECT_NULL: bool = false;

    fn declare(self, _: &mut Declaration) {}

    #[inline(always)]
    fn lanes(_: &[Input<'a>], _: bool) {}

    #[inline(always)]
    unsafe fn get<const LANES: bool>((): (), _: usize) -> Result<(), Reject> {
        Ok(())
    }
}

// SAFETY: all three methods take the first parameter, then the rest.
unsafe impl<'a, First: Param<'a>, Rest: Params<'a>> Params<'a> for (First, Rest) {
    type Values = (First::Value, Rest::Values);
    type Inputs = (Input<'a>, Rest::Inputs);
    const DENSE: bool = First::Arg::DENSE && Rest::DENSE;
    const HAS_ANY_DECIMAL: bool = First::Arg::IS_ANY_DECIMAL || Rest::HAS_ANY_DECIMAL;
    const HAS_LOCAL: bool = First::Arg::IS_LOCAL || Rest::HAS_LOCAL;
    const CAN_FAIL: bool = First::Arg::CAN_FAIL || Rest::CAN_FAIL;
    const CAN_REJECT_NULL: bool = First::Arg::CAN_REJECT_NULL || Rest::CAN_REJECT_NULL;

    fn declare(self, declaration: &mut Declaration) {
        declaration.add(First::Arg::declare(self.0.name()));
        self.1.declare(declaration);
    }

    #[inline(always)]
    fn lanes(inputs: &[Input<'a>], has_long_lane: bool) -> Self::Inputs {
        let mut first = inputs[0];
        first.source.has_long_lane = has_long_lane;
        (first, Rest::lanes(&inputs[1..], has_long_lane))
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>((first, rest): Self::Inputs, position: usize) -> Result<Self::Values, Reject> {
        // SAFETY: as the caller promised.
        let (first, rest) = unsafe { (First::Arg::get::<LANES>(first, position), Rest::get::<LANES>(rest, position)) };
        Reject::both(first.map(Into::into), rest)
    }
}
