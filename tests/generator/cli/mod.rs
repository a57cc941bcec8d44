//! Runs the command as its users do, on a made-up toolkit.

mod arguments;
mod bumps;
mod damage;
mod extras;
mod history;
mod identity;
mod init;
mod manifest;
mod mistakes;
mod moves;
mod project;
mod recorded;
