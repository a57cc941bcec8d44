//! Checks the values, text, bytes and errors that come back from the library.

use std::ffi::CStr;
use std::ptr;

use ctk_bindings::ErrorKind;
use ctk_bindings::v12_9::{nvjitlink, nvrtc};
use ctk_bindings::v13_5::driver::{CUdevice, CUdevice_attribute, CUfunction, CUstream, checked};
use ctk_bindings::v13_5::{cufile, nvml};

use super::{load, number};

const ATTRIBUTE: CUdevice_attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE;

#[test]
fn a_failure_that_leaves_junk_is_an_error_that_tells_everything() {
    load();
    let error = checked::cuDeviceGetAttribute(ATTRIBUTE, CUdevice(1)).unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Status, Some(101)));
    let explanation = error.explanation().unwrap();
    let expected = format!("cuDeviceGetAttribute: CUDA_ERROR_INVALID_DEVICE (101): {explanation}");
    assert_eq!(error.to_string(), expected);
    assert_eq!(format!("{error:?}"), format!("{expected}\nhint: {}", error.hint().unwrap()));

    // Here the junk is a wild pointer.
    assert_eq!(
        unsafe { checked::cuFuncGetName(CUfunction(number(2))) }.unwrap_err().code(),
        Some(1)
    );
}

#[test]
fn an_output_starts_at_zero_and_minus_two_stays_minus_two() {
    load();
    assert_eq!(checked::cuDeviceGetAttribute(ATTRIBUTE, CUdevice(0)).unwrap(), -2);
}

#[test]
fn several_outputs_come_in_parameter_order() {
    load();
    assert_eq!(checked::cuMemGetInfo().unwrap(), (1, 2));
    assert_eq!(checked::cuDeviceGetLuid(CUdevice(0)).unwrap(), ([1, 2, 3, 4, 5, 6, 7, 8], 9));
}

#[test]
fn a_name_that_fills_its_buffer_is_read_without_overrun() {
    load();
    let names = [0, 1, 2].map(|device| checked::cuDeviceGetName(CUdevice(device)).unwrap());
    assert_eq!(names, ["Fake", &"x".repeat(256), "a\u{fffd}b"]);
}

#[test]
fn the_librarys_own_text_is_copied_and_null_is_empty() {
    load();
    let names = [0, 1].map(|f| unsafe { checked::cuFuncGetName(CUfunction(number(f))) }.unwrap());
    assert_eq!(names, ["saxpy", ""]);
    let texts = [1, 0].map(|n| nvrtc::checked::nvrtcGetErrorString(nvrtc::nvrtcResult(n)).unwrap());
    assert_eq!(texts, ["bad", ""]);
}

#[test]
fn sized_bytes_keep_their_nuls_and_sized_text_hides_one() {
    load();
    unsafe {
        assert_eq!(nvrtc::checked::nvrtcGetCUBIN(Default::default()).unwrap(), b"a\0b\0");
        let ptx = nvrtc::checked::nvrtcGetPTX(Default::default()).unwrap();
        assert_eq!((ptx.as_str(), ptx.capacity()), ("ptx", 4));
        assert_eq!(CStr::from_ptr(ptx.as_ptr().cast()), c"ptx");
        assert_eq!(nvjitlink::checked::nvJitLinkGetErrorLog(Default::default()).unwrap(), "");
    }
}

#[test]
fn not_ready_is_an_answer_on_either_default_stream() {
    load();
    let query = |status| unsafe { checked::cuStreamQuery(CUstream(number(status))) };
    assert_eq!([query(0).unwrap(), query(600).unwrap()], [true, false]);
    assert_eq!(query(700).unwrap_err().code(), Some(700));
    assert!(!unsafe { checked::per_thread::cuStreamQuery(CUstream::default()) }.unwrap());
    assert_eq!(checked::per_thread::cuMemGetInfo().unwrap(), (1, 2));
}

#[test]
fn a_missing_symbol_is_an_error_that_names_it() {
    load();
    let error =
        unsafe { checked::per_thread::cuStreamSynchronize(CUstream::default()) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::SymbolNotFound);
    assert!(error.to_string().contains("does not export cuStreamSynchronize_ptsz"), "{error}");
    assert_eq!(cufile::checked::cuFileUseCount().unwrap_err().function(), Some("cuFileUseCount"));
}

#[test]
fn a_versioned_output_is_given_its_version() {
    load();
    let memory = unsafe { nvml::checked::nvmlDeviceGetMemoryInfo_v2(Default::default()) };
    assert_eq!(memory.unwrap().version, nvml::nvmlMemory_v2);
}

#[test]
fn the_largest_output_fits_a_small_stack() {
    load();
    let call = || {
        let samples =
            unsafe { nvml::checked::nvmlDevicePerfMetricsGetSamples_v1(Default::default()) };
        samples.unwrap().numSamples
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(call).unwrap();
    assert_eq!(thread.join().unwrap(), 13);
}

#[test]
fn a_negative_count_is_an_errno_or_a_status() {
    load();
    let read = |result, errno| unsafe {
        cufile::checked::cuFileRead(Default::default(), ptr::null_mut(), 0, result, errno)
    };
    assert_eq!([read(0, 5).unwrap(), read(4096, 5).unwrap()], [0, 4096]);
    let error = read(-1, 9).unwrap_err();
    assert_eq!((error.kind(), error.raw_os_error()), (ErrorKind::Os, Some(9)));
    for error in [read(-5027, 9), read(-1, 5027)].map(Result::unwrap_err) {
        assert_eq!(error.name(), Some("CU_FILE_HANDLE_NOT_REGISTERED"));
        assert_eq!(error.function(), Some("cuFileRead"));
    }
}

#[test]
fn the_drivers_status_behind_cufiles_counts_only_when_cufile_says_so() {
    load();
    let get = |n| unsafe {
        cufile::checked::cuFileGetParameterBool(cufile::CUFileBoolConfigParameter_t(n))
    };
    assert!(get(0).unwrap());
    let error = get(1).unwrap_err();
    assert_eq!(error.function(), Some("cuFileGetParameterBool"));
    assert_eq!(error.detail().unwrap().name(), Some("CUDA_ERROR_OUT_OF_MEMORY"));
}

/// It is valgrind's run of this test that would find the leak.
#[test]
fn a_handle_that_a_failed_call_made_is_freed() {
    use ctk_bindings::v12_9::nvfatbin::checked::{nvFatbinCreate, nvFatbinDestroy};
    load();
    for options in [&[c"-bad"][..], &[c"-bad", c"-worse"]] {
        let error = unsafe { nvFatbinCreate(options) }.unwrap_err();
        assert_eq!((error.function(), error.code()), (Some("nvFatbinCreate"), Some(8)));
    }
    unsafe { nvFatbinDestroy(&mut nvFatbinCreate(&[]).unwrap()) }.unwrap();
}
