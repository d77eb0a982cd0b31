//! How Rust types map to SQL types, and how their values are read from and written to vectors.
//!
//! [`TypeAnalysis`], [`Read`] and [`Write`] are the raw traits, and are `unsafe`. A library maps a
//! type of its own with a derive, or safely through [`Convert`].

mod any;
mod any_row;
mod array;
mod collections;
mod convert;
mod crates;
mod custom;
mod decimal;
mod displayed;
mod fields;
mod formats;
mod held;
mod key;
mod lane;
mod map;
mod nullable;
mod numbers;
mod opaque;
mod owned;
mod raw;
mod reader;
mod returns;
mod text;
mod variables;
mod writers;
mod yields;

pub use any::{Any, Comparable, Orderable};
pub use any_row::AnyRow;
pub use array::{Array, Elements, Number};
pub use collections::{Entries, Items};
pub use convert::{Convert, FromStored, IntoStored};
pub use custom::{backing_of, custom_keys};
pub use displayed::Displayed;
pub use fields::Fields;
pub use key::Key;
pub use lane::{LaneKind, LaneValue};
pub use map::Map;
pub use opaque::{Codec, Opaque, codec_of};
pub use owned::{OwnedAny, OwnedComparable, OwnedOrderable};
pub use raw::{Cause, Read, Reject, Source, TypeAnalysis, Value, Write};
pub use reader::Reader;
pub use returns::{Ret, Returns, returns};
pub(crate) use text::AsciiOr;
pub use variables::*;
pub use writers::{ArrayWriter, BinaryWriter, MapWriter, Outcome, StringWriter, Writer, Written, written};
pub use yields::{Yield, Yields, yields};
