//! The `codegen` command.

use std::process::ExitCode;

// Rendering makes millions of small allocations, on which the system's allocator spends a fifth of
// the run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ctk_codegen::cli::main()
}
