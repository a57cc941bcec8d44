/* Stands in for any of NVIDIA's libraries. MAJOR and MINOR are the release that it claims; with
   MAJOR 0 it reports no release. */
#include <string.h>

#define TEXT(x) #x
#define QUOTE(x) TEXT(x)

#if MAJOR
const char banner[] = "Cuda compilation tools, release " QUOTE(MAJOR) "." QUOTE(MINOR) ", fake";

static int number(int *version) { *version = 1000 * MAJOR + 10 * MINOR; return 0; }
static int pair(int *major, int *minor) { *major = MAJOR; *minor = MINOR; return 0; }

int cuDriverGetVersion(int *version) { return number(version); }
int cudaRuntimeGetVersion(int *version) { return number(version); }
int nvmlSystemGetCudaDriverVersion(int *version) { return number(version); }
int nvrtcVersion(int *major, int *minor) { return pair(major, minor); }
int nvJitLinkVersion(int *major, int *minor) { return pair(major, minor); }
int nvFatbinVersion(int *major, int *minor) { return pair(major, minor); }
int cuFileGetVersion(int *version) { *version = (MAJOR == 12 ? 1050 : 1150) + 10 * MINOR; return 0; }
#endif

/* A library with a version of its own. */
#ifdef OWN_MAJOR
static const int own[] = {OWN_MAJOR, OWN_MINOR, 7};
size_t cutensorGetVersion(void) { return 10000 * own[0] + 100 * own[1] + own[2]; }
int ncclGetVersion(int *version) { *version = 10000 * own[0] + 100 * own[1] + own[2]; return 0; }
int cudnnGetProperty(int which, int *value) { *value = own[which]; return 0; }
void nvshmemx_vendor_get_version_info(int *a, int *b, int *c) { *a = own[0]; *b = own[1]; *c = own[2]; }
#endif

void fill(void *data) {}

int cuInit(unsigned flags) { return (int)flags; }

typedef struct { int err, cu_err; } FileStatus;

FileStatus cuFileGetStatsL1(void *stats) {
    memset(stats, 0xff, MINOR < 4 ? 512 : 624);
    return (FileStatus){0, 0};
}

#ifdef UNRESOLVED
int defined_nowhere(void);
int never_called(void) { return defined_nowhere(); }
#endif

#ifdef __linux__
/* The system runs `choose` on each lookup, so the device count is the number of lookups. */
static int lookups;
static int count(int *devices) { *devices = lookups; return 0; }
static int (*choose(void))(int *) { __atomic_add_fetch(&lookups, 1, __ATOMIC_SEQ_CST); return count; }
int cuDeviceGetCount(int *devices) __attribute__((ifunc("choose")));
#endif

#ifdef __linux__
#include <stdlib.h>
#include <unistd.h>

/* Like the real ones, these crash after the destructors, which the first call registers. */
static volatile int registered, destroyed;
static void destroy(void) { destroyed = 1; usleep(20000); }
static int fragile(int *version) {
    if (!registered++) atexit(destroy);
    if (destroyed) abort();
    *version = 2;
    return 0;
}
int nvvmVersion(int *major, int *minor) { return fragile(major); }
int nvvmIRVersion(int *major, int *b, int *c, int *d) { return fragile(major); }
int cudaDriverGetVersion(int *version) { return fragile(version); }
#endif
