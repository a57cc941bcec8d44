//! Checks the committed snapshots and annotations against each other, and against known facts.

mod annotations;
mod counts;
mod facts;
mod history;
mod majors;
mod review;
mod roles;
mod typed;

use ctk_codegen::model::Api;
use ctk_testkit::stages::COMMITTED;

fn api(release: &str, library: &str) -> &'static Api {
    let toolkit = COMMITTED.iter().find(|toolkit| toolkit.release.to_string() == release);
    toolkit.unwrap().api(library).unwrap()
}
