//! Tests `codegen explain`, as an installed binary runs it.

use ctk_testkit::assert_has;

use super::run;

/// The first line of each meaning.
fn meanings(arguments: &str) -> Vec<String> {
    let text = run(&format!("explain {arguments}")).output();
    text.split("\n\n").map(|meaning| meaning.lines().next().unwrap().into()).collect()
}

#[test]
fn every_spelling_finds_the_code() {
    let both =
        ["driver: CUDA_ERROR_ILLEGAL_ADDRESS = 700", "runtime: cudaErrorIllegalAddress = 700"];
    for spelling in [
        "700",
        "0x2bc",
        "0X2BC",
        "CUDA_ERROR_ILLEGAL_ADDRESS",
        "cudaerrorillegaladdress",
        "cudaErrorIllegalAddress",
        "illegal_address",
        "Error-Illegal-Address",
        "CUresult::CUDA_ERROR_ILLEGAL_ADDRESS",
    ] {
        assert_eq!(meanings(spelling), both, "{spelling}");
    }
}

#[test]
fn a_meaning_has_its_explanation_hint_and_first_release() {
    let text = run("explain 919 --lib driver").output();
    assert!(text.contains("fabric") && text.contains("Hint: ") && text.contains("Since 13.4.1."));
    assert!(run("explain 700").output().contains("Since 12.0.1 or earlier."));
}

#[test]
fn each_library_answers_driver_and_runtime_first() {
    let all = meanings("2");
    assert_eq!(
        all[..2],
        ["driver: CUDA_ERROR_OUT_OF_MEMORY = 2", "runtime: cudaErrorMemoryAllocation = 2"]
    );
    assert!(all.contains(&"nvml: NVML_ERROR_INVALID_ARGUMENT = 2".into()));
    assert_eq!(meanings("2 --lib cudart"), all[1..2]);
}

#[test]
fn ctk_narrows_to_a_release() {
    assert_eq!(meanings("919 --ctk 13.4").len(), 2);
    run("explain 919 --ctk 13.3.0").refuses("Since 13.4.1");
    run("explain 919 --ctk 11.8").refuses("choose from 12.0.1");
}

#[test]
fn the_loaders_codes_are_those_of_the_crate() {
    let source = include_str!("../../../support/codes.rs");
    let constants =
        source.lines().filter_map(|line| line.split_once("const ")?.1.split_once(": u32 = 0x"));
    let constants: Vec<_> = constants.collect();
    assert_eq!(constants.len(), 3);
    for (name, hex) in constants {
        let by_number = meanings(&format!("0x{}", hex.trim_end_matches(';')));
        assert!(by_number[0].starts_with(&format!("ctk-bindings: {name} = ")));
        assert_eq!(meanings(&format!("{name} --lib nvvm")), by_number);
    }
}

#[test]
fn a_near_miss_gets_suggestions() {
    run("explain ilegal_adress").refuses("CUDA_ERROR_ILLEGAL_ADDRESS");
    run("explain cudaErrorIllegalAdress").refuses("cudaErrorIllegalAddress");
    run("explain misaligned").refuses("CUDA_ERROR_MISALIGNED_ADDRESS");
    run("explain 698").refuses("CUDA_ERROR_ILLEGAL_ADDRESS (700)");
    for nonsense in ["zzzz", "-123456", "_", "é", &"9".repeat(5000)] {
        run(&format!("explain {nonsense}")).refuses("no status code is");
    }
}

