//! Finds the oldest driver and toolkit that some code runs on, and the names in the code that
//! require them.
//!
//! The answer must never be too low. Where the code allows several answers, the report takes the
//! highest, marks it as a guess, and gives the reason.

mod dependencies;
mod drivers;
mod evidence;
mod functions;
mod modules;
mod report;
mod structs;
mod values;

pub use evidence::{Evidence, UsedModule};
pub use modules::{ChosenBy, ModuleChoice, choose_modules};
pub use report::Report;
