//! Times whole processes, taking the contenders in turn so that drift affects them alike.

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mb: f64,
}

/// Runs the commands one after another.
pub fn run(commands: impl IntoIterator<Item = Command>) -> Cost {
    let mut cost = Cost::default();
    for mut command in commands {
        let start = Instant::now();
        // `wait4` reaps it, and unlike `Child::wait` tells its peak memory.
        let child =
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("cannot start").id();
        // SAFETY: `rusage` is plain data, and both pointers are to locals.
        let (mut status, mut usage): (i32, libc::rusage) = (0, unsafe { std::mem::zeroed() });
        unsafe { libc::wait4(child as i32, &mut status, 0, &mut usage) };
        assert_eq!(status, 0, "{command:?} failed");
        cost.seconds += start.elapsed().as_secs_f64();
        cost.peak_mb = cost.peak_mb.max(usage.ru_maxrss as f64 * 1024.0 / 1e6);
    }
    cost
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
