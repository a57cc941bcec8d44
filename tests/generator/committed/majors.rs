//! Checks what a program relies on when it gets a library of another major release.

use std::collections::BTreeMap;

use ctk_codegen::compat::{Catalog, Treatment, changed_values, unexplained_values};
use ctk_codegen::model::{Constant, History, Item, Toolkit, Value};
use ctk_codegen::project::annotations::AnnotationSet;
use ctk_testkit::stages::PROJECT;
use ctk_testkit::{assert_has, codegen, output};

fn everything() -> (Vec<Toolkit>, AnnotationSet, Vec<&'static str>) {
    let libraries = Vec::from_iter(PROJECT.manifest.libraries.keys().map(String::as_str));
    let toolkits = PROJECT.other_releases(&[], &libraries).unwrap();
    (toolkits, PROJECT.annotations(&libraries).unwrap(), libraries)
}

#[test]
fn each_value_that_differs_between_majors_is_refused_translated_or_harmless() {
    let (toolkits, annotations, libraries) = everything();
    let history = History::new(&toolkits);
    let catalog = Catalog::new(&PROJECT.manifest, &annotations, &history);
    let mut counts = BTreeMap::<_, usize>::new();
    for library in libraries {
        assert_eq!(unexplained_values(&catalog, library), None);
        let load = &PROJECT.manifest.libraries[library].load;
        let may_cross = !load.system && load.own_major_only.is_none();
        assert_eq!(catalog.crossable_majors(library).len() == 2, may_cross, "{library}");
        for value in changed_values(&catalog, library) {
            let kind = format!("{:?}", value.treatment).split('(').next().unwrap().to_owned();
            *counts.entry(kind).or_default() += 1;
        }
    }
    println!("{counts:?}");
    assert!(counts["Translated"] >= 23 && counts["Harmless"] > 50, "{counts:?}");
}

#[test]
fn a_new_difference_stops_the_library_from_crossing_unless_its_functions_are_refused() {
    let (mut toolkits, annotations, _) = everything();
    let newest = toolkits.last_mut().unwrap();
    let mut spoil = |library: &str, name: &str| {
        let api = newest.apis.iter_mut().find(|api| api.library == library).unwrap();
        for item in api.items.variants_mut(name.to_owned()).values_mut() {
            match item {
                Item::Constant(Constant { value, .. }) => *value = Value::Int(77),
                Item::Enum(enumeration) => enumeration.enumerators[0].value = 77,
                _ => unreachable!(),
            }
        }
    };
    spoil("runtime", "cudaStreamNonBlocking");
    spoil("cublas", "cublasFillMode_t");
    let history = History::new(&toolkits);
    let catalog = Catalog::new(&PROJECT.manifest, &annotations, &history);

    let warning = unexplained_values(&catalog, "runtime").unwrap();
    assert_has(&warning, &["cudaStreamNonBlocking", "will not load", "[harmless_values]"]);
    assert!(catalog.crossable_majors("runtime").is_empty());
    let values = changed_values(&catalog, "cublas");
    let lower = values.iter().find(|value| value.name == "CUBLAS_FILL_MODE_LOWER").unwrap();
    assert_eq!(lower.treatment, Treatment::Refused);
    assert_eq!(catalog.crossable_majors("cublas").len(), 2);
}

#[test]
fn a_library_with_versions_of_its_own_has_one_api_in_both_majors() {
    let arguments = "diff 12.9.1 13.0.2 --lib nccl,cudnn,cutensor,nvshmem --format json";
    let report = output(codegen().current_dir(ctk_testkit::root()).args(arguments.split(' ')));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["changes"].as_array().unwrap().len(), 0, "{report}");
}
