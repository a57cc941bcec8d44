//! The program under test, built on its own with `panic = "abort"`. It runs the commands in its
//! arguments and prints what came of each.

use std::ffi::{CStr, CString, c_int};
use std::ptr::null;
use std::sync::Barrier;

use ctk_bindings::{Error, Library, v12_9, v13_3, v13_4};

fn library(name: &str) -> &'static Library {
    match name {
        "driver" => &v13_3::driver::LIBRARY,
        "driver12" => &v12_9::driver::LIBRARY,
        "nvml" => &v13_3::nvml::LIBRARY,
        "runtime" => &v13_3::runtime::LIBRARY,
        "runtime12" => &v12_9::runtime::LIBRARY,
        "nvrtc" => &v13_3::nvrtc::LIBRARY,
        "nvrtc12" => &v12_9::nvrtc::LIBRARY,
        "nvjitlink" => &v13_3::nvjitlink::LIBRARY,
        "nvjitlink12" => &v12_9::nvjitlink::LIBRARY,
        "nvfatbin" => &v13_3::nvfatbin::LIBRARY,
        "nvfatbin12" => &v12_9::nvfatbin::LIBRARY,
        "nvvm" => &v13_3::nvvm::LIBRARY,
        "nvvm12" => &v12_9::nvvm::LIBRARY,
        #[cfg(not(windows))]
        "cufile" => &v13_3::cufile::LIBRARY,
        #[cfg(not(windows))]
        "cufile12" => &v12_9::cufile::LIBRARY,
        _ => panic!("no library {name}"),
    }
}

fn report(result: Result<String, Error>) {
    match result {
        Ok(text) => println!("{text}"),
        Err(error) => println!("{:?}: {error:?}", error.kind()),
    }
}

macro_rules! compile {
    ($release:ident) => {
        (|| unsafe {
            use $release::nvrtc::*;
            // `sinf` and `threadIdx` come from the builtins.
            let source =
                c"extern \"C\" __global__ void wave(float *x) { x[threadIdx.x] = sinf(*x); }";
            let (mut program, mut size) = (nvrtcProgram::default(), 0);
            nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null())
                .result()?;
            nvrtcCompileProgram(program, 0, null()).result()?;
            nvrtcGetPTXSize(program, &mut size).result()?;
            let mut ptx = vec![0; size];
            nvrtcGetPTX(program, ptx.as_mut_ptr()).result()?;
            Ok(CStr::from_ptr(ptx.as_ptr()).to_string_lossy().into_owned())
        })()
    };
}

macro_rules! compile_with_headers {
    ($release:ident) => {
        (|| unsafe {
            use $release::nvrtc::{checked::*, include_dirs};
            let source = c"#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n\
                extern \"C\" __global__ void halve(__half *x, cuda::std::uint8_t i) { x[i] *= x[0]; }";
            let options = include_dirs()?.into_iter().map(|dir| format!("-I{}", dir.display()));
            let options = Vec::from_iter(options.map(|option| CString::new(option).unwrap()));
            let mut options = Vec::from_iter(options.iter().map(CString::as_c_str));
            options.push(c"-arch=compute_80");
            let program = nvrtcCreateProgram(source, None, &[], &[])?;
            match nvrtcCompileProgram(program, &options) {
                Ok(()) => nvrtcGetPTX(program),
                Err(_) => nvrtcGetProgramLog(program),
            }
        })()
    };
}

/// Asks for one field through both layers, and clears it. The fake answers with the number that it
/// was given.
macro_rules! field {
    ($release:ident, $name:expr) => {
        (|| unsafe {
            use $release::nvml::*;
            let id = match &*$name {
                "smoothing" => NVML_FI_PWR_SMOOTHING_ENABLED,
                "slowdown" => NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN,
                "threshold" => NVML_FI_DEV_NVLINK_GET_POWER_THRESHOLD_MAX,
                _ => NVML_FI_DEV_MEMORY_TEMP,
            };
            let ids = [NVML_FI_DEV_ECC_CURRENT, id];
            let fresh = ids.map(|id| nvmlFieldValue_t { fieldId: id, ..Default::default() });
            let (mut raw, mut values, device) = (fresh, fresh, Default::default());
            match nvmlDeviceGetFieldValues(device, 2, raw.as_mut_ptr()).result() {
                Ok(()) => print!("raw {}, ", raw[1].value.uiVal),
                Err(error) => print!("raw {:?}, ", error.kind()),
            }
            checked::nvmlDeviceGetFieldValues(device, &mut values)?;
            let cleared = nvmlDeviceClearFieldValues(device, 2, raw.as_mut_ptr()).0;
            for answers in [raw, values] {
                assert_eq!(answers.map(|answer| answer.fieldId), ids);
                assert_eq!(answers[0].value.uiVal, NVML_FI_DEV_ECC_CURRENT);
            }
            Ok(format!("checked {}, cleared {cleared}", values[1].value.uiVal))
        })()
    };
}

fn processes() -> Result<String, Error> {
    use v13_3::nvml::{checked::*, symbols};
    // Before it is initialised, the library does not report its version.
    symbols::nvmlDeviceGetComputeRunningProcesses.load()?;
    nvmlInit()?;
    let mut text = String::new();
    for list in [
        nvmlDeviceGetComputeRunningProcesses,
        nvmlDeviceGetGraphicsRunningProcesses_v3,
        nvmlDeviceGetMPSComputeRunningProcesses,
    ] {
        let all = unsafe { list(Default::default()) }?;
        text += &format!("{:?}", Vec::from_iter(all.iter().map(|info| (info.pid, info.gpuInstanceId))));
    }
    Ok(text)
}

