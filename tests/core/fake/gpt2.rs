//! The GPT-2 example reads a real checkpoint, which needs no GPU.

use std::process::Command;

use ctk_testkit::{assert_has, cargo, output, root, scratch, wheels, write};

/// Downloads the checkpoint, and prints its folder and its first number.
const DOWNLOAD: &str = "
import json, struct, huggingface_hub
folder = huggingface_hub.snapshot_download('distilbert/distilgpt2', allow_patterns=['config.json', 'model.safetensors'])
with open(folder + '/model.safetensors', 'rb') as file:
    table = json.loads(file.read(struct.unpack('<Q', file.read(8))[0]))
    file.seek(table['transformer.wte.weight']['data_offsets'][0], 1)
    print(folder, struct.unpack('<f', file.read(4))[0], sep='\\n')";

#[test]
#[ignore = "needs the network: downloads distilgpt2"]
fn the_example_reads_distilgpt2_and_refuses_another_shape() {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", wheels::pip_install("huggingface_hub", &[]));
    let printed = output(python.args(["-c", DOWNLOAD]));
    let (folder, first) = printed.trim().split_once('\n').unwrap();
    let example = || {
        let mut cargo = cargo(root(), &scratch("packages-target"));
        cargo.args(["run", "--quiet", "--example", "gpt2", "--"]);
        cargo
    };
    let first = format!("Some({:?})", first.parse::<f32>().unwrap());
    assert_has(&output(example().arg(folder)), &["6 blocks of width 768", &first]);

    let wrong = tempfile::tempdir().unwrap();
    let config = std::fs::read_to_string(format!("{folder}/config.json")).unwrap();
    write(&wrong.path().join("config.json"), config.replace("50257", "50300"));
    let weights = format!("{folder}/model.safetensors");
    std::os::unix::fs::symlink(weights, wrong.path().join("model.safetensors")).unwrap();
    let refusal = example().arg(wrong.path()).output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&refusal.stderr),
        &["wte.weight has the shape [50257, 768]"],
    );
}
