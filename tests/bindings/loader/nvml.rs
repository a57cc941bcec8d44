//! All modules share one NVML, and two of its changes show in no signature.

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
#[ignore = "needs the network: downloads wheels"]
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

/// What each of the two majors' modules makes of a field, once NVML is initialised.
fn ask(world: &World, field: &str) -> [String; 2] {
    ["field12", "field"].map(|command| world.run(&["nvmlInit", command, field]).trim().to_owned())
}

#[track_caller]
fn assert_reads(world: &World, field: &str, number: u32) {
    let expected = format!("raw {number}, checked {number}, cleared {number}");
    assert_eq!(ask(world, field), [expected.clone(), expected], "{field}");
}

#[test]
fn every_module_reads_a_renumbered_field_by_the_librarys_own_number() {
    for (driver, cuda, smoothing, slowdown) in [
        ("575.57.08", 12090, 256, 251),
        ("580.65.06", 13000, 256, 251),
        ("580.88", 13000, 256, 251),
        ("580.82.07", 13000, 251, 269),
        ("581.15", 13000, 251, 269),
        ("700.1", 14000, 251, 269),
    ] {
        let world = machine(driver, cuda, &["-DWORDS=6"]);
        assert_reads(&world, "smoothing", smoothing);
        assert_reads(&world, "slowdown", slowdown);
        assert_reads(&world, "temperature", 82);
    }
    assert_reads(&machine("570.124.06", 12080, &["-DWORDS=6"]), "smoothing", 251);
    assert_reads(&machine("560.35.03", 12060, &["-DWORDS=6"]), "threshold", 199);
}

#[test]
fn a_field_whose_number_is_anothers_is_refused_by_both_layers() {
    // 12.8 lacks the field, and has another under the number that 12.9 gave it.
    for outcome in ask(&machine("570.124.06", 12080, &["-DWORDS=6"]), "slowdown") {
        assert_has(&outcome, &["raw LayoutMismatch, InvalidArgument", "SW_THERM_SLOWDOWN"]);
    }
}

#[test]
fn a_library_that_cannot_report_its_numbers_gets_only_the_ids_that_never_moved() {
    let world = machine("580.65.06", 13000, &["-DWORDS=6"]);
    let outcome = world.run(&["field", "slowdown"]);
    assert_has(&outcome, &["raw LayoutMismatch, InvalidArgument", "initialise the library"]);
    assert_eq!(world.run(&["field", "temperature"]), "raw 82, checked 82, cleared 82");
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_numbers_are_those_of_the_header_that_came_with_each_driver() {
    for (wheel, folder, driver, cuda) in [
        ("nvidia-nvml-dev-cu12==12.9.40", "nvml_dev", "575.51.03", 12090),
        ("nvidia-nvml-dev==13.0.39", "cu13", "580.65.06", 13000),
        ("nvidia-nvml-dev==13.0.87", "cu13", "580.82.07", 13000),
    ] {
        let header = pip_install(wheel, &[]).join(format!("nvidia/{folder}/include/nvml.h"));
        let text = std::fs::read_to_string(&header).unwrap();
        let world = machine(driver, cuda, &[&format!("-DHEADER={header:?}")]);
        for (field, name) in [
            ("smoothing", "NVML_FI_PWR_SMOOTHING_ENABLED"),
            ("slowdown", "NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN"),
        ] {
            let (_, definition) = text.split_once(&format!("#define {name} ")).unwrap();
            let number = definition.split_whitespace().next().unwrap().parse().unwrap();
            assert_reads(&world, field, number);
        }
    }
}
