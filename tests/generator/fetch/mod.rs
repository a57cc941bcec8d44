//! Tests how headers are fetched: from wheels, from the cache and from installed toolkits.

mod cache;
mod installed;
mod lacking;
mod metadata;
mod releases;
mod versions;
mod wheels;
