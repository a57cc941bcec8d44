//! `kernels` writes typed launchers for a user's CUDA source, or checks whether they are stale.

mod args;
mod banner;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::args::Args;
use self::args::Flavor;
use crate::cli::options::Options;
use crate::cli::outcome::{Outcome, count, print};
use crate::common::progress;
use crate::kernels::options::CompilerOptions;
use crate::kernels::pipeline::{self, Request};
use crate::model::ReleaseSpec;
use crate::output::{GeneratedFile, command_line};

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let (out, shown) = (GeneratedFile::open(&args.out, banner::MARK)?, args.out.display());
    let (folder, mut args) = (out.folder()?, args.clone());
    let recorded = banner::read(&out.text, &folder).with_context(|| shown.to_string())?;
    if let Some(recorded) = recorded.filter(|_| args.check || args.source.is_none()) {
        banner::fill_in(&mut args, recorded);
    }
    let Some(source) = &args.source else {
        bail!(
            "{shown} records no source yet; name one, as in `codegen kernels FILE.cu --out {shown}`"
        );
    };
    let source = canonical(source)?;
    ensure!(source.is_file(), "{} is a folder; name a `.cu` file in it", source.display());
    args.include = args.include.iter().map(|it| canonical(it)).collect::<Result<_>>()?;
    args.arch.sort();
    args.arch.dedup();
    if let Some([a, b]) = args.arch.windows(2).find(|it| it[0].number == it[1].number) {
        bail!(
            "--arch has both {a} and {b}, and a GPU would only ever load one; leave the other out"
        );
    }

    let project = options.project()?;
    let mut fetcher = options.fetcher(&project)?;
    let pinned = &project.manifest.releases;
    let release = match args.ctk {
        Some(spec) => fetcher.resolve(spec, pinned)?,
        None => *pinned.iter().max().context("the project has no release; name one with --ctk")?,
    };
    // The release is recorded, so that embedded images stay the same when a newer one is pinned.
    if args.ctk.is_some() || !args.arch.is_empty() {
        args.ctk = Some(ReleaseSpec::Exact(release));
    }
    let head = banner::write(&args, &source, &folder)?;
    let compiler = CompilerOptions::new(&args.define, &args.compiler)?;
    if !args.arch.is_empty() {
        compiler.check_for_embedding()?;
    }
    let request = Request {
        source: &source,
        folder: &folder,
        include_dirs: &args.include,
        flavor: args.flavor.unwrap_or(Flavor::Core).name(),
        release,
        architectures: &args.arch,
        instances: &args.instantiate,
        options: &compiler.all,
        clang_options: &compiler.for_clang,
    };
    let generated = pipeline::generate(&request, &mut fetcher)?;
    let text = head + &generated.text;
    let [old_command, new_command] = [&out.text, &text].map(|text| command_line::recorded(text));

    if args.check && out.text != text {
        let state = if out.text.is_empty() { "missing" } else { "stale" };
        let command = banner::fix_command(&args, &source, old_command == new_command)?;
        print(&format!("{shown} is {state}; to fix, run `codegen {command}`\n"))?;
        return Ok(Outcome::Flagged);
    }
    if !out.replace(&text)? {
        return print(&format!("{shown} is up to date\n")).map(|()| Outcome::Done);
    }
    if let Some(old) = old_command.filter(|old| Some(old) != new_command.as_ref()) {
        let old = command_line::join(&old)?;
        progress::note(format_args!(
            "{shown} was rewritten, and its options have changed from those of `codegen {old}`"
        ));
    }
    print(&format!("Wrote {shown}, with {}\n", count(generated.kernels, "launcher", "launchers")))?;
    Ok(Outcome::Done)
}

fn canonical(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path)
        .with_context(|| format!("cannot find {}; check the path", path.display()))
}
