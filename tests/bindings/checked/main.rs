//! Tests the `checked` functions on fake and real libraries, and their roles against a peer's.

#[cfg(target_os = "linux")]
mod fake;
#[cfg(target_os = "linux")]
mod ids;
mod peer;
#[cfg(target_os = "linux")]
mod plain;
#[cfg(target_os = "linux")]
mod real;
