//! Columns of values on Arrow memory.
//!
//! A [`Flat`] is one buffer layout per [`TypeKind`](crate::types::TypeKind); a [`Vector`] adds the
//! encodings; [`Decoded`] sees through any nesting of them.

mod arrow;
mod batch;
pub mod bits;
mod builder;
mod contiguous;
pub mod cpu;
mod encoded;
mod extension;
mod flat;
mod gather;
pub(crate) mod growth;
mod key;
mod lazy;
mod marks;
mod ranges;
mod recode;
mod selection;
mod slices;
mod spare;
mod spread;
mod string_builder;
mod strings;
mod text;
mod whole;

pub(crate) use arrow::decimals;
pub use arrow::{BatchImporter, Exporter, Importer};
pub use batch::Batch;
pub use builder::Builder;
pub use encoded::{Decoded, Dictionary, Mapping, Vector};
pub use extension::{CustomRules, OpaqueCodec};
pub(crate) use extension::{LOADED_CODECS, LOADED_RULES};
pub(crate) use flat::Parts;
pub use flat::{Flat, Native, Object};
pub(crate) use key::{Word, WordForm};
pub use lazy::{Lazy, Loader};
pub use selection::Selection;
pub(crate) use spare::Spare;
pub(crate) use string_builder::{StringBuilder, append};
pub(crate) use strings::{StringBuffers, StringReader};

/// The row numbers of a dictionary or a gather.
pub type Indices = arrow_buffer::ScalarBuffer<u32>;
