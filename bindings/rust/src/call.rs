//! What all calls into C share.
//!
//! The crate's `unsafe` blocks rest on the rules at the top of `tenon.h`: arguments are copied, so
//! a pointer need only outlive its call; a handle is changed only through a plain pointer, which
//! only `&mut self` hands out; and handles may be freed in any order, on any thread.

use std::ffi::{CStr, CString};
use std::os::raw::c_char;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use crate::{options, sys, Error, ErrorKind, Result};

/// Declares a type that owns one handle.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ident, $free:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name(pub(crate) *mut crate::sys::$raw);

        unsafe impl Send for $name {}
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                unsafe { crate::sys::$free(self.0) }
            }
        }
    };
}

/// Calls a function whose last argument, left out here, receives an error.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        let status = unsafe { crate::sys::$function($($argument,)* &mut error) };
        unsafe { crate::call::outcome(status, error) }
    }};
}

/// Calls a function whose last two arguments receive a new handle and an error.
macro_rules! create {
    ($name:ident, $function:ident($($argument:expr),*)) => {{
        let mut made = $name(std::ptr::null_mut());
        call!($function($($argument,)* &mut made.0)).map(|()| made)
    }};
}

/// Takes over a call's `error`, and carries on a panic that its progress closure began.
pub unsafe fn outcome(status: i32, error: *mut sys::tenon_error) -> Result<()> {
    let result = match status {
        sys::TENON_OK => Ok(()),
        _ => Err(Error::copy(error)),
    };
    sys::tenon_error_free(error);
    options::resume_panic();
    result
}

pub fn zero_byte() -> Error {
    let message = "a text or a path holds a zero byte, which C would take for its end";
    Error::new(ErrorKind::InvalidArgument, message)
}

pub fn c_text(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| zero_byte())
}

pub fn c_path(path: impl AsRef<Path>) -> Result<CString> {
    CString::new(path.as_ref().as_os_str().as_bytes()).map_err(|_| zero_byte())
}

pub fn or_null(text: &Option<CString>) -> *const c_char {
    text.as_ref().map_or(ptr::null(), |text| text.as_ptr())
}

pub fn pointers(texts: &[CString]) -> Vec<*const c_char> {
    texts.iter().map(|text| text.as_ptr()).collect()
}

/// A slice's length never passes `isize::MAX`.
pub fn count<T>(items: &[T]) -> i64 {
    items.len() as i64
}

pub unsafe fn copy_text(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

/// The caller ties `'a` to the handle that owns the text.
pub unsafe fn borrow_text<'a>(text: *const c_char) -> Result<&'a str> {
    let invalid = |_| Error::new(ErrorKind::InvalidData, "a result's text is not UTF-8");
    CStr::from_ptr(text).to_str().map_err(invalid)
}
