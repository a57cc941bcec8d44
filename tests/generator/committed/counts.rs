//! Compares the snapshots with `counts.tsv`, which was counted from the headers without this
//! generator.

use std::collections::HashSet;

use ctk_codegen::model::{Item, Os, Target};
use ctk_testkit::stages::annotations_of;

use super::api;

#[test]
fn every_count_agrees_or_differs_for_a_known_reason() {
    let rows: Vec<Vec<&str>> =
        include_str!("counts.tsv").lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 85);
    for row in rows {
        let (api, library) = (api(row[0], row[2]), row[2]);
        let target: Target = row[1].replace("win-", "windows-").parse().unwrap();
        let annotations = annotations_of(library);
        let (mut symbols, mut records, mut inner) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut enums, mut enumerators, mut constants, mut codes) = (0, 0, 0, 0);
        for (name, item) in api.on(target) {
            match item {
                Item::Function(function) => drop(symbols.insert(&function.symbol)),
                Item::Constant(_) => constants += 1,
                // The table has library_types.h only where the EGL header happens to include it.
                Item::Enum(_) if target.os() == Os::Windows && is_library_type(name) => {}
                Item::Enum(enumeration) => {
                    enums += 1;
                    enumerators += enumeration.enumerators.len();
                    if annotations.status_type() == Some(name) {
                        codes = enumeration.enumerators.len();
                    }
                }
                // The system's `timespec` is bound because cuFile takes one.
                Item::Record(record) if name != "timespec" => {
                    records.insert(name.to_owned());
                    inner
                        .extend(record.fields.iter().map(|field| format!("{name}_{}", field.name)));
                }
                _ => {}
            }
        }
        // A macro puts the first `cuFileDriverClose` out of a C program's reach.
        let functions = symbols.len() + usize::from(library == "cufile");
        let ours =
            [functions, enums, enumerators, records.difference(&inner).count(), constants, codes];
        assert_eq!(ours.map(|count| count.to_string()), row[3..], "{row:?}");
    }
}

fn is_library_type(name: &str) -> bool {
    ["cudaDataType", "libraryPropertyType", "cudaEmulation"]
        .iter()
        .any(|start| name.starts_with(start))
}
