//! Measures `ctk-core` on the patterns of real programs, against driver calls that are ordered by hand
//! and against cudarc. It needs a GPU and cuBLAS.

mod by_hand;
mod memory;
mod overlap;
mod owners;
#[path = "../rounds.rs"]
mod rounds;
mod waits;

use std::time::Instant;

use by_hand::ByHand;
use ctk_core::{Compiler, Device, Stream};
use owners::{Core, Cudarc};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SPIN: &str = r#"extern "C" __global__ void spin(const char *x, long long nanoseconds) {
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < nanoseconds);
}"#;

const MB: usize = 1 << 20;
/// A millisecond, for the kernel.
const MS: i64 = 1_000_000;

struct Contenders {
    by_hand: ByHand,
    core: Core,
    cudarc: Cudarc,
}

fn main() -> Outcome {
    if rounds::is_wanted() {
        let gpu = Device::new(0)?;
        println!("Pipelines on {}", gpu.name()?);
        let image = Compiler::new("spin.cu", SPIN).cache(None).compile(&gpu)?;
        let core = Core::new(&gpu, &image)?;
        let by_hand = ByHand::new(&gpu, &image, core.streams.each_ref().map(Stream::raw))?;
        let all = Contenders { by_hand, core, cudarc: Cudarc::new(&image)? };
        overlap::compare(&all)?;
        waits::compare(&all)?;
        memory::compare(&all)?;
    }
    Ok(())
}

/// The microseconds that `work` takes.
fn time(work: impl FnOnce() -> Outcome) -> Outcome<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e6)
}

/// Prints a table of contenders, each of which runs one round and gives its time.
fn table(title: &str, rounds: usize, contenders: &[(&str, &dyn Fn() -> Outcome<f64>)]) {
    println!("\n{title}");
    let runs: Vec<_> = contenders.iter().map(|(_, round)| move || round().unwrap()).collect();
    let named =
        contenders.iter().zip(&runs).map(|((name, _), run)| (*name, run as &dyn Fn() -> f64));
    rounds::compare(rounds, "µs", &named.collect::<Vec<_>>());
}
