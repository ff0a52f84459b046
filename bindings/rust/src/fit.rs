use std::path::Path;
use std::ptr;

use crate::call::{c_path, c_text, count, pointers};
use crate::table::handles;
use crate::{sys, Options, Report, Result, Table};

handle! {
    /// A posterior, by either engine or from another program.
    Fit, tenon_fit, tenon_fit_free
}

handle! {
    /// Two fits of one posterior.
    Comparison, tenon_comparison, tenon_comparison_free
}

/// A check of a fit.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Check {
    /// The full diagnostics of its draws.
    Chains,
    /// The spread of its means when it is sampled again from other seeds.
    Seeds,
    /// How it shifts under each alternative `"prior"` of the options.
    Priors,
    /// Its data beside data sets drawn from it.
    Predictive,
}

impl Fit {
    /// Makes a fit of another program's output: tables of draws, or one of summaries.
    pub fn import(tables: &[&Table], options: &Options) -> Result<Self> {
        let tables = handles(tables);
        create!(Self, tenon_fit_import(tables.as_ptr(), count(&tables), options.raw))
    }

    /// Loads a saved fit.
    pub fn read(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = c_path(path)?;
        create!(Self, tenon_fit_read(path.as_ptr(), options.raw))
    }

    /// Loads a saved fit from memory.
    pub fn decode(bytes: &[u8], options: &Options) -> Result<Self> {
        create!(Self, tenon_fit_decode(bytes.as_ptr().cast(), count(bytes), options.raw))
    }

    /// Saves the fit, without its data unless the option `"keep_data"` is set.
    pub fn write(&self, path: impl AsRef<Path>, options: &Options) -> Result<()> {
        let path = c_path(path)?;
        call!(tenon_fit_write(self.0, options.raw, path.as_ptr()))
    }

    /// What [`write`](Self::write) would save.
    pub fn encode(&self, options: &Options) -> Result<Vec<u8>> {
        let mut size = 0;
        call!(tenon_fit_encode(self.0, options.raw, ptr::null_mut(), 0, &mut size))?;
        let mut bytes = vec![0; size as usize];
        let room = bytes.as_mut_ptr().cast();
        call!(tenon_fit_encode(self.0, options.raw, room, count(&bytes), &mut size))?;
        Ok(bytes)
    }

    /// Carries an MCMC fit's chains on for the options' `"draws"` more.
    pub fn extend(&self, options: &Options) -> Result<Self> {
        create!(Self, tenon_fit_extend(self.0, options.raw))
    }

    /// The marginal density of a parameter or an expression, at each of `points`.
    pub fn density(&self, quantity: &str, points: &[f64]) -> Result<Vec<f64>> {
        self.marginal(quantity, "density", points)
    }

    /// The probability that it is at most each of `points`.
    pub fn cdf(&self, quantity: &str, points: &[f64]) -> Result<Vec<f64>> {
        self.marginal(quantity, "cdf", points)
    }

    /// Its quantile at each of `probabilities`.
    pub fn quantile(&self, quantity: &str, probabilities: &[f64]) -> Result<Vec<f64>> {
        self.marginal(quantity, "quantile", probabilities)
    }

    /// Compares this fit with another of the same posterior. Differences are `self` minus that.
    pub fn compare(&self, reference: &Self, options: &Options) -> Result<Comparison> {
        create!(Comparison, tenon_comparison_new(self.0, reference.0, options.raw))
    }

    /// Summaries, priors, draws and figures.
    pub fn report(&self, options: &Options) -> Result<Report> {
        create!(Report, tenon_fit_report(self.0, options.raw))
    }

    /// Runs one check.
    pub fn check(&self, check: Check, options: &Options) -> Result<Report> {
        let check = c_text(match check {
            Check::Chains => "chains",
            Check::Seeds => "seeds",
            Check::Priors => "priors",
            Check::Predictive => "predictive",
        })?;
        create!(Report, tenon_fit_check(self.0, check.as_ptr(), options.raw))
    }

    /// Trajectories, survival and incidence of the subjects in `tables`, each named after an
    /// outcome or its `data`; with none, of those that were fitted.
    pub fn predict(&self, tables: &[&Table], options: &Options) -> Result<Report> {
        let tables = handles(tables);
        create!(Report, tenon_fit_predict(self.0, tables.as_ptr(), count(&tables), options.raw))
    }

    /// AUC, Brier score and calibration of the predictions made at `"from"` for `"horizon"`.
    pub fn score(&self, tables: &[&Table], options: &Options) -> Result<Report> {
        let tables = handles(tables);
        create!(Report, tenon_fit_score(self.0, tables.as_ptr(), count(&tables), options.raw))
    }

    /// Model criteria of named fits of the same data, with their differences.
    pub fn rank(fits: &[(&str, &Self)], options: &Options) -> Result<Report> {
        let owned = fits.iter().map(|(name, _)| c_text(name)).collect::<Result<Vec<_>>>()?;
        let names = pointers(&owned);
        let fits: Vec<_> = fits.iter().map(|&(_, fit)| handle(Some(fit))).collect();
        create!(Report, tenon_fit_rank(fits.as_ptr(), names.as_ptr(), count(&fits), options.raw))
    }

    fn marginal(&self, quantity: &str, function: &str, points: &[f64]) -> Result<Vec<f64>> {
        let (quantity, function) = (c_text(quantity)?, c_text(function)?);
        let mut values = vec![0.0; points.len()];
        call!(tenon_fit_marginal(
            self.0,
            quantity.as_ptr(),
            function.as_ptr(),
            points.as_ptr(),
            count(points),
            values.as_mut_ptr()
        ))?;
        Ok(values)
    }
}

impl Comparison {
    /// The two fits side by side, with their differences.
    pub fn report(&self, options: &Options) -> Result<Report> {
        create!(Report, tenon_comparison_report(self.0, options.raw))
    }
}

pub(crate) fn handle(fit: Option<&Fit>) -> *const sys::tenon_fit {
    fit.map_or(ptr::null(), |fit| fit.0)
}
