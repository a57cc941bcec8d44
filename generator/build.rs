//! Rebuilds the generator when an embedded folder gains or loses a file, which rustc cannot see.

fn main() {
    for folder in ["annotations", "generated/api", "support", "sysroot", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // A package has a copy of what the link leads to. A checkout on Windows may have no link.
    let homes = ["core/include", "sysroot/kernels/include"];
    let home = homes.into_iter().find(|it| std::path::Path::new(it).is_dir()).unwrap_or(homes[1]);
    println!("cargo::rerun-if-changed={home}");
    let root = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    println!("cargo::rustc-env=CTK_DEVICE_HEADERS={root}/{home}");
    // The generator must build in order to restore snapshots that were deleted.
    let _ = std::fs::create_dir_all("generated/api");
}
