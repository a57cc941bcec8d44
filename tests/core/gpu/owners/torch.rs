//! `ctk-core` beside the real PyTorch. The other sides are in `../torch`.

use std::process::Command;

use crate::common::{Outcome, output, require, take_turn};

/// Runs a script that needs `package`, with the path of a file that `scripts/gpu-test` builds.
fn run(package: &str, script: &str, built: &str) -> Outcome<String> {
    let _turn = take_turn();
    let has_package = format!("import importlib.util as it; assert it.find_spec('{package}')");
    let has_package = output(Command::new("python3").args(["-c", &has_package]));
    require(has_package.is_ok_and(|(passed, _)| passed), format!("a python3 with {package}"));
    let built = std::env::current_exe()?.with_file_name(built);
    require(built.exists(), "a file that scripts/gpu-test builds");

    let mut python = Command::new("python3");
    // PyTorch must get its own CUDA libraries, and not those that were installed for this suite.
    python.env("SUITE_WHEELS", std::env::var_os("PYTHONPATH").unwrap_or_default());
    let (passed, printed) =
        output(python.env_remove("PYTHONPATH").args(["-c", script]).arg(built))?;
    assert!(passed, "{printed}");
    Ok(printed)
}

#[test]
#[ignore = "needs a GPU"]
fn pytorch_captures_and_allocates_undisturbed() -> Outcome {
    let printed = run("torch", include_str!("../torch/host.py"), "libtorch_guest.so")?;
    assert!(printed.contains("undisturbed"), "{printed}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpt2_example_has_the_logits_of_pytorch() -> Outcome {
    let printed = run("transformers", include_str!("../torch/gpt2.py"), "gpt2")?;
    assert_eq!(printed.matches("differ by at most").count(), 4, "{printed}");
    print!("{printed}");
    Ok(())
}
