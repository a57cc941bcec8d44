//! Decides whether a call that was compiled for one release may reach a library of another.

mod counterparts;
mod fit;
mod floor;
mod passing;
mod reach;

pub use {fit::*, floor::*, passing::*, reach::*};
