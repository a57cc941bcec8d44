//! One NVML serves every module, and two of its changes show in no signature.

use ctk_testkit::wheels::pip_install;
use ctk_testkit::{assert_has, c};

use crate::world::World;

fn machine(driver: &str, cuda: u32, options: &[&str]) -> World {
    let mut world = World::new();
    let facts = [format!("-DDRIVER={driver:?}"), format!("-DCUDA={cuda}")];
    let options = [&[&*facts[0], &facts[1]], options].concat();
    let file = c::library_of(include_str!("nvml.c"), world.path("nvml.so").into(), &options);
    world.set("CTK_NVML_PATH", file);
    world
}

#[track_caller]
fn assert_lists(world: &World, version: u8) {
    let list = format!("{:?}", [1, 2, 3].map(|pid| (pid, version)));
    assert_eq!(world.run(&["processes"]), list.repeat(3));
}

#[test]
fn the_process_lists_are_right_on_the_drivers_with_a_larger_struct() {
    for driver in ["535.43.02", "535.86.10", "536.67"] {
        assert_lists(&machine(driver, 12020, &["-DWORDS=8"]), 2);
    }
    for driver in ["530.30.02", "535.104.05", "537.13", "a test build"] {
        assert_lists(&machine(driver, 12020, &["-DWORDS=6"]), 3);
    }
}

#[test]
fn the_process_lists_are_refused_where_there_is_no_way_round() {
    let outcome = machine("535.54.03", 12020, &["-DWORDS=8", "-DONLY_NEWEST"]).run(&["processes"]);
    assert_has(&outcome, &["LayoutMismatch", "is version 535.54.3", "another size", "update it"]);
}

#[test]
#[ignore = "downloads wheels"]
fn the_process_lists_are_right_with_the_headers_of_each_12_2() {
    for (wheel, driver, version) in
        [("12.2.81", "535.54.03", 2), ("12.2.128", "535.86.09", 2), ("12.2.140", "535.104.05", 3)]
    {
        let site = pip_install(&format!("nvidia-nvml-dev-cu12=={wheel}"), &[]);
        let header = format!("-DHEADER={:?}", site.join("nvidia/nvml_dev/include/nvml.h"));
        assert_lists(&machine(driver, 12020, &[&header]), version);
        // Were the version not known, the larger struct would garble the list.
        let unknown = machine("1.0", 12020, &[&header]);
        let outcome = unknown.command(crate::world::program()).arg("processes").output().unwrap();
        assert_eq!(outcome.stdout.starts_with(b"[(1, 3), (2, 3), (3, 3)]"), version == 3);
    }
}

#[test]
fn a_renumbered_id_passes_the_raw_call_and_only_the_checked_call_that_agrees_on_it() {
    // 12.8 has the numbers of 13 for the fields that it has, and 12.9 does not.
    for (cuda, passing) in [
        (12040, &["field12 smoothing", "field12 slowdown"][..]),
        (12080, &["field smoothing"]),
        (12090, &["field12 smoothing", "field12 slowdown"]),
        (13000, &["field smoothing", "field slowdown"]),
        (14000, &["field smoothing", "field slowdown"]),
    ] {
        let world = machine("600.1", cuda, &["-DWORDS=6"]);
        for (command, id, name) in [
            ("field smoothing", 251, "NVML_FI_PWR_SMOOTHING_ENABLED"),
            ("field12 smoothing", 256, "NVML_FI_PWR_SMOOTHING_ENABLED"),
            ("field slowdown", 269, "SW_THERM_SLOWDOWN"),
            ("field12 slowdown", 251, "SW_THERM_SLOWDOWN"),
        ] {
            let outcome = world.run(&Vec::from_iter(command.split(' ')));
            if passing.contains(&command) {
                assert_eq!(outcome, format!("raw {id}, checked {id}"), "{command} on {cuda}");
            } else {
                assert_has(&outcome, &[&format!("raw {id}, InvalidArgument"), name]);
            }
        }
        for command in ["field", "field12"] {
            assert_eq!(world.run(&[command, "temperature"]), "raw 82, checked 82");
        }
    }
}
