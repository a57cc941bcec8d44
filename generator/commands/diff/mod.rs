//! `codegen diff`: two releases or header folders in, what changed between them out.

mod sides;

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{Outcome, print};
use crate::diff::{Diff, End, Format, Kind, Severity};
use crate::manifest::Text;
use crate::model::Target;
use crate::parse::recall_comment;
use crate::source::{Options, Source};
use sides::{Loader, Origin, cached_headers};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The old side: a release such as 13.3.0 or 13.3, or a folder of headers
    from: PathBuf,

    /// The new side
    #[arg(required_unless_present = "cuda_home")]
    to: Option<PathBuf>,

    /// Read the new side from this installed toolkit
    #[arg(long, value_name = "DIR")]
    cuda_home: Option<PathBuf>,

    /// Only these libraries. A=OLD,A=NEW compares two versions of one that has its own
    #[arg(long = "lib", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,

    /// Only these targets
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',')]
    targets: Vec<Target>,

    /// Only these kinds of declaration
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    kinds: Vec<Kind>,

    /// Only these enums and their values
    #[arg(long = "enum", value_name = "NAME", value_delimiter = ',')]
    enums: Vec<String>,

    /// Who reads the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    /// Whether to quote the headers' comments on status codes, where they are at hand
    #[arg(long, default_value = "header")]
    text: Text,

    /// Exit with 1 if a change that is shown has this severity or worse
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Threshold>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Threshold {
    /// Old code may stop compiling
    Source,
    /// Old binaries may misbehave
    Abi,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let [selection, later] = sides::selections(&project.manifest, &args.libraries, &args.targets)?;
    let versions = [selection.versions.clone(), later.versions];
    let source = Source::new(&project, selection, Text::Own)?;
    let mut loader = Loader { source, store: project.snapshots()?, options };
    let (from, to) = args.origins()?;
    let [old, new] = loader.both([(&from, &versions[0]), (&to, &versions[1])])?;

    let targets = loader.source.selection.targets;
    let mut diff = Diff::new(&old, &new, targets, &loader.source.annotations);
    (diff.from, diff.to) = (from.label(&old, &versions[0]), to.label(&new, &versions[1]));
    let is_shared =
        |library: &str, held| new.api(library).is_some_and(|api| !(api.targets & held).is_empty());
    ensure!(
        old.apis.iter().any(|api| is_shared(&api.library, api.targets & targets)),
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
    if args.text == Text::Header {
        let fetcher = LazyCell::new(|| options.fetcher(&project).ok());
        diff.quote_comments([&old, &new], |wording| {
            let (release, versions) = match wording.end {
                End::From => (old.release, &versions[0]),
                End::To => (new.release, &versions[1]),
            };
            let folder =
                cached_headers(&loader.source, fetcher.as_ref()?, release, versions, wording)?;
            recall_comment(&folder, wording.code, wording.fingerprint)
        });
    }
    print(&diff.render(args.format)?)?;

    let limit = args.fail_on.map(|threshold| match threshold {
        Threshold::Source => Severity::Source,
        Threshold::Abi => Severity::Abi,
    });
    Ok(if limit.is_some() && diff.worst() >= limit { Outcome::Flagged } else { Outcome::Done })
}

impl Args {
    fn origins(&self) -> Result<(Origin<'_>, Origin<'_>)> {
        let to = match (self.to.as_deref().map(Origin::new).transpose()?, &self.cuda_home) {
            (Some(origin), None) => origin,
            (None, Some(folder)) => Origin::Folder(folder, None),
            (Some(Origin::Release(wanted)), Some(folder)) => Origin::Folder(folder, Some(wanted)),
            _ => bail!("--cuda-home is the new side; drop it, or the second folder"),
        };
        Ok((Origin::new(&self.from)?, to))
    }
}
