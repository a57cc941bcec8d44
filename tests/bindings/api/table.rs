//! Checks how each C construct appears in Rust.

use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use std::fmt::Debug;
use std::hash::Hash;

use ctk_bindings::v13_3::driver::{self, *};
use ctk_bindings::v13_3::{cufile, nvml, runtime};
use ctk_bindings::{Error, v12_9};
use ctk_testkit::host;

use crate::{assert_diagnostics, same};

#[test]
fn names_are_those_of_c() {
    assert!(same::<CUDA_MEMCPY2D, CUDA_MEMCPY2D_v2>());
    // This struct has a tag and no typedef, and a field called `type`.
    let attributes = runtime::cudaPointerAttributes::default();
    assert_eq!(attributes.type_, runtime::cudaMemoryType::cudaMemoryTypeUnregistered);
}

#[test]
fn an_enum_is_an_open_newtype() {
    assert_eq!(CUmemorytype::CU_MEMORYTYPE_DEVICE.0, 2u32);
    assert_eq!(CUshared_carveout::CU_SHAREDMEM_CARVEOUT_DEFAULT.0, -1i32);
    assert_eq!(format!("{:?}", CUmemorytype(2)), "CU_MEMORYTYPE_DEVICE");
    assert_eq!(format!("{:?}", CUmemorytype(77)), "CUmemorytype(77)");
    assert!(matches!(CUmemorytype(1), CUmemorytype::CU_MEMORYTYPE_HOST));
    let large = nvml::nvmlVgpuPgpuCompatibilityLimitCode_t::NVML_VGPU_COMPATIBILITY_LIMIT_OTHER;
    assert_eq!(large.0, 1u32 << 31);
}

#[test]
fn flags_combine() {
    let (blocking, timing) =
        (CUevent_flags::CU_EVENT_BLOCKING_SYNC, CUevent_flags::CU_EVENT_DISABLE_TIMING);
    let both = blocking | timing;
    assert_eq!((both.0, both & timing), (3, timing));
    assert!(both.contains(blocking) && !blocking.contains(both));
    assert_eq!(format!("{both:?}"), "CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING");
    assert_eq!((both & !timing, both ^ blocking, (!both).0), (blocking, timing, !3));
    let mut toggled = timing;
    toggled ^= both;
    assert_eq!(toggled, blocking);
}

#[test]
fn a_handle_is_a_newtype_that_threads_can_share() {
    fn is_handle<T: Copy + Send + Sync + Eq + Hash + Default + Debug>(other: T) {
        assert_eq!(HashSet::from([T::default(), T::default(), other]).len(), 2);
    }
    is_handle(CU_STREAM_LEGACY);
    is_handle(CUdeviceptr(1u64));
    is_handle(CUdevice(1i32));
    is_handle(CUtexObject(1u64));
    is_handle(cufile::CUfileHandle_t(std::ptr::dangling_mut::<c_void>()));
    assert_eq!(CUstream::default().0, std::ptr::null_mut::<c_void>());
}

#[test]
fn a_pointer_handle_tells_whether_it_is_null_and_prints_its_address() {
    assert!(CUstream::default().is_null() && !CU_STREAM_PER_THREAD.is_null());
    assert!(cufile::CUfileHandle_t::default().is_null());
    assert_eq!(format!("{CU_STREAM_PER_THREAD:p} {CU_STREAM_LEGACY:5p}"), "0x2   0x1");
}

#[test]
fn a_device_address_can_be_offset_ordered_and_passed_as_a_pointer() {
    const START: CUdeviceptr = CUdeviceptr(0x7F00_0000_0000);
    const END: CUdeviceptr = START.byte_add(0x100);
    assert_eq!(format!("{END:#x} {END:p}"), "0x7f0000000100 0x7f0000000100");
    assert!((START..END).contains(&START.byte_add(0xFF)) && START.max(END) == END);
    assert!(CUdeviceptr(u64::MAX).byte_add(1).is_null() && !START.is_null());
    let (read, written): (*const f32, *mut u8) = (START.as_ptr(), END.as_mut_ptr());
    assert_eq!((read.addr(), written.addr()), (0x7F00_0000_0000, 0x7F00_0000_0100));
}

#[test]
fn one_struct_tag_makes_one_handle() {
    assert!(same::<runtime::cudaStream_t, CUstream>() && same::<cufile::CUstream, CUstream>());
    assert!(same::<runtime::cudaArray_const_t, runtime::cudaArray_t>());
    assert!(same::<runtime::cudaUUID_t, CUuuid>());
    assert!(!same::<CUstream, CUevent>() && !same::<CUtexObject, CUsurfObject>());
    // The other spelling constructs too.
    assert_eq!(runtime::cudaStream_t(CU_STREAM_LEGACY.0), CU_STREAM_LEGACY);
}

