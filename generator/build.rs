//! Rebuilds the generator when an embedded folder gains or loses a file, which rustc cannot see.

fn main() {
    for folder in ["annotations", "generated/api", "support", "sysroot", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // The generator must build in order to restore snapshots that were deleted.
    let _ = std::fs::create_dir_all("generated/api");
}
