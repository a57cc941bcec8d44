//! Tests how headers are fetched: through pip, from the cache and from installed toolkits.

mod cache;
mod installed;
mod lacking;
mod pip;
mod releases;
mod versions;
mod wheels;
