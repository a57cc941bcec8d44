//! Calls NVIDIA's own libraries, from the wheels, through the raw functions. None needs a GPU.

use std::ffi::{CStr, c_char};
use std::ptr::null;

use ctk_bindings::{Error, Library};
use ctk_codegen::model::{Item, Release};
use ctk_testkit::stages::committed_api;
use ctk_testkit::{host, wheels};

const KERNEL: &CStr = c"
    __device__ float twice(float);
    extern \"C\" __global__ void scale(float *x) { x[threadIdx.x] = twice(x[threadIdx.x]); }";
const HELPER: &CStr = c"__device__ float twice(float x) { return x * 2; }";

const NVVM_IR: &CStr = cr#"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
define void @answer(i32 addrspace(1)* %out) {
  store i32 4242, i32 addrspace(1)* %out
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (i32 addrspace(1)*)* @answer, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
"#;

fn load(library: &'static Library, name: &str, release: Release) {
    let file = wheels::library(release, name, host()).unwrap();
    // SAFETY: the file is this library.
    unsafe { library.set_path(file) }.unwrap();
    assert_eq!(library.release(), Some((release.major, release.minor)));
}

/// Asks one function for a size, and another to fill that many bytes.
macro_rules! read {
    ($handle:expr, $size:path, $fill:path) => {{
        let mut size = 0;
        $size($handle, &mut size).result()?;
        let mut bytes = vec![0u8; size];
        $fill($handle, bytes.as_mut_ptr().cast()).result()?;
        bytes
    }};
}

fn has(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

macro_rules! tests {
    ($module:ident, $release:literal) => {
        mod $module {
            use ctk_bindings::$module::{nvfatbin, nvjitlink, nvrtc, nvvm, runtime};

            use super::*;

            fn release() -> Release {
                $release.parse().unwrap()
            }

            fn compile(
                source: &CStr,
                options: &[&CStr],
            ) -> (nvrtc::nvrtcProgram, nvrtc::nvrtcResult) {
                load(&nvrtc::LIBRARY, "nvrtc", release());
                let options: Vec<*const c_char> = options.iter().map(|it| it.as_ptr()).collect();
                let (mut program, source) = (Default::default(), source.as_ptr());
                unsafe {
                    let made =
                        nvrtc::nvrtcCreateProgram(&mut program, source, null(), 0, null(), null());
                    made.result().unwrap();
                    (
                        program,
                        nvrtc::nvrtcCompileProgram(program, options.len() as _, options.as_ptr()),
                    )
                }
            }

            #[test]
            fn the_runtime_gives_every_code_our_name() {
                load(&runtime::LIBRARY, "runtime", release());
                let theirs = |code| unsafe {
                    let name = runtime::cudaGetErrorName(runtime::cudaError_t(code)).unwrap();
                    CStr::from_ptr(name).to_str().unwrap()
                };
                let api = committed_api(release(), "runtime");
                let Some(Item::Enum(codes)) = api.get("cudaError_t", host()) else { panic!() };
                let codes: Vec<u32> = codes.enumerators.iter().map(|it| it.value as u32).collect();
                assert!(codes.len() > 130);
                // Our table also has the codes of later releases, which this library cannot know.
                let known = (0..20_000).filter(|code| theirs(*code) != theirs(123_456));
                for code in known.chain(codes) {
                    assert_eq!(runtime::cudaError_t(code).name(), Some(theirs(code)), "{code}");
                }
            }

            #[test]
            fn a_struct_comes_back_by_value() {
                load(&runtime::LIBRARY, "runtime", release());
                let kind = runtime::cudaChannelFormatKind::cudaChannelFormatKindFloat;
                let it = unsafe { runtime::cudaCreateChannelDesc(1, 2, 3, 4, kind) }.unwrap();
                assert_eq!((it.x, it.y, it.z, it.w, it.f), (1, 2, 3, 4, kind));
            }

            #[test]
            #[ignore = "needs the network: downloads the whole NVRTC wheel"]
            fn nvrtc_compiles_a_kernel_and_explains_a_wrong_one() -> Result<(), Error> {
                use nvrtc::*;
                let (mut good, status) = compile(KERNEL, &[c"-arch=compute_80", c"-rdc=true"]);
                status.result()?;
                let (mut bad, status) = compile(c"__global__ void f() { undeclared(); }", &[]);
                assert_eq!(status, nvrtcResult::NVRTC_ERROR_COMPILATION);
                unsafe {
                    let ptx = read!(good, nvrtcGetPTXSize, nvrtcGetPTX);
                    assert!(has(&ptx, ".entry scale") && has(&ptx, ".target sm_80"));
                    assert!(has(
                        &read!(bad, nvrtcGetProgramLogSize, nvrtcGetProgramLog),
                        "undeclared"
                    ));
                    nvrtcDestroyProgram(&mut good).result()?;
                    nvrtcDestroyProgram(&mut bad).result()
                }
            }

            #[test]
            #[ignore = "needs the network: downloads the whole wheels of three libraries"]
            fn lto_ir_is_linked_and_packed_into_a_fatbin() -> Result<(), Error> {
                use {nvfatbin::*, nvjitlink::*, nvrtc::*};
                load(&nvjitlink::LIBRARY, "nvjitlink", release());
                load(&nvfatbin::LIBRARY, "nvfatbin", release());
                let (mut link, mut fatbin, name) =
                    (Default::default(), Default::default(), c"part".as_ptr());
                let mut options = [c"-lto".as_ptr(), c"-arch=sm_80".as_ptr()];
                unsafe {
                    nvJitLinkCreate(&mut link, 2, options.as_mut_ptr()).result()?;
                    for source in [KERNEL, HELPER] {
                        let (mut program, status) =
                            compile(source, &[c"-arch=compute_80", c"-dlto"]);
                        status.result()?;
                        let ir = read!(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
                        let kind = nvJitLinkInputType::NVJITLINK_INPUT_LTOIR;
                        nvJitLinkAddData(link, kind, ir.as_ptr().cast(), ir.len(), name)
                            .result()?;
                        nvrtcDestroyProgram(&mut program).result()?;
                    }
                    nvJitLinkComplete(link).result()?;
                    let cubin = read!(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
                    nvJitLinkDestroy(&mut link).result()?;
                    assert!(cubin.starts_with(b"\x7fELF") && has(&cubin, ".text.scale"));

                    nvFatbinCreate(&mut fatbin, [c"-compress=false".as_ptr()].as_mut_ptr(), 1)
                        .result()?;
                    nvFatbinAddCubin(
                        fatbin,
                        cubin.as_ptr().cast(),
                        cubin.len(),
                        c"80".as_ptr(),
                        name,
                    )
                    .result()?;
                    let packed = read!(fatbin, nvFatbinSize, nvFatbinGet);
                    assert!(packed.starts_with(&0xBA55_ED50_u32.to_le_bytes()));
                    assert!(memchr::memmem::find(&packed, &cubin).is_some());
                    nvFatbinDestroy(&mut fatbin).result()
                }
            }

            #[test]
            #[ignore = "needs the network: downloads the whole libNVVM wheel"]
            fn nvvm_ir_becomes_ptx() -> Result<(), Error> {
                use nvvm::*;
                load(&LIBRARY, "nvvm", release());
                let (mut program, mut options) =
                    (Default::default(), [c"-arch=compute_80".as_ptr()]);
                unsafe {
                    nvvmCreateProgram(&mut program).result()?;
                    nvvmAddModuleToProgram(
                        program,
                        NVVM_IR.as_ptr(),
                        NVVM_IR.count_bytes(),
                        null(),
                    )
                    .result()?;
                    nvvmCompileProgram(program, 1, options.as_mut_ptr()).result()?;
                    let ptx = read!(program, nvvmGetCompiledResultSize, nvvmGetCompiledResult);
                    assert!(has(&ptx, ".entry answer") && has(&ptx, "4242"));
                    nvvmDestroyProgram(&mut program).result()
                }
            }
        }
    };
}

tests!(v12_9, "12.9.1");
tests!(v13_3, "13.3.0");
