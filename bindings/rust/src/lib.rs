//! Bayesian longitudinal, survival, joint and basket-trial models, by INLA and by MCMC.
//!
//! ```
//! use tenon::{Model, Options, Table};
//!
//! let mut trial = Table::new("trial")?;
//! trial.add_numbers("y", &[4.1, 5.2, 3.9, 4.8, 6.3, 5.9, 7.1, 6.0])?;
//! trial.add_text("arm", ["a", "a", "a", "a", "b", "b", "b", "b"])?;
//! let text = "outcome = [{name = 'y', data = 'trial', formula = 'y ~ arm', family = 'gaussian'}]";
//! let defaults = Options::new();
//! let fit = Model::parse(text, &[&trial], &defaults)?.fit(&defaults)?;
//! assert!(fit.cdf("beta[y,arm=b]", &[0.0])?[0] < 0.05);
//! # Ok::<(), tenon::Error>(())
//! ```
//!
//! Every type is `Send` and `Sync`, and keeps what it needs of the values that it was made from.
#![warn(missing_docs)]

#[macro_use]
mod call;
mod design;
mod error;
mod fit;
mod model;
mod options;
mod report;
mod simulator;
mod sys;
mod table;

pub use design::Design;
pub use error::{Error, ErrorKind, Place, Result};
pub use fit::{Check, Comparison, Fit};
pub use model::Model;
pub use options::Options;
pub use report::{Format, Report};
pub use simulator::Simulator;
pub use table::{Cell, Column, ColumnKind, Table};

/// The version of the C library, as in `"1.0.0"`.
pub fn version() -> String {
    unsafe { call::copy_text(sys::tenon_version()) }
}
