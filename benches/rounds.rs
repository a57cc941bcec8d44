//! Times contenders against the first of them.
//!
//! They take turns in short rounds. A ratio is taken within each round, so that a change of clock
//! speed cancels out, and the median of those ignores the rounds that were interrupted.

/// A name, and what runs one round and gives its time.
pub type Contender<'a> = (&'a str, &'a dyn Fn() -> f64);

/// `cargo test --all-targets` runs a benchmark too, without the flag, and perhaps without a GPU.
pub fn is_wanted() -> bool {
    let is_wanted = std::env::args().any(|argument| argument == "--bench");
    if !is_wanted {
        println!("nothing measured: run `cargo bench`");
    }
    is_wanted
}

/// Prints each contender's time, and its ratio to the first one's.
pub fn compare(rounds: usize, unit: &str, contenders: &[Contender]) {
    let mut times = vec![Vec::with_capacity(rounds); contenders.len()];
    for round in 0..rounds {
        for turn in 0..contenders.len() {
            let index = (round + turn) % contenders.len();
            times[index].push(contenders[index].1());
        }
    }
    println!("{:26}{unit:>9}{:>8}   middle half", format!("{rounds} rounds"), "ratio");
    for ((name, _), own) in contenders.iter().zip(&times) {
        let [_, time, _] = quartiles(own.clone());
        let [low, ratio, high] = quartiles(own.iter().zip(&times[0]).map(|(a, b)| a / b).collect());
        println!("{name:26}{time:9.2}{ratio:8.3}   {low:.3} to {high:.3}");
    }
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
