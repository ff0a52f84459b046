use std::path::Path;

use crate::call::{c_path, c_text, count};
use crate::table::handles;
use crate::{Fit, Options, Report, Result, Table};

handle! {
    /// One posterior: data, likelihood and priors.
    Model, tenon_model, tenon_model_free
}

impl Model {
    /// Builds the model in a TOML file. With no tables, each outcome's `data` is a CSV file beside
    /// it; otherwise it names one of the tables.
    pub fn read(path: impl AsRef<Path>, tables: &[&Table], options: &Options) -> Result<Self> {
        let (path, tables) = (c_path(path)?, handles(tables));
        create!(Self, tenon_model_read(path.as_ptr(), tables.as_ptr(), count(&tables), options.raw))
    }

    /// The same from a model file's text. Data files are found from the working directory.
    pub fn parse(text: &str, tables: &[&Table], options: &Options) -> Result<Self> {
        let (text, tables) = (c_text(text)?, handles(tables));
        create!(
            Self,
            tenon_model_parse(text.as_ptr(), tables.as_ptr(), count(&tables), options.raw)
        )
    }

    /// Builds this model again on other tables, with the same levels, bases, cuts and priors.
    pub fn rebuild(&self, tables: &[&Table], options: &Options) -> Result<Self> {
        let tables = handles(tables);
        create!(Self, tenon_model_rebuild(self.0, tables.as_ptr(), count(&tables), options.raw))
    }

    /// Fits the model by the options' `"method"`, INLA by default.
    pub fn fit(&self, options: &Options) -> Result<Fit> {
        create!(Fit, tenon_fit_new(self.0, options.raw))
    }

    /// What was read and how: outcomes, columns, parameters and priors.
    pub fn report(&self, options: &Options) -> Result<Report> {
        create!(Report, tenon_model_report(self.0, options.raw))
    }
}
