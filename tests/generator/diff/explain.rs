//! Tests `codegen explain`, as an installed binary runs it.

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
