//! Finds the requirements that come from crates that call CUDA for the user's code, and from the
//! compiled kernels that this code embeds.

use super::evidence::{Cause, Evidence, Requirement, exactly};
use crate::model::MinorRelease;
use crate::reports::usage::{KernelImage, Mention};

/// The oldest driver and the oldest toolkit that `ctk-core` works with.
const CORE_MINIMUM: MinorRelease = MinorRelease { major: 12, minor: 0 };

pub fn requirements<'a>(evidence: &Evidence<'a>) -> Vec<Requirement<'a>> {
    let images =
        evidence.usage.images().map(|(image, mention)| self::image(evidence, image, mention));
    core(evidence).into_iter().chain(cudarc(evidence)).chain(images).collect()
}

fn core<'a>(evidence: &Evidence<'a>) -> Vec<Requirement<'a>> {
    let Some(mention) = evidence.usage.crate_mention("ctk_core") else { return Vec::new() };
    let requirement =
        |library, mention| Requirement::new(library, Cause::Crate, exactly(CORE_MINIMUM), mention);
    let driver = requirement(&evidence.manifest.toolkit.driver, mention);
    let usage = evidence.usage;
    let uses = [
        (
            "nvrtc",
            usage.identifier("Compiler").or(usage.compiling_launcher()),
            "compiles kernels with NVRTC while the program runs",
        ),
        ("cublas", usage.identifier("Blas"), "multiplies matrices with cuBLAS"),
        ("curand", usage.identifier("Random"), "draws random numbers with cuRAND"),
    ];
    let libraries = uses.into_iter().filter_map(|(library, mention, action)| {
        Some(requirement(library, mention?).because(format!("ctk-core {action}.")))
    });
    [driver.because("ctk-core does not support older drivers.")]
        .into_iter()
        .chain(libraries)
        .collect()
}

/// cudarc's safe types may call any function of the release that cudarc is built for.
fn cudarc<'a>(evidence: &Evidence<'a>) -> Vec<Requirement<'a>> {
    let (usage, libraries) = (evidence.usage, &evidence.manifest.libraries);
    let (release, why) = match evidence.chosen.or(usage.cudarc_release()) {
        Some(release) => {
            (release, format!("cudarc is built for {release}, and may call any function of it."))
        }
        None => (evidence.newest, unknown_release("cudarc is built for")),
    };
    let mut requirements: Vec<Requirement> = Vec::new();
    for (file, path) in usage.paths() {
        let is_cudarc = |name: &String| usage.crate_names("cudarc").any(|known| known == name);
        let Some(start) = path.segments.iter().position(is_cudarc) else { continue };
        let inner = &path.segments[start + 1..];
        let named = inner.first().and_then(|name| libraries.get_key_value(name));
        let library = named.map_or(&evidence.manifest.toolkit.driver, |(name, _)| name);
        let is_raw = inner.iter().any(|name| name == "sys");
        let has_own_versions = evidence.manifest.own_versioned_component(library).is_some();
        if !is_raw
            && !has_own_versions
            && requirements.iter().all(|requirement| requirement.library != library)
        {
            let mention = Mention { name: "cudarc".into(), file: file.to_owned(), line: path.line };
            requirements.push(
                Requirement::new(library, Cause::Crate, exactly(release), mention).guessed(&why),
            );
        }
    }
    requirements
}

fn image<'a>(evidence: &Evidence<'a>, image: KernelImage, mention: Mention) -> Requirement<'a> {
    let driver = &evidence.manifest.toolkit.driver;
    let requirement =
        |release| Requirement::new(driver, Cause::Image, exactly(release), mention.clone());
    match (image, evidence.chosen) {
        (KernelImage::Cubin(Some(release)), _) => {
            requirement(MinorRelease { minor: 0, ..release }).because(format!(
                "CUDA {release} compiled these kernels, so they need a driver of that major release. \
                 On a GPU that they have no machine code for, their PTX needs a driver of {release}."
            ))
        }
        (KernelImage::Ptx(Some(release)), _) => {
            requirement(release).because("An older driver cannot compile this version of PTX.")
        }
        (_, Some(release)) => requirement(release)
            .guessed(format!("These kernels are assumed to be compiled by CUDA {release}.")),
        (_, None) => requirement(evidence.newest).guessed(unknown_release("compiles these kernels")),
    }
}

fn unknown_release(role: &str) -> String {
    format!("Nothing shows which release {role}, so the newest is assumed. Pass --ctk to name it.")
}
