//! Tests the documentation that real headers give. The first run downloads them into the user's
//! cache.

mod attachment;
mod inherited;
mod pages;
