//! Uses each released item of `ctk-core` with the types that it had, apart from those in `libraries.rs`.
//! It is compiled and never run.

#![allow(unused)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctk_bindings::v13_4::driver::*;
use ctk_core::bytemuck::{NoUninit, Pod};
use ctk_core::half::{bf16, f16};
use ctk_core::{Arguments, Buffer, Compiler, Destination, Device, DevicePtr, Dim, Error, ErrorKind};
use ctk_core::{Event, Global, Graph, Image, Input, Kernel, LaunchConfig, Module, Output, Pinned};
use ctk_core::{ArgumentList, AsPointers, Copy2d, EventFuture, EventOptions, L2Promotion};
use ctk_core::{PerThreadStream, Swizzle, TensorElement, TensorMap, TensorMapBuilder};
use ctk_core::{Result, Source, Stream, Value, View, ViewMut};

fn main() {}

fn device(gpu: &Device, attribute: CUdevice_attribute) -> Result<()> {
    let _: usize = Device::count()?;
    let _: Device = Device::new(0usize)?;
    let _: usize = gpu.ordinal();
    let _: String = gpu.name()?;
    let _: (u32, u32) = gpu.capability()?;
    let _: i32 = gpu.attribute(attribute)?;
    let _: [usize; 2] = [gpu.total_memory()?, gpu.free_memory()?];
    let _: bool = gpu.enable_peer_access(gpu)?;
    let _: (CUdevice, CUcontext) = (gpu.raw(), gpu.raw_context());
    let _: [Stream; 2] = [gpu.stream()?, gpu.stream_with_priority(-1i32)?];
    let _: Pinned<f32> = gpu.pinned::<f32>(4usize)?;
    gpu.make_current()?;
    gpu.synchronize()
}

fn streams_and_events(gpu: &Device, stream: &Stream) -> Result<()> {
    let _: Stream = unsafe { Stream::borrow_raw(gpu, stream.raw()) }?;
    let _: (&Device, CUstream, bool) = (stream.device(), stream.raw(), stream.is_done()?);
    let event: Event = stream.record()?;
    let _: (bool, Duration, CUevent) = (event.is_done()?, event.duration_since(&event)?, event.raw());
    event.synchronize()?;
    stream.wait(&event)?;
    stream.synchronize()
}

fn graphs(gpu: &Device, stream: &Stream, mut x: Buffer<f32>) -> Result<()> {
    // The closure's error type is inferred from `capture` alone.
    let mut graph: Graph = gpu.capture(|_| Ok(()))?;
    let _: Graph = gpu.capture(|captured: &Stream| captured.fill_zero(&mut x))?;
    let _: CUgraphExec = graph.raw();
    unsafe { graph.launch(stream) }
}

macro_rules! readable {
    ($memory:expr, $stream:expr) => {
        let _: (usize, bool, CUdeviceptr) = ($memory.len(), $memory.is_empty(), $memory.raw());
        let _: [View<T>; 3] = [$memory.view(), $memory.slice(..)?, $memory.slice(1usize..=2)?];
        let _: DevicePtr<T> = $memory.ptr($stream)?;
    };
}

macro_rules! writable {
    ($memory:expr, $stream:expr) => {
        readable!($memory, $stream);
        let _: ViewMut<T> = $memory.view_mut();
        let _: ViewMut<T> = $memory.slice_mut(1usize..)?;
        let _: DevicePtr<T> = $memory.ptr_mut($stream)?;
    };
}

fn memory<T: Pod>(stream: &Stream, mut host: Pinned<T>, mut part: ViewMut<T>) -> Result<()> {
    let mut buffer: Buffer<T> = stream.zeros::<T>(4usize)?;
    let _: Buffer<T> = unsafe { Buffer::borrow_raw(stream, DevicePtr::<T>::null(), 4usize) }?;
    let _: &Device = buffer.device();
    let _: &[T] = host.as_slice()?;
    let _: &mut [T] = host.as_mut_slice()?;
    writable!(buffer, stream);
    writable!(host, stream);
    writable!(part, stream);
    readable!(buffer.view(), stream);
    let _: View<u8> = buffer.view().cast::<u8>()?;
    let _: ViewMut<u8> = part.cast::<u8>()?;
    Ok(())
}

/// A part of a view lives as long as the memory, and not only as long as the view.
fn part_of_a_view<'a>(view: View<'a, f32>) -> Result<View<'a, f32>> {
    view.view().slice(1..)
}

fn copies<T: Pod, S: Source<T> + Copy>(
    stream: &Stream,
    source: S,
    [first, second]: [impl Destination<T>; 2],
) -> Result<()> {
    let _: Buffer<T> = stream.upload::<T>(source)?;
    let _: Vec<T> = stream.download::<T>(source)?;
    stream.copy::<T>(source, first)?;
    stream.fill_zero::<T>(second)
}

