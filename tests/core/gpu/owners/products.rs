//! Compares `Blas` with the CPU on random shapes, and checks `Random`.

use ctk_core::half::{bf16, f16};
use ctk_core::{
    Activation, Blas, BlasElement, ErrorKind, Gemm, Matrix, NvtxRange, Random, Result, Stream,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::Gpu;

/// Where a matrix is in its buffer, which ends with its last element.
#[derive(Clone, Copy, Debug)]
struct Place {
    is_row_major: bool,
    offset: usize,
    gap: usize,
    /// Whether the batches lie side by side in each row or column, as attention heads do.
    is_interleaved: bool,
}

struct Operand {
    matrix: Matrix,
    offset: usize,
    /// The steps for a batch, a row and a column.
    steps: [usize; 3],
    values: Vec<f64>,
}

impl Operand {
    fn new(place: Place, [batches, rows, columns]: [usize; 3], seed: usize) -> Self {
        let (length, count) = if place.is_row_major { (columns, rows) } else { (rows, columns) };
        let stride = length * if place.is_interleaved { batches } else { 1 } + place.gap;
        let step = if place.is_interleaved { length } else { stride * count + place.gap };
        let (matrix, steps) = match place.is_row_major {
            true => (Matrix::row_major(rows, columns), [step, stride, 1]),
            false => (Matrix::column_major(rows, columns), [step, 1, stride]),
        };
        let len = if length * count == 0 {
            0
        } else {
            (batches - 1) * step + (count - 1) * stride + length
        };
        // Multiples of a quarter are exact in every type, and so are their sums in `f32`.
        let values =
            (0..place.offset + len).map(|at| ((at * 7 + at / 5 + seed) % 9) as f64 / 4.0 - 1.0);
        let steps = [if batches > 1 { step } else { 0 }, steps[1], steps[2]];
        Self {
            matrix: matrix.stride(stride).batches(batches, step),
            offset: place.offset,
            steps,
            values: values.collect(),
        }
    }

    fn index(&self, at: [usize; 3]) -> usize {
        self.offset + at.iter().zip(self.steps).map(|(at, step)| at * step).sum::<usize>()
    }
}

#[derive(Clone, Debug)]
struct Case {
    sizes: [usize; 3],
    batches: usize,
    shares_b: bool,
    places: [Place; 3],
    beta: f64,
    /// With an activation it is a call of `linear`, whose bias starts at the offset.
    fused: Option<(Activation, usize)>,
}

fn cases() -> impl Strategy<Value = Case> {
    let size = || prop_oneof![0..4usize, 1..70usize, (1..9usize).prop_map(|eighths| 8 * eighths)];
    let small = || prop_oneof![Just(0usize), 0..9usize];
    let place = || {
        (any::<bool>(), small(), small(), any::<bool>()).prop_map(
            |(is_row_major, offset, gap, is_interleaved)| Place {
                is_row_major,
                offset,
                gap,
                is_interleaved,
            },
        )
    };
    let activation =
        prop::sample::select(vec![Activation::Identity, Activation::Relu, Activation::Gelu]);
    let (batches, beta) =
        (prop_oneof![Just(1usize), 1..4usize], prop::sample::select(vec![0.0, 1.0, -0.5]));
    (
        [size(), size(), size()],
        batches,
        any::<bool>(),
        [place(), place(), place()],
        beta,
        prop::option::of((activation, small())),
    )
        .prop_map(|(mut sizes, batches, shares_b, mut places, beta, fused)| {
            if fused.is_some() {
                (places[2].is_row_major, sizes[2]) = (true, sizes[2].max(1));
            }
            Case { sizes, batches, shares_b, places, beta, fused }
        })
}

/// Returns `false` if cuBLASLt has no kernel for the case.
fn check<T: BlasElement + Into<f64>>(
    blas: &Blas,
    case: &Case,
    round: fn(f64) -> T,
    epsilon: f64,
) -> Result<bool> {
    let (Case { sizes: [m, n, k], batches, places, beta, .. }, stream) =
        (case.clone(), blas.stream());
    let a = Operand::new(places[0], [batches, m, k], 1);
    let b = Operand::new(places[1], [if case.shares_b { 1 } else { batches }, k, n], 2);
    let c = Operand::new(places[2], [batches, m, n], 3);
    let (activation, bias_offset) = case.fused.unwrap_or((Activation::Identity, 0));
    let bias = Vec::from_iter(
        (0..bias_offset + n).map(|at| case.fused.map_or(0.0, |_| at as f64 / 8.0 - 2.0)),
    );
    let mut expected = c.values.clone();
    for (batch, row, column) in (0..batches * m * n).map(|at| (at / (m * n), at / n % m, at % n)) {
        let terms = (0..k)
            .map(|at| a.values[a.index([batch, row, at])] * b.values[b.index([batch, at, column])]);
        let at = c.index([batch, row, column]);
        let x = 0.5 * terms.sum::<f64>() + beta * expected[at] + bias[bias_offset + column];
        expected[at] = match activation {
            Activation::Relu => x.max(0.0),
            Activation::Gelu => {
                0.5 * x * (1.0 + (0.797_884_560_802_865_4 * (x + 0.044715 * x.powi(3))).tanh())
            }
            _ => x,
        };
    }

    let upload = |values: &[f64]| stream.upload(&Vec::from_iter(values.iter().copied().map(round)));
    let (on_a, on_b, on_bias, mut on_c) =
        (upload(&a.values)?, upload(&b.values)?, upload(&bias)?, upload(&c.values)?);
    let gemm = Gemm::new(a.matrix, b.matrix).output(c.matrix).alpha(0.5).beta(beta);
    let (of_a, of_b) = (on_a.slice(a.offset..)?, on_b.slice(b.offset..)?);
    // One element less is refused.
    if let Some(short) = of_a.len().checked_sub(1) {
        let refusal = blas.gemm(gemm, of_a.slice(..short)?, of_b, on_c.slice_mut(c.offset..)?);
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    let of_c = on_c.slice_mut(c.offset..)?;
    match case.fused {
        None => blas.gemm(gemm, of_a, of_b, of_c)?,
        Some(_) => {
            match blas.linear(gemm, of_a, of_b, on_bias.slice(bias_offset..)?, activation, of_c) {
                Err(error) if error.kind() == ErrorKind::Unavailable => return Ok(false),
                outcome => outcome?,
            }
        }
    }
    // A GPU's `tanh` is an approximation.
    let epsilon = if activation == Activation::Gelu { epsilon.max(2e-3) } else { epsilon };
    for (at, (actual, expected)) in stream.download(&on_c)?.into_iter().zip(expected).enumerate() {
        let actual: f64 = actual.into();
        // cuBLASLt may round the product before it adds the bias.
        let scale = expected.abs().max(if case.fused.is_some() { 8.0 } else { 1.0 });
        assert!((actual - expected).abs() <= epsilon * scale, "[{at}] is {actual}, not {expected}");
    }
    Ok(true)
}

#[test]
#[ignore = "needs a GPU"]
fn products_of_random_shapes_equal_the_cpus() -> Result<()> {
    let gpu = Gpu::open()?;
    let blas = Blas::new(&gpu.device.stream()?)?;
    let config = Config {
        cases: 300,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let counts = std::cell::RefCell::new([[0; 4]; 2]);
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&cases(), |case| {
        let served = [
            check(&blas, &case, |x| x as f32, 1e-6)?,
            check(&blas, &case, |x| x, 1e-12)?,
            check(&blas, &case, f16::from_f64, 1e-3)?,
            check(&blas, &case, bf16::from_f64, 8e-3)?,
        ];
        for (ty, is_served) in served.into_iter().enumerate() {
            counts.borrow_mut()[usize::from(is_served)][ty] += 1;
        }
        Ok(())
    });
    outcome.unwrap();
    let [unserved, served] = counts.take();
    println!(
        "for f32, f64, f16 and bf16: {served:?} agree, and cuBLASLt has no kernel for {unserved:?}"
    );
    assert!(served.iter().all(|&count| count > 150));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn wrong_shapes_are_refused() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let (blas, x, mut y) = (Blas::new(&stream)?, stream.zeros::<f32>(64)?, stream.zeros(64)?);
    let square = Matrix::row_major(4, 4);
    for (gemm, reason) in [
        (Gemm::new(square, Matrix::row_major(3, 4)), "4 by 4 times 3 by 4"),
        (Gemm::new(square.stride(3), square), "stride is less"),
        (Gemm::new(square.stride(1 << 31), square), "at most 2147483647"),
        (Gemm::new(square.batches(2, usize::MAX), square), "needs 18446744073709551631 elements"),
        (Gemm::new(square.batches(2, 16), square.batches(3, 16)), "an input needs one"),
        (Gemm::new(square.batches(5, 0), square), "matrix C"),
        (Gemm::new(square, square).output(square.batches(2, 15)), "may overlap"),
    ] {
        let error = blas.gemm(gemm, &x, &x, &mut y).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
    let error =
        blas.linear(Gemm::new(square, square), &x, &x, x.slice(..3)?, Activation::Relu, &mut y);
    assert!(error.unwrap_err().to_string().contains("the bias has 3 elements"));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_outlives_its_blas_and_its_generator() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, _range) = (gpu.device.stream()?, NvtxRange::new("a\0graph"));
    let mut random = Random::new(&stream, 1)?;
    let (ones, bias) = (stream.upload(&[1.0f32; 4096])?, stream.upload(&[0.5f32])?);
    let (mut x, mut sums) = (stream.zeros::<f32>(4095)?, stream.zeros::<f32>(2)?);
    let (mut graph, ()) = stream.capture(|| {
        let (blas, gemm) = (
            Blas::new(&stream)?,
            Gemm::new(Matrix::row_major(1, 4095), Matrix::row_major(4095, 1)),
        );
        random.normal(&mut x, 3.0, 1.0)?;
        blas.gemm(gemm, &x, &ones, sums.slice_mut(..1)?)?;
        blas.linear(gemm, &x, &ones, &bias, Activation::Identity, sums.slice_mut(1..)?)
    })?;
    drop(random);
    let (mut seen, _other) = (Vec::new(), Random::new(&stream, 1)?);
    for _ in 0..3 {
        unsafe { graph.launch(&stream) }?;
        let (sums, sum) = (stream.download(&sums)?, stream.download(&x)?.iter().sum::<f32>());
        assert!((sums[0] - sum).abs() < 0.1 && (sums[1] - sum - 0.5).abs() < 0.1, "{sums:?} {sum}");
        assert!((sum / 4095.0 - 3.0).abs() < 0.1 && !seen.contains(&sum), "{sum} {seen:?}");
        seen.push(sum);
    }
    Ok(())
}

fn draw(stream: &Stream, seed: u64, range: std::ops::Range<usize>) -> Result<[Vec<f64>; 2]> {
    let (mut random, mut uniform, mut normal) = (
        Random::new(stream, seed)?,
        stream.zeros::<f32>(range.end + 1)?,
        stream.zeros(range.end + 1)?,
    );
    random.uniform(uniform.slice_mut(range.clone())?)?;
    random.normal(normal.slice_mut(range)?, 10.0, 2.0)?;
    Ok([stream.download(&uniform)?.into_iter().map(f64::from).collect(), stream.download(&normal)?])
}

#[test]
#[ignore = "needs a GPU"]
fn random_numbers_fill_exactly_their_view_and_follow_the_seed() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    for range in [0..0, 0..1, 1..3, 2..9, 1..100_000] {
        let drawn = draw(&stream, 7, range.clone())?;
        for numbers in &drawn {
            assert!(numbers.iter().enumerate().all(|(at, &x)| (x != 0.0) == range.contains(&at)));
        }
        assert!(drawn == draw(&gpu.device.stream()?, 7, range.clone())?);
        assert!(range.is_empty() || drawn != draw(&stream, 8, range)?);
    }
    let [uniform, normal] = draw(&stream, 7, 0..100_000)?;
    for (numbers, mean, deviation) in [(uniform, 0.5, 12f64.recip().sqrt()), (normal, 10.0, 2.0)] {
        let moment = |power| {
            numbers[..100_000].iter().map(|x| ((x - mean) / deviation).powi(power)).sum::<f64>()
                / 1e5
        };
        assert!(moment(1).abs() < 0.02 && (moment(2) - 1.0).abs() < 0.02);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_product_waits_only_for_its_own_buffers() -> Result<()> {
    let gpu = Gpu::open()?;
    let (busy, free) = (Blas::new(&gpu.device.stream()?)?, Blas::new(&gpu.device.stream()?)?);
    let (large, small) = (Matrix::row_major(4096, 4096), Matrix::row_major(8, 8));
    let (a, mut c) = (busy.stream().upload(&vec![1.0f32; 1 << 24])?, busy.stream().zeros(1 << 24)?);
    let mut d = free.stream().zeros(64)?;
    // Loading a kernel waits for the whole device.
    busy.gemm(Gemm::new(large, large), &a, &a, &mut c)?;
    free.gemm(Gemm::new(small, small), &a, &a, &mut d)?;
    gpu.device.synchronize()?;
    for _ in 0..100 {
        busy.gemm(Gemm::new(large, large).beta(1.0), &a, &a, &mut c)?;
    }
    free.gemm(Gemm::new(small, small), &a, &a, &mut d)?;
    assert_eq!(free.stream().download(&d)?, [8.0; 64]);
    drop(Blas::new(free.stream())?);
    assert!(!busy.stream().is_done()?);
    free.gemm(Gemm::new(small, small), &c, &a, &mut d)?;
    assert_eq!(free.stream().download(&d)?, [8.0 * 101.0 * 4096.0; 64]);
    Ok(())
}
