//! Fits a joint model to the PBC trial from columns in memory, by both engines, and compares them.
//! Usage: pbc FOLDER, where FOLDER holds visits.csv and patients.csv.

use std::error::Error;
use std::{env, fs};

use tenon::{Format, Model, Options, Table};

const MODEL: &str = r#"
subject = "id"
time = "time"
[[outcome]]
name = "bili"
data = "visits"
formula = "log(bili) ~ time + (1 + time | id)"
family = "gaussian"
[[outcome]]
name = "death"
data = "patients"
formula = "Surv(years, status == 'dead') ~ drug + value(bili)"
family = "weibull"
"#;

/// The fields at one position of a CSV file's rows.
fn text(csv: &str, position: usize) -> impl Iterator<Item = &str> {
    csv.lines().skip(1).filter_map(move |line| line.split(',').nth(position))
}

fn numbers(csv: &str, position: usize) -> Result<Vec<f64>, std::num::ParseFloatError> {
    text(csv, position).map(str::parse).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("give the folder of the PBC data")?;

    let csv = fs::read_to_string(format!("{folder}/visits.csv"))?;
    let mut visits = Table::new("visits")?;
    visits.add_numbers("id", &numbers(&csv, 0)?)?;
    visits.add_numbers("time", &numbers(&csv, 1)?)?;
    visits.add_numbers("bili", &numbers(&csv, 3)?)?;

    let csv = fs::read_to_string(format!("{folder}/patients.csv"))?;
    let mut patients = Table::new("patients")?;
    patients.add_numbers("id", &numbers(&csv, 0)?)?;
    patients.add_numbers("years", &numbers(&csv, 1)?)?;
    patients.add_text("status", text(&csv, 2))?;
    patients.add_numbers("drug", &numbers(&csv, 3)?)?;

    let defaults = Options::new();
    let model = Model::parse(MODEL, &[&visits, &patients], &defaults)?;
    let inla = model.fit(&defaults)?;
    let mcmc = model.fit(&Options::new().with("method", "mcmc")?)?;
    let report = inla.compare(&mcmc, &defaults)?.report(&defaults)?;
    print!("{}", report.render(Some("parameters"), Format::Text)?);
    Ok(())
}
