//! Checks the decisions that turn models into a crate.

mod checked;
mod docs;
mod families;
mod guards;
mod loader;
mod quirks;
mod rules;
mod typed;
