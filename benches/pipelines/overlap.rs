//! Copies on stream 0 that should overlap kernels on stream 1.

use ctk_bindings::v13_4::cublas::prelude::*;
use ctk_core::sys::driver::CUdeviceptr;
use ctk_core::sys::driver::checked::cuEventSynchronize;

use crate::by_hand::ByHand;
use crate::owners::Owners;
use crate::{Contenders, MB, MS, Outcome, table, time};

const CHUNKS: usize = 40;

pub fn compare(Contenders { by_hand, core, cudarc }: &Contenders) -> Outcome {
    let blas = unsafe { cublasCreate() }?;
    let (weights, product) = (by_hand.zeros(0, 32 * MB)?, by_hand.zeros(0, 32 * MB)?);
    by_hand.synchronize(0)?;
    let multiply = |chunk: CUdeviceptr| {
        let (a, b, c) = (chunk.as_ptr(), weights.0.0.as_ptr(), product.0.0.as_mut_ptr());
        let (plain, n) = (cublasOperation_t::CUBLAS_OP_N, 4096);
        unsafe { cublasSgemm(blas, plain, plain, n, n / 2, n, &1.0, a, n, b, n, &0.0, c, n) }
            .unwrap();
    };
    let bind = |stream| unsafe { cublasSetStream(blas, stream) };
    let without_end = core.lending_without_end();
    table(
        "A chunk of the copy-and-compute pipeline, with 64 MB and cuBLAS",
        5,
        &[
            ("by hand", &|| {
                bind(by_hand.raw(1)).map(|()| pipeline(by_hand, Some(by_hand), &multiply))?
            }),
            ("ctk-core, with_pointers", &|| {
                bind(core.raw(1)).map(|()| pipeline(core, None, &multiply))?
            }),
            ("ctk-core, ptr", &|| {
                bind(core.raw(1)).map(|()| pipeline(&without_end, None, &multiply))?
            }),
            ("cudarc", &|| bind(cudarc.raw(1)).map(|()| pipeline(cudarc, None, &multiply))?),
        ],
    );
    unsafe { cublasDestroy(blas) }?;

    table(
        "Uploading 16 layers of 64 MB, and computing on each for 1 ms",
        7,
        &[
            ("by hand", &|| layers(by_hand, Some(by_hand))),
            ("ctk-core", &|| layers(core, None)),
            ("cudarc", &|| layers(cudarc, None)),
        ],
    );
    Ok(())
}

/// `events` orders the work of a contender that does not.
fn pipeline(
    api: &impl Owners,
    events: Option<&ByHand>,
    compute: &dyn Fn(CUdeviceptr),
) -> Outcome<f64> {
    let slot = || Outcome::<_>::Ok((api.pinned(64 * MB)?, api.zeros(0, 64 * MB)?));
    let mut slots = [slot()?, slot()?];
    api.synchronize_all()?;
    let all = time(|| {
        for chunk in 0..CHUNKS {
            let (host, device) = &mut slots[chunk % 2];
            let (copied, computed) = (chunk % 2, 2 + chunk % 2);
            if let Some(events) = events {
                unsafe { cuEventSynchronize(events.event(copied)) }?;
                events.wait(0, computed)?;
            }
            api.write(host)?;
            api.copy(0, host, device)?;
            events.map_or(Ok(()), |events| events.record(0, copied).and(events.wait(1, copied)))?;
            api.lend(1, device, compute)?;
            events.map_or(Ok(()), |events| events.record(1, computed))?;
        }
        api.synchronize(1)
    })?;
    Ok(all / CHUNKS as f64)
}

fn layers(api: &impl Owners, events: Option<&ByHand>) -> Outcome<f64> {
    let host = api.pinned(64 * MB)?;
    let mut layers = (0..16).map(|_| api.zeros(0, 64 * MB)).collect::<Outcome<Vec<_>>>()?;
    api.synchronize_all()?;
    time(|| {
        for (index, layer) in layers.iter_mut().enumerate() {
            api.copy(0, &host, layer)?;
            events.map_or(Ok(()), |events| events.record(0, index))?;
        }
        for (index, layer) in layers.iter().enumerate() {
            events.map_or(Ok(()), |events| events.wait(1, index))?;
            api.spin(1, layer, MS)?;
        }
        api.synchronize(1)
    })
}
