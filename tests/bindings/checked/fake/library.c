// Stands in for six libraries, each function in the most awkward way that a real one behaves.
// There is no global state: a handle points to the test's own `struct list`, or is a number.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID = 1, TOO_SMALL = 7, NOT_READY = 600 };

// Its elements are 1, 2, 3 and so on. It grows by `step` after each of the first `changes`
// calls, except for the first `still`.
struct list { intptr_t length, step, still, changes, calls, fail_at; };

static size_t visit(struct list *list) {
    size_t length = list->length;
    if (++list->calls > list->still && list->calls <= list->changes) list->length += list->step;
    return length;
}

// Driver.

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    if (*value != 0) return 999;
    *value = device == 0 ? -2 : 0x5a5a5a5a;
    return device == 0 ? 0 : 101;
}

int cuMemGetInfo_v2(size_t *available, size_t *total) { *available = 1; *total = 2; return 0; }

int cuDeviceGetName(char *name, int size, int device) {
    if (device == 0) strcpy(name, "Fake");
    if (device == 1) memset(name, 'x', size);
    if (device == 2) strcpy(name, "a\xff" "b");
    return 0;
}

int cuDeviceGetLuid(char *luid, unsigned *mask, int device) {
    memcpy(luid, "\1\2\3\4\5\6\7\10", 8);
    *mask = 9;
    return 0;
}

int cuFuncGetName(const char **name, intptr_t function) {
    *name = function == 0 ? "saxpy" : function == 1 ? NULL : (const char *)8;
    return function == 2 ? INVALID : 0;
}

int cuModuleGetFunction(size_t *function, void *module, const char *name) {
    *function = strlen(name);
    return 0;
}

int cuGetProcAddress_v2(const char *name, uint64_t *found, int version, uint64_t flags, int *status) {
    *found = flags;
    return 0;
}

// Like the real ones, these two read text up to its NUL. Their handle receives what they saw.
struct seen { const char *data; size_t size, text; };

int cuLinkAddData_v2(struct seen *seen, int type, const char *data, size_t size) {
    *seen = (struct seen){data, size, data ? strlen(data) : 0};
    return 0;
}

int nvJitLinkAddData(struct seen *seen, int type, const char *data, size_t size) {
    return cuLinkAddData_v2(seen, type, data, size);
}

int cuStreamQuery(intptr_t stream) { return stream; }
int cuStreamQuery_ptsz(intptr_t stream) { return stream ? 0 : NOT_READY; }
int cuEventCreate(uintptr_t *event, unsigned flags) { *event = flags; return 0; }

int cuGraphInstantiateWithFlags(uint64_t *exec, void *graph, uint64_t flags) {
    *exec = flags;
    return 0;
}

int cuCtxCreate_v4(uintptr_t *context, void *params, unsigned flags, int device) {
    *context = (uintptr_t)params;
    return 0;
}

int cuGraphExecUpdate_v2(void *exec, void *graph, int *info) { *info = 2; return 910; }
int cuParamSetv(void *function, int offset, void *data, unsigned size) { return 0; }

// Adds up all that it is given.
int cuGraphAddDependencies_v2(size_t *sum, size_t *from, size_t *to, char *data, size_t count) {
    if (count == 0 && (from || to || data)) return INVALID;
    *sum = data ? 1000 : 0;
    for (size_t i = 0; i < count; i++) *sum += from[i] + to[i] + (data ? data[8 * i + 7] : 0);
    return 0;
}

// Clamps the count to the capacity, and refuses an array without room.
int cuGraphGetNodes(struct list *graph, size_t *nodes, size_t *count) {
    size_t length = visit(graph);
    if (graph->calls == graph->fail_at) { *count = -1; return 400; }
    if (nodes && *count == 0) return INVALID;
    if (!nodes || length < *count) *count = length;
    for (size_t i = 0; nodes && i < *count; i++) nodes[i] = i + 1;
    return 0;
}

int cuGraphGetEdges_v2(struct list *graph, size_t *from, size_t *to, char *data, size_t *count) {
    if (!from != !to || !from != !data) return INVALID;
    int status = cuGraphGetNodes(graph, from, count);
    for (size_t i = 0; from && i < *count; i++) {
        to[i] = i + 2;
        memset(data + 8 * i, 1, 8);
    }
    return status;
}