#[test]
fn structs_and_unions_are_plain_data() {
    let mut description = CUDA_RESOURCE_DESC::default();
    let copy = description;
    description.res.linear =
        CUDA_RESOURCE_DESC_v1_res_linear { numChannels: 4, ..Default::default() };
    // SAFETY: both members are integers.
    assert_eq!(
        unsafe { (copy.res.reserved.reserved, description.res.linear.numChannels) },
        ([0; 32], 4)
    );
    assert_eq!(format!("{:?}", description.res), "CUDA_RESOURCE_DESC_v1_res");
    assert_eq!(format!("{:?}", runtime::dim3 { x: 1, y: 2, z: 3 }), "dim3 { x: 1, y: 2, z: 3 }");
    assert_eq!((align_of::<v12_9::driver::CUtensorMap>(), align_of::<CUtensorMap>()), (64, 128));
}

#[test]
#[expect(clippy::field_reassign_with_default, reason = "`id` is not a field of the struct itself")]
fn an_anonymous_member_is_anon_and_its_fields_are_the_parents() {
    let mut location = CUmemLocation::default();
    location.id = 7;
    let member: CUmemLocation_v1_anon = location.anon;
    // SAFETY: it was just written.
    assert_eq!(unsafe { member.id }, 7);
}

#[test]
fn a_macro_is_a_typed_constant() {
    let _: (CUstream, CUdevice, *mut c_void) =
        (CU_STREAM_PER_THREAD, CU_DEVICE_CPU, CU_LAUNCH_PARAM_END);
    let _: (c_uint, c_int, c_int) = (CU_MEMHOSTALLOC_PORTABLE, CU_PARAM_TR_DEFAULT, CUDA_VERSION);
    let _: &CStr = nvml::NVML_DEVICE_PCI_BUS_ID_FMT;
    assert_eq!((CU_STREAM_PER_THREAD.0.addr(), CU_DEVICE_CPU.0, CUDA_VERSION), (2, -1, 13030));
    assert_eq!((nvml::nvmlMemory_v2, nvml::NVML_RUSD_POLL_ALL), (0x200_0028, u64::MAX));
}

#[test]
fn a_callback_may_be_null() {
    assert!(same::<CUhostFn, Option<unsafe extern "C" fn(*mut c_void)>>());
    assert!(CUDA_HOST_NODE_PARAMS::default().fn_.is_none());
}

#[test]
fn platform_types_are_rusts_own() {
    let _: [c_long; 8] = runtime::cudaPointerAttributes::default().reserved;
    let properties = runtime::cudaDeviceProp::default();
    let _: ([c_char; 256], usize) = (properties.name, properties.totalGlobalMem);
    assert_eq!(size_of::<runtime::cudaPointerAttributes>(), 24 + size_of::<[c_long; 8]>());
}

#[test]
fn a_function_has_the_name_that_c_programs_write() {
    let _: unsafe fn(*mut CUdeviceptr, usize) -> CUresult = cuMemAlloc;
    assert_eq!(driver::symbols::cuMemAlloc.symbol(), "cuMemAlloc_v2");
    assert_eq!(driver::symbols::cuCtxCreate.symbol(), "cuCtxCreate_v4");
    assert_eq!(v12_9::driver::symbols::cuCtxCreate.symbol(), "cuCtxCreate_v2");
    // With no status to carry a failure to load, the result is a `Result`.
    let _: unsafe fn(runtime::cudaError_t) -> Result<*const c_char, Error> =
        runtime::cudaGetErrorName;
}

#[test]
fn per_thread_has_every_function_under_the_same_name() {
    let _: [unsafe fn(CUstream) -> CUresult; 2] = [cuStreamQuery, per_thread::cuStreamQuery];
    let _: [unsafe fn(c_uint) -> CUresult; 2] = [cuInit, per_thread::cuInit];
    assert_eq!(driver::symbols::per_thread::cuStreamQuery.symbol(), "cuStreamQuery_ptsz");
    assert_eq!(runtime::symbols::per_thread::cudaMemcpy.symbol(), "cudaMemcpy_ptds");
}

#[test]
fn misuse_is_refused_or_warned_of() {
    let refused = "use ctk_bindings::v13_3::driver::*;
        fn main() {}
        unsafe fn event(event: CUevent) -> CUresult { unsafe { cuStreamQuery(event) } } // E0308
        unsafe fn integer() -> CUresult { unsafe { cuMemFree(4096) } } // E0308
        fn other_enum() -> CUmemorytype { CUlimit::CU_LIMIT_STACK_SIZE } // E0308
        fn not_flags() -> CUmemorytype { CUmemorytype(1) | CUmemorytype(2) } // E0369
        fn first_device() -> bool { CUdevice(0).is_null() } // E0599
        fn safe() -> CUresult { cuInit(0) } // E0133
        fn versioned_symbol() { let _ = cuMemAlloc_v2; } // E0425";
    assert_diagnostics("refused", host().triple(), refused);
    let warned = "use ctk_bindings::v13_3::{cufile, driver};
        fn main() { unsafe {
            driver::cuInit(0); // unused_must_use
            cufile::cuFileDriverOpen(); // unused_must_use
            let _ = driver::cuCtxDetach; // deprecated
            let _ = driver::per_thread::cuCtxDetach; // deprecated
        } }";
    assert_diagnostics("warned", host().triple(), warned);
}