fn lines(folders: Vec<std::path::PathBuf>) -> String {
    Vec::from_iter(folders.iter().map(|folder| folder.display().to_string())).join("\n")
}

#[cfg(not(windows))]
macro_rules! stats {
    ($release:ident) => {{
        use $release::cufile::*;
        let mut room = [CUfileStatsLevel1_t::default(); 2];
        let status = unsafe { cuFileGetStatsL1(room.as_mut_ptr()) };
        let after: [u8; size_of::<CUfileStatsLevel1_t>()] = unsafe { std::mem::transmute(room[1]) };
        assert!(after.iter().all(|&byte| byte == 0), "the library overran the struct");
        println!("{:?}", status.err);
        symbols::cuFileGetStatsL1.load().map(|()| "fits".to_owned())
    }};
}

fn lookups() -> c_int {
    let mut count = 0;
    unsafe { v13_3::driver::cuDeviceGetCount(&mut count) }.result().unwrap();
    count
}

/// Each thread makes first calls into three libraries, starting with a different one.
fn race() {
    let barrier = Barrier::new(64);
    let run = |thread: u32| {
        barrier.wait();
        let call = |turn| unsafe {
            match (thread + turn) % 3 {
                0 => v13_3::driver::cuInit(0).0,
                1 => v13_3::nvrtc::nvrtcVersion(&mut 0, &mut 0).0,
                _ => v13_3::runtime::cudaRuntimeGetVersion(&mut 0).0,
            }
        };
        let mut statuses = [0, 1, 2].map(call);
        statuses.rotate_right(thread as usize % 3);
        println!("{statuses:x?}");
    };
    std::thread::scope(|scope| (0..64).for_each(|thread| drop(scope.spawn(move || run(thread)))));
}

/// Leaves a thread calling a safe function while the program ends.
fn keep_asking(function: &str) {
    let ask: fn() -> Result<(), Error> = match function {
        "nvvmVersion" => || v13_3::nvvm::checked::nvvmVersion().map(drop),
        "nvvmIRVersion" => || v13_3::nvvm::checked::nvvmIRVersion().map(drop),
        _ => || v13_3::runtime::checked::cudaDriverGetVersion().map(drop),
    };
    ask().unwrap();
    std::thread::spawn(move || while ask().is_ok() {});
    std::thread::sleep(std::time::Duration::from_millis(2));
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    while let Some(command) = arguments.next() {
        let mut next = || arguments.next().unwrap();
        match command.as_str() {
            "preload" => std::mem::forget(unsafe { libloading::Library::new(next()) }.unwrap()),
            "move" => std::fs::rename(next(), next()).unwrap(),
            "set" => report(unsafe { library(&next()).set_path(next()) }.map(|()| "set".into())),
            "available" => println!("{}", library(&next()).is_available()),
            "path" => println!("{:?}", library(&next()).path()),
            "release" => println!("{:?}", library(&next()).release()),
            "init" => {
                let status = unsafe { v13_3::driver::cuInit(next().parse().unwrap()) };
                report(status.result().map(|()| status.to_string()));
            }
            "create" => {
                use v13_3::driver::{cuCtxCreate, symbols};
                let (mut context, mut options) = Default::default();
                println!("{:?}", unsafe {
                    cuCtxCreate(&mut context, &mut options, 0, Default::default())
                });
                println!(
                    "{} {}",
                    symbols::cuInit.is_available(),
                    symbols::cuCtxCreate.is_available()
                );
                report(symbols::cuCtxCreate.load().map(|()| "there".into()));
            }
            "lookups" => println!("{:?}", (0..1000).map(|_| lookups()).max()),
            "major" => {
                let found = library(&next()).load_major(next().parse().unwrap());
                report(found.and_then(Library::load).map(|path| path.display().to_string()));
            }
            "advise" => report(v13_3::runtime::symbols::cudaMemAdvise.load().map(|()| "fits".into())),
            "advise12" => report(v12_9::runtime::symbols::cudaMemAdvise_v2.load().map(|()| "fits".into())),
            "includes" => report(v13_3::nvrtc::include_dirs().map(lines)),
            "includes12" => report(v12_9::nvrtc::include_dirs().map(lines)),
            "halve" => report(compile_with_headers!(v13_3)),
            "halve12" => report(compile_with_headers!(v12_9)),
            "nvmlInit" => report(v13_3::nvml::checked::nvmlInit().map(|()| String::new())),
            "field" => report(field!(v13_3, next())),
            "field12" => report(field!(v12_9, next())),
            "processes" => report(processes()),
            "race" => race(),
            "ask" => keep_asking(&next()),
            "compile" => report(compile!(v13_3)),
            "compile12" => report(compile!(v12_9)),
            #[cfg(not(windows))]
            "stats13.3" => report(stats!(v13_3)),
            #[cfg(not(windows))]
            "stats13.4" => report(stats!(v13_4)),
            name => report(library(name).load().map(|path| path.display().to_string())),
        }
    }
}
