//! What the toolkit's libraries require of the driver.

use std::cmp::Reverse;

use super::context::{Context, Kind, Need};
use crate::compat::MinVersion;
use crate::model::MinorRelease;

/// `toolkit` are the code's needs of the libraries that are not part of the driver.
pub fn needs<'a>(context: &Context<'a>, toolkit: &[Need<'a>]) -> Vec<Need<'a>> {
    let on_driver = || toolkit.iter().filter(|need| opens_driver(context, need.library));
    let mut needs = Vec::new();

    // A toolkit runs on any driver of its own major release, and on none of an earlier one.
    let order =
        |need: &&Need| Reverse((need.floor.release.major, need.floor.is_exact, !need.is_guess));
    needs.extend(on_driver().min_by_key(order).map(|need| {
        let floor =
            MinVersion { release: MinorRelease { minor: 0, ..need.floor.release }, ..need.floor };
        let why = need.why.clone().filter(|_| need.is_guess);
        Need { kind: Kind::Toolkit, floor, why, ..need.clone() }
    }));

    // There are two exceptions: the runtime's new features, and PTX.
    let is_new_in_minor = |need: &&Need| need.floor.is_exact && need.floor.release.minor > 0;
    for need in
        on_driver().filter(is_new_in_minor).filter(|need| wraps_driver(context, need.library))
    {
        let why = format!("A new feature of the {} usually needs as new a driver.", need.library);
        needs.push(need.clone().guessed(why));
    }
    let is_about_ptx = |need: &&Need| {
        need.kind == Kind::Function && need.mention.name.to_lowercase().contains("ptx")
    };
    let highest = toolkit.iter().map(|need| need.floor).max();
    if let Some((need, floor)) = on_driver().find(is_about_ptx).zip(highest) {
        let why = "A driver loads only PTX from a toolkit that is no newer than itself.";
        needs.push(Need { floor, ..need.clone() }.guessed(why));
    }
    needs
}

fn opens_driver(context: &Context, library: &str) -> bool {
    let libraries = &context.manifest.libraries;
    let opened = |name: &str| libraries[name].load.opens.iter().flatten().map(String::as_str);
    let mut below =
        context.manifest.library_and_needs(library).flat_map(|name| opened(name).chain([name]));
    below.any(|name| context.is_part_of_driver(name))
}

/// Whether the library is another interface to the driver. Its headers then ship with the driver's.
fn wraps_driver(context: &Context, library: &str) -> bool {
    let component = |name: &str| context.manifest.libraries[name].components.first();
    component(library) == component(&context.manifest.toolkit.driver)
}
