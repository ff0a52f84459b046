//! Rust's part in overhead.py.

use std::os::raw::c_long;
use std::{env, fs};

use tenon::{Model, Options, Result, Table};

extern "C" {
    fn clock() -> c_long;
}

fn seconds() -> f64 {
    unsafe { clock() as f64 / 1e6 }
}

struct Columns {
    name: String,
    names: Vec<String>,
    numbers: [Vec<f64>; 3],
    text: Vec<String>,
}

fn load(name: String) -> Columns {
    let file = fs::read_to_string(&name).unwrap();
    let words: Vec<_> = file.split_whitespace().collect();
    let column = |k: usize| words[5 + k..].iter().step_by(4);
    Columns {
        name,
        names: words[1..5].iter().map(|&word| word.into()).collect(),
        numbers: [0, 1, 2].map(|k| column(k).map(|word| word.parse().unwrap()).collect()),
        text: column(3).map(|&word| word.into()).collect(),
    }
}

fn hand_over(data: &Columns) -> Result<Table> {
    let mut table = Table::new(&data.name)?;
    for (name, values) in data.names.iter().zip(&data.numbers) {
        table.add_numbers(name, values)?;
    }
    table.add_text(&data.names[3], &data.text)?;
    Ok(table)
}

fn main() -> Result<()> {
    let data: Vec<_> = env::args().skip(2).map(load).collect();
    let options = Options::new().with("threads", 1)?;
    for _ in 0..env::args().nth(1).unwrap().parse().unwrap() {
        let start = seconds();
        let tables = data.iter().map(hand_over).collect::<Result<Vec<_>>>()?;
        let handed = seconds();
        let model = Model::read("model.toml", &tables.iter().collect::<Vec<_>>(), &options)?;
        drop(tables);
        let fit = model.fit(&options)?;
        let report = fit.report(&options)?;
        report.table("parameters")?.numbers("mean")?;
        println!("{} {}", handed - start, seconds() - start);
    }
    Ok(())
}
