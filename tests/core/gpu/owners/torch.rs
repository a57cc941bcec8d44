//! `ctk-core` in one process with the real PyTorch. The two sides are in `../torch`.

use std::process::Command;

use crate::common::{Outcome, output, require, take_turn};

#[test]
#[ignore = "needs a GPU"]
fn pytorch_captures_and_allocates_undisturbed() -> Outcome {
    let _turn = take_turn();
    let has_torch = "import importlib.util as it; assert it.find_spec('torch')";
    let has_torch = output(Command::new("python3").args(["-c", has_torch]));
    require(has_torch.is_ok_and(|(passed, _)| passed), "a python3 with PyTorch");
    let guest = std::env::current_exe()?.with_file_name("libtorch_guest.so");
    require(guest.exists(), "the library that scripts/gpu-test builds");

    let mut python = Command::new("python3");
    // PyTorch must get its own CUDA libraries, and not those that were installed for this suite.
    python.env_remove("PYTHONPATH").args(["-c", include_str!("../torch/host.py")]).arg(guest);
    let (passed, printed) = output(&mut python)?;
    assert!(passed && printed.contains("undisturbed"), "{printed}");
    Ok(())
}
