//! Handles that append a result straight to its vector.
//!
//! A writer is unsized, so safe code can neither keep, swap nor replace it.

#![allow(unsafe_code)]

use std::fmt::{self, Display};
use std::marker::PhantomData;

use super::{Array, Cause, Map, Number, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::TypeKind;
use crate::vector::{Builder, Flat};

/// The open row of a builder. The pointers are valid, and the only way in, while a writer exists.
pub struct Handle<Tail: ?Sized = [()]> {
    builder: *mut Builder,
    cause: *mut Cause,
    /// Where the row starts, in the heap or among the children.
    start: usize,
    _unsized: Tail,
}

impl Handle {
    #[inline(always)]
    fn parts(&mut self) -> (&mut Builder, &mut Cause) {
        // SAFETY: see the type.
        unsafe { (&mut *self.builder, &mut *self.cause) }
    }

    #[inline(always)]
    fn heap(&mut self) -> &mut Vec<u8> {
        // SAFETY: string writers touch only the bytes from `start` on.
        unsafe { self.parts().0.heap() }
    }

    #[inline(always)]
    fn written_bytes(&mut self) -> &mut [u8] {
        let start = self.start;
        &mut self.heap()[start..]
    }

    #[inline(always)]
    fn written_children(&mut self) -> usize {
        self.parts().0.children()[0].len() - self.start
    }
}

/// What a function can take as its last parameter, `&mut W`, in place of returning a value.
///
/// # Safety
/// `Self` is a transparent [`Handle`], and appends only what `Value`'s pattern admits.
pub unsafe trait Writer {
    /// A type with the SQL type of what is written.
    type Value: TypeAnalysis;
    /// How that is stored.
    #[doc(hidden)]
    const KIND: TypeKind;

    #[doc(hidden)]
    fn wrap(handle: &mut Handle) -> &mut Self;

    /// For unit tests: runs `write`, and returns what it wrote as `T`.
    fn capture<T: for<'a> super::Read<'a>, O: Outcome>(write: impl FnOnce(&mut Self) -> O) -> T {
        Flat::of([written(write)]).get(0).expect("the result is NULL, or is not of the type asked for")
    }
}

macro_rules! writers {
    ($($(#[$doc:meta])* $Name:ident $(<$($T:ident),+>)?: $kind:ident, $value:ty;)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $Name $(<$($T),+>)? {
            types: PhantomData<($($($T,)+)?)>,
            handle: Handle,
        }

        // SAFETY: it is transparent, and its methods append only values of its type.
        unsafe impl $(<$($T: TypeAnalysis),+>)? Writer for $Name $(<$($T),+>)? {
            type Value = $value;
            const KIND: TypeKind = TypeKind::$kind;

            #[inline(always)]
            fn wrap(handle: &mut Handle) -> &mut Self {
                // SAFETY: the type is transparent.
                unsafe { &mut *(std::ptr::from_mut(handle) as *mut Self) }
            }
        }
    )*};
}

writers! {
    /// Builds a VARCHAR result in place. `write!` works on it.
    StringWriter: Varchar, String;
    /// Builds a VARBINARY result in place.
    BinaryWriter: Varbinary, Vec<u8>;
    /// Builds an array result in place.
    ArrayWriter<T>: Array, Array<'static, T>;
    /// Builds a map result in place. A NULL or repeated key fails the row.
    MapWriter<K, V>: Map, Map<'static, K, V>;
}

impl StringWriter {
    /// Appends text.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        crate::vector::append(self.handle.heap(), text.as_bytes());
    }

    /// Appends a character.
    #[inline(always)]
    pub fn push(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte) if byte.is_ascii() => self.handle.heap().push(byte),
            _ => self.push_str(character.encode_utf8(&mut [0; 4])),
        }
    }

    /// Appends the first `len` bytes of a buffer, each without its top bit, which leaves ASCII as it
    /// is. For text built on the stack, it is several times faster than `from_utf8` and `push_str`.
    #[inline(always)]
    pub fn push_ascii<const N: usize>(&mut self, buffer: &[u8; N], len: usize) {
        let heap = self.handle.heap();
        let end = heap.len() + len.min(N);
        heap.extend(buffer.iter().map(|byte| byte & 0x7f));
        heap.truncate(end);
    }

    /// Appends `len` bytes that `fill` writes in place, as an encoder does. Each loses its top bit,
    /// which leaves ASCII as it is.
    #[inline]
    pub fn fill_ascii<R>(&mut self, len: usize, fill: impl FnOnce(&mut [u8]) -> R) -> R {
        /// Clears the top bits even if `fill` panics.
        struct Ascii<'a>(&'a mut [u8]);

        impl Drop for Ascii<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.iter_mut().for_each(|byte| *byte &= 0x7f);
            }
        }

        let heap = self.handle.heap();
        let start = heap.len();
        heap.resize(start.checked_add(len).expect("a string is limited to 1 GiB"), 0);
        fill(Ascii(&mut heap[start..]).0)
    }

    /// Makes room for `bytes` more.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) {
        self.handle.heap().reserve(bytes);
    }

    /// What has been written.
    #[inline(always)]
    pub fn as_mut_str(&mut self) -> &mut str {
        // SAFETY: only whole strings were appended.
        unsafe { std::str::from_utf8_unchecked_mut(self.handle.written_bytes()) }
    }

    /// Appends formatted text; this is what `write!` calls.
    #[inline]
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        fmt::write(&mut &mut *self, arguments).expect("a `Display` implementation returned an error");
    }
}

