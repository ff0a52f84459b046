//! Finds the C library through pkg-config.

use std::env;
use std::process::Command;

const PACKAGE: &str = concat!("tenon >= ", env!("CARGO_PKG_VERSION"));

fn pkg_config(options: &[&str]) -> Result<String, String> {
    let program = env::var("PKG_CONFIG").unwrap_or_else(|_| "pkg-config".into());
    let output = Command::new(&program)
        .args(options)
        .arg(PACKAGE)
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let reason = String::from_utf8_lossy(&output.stderr);
    Err(format!(
        "install tenon, and add the folder of tenon.pc to PKG_CONFIG_PATH. {}",
        reason.trim()
    ))
}

/// Splits at white space, except where a backslash escapes it.
fn words(line: &str) -> Vec<String> {
    let mut words = vec![Vec::new()];
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        let last = words.len() - 1;
        match byte {
            b'\\' => words[last].extend(bytes.next()),
            b' ' | b'\n' => words.push(Vec::new()),
            _ => words[last].push(byte),
        }
    }
    let text = |word: &Vec<u8>| String::from_utf8_lossy(word).into_owned();
    words.iter().map(text).collect()
}

fn main() -> Result<(), String> {
    for variable in ["PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "TENON_STATIC"] {
        println!("cargo:rerun-if-env-changed={variable}");
    }
    let options: &[&str] = match env::var_os("TENON_STATIC") {
        Some(_) => &["--libs", "--static"],
        None => &["--libs"],
    };
    for flag in words(&pkg_config(options)?) {
        if let Some(folder) = flag.strip_prefix("-L") {
            println!("cargo:rustc-link-search=native={folder}");
        } else if let Some(library) = flag.strip_prefix("-l") {
            println!("cargo:rustc-link-lib={library}");
        }
    }
    Ok(())
}
