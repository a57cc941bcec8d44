//! Checks the decisions that turn models into a crate.

mod checked;
mod guards;
mod loader;
