//! Random programs over three devices, some of whose calls fail. The fake driver judges them.

use ctk_core::{Buffer, Device, ErrorKind, Graph, Kernel, Pinned, Result, Stream};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::fake::{Fake, fake, launch};

/// Each list has four owners. A step replaces them, and so drops the old ones.
struct World<'a> {
    fake: &'a Fake,
    streams: Vec<Stream>,
    kernels: Vec<Kernel>,
    buffers: Vec<Buffer<u8>>,
    pinned: Vec<Pinned<u8>>,
    graphs: Vec<Graph>,
}

/// Most are of one device, so that most steps are allowed.
const HOMES: [[usize; 4]; 3] = [[0, 0, 0, 0], [2, 2, 2, 0], [0, 0, 0, 1]];

impl<'a> World<'a> {
    fn new(fake: &'a Fake, homes: [usize; 4]) -> Result<Self> {
        let gpus = || homes.iter().map(|&home| &fake.gpus[home]);
        let streams: Vec<_> = gpus().map(|gpu| gpu.stream()).collect::<Result<_>>()?;
        Ok(Self {
            fake,
            kernels: homes
                .iter()
                .map(|&it| fake.module(it)?.kernel("rw"))
                .collect::<Result<_>>()?,
            buffers: streams.iter().map(|stream| stream.zeros(4)).collect::<Result<_>>()?,
            pinned: gpus().map(|gpu| gpu.pinned(4)).collect::<Result<_>>()?,
            graphs: gpus().map(|gpu| gpu.capture(|_| Ok(()))).collect::<Result<_>>()?,
            streams,
        })
    }

    fn step(&mut self, [what, s, a, b]: [u8; 4]) -> Result<()> {
        let (s, a, b) = (s as usize % 4, a as usize % 4, (a as usize + 1 + b as usize % 3) % 4);
        let (stream, kernel, pinned) = (&self.streams[s], &self.kernels[s], &mut self.pinned[b]);
        let (gpu, [x, y]) =
            (stream.device().clone(), self.buffers.get_disjoint_mut([a, b]).unwrap());
        match what % 28 {
            0..=3 => launch(kernel, stream, (&*x, y))?,
            4 => (0..20).try_for_each(|_| launch(kernel, stream, (&*x, &mut *y)))?,
            5 => launch(kernel, stream, (x.ptr(stream)?, y.ptr_mut(stream)?))?,
            6 => launch(kernel, stream, (&*pinned, y))?,
            7 => stream.copy(&*x, y)?,
            8 => stream.copy(&*x, pinned)?,
            9 => stream.copy(&*pinned, x)?,
            10 => assert!(!stream.download(&*x)?.contains(&0xCD), "it was not initialised"),
            11 => self.fake.host_uses(pinned.as_slice()?, false),
            12 => self.fake.host_uses(pinned.as_mut_slice()?, true),
            13 => *y = stream.upload(&*x)?,
            14 => *pinned = gpu.pinned(4)?,
            15 => self.streams[s] = gpu.stream()?,
            16 => self.kernels[s] = self.fake.module(gpu.ordinal())?.kernel("rw")?,
            17 => {
                self.graphs[a] = gpu.capture(|stream| {
                    launch(kernel, stream, (&stream.upload(&*x)?, &mut *y))?;
                    stream.copy(&*y, pinned)
                })?;
            }
            18 | 19 => unsafe { self.graphs[a].launch(stream) }?,
            20 => stream.synchronize()?,
            21 => stream.with_pointers((&*x, y), |pointers| launch(kernel, stream, pointers))?,
            22 => self.streams[a].wait(&stream.record()?)?,
            23 => {
                let (left, right) = y.split_at_mut(2)?;
                stream.copy(&[1, 2], left).and(self.streams[a].fill(right, 3))?;
            }
            24 => {
                let (side, bystander) = (&self.streams[a], &self.streams[b]);
                let made = self.graphs[b].update(stream, || {
                    side.wait(&stream.record()?)?;
                    launch(kernel, side, (&stream.upload(&*x)?, &mut *y))?;
                    *x = bystander.upload(&*pinned)?;
                    stream.upload(&*y)
                })?;
                *y = made;
            }
            25 => self.streams[s] = gpu.default_stream(),
            26 => [|gpu: &Device| gpu.synchronize(), Device::trim_pool][a % 2](&gpu)?,
            _ => self.fake.fail_in(a as i32),
        }
        Ok(())
    }
}

#[test]
fn no_program_races_leaks_or_uses_what_is_freed() {
    let config = Config { cases: 600, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let (ran, failed) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let verdict = runner.run(&(0..3usize, vec(any::<[u8; 4]>(), 0..120)), |(homes, steps)| {
        let fake = fake();
        let mut world = World::new(&fake, HOMES[homes]).unwrap();
        for step in steps {
            match world.step(step).map_err(|error| error.kind()) {
                Ok(()) => ran.set(ran.get() + 1),
                Err(ErrorKind::OutOfMemory) => failed.set(failed.get() + 1),
                Err(kind) => assert_eq!(kind, ErrorKind::InvalidArgument),
            }
            assert!(fake.slices_are_free());
        }
        Ok(())
    });
    verdict.unwrap();
    assert!(ran.get() > 20_000 && failed.get() > 500, "{ran:?} steps ran, and {failed:?} failed");
}
