//! What the Python package calls through `ctypes`, with the GIL released.
//!
//! The package comes from the `velox` command, and this code from the library's own dependency. The command refuses
//! a library of another [`VERSION`](crate::abi::VERSION), so that covers their protocol too.

#![allow(unsafe_code)]

mod describe;
mod steps;

use std::ffi::{CStr, CString, c_char};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use serde::Deserialize;
use velox_core::host::catch;
use velox_core::{Error, Result};

use crate::export::Library;
use crate::foreign::arrow::Chunked;
use crate::foreign::as_c_string;
use steps::{Answer, Step};

/// The addresses inside the capsules of one argument. What they hold is moved out.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Capsules {
    Array(usize, usize),
    /// An array of one row that is the same for all.
    Constant(usize, usize),
    Stream(usize),
}

/// Python reads the fields up to `kept`, moves the arrays out, and then frees it.
#[repr(C)]
pub struct Reply {
    /// 0, or the kind of exception.
    status: usize,
    /// A description, or the exception's message.
    text: *const c_char,
    count: usize,
    /// The address of each chunk's array, then of its schema.
    addresses: *const [usize; 2],
    kept: Kept,
}

type Kept = (CString, Vec<[usize; 2]>, Vec<(FFI_ArrowArray, FFI_ArrowSchema)>);

/// # Safety
/// `request` is JSON that the package wrote, whose addresses are those of live capsules.
pub unsafe fn call(library: &Library, request: *const c_char) -> Box<Reply> {
    let answer = catch(|| {
        // SAFETY: as the caller promised.
        let request = unsafe { CStr::from_ptr(request) }.to_bytes();
        let (step, capsules): (Step, Vec<Capsules>) =
            serde_json::from_slice(request).map_err(|cause| Error::Data(format!("a value cannot be read: {cause}")))?;
        // SAFETY: as the caller promised.
        let inputs = capsules.iter().map(|capsules| unsafe { capsules.import() }).collect::<Result<Vec<_>>>()?;
        match step.run(library, &inputs)? {
            Answer::Text(text) => Ok((text, Vec::new())),
            Answer::Column(Chunked { field, chunks }) => {
                let export = |chunk: &arrow_array::ArrayRef| {
                    Ok((FFI_ArrowArray::new(&chunk.to_data()), FFI_ArrowSchema::try_from(&field)?))
                };
                Ok((String::new(), chunks.iter().map(export).collect::<Result<_>>()?))
            }
        }
    });
    let (status, (text, mut chunks)) = match answer {
        Ok(answer) => (0, answer),
        Err(error @ Error::Invalid(_)) => (1, (error.to_string(), Vec::new())),
        Err(error @ Error::Panic(_)) => (2, (error.to_string(), Vec::new())),
        Err(error) => (3, (error.to_string(), Vec::new())),
    };
    let address = |(array, schema): &mut (FFI_ArrowArray, FFI_ArrowSchema)| {
        [std::ptr::from_mut(array).expose_provenance(), std::ptr::from_mut(schema).expose_provenance()]
    };
    let (text, addresses): (_, Vec<_>) = (as_c_string(&text), chunks.iter_mut().map(address).collect());
    let count = addresses.len();
    Box::new(Reply {
        status,
        text: text.as_ptr(),
        count,
        addresses: addresses.as_ptr(),
        kept: (text, addresses, chunks),
    })
}

impl Capsules {
    /// The column, and whether it is a constant.
    ///
    /// # Safety
    /// The addresses are those of live capsules of the Arrow PyCapsule interface.
    unsafe fn import(&self) -> Result<(Chunked, bool)> {
        use std::ptr::with_exposed_provenance_mut as at;
        // SAFETY: as the caller promised.
        let column = unsafe {
            match *self {
                Self::Array(schema, array) | Self::Constant(schema, array) => {
                    let (schema, array) = (FFI_ArrowSchema::from_raw(at(schema)), FFI_ArrowArray::from_raw(at(array)));
                    if array.is_released() || schema.release.is_none() {
                        return Err(Error::Data("an Arrow array was already consumed".into()));
                    }
                    Chunked::import(&schema, vec![array])
                }
                Self::Stream(stream) => Chunked::read(&mut FFI_ArrowArrayStream::from_raw(at(stream))),
            }
        };
        Ok((column?, matches!(self, Self::Constant(..))))
    }
}