fn places<T: Pod + 'static>() {
    fn source<T, S: Source<T>>() {}
    fn destination<T, D: Destination<T>>() {}
    fn input<T, I: Input<T> + Source<T>>() {}
    fn output<T, O: Output<T> + Destination<T>>() {}
    fn pointer<T, P: Input<T> + Output<T> + Pod + Default + Eq + Debug + Send + Sync>() {}
    (source::<T, &[T]>, source::<T, &Vec<T>>, source::<T, &[T; 3]>);
    (destination::<T, &mut [T]>, destination::<T, &mut Vec<T>>, destination::<T, &mut [T; 3]>);
    (input::<T, &Buffer<T>>, input::<T, &Pinned<T>>, input::<T, View<T>>);
    (input::<T, &View<T>>, input::<T, &ViewMut<T>>);
    (output::<T, &mut Buffer<T>>, output::<T, &mut Pinned<T>>);
    (output::<T, ViewMut<T>>, output::<T, &mut ViewMut<T>>);
    pointer::<T, DevicePtr<T>>;
}

const fn pointers(pointer: DevicePtr<f32>) {
    let _: (CUdeviceptr, bool) = (pointer.raw(), pointer.is_null());
    let _: [DevicePtr<f32>; 2] = [DevicePtr::from_raw(pointer.raw()), pointer.wrapping_add(1usize)];
    let _: [DevicePtr<u8>; 2] = [pointer.cast::<u8>(), DevicePtr::null()];
}

fn host_pointers(pointer: DevicePtr<f32>) -> (*const f32, *mut f32) {
    (pointer.as_ptr(), pointer.as_mut_ptr())
}

fn compiling(gpu: &Device) -> Result<Module> {
    let compiler: Compiler = Compiler::new("k.cu", String::new())
        .header("k.h", String::new())
        .include_dir("include")
        .include_dir(PathBuf::new())
        .option("--use_fast_math")
        .name_expression(String::new())
        .cache(None)
        .cache(Some(Path::new("cache")));
    let image: Image = compiler.compile(gpu)?;
    let _: (&[u8], &str, Module) = (image.bytes(), image.log(), image.load(gpu)?);
    let _: Module = unsafe { Module::load(gpu, image.bytes()) }?;
    let _: Module = unsafe { Module::load_first(gpu, &[image.bytes()][..]) }?;
    compiler.load(gpu)
}

fn modules(module: &Module, stream: &Stream, attribute: CUfunction_attribute) -> Result<()> {
    let _: (&Device, CUmodule) = (module.device(), module.raw());
    let global: Global<f32> = module.global::<f32>("scale")?;
    let _: (Vec<f32>, CUdeviceptr) = (global.read(stream)?, global.raw());
    unsafe { global.write(stream, &[1.0]) }?;

    let kernel: Kernel = module.kernel("k")?;
    let _: (&Module, CUfunction, i32) = (kernel.module(), kernel.raw(), kernel.attribute(attribute)?);
    let _: [u32; 2] = [kernel.max_block_size()?, kernel.best_block_size(0u32)?];
    let _: u32 = kernel.resident_blocks(32u32, 0u32)?;
    kernel.check_parameters(&[4usize, 8])?;
    kernel.set_attribute(attribute, 1i32)
}

const CONFIG: LaunchConfig = LaunchConfig::for_elements(4usize).shared_memory(8u32).cooperative();

fn launches<T: NoUninit>(
    kernel: &Kernel,
    stream: &Stream,
    value: T,
    x: impl Input<f32>,
    y: impl Output<f32>,
    rest: impl Arguments,
) -> Result<()> {
    let _: [Dim; 3] = [1u32.into(), (1u32, 2u32).into(), (1u32, 2u32, 3u32).into()];
    let config: LaunchConfig = LaunchConfig::new(1, (16, 16)).cluster(2);
    let integers = (1i8, 1u8, 1i16, 1u16, 1i32, 1u32, 1i64, 1u64, 1i128, 1u128, 1isize, 1usize);
    let others = (true, 1f32, 1f64, f16::ONE, bf16::ONE, Value(value), Value(value).0);
    let sixteen = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    let boxed: Vec<Box<dyn Arguments + '_>> = vec![Box::new(x), Box::new(1.0f32)];
    let values = (others.0, others.1, others.2, others.3, others.4, others.5);
    unsafe { kernel.launch(stream, config, (integers, values, sixteen, boxed, y, rest, (), (1,))) }
}

fn pools(gpu: &Device) -> Result<()> {
    let _: [usize; 2] = [gpu.pool_idle_limit(), gpu.pool_idle_bytes()?];
    let _: Pinned<f32> = gpu.pinned_write_combined::<f32>(4usize)?;
    gpu.set_pool_idle_limit(0usize)?;
    gpu.trim_pool()
}

async fn other_streams_and_awaited_events(gpu: &Device) -> Result<()> {
    const OPTIONS: EventOptions = EventOptions::new().without_timing().blocking().interprocess();
    let (default, own): (Stream, PerThreadStream) = (gpu.default_stream(), gpu.per_thread_stream()?);
    let _: (Stream, &Stream) = (default.clone(), &own);
    let event: Event = default.record_with(OPTIONS)?;
    let future: EventFuture = (&event).into_future();
    future.await?;
    event.await
}

