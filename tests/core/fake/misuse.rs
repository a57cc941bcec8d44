//! Programs that would be unsound do not compile.

use ctk_core::*;
use ctk_testkit::host;
use ctk_testkit::package::Package;

/// Each line is the body of a function, with the error that it must get.
const MISUSES: &[(&str, &str)] = &[
    ("E0502", "s.copy(&x, &mut x)?;"),
    (
        "E0499",
        "let (a, b) = (x.slice_mut(..1)?, x.slice_mut(1..)?); s.fill_zero(a)?; s.fill_zero(b)?;",
    ),
    ("E0505", "let view = x.view(); drop(x); s.download(view)?;"),
    ("E0277", "s.fill_zero(&x)?;"),
    ("E0277", "s.fill_zero(x.view())?;"),
    ("E0599", "x.view().ptr_mut(s)?;"),
    ("E0599", "x.view_mut().clone();"),
    ("E0502", "let host = p.as_slice()?; s.copy(&x, &mut p)?; host.len();"),
    ("E0502", "let host = p.as_mut_slice()?; s.copy(&p, &mut x)?; host[0] = 1.0;"),
    ("E0505", "let host = p.as_slice()?; drop(p); host.len();"),
    ("E0277", "s.download(x.ptr(s)?)?;"),
    ("E0277", "s.copy(&[1u32], &mut x)?;"),
    ("E0277", "s.zeros::<bool>(1)?;"),
    ("E0277", "s.zeros::<&'static u8>(1)?;"),
    ("E0277", "x.view().cast::<char>()?;"),
    ("E0521", "let mut kept = None; s.device().capture(|it| Ok(kept = Some(it)))?;"),
    ("E0133", "k.launch(s, LaunchConfig::for_elements(1), ())?;"),
    ("E0133", "s.device().capture(|_| Ok(()))?.launch(s)?;"),
    ("E0133", "k.module().global::<u8>(\"a\")?.write(s, &[1])?;"),
    ("E0133", "Module::load(s.device(), b\"\")?;"),
    ("E0133", "Stream::borrow_raw(s.device(), s.raw())?;"),
    ("E0133", "Buffer::borrow_raw(s, x.ptr(s)?, 9)?;"),
    ("E0277", "unsafe { k.launch(s, LaunchConfig::for_elements(1), (&[1.0f32][..],)) }?;"),
    ("E0277", "unsafe { k.launch(s, LaunchConfig::for_elements(1), Value((1u8, 1u32))) }?;"),
    ("E0277", "fn writes(_: impl Output<f32>) {} writes(&x);"),
    ("E0277", "unsafe { k.launch(s, LaunchConfig::new(1, 1), &vec![Box::new(&mut x) as _]) }?;"),
    ("E0277", "impl Output<Plain> for &Buffer<Plain> {}"),
    ("E0277", "struct Own; impl Source<u8> for Own {}"),
    ("E0277", "struct Own; impl Arguments for Own {}"),
    ("E0133", "s.uninit::<u8>(1)?;"),
    ("E0133", "Buffer::from_owner(s, x.ptr(s)?, 9, ())?;"),
    ("E0502", "let (a, _) = x.split_at_mut(1)?; s.copy(&x, a)?;"),
    ("E0505", "let mut pages = x.chunks_mut(1)?; drop(x); pages.next();"),
    ("E0277", "s.copy_within(&x, ..1, 1)?;"),
    ("E0502", "s.with_pointers(&mut x, |_| s.download(&x))?;"),
    (
        "E0502",
        "let mut list = ArgumentList::new(); list.push(&mut x); s.download(&x)?; list.len();",
    ),
    ("E0505", "let mut list = ArgumentList::new(); list.push(x.view()); drop(x); list.len();"),
    ("E0277", "unsafe { k.launch(s, LaunchConfig::new(1, 1), &ArgumentList::new()) }?;"),
    ("E0505", "let map = TensorMapBuilder::tiled([4], [4]).build(x.view())?; drop(x); map.raw();"),
    ("E0277", "let own = s.device().per_thread_stream()?; std::thread::spawn(move || drop(own));"),
];

#[test]
fn misuse_does_not_compile() {
    let mut source = "#![allow(unused)] use ctk_core::*; fn main() {} \
        #[derive(Clone, Copy)] struct Plain; \
        unsafe impl bytemuck::Zeroable for Plain {} unsafe impl bytemuck::Pod for Plain {}\n"
        .to_owned();
    let proper =
        ("", "s.copy(&p, &mut x)?; s.fill_zero(x.slice_mut(1..)?)?; p.as_mut_slice()?[0] = 1.0;");
    for (index, (_, body)) in MISUSES.iter().chain([&proper]).enumerate() {
        let parameters = "s: &Stream, k: &Kernel, mut x: Buffer<f32>, mut p: Pinned<f32>";
        source += &format!("fn case_{index}({parameters}) -> Result<()> {{ {body} Ok(()) }}\n");
    }
    let package = Package::prebuilt("core-misuse");
    let mut found = package.program("all", &source).check(host().triple());
    found.retain(|it| it.program == "all");
    found.sort_by_key(|it| it.line);
    let mut found: Vec<_> =
        found.iter().map(|it| (it.code.as_str(), MISUSES[it.line - 2].1)).collect();
    found.dedup();
    assert_eq!(found, MISUSES);
}

/// Every type but `PerThreadStream` says that it is both.
const _: fn() = || {
    fn shared<T: Send + Sync>() {}
    shared::<(Device, Stream, Event, Graph, Module, Kernel, Compiler, Image, Error, LaunchConfig)>(
    );
    shared::<(Buffer<u8>, Pinned<u8>, View<u8>, ViewMut<u8>, Global<u8>, DevicePtr<*mut u8>, Dim)>(
    );
    shared::<(ArgumentList, Copy2d, EventFuture, EventOptions, TensorMap<View<u8>>)>();
    fn unwinds<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    unwinds::<(Device, Stream, Event, Graph, Module, Kernel, Buffer<u8>, Pinned<u8>, View<u8>)>();
};
