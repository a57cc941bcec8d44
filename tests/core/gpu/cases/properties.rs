//! The runtime, the driver and NVML describe each device alike. NVML is only queried.

use std::collections::HashMap;
use std::ffi::CStr;

use super::cuda::nvml::checked as nvml;
use super::cuda::runtime::checked as rt;
use super::fields::{Field, shared_fields};
use super::major;
use super::prelude::*;

/// Fields that no attribute gives. The first three are compared on their own.
const OTHERS: [&str; 6] =
    ["name", "uuid", "totalGlobalMem", "luid", "luidDeviceNodeMask", "reserved"];

#[test]
#[ignore = "needs a GPU"]
fn the_runtime_agrees_with_the_driver_field_by_field() -> Outcome {
    let gpu = Gpu::first()?;
    assert_eq!(rt::cudaRuntimeGetVersion()? / 1000, gpu.major);
    if gpu.major != CUDA_VERSION / 1000 {
        // The other major's struct has another size, so the call must not be made.
        let refusal = rt::cudaGetDeviceProperties(0).expect_err("the runtime is not called");
        assert_eq!(refusal.function(), Some("cudaGetDeviceProperties"));
        let loaded = format!("a library of CUDA {} was loaded", gpu.major);
        assert!(refusal.to_string().contains(&loaded), "{refusal}");
        println!("refused: {refusal}");
        return Ok(());
    }
    let attributes: HashMap<_, _> = (0..CU_DEVICE_ATTRIBUTE_MAX.0)
        .map(|value| (format!("{:?}", CUdevice_attribute(value)), CUdevice_attribute(value)))
        .collect();

    for (ordinal, device) in (0..).zip(gpu.all()?) {
        let properties = rt::cudaGetDeviceProperties(ordinal)?;
        let name = unsafe { CStr::from_ptr(properties.name.as_ptr()) };
        assert_eq!(name.to_str()?, cu::cuDeviceGetName(device)?);
        assert_eq!(properties.uuid.bytes, cu::cuDeviceGetUuid(device)?.bytes);
        assert_eq!(properties.totalGlobalMem, cu::cuDeviceTotalMem(device)?);

        let mut fields = shared_fields(&properties);
        fields.extend(major::own_fields(&properties));
        let mut differences = Vec::new();
        for Field { name, values, attributes: names } in &fields {
            let mut driver = Vec::new();
            for name in *names {
                let attribute = attributes[&format!("CU_DEVICE_ATTRIBUTE_{name}")];
                driver.push(i64::from(cu::cuDeviceGetAttribute(attribute, device)?));
            }
            if driver != *values {
                differences.push(format!("{name} is {values:?}, but the driver says {driver:?}"));
            }
        }
        assert!(differences.is_empty(), "{differences:#?}");

        for line in format!("{properties:#?}").lines().filter(|line| !line.starts_with("     ")) {
            let Some((name, _)) = line.trim().split_once(':') else { continue };
            let compared = fields.iter().any(|field| field.name == name);
            assert!(compared || OTHERS.contains(&name), "nothing checks the field {name}");
        }
        println!("{} fields agree", fields.len() + 3);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn nvml_agrees_on_name_and_uuid() -> Outcome {
    let gpu = Gpu::first()?;
    nvml::nvmlInit()?;
    assert_eq!(nvml::nvmlSystemGetCudaDriverVersion()?, cu::cuDriverGetVersion()?);
    assert_eq!(super::cuda::nvml::LIBRARY.release(), driver::LIBRARY.release());
    for device in gpu.all()? {
        let handle =
            nvml::nvmlDeviceGetHandleByPciBusId(&c_string(cu::cuDeviceGetPCIBusId(device)?))?;
        let uuid = cu::cuDeviceGetUuid(device)?.bytes.map(|byte| format!("{byte:02x}")).concat();
        unsafe {
            assert_eq!(nvml::nvmlDeviceGetName(handle)?, cu::cuDeviceGetName(device)?);
            assert_eq!(nvml::nvmlDeviceGetUUID(handle)?.replace('-', ""), format!("GPU{uuid}"));
            // NVML refuses this struct unless its version, which holds its size, is right.
            let memory = nvml::nvmlDeviceGetMemoryInfo_v2(handle)?;
            assert_eq!(memory.total, nvml::nvmlDeviceGetMemoryInfo(handle)?.total);
        }
    }
    Ok(unsafe { nvml::nvmlShutdown() }?)
}
