//! Makes every decision about the generated crate: names, types, and which module defines what.
//!
//! For each major release, `shapes` turns each library's items into Rust definitions, `shared`
//! moves the types that several libraries declare into one module, and `inherit` keeps in each
//! minor release only what differs from the release before. The later passes add Rust names,
//! documentation and submodules. They all work on the data in `ir`.

mod checked;
pub mod checked_types;
mod constants;
mod definitions;
mod destructors;
mod doc_reexports;
mod docs;
mod enums;
mod features;
mod ids;
mod includes;
mod inherit;
mod input;
mod ir;
mod loader;
mod package;
mod per_thread;
pub mod platform;
mod prelude;
mod probes;
mod prototype;
mod records;
mod rust_names;
mod shapes;
mod shared;
mod status;
mod submodules;
pub mod surface;
mod typed;
mod view;

use anyhow::Result;

use crate::common::parallel;
use crate::compat::{Guards, unexplained_values};
use crate::model::{TargetSet, Toolkit};
pub use input::{Flavor, Input};
pub use ir::*;
pub use package::Package;

/// Everything that `render` needs in order to print the crate.
pub struct Crate<'a> {
    pub package: Package<'a>,
    pub releases: Vec<ReleaseModule>,
    pub status_pages: Vec<StatusPage>,
    /// Messages about entries that the user should add to the annotations.
    pub warnings: Vec<String>,
}

pub fn lower<'a>(input: &Input<'a>) -> Result<Crate<'a>> {
    let guards = Guards::derive(input.catalog, input.toolkits);
    let mut releases = Vec::new();
    for major in input.toolkits.chunk_by(|a, b| a.release.major == b.release.major) {
        let mut lowered = parallel::try_map(0..major.len(), |index| {
            let later: TargetSet = major[index..].iter().flat_map(Toolkit::targets).collect();
            shapes::release(input, &major[index], later, &guards)
        })?;
        shared::extract(input.manifest, &mut lowered);
        inherit::link(&mut lowered);
        rust_names::fill(&mut lowered);
        parallel::for_each(lowered.iter_mut().zip(major), |(release, toolkit)| {
            parallel::for_each(&mut release.modules, |module| {
                status::fill(input, major, module);
                docs::fill(input, major, toolkit, module);
                ids::document(input.catalog, module);
                submodules::add_raw(module);
            });
        });
        releases.extend(lowered);
    }
    let status_pages = status::pages(input);
    let unchecked = checked::fill(input, &mut releases)?;
    let untyped = typed::fill(input, &mut releases)?;
    destructors::fill(input, &mut releases)?;
    prelude::fill(&mut releases);
    doc_reexports::fill(&mut releases);
    let unexplained =
        parallel::map(input.libraries(), |name| unexplained_values(input.catalog, name));
    let warnings = [
        status::warnings(input, &status_pages),
        guards.warnings,
        unexplained.into_iter().flatten().collect(),
        ids::warnings(&releases),
        unchecked,
        untyped,
    ]
    .concat();
    Ok(Crate { package: Package::new(input, &releases), releases, status_pages, warnings })
}
