//! Calls `library.c` through the bindings of the cases.

use std::mem::offset_of;
use std::sync::atomic::{AtomicI32, Ordering};

use ctk_bindings::v13_0::demo::*;

macro_rules! layouts {
    ($($ty:ty: $field:ident),*) => {
        [$(size_of::<$ty>(), align_of::<$ty>(), offset_of!($ty, $field),)* size_of::<WideEnum>()]
    };
}

static NOTIFIED: AtomicI32 = AtomicI32::new(0);

unsafe extern "C" fn notify(code: i32, _: *mut std::ffi::c_void) {
    NOTIFIED.store(code, Ordering::Relaxed);
}

fn main() -> Result<(), ctk_bindings::Error> {
    let layouts = layouts!(
        Wide: bytes, Gap: second, Tight: value, Even: value, Bits: after, Packet: samples,
        Node: side, Location: anon2, Hooks: describe
    );
    for (index, ours) in layouts.into_iter().enumerate() {
        assert_eq!(unsafe { allocate(index as u64) }? as usize, ours, "fact {index}");
    }

    let mut bits = Bits { before: b'b' as _, after: 9, ..Default::default() };
    bits.set_ready(1);
    bits.set_offset(-700);
    bits.set_speed(Speed::FAST);
    assert_eq!(unsafe { print()?(TEXT.as_ptr(), &raw mut bits, 2.5) }, 1);
    assert_eq!((bits.ready(), bits.offset(), bits.speed()), (0, -1024, Speed::FAST));

    let mut to = [0.0];
    let difference = unsafe { copy([0.0, 0.0, 0.0, 8.0].as_ptr(), to.as_mut_ptr(), Extent { x: 9, y: 2 }) }?;
    assert_eq!((difference, to[0]), (7, 8.0 * RATIO));

    unsafe { subscribe(Some(notify), None) }?;
    assert_eq!(NOTIFIED.load(Ordering::Relaxed) as u32, VERSION);

    let odd = unsafe { demoRun(3) };
    assert_eq!(odd.to_string(), "DEMO_ODD (3): The input was \"odd\"; see demoRun.");
    assert_eq!(format!("{:?}", unsafe { demoRun(77) }), "demoStatus(77)");
    assert_eq!(format!("{:?}", OpenFlags::OPEN_READ | OpenFlags::OPEN_TOP), "OPEN_READ | OPEN_TOP");
    assert_eq!(Memory_v2_t::versioned().version, 0x0200_0010);
    struct_constants()?;
    debug_output();
    println!("agreed");
    Ok(())
}

fn struct_constants() -> Result<(), ctk_bindings::Error> {
    macro_rules! agree {
        ($($index:literal $name:ident: $ty:ty),*) => {$(
            let theirs = unsafe { *struct_constant($index)?.cast::<$ty>() };
            assert_eq!(format!("{:?}", $name), format!("{theirs:?}"));
        )*};
    }
    agree!(0 OPTIONS_INIT: Options, 1 SPAN_INIT: Span, 2 PRESET: Guid, 3 DEFAULT_CODEC: Guid);
    // `Debug` does not look into a union.
    let theirs = unsafe { *struct_constant(0)?.cast::<Options>() };
    assert_eq!(unsafe { OPTIONS_INIT.wide.to_bits() }, unsafe { theirs.wide.to_bits() });
    Ok(())
}

fn debug_output() {
    assert_eq!(format!("{:?}", [Host(-1), Host(-2), Host(3)]), "[HOST_PATH, Host(-2), HOST_OTHER]");
    assert_eq!(format!("{:?}", WideEnum(1 << 32)), "WIDE_HIGH");
    assert_eq!(format!("{:?}", WideEnum(u64::MAX)), format!("WideEnum({})", u64::MAX));
    assert_eq!(format!("{:?}", Large::default()), format!("Large {{ bytes: {:?} }}", [0; 4097]));

    macro_rules! as_derived {
        ($name:ident { $($field:ident: $ty:ty = $value:expr),* }) => {{
            mod derived {
                #[derive(Debug)]
                #[allow(dead_code)]
                pub struct $name { $(pub $field: $ty),* }
            }
            let (ours, derived) = ($name { $($field: $value),* }, derived::$name { $($field: $value),* });
            assert_eq!(format!("{ours:?} {ours:#x?}"), format!("{derived:?} {derived:#x?}"));
        }};
    }
    as_derived!(Many {
        a: i32 = 1, b: i32 = 2, c: i32 = 3, d: i32 = 4, e: i32 = 5, f: i32 = 6, g: i32 = 7, h: i32 = 8,
        i: i32 = 9, j: i32 = 10, k: i32 = 11, l: i32 = 12, m: i32 = 13, n: i32 = 14, o: i32 = 15,
        p: i32 = 16, in_: [std::ffi::c_char; 2] = [17, 18]
    });
}
