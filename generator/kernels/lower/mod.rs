//! Decides the names, types and assertions in a launcher file. They are the same for `ctk-core` and
//! for `cudarc`.

mod checks;
mod comments;
mod generics;
mod host_functions;
mod ir;
mod launchers;
mod lookup;
mod merge;
mod methods;
mod registers;
mod sources;
mod spelling;
mod types;

use anyhow::{Result, ensure};

pub use self::checks::{CHECKS_FILE, Checks, Subject, checks};
pub use self::ir::*;
pub use self::lookup::name_expression;
use self::merge::Merged;
pub use self::sources::header_aliases;
use self::spelling::Names;
use super::device::Device;
use super::model::{Kind, Program};
use super::request::Request;
use crate::common::progress;

/// Also returns the warnings, which explain a failure too.
pub fn launchers(
    programs: &[Program],
    request: &Request,
    device: &Device,
) -> (Result<Launchers>, Vec<String>) {
    let merged = Vec::from_iter(programs.iter().map(|it| Merged::new(it, request.release)));
    let mut warnings = Vec::from_iter(merged.iter().flat_map(|it| it.warnings.clone()));
    (lower(&merged, request, device, &mut warnings), warnings)
}

fn lower(
    merged: &[Merged],
    request: &Request,
    device: &Device,
    warnings: &mut Vec<String>,
) -> Result<Launchers> {
    let mut names = Names::new(merged, request.host_functions.then_some(&device.stream_tag));
    let mut file = Launchers::default();
    for (index, own) in merged.iter().enumerate() {
        let names = names.of_source(index);
        let constants = own.constants.iter().filter(|it| names.defines_constant(&it.0.expression));
        file.constants.extend(constants.map(|it| types::constant(it, names)));
        let defined = own.types.iter().filter(|it| names.defines_type(it.0));
        file.types.extend(defined.filter_map(|(key, it)| types::define(key, it, own, names)));
        file.has_half |= own.types.keys().any(|key| names.of(key).starts_with("half::"));
        file.sources.push(sources::source(own, request)?);
    }
    file.has_padding = file.types.iter().flat_map(|it| &it.members).any(|it| it.is_padding);
    let shown = progress::list(merged.iter().map(|it| it.program.name()));
    if request.host_functions {
        file.functions = host_functions::all(merged, &mut names)?;
        ensure!(
            !file.functions.is_empty(),
            "found no `extern \"C\"` host function that {shown} defines; for its kernels, leave out \
             --host-functions"
        );
        return Ok(file);
    }

    let mut methods = Vec::new();
    for method in methods::all(merged)? {
        let (own, names) = (&merged[method.source], names.of_source(method.source));
        let lookup = lookup::lookup(&method, request, warnings);
        file.sources[method.source].expressions.extend(lookup.expression.clone());
        match method.bound.declaration.kind {
            _ if lookup.names.is_empty() => continue,
            Kind::Variable => file.variables.push(launchers::variable(&method, lookup, own, names)),
            _ => file.kernels.push(launchers::launcher(&method, lookup, own, names)),
        }
        methods.push(method);
    }
    ensure!(
        !file.kernels.is_empty(),
        "found no kernel to launch in {shown}; define a `__global__` function, or fix any kernel \
         that a warning above reports as skipped"
    );
    (file.generics, file.element) =
        generics::all(&methods, &file.kernels, request.families, &mut names)?;
    let fields = file.types.iter().flat_map(|it| &it.members).map(|it| &it.text);
    let params = file.kernels.iter().flat_map(|it| &it.params).map(|it| &it.ty);
    let mut written = fields.chain(params).chain(file.variables.iter().map(|it| &it.element));
    file.has_void = written.any(|ty| ty.contains("c_void"));
    file.global = names.fresh("Global");
    file.compiles_at_load = request.compiles_at_load();
    file.takes_modules = merged.iter().all(|it| !it.program.differs_under_nvcc);
    file.takes_linked_module = file.takes_modules && methods::have_distinct_symbols(&methods);
    ensure!(
        file.takes_modules || file.compiles_at_load || !request.architectures.is_empty(),
        "these launchers could not be loaded, as they would have neither `load` nor `from_module`; \
         use --compiler nvcc, or --arch"
    );
    Ok(file)
}
