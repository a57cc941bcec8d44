//! Measures `ctk-core`: a launch and a copy against the bare driver and cudarc, and a cached compile
//! against a cold one. It needs a GPU.

mod rounds;

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::ffi::c_void;
use std::ptr::{from_ref, null_mut};
use std::time::Instant;

use ctk_core::sys::driver::{self, CUfunction, CUstream, checked};
use ctk_core::{ArgumentList, Buffer, Compiler, Device, LaunchConfig};
use cudarc::driver::{CudaContext, PushKernelArg};
use rounds::compare;

type Outcome = Result<(), Box<dyn Error>>;
#[rustfmt::skip]
type Launch = unsafe extern "C" fn(
    CUfunction, u32, u32, u32, u32, u32, u32, u32, CUstream, *mut *mut c_void, *mut *mut c_void,
) -> u32;

const SOURCE: &str = r#"extern "C" __global__ void k(
    const float *a, const float *b, const float *c, const float *d, float *e, float *f, float *g, float *h,
    int i, int j, int k, int l, float m, float n, float o, float p) {}"#;

/// Few enough that the driver's queue never fills, which would time the GPU instead.
const LAUNCHES: usize = 200;
const BYTES: usize = 64 << 20;

fn main() -> Outcome {
    if rounds::is_wanted() {
        let gpu = Device::new(0)?;
        println!("ctk-core on {}", gpu.name()?);
        launches(&gpu)?;
        copies(&gpu)?;
        compiles(&gpu)?;
    }
    Ok(())
}

/// Microseconds.
fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept = work();
    start.elapsed().as_secs_f64() * 1e6
}

fn launches(gpu: &Device) -> Outcome {
    let (stream, image) = (gpu.stream()?, Compiler::new("k.cu", SOURCE).cache(None).compile(gpu)?);
    let kernel = image.load(gpu)?.kernel("k")?;
    let buffers = RefCell::new([(); 8].map(|()| stream.zeros::<f32>(1).unwrap()));
    let each = |launch: &mut dyn FnMut()| {
        gpu.synchronize().unwrap();
        time(|| (0..LAUNCHES).for_each(|_| launch())) * 1e3 / LAUNCHES as f64
    };

    let library = unsafe { libloading::Library::new(driver::LIBRARY.load()?) }?;
    let launch: Launch = *unsafe { library.get(b"cuLaunchKernel") }?;
    let bare = || {
        let (addresses, numbers) = (buffers.borrow().each_ref().map(Buffer::raw), [1; 8]);
        let addresses = addresses.iter().map(|it| from_ref(it) as *mut c_void);
        let mut all: Vec<_> = addresses.chain(numbers.iter().map(|it| from_ref(it) as _)).collect();
        let (kernel, stream, all) = (kernel.raw(), stream.raw(), all.as_mut_ptr());
        each(&mut || {
            assert!(unsafe { launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, all, null_mut()) } == 0)
        })
    };
    let ours = || {
        let [a, b, c, d, e, f, g, h] = &mut *buffers.borrow_mut();
        each(&mut || {
            let (read, written) = ((&*a, &*b, &*c, &*d), (&mut *e, &mut *f, &mut *g, &mut *h));
            let all = (read, written, 1, 1, 1, 1, 1f32, 1f32, 1f32, 1f32);
            unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), all) }.unwrap()
        })
    };
    let listed = || {
        let mut buffers = buffers.borrow_mut();
        let (read, written) = buffers.split_at_mut(4);
        each(&mut || {
            let mut all = ArgumentList::new();
            read.iter().for_each(|buffer| _ = all.push(buffer));
            written.iter_mut().for_each(|buffer| _ = all.push(buffer));
            (0..8).for_each(|_| _ = all.push(1));
            unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), all) }.unwrap()
        })
    };

    // On its default stream cudarc tracks nothing. On a stream of one's own it records events.
    let theirs = |has_own_stream| {
        let context = CudaContext::new(0).unwrap();
        let stream =
            if has_own_stream { context.new_stream().unwrap() } else { context.default_stream() };
        let module = context.load_module(cudarc::nvrtc::Ptx::from_binary(image.bytes().to_vec()));
        let function = module.unwrap().load_function("k").unwrap();
        let slices = RefCell::new([(); 8].map(|()| stream.alloc_zeros::<f32>(1).unwrap()));
        let (grid_dim, block_dim) = ((1, 1, 1), (1, 1, 1));
        let config = cudarc::driver::LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 };
        move || {
            let [a, b, c, d, e, f, g, h] = &mut *slices.borrow_mut();
            each(&mut || {
                let mut launch = stream.launch_builder(&function);
                launch.arg(&*a).arg(&*b).arg(&*c).arg(&*d);
                launch.arg(&mut *e).arg(&mut *f).arg(&mut *g).arg(&mut *h);
                launch.arg(&1).arg(&1).arg(&1).arg(&1).arg(&1f32).arg(&1f32).arg(&1f32).arg(&1f32);
                unsafe { launch.launch(config) }.unwrap();
            })
        }
    };

    println!("\nA launch with 8 buffers and 8 numbers");
    let contenders: [rounds::Contender; 6] = [
        ("bare cuLaunchKernel", &bare),
        ("bare again", &bare),
        ("ctk-core", &ours),
        ("ctk-core, ArgumentList", &listed),
        ("cudarc, default stream", &theirs(false)),
        ("cudarc, own stream", &theirs(true)),
    ];
    compare(501, "ns", &contenders);
    Ok(())
}

