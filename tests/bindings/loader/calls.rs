//! Tests first calls from many threads, later calls, and calls that must be refused.

use ctk_testkit::assert_has;

use crate::world::World;

#[test]
fn first_calls_from_64_threads_agree() {
    let mut world = World::new();
    for file in ["libcuda.so.1", "libnvrtc.so.13"] {
        world.fake(&format!("system/{file}"), "13.3");
    }
    world.point("LD_LIBRARY_PATH", "system").point("CTK_RUNTIME_PATH", "missing");
    for _ in 0..20 {
        assert_eq!(world.run(&["race"]), ["[0, 0, 7fffff01]"; 64].join("\n"));
    }
}

#[test]
fn a_symbol_is_looked_up_once_and_nothing_loads_before_it_is_needed() {
    let mut world = World::new();
    world.point("CTK_DRIVER_PATH", "fake.so").fake("fake.so", "13.0");
    assert_eq!(world.run(&["path", "driver", "lookups"]), "None\nSome(1)");
}

#[test]
fn a_call_across_a_change_of_size_is_refused() {
    let mut world = World::new();
    for (library, fits, refused) in [
        ("13.0", "stats13.3", "stats13.4"),
        ("13.3", "stats13.3", "stats13.4"),
        ("13.4", "stats13.4", "stats13.3"),
        ("13.5", "stats13.4", "stats13.3"),
    ] {
        let file = world.point("CTK_CUFILE_PATH", "fake.so").fake("fake.so", library);
        assert_eq!(world.run(&[fits]), "CU_FILE_SUCCESS\nfits");
        assert_has(
            &world.run(&[fits, refused]),
            &[
                "LAYOUT_MISMATCH\nLayoutMismatch: cuFileGetStatsL1",
                &file,
                library,
                "13.4",
                "hint: ",
            ],
        );
    }
    world.fake("fake.so", "0.0");
    assert_has(&world.run(&["stats13.3"]), &["LayoutMismatch", "does not report its release"]);
}

/// The safe functions that crash in NVIDIA's libraries once their destructors have run.
pub const FRAGILE: [&str; 3] = ["nvvmVersion", "nvvmIRVersion", "cudaDriverGetVersion"];

#[test]
fn a_thread_may_ask_for_versions_while_the_program_exits() {
    let mut world = World::new();
    world.fake("fake.so", "13.3");
    world.point("CTK_NVVM_PATH", "fake.so").point("CTK_RUNTIME_PATH", "fake.so");
    for function in FRAGILE {
        assert_eq!(world.run(&["ask", function]), "");
    }
}