fn captures<T, E: From<Error>>(stream: &Stream, [first, second]: [impl FnOnce() -> Result<T, E>; 2]) -> Result<T, E> {
    let (mut graph, _): (Graph, T) = stream.capture(first)?;
    let _: ErrorKind = ErrorKind::Capturing;
    graph.update(stream, second)
}

fn parts<T: Pod>(stream: &Stream, value: T, x: View<T>, lent: impl AsPointers) -> Result<u8> {
    let mut y: Buffer<T> = unsafe { stream.uninit::<T>(4usize) }?;
    let _: Buffer<T> = unsafe { Buffer::from_owner(stream, DevicePtr::<T>::null(), 4usize, String::new()) }?;
    let _: (ViewMut<T>, ViewMut<T>) = y.split_at_mut(1usize)?;
    let _: Vec<ViewMut<T>> = y.chunks_mut(2usize)?.rev().collect();
    stream.fill(&mut y, value)?;
    stream.copy_within(&mut y, 0usize..1, 2usize)?;
    stream.copy_2d(x, &mut y, Copy2d { width: 1usize, height: 1, source_stride: 1, destination_stride: 1 })?;
    stream.with_pointers(lent, |_| Ok(()))?;
    stream.with_pointers((x, &mut y), |(_, _): (DevicePtr<T>, DevicePtr<T>)| Ok(1u8))
}

fn tensor_maps<T: TensorElement>(kernel: &Kernel, stream: &Stream, x: View<T>, y: ViewMut<T>) -> Result<()> {
    const TILES: TensorMapBuilder<2> = TensorMapBuilder::tiled([64usize, 64], [8u32, 8])
        .strides([64usize, 1])
        .steps([1u32, 1])
        .swizzle(Swizzle::None)
        .l2_promotion(L2Promotion::None)
        .out_of_bounds_nan();
    let _ = [Swizzle::Bytes32, Swizzle::Bytes64, Swizzle::Bytes128];
    let _ = [L2Promotion::Bytes64, L2Promotion::Bytes128, L2Promotion::Bytes256];
    let (x, mut y): (TensorMap<View<T>>, TensorMap<ViewMut<T>>) = (TILES.build(x)?, TILES.build_mut(y)?);
    let _: CUtensorMap = x.raw();
    let mut list: ArgumentList = ArgumentList::new();
    list.clear();
    list.push(&x).push((&mut y, 1i32));
    let _: (usize, bool) = (list.len(), list.is_empty());
    unsafe { kernel.launch(stream, CONFIG.programmatic_dependent(), list) }
}

fn errors(error: Error, call: ctk_bindings::Error) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    use ErrorKind::*;
    let _: [ErrorKind; 7] = [Unavailable, OutOfMemory, InvalidArgument, NotFound, Compile, Stale, Status];
    let _: (ErrorKind, Option<CUresult>) = (error.kind(), error.status());
    let _: (Option<&ctk_bindings::Error>, [Option<&str>; 2]) = (error.call(), [error.hint(), error.log()]);
    let _: [Error; 2] = [call.into(), Error::stale("out of date")];
    let _: fn(ctk_core::sys::driver::CUstream) -> CUstream = |stream| stream;
    Err(error)?
}

fn traits() {
    fn shared<T: Debug + Send + Sync>() {}
    fn cloned<T: Clone + Debug + Send + Sync + 'static>() {}
    fn plain<T: Copy + Debug + Eq + Send + Sync>() {}
    (shared::<Stream>, shared::<Event>, shared::<Graph>, shared::<Global<f32>>);
    (shared::<Buffer<f32>>, shared::<Pinned<f32>>, shared::<ViewMut<f32>>);
    (cloned::<Device>, cloned::<Module>, cloned::<Kernel>, cloned::<Compiler>, cloned::<Image>);
    (cloned::<Error>, plain::<Dim>, plain::<LaunchConfig>, plain::<ErrorKind>);
    fn others() where Device: Eq, Error: Display, ErrorKind: Hash, Value<f32>: Copy + Debug {}
    fn views() where View<'static, f32>: Copy + Debug + Send + Sync {}
}

/// What `ctk-bindings` gained beside its generated names.
fn bindings(error: ctk_bindings::Error, address: CUdeviceptr) {
    use ctk_bindings::{Library, Version};
    let _: (Option<CUresult>, Option<&'static Library>) = (error.status::<CUresult>(), error.library());
    let _: Result<&'static Library, ctk_bindings::Error> = LIBRARY.load_major(13u16);
    let _: Result<Vec<PathBuf>, ctk_bindings::Error> = LIBRARY.include_dirs();
    let _: Option<Version> = LIBRARY.version().filter(|version| *version >= Version::new(1, 2, 3));
    let _: Result<std::ptr::NonNull<std::ffi::c_void>, ctk_bindings::Error> = LIBRARY.variable("v");
    let _: (CUdeviceptr, *const f32, *mut f32) = (address.byte_add(4), address.as_ptr(), address.as_mut_ptr());
}
