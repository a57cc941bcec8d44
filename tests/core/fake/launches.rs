//! What a launch checks, what it costs, and what is left after a fault.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ctk_core::sys::driver::{CUfunction_attribute, CUresult};
use ctk_core::{
    ArgumentList, Arguments, DevicePtr, ErrorKind, LaunchConfig, Module, Result, Swizzle,
    TensorMapBuilder, Value,
};

use crate::fake::{fake, in_process, launch};
use crate::memory::refused;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[test]
fn on_one_stream_a_launch_is_one_call_and_allocates_nothing() -> Result<()> {
    let fake = fake();
    let ([stream], kernel) = (fake.streams(), fake.kernel("rrrrwwiiiiiiiiii"));
    let (x, mut y, mut z) =
        (stream.zeros::<f32>(4)?, stream.zeros::<u8>(4)?, stream.zeros::<u8>(4)?);
    // The first call of a function in the process looks its symbol up.
    launch(&fake.kernel("i"), &stream, 1)?;
    fake.calls();
    let before = ALLOCATIONS.get();
    for _ in 0..3 {
        let memory = (&x, &x, x.slice(1..)?, DevicePtr::<u8>::null(), &mut y, z.slice_mut(..2)?);
        launch(&kernel, &stream, (memory, 1, 2, 3, 4, 5, 6u32, 7.0f32, Value([0u8; 4]), 9, 10))?;
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(fake.calls(), ["cuLaunchKernel"; 3]);
    assert!(ALLOCATIONS.get() > before, "the count is not kept");
    Ok(())
}

#[test]
fn the_number_and_sizes_of_arguments_must_be_the_kernels() -> Result<()> {
    let fake = fake();
    let ([stream], kernel) = (fake.streams(), fake.kernel("ir"));
    let x = stream.zeros::<f32>(4)?;
    fake.calls();
    let takes = "`ir` takes arguments of [4, 8] bytes, and was given";
    refused(launch(&kernel, &stream, (2.0f64, &x)), &format!("{takes} [8, 8]"));
    refused(launch(&kernel, &stream, 2.0f32), &format!("{takes} [4]"));
    refused(launch(&kernel, &stream, (2.0f32, &x, true)), &format!("{takes} [4, 8, 1]"));
    refused(kernel.check_parameters(&[4]), takes);
    refused(launch(&kernel, &stream, (0..257).map(boxed).collect::<Vec<_>>()), "more than 256");
    assert_eq!(fake.calls(), [""; 0]);
    kernel.check_parameters(&[4, 8])?;
    launch(&kernel, &stream, vec![boxed(2.0f32), boxed(&x)])
}

#[test]
fn for_elements_starts_enough_threads_in_blocks_that_the_kernel_allows() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let shape = |name, count| {
        let kernel = fake.kernel(name);
        fake.calls();
        unsafe { kernel.launch(&stream, LaunchConfig::for_elements(count), ()) }?;
        Ok(fake.calls().pop())
    };
    assert_eq!(shape("plain", 0)?, None);
    assert_eq!(shape("plain", 256)?.unwrap(), "1 blocks of 256");
    assert_eq!(shape("plain", 257)?.unwrap(), "2 blocks of 256");
    assert_eq!(shape("bounded", 257)?.unwrap(), "3 blocks of 96");
    assert_eq!(shape("clustered", 257)?.unwrap(), "4 blocks of 256");
    refused(shape("plain", usize::MAX), "too many for one grid");
    Ok(())
}

#[test]
fn shared_memory_is_raised_once_and_only_to_the_devices_limit() -> Result<()> {
    let fake = fake();
    let ([stream], kernel) = (fake.streams(), fake.kernel("plain"));
    let with =
        |bytes| unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1).shared_memory(bytes), ()) };
    [100_000, 200_000, 60_000].into_iter().try_for_each(with)?;
    assert_eq!(fake.calls().iter().filter(|call| *call == "cuFuncSetAttribute").count(), 1);
    refused(with(200_001), "can have 200000 bytes");
    Ok(())
}

#[test]
fn an_image_or_a_name_that_the_driver_refuses_is_named() -> Result<()> {
    let fake = fake();
    let load = |images: &[&[u8]]| unsafe { Module::load_first(&fake.gpus[0], images) };
    assert_eq!(load(&[b"bad"]).unwrap_err().log(), Some("line 1: nonsense"));
    refused(load(&[]), "no image");
    let module = load(&[b"bad", b"good", b"bad"])?;
    let absent = module.kernel("absent").unwrap_err();
    assert_eq!(absent.kind(), ErrorKind::NotFound);
    assert!(absent.to_string().contains("no kernel `absent`"), "{absent}");
    refused(module.kernel("a\0b"), "has a NUL at byte 1");
    Ok(())
}

