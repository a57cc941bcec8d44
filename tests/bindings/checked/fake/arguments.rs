//! Checks how strings, slices, references and flags reach the library.

use std::ffi::{CStr, CString};
use std::ptr;

use ctk_bindings::v12_9::nvrtc::{self, nvrtcProgram};
use ctk_bindings::v13_5::driver::*;
use ctk_bindings::{Error, ErrorKind};

use super::{allocations, load, number};

fn add_up(from: &[isize], to: &[isize], data: Option<&[CUgraphEdgeData]>) -> Result<usize, Error> {
    load();
    let nodes = |all: &[isize]| all.iter().map(|&n| CUgraphNode(number(n))).collect::<Vec<_>>();
    let mut sum = 0;
    let graph = CUgraph((&raw mut sum).cast());
    unsafe { checked::cuGraphAddDependencies(graph, &nodes(from), &nodes(to), data) }?;
    Ok(sum)
}

#[test]
fn slices_share_a_count_and_an_empty_one_is_null() {
    assert_eq!(add_up(&[1, 2], &[10, 20], None).unwrap(), 33);
    assert_eq!(add_up(&[1], &[10], Some(&[Default::default()])).unwrap(), 1011);
    assert_eq!(add_up(&[], &[], Some(&[])).unwrap(), 0);
}

#[test]
fn slices_of_different_lengths_are_refused() {
    for result in
        [add_up(&[1, 2], &[3], None), add_up(&[], &[3], None), add_up(&[1], &[3], Some(&[]))]
    {
        let error = result.unwrap_err();
        assert_eq!((error.kind(), error.code()), (ErrorKind::InvalidArgument, None));
        assert_eq!(
            error.to_string(),
            "cuGraphAddDependencies: invalid argument: the lengths of `from, to, edgeData` differ"
        );
    }
}

#[test]
#[allow(deprecated)]
fn a_slice_too_long_for_its_count_is_refused() {
    unsafe extern "C" {
        fn mmap(at: *mut u8, size: usize, access: i32, flags: i32, fd: i32, offset: i64)
        -> *mut u8;
    }
    const READ: i32 = 1;
    const PRIVATE_ANONYMOUS: i32 = 0x22;
    load();
    // Pages that are never touched take no memory.
    let start = unsafe { mmap(ptr::null_mut(), 1 << 32, READ, PRIVATE_ANONYMOUS, -1, 0) };
    assert_ne!(start.addr(), usize::MAX);
    let bytes = unsafe { std::slice::from_raw_parts(start, 1 << 32) };
    let set = |bytes| unsafe { checked::cuParamSetv(CUfunction::default(), 0, bytes) };
    assert_eq!(set(bytes).unwrap_err().kind(), ErrorKind::InvalidArgument);
    set(&bytes[1..]).unwrap();
}

#[test]
fn any_number_of_strings_is_passed_and_an_ordinary_one_without_allocating() {
    load();
    for (count, expected) in [(0, 0), (1, 0), (256, 0), (257, 1), (1000, 1)] {
        let owned: Vec<_> = (0..count).map(|n| CString::new(n.to_string()).unwrap()).collect();
        let options: Vec<&CStr> = owned.iter().map(CString::as_c_str).collect();
        let program = nvrtcProgram(number(count));
        let compile = || unsafe { nvrtc::checked::nvrtcCompileProgram(program, &options) }.unwrap();
        assert_eq!(allocations(compile), expected, "{count}");
    }
}

#[test]
fn neither_success_nor_failure_allocates() {
    load();
    let node = [CUgraphNode::default()];
    let calls = || unsafe {
        assert_eq!(
            checked::cuModuleGetFunction(CUmodule::default(), c"saxpy").unwrap().0.addr(),
            5
        );
        assert!(checked::cuStreamQuery(CUstream(number(700))).is_err());
        assert!(checked::cuGraphAddDependencies(CUgraph::default(), &node, &[], None).is_err());
    };
    assert_eq!(allocations(calls), 0);
}

#[test]
fn flags_pass_as_their_bits() {
    load();
    let flags = CUevent_flags::CU_EVENT_DISABLE_TIMING | CUevent_flags::CU_EVENT_INTERPROCESS;
    assert_eq!(unsafe { checked::cuEventCreate(flags) }.unwrap().0.addr(), 6);
    let high = CUgraphInstantiate_flags(1 << 31);
    assert_eq!(
        unsafe { checked::cuGraphInstantiate(CUgraph::default(), high) }.unwrap().0.addr(),
        1 << 31
    );
}

#[test]
fn an_optional_struct_is_its_address_or_null() {
    load();
    let params = CUctxCreateParams::default();
    let create = |params| unsafe { checked::cuCtxCreate(params, CUctx_flags(0), CUdevice(0)) };
    assert!(create(None).unwrap().0.is_null());
    assert_eq!(create(Some(&params)).unwrap().0.addr(), ptr::from_ref(&params).addr());
}

#[test]
fn an_output_that_matters_on_failure_is_still_there() {
    load();
    let mut info = CUgraphExecUpdateResultInfo::default();
    let result =
        unsafe { checked::cuGraphExecUpdate(Default::default(), Default::default(), &mut info) };
    assert_eq!((result.unwrap_err().code(), info.result.0), (Some(910), 2));
}

#[test]
fn text_without_a_nul_gets_one_and_other_data_is_not_copied() {
    use ctk_bindings::v12_9::nvjitlink::{checked::nvJitLinkAddData, nvJitLinkHandle};
    load();
    // Each gives the address, the size and the length of the text that the library saw.
    let both = |data: &[u8]| unsafe {
        let (mut linker, mut driver) = ([0usize; 3], [0usize; 3]);
        let handle = nvJitLinkHandle((&raw mut linker).cast());
        nvJitLinkAddData(handle, Default::default(), data, c"name").unwrap();
        let state = CUlinkState((&raw mut driver).cast());
        checked::cuLinkAddData(state, Default::default(), data, None, &[], &mut []).unwrap();
        [linker, driver]
    };
    let text = b"ptx and what lies behind it\0";
    assert_eq!(both(&text[..3]).map(|[_, size, length]| (size, length)), [(3, 3); 2]);
    for data in [&b"ptx\0"[..], b"ELF\0binary"] {
        assert_eq!(both(data), [[data.as_ptr().addr(), data.len(), 3]; 2]);
    }
    assert_eq!(both(&[]), [[0; 3]; 2]);
}

#[test]
fn a_per_thread_lookup_asks_for_per_thread_functions_unless_told_otherwise() {
    load();
    for (given, per_thread) in [(0, 2), (1, 1), (2, 2), (3, 3), (8, 10)] {
        let flags = CUdriverProcAddress_flags(given);
        let sent = [checked::cuGetProcAddress, checked::per_thread::cuGetProcAddress]
            .map(|look_up| unsafe { look_up(c"cuMemcpy", 13000, flags) }.unwrap().0.addr());
        assert_eq!(sent, [given as usize, per_thread]);

        let (mut found, name) = (ptr::null_mut(), c"cuMemcpy".as_ptr());
        let look_up = ctk_bindings::v12_9::driver::per_thread::cuGetProcAddress;
        unsafe { look_up(name, &mut found, 12000, given.into(), ptr::null_mut()) }
            .result()
            .unwrap();
        assert_eq!(found.addr(), per_thread);
    }
}
