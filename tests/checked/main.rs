//! The `checked` layer: its functions against fake and real libraries, and the roles behind them.

#[cfg(target_os = "linux")]
mod fake;
mod peer;
#[cfg(target_os = "linux")]
mod real;
