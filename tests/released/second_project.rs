//! What `fixtures/project-2` stores opens whole: snapshots of format 2, and an accept file.

use std::fs;

use ctk_codegen::bindings::pipeline::Pipeline;
use ctk_codegen::fetch::{Cache, Fetcher, Network};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::{release, write};

use crate::project::Project;
use crate::{assert_kept, assert_reports};

/// The declarations on which the stored snapshots differ from the headers that they were made from.
fn misread(copy: &Project) -> Vec<String> {
    let project = ctk_codegen::project::Project::find(Some(&copy.path("."))).unwrap();
    let (manifest, store) = (&project.manifest, project.home.as_ref().unwrap().snapshots());
    let cache = Cache::new(Some(copy.filled_cache())).unwrap();
    let mut fetcher = Fetcher::new(manifest, project.lock().unwrap(), cache, Network::Offline);
    let pipeline = Pipeline::new(&project, manifest.committed().unwrap(), DocSource::Own).unwrap();

    let mut reports = Vec::new();
    for toolkit in pipeline.releases(&mut fetcher, &["20.0.0", "20.1.0"].map(release)).unwrap() {
        let stored = store.toolkit(toolkit.release, &pipeline.selection.library_names()).unwrap();
        assert_eq!((toolkit.apis.len(), stored.apis.len()), (3, 3));
        for (parsed, stored) in toolkit.apis.iter().zip(&stored.apis) {
            let names = parsed.items.keys().chain(stored.items.keys());
            let differing = names.filter(|name| parsed.items.get(*name) != stored.items.get(*name));
            reports.extend(differing.map(|name| format!("{name} in {}", toolkit.release)));
        }
    }
    reports
}

#[test]
fn snapshots_of_format_2_hold_what_their_headers_declare() {
    assert_kept(&misread(&Project::second()));
}

#[test]
fn a_misread_line_is_reported() {
    let project = Project::second();
    for (header, old, new) in [("epsilon.h", "0, 7", "0, 8"), ("alpha_dates.h", "v19020", "v19010")]
    {
        let path = project.path("include").join(header);
        write(&path, fs::read_to_string(&path).unwrap().replace(old, new));
    }
    assert_reports(&misread(&project), &["EPSILON_CONFIG_INIT", "alphaStart"]);
}

fn gate(project: &Project, releases: &str) -> Option<i32> {
    let options = "--lib alpha,beta,epsilon --accept accepted.txt --fail-on source --offline";
    project.run(&format!("diff {releases} {options}")).status.code()
}

/// The release wrote a line for each breaking change, forward and back.
#[test]
fn each_line_of_an_accept_file_accepts_its_change() {
    let project = Project::second();
    let stored = fs::read_to_string(project.path("accepted.txt")).unwrap();
    let (forward, back) = stored.split_once("# Going back is accepted too.\n").unwrap();
    for (releases, text) in [("20.0.0 20.1.0", forward), ("20.1.0 20.0.0", back)] {
        write(&project.path("accepted.txt"), &stored);
        assert_eq!(gate(&project, releases), Some(0));
        for line in text.lines().skip(2) {
            write(&project.path("accepted.txt"), text.replace(&format!("{line}\n"), ""));
            assert_eq!(gate(&project, releases), Some(1), "without `{line}`");
        }
    }
}
