//! Checks the first releases that the history gives, against facts read in the headers.

use ctk_codegen::model::{History, Item, MinorRelease};
use ctk_testkit::stages::{COMMITTED, HISTORY, PROJECT};

fn history() -> History<'static> {
    History::new(HISTORY.iter().chain(&*COMMITTED))
}

#[test]
fn each_default_library_is_known_from_its_first_wheel() {
    let history = history();
    for library in &PROJECT.manifest.default_libraries {
        let first = match &**library {
            "nvfatbin" => "12.4.1",
            "cufile" => "12.6.3",
            _ => "12.0.1",
        };
        assert_eq!(history.of(library).next().unwrap().1.release.to_string(), first);
    }
    for library in &PROJECT.manifest.extra_libraries {
        let is_listed = PROJECT.manifest.history_libraries.contains(library);
        assert!(HISTORY.iter().all(|it| it.api(library).is_some() == is_listed), "{library}");
    }
}

#[test]
fn a_name_and_each_of_its_symbols_have_their_own_first_release() {
    let history = history();
    let shown = |release: Option<MinorRelease>| release.unwrap().to_string();
    for (name, since, symbol, symbol_since) in [
        ("cuMemAllocAsync", "11.2", "cuMemAllocAsync_ptsz", "11.2"),
        ("cuMemAlloc", "2.0", "cuMemAlloc_v2", "3.2"),
        ("cuMemcpyHtoD", "2.0", "cuMemcpyHtoD_v2_ptds", "7.0"),
        ("cuCtxCreate_v3", "11.4", "cuCtxCreate_v4", "12.5"),
        ("cuGraphInstantiate", "10.0", "cuGraphInstantiateWithFlags", "11.4"),
        ("cuEventElapsedTime", "2.0", "cuEventElapsedTime_v2", "12.8"),
        ("cuFuncGetParamInfo", "12.4", "cuFuncGetParamInfo", "12.4"),
    ] {
        assert_eq!(shown(history.since("driver", name)), since, "{name}");
        assert_eq!(shown(history.symbol_since("driver", symbol)), symbol_since, "{symbol}");
    }
    assert_eq!(shown(history.since("nvjitlink", "nvJitLinkVersion")), "12.3");
}

/// The dates rest on `f_v2` being the second revision of `f`. From 12.1 on the snapshots can tell.
#[test]
fn the_headers_dates_agree_with_the_snapshots_that_saw_a_symbol_come() {
    let history = history();
    let (mut agreeing, mut others) = (0, std::collections::BTreeSet::new());
    for (_, api) in history.of("driver") {
        for item in api.items.values().flat_map(|it| it.values()) {
            let Item::Function(function) = item else { continue };
            let seen = history.symbol_since("driver", &function.symbol).unwrap();
            match function.dates {
                _ if seen <= (MinorRelease { major: 12, minor: 0 }) => {}
                Some(dates) if dates.symbol == seen => agreeing += 1,
                Some(dates) => {
                    others.extend([format!("{} {} {seen}", function.symbol, dates.symbol)])
                }
                None => {}
            }
        }
    }
    assert!(agreeing > 500, "{agreeing}");
    // A driver had these before any toolkit declared them.
    assert_eq!(
        Vec::from_iter(others),
        [
            "cuGreenCtxGetId 12.9 13.0",
            "cuLaunchHostFunc_v2 13.1 13.2",
            "cuMemBatchDecompressAsync 12.6 12.8",
            "cuStreamBeginCaptureToCig 13.1 13.2",
            "cuStreamEndCaptureToCig 13.1 13.2"
        ]
    );
}
