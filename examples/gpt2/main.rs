//! Generates token ids with GPT-2, from a checkpoint in the Hugging Face layout.
//!
//! ```sh
//! cargo run --release --example gpt2 -- FOLDER --new 20 15496 11 314 716
//! ```

mod checkpoint;
mod kernels;
mod model;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use ctk_core::half::f16;
use ctk_core::{Device, NvtxRange, bytemuck};

use checkpoint::{Config, Weights};
use model::{Model, Number};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: gpt2 FOLDER [--f16] [--eager] [--new COUNT] [--logits FILE] [TOKEN...]

  --f16          compute in half precision
  --eager        queue each step anew, and do not replay a graph
  --new COUNT    generate this many tokens, and not 20
  --logits FILE  write every step's logits there, as f32

Without tokens it only checks the checkpoint, which needs no GPU.";

#[derive(Default)]
struct Options {
    folder: PathBuf,
    is_half: bool,
    is_eager: bool,
    new_tokens: usize,
    logits: Option<PathBuf>,
    prompt: Vec<i32>,
}

fn options() -> Option<Options> {
    let mut arguments = std::env::args().skip(1);
    let mut options =
        Options { folder: arguments.next()?.into(), new_tokens: 20, ..Options::default() };
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--f16" => options.is_half = true,
            "--eager" => options.is_eager = true,
            "--new" => options.new_tokens = arguments.next()?.parse::<u16>().ok()?.into(),
            "--logits" => options.logits = Some(arguments.next()?.into()),
            token => options.prompt.push(token.parse().ok()?),
        }
    }
    Some(options)
}

fn generate<T: Number>(options: &Options, config: &Config) -> Outcome {
    let stream = Device::new(0)?.stream()?;
    let model = Model::<T>::load(&stream, &options.folder, config)?;
    let steps = options.prompt.len() + options.new_tokens - 1;
    // The first step loads cuBLAS's kernels, which is not part of the time.
    model.step(&mut model.start(&[0], 1)?)?;
    let mut sequence = model.start(&options.prompt, steps)?;
    let (mut graph, mut logits) = stream.capture(|| model.step(&mut sequence))?;
    stream.synchronize()?;

    let (_range, start, mut all_logits) =
        (NvtxRange::new("decode"), Instant::now(), Vec::<f32>::new());
    for _ in 0..steps {
        if options.is_eager {
            logits = model.step(&mut sequence)?;
        } else {
            // SAFETY: the sequence has room for this many steps, and nothing else uses it.
            unsafe { graph.launch(&stream) }?;
        }
        if options.logits.is_some() {
            all_logits.extend(stream.download(&logits)?.into_iter().map(T::into));
        }
    }
    let tokens = stream.download(&sequence.tokens)?;
    eprintln!("{:.0} tokens a second", steps as f64 / start.elapsed().as_secs_f64());
    println!("{tokens:?}");
    if let Some(file) = &options.logits {
        std::fs::write(file, bytemuck::cast_slice(&all_logits))?;
    }
    Ok(())
}

fn run() -> Outcome {
    let options = options().ok_or(USAGE)?;
    let config = Config::read(&options.folder)?;
    match (options.prompt.is_empty(), options.is_half) {
        (false, false) => generate::<f32>(&options, &config),
        (false, true) => generate::<f16>(&options, &config),
        (true, _) => {
            let Weights { words, blocks, .. } = Weights::read(&options.folder, &config, Ok)?;
            println!(
                "{} blocks of width {}; the embeddings start with {:?}",
                blocks.len(),
                config.width,
                words.first()
            );
            Ok(())
        }
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
