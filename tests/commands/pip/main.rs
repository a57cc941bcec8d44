//! Tests what depends on the real pip, which runs on the sandbox's own index. They stand apart from
//! the generator's other tests because pip takes half a second to start.

#![cfg(unix)]

mod downloads;
mod indexes;
mod jobs;
mod outdated;
mod server;
mod upgrade;