fn copies(gpu: &Device) -> Outcome {
    let stream = gpu.stream()?;
    let (x, y) = (RefCell::new(stream.zeros::<u8>(BYTES)?), stream.zeros::<u8>(BYTES)?);
    let (slice, pinned) = (RefCell::new(vec![1u8; BYTES]), RefCell::new(gpu.pinned::<u8>(BYTES)?));
    let (address, raw) = (x.borrow().raw(), stream.raw());
    let (pageable, locked) =
        (slice.borrow_mut().as_mut_ptr().cast(), pinned.borrow().raw().as_mut_ptr());

    let pair = |name, bare: &dyn Fn() -> Result<(), _>, ours: &dyn Fn() -> ctk_core::Result<()>| {
        println!("\n64 MB {name}");
        let bare =
            || time(|| bare().and_then(|()| unsafe { checked::cuStreamSynchronize(raw) }).unwrap());
        let ours = || time(|| ours().and_then(|()| stream.synchronize()).unwrap());
        compare(101, "µs", &[("the driver's call", &bare), ("ctk-core", &ours)]);
    };
    let up = |host| move || unsafe { checked::cuMemcpyHtoDAsync(address, host, BYTES, raw) };
    let down = |host| move || unsafe { checked::cuMemcpyDtoHAsync(host, address, BYTES, raw) };
    let across = || unsafe { checked::cuMemcpyDtoDAsync(address, y.raw(), BYTES, raw) };
    pair("from a slice", &up(pageable), &|| stream.copy(&*slice.borrow(), &mut *x.borrow_mut()));
    pair("to a slice", &down(pageable), &|| stream.copy(&*x.borrow(), &mut *slice.borrow_mut()));
    pair("from pinned", &up(locked), &|| stream.copy(&*pinned.borrow(), &mut *x.borrow_mut()));
    pair("to pinned", &down(locked), &|| stream.copy(&*x.borrow(), &mut *pinned.borrow_mut()));
    pair("on the device", &across, &|| stream.copy(&y, &mut *x.borrow_mut()));
    Ok(())
}

fn compiles(gpu: &Device) -> Outcome {
    let (cache, edits) = (tempfile::tempdir()?, Cell::new(0));
    let sources = [
        ("without includes", SOURCE.to_owned()),
        ("with cuda_fp16.h", format!("#include <cuda_fp16.h>\n{SOURCE}")),
        ("with CCCL", format!("#include <cuda/std/array>\n{SOURCE}")),
    ];
    for (name, source) in sources {
        let load = |source: &str| {
            Compiler::new("k.cu", source).cache(Some(cache.path())).load(gpu).unwrap()
        };
        // NVRTC has a cache of its own, which a new kernel also misses.
        let edited =
            || format!("{source} __global__ void k{}() {{}}", edits.replace(edits.get() + 1));
        load(&source);
        println!("\nCompiling and loading a kernel {name}");
        compare(
            11,
            "µs",
            &[("cold", &|| time(|| load(&edited()))), ("cached", &|| time(|| load(&source)))],
        );
    }
    Ok(())
}
