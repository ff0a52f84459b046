use std::fmt;

use crate::call::copy_text;
use crate::sys;

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A call's argument, or an option.
    InvalidArgument,
    /// The model file, a formula, a prior or a quantity.
    InvalidModel,
    /// A table or a cell.
    InvalidData,
    /// A file cannot be read, or a path cannot be written to.
    FileError,
    /// The input is past one of the documented limits.
    Limit,
    /// Fits of different posteriors or data, or shards of another design.
    Mismatch,
    /// An engine failed.
    Numerical,
    /// The progress closure asked to stop.
    Cancelled,
    /// An allocation failed.
    OutOfMemory,
    /// A fault in tenon, or a status that is newer than this crate.
    Internal,
    /// The path was good, but the disk is full or the pipe closed.
    WriteFailed,
}

impl ErrorKind {
    fn of(status: i32) -> Self {
        match status {
            1 => Self::InvalidArgument,
            2 => Self::InvalidModel,
            3 => Self::InvalidData,
            4 => Self::FileError,
            5 => Self::Limit,
            6 => Self::Mismatch,
            7 => Self::Numerical,
            8 => Self::Cancelled,
            9 => Self::OutOfMemory,
            11 => Self::WriteFailed,
            _ => Self::Internal,
        }
    }
}

/// Where the input is wrong. A field that does not apply is `None`.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The table's name, or its file's.
    pub table: Option<String>,
    /// The row of the table or the line of its file, from 1.
    pub row: Option<usize>,
    /// The column's name.
    pub column: Option<String>,
    /// The key of the model file.
    pub key: Option<String>,
    /// The position in that key's formula, from 1.
    pub position: Option<usize>,
}

/// A failed call. It displays as what is wrong, where, and how to mend it.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    place: Box<Place>,
}

impl Error {
    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where the input is wrong.
    pub fn place(&self) -> &Place {
        &self.place
    }

    pub(crate) fn new(kind: ErrorKind, message: &str) -> Self {
        Self { kind, message: message.into(), place: Box::default() }
    }

    pub(crate) unsafe fn copy(error: *const sys::tenon_error) -> Self {
        let field = |name: &[u8]| {
            let text = copy_text(sys::tenon_error_place(error, name.as_ptr().cast()));
            Some(text).filter(|text| !text.is_empty())
        };
        let number = |name| field(name)?.parse().ok();
        Self {
            kind: ErrorKind::of(sys::tenon_error_status(error)),
            message: copy_text(sys::tenon_error_message(error)),
            place: Box::new(Place {
                table: field(b"table\0"),
                row: number(b"row\0"),
                column: field(b"column\0"),
                key: field(b"key\0"),
                position: number(b"position\0"),
            }),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
