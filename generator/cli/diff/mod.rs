//! `codegen diff` shows what changed between two releases or header folders.

mod coverage;
mod sides;

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::code::Code;
use super::{Outcome, print};
use crate::bindings::pipeline::{self, Pipeline};
use crate::cli::Options;
use crate::common::progress;
use crate::model::{Api, Target};
use crate::project::manifest::{DocSource, Selection};
use crate::reports::diff::{Accepted, Diff, End, Format, Kind, Severity};
use sides::{SideLoader, SideSource};

#[derive(clap::Args)]
pub struct Args {
    /// The old side: a release such as 13.3.0 or 13.3, or a folder of headers
    from: PathBuf,

    /// The new side: a release or a folder of headers
    #[arg(required_unless_present = "cuda_home")]
    to: Option<PathBuf>,

    /// Read the new side from this installed toolkit
    #[arg(long, value_name = "DIR")]
    cuda_home: Option<PathBuf>,

    /// Compare only these libraries. For a library that is versioned separately from the toolkit,
    /// NAME=OLD,NAME=NEW compares two of its versions
    #[arg(long = "lib", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,

    /// Compare only these targets
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',')]
    targets: Vec<Target>,

    /// Show only these kinds of declaration
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    kinds: Vec<Kind>,

    /// Show only these enums and their values
    #[arg(long = "enum", value_name = "NAME", value_delimiter = ',')]
    enums: Vec<String>,

    /// Show only the declarations that the Rust code in these files or folders uses, directly or
    /// through a type
    #[arg(long, value_name = "PATH")]
    used_by: Vec<PathBuf>,

    /// With --used-by, skip the files and folders whose path ends with PATH
    #[arg(long, value_name = "PATH", requires = "used_by")]
    exclude: Vec<PathBuf>,

    /// The output format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    /// With `header`, quote the headers' comments on status codes, if the headers are in a folder
    /// or in the cache; with `own`, do not [default: header for --format text, otherwise own]
    #[arg(long)]
    text: Option<DocSource>,

    /// Do not count the changes listed in this file toward --fail-on; `--format accept` prints such
    /// a file
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,

    /// Exit with 1 if a change that is shown has this severity or worse
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Threshold>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    /// Old code may stop compiling
    Source,
    /// Old binaries may misbehave
    Abi,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let accepted = args.accept.as_deref().map(Accepted::read).transpose()?;
    let mut sides = sides::selections(&project.manifest, &args.libraries, &args.targets)?;
    let (store, (from, to)) = (project.all_snapshots()?, args.sources()?);
    let code = (!args.used_by.is_empty())
        .then(|| Code::read(&args.used_by, &args.exclude, &project, &store))
        .transpose()?;
    let required = match &code {
        Some(code) => {
            coverage::select_used(&mut sides, code, &project.manifest, args.fail_on.is_some())?
        }
        None if args.fail_on.is_some() => sides[0].libraries.clone(),
        None => Vec::new(),
    };
    let versions = [&sides[0].versions, &sides[1].versions];
    let unread = ["roles", "families", "summaries"];
    let annotations = project.annotations_without(&sides[0].library_names(), &unread)?;
    let pipeline = Pipeline {
        project: &project,
        selection: sides[0].clone(),
        annotations,
        doc_source: DocSource::Own,
    };
    let reads_notes = args.format == Format::Notes;
    let mut loader = SideLoader { pipeline, store, options, reads_notes, required: &required };
    let [old, new] = loader.both([(&from, versions[0]), (&to, versions[1])])?;

    let Selection { targets, named_libraries: named, .. } = loader.pipeline.selection;
    let mut diff = Diff::of(&old, &new, &named, targets, &loader.pipeline.annotations);
    (diff.from, diff.to) = (from.label(&old, versions[0]), to.label(&new, versions[1]));
    let is_shared = |api: &Api| {
        let both = new.api(&api.library).map(|new| new.targets & api.targets & targets);
        !both.unwrap_or_default().is_empty() && (named.is_empty() || named.contains(&api.library))
    };
    ensure!(
        old.apis.iter().any(is_shared),
        "{} and {} have no library in common on the targets chosen; change --lib or --target",
        diff.from,
        diff.to
    );
    if !args.enums.is_empty() {
        diff.keep_enums(&args.enums, [&old, &new])?;
    }
    if !args.kinds.is_empty() {
        diff.keep_kinds(&args.kinds);
    }
    if let Some(code) = &code {
        coverage::require_compared(
            &required,
            &project.manifest,
            targets,
            [(&diff.from, &old), (&diff.to, &new)],
        )?;
        diff.keep_used(&code.usage, [&old, &new]);
    }
    if let Some(accepted) = &accepted {
        accepted.mark(&mut diff).iter().for_each(progress::note);
    }
    if args.quotes_headers() {
        let fetcher = LazyCell::new(|| options.fetcher(&project).ok());
        diff.quote_comments([&old, &new], |comment| {
            let (toolkit, side) =
                if comment.end == End::From { (&old, &sides[0]) } else { (&new, &sides[1]) };
            pipeline::recall(fetcher.as_ref()?, toolkit.release, side, comment)
        });
    }
    print(&diff.render(args.format)?)?;

    let limit = args.fail_on.map(|threshold| match threshold {
        Threshold::Source => Severity::Source,
        Threshold::Abi => Severity::Abi,
    });
    let is_over_limit = limit.is_some() && diff.worst() >= limit;
    if is_over_limit && accepted.is_some() && args.format != Format::Accept {
        progress::note(
            "some changes are not accepted; `--format accept` prints the lines that would accept them",
        );
    }
    Ok(if is_over_limit { Outcome::Flagged } else { Outcome::Done })
}

impl Args {
    /// NVIDIA's comments may not be republished, so by default only terminal output quotes them.
    fn quotes_headers(&self) -> bool {
        match self.format {
            Format::Text => self.text != Some(DocSource::Own),
            Format::Markdown | Format::Json => self.text == Some(DocSource::Header),
            Format::Notes | Format::Accept => false,
        }
    }

    fn sources(&self) -> Result<(SideSource<'_>, SideSource<'_>)> {
        let to = match (self.to.as_deref().map(SideSource::new).transpose()?, &self.cuda_home) {
            (Some(source), None) => source,
            (None, Some(folder)) => SideSource::Folder(folder, None),
            (Some(SideSource::Release(spec)), Some(folder)) => {
                SideSource::Folder(folder, Some(spec))
            }
            _ => bail!(
                "--cuda-home and the second folder both give the new side; remove one of them"
            ),
        };
        Ok((SideSource::new(&self.from)?, to))
    }
}
