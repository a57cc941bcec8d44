/* Stands in for the NVML of the driver DRIVER, which supports the release CUDA. With HEADER it has
   the types of that nvml.h, and otherwise entries of WORDS times four bytes under the newest symbols. */
#include <stdio.h>
#include <string.h>

#ifdef HEADER
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include HEADER
#else
typedef int nvmlReturn_t;
typedef void *nvmlDevice_t;
typedef struct { unsigned pid, memory[3], gpuInstanceId, rest; } nvmlProcessInfo_v2_t;
typedef struct { unsigned pid, memory[3], gpuInstanceId, rest[WORDS - 5]; } nvmlProcessInfo_t;
typedef struct { unsigned fieldId, between[7]; struct { unsigned uiVal, rest; } value; } nvmlFieldValue_t;
#endif

static int is_initialised;
nvmlReturn_t nvmlInit_v2(void) { is_initialised = 1; return 0; }
nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *version) { *version = CUDA; return 0; }

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned size) {
    if (!is_initialised) return 1;
    snprintf(text, size, "%s", DRIVER);
    return 0;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
    while (count--) values[count].value.uiVal = values[count].fieldId;
    return 0;
}

/* Fails with the number that the last entry has, to show it. */
nvmlReturn_t nvmlDeviceClearFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
    return values[count - 1].fieldId;
}

/* Three processes, whose instance id is the version of the symbol that listed them. */
#define LIST(name, type, version)                                             \
    nvmlReturn_t name(nvmlDevice_t device, unsigned *count, type *infos) {    \
        unsigned room = *count;                                               \
        *count = 3;                                                           \
        if (room < 3) return 7;                                               \
        memset(infos, 0xff, 3 * sizeof *infos);                               \
        for (int i = 0; i < 3; i++) infos[i].pid = i + 1, infos[i].gpuInstanceId = version; \
        return 0;                                                             \
    }
#define LISTS(type, version)                                            \
    LIST(nvmlDeviceGetComputeRunningProcesses_v##version, type, version)  \
    LIST(nvmlDeviceGetGraphicsRunningProcesses_v##version, type, version) \
    LIST(nvmlDeviceGetMPSComputeRunningProcesses_v##version, type, version)

LISTS(nvmlProcessInfo_t, 3)
#ifndef ONLY_NEWEST
LISTS(nvmlProcessInfo_v2_t, 2)
#endif
