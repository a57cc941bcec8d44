//! `kernels` writes typed launchers for a user's CUDA sources, or checks whether they are stale.

mod args;
mod banner;
mod seal;
mod toolkit;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

pub use self::args::Args;
use self::args::{CompilerName, Flavor};
use crate::cli::options::Options;
use crate::cli::outcome::{Outcome, count, print};
use crate::common::{paths, progress};
use crate::kernels::inputs::Inputs;
use crate::kernels::options::CompilerOptions;
use crate::kernels::pipeline;
use crate::kernels::request::Request;
use crate::output::{GeneratedFile, command_line};

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let (out, shown) = (GeneratedFile::open(&args.out, banner::MARK)?, args.out.display());
    let (folder, mut args) = (out.folder()?, args.clone());
    let recorded = banner::read(&out.text, &folder).with_context(|| shown.to_string())?;
    if let Some(recorded) = recorded.filter(|_| args.check || args.sources.is_empty()) {
        banner::fill_in(&mut args, recorded);
    }
    locate_files(&mut args, &folder)?;
    let compiler_options = check_options(&mut args)?;

    let project = options.project()?;
    let mut fetcher = options.fetcher(&project)?;
    let release = toolkit::release(&mut args, &project.manifest, &mut fetcher)?;
    let (head, inputs) =
        (banner::write(&args, &folder)?, Inputs::scan(&args.sources, &args.include));
    let (old_seal, old_text) = seal::split(&out.text);
    let [old_command, new_command] = [&out.text, &head].map(|text| command_line::recorded(text));
    let up_to_date = || print(&format!("{shown} is up to date\n")).map(|()| Outcome::Done);
    if args.check
        && old_command == new_command
        && old_seal == seal::line(&old_text, &inputs, release)
    {
        return up_to_date();
    }

    let request = Request {
        sources: &args.sources,
        include_dirs: &args.include,
        folder: &folder,
        current_dir: &std::env::current_dir()?,
        flavor: args.flavor.unwrap_or(Flavor::Core).name(),
        compiler: &toolkit::compiler(&args, release)?,
        release,
        architectures: &args.arch,
        instances: &args.instantiate,
        families: &args.generic,
        host_functions: args.host_functions,
        options: &compiler_options,
        with_nvcc: &banner::fix_command(
            &Args { compiler: Some(CompilerName::Nvcc), ..args.clone() },
            false,
        )?,
    };
    let generated = pipeline::generate(&request, &inputs, &mut fetcher)?;
    let text = format!("{head}\n{}", generated.text);
    if args.check && old_text != text {
        let state = if out.text.is_empty() { "missing" } else { "stale" };
        let command = banner::fix_command(&args, old_command == new_command)?;
        print(&format!("{shown} is {state}; to fix, run `codegen {command}`\n"))?;
        return Ok(Outcome::Flagged);
    }
    let seal =
        if generated.is_covered { seal::line(&text, &inputs, release) } else { String::new() };
    if args.check || !out.replace(&format!("{head}{seal}\n{}", generated.text))? {
        return up_to_date();
    }
    if let Some(old) = old_command.filter(|old| Some(old) != new_command.as_ref()) {
        let old = command_line::join(&old)?;
        progress::note(format_args!(
            "{shown} was rewritten, and its options have changed from those of `codegen {old}`"
        ));
    }
    let (one, many) = if args.host_functions {
        ("host function", "host functions")
    } else {
        ("launcher", "launchers")
    };
    print(&format!("Wrote {shown}, with {}\n", count(generated.count, one, many)))?;
    Ok(Outcome::Done)
}

/// Makes the paths of the sources and the `-I` folders absolute, and drops any repeated source.
fn locate_files(args: &mut Args, folder: &Path) -> Result<()> {
    let out = args.out.display();
    ensure!(
        !args.sources.is_empty(),
        "{out} records no source yet; name one, as in `codegen kernels FILE.cu --out {out}`"
    );
    for path in args.sources.iter_mut().chain(&mut args.include) {
        *path = paths::keeping_links(path, folder)
            .with_context(|| format!("cannot find {}; check the path", path.display()))?;
    }
    let mut sources = IndexMap::new();
    for source in args.sources.drain(..) {
        ensure!(source.is_file(), "{} is a folder; name the `.cu` files in it", source.display());
        sources.entry(source.canonicalize()?).or_insert(source);
    }
    args.sources.extend(sources.into_values());
    Ok(())
}

fn check_options(args: &mut Args) -> Result<CompilerOptions> {
    args.arch.sort();
    args.arch.dedup();
    if let Some([a, b]) = args.arch.windows(2).find(|it| it[0].number == it[1].number) {
        bail!(
            "--arch has both {a} and {b}, and a GPU would only ever load one; leave the other out"
        );
    }
    if args.host_functions {
        ensure!(
            *args.compiler.get_or_insert(CompilerName::Nvcc) != CompilerName::Nvrtc,
            "NVRTC compiles no host code; with --host-functions, leave out --compiler nvrtc"
        );
        ensure!(
            args.arch.is_empty() && args.instantiate.is_empty() && args.generic.is_empty(),
            "--host-functions writes no launchers, so it takes no --arch, --instantiate or --generic; \
             write launchers to another file"
        );
    }
    let options = match args.compiler {
        None | Some(CompilerName::Nvrtc) => {
            CompilerOptions::for_nvrtc(&args.define, &args.options)?
        }
        Some(_) => CompilerOptions::for_nvcc(&args.define, &args.options)?,
    };
    if !args.arch.is_empty() {
        options.check_for_embedding()?;
    }
    Ok(options)
}
