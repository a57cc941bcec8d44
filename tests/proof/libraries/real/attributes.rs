//! Judges the types of `typed` by the real libraries, and by nvmath-python's tables.

use std::collections::BTreeSet;
use std::process::Command;

use ctk_codegen::model::attribute::ValueType;
use ctk_codegen::model::{Api, Toolkit};
use ctk_testkit::package::Package;
use ctk_testkit::stages::{COMMITTED, annotations_of};
use ctk_testkit::{committed_crate, host, output, wheels};

use super::calls::bare_wheels;

const USED: [&str; 4] = ["cublaslt", "cusparse", "cupti", "cudnn"];

fn newest() -> &'static Toolkit {
    COMMITTED.last().unwrap()
}

/// The name, number, type and confirmation of each key of an enum.
fn keys(api: &Api, enumeration: &str) -> Vec<(String, i128, ValueType, String)> {
    let notes = annotations_of(&api.library);
    let keys = api.enum_values(enumeration).into_iter().filter_map(|(name, number)| {
        let ty = notes.attributes.get(name)?.type_in(api.release.minor_release()).clone();
        let claim = notes.confirmed_attributes.of(name).unwrap_or_default().to_owned();
        (ty != ValueType::None).then_some((name.to_owned(), *number.first()?, ty, claim))
    });
    keys.collect()
}

fn program() -> Command {
    let source = include_str!("programs/attributes.rs");
    let mut each = "macro_rules! each {\n".to_owned();
    for api in &newest().apis {
        let is_judged = |name: &&String| {
            source.contains(&format!("{name},")) && !api.enum_values(name).is_empty()
        };
        for enumeration in api.items.keys().filter(is_judged) {
            let calls = keys(api, enumeration).into_iter().map(|(name, _, _, claim)| match claim {
                _ if claim.contains("on a GPU") => format!("$one!({name}, Gpu);"),
                _ if claim.contains("The library") => format!("$one!({name}, Host);"),
                _ => format!("$one!({name}, Other);"),
            });
            each +=
                &format!("({enumeration}, $one:ident) => {{ {} }};\n", String::from_iter(calls));
        }
    }
    let features = [&USED[..], &["v13_5"]].concat();
    let package =
        Package::with("attributes", &committed_crate(), &format!("features = {features:?}"));
    let source = source.replace("// EACH", &(each + "}"));
    Command::new(package.program("attributes", &source).build("attributes"))
}

fn assert_right(libraries: &[&str], arguments: &[&str]) {
    let path = bare_wheels(newest().release, libraries);
    let printed = output(program().args(arguments).env("PYTHONPATH", path));
    println!("{printed}{} sizes were measured", printed.matches("Some(").count());
    assert!(!printed.contains("WRONG"));
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_libraries_confirm_each_size_that_they_can_without_a_gpu() {
    assert_right(&["cublaslt", "cusparse", "nvjitlink"], &[]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_computes_the_other_sizes() {
    assert_right(&[&USED[..], &["runtime", "nvjitlink", "nvrtc"]].concat(), &["gpu"]);
}

/// Prints the size that one of nvmath-python's tables has for each number, or 0. The package's own
/// start would need a GPU's libraries, so only its bindings are imported.
const ASK_NVMATH: &str = "
import importlib, numpy, sys, types
for name in ('nvmath', 'nvmath.bindings'):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [sys.argv[1] + '/' + name.replace('.', '/')]
table = getattr(importlib.import_module('nvmath.bindings.' + sys.argv[2]), f'get_{sys.argv[3]}_attribute_dtype')
for number in sys.argv[4:]:
    try: print(numpy.dtype(table(int(number))).itemsize)
    except KeyError: print(0)";

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn nvmath_python_has_the_same_sizes_except_where_the_library_contradicts_it() {
    let nvmath = wheels::pip_install("nvmath-python==1.1.0", &["--no-deps"]);
    let others = ["numpy", "cuda-pathfinder==1.10.2"].map(|name| wheels::pip_install(name, &[]));
    let (mut agreed, mut differing) = (0, BTreeSet::new());
    for (module, table, enumeration) in [
        ("cublasLt", "matmul_desc", "cublasLtMatmulDescAttributes_t"),
        ("cublasLt", "matrix_layout", "cublasLtMatrixLayoutAttribute_t"),
        ("cublasLt", "matrix_transform_desc", "cublasLtMatrixTransformDescAttributes_t"),
        ("cublasLt", "matmul_preference", "cublasLtMatmulPreferenceAttributes_t"),
        ("cublasLt", "matmul_algo_cap", "cublasLtMatmulAlgoCapAttributes_t"),
        ("cublasLt", "matmul_algo_config", "cublasLtMatmulAlgoConfigAttributes_t"),
        ("cublasLt", "emulation_desc", "cublasLtEmulationDescAttributes_t"),
        ("cutensor", "operation_descriptor", "cutensorOperationDescriptorAttribute_t"),
        ("cutensor", "plan_preference", "cutensorPlanPreferenceAttribute_t"),
        ("cutensor", "plan", "cutensorPlanAttribute_t"),
        ("cusparse", "sp_mat", "cusparseSpMatAttribute_t"),
    ] {
        let api = newest().api(&module.to_lowercase()).unwrap();
        let keys = keys(api, enumeration);
        let mut python = Command::new("python3");
        python.args(["-c", ASK_NVMATH]).arg(&nvmath).args([module, table]);
        python.args(keys.iter().map(|key| key.1.to_string()));
        let sizes = output(python.env("PYTHONPATH", std::env::join_paths(&others).unwrap()));
        for ((name, _, ty, claim), theirs) in keys.iter().zip(sizes.lines()) {
            let (ValueType::One(ty) | ValueType::Array(ty)) = ty else { unreachable!() };
            let mut sizes =
                newest().apis.iter().filter_map(|api| newest().scope(api, host()).of(ty).extent());
            let is_same = sizes.next().unwrap().size.to_string() == theirs;
            assert!(is_same || !claim.contains("nvmath"), "{name}");
            agreed += usize::from(is_same);
            differing.extend(
                (!is_same && theirs != "0").then(|| (name.clone(), claim.contains("The library"))),
            );
        }
    }
    println!("{agreed} agree, and these differ: {differing:?}");
    // The padding has the type of the tensor's elements, so its key takes bytes.
    differing.retain(|(name, is_measured)| !is_measured && !name.ends_with("PADDING_VALUE"));
    assert!(agreed > 110 && differing.is_empty(), "{differing:?}");
}
