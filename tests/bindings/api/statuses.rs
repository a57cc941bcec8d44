//! Tests the status types, which need no library, and the conventions of cuFile and NVML.

use ctk_bindings::v13_3::cufile::{CUfileError_t, CUfileOpError};
use ctk_bindings::v13_3::driver::{self, CUresult};
use ctk_bindings::v13_3::{nvfatbin, nvjitlink, nvml, nvrtc, nvvm, runtime};
use ctk_bindings::{Error, ErrorKind};
use ctk_codegen::model::{Item, Target};
use ctk_testkit::package::Package;
use ctk_testkit::stages::{PROJECT, committed_api};
use ctk_testkit::{committed_crate, host};

#[test]
fn a_status_explains_itself_without_a_library() {
    let status = CUresult::CUDA_ERROR_NO_DEVICE;
    assert_eq!(status.name(), Some("CUDA_ERROR_NO_DEVICE"));
    let explanation = status.explanation().unwrap();
    assert_eq!(status.to_string(), format!("CUDA_ERROR_NO_DEVICE (100): {explanation}"));
    let error = status.result().unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Status, Some(100)));
    assert_eq!(error.hint(), Some(status.hint().unwrap()));
    assert!(CUresult::CUDA_SUCCESS.result().is_ok());
    assert_eq!(driver::LIBRARY.path(), None);
}

#[test]
fn an_error_is_its_librarys_status_in_any_module() {
    use ctk_bindings::v12_9;
    let error = nvrtc::nvrtcResult::NVRTC_ERROR_COMPILATION.result().unwrap_err();
    assert_eq!(error, nvrtc::nvrtcResult::NVRTC_ERROR_COMPILATION);
    assert_eq!(error, v12_9::nvrtc::nvrtcResult::NVRTC_ERROR_COMPILATION);
    assert_ne!(error, nvrtc::nvrtcResult::NVRTC_ERROR_INVALID_INPUT);
    assert_eq!(error.status(), Some(v12_9::nvrtc::nvrtcResult(6)));
    assert_eq!(error.library(), Some(&nvrtc::LIBRARY));
    assert_ne!(error.library(), Some(&v12_9::nvrtc::LIBRARY));
    assert_eq!(CUresult(1000).result().unwrap_err().status(), Some(CUresult(1000)));
}

#[test]
fn an_error_is_never_another_librarys_status_of_the_same_number() {
    for status in [CUresult::CUDA_ERROR_OUT_OF_MEMORY, CUresult::LIBRARY_NOT_LOADED] {
        let error = status.result().unwrap_err();
        assert_eq!(error, status);
        assert_ne!(error, runtime::cudaError_t(status.0));
        assert_eq!(error.status::<runtime::cudaError_t>(), None);
    }
}

#[test]
fn a_status_still_gives_its_type_to_what_it_is_compared_with() {
    assert_eq!(CUresult::CUDA_SUCCESS, Default::default());
    assert_eq!(driver::CUdeviceptr(0), Default::default());
}

#[test]
fn an_unknown_status_prints_its_number() {
    let status = CUresult(1000);
    assert_eq!((status.name(), status.explanation(), status.hint()), (None, None, None));
    assert_eq!(status.to_string(), "unknown CUresult (1000)");
    assert_eq!(status.result().unwrap_err().code(), Some(1000));
}

#[test]
fn every_library_has_the_loaders_codes_and_the_one_error_type() {
    fn is_error<T: std::error::Error + Send + Sync + 'static>() {}
    is_error::<Error>();
    macro_rules! check {
        ($($status:ty),*) => {$(
            for (status, code, kind) in [
                (<$status>::LIBRARY_NOT_LOADED, 0x7FFF_FF01, ErrorKind::LibraryNotLoaded),
                (<$status>::SYMBOL_NOT_FOUND, 0x7FFF_FF02, ErrorKind::SymbolNotFound),
                (<$status>::LAYOUT_MISMATCH, 0x7FFF_FF03, ErrorKind::LayoutMismatch),
            ] {
                let error: Error = status.result().unwrap_err();
                assert_eq!((status.0, error.kind()), (code, kind));
            }
        )*};
    }
    check!(CUresult, runtime::cudaError_t, nvrtc::nvrtcResult, nvjitlink::nvJitLinkResult);
    check!(nvfatbin::nvFatbinResult, nvvm::nvvmResult, nvml::nvmlReturn_t, CUfileOpError);
}

#[test]
fn cufile_reads_the_drivers_code_only_when_its_own_says_so() {
    let result = |err, cu_err| CUfileError_t { err, cu_err: CUresult(cu_err) }.result();
    assert!(result(CUfileOpError(0), 801).is_ok());

    let error = result(CUfileOpError::CU_FILE_CUDA_DRIVER_ERROR, 801).unwrap_err();
    assert_eq!(error.name(), Some("CU_FILE_CUDA_DRIVER_ERROR"));
    assert_eq!(error.detail().unwrap().name(), Some("CUDA_ERROR_NOT_SUPPORTED"));
    assert_eq!(error, CUfileOpError::CU_FILE_CUDA_DRIVER_ERROR);
    assert_eq!(error.detail().unwrap(), CUresult::CUDA_ERROR_NOT_SUPPORTED);
    assert!(error.to_string().contains("CUDA_ERROR_NOT_SUPPORTED"), "{error}");

    let error = result(CUfileOpError::CU_FILE_INVALID_VALUE, 801).unwrap_err();
    assert!(error.detail().is_none() && !error.to_string().contains("801"), "{error}");
}

#[test]
fn an_nvml_struct_comes_with_its_version_set() {
    let memory = nvml::nvmlMemory_v2_t::versioned();
    assert_eq!((memory.version, memory.total), (0x200_0028, 0));
    assert_eq!(nvml::nvmlMemory_v2_t::default().version, 0);
    assert_eq!(nvml::nvmlGpmSupport_t::versioned().version, nvml::NVML_GPM_SUPPORT_VERSION);
}

/// NVML's rule is the struct's size, with its version number in the top byte.
#[test]
fn every_versioned_nvml_struct_follows_the_rule() {
    let mut program = String::from("fn main() {}\n");
    let mut without = std::collections::BTreeSet::new();
    for &release in &PROJECT.manifest.releases {
        let api = committed_api(release, "nvml");
        for (name, item) in api.on(Target::LinuxX64) {
            let Item::Record(record) = item else { continue };
            if !record.fields.iter().any(|field| field.name == "version") {
                continue;
            }
            let Some((_, number)) = name.strip_suffix("_t").and_then(|it| it.rsplit_once("_v"))
            else {
                without.insert(name.to_owned());
                continue;
            };
            let ty = format!("ctk_bindings::{}::nvml::{name}", release.minor_release().module());
            let rule = format!("size_of::<{ty}>() as u32 | {number} << 24");
            program += &format!("const _: () = assert!({ty}::versioned().version == {rule});\n");
        }
    }
    assert!(program.lines().count() > 400);
    let package = Package::new("versioned", &committed_crate());
    let diagnostics = package.program("main", &program).check(host().triple());
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
    // The first two have plain numbers, and in the others it is NVML that writes the field.
    assert_eq!(
        Vec::from_iter(without),
        ["nvmlGpmMetricsGet_t", "nvmlGpmSupport_t", "nvmlVgpuMetadata_t", "nvmlVgpuPgpuMetadata_t"]
    );
}
