//! Reads the command line, runs one command, and gives the exit status.
//!
//! Each command is a file or a folder here, which holds only its arguments and what it prints.

mod add_library;
mod code;
mod diff;
mod explain;
mod generate;
mod init;
mod kernels;
mod list;
mod min_version;
mod options;
mod outcome;
mod outdated;
mod recorded;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

pub use self::options::Options;
use self::outcome::{Outcome, print};
use crate::common::progress;

const EXAMPLES: &str = "\
Examples:
  codegen init --name my-cuda      start a project in this folder
  codegen --ctk 13.3.0             in a project: pin the release and render generated/
  codegen --ctk 13.3.0 --out DIR   write a standalone crate
  codegen --check                  list what is stale, and write nothing
  codegen diff 13.3.0 13.4.1       show what a release changed, and what it breaks
  codegen explain 700              explain a status code
  codegen kernels k.cu --out k.rs  write typed launchers for your kernels

Exit status: 0 done, 1 stale, outdated or breaking under --fail-on, 2 error.";

/// Generates Rust bindings and status tables from CUDA Toolkit headers, and diffs releases
#[derive(Parser)]
#[command(name = "codegen", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    generate: generate::Args,

    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project in this folder: write its manifest, and generate its crate
    Init(init::Args),
    /// Add a C library to the project, from its wheel or its folder
    AddLibrary(add_library::Args),
    /// Show what changed between two releases or header folders, and what it breaks
    Diff(diff::Args),
    /// Explain a status code, function, type or constant, and how it changed between releases
    Explain(explain::Args),
    /// Write typed Rust launchers for the kernels in a CUDA source file
    Kernels(kernels::Args),
    /// Report the oldest driver and toolkit that some Rust code runs on, and why
    MinVersion(min_version::Args),
    /// List the releases, libraries and targets, and what is cached
    List,
    /// Ask the package index for newer releases and wheels, and exit with 1 if there are any
    Outdated,
    /// Print a script that completes codegen's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    // The stages recurse through nested types, so these threads get as much stack as a main thread.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build_global();
    match run(Cli::parse()) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Flagged) => ExitCode::from(1),
        Err(error) => {
            progress::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(Cli { command, generate, options }: Cli) -> Result<Outcome> {
    let Some(command) = command else { return generate::run(&generate, &options) };
    anyhow::ensure!(
        generate == generate::Args::default(),
        "only --offline, --manifest and --cache may come before a command; put the others after it"
    );
    match command {
        Command::Init(args) => init::run(&args, &options),
        Command::AddLibrary(args) => add_library::run(args, &options),
        Command::Diff(args) => diff::run(&args, &options),
        Command::Explain(args) => explain::run(&args, &options),
        Command::Kernels(args) => kernels::run(&args, &options),
        Command::MinVersion(args) => min_version::run(&args, &options),
        Command::List => list::run(&options),
        Command::Outdated => outdated::run(&options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "codegen", &mut script);
            print(&io::read_to_string(&script[..])?).map(|()| Outcome::Done)
        }
    }
}
