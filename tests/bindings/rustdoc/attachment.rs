//! Each comment of the real headers is on its own declaration.
//!
//! The comments bear witness themselves: a function's names its parameters, and a numbered value's
//! names its number.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ctk_codegen::doxygen;
use ctk_codegen::model::{Function, Item, Target, Toolkit};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::release;
use ctk_testkit::stages::{parse_releases, select};

fn target() -> Target {
    "x86_64-unknown-linux-gnu".parse().unwrap()
}

static TOOLKITS: LazyLock<Vec<Toolkit>> = LazyLock::new(|| {
    let releases = ["12.9.1", "13.3.0", "13.5.1"].map(release);
    parse_releases(&releases, select(&[], &[target()]), DocSource::Header)
});

fn functions(toolkit: &Toolkit) -> impl Iterator<Item = (&str, &Function, Option<&str>)> {
    toolkit.apis.iter().flat_map(move |api| {
        api.on(target()).filter_map(move |(name, item)| match item {
            Item::Function(function) => Some((name, function, toolkit.comment(&api.library, name))),
            _ => None,
        })
    })
}

#[test]
#[ignore = "slow: parses three toolkits"]
fn every_function_has_its_comment_with_a_summary() {
    // The headers say nothing of these.
    let is_undocumented = |name: &str| {
        name.ends_with("GetExportTable")
            || ["cuFileBatchIO", "cuFileGetParameter", "cuFileSetParameter"]
                .iter()
                .any(|it| name.starts_with(it))
    };
    for toolkit in TOOLKITS.iter() {
        assert!(functions(toolkit).count() > 1000);
        for (name, _, comment) in functions(toolkit).filter(|(name, ..)| !is_undocumented(name)) {
            let markdown = doxygen::markdown(comment.unwrap_or_default(), &|_| None);
            let has_summary =
                markdown.starts_with(|c: char| c.is_alphanumeric() || "`*".contains(c));
            assert!(has_summary, "{name} in {}: {markdown:?}", toolkit.release);
        }
    }
}

#[test]
#[ignore = "slow: parses three toolkits"]
fn a_functions_comment_names_its_parameters() {
    let mut strangers = BTreeSet::new();
    let mut compared = 0;
    for (name, function, comment) in TOOLKITS.iter().flat_map(functions) {
        let markdown = doxygen::markdown(comment.unwrap_or_default(), &|_| None);
        let Some((_, listed)) = markdown.split_once("# Parameters") else { continue };
        let params = &function.signature.params;
        compared += 1;
        if !params.iter().any(|param| listed.contains(&format!("\n- `{}`", param.name))) {
            strangers.insert(name);
        }
    }
    assert!(compared > 3000);
    // In these the header itself uses other names.
    let misnamed = [
        "cuFileStreamDeregister",
        "cudaGraphKernelNodeCopyAttributes",
        "cudaGraphUpload",
        "cudaMemPoolImportPointer",
        "nvmlSystemEventSetFree",
    ];
    assert_eq!(strangers, BTreeSet::from(misnamed));
}

#[test]
#[ignore = "slow: parses three toolkits"]
fn no_value_has_its_neighbours_comment() {
    for toolkit in TOOLKITS.iter() {
        assert_eq!(toolkit.comment("driver", "CU_JIT_NUM_OPTIONS"), None);
        // Some of these have `/**<` above them, and some have it beside them.
        let mut compared = 0;
        for (name, comment) in &toolkit.comments["driver"] {
            let Some(class) = name.strip_prefix("CU_TARGET_COMPUTE_") else { continue };
            let digits = doxygen::prose(comment)
                .replace(".x", "0")
                .replace(|c: char| !c.is_ascii_digit(), "");
            assert_eq!(digits, class.trim_end_matches(['A', 'F']), "{name} in {}", toolkit.release);
            compared += 1;
        }
        assert!(compared > 25);
        // The comment above it is the heading of all the bus types.
        let first_of_run = toolkit.comment("nvml", "NVML_BUS_TYPE_UNKNOWN").unwrap_or("Unknown");
        assert!(first_of_run.contains("Unknown"));
    }
}

#[test]
#[ignore = "slow: parses three toolkits"]
fn every_status_of_the_driver_and_the_runtime_has_clean_prose() {
    for toolkit in TOOLKITS.iter() {
        for (library, status) in [("driver", "CUresult"), ("runtime", "cudaError_t")] {
            let Some(Item::Enum(codes)) = toolkit.api(library).unwrap().get(status, target())
            else {
                panic!("{status} is not an enum");
            };
            for code in &codes.enumerators {
                let prose =
                    doxygen::prose(toolkit.comment(library, &code.name).unwrap_or_default());
                let is_clean = !["::", "\\", "\n", "*/", "  "].iter().any(|it| prose.contains(it));
                assert!(
                    is_clean && !prose.is_empty(),
                    "{} in {}: {prose:?}",
                    code.name,
                    toolkit.release
                );
            }
        }
    }
}