impl fmt::Write for StringWriter {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl BinaryWriter {
    /// Appends bytes.
    #[inline(always)]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.handle.heap().extend_from_slice(bytes);
    }

    /// Appends a byte.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.handle.heap().push(byte);
    }

    /// Sets the length of what has been written, adding zeros, and returns it to be filled in.
    #[inline]
    pub fn resize(&mut self, len: usize) -> &mut [u8] {
        let end = self.handle.start.checked_add(len).expect("a string is limited to 1 GiB");
        self.handle.heap().resize(end, 0);
        self.handle.written_bytes()
    }
}

impl<T: TypeAnalysis> ArrayWriter<T> {
    /// Appends an element: any value of `T`'s SQL type, an `Option` of one, or [`written`].
    #[inline(always)]
    pub fn push(&mut self, element: impl Write<Shape = T::Shape>) {
        let (builder, cause) = self.handle.parts();
        // SAFETY: the element has the shape of `T`, which the child was made for.
        unsafe { element.write(&mut builder.children()[0], cause) }
    }

    /// Appends a NULL element.
    #[inline]
    pub fn push_null(&mut self) {
        self.handle.parts().0.children()[0].push_null();
    }

    /// Appends each element.
    #[inline(always)]
    pub fn extend(&mut self, elements: impl IntoIterator<Item: Write<Shape = T::Shape>>) {
        let mut elements = elements.into_iter();
        let count = elements.size_hint().0;
        if count > 0 {
            // SAFETY: the elements have the shape of `T`, which the child was made for.
            unsafe { Write::write_many(&mut elements, count, &mut self.handle.parts().0.children()[0]) };
        }
        for element in elements {
            self.push(element);
        }
    }

    /// Appends the elements of an array, all at once.
    #[inline]
    pub fn append(&mut self, array: Array<'_, impl TypeAnalysis<Shape = T::Shape>>) {
        array.append_to(&mut self.handle.parts().0.children()[0]);
    }

    /// The number of elements so far.
    #[inline]
    pub fn count(&mut self) -> usize {
        self.handle.written_children()
    }
}

impl<T: Number> ArrayWriter<T> {
    /// Appends numbers, all at once.
    #[inline]
    pub fn extend_from_slice(&mut self, numbers: &[T]) {
        self.handle.parts().0.children()[0].extend_numbers(numbers.len(), numbers.iter().copied());
    }
}

impl<K: TypeAnalysis, V: TypeAnalysis> MapWriter<K, V> {
    /// Appends an entry.
    #[inline(always)]
    pub fn push(&mut self, key: impl Write<Shape = K::Shape>, value: impl Write<Shape = V::Shape>) {
        let (builder, cause) = self.handle.parts();
        // SAFETY: they have the shapes of `K` and `V`, which the children were made for.
        unsafe {
            key.write(&mut builder.children()[0], cause);
            value.write(&mut builder.children()[1], cause);
        }
    }

