//! Tests which changes `codegen diff --used-by` keeps.

use std::cell::RefCell;
use std::collections::BTreeSet;

use ctk_codegen::model::snapshot::Store;
use ctk_codegen::reports::usage::c_names;
use ctk_testkit::release;
use ctk_testkit::stages::committed_api;

use super::run_on;

/// The names that a diff keeps for the code, with a field as `record.field`.
fn kept(code: &str, arguments: &str) -> BTreeSet<String> {
    let changes = run_on(code, &format!("diff {arguments} --used-by . --format json")).changes();
    let name = |it: &serde_json::Value| match (it["kind"].as_str(), it["name"].as_str().unwrap()) {
        (Some("field"), name) => format!("{}.{name}", it["parent"].as_str().unwrap()),
        (_, name) => name.to_owned(),
    };
    changes.iter().map(name).collect()
}

#[test]
fn names_count_in_macros_and_not_in_comments_or_strings() {
    let code = "// cuFileGetStatsL2\nfn f() { check!(cuFileGetStatsL1(&mut stats), \"cuFileGetStatsL3\") }";
    let names = kept(code, "13.3 13.4 --lib cufile --kind record");
    assert_eq!(Vec::from_iter(names), ["CUfileStatsLevel1_t"]);
    let said = run_on(code, "diff 13.3 13.4 --used-by . --fail-on abi").exited(1);
    said.prints("used through cuFileGetStatsL1 at src/main.rs:2\n");
    let quiet =
        run_on("cuMemAlloc cuLaunchKernel", "diff 13.3 13.4 --used-by src --fail-on source");
    let quiet = quiet.prints("CUDA_ERROR_FABRIC_NOT_READY").output();
    assert!(quiet.contains("only 13.4.1 has driver on") && !quiet.contains("nvml"), "{quiet}");
}

#[test]
fn a_change_is_reached_through_fields_typedefs_and_other_libraries() {
    let step = "13.1 13.2 --lib driver";
    for code in ["cuMemCreate", "CUmemAccessDesc", "CUmemLocation_v1", "CUmemLocation_st"] {
        assert!(kept(code, step).contains("CUmemLocation.id"), "{code}");
    }
    assert!(!kept("cuMemAlloc", step).contains("CUmemLocation.id"));
    assert!(kept("cusparseCreateCsr", "12.9 13.5").contains("CUDA_R_8F_UE5M3"));
}

#[test]
fn an_enumerator_brings_its_enum_but_not_its_neighbours() {
    let names = kept("CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE", "13.1 13.2 --lib driver");
    assert_eq!(Vec::from_iter(names), ["CUgraphChildGraphNodeOwnership"]);
}

#[test]
fn the_spellings_of_cudarc_and_bindgen_count() {
    for (code, name) in [
        ("sys::cuCtxCreate_v2", "cuCtxCreate"),
        ("sys::cuMemPrefetchAsync_ptsz", "cuMemPrefetchAsync"),
        ("sys::cudaError_enum", "CUDA_ERROR_FABRIC_NOT_READY"),
        ("sys::CUmemLocation_st__bindgen_ty_1", "CUmemLocation.id"),
        ("cudaError_enum_CUDA_ERROR_FABRIC_NOT_READY", "CUDA_ERROR_FABRIC_NOT_READY"),
    ] {
        assert!(kept(code, "12.9 13.4 --lib driver").contains(name), "{code}");
    }
}

#[test]
fn a_library_that_the_code_names_is_compared_without_lib() {
    let libraries = |code, arguments| {
        let changes = run_on(code, &format!("diff 12.9 13.5 --used-by . --format json{arguments}"));
        BTreeSet::from_iter(
            changes.changes().iter().map(|it| it["library"].as_str().unwrap().to_owned()),
        )
    };
    let code = "cublasLtMatmulDescSetAttribute; cuInit; let (flags, half) = FILE;";
    assert_eq!(Vec::from_iter(libraries(code, "")), ["cublaslt", "driver"]);
    assert_eq!(Vec::from_iter(libraries(code, " --lib driver")), ["driver"]);
}

/// The snapshots of a library are parsed only if a glance at them finds one of the code's names.
#[test]
fn a_glance_at_a_snapshot_misses_no_spelling_and_passes_over_other_words() {
    let (store, release) = (Store::built_in(), release("13.4.1"));
    for library in ["driver", "nvjitlink", "cublas"] {
        let seen = RefCell::new(BTreeSet::new());
        let note = |word: &str| {
            seen.borrow_mut().insert(word.to_owned());
            false
        };
        let is_parsed = store.any_declarations(library, note, |_| true).unwrap();
        let (seen, whole) = (seen.into_inner(), committed_api(release, library));
        assert!(!is_parsed && !seen.contains("pHandle") && !seen.contains("c_int"));
        // A header that was skipped is an item too, and no identifier.
        let missed = c_names(&whole).find(|it| !seen.contains(it.text) && !it.text.ends_with(".h"));
        let missed = missed.map(|it| it.text);
        assert_eq!(missed, None, "{library}");
    }
    let joined = "cublasMath_t_CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH";
    assert!(kept(joined, "12.9 13.5").contains("CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH"));
}
