//! The model: what a release's headers declare, as plain data.
//!
//! `bindings::parse` builds it, [`snapshot`] is its text form, and the later stages read it. It has
//! facts only: no paths, no line numbers and none of the headers' prose.

mod api;
pub mod attribute;
mod history;
mod item;
mod items;
mod members;
mod release;
mod scope;
pub mod snapshot;
pub mod surface;
mod target;
mod ty;

pub use {
    api::*, history::*, item::*, items::*, members::*, release::*, scope::*, target::*, ty::*,
};