    /// The number of entries so far.
    #[inline]
    pub fn count(&mut self) -> usize {
        self.handle.written_children()
    }
}

/// What a function that takes a writer returns: `()`, `Option<()>` for NULL, or a `Result` of either.
#[diagnostic::on_unimplemented(
    message = "a function that takes a writer cannot also return `{Self}`",
    note = "return nothing, `Option<()>` or `Result<(), E>`"
)]
pub trait Outcome {
    /// Whether it can be NULL.
    #[doc(hidden)]
    const NULLABLE: bool = false;

    /// Whether what was written stands, or else why the row fails.
    #[doc(hidden)]
    fn into_result(self) -> Result<bool, impl Display>;
}

impl Outcome for () {
    #[inline(always)]
    fn into_result(self) -> Result<bool, impl Display> {
        Ok::<_, std::convert::Infallible>(true)
    }
}

impl Outcome for Option<()> {
    const NULLABLE: bool = true;

    #[inline(always)]
    fn into_result(self) -> Result<bool, impl Display> {
        Ok::<_, std::convert::Infallible>(self.is_some())
    }
}

impl<E: Display> Outcome for Result<(), E> {
    #[inline(always)]
    fn into_result(self) -> Result<bool, impl Display> {
        self.map(|()| true)
    }
}

impl<E: Display> Outcome for Result<Option<()>, E> {
    const NULLABLE: bool = true;

    #[inline(always)]
    fn into_result(self) -> Result<bool, impl Display> {
        self.map(|written| written.is_some())
    }
}

/// A value that `write` builds in place, for use at any depth of a result:
/// `out.push(written(|inner: &mut ArrayWriter<i64>| inner.extend(0..n)))`.
#[inline(always)]
pub fn written<W: Writer + ?Sized, O: Outcome, F: FnOnce(&mut W) -> O>(
    write: F,
) -> impl Write<Shape = <W::Value as TypeAnalysis>::Shape> {
    Written::by(write)
}

/// What [`written`] gives.
#[doc(hidden)]
pub struct Written<W: ?Sized, O, F>(F, PhantomData<fn(&mut W) -> O>);

impl<W: ?Sized, O, F: FnOnce(&mut W) -> O> Written<W, O, F> {
    #[inline(always)]
    pub fn by(write: F) -> Self {
        Self(write, PhantomData)
    }
}

// SAFETY: the shape and the pattern are both those of the writer's value.
unsafe impl<W: Writer + ?Sized, O, F> TypeAnalysis for Written<W, O, F> {
    type Shape = <W::Value as TypeAnalysis>::Shape;

    fn pattern() -> TypePattern {
        W::Value::pattern()
    }
}

// SAFETY: the row is closed, or made NULL, or the cause is set.
unsafe impl<W: Writer + ?Sized, O: Outcome, F: FnOnce(&mut W) -> O> Write for Written<W, O, F> {
    const NULLABLE: bool = O::NULLABLE;
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        assert!(out.kind() == W::KIND);
        // SAFETY: the heap's length is only read.
        let start = if W::KIND.is_string() { unsafe { out.heap() }.len() } else { out.closed_children() };
        let handle: &mut Handle = &mut Handle { builder: out, cause, start, _unsized: [(); 0] };
        let outcome = self.0(W::wrap(handle)).into_result();
        if W::KIND.is_string() && !matches!(outcome, Ok(true)) {
            // SAFETY: only the bytes of this row, which has no view, are removed.
            unsafe { out.heap() }.truncate(start);
        }
        match outcome {
            // SAFETY: the kind was checked, and a `StringWriter` appends only text.
            Ok(true) if W::KIND.is_string() => unsafe { out.close_string(start) },
            Ok(true) => out.close_row(),
            Ok(false) => {
                out.truncate(out.len());
                out.push_null();
            }
            Err(error) => cause.set(&format_args!("{error:#}")),
        }
    }
}
