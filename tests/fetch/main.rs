//! Getting headers: through pip, from the cache and from installed toolkits.
#![cfg(unix)]

mod cache;
mod installed;
mod pip;
mod releases;
mod sandbox;
mod wheels;
