//! Checks the arrays that come back as `Vec`, for each way that a library tells their length.

use std::ffi::c_void;

use ctk_bindings::Error;
use ctk_bindings::v13_5::driver::{CUgraph, CUmodule, checked};
use ctk_bindings::v13_5::nvml::{self, nvmlDevice_t};

use super::{load, number};

/// `struct list` of library.c.
#[repr(C)]
#[derive(Default)]
struct List {
    length: isize,
    step: isize,
    still: isize,
    changes: isize,
    calls: isize,
    fail_at: isize,
}

impl List {
    fn of(length: isize) -> Self {
        load();
        Self { length, ..Self::default() }
    }

    fn handle(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    fn nodes(&mut self) -> Result<Vec<usize>, Error> {
        let nodes = unsafe { checked::cuGraphGetNodes(CUgraph(self.handle())) }?;
        Ok(nodes.iter().map(|node| node.0.addr()).collect())
    }

    fn pids(&mut self) -> Result<Vec<usize>, Error> {
        let pids =
            unsafe { nvml::checked::nvmlDeviceGetAccountingPids(nvmlDevice_t(self.handle())) }?;
        Ok(pids.iter().map(|&pid| pid as usize).collect())
    }

    fn gpus(&mut self) -> Result<Vec<usize>, Error> {
        let (device, level) = (nvmlDevice_t(self.handle()), nvml::nvmlGpuTopologyLevel_t(0));
        let gpus = unsafe { nvml::checked::nvmlDeviceGetTopologyNearestGpus(device, level) }?;
        Ok(gpus.iter().map(|gpu| gpu.0.addr()).collect())
    }

    fn pages(&mut self) -> Result<Vec<usize>, Error> {
        let (device, cause) = (nvmlDevice_t(self.handle()), nvml::nvmlPageRetirementCause_t(0));
        let pages = unsafe { nvml::checked::nvmlDeviceGetRetiredPages(device, cause) }?;
        Ok(pages.iter().map(|&page| page as usize).collect())
    }
}

type Read = fn(&mut List) -> Result<Vec<usize>, Error>;
const READS: [Read; 4] = [List::nodes, List::pids, List::gpus, List::pages];

fn counting_to(length: isize) -> Vec<usize> {
    (1..=length as usize).collect()
}

#[test]
fn a_graph_of_129_nodes_comes_back_whole_from_a_driver_that_clamps() {
    assert_eq!(List::of(129).nodes().unwrap(), counting_to(129));
}

#[test]
fn a_list_of_any_length_comes_back_whole() {
    for (which, read) in READS.iter().enumerate() {
        for length in [0, 1, 63, 64, 65, 128, 129, 10_000] {
            assert_eq!(read(&mut List::of(length)).unwrap(), counting_to(length), "{which}");
        }
    }
}

#[test]
fn a_list_that_changes_between_calls_comes_back_as_it_was_at_one_time() {
    for (which, read) in READS.iter().enumerate() {
        for (step, changes) in [(1, 1), (500, 1), (1, 2), (500, 2), (-7, 1), (-100, 1)] {
            let mut list = List { step, changes, ..List::of(100) };
            let found = read(&mut list).unwrap();
            let at_last_call = 100 + step * changes.min(list.calls - 1);
            assert_eq!(found, counting_to(at_last_call), "{which}: {changes} times {step}");
        }
    }
}

#[test]
fn a_list_that_shrinks_after_it_was_filled_is_filled_again() {
    // The first call sees 3, the second 3, and the third 2.
    let mut list = List { step: -1, changes: 2, still: 1, ..List::of(3) };
    assert_eq!((list.pids().unwrap(), list.calls), (vec![1, 2], 5));
}

#[test]
fn a_list_that_never_stops_growing_is_overtaken() {
    let found = List { step: 3, changes: isize::MAX, ..List::of(10) }.nodes().unwrap();
    assert!(found.len() > 10 && found == counting_to(found.len() as isize));
}

#[test]
fn an_empty_list_takes_one_call() {
    let mut list = List::of(0);
    assert_eq!((list.nodes().unwrap(), list.calls), (vec![], 1));
}

#[test]
fn a_failure_in_any_call_is_the_result() {
    for fail_at in 1..=3 {
        let error = List { fail_at, ..List::of(5) }.nodes().unwrap_err();
        assert_eq!((error.function(), error.code()), (Some("cuGraphGetNodes"), Some(400)));
    }
}

#[test]
fn a_library_that_is_never_content_gives_its_error() {
    let error = List::of(isize::MAX).pages().unwrap_err();
    assert_eq!(error.name(), Some("NVML_ERROR_INSUFFICIENT_SIZE"));
}

#[test]
fn arrays_that_share_a_count_have_one_length() {
    let mut graph = List { step: 1, changes: 1, ..List::of(2) };
    let (from, to, data) = unsafe { checked::cuGraphGetEdges(CUgraph(graph.handle())) }.unwrap();
    let edges = from.iter().zip(&to).map(|(from, to)| (from.0.addr(), to.0.addr()));
    assert_eq!(edges.collect::<Vec<_>>(), [(1, 2), (2, 3), (3, 4)]);
    assert_eq!([from.len(), to.len(), data.len()], [3; 3]);
}

#[test]
fn a_plain_output_comes_back_beside_a_list() {
    load();
    let kind = nvml::nvmlSamplingType_t(0);
    let (ty, samples) =
        unsafe { nvml::checked::nvmlDeviceGetSamples(Default::default(), kind, 0) }.unwrap();
    assert_eq!((ty.0, samples.len(), samples[0].timeStamp), (1, 1, 77));
}

#[test]
fn another_function_may_tell_the_length() {
    load();
    let functions = |count| unsafe { checked::cuModuleEnumerateFunctions(CUmodule(number(count))) };
    assert_eq!(functions(3).unwrap().iter().map(|f| f.0.addr()).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(functions(0).unwrap(), []);
    assert_eq!(functions(-1).unwrap_err().function(), Some("cuModuleGetFunctionCount"));
}

#[test]
fn a_huge_count_is_an_error() {
    use ctk_bindings::v12_9::nvrtc::{checked::nvrtcGetCUBIN, nvrtcProgram};
    let errors = [
        List::of(isize::MAX).nodes().unwrap_err(),
        List::of(u32::MAX as isize).pids().unwrap_err(),
        unsafe { checked::cuModuleEnumerateFunctions(CUmodule(number(1 << 30))) }.unwrap_err(),
        unsafe { nvrtcGetCUBIN(nvrtcProgram(number(-1))) }.unwrap_err(),
        unsafe { nvrtcGetCUBIN(nvrtcProgram(number(1 << 62))) }.unwrap_err(),
    ];
    for error in errors {
        assert!(error.to_string().ends_with("too large to allocate"), "{error}");
    }
}
