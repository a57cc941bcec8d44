//! Runs the command as its users do, on a made-up toolkit.

mod arguments;
mod damage;
mod extras;
mod history;
mod manifest;
mod mistakes;
mod moves;
mod outdated;
mod project;
