use std::path::Path;

use crate::call::{c_path, c_text, count, pointers};
use crate::fit::handle;
use crate::table::handles;
use crate::{Fit, Options, Report, Result, Table};

handle! {
    /// A trial design, checked and ready to run.
    Design, tenon_design, tenon_design_free
}

impl Design {
    /// Reads and checks a design file. Tables and `fit` are as for a simulator.
    pub fn read(
        path: impl AsRef<Path>,
        tables: &[&Table],
        fit: Option<&Fit>,
        options: &Options,
    ) -> Result<Self> {
        let (path, tables) = (c_path(path)?, handles(tables));
        create!(
            Self,
            tenon_design_read(
                path.as_ptr(),
                tables.as_ptr(),
                count(&tables),
                handle(fit),
                options.raw
            )
        )
    }

    /// The same from a design file's text.
    pub fn parse(
        text: &str,
        tables: &[&Table],
        fit: Option<&Fit>,
        options: &Options,
    ) -> Result<Self> {
        let (text, tables) = (c_text(text)?, handles(tables));
        create!(
            Self,
            tenon_design_parse(
                text.as_ptr(),
                tables.as_ptr(),
                count(&tables),
                handle(fit),
                options.raw
            )
        )
    }

    /// Simulates and analyses all the trials, and reports error rates, power and sample sizes.
    pub fn run(&self, options: &Options) -> Result<Report> {
        create!(Report, tenon_design_run(self.0, options.raw))
    }

    /// Runs part `shard` of `shards`, counted from 1, and writes its trials to a file.
    pub fn shard(
        &self,
        shard: u32,
        shards: u32,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<()> {
        let path = c_path(path)?;
        call!(tenon_design_shard(self.0, shard.into(), shards.into(), options.raw, path.as_ptr()))
    }

    /// Gives exactly [`run`](Self::run)'s report from the files of all the shards, in any order.
    pub fn merge(&self, paths: &[impl AsRef<Path>], options: &Options) -> Result<Report> {
        let owned = paths.iter().map(c_path).collect::<Result<Vec<_>>>()?;
        let paths = pointers(&owned);
        create!(Report, tenon_design_merge(self.0, paths.as_ptr(), count(&paths), options.raw))
    }
}
