//! Writing each batch's result over the last one's.

use arrow_buffer::{Buffer, MutableBuffer};

/// The values of the last result. They are still in cache, which what an allocator gives may not be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spare(Option<Buffer>);

impl Spare {
    /// An empty buffer with room for `size` bytes: the last one, if its readers are done with it.
    pub fn take(&mut self, size: usize) -> MutableBuffer {
        let mut values = self.with_room_for(size);
        values.clear();
        values
    }

    /// The same, with `size` bytes that mean nothing, for safe code to write over.
    pub fn take_filled(&mut self, size: usize) -> MutableBuffer {
        let mut values = self.with_room_for(size);
        values.resize(size, 0);
        values
    }

    /// The same, with any number of bytes that mean nothing.
    pub fn with_room_for(&mut self, size: usize) -> MutableBuffer {
        let last = self.0.take().and_then(|last| last.into_mutable().ok());
        let fitting = last.filter(|last| (size..=2 * size + 64).contains(&last.capacity()));
        fitting.unwrap_or_else(|| MutableBuffer::with_capacity(size))
    }

    /// Shares `values`, and remembers them for the next batch.
    pub fn share(&mut self, values: MutableBuffer) -> Buffer {
        self.0.insert(values.into()).clone()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_buffer_is_used_again_only_once_no_one_reads_it() {
        let mut spare = super::Spare::default();
        let mut next = || {
            let values = spare.take(64);
            spare.share(values)
        };
        let (held, dropped) = (next(), next().as_ptr());
        assert_ne!(held.as_ptr(), dropped);
        assert_eq!(next().as_ptr(), dropped);
    }
}
