//! Calls NVIDIA's own libraries of older releases, through the modules of later ones.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use ctk_testkit::package::Package;
use ctk_testkit::{assert_has, committed_crate, host, output, release, wheels};

const PROGRAM: &str = r#"
use std::mem::zeroed;
use ctk_bindings::{Error, v12_9, v13_3};

const PTX: &str = ".version 7.8\n.target sm_80\n.address_size 64\n.visible .entry nothing() { ret; }\n\0";

fn link() -> Result<(), Error> {
    use v12_9::nvjitlink::*;
    let (mut link, mut size) = (Default::default(), 0);
    let kind = nvJitLinkInputType::NVJITLINK_INPUT_PTX;
    unsafe {
        nvJitLinkCreate(&mut link, 1, [c"-arch=sm_80".as_ptr()].as_mut_ptr()).result()?;
        nvJitLinkAddData(link, kind, PTX.as_ptr().cast(), PTX.len(), c"part".as_ptr()).result()?;
        nvJitLinkComplete(link).result()?;
        nvJitLinkGetLinkedCubinSize(link, &mut size).result()?;
        let mut cubin = vec![0u8; size];
        nvJitLinkGetLinkedCubin(link, cubin.as_mut_ptr().cast()).result()?;
        let text = String::from_utf8_lossy(&cubin);
        println!("{:?} {} {}", LIBRARY.release(), &text[1..4], text.contains(".text.nothing"));
        nvJitLinkDestroy(&mut link).result()
    }
}

fn runtime() -> Result<(), Error> {
    use v13_3::runtime::*;
    let kind = cudaChannelFormatKind::cudaChannelFormatKindFloat;
    println!("{} {:?}", unsafe { cudaCreateChannelDesc(1, 2, 3, 4, kind) }?.w, LIBRARY.release());
    println!("{:?}", unsafe { cudaMemAdvise(zeroed(), 0, zeroed(), zeroed()) });
    // The library exports both names, for older structs than its own headers have.
    for symbol in [&symbols::cudaGetDeviceProperties, &symbols::cudaWaitExternalSemaphoresAsync] {
        LIBRARY.variable(symbol.symbol())?;
        println!("{}", symbol.load().map_or_else(|it| it.to_string(), |()| "served".into()));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    if std::env::args().nth(1).unwrap() == "runtime" { runtime() } else { link() }
}
"#;

pub fn run(library: &str, of: &str) -> String {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        Package::new("older", &committed_crate()).program("main", PROGRAM).build("main")
    });
    let file = wheels::library(release(of), library, host()).unwrap();
    output(
        Command::new(&*BUILT)
            .arg(library)
            .env(format!("CTK_{}_PATH", library.to_uppercase()), file),
    )
}

#[test]
fn the_runtime_of_12_serves_a_module_of_13_but_never_with_another_signature() {
    for (of, told) in [("12.1.1", "4 Some((12, 1))\n"), ("12.9.1", "4 Some((12, 9))\n")] {
        let refusal = ["cudaGetDeviceProperties", "another signature", "from 12.0 before 13.0"];
        assert_has(
            &run("runtime", of),
            &[&[told, "LAYOUT_MISMATCH\n"][..], &refusal, &["\nserved"]].concat(),
        );
    }
}
