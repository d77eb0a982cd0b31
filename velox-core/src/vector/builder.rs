//! Appends values of any type straight into Arrow buffers.

#![allow(unsafe_code)]

mod copy;

use arrow_buffer::{BooleanBufferBuilder, Buffer, MutableBuffer, NullBuffer};

use super::ranges::SLACK;
use super::string_builder::StringBuilder;
use super::{Flat, Native, Object, Parts, bits, growth};
use crate::types::{DecimalSpec, Type, TypeKind};

/// The most elements that room is made for on a guess.
const MAX_EXPECTED: usize = 1 << 18;

/// Builds a [`Flat`] row by row. One non-generic type serves every logical type and depth.
///
/// An array or map is made by appending to the children and calling `close_row`; so is a row.
pub struct Builder {
    ty: Type,
    kind: TypeKind,
    /// The type's precision and scale, if it is a decimal.
    decimal: DecimalSpec,
    len: usize,
    capacity: usize,
    /// The most rows that it may grow to.
    max_len: usize,
    /// One slot per row, after a leading 0 for offsets, and then room for [`SLACK`] bytes. Its own length is set only
    /// to grow or finish.
    values: MutableBuffer,
    /// Ascending. A list costs the rows that are not NULL nothing.
    null_rows: Vec<u32>,
    children: Vec<Builder>,
    strings: StringBuilder,
    objects: Vec<Object>,
}

impl Builder {
    /// An empty builder with room for `capacity` rows.
    pub fn new(ty: &Type, capacity: usize) -> Self {
        let (kind, capacity) = (ty.kind(), capacity.min(i32::MAX as usize));
        let slots = capacity + usize::from(kind.has_offsets());
        let mut values = MutableBuffer::with_capacity(slots * kind.width() + SLACK);
        if kind.has_offsets() {
            values.push(0i32);
        }
        Self {
            ty: ty.clone(),
            kind,
            decimal: ty.stored_decimal(),
            len: 0,
            capacity,
            max_len: i32::MAX as usize,
            values,
            null_rows: Vec::new(),
            children: ty.children().map(|child| Builder::new(child, capacity)).collect(),
            strings: StringBuilder::default(),
            objects: Vec::new(),
        }
    }

    /// A builder for what a function makes of `inputs`. It shares their strings, and refuses to grow far beyond them.
    pub(crate) fn for_results(ty: &Type, rows: usize, inputs: &[&Flat]) -> Self {
        let mut builder = Self::new(ty, rows);
        if builder.kind.is_string() || !builder.children.is_empty() {
            builder.limit_to(growth::allowance(inputs));
            inputs.iter().for_each(|input| builder.borrow_from(input));
        }
        if builder.kind.has_offsets() {
            // Most such results are about as large as their arguments, and growing copies.
            let nested = inputs.iter().filter(|input| input.kind().has_offsets());
            let elements = nested.map(|input| (input.offsets()[input.len()] - input.offsets()[0]) as usize);
            let expected = elements.sum::<usize>().min(MAX_EXPECTED);
            builder.children.iter_mut().for_each(|child| child.reserve(expected));
        }
        builder
    }

    fn limit_to(&mut self, bytes: usize) {
        self.max_len = growth::rows_within(bytes, self.kind).max(self.capacity);
        self.strings.allowance = Some(bytes);
        self.children.iter_mut().for_each(|child| child.limit_to(bytes));
    }

    /// The type being built.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    #[inline]
    pub(crate) fn kind(&self) -> TypeKind {
        self.kind
    }

    #[inline]
    pub(crate) fn decimal(&self) -> DecimalSpec {
        self.decimal
    }

    /// The number of rows so far.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows yet.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Lets strings that point into `input` be stored without a copy.
    pub(crate) fn borrow_from(&mut self, input: &Flat) {
        if self.kind.is_string() {
            self.strings.borrow_from(input);
        }
        self.children.iter_mut().for_each(|child| child.borrow_from(input));
    }

    #[inline]
    pub(crate) fn children(&mut self) -> &mut [Builder] {
        &mut self.children
    }

    fn byte_len(&self) -> usize {
        (self.len + usize::from(self.kind.has_offsets())) * self.kind.width()
    }

    #[inline(always)]
    pub(crate) fn reserve(&mut self, rows: usize) {
        if rows > self.capacity - self.len {
            self.grow(rows);
        }
    }

