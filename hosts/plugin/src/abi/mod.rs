//! The C ABI between a plugin and our engine. Both sides may come from different compilers and builds.
//!
//! A plugin exports `uint32_t velox_plugin_abi_version(void)` and `Object velox_plugin_open(void)`.
//! An [`Object`] answers a [`Method`]. A request and its reply are lists of numbers, objects, and
//! arrays of the Arrow C Data Interface. Descriptions are JSON in a string array.
//!
//! Invariants: no Rust type, allocation or panic crosses; each side frees what it made, through a
//! callback; a library is never unloaded.

pub mod batch;
pub mod manifest;
mod message;
mod object;
pub mod signature;

pub use message::Message;
pub use object::{Object, Serve};

/// Raised by any change to a layout, a method or a description, or to what the Python package sends.
pub const VERSION: u32 = 1;

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident = $number:literal,)*) => {
        /// What an object can be asked, as `request -> reply`.
        ///
        /// `rows` is a count and a mask. `args` is `rows` and an array for each argument, with one
        /// row for a constant. `outcome` is the results, the failed rows, and their messages.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Method {
            $($(#[$doc])* $name = $number,)*
        }

        impl Method {
            fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

methods! {
    /// Library: `-> Manifest`.
    Describe = 1,
    /// Library: `function, argument types -> type`.
    ReturnType = 2,
    /// Library: `SiteRecord, constants -> site, details of its kind`.
    OpenSite = 3,
    /// Library: `custom type, count, values -> type, keys`.
    Keys = 4,
    /// Library: `custom type, one value -> text`.
    Print = 5,

    /// Scalar site: `partition -> kernel`.
    NewKernel = 10,
    /// Kernel: `args, quiet, (has captures, lambda)... -> outcome, loop`. Lambda: `args, quiet, parents -> outcome`.
    Apply = 11,
    /// Kernel: `-> whether its dense loop may be called`.
    PrepareDense = 12,

    /// Aggregate site: `-> states`.
    NewStates = 20,
    /// Aggregate site: `-> sliding frame`.
    NewFrame = 21,
    /// Aggregate site: `args -> exported states`.
    ToIntermediate = 22,
    /// Aggregate site: `args, frames -> results`.
    OverFrames = 23,
    /// States: `count`. Like all replies of states and sliding frames, it starts with the bytes held.
    Resize = 24,
    /// States: `groups, args`.
    Update = 25,
    /// States: `group, args`.
    UpdateOne = 26,
    /// States: `groups, rows, exported states`.
    Merge = 27,
    /// States: `groups -> exported states`.
    Export = 28,
    /// States: `groups -> results`. Sliding frame: `-> result`.
    Finish = 29,
    /// States: `groups`.
    Reset = 30,
    /// States and sliding frame: `count`.
    RemoveFirst = 31,
    /// Sliding frame: `args`.
    Push = 32,

    /// Window site: `args, partitions, peers, frames, ignore nulls -> results`.
    Evaluate = 40,

    /// Table site: `args -> cursor`.
    OpenCursor = 50,
    /// Cursor: `most rows -> nothing, or first input, resumed at, offsets, columns`.
    Next = 51,
}

impl Method {
    /// The error of an object that has no such method.
    pub fn refused<T>(self) -> velox_core::Result<T> {
        Err(broken(format_args!("this object has no method {self:?}")))
    }
}

/// The error for a peer that does not keep to the protocol.
pub fn broken(what: impl std::fmt::Display) -> velox_core::Error {
    velox_core::Error::Invalid(format!("the plugin and the program do not agree: {what}"))
}
