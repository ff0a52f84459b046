//! Runs in a copy of tests/data/bindings, which TENON_TEST_FOLDER names.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, panic, thread};

use tenon::*;

const MEAN: &str = "beta[y,Intercept]";

fn enter_folder() {
    env::set_current_dir(env::var("TENON_TEST_FOLDER").unwrap()).unwrap();
}

fn file(name: &str) -> String {
    enter_folder();
    fs::read_to_string(name).unwrap()
}

fn column(values: &[f64]) -> Result<Table> {
    let mut table = Table::new("mean.csv")?;
    table.add_numbers("y", values)?;
    Ok(table)
}

fn model() -> Result<Model> {
    Model::parse(&file("mean.toml"), &[&column(&[1.0, 2.0, f64::NAN, 3.0, 4.0])?], &Options::new())
}

fn mcmc<'a>() -> Result<Options<'a>> {
    Options::new().with("method", "mcmc")?.with("chains", 2)?.with("draws", 100)
}

fn mean(fit: &Fit) -> Result<f64> {
    Ok(fit.report(&Options::new())?.table("parameters")?.numbers("mean")?[0])
}

fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn version_is_the_crates() {
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn columns_come_back() -> Result<()> {
    let mut table = column(&[1.5, f64::NAN, 3.0])?;
    table.add_text("arm", [Some("é"), None, Some("b")])?;
    assert_eq!(table.rows()?, 3);
    assert_eq!(table.columns()?[0].kind, ColumnKind::Numbers);
    assert_eq!(table.columns()?[1], Column { name: "arm", kind: ColumnKind::Text });
    assert_eq!(table.text("arm")?, [Some("é"), None, Some("b")]);
    assert!(table.numbers("y")?[1].is_nan());
    let refused = table.add_text("site", ["a", "b\0c", "d"]).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::InvalidArgument);
    assert!(column(&[])?.numbers("y")?.is_empty());
    Ok(())
}

#[test]
fn a_fit_matches_the_closed_form() -> Result<()> {
    let fit = model()?.fit(&Options::new())?;
    assert_near(mean(&fit)?, 2.0);
    assert_near(fit.density(MEAN, &[2.0])?[0], (2.5 / std::f64::consts::PI).sqrt());
    assert_near(fit.cdf(MEAN, &[2.0])?[0], 0.5);
    assert_near(fit.quantile(MEAN, &[0.5, 0.975])?[1], 2.0 + 1.959964 / 5f64.sqrt());
    let rebuilt = model()?.rebuild(&[&column(&[2.0, 4.0, 6.0])?], &Options::new())?;
    assert_near(mean(&rebuilt.fit(&Options::new())?)?, 3.0);
    Ok(())
}

#[test]
fn errors_have_a_kind_and_a_place() -> Result<()> {
    let mut table = Table::new("mean.csv")?;
    table.add_text("y", ["1", "2", "12 mg"])?;
    let error = Model::parse(&file("mean.toml"), &[&table], &Options::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidData);
    assert_eq!((error.place().row, error.place().column.as_deref()), (Some(3), Some("y")));
    assert!(error.to_string().contains("12 mg"));
    assert_eq!(
        Model::parse("[", &[], &Options::new()).unwrap_err().kind(),
        ErrorKind::InvalidModel
    );
    assert_eq!(
        Model::read("absent.toml", &[], &Options::new()).unwrap_err().kind(),
        ErrorKind::FileError
    );
    assert_eq!(mcmc()?.with("draws", -1).unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn progress_borrows_cancels_and_survives_a_panic() -> Result<()> {
    let (model, calls) = (model()?, AtomicUsize::new(0));
    let counting = mcmc()?.with_progress(|stage, fraction| {
        assert!(!stage.is_empty() && (0.0..=1.0).contains(&fraction));
        calls.fetch_add(1, Relaxed);
        ControlFlow::Continue(())
    })?;
    model.fit(&counting)?;
    assert!(calls.load(Relaxed) > 0);

    let stopping = mcmc()?.with_progress(|_, _| ControlFlow::Break(()))?;
    assert_eq!(model.fit(&stopping).unwrap_err().kind(), ErrorKind::Cancelled);

    let panicking = mcmc()?.with_progress(|_, _| panic::resume_unwind(Box::new(7)))?;
    let payload = panic::catch_unwind(panic::AssertUnwindSafe(|| model.fit(&panicking)));
    assert_eq!(payload.unwrap_err().downcast_ref(), Some(&7));
    model.fit(&counting).map(drop)
}

#[test]
fn threads_share_a_model_and_return_fits() -> Result<()> {
    let (model, options) = (model()?, mcmc()?);
    let fits = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| model.fit(&options))).map(|task| task.join().unwrap())
    });
    for fit in fits {
        assert_eq!(mean(&fit?)?, mean(&model.fit(&options)?)?);
    }
    Ok(())
}

