//! Reads a GPT-2 checkpoint in the Hugging Face layout: `config.json` and `model.safetensors`.

use std::fs;
use std::path::Path;

use ctk_core::half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use crate::Outcome;
use crate::kernels::THREADS;

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    #[serde(rename = "n_layer")]
    pub layers: usize,
    #[serde(rename = "n_head")]
    pub heads: usize,
    #[serde(rename = "n_embd")]
    pub width: usize,
    #[serde(rename = "n_positions")]
    pub positions: usize,
    #[serde(rename = "vocab_size")]
    pub vocabulary: usize,
    #[serde(rename = "layer_norm_epsilon")]
    pub epsilon: f32,
    n_inner: Option<usize>,
    activation_function: String,
    scale_attn_weights: Option<bool>,
    scale_attn_by_inverse_layer_idx: Option<bool>,
    tie_word_embeddings: Option<bool>,
}

/// The model's numbers. `M` is a `Vec` on the host, and a `Buffer` on the device.
pub struct Weights<M> {
    pub words: M,
    pub places: M,
    pub blocks: Vec<Block<M>>,
    pub last_norm: Layer<M>,
}

pub struct Block<M> {
    pub attention_norm: Layer<M>,
    pub qkv: Layer<M>,
    pub attention_out: Layer<M>,
    pub mlp_norm: Layer<M>,
    pub up: Layer<M>,
    pub down: Layer<M>,
}

/// A layer norm, or a linear layer with a row of weights for each input.
pub struct Layer<M> {
    pub weight: M,
    pub bias: M,
}

fn read(folder: &Path, name: &str) -> Outcome<Vec<u8>> {
    let path = folder.join(name);
    Ok(fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

impl Config {
    pub fn read(folder: &Path) -> Outcome<Self> {
        let config: Self = serde_json::from_slice(&read(folder, "config.json")?)?;
        let size = config.width.checked_div(config.heads).unwrap_or(0);
        let is_supported = config.activation_function == "gelu_new"
            && config.scale_attn_weights != Some(false)
            && config.scale_attn_by_inverse_layer_idx != Some(true)
            && config.tie_word_embeddings != Some(false)
            && (1..=THREADS as usize).contains(&size)
            && size * config.heads == config.width;
        match is_supported {
            true => Ok(config),
            false => {
                Err(format!("this example runs only the standard GPT-2, and not {config:?}").into())
            }
        }
    }

    pub fn hidden(&self) -> usize {
        self.n_inner.unwrap_or(4 * self.width)
    }
}

impl<M> Weights<M> {
    /// Checks the shape of each tensor against `config`, and gives its numbers to `keep`.
    pub fn read(
        folder: &Path,
        config: &Config,
        keep: impl Fn(Vec<f32>) -> Outcome<M>,
    ) -> Outcome<Self> {
        let bytes = read(folder, "model.safetensors")?;
        let file = SafeTensors::deserialize(&bytes)?;
        let tensor = |name: &str, shape: &[usize]| {
            // A model that was saved with its output layer has this prefix.
            let tensor =
                file.tensor(&format!("transformer.{name}")).or_else(|_| file.tensor(name))?;
            if tensor.shape() != shape {
                return Err(
                    format!("{name} has the shape {:?}, not {shape:?}", tensor.shape()).into()
                );
            }
            let halves = || tensor.data().as_chunks().0.iter().copied();
            keep(match tensor.dtype() {
                Dtype::F32 => {
                    tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
                }
                Dtype::F16 => halves().map(|bytes| f16::from_le_bytes(bytes).into()).collect(),
                Dtype::BF16 => halves().map(|bytes| bf16::from_le_bytes(bytes).into()).collect(),
                other => return Err(format!("{name} holds {other:?}, not floating point").into()),
            })
        };
        let layer = |name: &str, shape: &[usize]| -> Outcome<_> {
            let weight = tensor(&format!("{name}.weight"), shape)?;
            Ok(Layer { weight, bias: tensor(&format!("{name}.bias"), &shape[shape.len() - 1..])? })
        };
        let (width, hidden) = (config.width, config.hidden());
        let block = |index| -> Outcome<_> {
            let layer = |name: &str, shape: &[usize]| layer(&format!("h.{index}.{name}"), shape);
            Ok(Block {
                attention_norm: layer("ln_1", &[width])?,
                qkv: layer("attn.c_attn", &[width, 3 * width])?,
                attention_out: layer("attn.c_proj", &[width, width])?,
                mlp_norm: layer("ln_2", &[width])?,
                up: layer("mlp.c_fc", &[width, hidden])?,
                down: layer("mlp.c_proj", &[hidden, width])?,
            })
        };
        Ok(Self {
            words: tensor("wte.weight", &[config.vocabulary, width])?,
            places: tensor("wpe.weight", &[config.positions, width])?,
            blocks: (0..config.layers).map(block).collect::<Outcome<_>>()?,
            last_norm: layer("ln_f", &[width])?,
        })
    }
}
