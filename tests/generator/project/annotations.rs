//! Tests how annotations are loaded, in part or over the built-in ones.

use ctk_codegen::common::embedded;
use ctk_codegen::project::annotations::{load, without_tables};
use toml::Table;

#[test]
fn leaving_tables_out_of_a_built_in_file_leaves_the_others_whole() {
    let unread = ["roles", "summaries", "codes"];
    for (file, text) in embedded::texts(&embedded::ANNOTATIONS) {
        let mut expected: Table = text.parse().unwrap();
        expected.retain(|table, _| !unread.contains(&table));
        assert_eq!(without_tables(text, &unread).parse::<Table>().unwrap(), expected, "{file}");
    }
}

#[test]
fn a_projects_file_adds_to_the_built_in_one() {
    let folder = tempfile::tempdir().unwrap();
    let text = "format = 1\n[codes]\nNEW = { explanation = 'New.' }\n\
                NVRTC_ERROR_COMPILATION = { explanation = 'Mine.' }\n";
    std::fs::write(folder.path().join("nvrtc.toml"), text).unwrap();
    let [built_in, merged] = [None, Some(folder.path())]
        .map(|folder| load(folder, &["nvrtc"], &[], &[]).unwrap().remove("nvrtc").unwrap());
    assert_eq!(merged.codes.len(), built_in.codes.len() + 1);
    let replaced = &merged.codes["NVRTC_ERROR_COMPILATION"];
    assert_eq!((replaced.explanation.as_str(), &replaced.hint), ("Mine.", &None));
    assert_eq!(merged.status_type(), Some("nvrtcResult"));
    assert_eq!(format!("{:?}", merged.roles), format!("{:?}", built_in.roles));
}
