//! Hashes the sources that a study's results depend on, so that a rebuilt tway never reuses what an older one got
//! differently. A package has no sibling crates; there the version says it all.

use sha2::{Digest, Sha256};

fn main() {
    for (name, folders) in [("GENERATORS", &["../algorithms/src"][..]), ("HARNESS", &["../datasets/src", "src"])] {
        let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        for folder in folders.iter().filter(|folder| std::path::Path::new(folder).is_dir()) {
            println!("cargo::rerun-if-changed={folder}");
            let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            let sources = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs"));
            sources.flat_map(|file| std::fs::read(file.path())).for_each(|bytes| hash.update(bytes));
        }
        let digits: String = hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        println!("cargo::rustc-env=TWAY_{name}={digits}");
    }
}