#[test]
fn after_a_fault_calls_fail_and_drops_are_quiet() -> Result<()> {
    // A lost context stays lost.
    if !in_process("", |_| ()) {
        return Ok(());
    }
    let mut fake = fake();
    let (gpu, [first, second]) = (fake.gpus[0].clone(), fake.streams());
    let (mut x, mut pinned, kernel) = (first.zeros::<u8>(1)?, gpu.pinned(1)?, fake.kernel("w"));
    let (mut graph, event) = (gpu.capture(|stream| stream.fill_zero(&mut x))?, first.record()?);
    second.copy(&x, &mut pinned)?;
    launch(&fake.kernel("fault"), &first, ())?;

    let results = [
        first.synchronize(),
        gpu.synchronize(),
        event.synchronize(),
        second.wait(&event),
        launch(&kernel, &first, &mut x),
        unsafe { graph.launch(&first) },
        first.fill_zero(&mut x),
        second.download(&x).map(drop),
        first.zeros::<u8>(1).map(drop),
        pinned.as_slice().map(drop),
        gpu.stream().map(drop),
        gpu.capture(|_| Ok(())).map(drop),
    ];
    for result in results {
        assert_eq!(result.unwrap_err().status(), Some(CUresult::CUDA_ERROR_ILLEGAL_ADDRESS));
    }
    let awaited = std::pin::pin!(event.clone().into_future());
    let polled = awaited.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    assert!(matches!(polled, std::task::Poll::Ready(Err(_))));
    // The driver frees nothing now.
    fake.leaks = fake.objects();
    Ok(())
}

#[test]
fn a_list_of_arguments_allocates_nothing_for_each_and_orders_its_buffers() -> Result<()> {
    let fake = fake();
    let ([home, stream], kernel) = (fake.streams(), fake.kernel("rrriiiw"));
    let (inputs, mut output) = ([home.zeros::<u8>(1)?, home.zeros(1)?], home.zeros::<u8>(1)?);
    let (mut list, before) = (ArgumentList::new(), ALLOCATIONS.get());
    list.push(1.0f64).clear();
    inputs.iter().for_each(|input| _ = list.push(input));
    list.push(inputs[0].view()).push((1, 2.0f32, Value([0u8; 4])));
    assert_eq!((list.len(), ALLOCATIONS.get()), (6, before));
    refused(launch(&kernel, &stream, &mut list), "was given [8, 8, 8, 4, 4, 4]");
    list.push(&mut output);
    launch(&kernel, &stream, list)?;
    home.download(&output).map(drop)
}

#[test]
fn an_unknown_attribute_never_reaches_the_driver() {
    let fake = fake();
    let kernel = fake.kernel("plain");
    for number in [1000, i32::MAX, -1] {
        refused(kernel.set_attribute(CUfunction_attribute(number as _), 0), "not an attribute");
        refused(kernel.attribute(CUfunction_attribute(number as _)), "not an attribute");
    }
}

#[test]
fn a_dependent_launch_sets_its_attribute() -> Result<()> {
    let fake = fake();
    let ([stream], kernel) = (fake.streams(), fake.kernel("plain"));
    fake.calls();
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1).programmatic_dependent(), ()) }?;
    assert_eq!(fake.calls(), ["attribute 6 is 1", "cuLaunchKernel"]);
    Ok(())
}

#[test]
fn a_tensor_map_stays_within_its_view_and_orders_it() -> Result<()> {
    // This driver does not compare the sizes of arguments.
    if !in_process("VERSION=12000", |_| ()) {
        return Ok(());
    }
    let fake = fake();
    let ([home, stream], kernel) = (fake.streams(), fake.kernel("rw"));
    let (x, mut y) = (home.zeros::<f32>(96)?, home.zeros::<u16>(96)?);
    let tiles = TensorMapBuilder::tiled([16, 2, 3], [8, 1, 2]);
    refused(tiles.build(x.slice(1..)?), "must fit in the view's 95 elements");
    for strides in [[1, 16, 36], [2, 16, 16], [1, 16, usize::MAX]] {
        refused(tiles.strides(strides).build(x.view()), "must fit");
    }
    refused(TensorMapBuilder::tiled([0], [8]).build(x.view()), "must not be empty");
    refused(tiles.steps([2, 1, 1]).build(x.view()), "the first of the steps");
    let input = tiles.swizzle(Swizzle::Bytes64).build(x.view())?;
    assert_eq!(
        fake.calls().pop().unwrap(),
        "type 7, swizzle 2: 16 by 8 at 0 2 by 1 at 64 3 by 2 at 128"
    );
    launch(&kernel, &stream, (&input, &mut tiles.build_mut(y.view_mut())?))?;
    home.download(&y).map(drop)
}

fn boxed<'a>(argument: impl Arguments + 'a) -> Box<dyn Arguments + 'a> {
    Box::new(argument)
}
