//! Calls that should not wait for a kernel that keeps stream 0 busy for 2 ms.

use crate::owners::Owners;
use crate::{Contenders, MS, Outcome, table, time};

pub fn compare(Contenders { by_hand, core, cudarc }: &Contenders) -> Outcome {
    macro_rules! row {
        ($title:literal, $rounds:literal, $round:ident) => {
            table(
                $title,
                $rounds,
                &[
                    ("by hand", &|| $round(by_hand)),
                    ("ctk-core", &|| $round(core)),
                    ("cudarc", &|| $round(cudarc)),
                ],
            )
        };
    }
    row!("Reading a synchronised buffer on another stream, and waiting for that", 501, read_idle);
    row!("Uploading 64 bytes to a new buffer, and dropping it", 201, small_uploads);
    row!("The same, with a size that is new each time", 201, varied_uploads);
    row!("Dropping idle pinned memory", 11, drop_pinned);
    row!("Dropping an idle module", 11, drop_module);
    Ok(())
}

fn while_busy(api: &impl Owners, work: impl FnOnce() -> Outcome) -> Outcome<f64> {
    let unrelated = api.zeros(0, 1)?;
    api.spin(0, &unrelated, 2 * MS)?;
    let time = time(work)?;
    api.synchronize_all().and(Ok(time))
}

fn read_idle(api: &impl Owners) -> Outcome<f64> {
    let weights = api.zeros(0, 4096)?;
    api.synchronize(0)?;
    while_busy(api, || api.spin(1, &weights, 0).and(api.synchronize(1)))
}

fn small_uploads(api: &impl Owners) -> Outcome<f64> {
    Ok(while_busy(api, || (0..100).try_for_each(|_| api.upload(0, &[1; 64]).map(drop)))? / 100.0)
}

fn varied_uploads(api: &impl Owners) -> Outcome<f64> {
    let upload = |bytes| api.upload(0, &[1; 100][..bytes]).map(drop);
    Ok(while_busy(api, || (1..=100).try_for_each(upload))? / 100.0)
}

fn drop_pinned(api: &impl Owners) -> Outcome<f64> {
    let pinned = api.pinned(4096);
    while_busy(api, || pinned.map(drop))
}

fn drop_module(api: &impl Owners) -> Outcome<f64> {
    let module = api.module();
    while_busy(api, || module.map(drop))
}