int cuModuleGetFunctionCount(unsigned *count, intptr_t module) {
    *count = module;
    return module < 0 ? 400 : 0;
}

int cuModuleEnumerateFunctions(size_t *functions, unsigned count, intptr_t module) {
    for (unsigned i = 0; i < count; i++) functions[i] = i + 1;
    return count == 0 ? INVALID : 0;
}

// NVML.

// Tells the length with an error.
int nvmlDeviceGetAccountingPids(struct list *device, unsigned *count, unsigned *pids) {
    unsigned length = visit(device), room = *count;
    *count = length;
    if (room < length) return TOO_SMALL;
    for (unsigned i = 0; i < length; i++) pids[i] = i + 1;
    return 0;
}

// Writes the count only when it is zero.
int nvmlDeviceGetTopologyNearestGpus(struct list *device, int level, unsigned *count, size_t *gpus) {
    unsigned length = visit(device);
    if (*count == 0) *count = length;
    else for (unsigned i = 0; i < length && i < *count; i++) gpus[i] = i + 1;
    return 0;
}

// Takes no null array, and never tells the length that it needs.
int nvmlDeviceGetRetiredPages(struct list *device, int cause, unsigned *count, uint64_t *pages) {
    size_t length = visit(device);
    if (!pages) return 2;
    if (*count < length) return TOO_SMALL;
    for (*count = 0; *count < length; ++*count) pages[*count] = *count + 1;
    return 0;
}

// Answers the question with its maximum, and sets the type only when it fills.
int nvmlDeviceGetSamples(void *device, int kind, uint64_t since, int *type, unsigned *count,
                         uint64_t (*samples)[2]) {
    *count = samples ? 1 : 120;
    if (samples) { *type = 1; samples[0][0] = 77; }
    return 0;
}

int nvmlDeviceGetMemoryInfo_v2(void *device, unsigned *memory) {
    return *memory == (2 << 24 | 40) ? 0 : 25;
}

int nvmlDevicePerfMetricsGetSamples_v1(void *device, unsigned *samples) {
    memset(samples, 0, 115344);
    *samples = 13;
    return 0;
}

// cuFile.

intptr_t cuFileRead(void *file, void *buffer, size_t size, long result, long error) {
    errno = error;
    return result;
}

struct both { int file, driver; };

struct both cuFileGetParameterBool(int parameter, unsigned char *value) {
    *value = parameter ? 0xAA : 1;
    return (struct both){parameter ? 5011 : 0, 2};
}

// NVRTC and nvJitLink.

// Each option must be its own position, in digits.
int nvrtcCompileProgram(intptr_t expected, int count, const char **options) {
    for (int i = 0; i < count; i++) {
        char digits[16];
        snprintf(digits, sizeof digits, "%d", i);
        if (strcmp(digits, options[i])) return 5;
    }
    return count == expected ? 0 : 3;
}

int nvrtcGetCUBINSize(size_t program, size_t *size) { *size = program ? program : 4; return 0; }
int nvrtcGetCUBIN(void *program, char *cubin) { memcpy(cubin, "a\0b\0", 4); return 0; }
int nvrtcGetPTXSize(void *program, size_t *size) { *size = 4; return 0; }
int nvrtcGetPTX(void *program, char *ptx) { strcpy(ptx, "ptx"); return 0; }
const char *nvrtcGetErrorString(int status) { return status ? "bad" : NULL; }
int nvJitLinkGetErrorLogSize(void *linker, size_t *size) { *size = 0; return 0; }
int nvJitLinkGetErrorLog(void *linker, char *log) { *log = 0; return 0; }

// nvFatbin. It refuses every option, and makes a handle all the same unless there are two.

int nvFatbinCreate(void **handle, const char **options, size_t count) {
    if (count < 2) *handle = malloc(1);
    return count ? 8 : 0;
}

int nvFatbinDestroy(void **handle) {
    if (!*handle) abort();
    free(*handle);
    *handle = NULL;
    return 0;
}
