//! GPT-2's decode step, for one sequence.
//!
//! The position and the tokens stay on the device, so a step needs nothing from the host, and one
//! captured step serves every position.

use std::path::Path;

use ctk_core::half::f16;
use ctk_core::{Activation, Blas, BlasElement, Buffer, Gemm, LaunchConfig, Matrix, Result, Stream};

use crate::Outcome;
use crate::checkpoint::{Config, Layer, Weights};
use crate::kernels::{Element, Kernels, THREADS};

/// The type of the weights and activations.
pub trait Number: Element + BlasElement + Into<f32> {
    fn round(value: f32) -> Self;
}

impl Number for f32 {
    fn round(value: f32) -> Self {
        value
    }
}

impl Number for f16 {
    fn round(value: f32) -> Self {
        Self::from_f32(value)
    }
}

pub struct Model<T> {
    config: Config,
    weights: Weights<Buffer<T>>,
    stream: Stream,
    blas: Blas,
    kernels: Kernels,
}

/// A sequence that is being decoded.
pub struct Sequence<T> {
    /// One for each position, and one that the last step chooses. Each is within the vocabulary.
    pub tokens: Buffer<i32>,
    prompt: usize,
    /// The position of the next step.
    position: Buffer<i32>,
    /// For each block, the keys and then the values of every position.
    cache: Buffer<T>,
}

impl<T: Number> Model<T> {
    pub fn load(stream: &Stream, folder: &Path, config: &Config) -> Outcome<Self> {
        let upload = |numbers: Vec<f32>| {
            Ok(stream.upload(&Vec::from_iter(numbers.into_iter().map(T::round)))?)
        };
        Ok(Self {
            config: config.clone(),
            weights: Weights::read(folder, config, upload)?,
            stream: stream.clone(),
            blas: Blas::new(stream)?,
            kernels: Kernels::load(stream.device())?,
        })
    }

    /// Starts a sequence, which may take `steps` steps.
    pub fn start(&self, prompt: &[i32], steps: usize) -> Outcome<Sequence<T>> {
        let Config { layers, width, positions, vocabulary, .. } = self.config;
        if prompt.is_empty() || steps > positions || prompt.len() > steps + 1 {
            return Err(format!(
                "give at least one token, and at most {positions} with the new ones"
            )
            .into());
        }
        if let Some(token) = prompt.iter().find(|&&token| !(0..vocabulary as i32).contains(&token))
        {
            return Err(format!("{token} is not one of the {vocabulary} tokens").into());
        }
        let mut tokens = self.stream.zeros(steps + 1)?;
        self.stream.copy(prompt, tokens.slice_mut(..prompt.len())?)?;
        // SAFETY: a step writes its position of the cache before it reads that position.
        let cache = unsafe { self.stream.uninit(layers * 2 * positions * width) }?;
        Ok(Sequence { tokens, prompt: prompt.len(), position: self.stream.zeros(1)?, cache })
    }

    /// Queues one step, and returns the logits of the next token. The caller takes no more steps
    /// than it has given to [`start`](Self::start).
    pub fn step(&self, sequence: &mut Sequence<T>) -> Result<Buffer<T>> {
        let (Self { config, weights, stream, kernels, .. }, width) = (self, self.config.width);
        let Sequence { tokens, prompt, position, cache } = sequence;
        let mut x = self.vector(width)?;
        let (each, words) = (LaunchConfig::for_elements(width), &weights.words);
        // SAFETY: the position is within the sequence, and its token is within the vocabulary.
        unsafe {
            kernels.embed(
                stream,
                each,
                &*tokens,
                &*position,
                words,
                &weights.places,
                &mut x,
                width as i32,
            )
        }?;

        let heads = LaunchConfig::new(config.heads as u32, THREADS as u32)
            .shared_memory(4 * config.positions as u32);
        let size = (width / config.heads) as i32;
        for (block, mut cache) in
            weights.blocks.iter().zip(cache.chunks_mut(2 * config.positions * width)?)
        {
            let qkv = self.linear(
                &block.qkv,
                &self.normalise(&block.attention_norm, &x)?,
                Activation::Identity,
            )?;
            let (q, k, v) =
                (qkv.slice(..width)?, qkv.slice(width..2 * width)?, qkv.slice(2 * width..)?);
            let (keys, values) = cache.split_at_mut(config.positions * width)?;
            let mut attended = self.vector(width)?;
            // SAFETY: the heads cover each vector, and the cache and shared memory have every position.
            unsafe {
                kernels.attend(
                    stream,
                    heads,
                    q,
                    k,
                    v,
                    keys,
                    values,
                    &*position,
                    &mut attended,
                    size,
                )
            }?;
            self.add_linear(&block.attention_out, &attended, &mut x)?;

            let hidden =
                self.linear(&block.up, &self.normalise(&block.mlp_norm, &x)?, Activation::Gelu)?;
            self.add_linear(&block.down, &hidden, &mut x)?;
        }

        let (x, mut logits) =
            (self.normalise(&weights.last_norm, &x)?, self.vector(config.vocabulary)?);
        let gemm = Gemm::new(
            Matrix::row_major(1, width),
            Matrix::row_major(config.vocabulary, width).transposed(),
        );
        self.blas.gemm(gemm, &x, words, &mut logits)?;
        let (vocabulary, prompt) = (config.vocabulary as i32, *prompt as i32);
        // SAFETY: there is a logit for each token, and room for the token after this position.
        unsafe {
            kernels.advance(stream, one_block(), &logits, vocabulary, prompt, tokens, position)
        }?;
        Ok(logits)
    }

    fn vector(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: each caller overwrites all of it before anything reads it.
        unsafe { self.stream.uninit(len) }
    }

    fn normalise(
        &self,
        Layer { weight, bias }: &Layer<Buffer<T>>,
        x: &Buffer<T>,
    ) -> Result<Buffer<T>> {
        let (mut out, width, epsilon) =
            (self.vector(x.len())?, x.len() as i32, self.config.epsilon);
        // SAFETY: all four vectors have the model's width.
        unsafe {
            self.kernels.layer_norm(
                &self.stream,
                one_block(),
                x,
                weight,
                bias,
                &mut out,
                width,
                epsilon,
            )
        }?;
        Ok(out)
    }

    fn linear(
        &self,
        layer: &Layer<Buffer<T>>,
        x: &Buffer<T>,
        activation: Activation,
    ) -> Result<Buffer<T>> {
        let mut out = self.vector(layer.bias.len())?;
        self.blas.linear(product(x, &out), x, &layer.weight, &layer.bias, activation, &mut out)?;
        Ok(out)
    }

    fn add_linear(
        &self,
        layer: &Layer<Buffer<T>>,
        x: &Buffer<T>,
        sum: &mut Buffer<T>,
    ) -> Result<()> {
        let gemm = product(x, sum).beta(1.0);
        self.blas.linear(gemm, x, &layer.weight, &layer.bias, Activation::Identity, sum)
    }
}

fn one_block() -> LaunchConfig {
    LaunchConfig::new(1, THREADS as u32)
}

/// A vector times the weights of a layer.
fn product<T>(input: &Buffer<T>, output: &Buffer<T>) -> Gemm {
    Gemm::new(Matrix::row_major(1, input.len()), Matrix::row_major(input.len(), output.len()))
}
