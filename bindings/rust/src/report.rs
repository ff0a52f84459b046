use std::ffi::CString;
use std::path::Path;
use std::ptr;

use crate::call::{borrow_text, c_path, c_text, or_null};
use crate::{Result, Table};

handle! {
    /// Results, as named parts. The part `"contents"` lists them.
    Report, tenon_report, tenon_report_free
}

/// A rendering of a report or of one part.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns.
    Text,
    /// JSON, whose numbers read back exactly.
    Json,
    /// A page with figures.
    Html,
    /// For one part only.
    Csv,
    /// For one figure only.
    Svg,
}

impl Format {
    fn name(self) -> Result<CString> {
        c_text(match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Html => "html",
            Self::Csv => "csv",
            Self::Svg => "svg",
        })
    }
}

impl Report {
    /// One part, such as `"parameters"`, as columns.
    pub fn table(&self, part: &str) -> Result<Table> {
        let part = c_text(part)?;
        create!(Table, tenon_report_table(self.0, part.as_ptr()))
    }

    /// One part, or with `None` the whole report.
    pub fn render(&self, part: Option<&str>, format: Format) -> Result<&str> {
        let (part, format) = (part.map(c_text).transpose()?, format.name()?);
        let mut text = ptr::null();
        call!(tenon_report_render(self.0, or_null(&part), format.as_ptr(), &mut text))?;
        unsafe { borrow_text(text) }
    }

    /// The same into a file, which is replaced whole or not at all.
    pub fn write(&self, part: Option<&str>, format: Format, path: impl AsRef<Path>) -> Result<()> {
        let (part, format, path) = (part.map(c_text).transpose()?, format.name()?, c_path(path)?);
        call!(tenon_report_write(self.0, or_null(&part), format.as_ptr(), path.as_ptr()))
    }
}
