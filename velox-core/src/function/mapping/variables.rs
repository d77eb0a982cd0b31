//! The names of type, precision and scale variables.

/// A variable of a signature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a variable",
    note = "write `T1` to `T7` for a type, `P1` to `P6` for a precision, or `S1` to `S6` for a scale"
)]
pub trait Variable: 'static {
    /// The name that signatures print.
    const NAME: &'static str;
}

macro_rules! variables {
    ($doc:literal: $($name:ident)*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl Variable for $name {
            const NAME: &'static str = stringify!($name);
        }
    )*};
}

variables!("A type that each query binds, for [`Any`](super::Any).": T1 T2 T3 T4 T5 T6 T7);
variables!("A precision that each query binds, for `AnyDecimal`.": P1 P2 P3 P4 P5 P6);
variables!("A scale that each query binds, for `AnyDecimal`.": S1 S2 S3 S4 S5 S6);

/// A type that is tied to no other argument.
#[derive(Clone, Copy, Debug)]
pub enum Unnamed {}

impl Variable for Unnamed {
    const NAME: &'static str = "";
}