#[test]
fn a_function_has_its_sentence_definition_first_release_and_changes() {
    let text = run("explain cuCtxCreate").output();
    assert_has(
        &text,
        &[
            "driver: cuCtxCreate\n  Makes a new context",
            "  function cuCtxCreate(pctx: *mut CUcontext, ctxCreateParams",
            "  Links cuCtxCreate_v4, a symbol since 12.5.\n  Since 2.0.\n  In 13.0.2:\n",
            "symbol cuCtxCreate_v2 -> cuCtxCreate_v4, new signature\n",
        ],
    );
    for spelling in ["v13_3::driver::checked::cuCtxCreate()", "CUCTXCREATE"] {
        assert_eq!(run(&format!("explain {spelling}")).output(), text, "{spelling}");
    }
    run("explain cuCtxCreate --ctk 12.4").prints("(pctx: *mut CUcontext, flags: c_uint,");
    run("explain cuGreenCtxCreate --ctk 12.3").refuses("Since 12.4.");
    run("explain cuCtxCreate --lib nvml").refuses("nor any function, type or constant");
    run("explain cuCtxCreat").refuses("these?\n    cuCtxCreate\n");
}

#[test]
fn a_path_or_a_symbol_chooses_the_release() {
    let old = "function cuCtxCreate(pctx: *mut CUcontext, flags: c_uint,";
    run("explain v12_9::driver::cuCtxCreate").prints(old);
    run("explain ctk_bindings::v12_9::driver::checked::cuCtxCreate() --ctk 12.9").prints(old);
    run("explain cuCtxCreate_v2").prints(old);
    run("explain v12_9::nvml::nvmlGpuFabricInfoV_t").prints("= nvmlGpuFabricInfo_v2_t");
    run("explain v13_3::driver::CUDA_ERROR_FABRIC_NOT_READY").refuses("Since 13.4.1");
    run("explain v12_9::driver::cuCtxCreate --ctk 13.3").refuses("drop one of them");
    run("explain v12_7::driver::cuCtxCreate").refuses("no snapshot of 12.7");
}

#[test]
fn every_kind_of_name_is_explained() {
    for (name, parts) in [
        (
            "CUmemLocation",
            &["= CUmemLocation_v1", "id: c_int at 4", "In 13.2.2", "anonymous union"][..],
        ),
        ("CUmemLocation_st", &["struct CUmemLocation_v1, size 8", "In 13.4.1", "+ localized"]),
        ("cudaPointerAttributes", &["On linux:", "size 88", "On windows:", "size 56"]),
        ("CUmemLocationType", &["_HOST = 2", "In 12.2.2", "+ CU_MEM_LOCATION_TYPE_HOST "]),
        ("CUstream_st", &["driver: CUstream\n", "runtime: cudaStream_t\n"]),
        (
            "NVML_GPM_METRIC_MAX",
            &["nvmlGpmMetricId_t::NVML_GPM_METRIC_MAX", "In 13.2.2", "210 -> 333"],
        ),
        ("NVML_FI_PWR_SMOOTHING_ENABLED", &["Since 12.8.", "251 -> 256", "256 -> 251"]),
        (
            "cudaCGScopeMultiGrid",
            &["gone in 13.0.", "cudaCGScopeReserved  was cudaCGScopeMultiGrid"],
        ),
        ("cublasSgemm_v2", &["cublas: cublasSgemm\n", "Since 12.0 or earlier."]),
        ("CUDAAPI", &["is not bound: "]),
    ] {
        assert_has(&run(&format!("explain {name}")).output(), parts);
    }
}

/// `explain` compares a few items, and `diff` whole releases.
#[test]
fn the_changes_are_those_that_diff_shows() {
    let changes = run("diff 12.9 13.0 --lib driver,runtime --format json").changes();
    let mut old = Vec::from_iter(changes.iter().filter(|it| it["change"] != "added"));
    old.dedup_by_key(|it| (&it["library"], &it["kind"], &it["change"]));
    assert!(old.len() > 20);
    for change in old.into_iter().step_by(4) {
        let [name, library] = ["name", "library"].map(|key| change[key].as_str().unwrap());
        let typed =
            if change["kind"] == "field" { change["parent"].as_str().unwrap() } else { name };
        let text = run(&format!("explain {typed} --lib {library}")).output();
        assert_has(&text, &["In 13.0.2:\n", if change["kind"] == "field" { typed } else { name }]);
    }
}
