//! The parts of the support code that no committed library reaches, used as generated code would.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt;

use crate::support::*;
use crate::world::{World, assert_has};

const SPEC: Spec = Spec {
    title: "Test",
    major: Some(13),
    variables: &[],
    files: &["libabsent.so.13"],
    other_files: &[],
    wheel_folder: None,
    toolkit_folder: None,
    companions: &[],
    needs: &[],
    probe: Probe::None,
    hint: "Install it.",
};

#[test]
fn what_a_library_needs_loads_first_from_the_same_wheels() {
    static LOW: Library = Library::new(Spec {
        files: &["liblow.so.13"],
        wheel_folder: Some("low"),
        needs: &[&HIGH],
        ..SPEC
    });
    static HIGH: Library = Library::new(Spec {
        files: &["libhigh.so.13"],
        wheel_folder: Some("high"),
        needs: &[&ABSENT, &LOW],
        ..SPEC
    });
    let world = World::new();
    let low = world.fake("site/nvidia/low/lib/liblow.so.13", "13.3");
    let options = ["-Wl,--no-as-needed", &low];
    let high = world.fake_with("site/nvidia/high/lib/libhigh.so.13", "13.3", &options);
    assert!(unsafe { libloading::Library::new(&high) }.is_err());
    unsafe { HIGH.set_path(&high) }.unwrap();
    assert_eq!(LOW.path(), Some(low.as_ref()));
}

#[test]
fn a_banner_is_found_wherever_it_lies() {
    let world = World::new();
    let library = std::fs::read(world.fake("plain.so", "0.0")).unwrap();
    // The file is read in blocks of 1 MiB, from its end.
    for after in ((1 << 20) - 20..(1 << 20) + 2).chain([1, 3 << 20]) {
        let bytes = [&library[..], b"made by x, made by 13.12", &vec![b' '; after]].concat();
        let file = world.write(&format!("{after}.so"), bytes);
        let spec = Spec { probe: Probe::Banner("made by "), ..SPEC };
        let library = Box::leak(Box::new(Library::new(spec)));
        unsafe { (*library).set_path(file) }.unwrap();
        assert_eq!(library.release(), Some((13, 12)));
    }
}

static ABSENT: Library = Library::new(SPEC);
static FUNCTION: Symbol = Symbol::new(&ABSENT, "run", "run_v2", "13.1");
static TABLE: StatusTable = StatusTable {
    library: &ABSENT,
    type_name: "Outcome",
    codes: &[
        Code { value: -1, name: "BARE", explanation: "", hint: "" },
        Code { value: 7, name: "BUSY", explanation: "It is busy.", hint: "Wait." },
    ],
};

#[test]
fn an_error_names_the_function_the_status_and_the_hint() {
    let error = TABLE.error(7).in_function(&FUNCTION);
    assert_eq!(error.to_string(), "run: BUSY (7): It is busy.");
    assert_eq!(format!("{error:?}"), "run: BUSY (7): It is busy.\nhint: Wait.");
    let facts = (error.kind(), error.code(), error.name(), error.function());
    assert_eq!(facts, (ErrorKind::Status, Some(7), Some("BUSY"), Some("run")));

    let error = TABLE.error(-1).with_detail(&TABLE, 7);
    assert_eq!(format!("{error:?}"), "BARE (-1) Caused by BUSY (7): It is busy.\nhint: Wait.");
    assert_eq!(error.detail().unwrap().code(), Some(7));

    let error = Error::os(&FUNCTION, 2);
    assert_eq!((error.kind(), error.code(), error.raw_os_error()), (ErrorKind::Os, None, Some(2)));
    assert_eq!(Error::invalid_argument(&FUNCTION, "why").to_string(), "run: invalid argument: why");

    let code = FUNCTION.get::<unsafe extern "C" fn()>().unwrap_err();
    let error: Box<dyn std::error::Error + Send + Sync> =
        TABLE.error(code.into()).in_function(&FUNCTION).into();
    assert_has(&error.to_string(), &["run: LIBRARY_NOT_LOADED", "Tried:", "libabsent.so.13"]);
}

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: every request goes to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_status_error_is_small_and_allocates_nothing() {
    let before = ALLOCATIONS.get();
    let error = TABLE.error(7).with_detail(&TABLE, -1).in_function(&FUNCTION);
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(!error.to_string().is_empty() && ALLOCATIONS.get() > before);
    assert!(size_of::<Result<(), Error>>() <= 40 && !std::mem::needs_drop::<Error>());
}

#[test]
fn enums_and_flags_print_their_names() {
    type Print = fn(&mut fmt::Formatter, i64, &str, [i64; 5]) -> fmt::Result;
    struct Shown(Print, i64);
    impl fmt::Display for Shown {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            self.0(f, self.1, "Type INVALID A B\nAB D", [-1, 1, 2, 3, 8])
        }
    }
    let show = |print: Print, values: &[i64]| {
        Vec::from_iter(values.iter().map(|&value| Shown(print, value).to_string())).join(", ")
    };
    assert_eq!(show(debug_enum, &[2, -1, 47]), "B, INVALID, Type(47)");
    assert_eq!(
        show(debug_flags, &[3, 9, 0x43, 0x40, 0, -1]),
        "AB, A | D, A | B | 0x40, Type(0x40), Type(0), INVALID"
    );
}
