//! The Rust values that function bodies handle. Nothing here knows about vectors or SQL types.

mod json;
pub mod number;
mod text;
pub mod time;
mod uuid;

pub use self::uuid::{InvalidUuid, Uuid};
pub use json::Json;
pub use text::{ascii_text, substring};
