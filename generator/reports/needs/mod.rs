//! Works out the oldest driver and toolkit that some code runs on, and which of its names say so.
//!
//! The answer must never be too low. Where the code leaves something open, the higher possibility
//! counts, and the report marks it as a guess and gives the reason.

mod context;
mod dependencies;
mod drivers;
mod functions;
mod modules;
mod report;
mod structs;
mod values;

pub use context::{Context, Module};
pub use modules::{Choice, Source, choose_modules};
pub use report::Report;
