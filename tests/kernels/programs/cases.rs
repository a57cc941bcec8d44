// Launches each of golden.cu's kernels, and compares with the CPU. main.rs includes this once for
// each flavour and way of loading.

use half::{bf16, f16};

use crate::Outcome;

pub fn all(kernels: &Kernels, stream: &Stream) -> Outcome {
    // SAFETY: each kernel gets as many elements as it touches.
    unsafe {
        numbers(kernels, stream)?;
        pointers(kernels, stream)?;
        structs(kernels, stream)?;
        names(kernels, stream)
    }
}

unsafe fn numbers(k: &Kernels, s: &Stream) -> Outcome {
    let (one, big) = (threads(1), 1 << 40);
    let mut out = up(s, &[0.0; 13]);
    unsafe {
        k.scalars(
            s,
            one,
            true,
            2,
            200,
            -4,
            60000,
            -6,
            u32::MAX,
            -big,
            1 << 63,
            1 << 41,
            -11,
            0.5,
            0.1,
            &mut out,
        )
    }?;
    let (most, big) = (f64::from(u32::MAX), big as f64);
    let expected =
        [1., 2., 200., -4., 6e4, -6., most, -big, 2f64.powi(63), 2. * big, -11., 0.5, 0.1];
    assert_eq!(down(s, &out), expected);

    let (modes, mut out) = (up(s, &[Mode::Add, Mode(200)]), up(s, &[0; 2]));
    unsafe { k.enums(s, one, DEFAULT_MODE, Side::LEFT, &modes, &mut out) }?;
    assert_eq!(down(s, &out), [-7, 200]);

    let (a, b) = (char3 { x: 1, y: 2, z: -3 }, float4 { x: 10., y: 20., z: 30., w: 40. });
    let (c, d) = (double2 { x: 0.25, y: 0.5 }, dim3 { x: 7, y: 8, z: 9 });
    let (e, mut out) =
        (up(s, &[int2::default(), int2 { x: 5, y: 6 }]), up(s, &[float4::default()]));
    unsafe { k.vectors(s, one, a, b, c, d, &e, &mut out) }?;
    assert_eq!(down(s, &out), [float4 { x: 7., y: 40.5, z: 8., w: 6. }]);

    // 2 in e4m3, and 4 in e5m2.
    let (two, four) = (__nv_fp8_e4m3(0x40), up(s, &[__nv_fp8_e5m2(0), __nv_fp8_e5m2(0x44)]));
    let (pair, mut out) = (__half2 { x: f16::ONE, y: f16::from_f32(3.) }, up(s, &[bf16::ZERO; 2]));
    unsafe {
        k.small_floats(s, one, f16::from_f32(0.5), bf16::from_f32(8.), two, pair, &four, &mut out)
    }?;
    assert_eq!(down(s, &out), [10.5, 7.].map(bf16::from_f32));
    Ok(())
}

unsafe fn pointers(k: &Kernels, s: &Stream) -> Outcome {
    let (from, mut to) = (up(s, &[1.5f32]), up(s, &[9u32; 2]));
    unsafe { k.copy(s, threads(4), &from, tail(&mut to), 4) }?;
    assert_eq!(down(s, &to), [9, 1.5f32.to_bits()]);

    let (first, second) = (up(s, &[1f32, 2.]), up(s, &[3f32, 4.]));
    let rows = up(s, &[address(s, &second), address(s, &first)]);
    let (table, mut out) = (up(s, &[[0f32, 10.], [0., 20.]]), up(s, &[0.; 2]));
    unsafe { k.gather(s, threads(2), &rows, &table, &mut out, 2) }?;
    assert_eq!(down(s, &out), [14., 22.]);
    unsafe { k.gather(s, threads(2), &rows, DevicePtr::null(), &mut out, 2) }?;
    assert_eq!(down(s, &out), [4., 2.]);
    Ok(())
}

unsafe fn structs(k: &Kernels, s: &Stream) -> Outcome {
    let push = Particle {
        mass: 3.,
        velocity: float3 { x: 1., y: 2., z: 8. },
        range: Range { low: -5, high: 6 },
        weights: [1.; WEIGHTS as usize],
        mode: Mode::Multiply,
        ..Particle::default()
    };
    let before = [0, 1].map(|alive| Particle { alive, mass: 2., ..Particle::default() });
    let (mut all, mut after) = (up(s, &before), before);
    unsafe { k.physics_step(s, threads(32), push, &mut all, 2) }?;
    let moved = &mut after[1];
    (moved.mass, moved.velocity.z, moved.range.high, moved.weights[2]) = (6., 8. * DAMPING, -5, 1.);
    assert_eq!(down(s, &all), after);
    assert_eq!(largest_block(&k.physics_step), 256);

    let data = up(s, &[1f32, 2.5]);
    let last = up(s, &[Node { value: 40, ..Node::default() }]);
    let list = up(s, &[Node { value: 2, next: address(s, &last), ..Node::default() }]);
    let mut tagged = Tagged { is_real: 1, ..Tagged::default() };
    tagged.anon.set_real(0.75);
    let pairs = up(s, &[Pair_short::default(), Pair_short { first: 1, second: -2 }]);
    let (span, packed) =
        (Span { data: address(s, &data), length: 2 }, Packed { tag: 1, count: 70000 });
    let mut out = up(s, &[0.; 5]);
    unsafe { k.records(s, threads(1), span, &list, tagged, packed, &pairs, &mut out) }?;
    assert_eq!(down(s, &out), [2.5, 42., 0.75, 70001., -2.]);

    let (map, mut out) = (CUtensorMap { opaque: std::array::from_fn(|at| 1 << at) }, up(s, &[0]));
    unsafe { k.tensor_map(s, threads(1), 0, map, &mut out) }?;
    assert_eq!(down(s, &out), [1 + (1 << 15)]);
    Ok(())
}

unsafe fn names(k: &Kernels, s: &Stream) -> Outcome {
    let (one, two) = (threads(1), threads(2));
    let (mut whole, mut real, mut wide) = (up(s, &[0; 2]), up(s, &[1f32, 2.]), up(s, &[0.; 2]));
    let mut out = up(s, &[0]);
    unsafe {
        k.fill_int(s, two, &mut whole, 3)?;
        k.fill_double(s, two, &mut wide, 0.1)?;
        k.scale_i32(s, two, &mut whole, -2)?;
        k.scale_f32(s, two, &mut real, 0.5)?;
        k.sum_int_2(s, one, &whole, &mut out)?;
        assert_eq!(
            (down(s, &out), down(s, &real), down(s, &wide)),
            (vec![-12], vec![0.5, 1.], vec![0.1; 2])
        );

        k.subtract(s, one, &mut out, 5, 3)?;
        assert_eq!(down(s, &out), [2]);
        k.many(s, one, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, &mut out)?;
        assert_eq!(down(s, &out), [3215]);

        // Each image has just one of these.
        let is_ancient = k.ancient(s, one, &mut out).is_ok();
        assert_ne!(k.recent(s, one, &mut out).is_ok(), is_ancient);
        assert_eq!(down(s, &out)[0] < 800, is_ancient);
        k.nothing(s, one)?;
    }
    Ok(())
}

/// What only `--instantiate` made.
pub fn instantiated(k: &Kernels, s: &Stream) -> Outcome {
    let (x, mut total) = (up(s, &[1f32, 2., 4., 8.]), up(s, &[0f32]));
    // SAFETY: it reads three.
    unsafe { k.sum_f32(s, threads(1), &x, &mut total) }?;
    assert_eq!(down(s, &total), [7.]);
    Ok(())
}
