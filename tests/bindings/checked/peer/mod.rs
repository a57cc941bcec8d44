//! Compares the roles with NVIDIA's Python bindings, which return exactly the C parameters that they
//! do not take. A file for each wheel explains the differences.

mod python;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ctk_codegen::project::annotations::roles::Role;
use ctk_testkit::stages::{PROJECT, committed};
use ctk_testkit::{annotations, wheels};
use wildmatch::WildMatch;

/// The two ways to differ, as the files name them.
const PYTHON: &str = "only_python_returns";
const WE: &str = "only_we_return";

/// A Python module, what its names leave out of C's, our library, and how many functions at least
/// must be compared.
type Module = (&'static str, &'static str, &'static str, usize);

/// Each `function.parameter` that only one side returns, with that side.
fn compare(folder: &Path, module: Module) -> BTreeSet<(&'static str, String)> {
    let (module, prefix, library, at_least) = module;
    let (mut python, roles) = (python::taken(folder, module, prefix), annotations::roles(library));
    let newest_first = PROJECT.manifest.releases.iter().rev();
    let toolkits: Vec<_> = newest_first.map(|&release| committed(release, &[library])).collect();
    let (mut differences, mut functions, mut agreed) = (BTreeSet::new(), 0, 0);
    for (name, signature) in annotations::functions(&toolkits, library) {
        // The wheel may follow an older release's prototype.
        if python.get(&name).is_none_or(|taken| taken.len() != signature.params.len()) {
            continue;
        }
        let taken = python.remove(&name).unwrap();
        let found = roles.find(&name, &signature).unwrap_or_else(|| panic!("{name} has no entry"));
        let entry = found.entry(&signature).unwrap();
        functions += 1;
        for ((is_taken, param), role) in taken.iter().zip(&signature.params).zip(&entry.roles) {
            let param = format!("{name}.{}", param.name);
            match (role.is_output(), !is_taken) {
                // A count is part of its array here, and a parameter of its own there.
                _ if *role == Role::Count => {}
                (true, true) => agreed += 1,
                (false, false) => {}
                (true, false) => drop(differences.insert((WE, param))),
                (false, true) => drop(differences.insert((PYTHON, param))),
            }
        }
    }
    let differ = differences.len();
    println!("{module}: {functions} functions, {agreed} outputs agree, {differ} differ");
    assert!(
        functions >= at_least,
        "only {functions} of {module}; not compared: {:?}",
        python.keys()
    );
    differences
}

/// `reasons` has patterns for the parameters, by the side that returns them and by reason.
fn judge(wheel: &str, package: &str, modules: &[Module], reasons: &str) {
    let platform = ["--python-version=3.12", "--platform=manylinux_2_28_x86_64", "--no-deps"];
    let folder = wheels::pip_install(wheel, &platform).join(package).join("bindings");
    let mut found: Vec<_> = modules.iter().flat_map(|&module| compare(&folder, module)).collect();
    let reasons: BTreeMap<String, BTreeMap<String, Vec<String>>> = toml::from_str(reasons).unwrap();
    let mut unused = Vec::new();
    for (side, reasons) in &reasons {
        for pattern in reasons.values().flatten() {
            let (matcher, before) = (WildMatch::new(pattern), found.len());
            found.retain(|(its_side, param)| its_side != side || !matcher.matches(param));
            unused.extend((found.len() == before).then_some(pattern));
        }
    }
    let found: String = found.iter().map(|(side, param)| format!("\n{side}: {param}")).collect();
    assert!(found.is_empty() && unused.is_empty(), "no longer differ: {unused:?}\nnew:{found}");
}

#[test]
#[ignore = "needs the network: downloads cuda-bindings"]
fn cuda_bindings_returns_the_same_parameters() {
    let modules = [("driver", "", "driver", 500), ("runtime", "", "runtime", 330)];
    judge("cuda-bindings==13.5.1", "cuda", &modules, include_str!("cuda-bindings.toml"));
}

#[test]
#[ignore = "needs the network: downloads nvmath-python"]
fn nvmath_returns_the_same_parameters() {
    let modules = [
        ("cublas", "cublas", "cublas", 500),
        ("cublasLt", "cublasLt", "cublaslt", 45),
        ("cufft", "cufft", "cufft", 55),
        ("curand", "curand", "curand", 29),
        ("cusparse", "cusparse", "cusparse", 450),
        ("cusolver", "cusolver", "cusolver", 2),
        ("cusolverDn", "cusolverDn", "cusolver", 395),
        ("cusolverSp", "cusolverSp", "cusolversp", 60),
    ];
    judge("nvmath-python==1.1.0", "nvmath", &modules, include_str!("nvmath-python.toml"));
}

#[test]
#[ignore = "needs the network: downloads nccl4py"]
fn nccl4py_returns_the_same_parameters() {
    judge("nccl4py==0.7.0", "nccl", &[("nccl", "nccl", "nccl", 60)], include_str!("nccl4py.toml"));
}
