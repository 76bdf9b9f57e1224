//! Hashes all that a study's results depend on, so that a rebuilt tway never reuses what an older one got differently:
//! the sources, the versions of the dependencies and the compiler. A package has no sibling crates; there its version
//! stands for their sources.

use std::path::Path;

use sha2::{Digest, Sha256};

/// The workspace's, and a package's own.
const DEPENDENCIES: [&str; 3] = ["../Cargo.lock", "../Cargo.toml", "Cargo.lock"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiler = std::process::Command::new(std::env::var("RUSTC")?).arg("--version").output()?.stdout;
    for (name, folders) in [
        ("GENERATORS", &["../algorithms/src"][..]),
        ("HARNESS", &["../formats/src", "../datasets/src", "../runner/src", "src"]),
    ] {
        let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        hash.update(&compiler);
        for path in DEPENDENCIES.iter().chain(folders).filter(|path| Path::new(path).exists()) {
            println!("cargo::rerun-if-changed={path}");
            for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
                let entry = entry?;
                if entry.path().extension().is_some_and(|ending| ending == "rs" || ending == "lock" || ending == "toml")
                {
                    hash.update(std::fs::read(entry.path())?);
                }
            }
        }
        let digits: String = hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        println!("cargo::rustc-env=TWAY_{name}={digits}");
    }
    Ok(())
}
