//! Functions of text. Positions and lengths count characters, from 1.

mod build;
mod case;
pub(crate) mod characters;
mod digits;
mod distance;
mod entries;
pub(crate) mod fill;
mod format;
mod like;
mod search;
mod slice;
mod split;
mod unicode;
mod wildcards;
mod words;

/// The most bytes that a function produces for one value.
const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the result would be longer than {} MiB", MAX_BYTES >> 20)]
pub(crate) struct TooLong;

/// `bytes`, if a result may be that long.
#[inline]
pub(crate) fn checked_size(bytes: usize) -> Result<usize, TooLong> {
    if bytes > MAX_BYTES { Err(TooLong) } else { Ok(bytes) }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum TextError {
    #[error(transparent)]
    TooLong(#[from] TooLong),
    #[error("{0} must be positive")]
    NotPositive(&'static str),
    #[error("{0}")]
    Other(&'static str),
}

/// A count from 1, as the number of things to skip.
#[inline]
fn skipped(count: i64, what: &'static str) -> Result<usize, TextError> {
    if count > 0 { Ok(count as usize - 1) } else { Err(TextError::NotPositive(what)) }
}

/// The size that `lpad` and `rpad` are asked for, if their arguments are valid.
#[inline]
pub(crate) fn padded_size(size: i64, padding: &[u8]) -> Result<usize, TextError> {
    if padding.is_empty() {
        return Err(TextError::Other("the padding cannot be empty"));
    }
    usize::try_from(size).map_err(|_| TextError::Other("the size cannot be negative"))
}
