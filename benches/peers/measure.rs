//! Times whole processes, taking the contenders in turn so that drift affects them alike.

use std::process::Command;
use std::time::Instant;

use tempfile::NamedTempFile;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mb: f64,
}

/// Runs the commands one after another. Each must succeed.
pub fn run(commands: impl IntoIterator<Item = Command>) -> Cost {
    let mut total = Cost::default();
    for command in commands {
        let (cost, outcome) = attempt(command);
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
        total.seconds += cost.seconds;
        total.peak_mb = total.peak_mb.max(cost.peak_mb);
    }
    total
}

/// Runs the command. If it fails, the error names a file that has its output.
pub fn attempt(mut command: Command) -> (Cost, Result<(), String>) {
    let log = NamedTempFile::with_suffix(".log").unwrap();
    let stream = || log.as_file().try_clone().unwrap();
    command.stdout(stream()).stderr(stream());
    let start = Instant::now();
    // `wait4` reaps it, and unlike `Child::wait` reports its peak memory.
    let child = command.spawn().expect("cannot start").id();
    // SAFETY: `rusage` is plain data, and both pointers are to locals.
    let (mut status, mut usage): (i32, libc::rusage) = (0, unsafe { std::mem::zeroed() });
    unsafe { libc::wait4(child as i32, &mut status, 0, &mut usage) };
    let seconds = start.elapsed().as_secs_f64();
    let cost = Cost { seconds, peak_mb: usage.ru_maxrss as f64 * 1024.0 / 1e6 };
    if status == 0 {
        return (cost, Ok(()));
    }
    let (_, log) = log.keep().unwrap();
    (cost, Err(format!("{command:?} failed; its output is in {}", log.display())))
}

/// Each contender's median time and highest peak.
pub fn in_turn<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
    summary(&sample(rounds, contenders))
}

/// Like [`in_turn`], with the median of each round's ratio of the first time to the second. Drift
/// moves that less than it moves the ratio of the medians, which matters for close contenders.
pub fn paired(rounds: usize, contenders: [&dyn Fn() -> Cost; 2]) -> ([Cost; 2], f64) {
    let samples = sample(rounds, contenders);
    let ratios = samples.iter().map(|[first, second]| first.seconds / second.seconds);
    (summary(&samples), median(ratios))
}

/// The costs of each round, after one round that is not counted.
fn sample<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> Cost; N]) -> Vec<[Cost; N]> {
    let mut samples = Vec::from_iter((0..=rounds).map(|_| contenders.map(|run| run())));
    samples.split_off(1)
}

fn summary<const N: usize>(samples: &[[Cost; N]]) -> [Cost; N] {
    std::array::from_fn(|index| Cost {
        seconds: median(samples.iter().map(|round| round[index].seconds)),
        peak_mb: samples.iter().map(|round| round[index].peak_mb).fold(0.0, f64::max),
    })
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3} s, {:.0} MB", self.seconds, self.peak_mb)
    }
}
