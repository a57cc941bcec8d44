//! What the code needs without naming it: for the crates that call CUDA on its behalf, and for the
//! compiled kernels that it embeds.

use super::context::{Context, Kind, Need, exactly};
use crate::model::MinorRelease;
use crate::reports::usage::{Image, Mention};

/// The oldest driver and the oldest NVRTC that `ctk-core` works with.
const CORE_MINIMUM: MinorRelease = MinorRelease { major: 12, minor: 0 };

pub fn needs<'a>(context: &Context<'a>) -> Vec<Need<'a>> {
    let images =
        context.usage.images().map(|(image, mention)| self::image(context, image, mention));
    core(context).into_iter().chain(cudarc(context)).chain(images).collect()
}

fn core<'a>(context: &Context<'a>) -> Vec<Need<'a>> {
    let Some(mention) = context.usage.crate_mention("ctk_core") else { return Vec::new() };
    let need = |library, mention| Need::new(library, Kind::Crate, exactly(CORE_MINIMUM), mention);
    let driver = need(&context.manifest.toolkit.driver, mention);
    let compiler = context.usage.identifier("Compiler").map(|mention| {
        need("nvrtc", mention)
            .because("ctk-core compiles kernels with NVRTC while the program runs.")
    });
    [driver.because("ctk-core runs on no older driver.")].into_iter().chain(compiler).collect()
}

/// cudarc's safe types call whatever the release that it is built for offers.
fn cudarc<'a>(context: &Context<'a>) -> Vec<Need<'a>> {
    let (usage, libraries) = (context.usage, &context.manifest.libraries);
    let (release, why) = match context.chosen.or(usage.cudarc_release()) {
        Some(release) => {
            (release, format!("cudarc is built for {release}, and its own calls may need that."))
        }
        None => (context.newest, unknown_release("cudarc is built for")),
    };
    let mut needs: Vec<Need> = Vec::new();
    for (file, path) in usage.paths() {
        let is_cudarc = |name: &String| usage.crate_names("cudarc").any(|known| known == name);
        let Some(start) = path.segments.iter().position(is_cudarc) else { continue };
        let inner = &path.segments[start + 1..];
        let named = inner.first().and_then(|name| libraries.get_key_value(name));
        let library = named.map_or(&context.manifest.toolkit.driver, |(name, _)| name);
        let is_raw = inner.iter().any(|name| name == "sys");
        let has_own_versions = context.manifest.own_versioned_component(library).is_some();
        if !is_raw && !has_own_versions && needs.iter().all(|need| need.library != library) {
            let mention = Mention { name: "cudarc".into(), file: file.to_owned(), line: path.line };
            needs.push(Need::new(library, Kind::Crate, exactly(release), mention).guessed(&why));
        }
    }
    needs
}

fn image<'a>(context: &Context<'a>, image: Image, mention: Mention) -> Need<'a> {
    let driver = &context.manifest.toolkit.driver;
    let need = |release| Need::new(driver, Kind::Image, exactly(release), mention.clone());
    match (image, context.chosen) {
        (Image::Cubin(Some(release)), _) => {
            need(MinorRelease { minor: 0, ..release }).because(format!(
                "CUDA {release} compiled them, so they need a driver of that major release. A GPU \
             that they have no machine code for needs the PTX, and with that a driver of {release}."
            ))
        }
        (Image::Ptx(Some(release)), _) => {
            need(release).because("An older driver cannot compile this version of PTX.")
        }
        (_, Some(release)) => need(release)
            .guessed(format!("These kernels are taken to be compiled by CUDA {release}.")),
        (_, None) => need(context.newest).guessed(unknown_release("compiles these kernels")),
    }
}

fn unknown_release(role: &str) -> String {
    format!("Nothing shows which release {role}, so the newest is assumed. Name it with --ctk.")
}
