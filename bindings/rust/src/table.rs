use std::os::raw::c_char;
use std::path::Path;
use std::ptr;

use crate::call::{borrow_text, c_path, c_text, count, zero_byte};
use crate::{sys, Result};

handle! {
    /// Named columns of numbers or text: data going in, or results coming out.
    Table, tenon_table, tenon_table_free
}

/// What a column holds.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum ColumnKind {
    /// See [`Table::numbers`].
    Numbers,
    /// See [`Table::text`].
    Text,
}

/// A column's heading.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Column<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it holds.
    pub kind: ColumnKind,
}

/// A value of a text column: a string, or an `Option` of one.
pub trait Cell {
    /// The text, or `None` if it is missing.
    fn text(&self) -> Option<&str>;
}

impl Cell for str {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl Cell for String {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<T: Cell> Cell for Option<T> {
    fn text(&self) -> Option<&str> {
        self.as_ref()?.text()
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn text(&self) -> Option<&str> {
        T::text(self)
    }
}

impl Table {
    /// An empty table. An outcome's `data` key refers to it by `name`.
    pub fn new(name: &str) -> Result<Self> {
        let name = c_text(name)?;
        create!(Self, tenon_table_new(name.as_ptr()))
    }

    /// A table of a CSV file. It can be given to calls, but not added to or looked into.
    pub fn read(name: &str, path: impl AsRef<Path>) -> Result<Self> {
        let (name, path) = (c_text(name)?, c_path(path)?);
        create!(Self, tenon_table_read(name.as_ptr(), path.as_ptr()))
    }

    /// Adds a copy of `values` as a column. NaN is a missing value.
    pub fn add_numbers(&mut self, column: &str, values: &[f64]) -> Result<&mut Self> {
        let column = c_text(column)?;
        call!(tenon_table_add_numbers(self.0, column.as_ptr(), values.as_ptr(), count(values)))?;
        Ok(self)
    }

    /// Adds a copy of `values` as a column. `None` and `""` are missing values.
    pub fn add_text(
        &mut self,
        column: &str,
        values: impl IntoIterator<Item = impl Cell>,
    ) -> Result<&mut Self> {
        let column = c_text(column)?;
        // One buffer holds every cell, each with its zero byte.
        let mut buffer = Vec::new();
        let offsets: Vec<usize> = values
            .into_iter()
            .map(|value| {
                let offset = buffer.len();
                buffer.extend_from_slice(value.text().unwrap_or("").as_bytes());
                buffer.push(0);
                offset
            })
            .collect();
        if buffer.iter().filter(|&&byte| byte == 0).count() != offsets.len() {
            return Err(zero_byte());
        }
        let start = buffer.as_ptr().cast::<c_char>();
        let cells: Vec<_> = offsets.into_iter().map(|offset| start.wrapping_add(offset)).collect();
        call!(tenon_table_add_text(self.0, column.as_ptr(), cells.as_ptr(), count(&cells)))?;
        Ok(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> Result<usize> {
        let mut rows = 0;
        call!(tenon_table_size(self.0, &mut rows, ptr::null_mut()))?;
        Ok(rows as usize)
    }

    /// The columns' names and kinds, in order.
    pub fn columns(&self) -> Result<Vec<Column<'_>>> {
        let mut columns = 0;
        call!(tenon_table_size(self.0, ptr::null_mut(), &mut columns))?;
        (0..columns).map(|index| self.column(index)).collect()
    }

    /// A copy of a column of numbers. What is missing or undefined is NaN.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        let column = c_text(column)?;
        let mut values = vec![0.0; self.rows()?];
        call!(tenon_table_get_numbers(
            self.0,
            column.as_ptr(),
            values.as_mut_ptr(),
            count(&values)
        ))?;
        Ok(values)
    }

    /// A column of text. What is missing is `None`.
    pub fn text(&self, column: &str) -> Result<Vec<Option<&str>>> {
        let column = c_text(column)?;
        let mut cells = vec![ptr::null(); self.rows()?];
        call!(tenon_table_get_text(self.0, column.as_ptr(), cells.as_mut_ptr(), count(&cells)))?;
        let borrow = |cell: *const c_char| (!cell.is_null()).then(|| unsafe { borrow_text(cell) });
        cells.into_iter().map(|cell| borrow(cell).transpose()).collect()
    }

    fn column(&self, index: i64) -> Result<Column<'_>> {
        let (mut name, mut kind) = (ptr::null(), 0);
        call!(tenon_table_column(self.0, index, &mut name, &mut kind))?;
        let kind = match kind {
            sys::TENON_NUMBERS => ColumnKind::Numbers,
            _ => ColumnKind::Text,
        };
        Ok(Column { name: unsafe { borrow_text(name) }?, kind })
    }
}

pub(crate) fn handles(tables: &[&Table]) -> Vec<*const sys::tenon_table> {
    tables.iter().map(|table| table.0 as *const _).collect()
}
