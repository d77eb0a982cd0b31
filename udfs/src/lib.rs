//! The standard library of SQL functions, with Presto's semantics.

#![forbid(unsafe_code)]

mod aggregate;
mod array;
mod binary;
mod bitwise;
mod comparison;
mod datetime;
mod decimal;
mod fail;
mod json;
mod map;
mod math;
mod operators;
mod random;
mod regexp;
mod string;
mod table;
#[cfg(test)]
mod testing;
mod url;
mod window;
