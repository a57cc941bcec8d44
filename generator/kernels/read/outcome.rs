//! Applies the compiler's verdict to the declarations, in the same way for NVRTC and for nvcc.

use std::fmt::Display;

use anyhow::{Error, Result, bail};
use wildmatch::WildMatch;

use crate::kernels::compile::{Diagnostic, Failure, Log, ptx};
use crate::kernels::model::{Architecture, Image, Kind, Program, Variant, describe};
use crate::kernels::parse::Job;

/// The architectures to try for a source without `--arch`: the usual ones, and then `others`.
pub fn candidates(job: &Job, others: impl IntoIterator<Item = Architecture>) -> Vec<Architecture> {
    let usual = job.device.tried_architectures.iter().map(|it| Architecture::with_features(*it));
    indexmap::IndexSet::<_>::from_iter(usual.chain(others)).into_iter().collect()
}

/// Whether compiling for another architecture could succeed after this error.
pub fn may_depend_on_architecture(error: &Error) -> bool {
    let is_final = |it: &Failure| it.missing_header().is_some() || it.mentions("Unresolved extern");
    error.downcast_ref().is_some_and(|it| !is_final(it))
}

/// The warning for architectures that the source does not compile for, when another one does.
pub fn refusal(architectures: impl Display, error: &Error) -> String {
    let failure = error.downcast_ref::<Failure>();
    let cause =
        failure.map_or_else(|| error.to_string(), |it| it.log.errors[0].first_line().into());
    format!("the source does not compile for {architectures}: {cause}")
}

/// Adds to the compiler's error what it was doing, and the cause or the next step where it is known.
pub fn explained(
    mut error: Error,
    job: &Job,
    compiler: &str,
    architecture: Architecture,
    is_users: impl Fn(&str) -> bool,
) -> Error {
    let Some(failure) = error.downcast_mut::<Failure>() else { return error };
    failure.log.warnings = own_warnings(&failure.log, is_users).collect();
    let advice = if failure.mentions("--gpu-architecture")
        || failure.mentions("Unsupported gpu arch")
    {
        "; this release does not know it, so leave it out of --arch, or choose another with --ctk"
    } else if failure.mentions("requires separate compilation")
        || failure.mentions("device-side kernel launch")
        || failure.mentions(&job.device.launch_functions)
    {
        LAUNCHES_KERNELS
    } else if failure.mentions("Unresolved extern") {
        NEEDS_LINKING
    } else if failure.missing_header().is_some() {
        "; name the header's folder with -I"
    } else {
        ""
    };
    failure.heading =
        format!("{compiler} cannot compile {} for {architecture}{advice}", job.shown_source());
    error
}

const LAUNCHES_KERNELS: &str = ", since its device code launches a kernel. That needs linking with \
    the device runtime: build and link the image yourself, and generate with `--compiler nvcc -- \
    -rdc=true` and without --arch";

const NEEDS_LINKING: &str = ", since it uses device code that it does not define. Include the \
    definition, or link the image yourself and generate with `--compiler nvcc -- -rdc=true` and \
    without --arch";

/// Fails if the driver could not load the image without linking it to others.
pub fn check_self_contained(job: &Job, image: &Image) -> Result<()> {
    let is_drivers =
        |name: &str| job.device.driver_functions.iter().any(|it| WildMatch::new(it).matches(name));
    let mut missing =
        ptx::symbols(&image.ptx).external.into_iter().filter(|name| !is_drivers(name));
    match missing.next() {
        None => Ok(()),
        Some(name) => {
            let is_launch = name.contains(&job.device.launch_functions);
            let cause = if is_launch { LAUNCHES_KERNELS } else { NEEDS_LINKING };
            bail!(
                "{} would not load{cause}. The first missing symbol is `{name}`",
                job.shown_source()
            )
        }
    }
}

/// The warnings that are about the user's files, or about no file.
pub fn own_warnings(
    log: &Log,
    is_users: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Diagnostic> {
    log.warnings.iter().filter(move |it| it.place().is_none_or(|(file, _)| is_users(file))).cloned()
}

/// Keeps only what the compiler has defined, and the variants that it would accept. Each compiled
/// variant must have its `compiled_symbol`s, and the program its images.
pub fn settle(program: &mut Program) {
    let images = &program.images;
    let is_compiled = |variant: &Variant| images.iter().any(|it| variant.covers(it.architecture));
    let compiled = Vec::from_iter(program.variants.iter().filter(|it| is_compiled(it)));
    let shared_errors = Vec::from_iter(compiled.iter().flat_map(|it| it.errors.clone()));
    let declarations = compiled.iter().flat_map(|it| &it.declarations);
    let undefined = Vec::from_iter(declarations.filter(|it| it.compiled_symbol.is_none()).cloned());

    let mut warnings = Vec::new();
    for image in images {
        let variant = compiled.iter().find(|it| it.covers(image.architecture));
        warnings.extend(variant.into_iter().flat_map(|variant| unbound_kernels(variant, image)));
    }
    for requested in undefined.iter().filter(|it| it.is_requested) {
        warnings.push(format!(
            "skipped the kernel `{}`: it is declared, but not defined",
            requested.shown()
        ));
    }
    let mut refused: Vec<(std::ops::Range<u32>, String)> = Vec::new();
    program.variants.retain_mut(|variant| {
        if is_compiled(variant) {
            variant.declarations.retain(|it| it.compiled_symbol.is_some());
            return true;
        }
        // A further declaration for these architectures may be the definition.
        variant.declarations.retain(|own| {
            !undefined
                .iter()
                .any(|it| it.overload == own.overload && it.times_declared >= own.times_declared)
        });
        variant.declarations.iter_mut().for_each(|it| it.compiled_symbol = None);
        let Some(error) = variant.errors.iter().find(|it| !shared_errors.contains(it)) else {
            return true;
        };
        match refused.last_mut() {
            Some((last, same)) if last.end == variant.architectures.start && same == error => {
                last.end = variant.architectures.end;
            }
            _ => refused.push((variant.architectures.clone(), error.clone())),
        }
        false
    });
    for (range, error) in refused {
        warnings
            .push(format!("the source does not seem to compile for {}: {error}", describe(&range)));
    }
    program.warnings.extend(warnings);
}

/// A warning for each of the user's kernels in the image that libclang could not find.
fn unbound_kernels(variant: &Variant, image: &Image) -> Vec<String> {
    let mut symbols = ptx::symbols(&image.ptx).kernels;
    let bound = variant.declarations.iter().filter(|it| it.kind == Kind::Kernel);
    bound
        .filter_map(|it| it.compiled_symbol.as_deref())
        .for_each(|symbol| _ = symbols.remove(symbol));
    let warning = |symbol: &str| {
        let is_its =
            |name: &&String| symbol == *name || symbol.contains(&format!("{}{name}", name.len()));
        let name = variant.kernel_names.iter().find(is_its)?;
        Some(format!(
            "skipped a kernel `{name}`, with the symbol {symbol}: libclang cannot name it. A template \
             argument may be a lambda or a local type; if not, name it with --instantiate"
        ))
    };
    symbols.into_iter().filter_map(warning).collect()
}
