//! The Rust values that function bodies handle. Nothing here knows about vectors or SQL types.

mod json;
#[forbid(unsafe_code)]
pub mod number;
mod text;
#[forbid(unsafe_code)]
pub mod time;
mod uuid;

pub use self::uuid::{InvalidUuid, Uuid};
pub use json::Json;
pub use text::{ascii_text, substring};
