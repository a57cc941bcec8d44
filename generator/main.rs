//! The `codegen` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    ctk_codegen::cli::main()
}
