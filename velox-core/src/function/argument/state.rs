//! State that lives as long as a call site.

#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::place::PerCall;
use super::{Arg, Input, Role};
use crate::function::mapping::Reject;
use crate::function::{CallSite, Parameter};
use crate::vector::Object;

/// State that is made when a call site meets its first live row. Any type with `Default` has this.
pub trait Setup: Sized + Send + 'static {
    /// Makes the state from the bound types, the constant arguments and the session's settings.
    /// An error fails every live row.
    fn setup(site: &CallSite) -> Result<Self, impl Display>;
}

#[diagnostic::do_not_recommend]
impl<T: Default + Send + 'static> Setup for T {
    fn setup(_: &CallSite) -> Result<Self, impl Display> {
        Ok::<_, std::convert::Infallible>(T::default())
    }
}

fn setup<T: Setup>(site: &CallSite) -> Result<T, String> {
    T::setup(site).map_err(|error| format!("{error:#}"))
}

/// A parameter that is no SQL argument: state that all threads of a call site share.
#[derive(Debug)]
pub struct Shared<'a, T>(pub &'a T);

/// A parameter that is no SQL argument: state of one thread, which the function may change.
///
/// Use it as scratch space, a cache or a random generator. A deterministic function's result must
/// not depend on what earlier rows left in it.
#[derive(Debug)]
pub struct Local<'a, T>(pub &'a mut T);

impl<T> Deref for Shared<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> Deref for Local<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for Local<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

// SAFETY: the feed points `extra` at what the role's function made, which is a `T`.
unsafe impl<'a, T: Setup + Sync> Arg<'a> for Shared<'a, T> {
    type Place = PerCall;
    const DENSE: bool = true;
    const CAN_FAIL: bool = true;

    fn declare(_: &'static str) -> (Role, Option<Parameter>) {
        (Role::Shared(TypeId::of::<T>(), |site| Ok(Arc::new(setup::<T>(site)?) as Object)), None)
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        // SAFETY: see above; the state outlives the run.
        Ok(Shared(unsafe { &*input.extra.cast() }))
    }
}

// SAFETY: as for `Shared`, and each parameter has its own state.
unsafe impl<'a, T: Setup> Arg<'a> for Local<'a, T> {
    type Place = PerCall;
    const DENSE: bool = false;
    const IS_LOCAL: bool = true;
    const CAN_FAIL: bool = true;

    fn declare(_: &'static str) -> (Role, Option<Parameter>) {
        (Role::Local(TypeId::of::<T>(), |site| Ok(Box::new(setup::<T>(site)?) as Box<dyn Any + Send>)), None)
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        // SAFETY: the caller promised that the last row's borrow has ended.
        Ok(Local(unsafe { &mut *input.extra.cast_mut().cast() }))
    }
}