    #[cold]
    fn grow(&mut self, rows: usize) {
        if rows > self.max_len - self.len {
            assert!(self.strings.allowance.is_some(), "a vector is limited to 2^31 rows or elements");
            growth::refuse();
        }
        self.capacity = (self.len + rows).max(self.capacity * 2).max(8).min(self.max_len);
        // SAFETY: the slots of the first `len` rows are written.
        unsafe { self.values.set_len(self.byte_len()) };
        self.values.reserve((self.capacity - self.len) * self.kind.width() + SLACK);
    }

    /// Appends a number, or a boolean as a byte.
    ///
    /// # Safety
    /// `T` has the width of this builder's kind, which has no offsets; a view is valid here.
    #[inline(always)]
    pub(crate) unsafe fn push_unchecked<T: Native>(&mut self, value: T) {
        debug_assert!(size_of::<T>() == self.kind.width() && !self.kind.has_offsets());
        self.reserve(1);
        // SAFETY: there is room for one more slot of this width.
        unsafe { self.values.as_mut_ptr().cast::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    /// Appends up to `count` stored numbers.
    #[inline(always)]
    pub(crate) fn extend_numbers<T: Native>(&mut self, count: usize, values: impl Iterator<Item = T>) {
        assert!(self.kind.is_number() && size_of::<T>() == self.kind.width());
        self.extend_up_to(count, values);
    }

    #[inline(always)]
    fn extend_slots<T: Native>(&mut self, values: impl ExactSizeIterator<Item = T>) {
        self.extend_up_to(values.len(), values);
    }

    #[inline(always)]
    fn extend_up_to<T: Native>(&mut self, count: usize, values: impl Iterator<Item = T>) {
        self.reserve(count);
        let first = self.len + usize::from(self.kind.has_offsets());
        let slots = self.values.as_mut_ptr().cast::<T>();
        let mut written = 0;
        for (index, value) in (0..count).zip(values) {
            // SAFETY: callers pass this kind's width, and there is room for `count` more slots.
            unsafe { slots.add(first + index).write(value) };
            written += 1;
        }
        self.len += written;
    }

    /// Appends a string, without a copy if it lies in an input.
    ///
    /// # Safety
    /// This builds strings, and `bytes` is UTF-8 if they are VARCHAR.
    #[inline(always)]
    pub(crate) unsafe fn push_borrowed(&mut self, bytes: &[u8]) {
        let view = self.strings.borrowed(bytes);
        // SAFETY: the view is of this builder's buffers.
        unsafe { self.push_unchecked(view) }
    }

    /// Appends a copy of a string.
    ///
    /// # Safety
    /// As for [`Self::push_borrowed`].
    #[inline(always)]
    pub(crate) unsafe fn push_copied(&mut self, bytes: &[u8]) {
        let view = self.strings.copied(bytes);
        // SAFETY: the view is of this builder's buffers.
        unsafe { self.push_unchecked(view) }
    }

    /// The bytes of new strings so far.
    pub(crate) fn heap_len(&self) -> usize {
        self.strings.heap.len()
    }

    /// Makes room for new strings of about this many bytes in all.
    pub(crate) fn reserve_heap(&mut self, bytes: usize) {
        self.strings.heap.reserve(bytes + bytes / 16 + 64);
    }

    /// Where a string is written in pieces.
    ///
    /// # Safety
    /// Bytes are only appended, or removed again before [`Self::close_string`].
    #[inline(always)]
    pub(crate) unsafe fn heap(&mut self) -> &mut Vec<u8> {
        &mut self.strings.heap
    }

    /// Appends the string that was written to the heap from `start` on.
    ///
    /// # Safety
    /// As for [`Self::push_borrowed`].
    #[inline(always)]
    pub(crate) unsafe fn close_string(&mut self, start: usize) {
        let view = self.strings.written_since(start);
        // SAFETY: the view is of this builder's buffers.
        unsafe { self.push_unchecked(view) }
    }

    pub(crate) fn push_object(&mut self, object: Object) {
        assert_eq!(self.kind, TypeKind::Opaque);
        self.extend_slots(std::iter::once(self.objects.len() as u32));
        self.objects.push(object);
    }

    /// Appends the array, map or row whose parts were appended to the children.
    #[inline(always)]
    pub(crate) fn close_row(&mut self) {
        if self.kind.has_offsets() {
            let end = i32::try_from(self.children[0].len).expect("a batch is limited to 2^31 elements");
            self.extend_slots(std::iter::once(end));
        } else {
            assert_eq!(self.kind, TypeKind::Row);
            self.reserve(1);
            self.len += 1;
        }
    }

    /// The child rows that closed rows account for.
    #[inline]
    pub(crate) fn closed_children(&self) -> usize {
        if !self.kind.has_offsets() {
            return self.len;
        }
        // SAFETY: offsets 0 to `len` are written.
        unsafe { *self.values.as_ptr().cast::<i32>().add(self.len) as usize }
    }

    /// Appends a NULL.
    #[inline]
    pub fn push_null(&mut self) {
        self.null_rows.push(self.len as u32);
        if !self.children.is_empty() {
            return self.pad_to(self.len + 1);
        }
        self.reserve(1);
        // SAFETY: the slack has room for the widest slot.
        unsafe { self.values.as_mut_ptr().add(self.len * self.kind.width()).cast::<u128>().write_unaligned(0) };
        self.len += 1;
    }

    /// Appends rows that the caller will make NULL, until there are `len`.
    #[inline(never)]
    pub(crate) fn pad_to(&mut self, len: usize) {
        let count = len - self.len;
        if self.kind.has_offsets() {
            return self.extend_slots(std::iter::repeat_n(self.closed_children() as i32, count));
        }
        match self.kind.width() {
            16 => self.extend_slots(std::iter::repeat_n(0u128, count)),
            8 => self.extend_slots(std::iter::repeat_n(0u64, count)),
            4 => self.extend_slots(std::iter::repeat_n(0u32, count)),
            2 => self.extend_slots(std::iter::repeat_n(0u16, count)),
            1 => self.extend_slots(std::iter::repeat_n(0u8, count)),
            _ => {
                self.reserve(count);
                self.len = len;
                self.children.iter_mut().for_each(|field| (field.len..len).for_each(|_| field.push_null()));
            }
        }
    }

    /// Drops the rows from `len` on, and anything half written.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        while self.null_rows.pop_if(|row| *row as usize >= len).is_some() {}
        let closed = self.closed_children();
        self.children.iter_mut().for_each(|child| child.truncate(closed));
    }

    /// The bytes held so far.
    pub fn memory_size(&self) -> usize {
        self.values.capacity()
            + self.null_rows.capacity() * 4
            + self.strings.memory_size()
            + self.children.iter().map(Builder::memory_size).sum::<usize>()
    }

    /// The vector.
    pub fn finish(self) -> Flat {
        self.finish_within(None)
    }

    /// The vector, NULL also where `live` says so.
    pub(crate) fn finish_within(mut self, live: Option<NullBuffer>) -> Flat {
        let (len, closed) = (self.len, self.closed_children());
        assert!(live.as_ref().is_none_or(|live| live.len() == len));
        assert!(self.children.iter().all(|child| child.len == closed), "a nested value was left half written");
        let nulls = if self.null_rows.is_empty() && self.kind != TypeKind::Unknown {
            live
        } else {
            let mut valid = BooleanBufferBuilder::new(len);
            match live {
                Some(live) if self.kind != TypeKind::Unknown => valid.append_buffer(live.inner()),
                _ => valid.append_n(len, self.kind != TypeKind::Unknown),
            }
            self.null_rows.iter().for_each(|row| valid.set_bit(*row as usize, false));
            Some(NullBuffer::new(valid.finish()))
        };
        // SAFETY: the slots of all rows are written.
        unsafe { self.values.set_len(self.byte_len()) };
        let strings = self.kind.is_string().then(|| self.strings.finish(self.values.typed_data_mut()));
        let values = match self.kind {
            TypeKind::Boolean => bits::packed(&self.values).into_inner(),
            _ => Buffer::from(self.values),
        };
        let parts = Parts {
            children: self.children.into_iter().map(Builder::finish).collect(),
            strings,
            objects: (self.kind == TypeKind::Opaque).then(|| self.objects.into()),
            ..Parts::leaf(self.ty, len, values, nulls)
        };
        // SAFETY: every way to append keeps the invariants, and the children's lengths were checked.
        unsafe { Flat::from_parts(parts) }
    }
}
