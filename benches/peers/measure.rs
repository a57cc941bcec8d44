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

/// Each contender's median time and highest peak, after one round that is not counted.
pub fn in_turn<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
    let samples: Vec<[Cost; N]> = (0..=rounds).map(|_| contenders.map(|run| run())).collect();
    std::array::from_fn(|index| {
        let mut costs: Vec<Cost> = samples[1..].iter().map(|round| round[index]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let peak_mb = costs.iter().map(|cost| cost.peak_mb).fold(0.0, f64::max);
        Cost { peak_mb, ..costs[rounds / 2] }
    })
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3} s, {:.0} MB", self.seconds, self.peak_mb)
    }
}
