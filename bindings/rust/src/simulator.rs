use std::path::Path;

use crate::call::{c_path, c_text, count, or_null};
use crate::fit::handle;
use crate::table::handles;
use crate::{Fit, Options, Report, Result, Table};

handle! {
    /// A model and a study, ready to draw data from.
    Simulator, tenon_simulator, tenon_simulator_free
}

impl Simulator {
    /// Prepares to draw data from a model file as a study file says, or with no study for the
    /// model's own subjects. `fit` is `None` unless the true parameters are drawn from it.
    pub fn read(
        model: impl AsRef<Path>,
        study: Option<&Path>,
        tables: &[&Table],
        fit: Option<&Fit>,
        options: &Options,
    ) -> Result<Self> {
        let (model, study) = (c_path(model)?, study.map(c_path).transpose()?);
        let tables = handles(tables);
        create!(
            Self,
            tenon_simulator_read(
                model.as_ptr(),
                or_null(&study),
                tables.as_ptr(),
                count(&tables),
                handle(fit),
                options.raw
            )
        )
    }

    /// The same from the two files' texts.
    pub fn parse(
        model: &str,
        study: Option<&str>,
        tables: &[&Table],
        fit: Option<&Fit>,
        options: &Options,
    ) -> Result<Self> {
        let (model, study) = (c_text(model)?, study.map(c_text).transpose()?);
        let tables = handles(tables);
        create!(
            Self,
            tenon_simulator_parse(
                model.as_ptr(),
                or_null(&study),
                tables.as_ptr(),
                count(&tables),
                handle(fit),
                options.raw
            )
        )
    }

    /// Draws the data set of the options' `"seed"`. The part `"data[NAME]"` is the table `NAME`,
    /// ready to be fitted. The tables are also written into `directory`, if one is given.
    pub fn run(&self, directory: Option<&Path>, options: &Options) -> Result<Report> {
        let directory = directory.map(c_path).transpose()?;
        create!(Report, tenon_simulator_run(self.0, options.raw, or_null(&directory)))
    }
}