#[test]
fn fits_are_saved_extended_and_imported() -> Result<()> {
    let options = mcmc()?;
    let fit = model()?.fit(&options)?;
    fit.write("saved.fit", &options)?;
    assert_eq!(mean(&Fit::read("saved.fit", &options)?)?, mean(&fit)?);
    assert_eq!(mean(&Fit::decode(&fit.encode(&options)?, &options)?)?, mean(&fit)?);
    let draws = fit.extend(&options)?.report(&options)?.table("draws")?;
    assert_eq!(draws.rows()?, 400);
    let average = draws.numbers(MEAN)?.iter().sum::<f64>() / 400.0;
    assert_near(mean(&Fit::import(&[&draws], &options)?)?, average);
    Ok(())
}

#[test]
fn fits_are_compared_checked_and_ranked() -> Result<()> {
    let options = mcmc()?.with("prior", "beta = normal(0, 2)")?;
    let (inla, sampled) = (model()?.fit(&Options::new())?, model()?.fit(&options)?);
    let report = inla.compare(&sampled, &options)?.report(&options)?;
    assert_near(report.table("parameters")?.numbers("difference")?[0], 2.0 - mean(&sampled)?);
    report.write(Some("parameters"), Format::Csv, "compared.csv")?;
    assert_eq!(file("compared.csv"), report.render(Some("parameters"), Format::Csv)?);
    assert!(report.render(None, Format::Json)?.starts_with('{'));
    for check in [Check::Chains, Check::Seeds, Check::Priors, Check::Predictive] {
        assert!(sampled.check(check, &options)?.table("contents")?.rows()? > 0);
    }
    let ranking = Fit::rank(&[("one", &inla), ("other", &sampled)], &options)?;
    assert!(ranking.render(Some("criteria"), Format::Text)?.contains("other"));
    assert!(model()?.report(&options)?.render(None, Format::Html)?.contains("</html>"));
    Ok(())
}

#[test]
fn fits_predict_and_score() -> Result<()> {
    enter_folder();
    let options = Options::new().with("from", 0.25)?.with("horizon", 2.5)?;
    let fit = Model::read("events.toml", &[], &Options::new())?.fit(&options)?;
    let table = Table::read("death", "events.csv")?;
    assert!(fit.predict(&[&table], &options)?.table("predictions")?.rows()? >= 20);
    assert!(fit.score(&[], &options)?.table("scores")?.rows()? > 0);
    Ok(())
}

#[test]
fn simulators_draw_data() -> Result<()> {
    let (model, study, options) = (file("mean.toml"), file("study.toml"), Options::new());
    let parsed = Simulator::parse(&model, Some(&study), &[], None, &options)?;
    let read = Simulator::read("mean.toml", Some(Path::new("study.toml")), &[], None, &options)?;
    let drawn = |report: Report| report.table("data[mean.csv]")?.numbers("y");
    let values = drawn(parsed.run(None, &options)?)?;
    assert_eq!(values.len(), 7);
    assert_eq!(values, drawn(read.run(Some(Path::new("drawn")), &options)?)?);
    assert_eq!(file("drawn/mean.csv").lines().count(), 8);

    let fit = Model::read("mean.toml", &[], &Options::new())?.fit(&options)?;
    let replicas = Simulator::read("mean.toml", None, &[], Some(&fit), &options)?;
    assert_eq!(drawn(replicas.run(None, &options)?)?.len(), 4);
    Ok(())
}

#[test]
fn shards_merge_into_the_whole_design() -> Result<()> {
    let options = Options::new();
    let whole = Design::parse(&file("design.toml"), &[], None, &options)?.run(&options)?;
    let design = Design::read("design.toml", &[], None, &options)?;
    design.shard(1, 2, "first", &options)?;
    design.shard(2, 2, "second", &options)?;
    let merged = design.merge(&["second", "first"], &options)?;
    let part = Some("estimates");
    assert_eq!(merged.render(part, Format::Csv)?, whole.render(part, Format::Csv)?);
    Ok(())
}
