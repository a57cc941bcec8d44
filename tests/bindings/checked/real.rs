//! Calls the checked functions of NVIDIA's compilers and linkers, which need no GPU.

use ctk_bindings::v13_3::{nvfatbin, nvjitlink, nvrtc, nvvm};
use ctk_testkit::wheels;

#[test]
#[ignore = "needs the network: downloads four of NVIDIA's libraries"]
fn a_kernel_goes_from_source_to_a_fat_binary() -> Result<(), ctk_bindings::Error> {
    use {nvfatbin::checked::*, nvjitlink::checked::*, nvrtc::checked::*, nvvm::checked::*};

    let site = wheels::toolkit("nvrtc,nvjitlink,nvfatbin,nvvm", "13.3.0", &[]);
    for library in [&nvrtc::LIBRARY, &nvjitlink::LIBRARY, &nvfatbin::LIBRARY, &nvvm::LIBRARY] {
        unsafe { library.set_path(site.join("nvidia/cu13/lib")) }?;
    }
    assert_eq!(nvrtcVersion()?, (13, 3));
    let architectures = nvrtcGetSupportedArchs()?;
    assert!(architectures.contains(&90) && !architectures.contains(&0));
    assert_eq!(nvFatbinGetErrorString(nvfatbin::nvFatbinResult::NVFATBIN_SUCCESS)?, "");

    unsafe {
        let mut program = nvrtcCreateProgram(c"nonsense", None, &[], &[])?;
        let error = nvrtcCompileProgram(program, &[]).unwrap_err();
        assert_eq!(error.name(), Some("NVRTC_ERROR_COMPILATION"));
        assert!(nvrtcGetProgramLog(program)?.contains("nonsense"));
        nvrtcDestroyProgram(&mut program)?;

        let source = c"#include \"n.h\"\n__global__ void set(int *p) { *p = N; }";
        let mut program =
            nvrtcCreateProgram(source, Some(c"set.cu"), &[c"#define N 7"], &[c"n.h"])?;
        nvrtcAddNameExpression(program, c"set")?;
        nvrtcCompileProgram(program, &[c"-arch=sm_90"])?;
        assert_eq!(nvrtcGetLoweredName(program, c"set")?, "_Z3setPi");
        assert_eq!(nvrtcGetCUBIN(program)?.len(), nvrtcGetCUBINSize(program)?);
        assert!(nvrtcGetLTOIR(program)?.is_empty());
        let ptx = nvrtcGetPTX(program)?;
        assert_eq!(ptx.len() + 1, nvrtcGetPTXSize(program)?);
        nvrtcDestroyProgram(&mut program)?;

        let mut linker = nvjitlink::nvJitLinkHandle::default();
        assert!(nvJitLinkCreate(&mut linker, &[c"-arch=sm_90", c"-nonsense"]).is_err());
        assert!(nvJitLinkGetErrorLog(linker)?.contains("-nonsense"));
        nvJitLinkDestroy(&mut linker)?;
        nvJitLinkCreate(&mut linker, &[c"-arch=sm_90"])?;
        let kind = nvjitlink::nvJitLinkInputType::NVJITLINK_INPUT_PTX;
        // The linker would fail on the text behind the slice, if it read that far.
        let followed = format!("{ptx}nonsense");
        let unterminated = &followed.as_bytes()[..ptx.len()];
        nvJitLinkAddData(linker, kind, unterminated, c"set.ptx")?;
        nvJitLinkComplete(linker)?;
        assert_eq!(nvJitLinkGetErrorLog(linker)?, "");
        let cubin = nvJitLinkGetLinkedCubin(linker)?;
        assert!(cubin.starts_with(b"\x7fELF"));
        nvJitLinkDestroy(&mut linker)?;

        let error = nvFatbinCreate(&[c"-nonsense"]).unwrap_err();
        assert_eq!(error.name(), Some("NVFATBIN_ERROR_UNRECOGNIZED_OPTION"));
        let mut fatbin = nvFatbinCreate(&[c"-compress=false"])?;
        nvFatbinAddCubin(fatbin, &cubin, c"90", c"set")?;
        nvFatbinAddPTX(fatbin, unterminated, c"90", c"set", c"")?;
        let image = nvFatbinGet(fatbin)?;
        assert!(image.starts_with(&0xBA55_ED50_u32.to_le_bytes()));
        assert!(!image.windows(8).any(|bytes| bytes == b"nonsense"));
        nvFatbinDestroy(&mut fatbin)?;

        let mut program = nvvmCreateProgram()?;
        let added = nvvmAddModuleToProgram(program, b"nonsense", Some(c"bad.ll"));
        assert!(added.and_then(|()| nvvmCompileProgram(program, &[])).is_err());
        assert!(nvvmGetProgramLog(program)?.contains("bad.ll"));
        nvvmDestroyProgram(&mut program)
    }
}
