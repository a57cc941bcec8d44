//! Calls a function that a release added, through a module that may be newer than the driver.

use ctk_bindings::ErrorKind;

use crate::common::{KERNELS, Outcome, require};

/// The arguments are those of the raw and of the checked function; all get their default value.
macro_rules! newer {
    ($module:ident, $function:ident($($raw:ident),*), checked($($checked:ident),*)) => {
        #[test]
        #[ignore = "needs a GPU"]
        #[allow(unused_unsafe)]
        fn $module() -> Outcome {
            use ctk_bindings::$module::driver::{self, CUresult, checked, symbols};

            let gpu = crate::$module::cases::gpu::Gpu::first()?;
            let (ours, theirs) = (driver::CUDA_VERSION, checked::cuDriverGetVersion()?);
            require(ours > theirs, "a driver older than the module");

            $(let $raw = Default::default();)*
            assert_eq!(unsafe { driver::$function($($raw),*) }, CUresult::SYMBOL_NOT_FOUND);
            assert!(!symbols::$function.is_available());

            $(let $checked = Default::default();)*
            let error = unsafe { checked::$function($($checked),*) }.expect_err("it is missing");
            assert_eq!(error.kind(), ErrorKind::SymbolNotFound);
            let file = driver::LIBRARY.load()?.display().to_string();
            let release = format!("{}.{}", ours / 1000, ours % 1000 / 10);
            for part in [stringify!($function), &file, &release] {
                assert!(error.to_string().contains(part), "{part} is not in: {error}");
            }

            gpu.check_saxpy(&gpu.compile(KERNELS)?)
        }
    };
}

newer!(v12_9, cuLogsCurrent(iterator, flags), checked(flags));
newer!(v13_0, cuGreenCtxGetId(context, id), checked(context));
newer!(v13_1, cuGraphGetId(graph, id), checked(graph));
newer!(v13_2, cuFuncGetParamCount(function, count), checked(function));
newer!(v13_3, cuLogicalEndpointDestroy(endpoint), checked(endpoint));
newer!(v13_4, cuDeviceGetCliqueCount(count, device), checked(device));
newer!(v13_5, cuFabricCpyBatchAsync(count, copies, flags, stream), checked(copies, flags, stream));
