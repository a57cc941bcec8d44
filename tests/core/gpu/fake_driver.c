// A driver whose devices are host memory, for the cases that need several. It refuses a handle or
// an address that is used on the wrong device, and appends what it does to the file FAKE_LOG.
// The test defines DEVICES, PEER_ACCESS and LOSE_PEER_COPY.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, INVALID_VALUE = 1, INVALID_DEVICE = 101, INVALID_CONTEXT = 201, NO_PEER_ACCESS = 217 };

// A context, a module and a function are each the address of their device's entry.
static char devices[DEVICES];
static __thread char *current;

typedef struct {
    char *owner;
    size_t size;
    char bytes[];
} Block;

static Block *block(const void *address) { return (Block *)address - 1; }

static int holds(const char *owner, const void *address, size_t size) {
    return block(address)->owner == owner && size <= block(address)->size;
}

static int note(const char *what, const char *from, const char *to) {
    FILE *log = fopen(getenv("FAKE_LOG"), "a");
    fprintf(log, to ? "%s %td to %td\n" : "%s %td\n", what, from - devices, to ? to - devices : 0);
    return fclose(log);
}

int cuInit(unsigned flags) { return flags ? INVALID_VALUE : OK; }
int cuDeviceGetCount(int *count) { return *count = DEVICES, OK; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, ordinal < DEVICES ? OK : INVALID_DEVICE; }
int cuDeviceCanAccessPeer(int *can, int device, int peer) { return *can = PEER_ACCESS && device != peer, OK; }
int cuDevicePrimaryCtxRetain(char **context, int device) { return *context = devices + device, OK; }
int cuCtxSetCurrent(char *context) { return current = context, OK; }
int cuCtxSynchronize(void) { return current ? OK : INVALID_CONTEXT; }
int cuCtxDisablePeerAccess(char *peer) { return note("disable access", current, peer); }
int cuModuleGetFunction(char **function, char *module, const char *name) {
    return *function = module, strcmp(name, "saxpy") ? INVALID_VALUE : OK;
}
int cuModuleLoadData(char **module, const char *ptx) {
    return *module = current, strstr(ptx, ".entry saxpy") ? OK : INVALID_VALUE;
}

int cuCtxEnablePeerAccess(char *peer, unsigned flags) {
    return PEER_ACCESS && peer != current && !flags ? note("enable access", current, peer) : NO_PEER_ACCESS;
}

int cuMemAlloc_v2(void **address, size_t size) {
    Block *made = calloc(1, sizeof(Block) + size);
    *made = (Block){current, size};
    return *address = made->bytes, OK;
}

int cuMemFree_v2(void *address) { return free(block(address)), OK; }

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
    return holds(current, to, size) ? (memcpy(to, from, size), OK) : INVALID_VALUE;
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) {
    return holds(current, from, size) ? (memcpy(to, from, size), OK) : INVALID_VALUE;
}

int cuMemcpyPeer(void *to, char *to_context, const void *from, char *from_context, size_t size) {
    if (!holds(to_context, to, size) || !holds(from_context, from, size)) return INVALID_VALUE;
    if (!LOSE_PEER_COPY) memcpy(to, from, size);
    return note("copy", from_context, to_context);
}

int cuLaunchKernel(char *function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments,
                   void **extra) {
    float a = *(float *)arguments[0], *x = *(float **)arguments[1], *y = *(float **)arguments[2];
    unsigned n = *(unsigned *)arguments[3];
    if (function != current) return INVALID_CONTEXT;
    if (grid_y * grid_z * block_y * block_z != 1 || shared || stream || extra) return INVALID_VALUE;
    if (!holds(current, x, n * sizeof *x) || !holds(current, y, n * sizeof *y)) return INVALID_VALUE;
    for (unsigned i = 0; i < n && i < blocks * threads; i++) y[i] = fmaf(a, x[i], y[i]);
    return note("launch", current, NULL);
}
