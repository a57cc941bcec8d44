//! Snapshots, `codegen diff` and `codegen explain`.

mod models;
mod snapshots;
