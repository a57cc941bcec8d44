/* A driver that records its calls and judges them. It does each piece of work at once, and keeps a
 * vector clock for every stream and for the host, so it sees any two uses of memory that a real GPU
 * could have run in the other order. It is stricter than the real one: freeing waits for nothing.
 *
 * Devices 0 and 1 have stream-ordered allocation, and device 2 has none. A kernel's name lists its
 * parameters: r is a pointer that it reads, w one that it writes, and i four bytes. */

#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID = 1, NO_MEMORY = 2, NO_DEVICE = 100, BAD_IMAGE = 200, NOT_FOUND = 500, NOT_READY = 600, FAULT = 700 };
enum { SLOTS = 256, HOST = -1, MOST_USES = 40 };

typedef struct { unsigned at[SLOTS]; } Clock;
typedef struct Memory { char *base; size_t size; int device, live; Clock wrote, read; struct Memory *next; } Memory;
typedef struct Op { int count; char *address[MOST_USES], writes[MOST_USES], *to, *from; size_t bytes; struct Op *next; } Op;
typedef struct { int device, live, taken, capturing; Clock clock; Op *ops; } Stream;
typedef struct { int device, live; Clock clock; } Event;
typedef struct { int device, live; Op *ops; } Graph;
typedef struct { Memory *module; int shared_limit; char name[300]; } Function;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Stream streams[SLOTS];
static Memory *memories;
static Clock host, slices;
static int objects, fault, failing_in = -1;
static char *calls, *complaints;
static size_t calls_size, complaints_size;
static FILE *calls_file, *complaints_file;
static void (*logger)(void *, int, const char *, size_t);
/* A context is its device's number plus one. */
static __thread intptr_t contexts[8];
static __thread int depth;

static void say(FILE **file, char **text, size_t *size, const char *format, va_list values) {
    if (!*file) *file = open_memstream(text, size);
    vfprintf(*file, format, values);
}
#define SAYER(name, text) \
    static void name(const char *format, ...) { \
        va_list values; \
        va_start(values, format); \
        say(&text##_file, &text, &text##_size, format, values); \
        va_end(values); \
    } \
    char *fake_##text(void) { \
        if (!text##_file) return NULL; \
        fclose(text##_file), text##_file = NULL; \
        return text; \
    }
SAYER(record, calls)
SAYER(complain, complaints)

static void unlock(int *unused) { (void)unused, pthread_mutex_unlock(&mutex); }
#define LOCKED __attribute__((cleanup(unlock))) int locked = pthread_mutex_lock(&mutex)
#define CALL LOCKED; record("%s\n", __func__); if (fault) return FAULT
#define CALL_IN(device) CALL; if (contexts[depth] != (device) + 1) complain("%s in the wrong context\n", __func__)
#define CALL_ON(it) CALL_IN((it)->device); if (!(it)->live) complain("%s on a destroyed handle\n", __func__)
#define MAY_FAIL if (failing_in >= 0 && !failing_in--) return NO_MEMORY
#define HERE ((int)contexts[depth] - 1)
#define CALL_HERE CALL; if (HERE < 0) complain("%s without a context\n", __func__)

static void join(Clock *into, const Clock *other) {
    for (int i = 0; i < SLOTS; i++) if (other->at[i] > into->at[i]) into->at[i] = other->at[i];
}
static int follows(const Clock *later, const Clock *earlier) {
    for (int i = 0; i < SLOTS; i++) if (earlier->at[i] > later->at[i]) return 0;
    return 1;
}
static Memory *find(const char *address) {
    Memory *it = memories;
    while (it && (address < it->base || address >= it->base + it->size)) it = it->next;
    return it;
}
static void tick(Stream *stream) { join(&stream->clock, &host), stream->clock.at[stream - streams]++; }

/* A use by the stream's latest work, or with no stream by the host. */
static void use(Stream *stream, const char *address, int writes) {
    Memory *it = find(address);
    const Clock *now = stream ? &stream->clock : &host;
    if (it && !it->live) complain("a use after free\n");
    if (it && !follows(now, &it->wrote)) complain("a use races with a write\n");
    if (it && writes && !follows(now, &it->read)) complain("a write races with a read\n");
    Clock *marks = !it ? &slices : writes ? &it->wrote : &it->read;
    if (stream) marks->at[stream - streams] = now->at[stream - streams];
}

static int submit(Stream *stream, const Op *op) {
    if (stream->capturing) {
        Op **last = &stream->ops;
        while (*last) last = &(*last)->next;
        for (int i = 0; i < op->count; i++) if (!find(op->address[i])) complain("a slice is captured\n");
        *last = memcpy(malloc(sizeof *op), op, sizeof *op);
        return 0;
    }
    tick(stream);
    for (int i = 0; i < op->count; i++) use(stream, op->address[i], op->writes[i]);
    Memory *to = find(op->to), *from = find(op->from);
    if ((to && op->to + op->bytes > to->base + to->size) || (from && op->from + op->bytes > from->base + from->size))
        return complain("a copy is out of range\n"), 0;
    if (op->to) op->from ? memmove(op->to, op->from, op->bytes) : memset(op->to, 0, op->bytes);
    return 0;
}

static int allocate(char **out, size_t size, int device) {
    if (size > 1 << 30) return logger ? logger(NULL, 0, "the fake has 1 GB", 17) : (void)0, NO_MEMORY;
    if (!size) return INVALID;
    Memory *it = calloc(1, sizeof *it);
    /* 256 is all that a driver promises. */
    *it = (Memory){(char *)aligned_alloc(512, size / 512 * 512 + 1024) + 256, size, device, 1, .next = memories};
    *out = memset(it->base, 0xCD, size), memories = it, objects++;
    return 0;
}
static int release(Stream *stream, char *address) {
    if (stream) tick(stream);
    use(stream, address, 1);
    return find(address)->live = 0, objects--, 0;
}

/* What the tests call. */
void fake_host_uses(char *address, int writes) { LOCKED; use(NULL, address, writes); }
int fake_slices_are_free(void) { LOCKED; return follows(&host, &slices); }
int fake_follows(Stream *later, Stream *earlier) { LOCKED; return follows(&later->clock, &earlier->clock); }
int fake_objects(void) { return objects; }
int fake_fail_in(int count) { int left = failing_in; return failing_in = count, left; }
void fake_reset(void) {
    LOCKED;
    for (int i = 0; i < SLOTS; i++) join(&host, &streams[i].clock), streams[i].taken = streams[i].live;
    for (Memory *next; memories; memories = next) next = memories->next, free(memories->base - 256), free(memories);
    objects = fault = 0, failing_in = -1;
}

int cuInit(unsigned flags) { return DEVICES ? 0 : NO_DEVICE; }
int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }
int cuDeviceGetCount(int *count) { return *count = DEVICES, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    /* Pools, the two numbers of the capability, and shared memory. */
    *value = attribute == 115 ? device != 2 : attribute == 75 ? (int[])MAJORS[device] : attribute == 97 ? 200000 : 0;
    return 0;
}
int cuDeviceCanAccessPeer(int *can, int device, int peer) { return *can = device + peer == 1, 0; }
int cuDeviceGetMemPool(intptr_t *pool, int device) { return *pool = device + 1, 0; }
int cuMemPoolSetAccess(intptr_t pool, int *access, size_t count) { LOCKED; record("pool of %d for %d\n", (int)pool - 1, access[1]); return 0; }
int cuCtxEnablePeerAccess(intptr_t peer, unsigned flags) { LOCKED; record("context of %d for %d\n", (int)peer - 1, HERE); return 0; }
int cuDevicePrimaryCtxRetain(intptr_t *context, int device) { return *context = device + 1, 0; }
int cuCtxGetCurrent(intptr_t *context) { return *context = contexts[depth], 0; }
int cuCtxSetCurrent(intptr_t context) { return contexts[depth] = context, 0; }
int cuCtxPushCurrent_v2(intptr_t context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(intptr_t *context) { return *context = contexts[depth--], 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return 0; }
int cuCtxSynchronize(void) {
    CALL_HERE;
    for (int i = 0; i < SLOTS; i++) if (streams[i].device == HERE) join(&host, &streams[i].clock);
    return 0;
}

static int new_stream(Stream **out) {
    for (*out = streams; (*out)->taken; ++*out) if (*out == streams + SLOTS - 1) abort();
    **out = (Stream){HERE, 1, 1, 0, host, NULL}, objects++;
    return 0;
}
int cuStreamCreate(Stream **out, unsigned flags) { CALL_HERE; return new_stream(out); }
int cuStreamCreateWithPriority(Stream **out, unsigned flags, int priority) { CALL_HERE; MAY_FAIL; return new_stream(out); }
int cuStreamGetCtx(Stream *stream, intptr_t *context) { return *context = stream->device + 1, 0; }
int cuStreamDestroy_v2(Stream *stream) {
    CALL_ON(stream);
    if (stream->capturing) complain("a capture is never ended\n");
    return stream->live = 0, objects--, 0;
}
#define NOT_CAPTURING if (stream->capturing) complain("%s in a capture\n", __func__)
int cuStreamSynchronize(Stream *stream) { CALL_ON(stream); NOT_CAPTURING; return join(&host, &stream->clock), 0; }
int cuStreamQuery(Stream *stream) { CALL_ON(stream); NOT_CAPTURING; return follows(&host, &stream->clock) ? 0 : NOT_READY; }
int cuStreamWaitEvent(Stream *stream, Event *event, unsigned flags) {
    CALL_ON(stream); NOT_CAPTURING; MAY_FAIL;
    if (!event->live) complain("a wait for a destroyed event\n");
    return join(&stream->clock, &event->clock), 0;
}

int cuEventCreate(Event **out, unsigned flags) { CALL_HERE; MAY_FAIL; return *out = calloc(1, sizeof **out), (*out)->device = HERE, (*out)->live = 1, objects++, 0; }
int cuEventDestroy_v2(Event *event) { CALL_ON(event); return event->live = 0, objects--, 0; }
int cuEventRecord(Event *event, Stream *stream) { CALL_ON(stream); NOT_CAPTURING; MAY_FAIL; return event->clock = stream->clock, 0; }
int cuEventSynchronize(Event *event) { CALL_ON(event); return join(&host, &event->clock), 0; }
int cuEventQuery(Event *event) { CALL_ON(event); return follows(&host, &event->clock) ? 0 : NOT_READY; }
int cuEventElapsedTime(float *milliseconds, Event *start, Event *end) { CALL_ON(end); return *milliseconds = 1.5f, 0; }

int cuMemAlloc_v2(char **out, size_t size) { CALL_HERE; MAY_FAIL; return allocate(out, size, HERE); }
int cuMemHostAlloc(char **out, size_t size, unsigned flags) { CALL_HERE; MAY_FAIL; return allocate(out, size, HOST); }
int cuMemAllocAsync(char **out, size_t size, Stream *stream) {
    CALL_ON(stream); NOT_CAPTURING; MAY_FAIL;
    int status = stream->device == 2 ? INVALID : allocate(out, size, HERE);
    if (!status) tick(stream), use(stream, *out, 1);
    return status;
}
int cuMemFree_v2(char *address) { CALL_IN(find(address)->device); return release(NULL, address); }
int cuMemFreeHost(char *address) { CALL_HERE; return release(NULL, address); }
int cuMemFreeAsync(char *address, Stream *stream) { CALL_ON(stream); NOT_CAPTURING; return release(stream, address); }

static void reachable(Stream *stream, char *address) {
    Memory *it = find(address);
    if (it && it->device != HOST && it->device != stream->device) complain("memory of another device\n");
}
int cuMemsetD8Async(char *to, unsigned char value, size_t bytes, Stream *stream) {
    CALL_ON(stream); MAY_FAIL;
    return reachable(stream, to), submit(stream, &(Op){1, {to}, {1}, to, NULL, bytes});
}
int cuMemcpyAsync(char *to, char *from, size_t bytes, Stream *stream) {
    CALL_ON(stream); MAY_FAIL;
    return reachable(stream, to), reachable(stream, from), submit(stream, &(Op){2, {from, to}, {0, 1}, to, from, bytes});
}
int cuMemcpyPeerAsync(char *to, intptr_t there, char *from, intptr_t here, size_t bytes, Stream *stream) {
    CALL_ON(stream); MAY_FAIL;
    if (find(to)->device + 1 != there || find(from)->device + 1 != here) complain("the peers are mixed up\n");
    return submit(stream, &(Op){2, {from, to}, {0, 1}, to, from, bytes});
}

/* A module is memory that each of its kernels reads. */
int cuModuleLoadDataEx(char **out, const char *image, unsigned count, int *options, char **values) {
    CALL_HERE; MAY_FAIL;
    return strcmp(image, "bad") ? allocate(out, 8, HERE) : (strcpy(values[0], "line 1: nonsense"), BAD_IMAGE);
}
int cuModuleUnload(char *module) { CALL_IN(find(module)->device); return release(NULL, module); }
int cuModuleGetGlobal_v2(char **address, size_t *size, char *module, const char *name) { CALL_HERE; return *address = module, *size = 8, 0; }
int cuModuleGetFunction(Function **out, char *module, const char *name) {
    CALL_IN(find(module)->device);
    if (!strcmp(name, "absent")) return NOT_FOUND;
    *out = calloc(1, sizeof **out), **out = (Function){find(module), 48 << 10};
    return record("%s\n", strcpy((*out)->name, name)), 0;
}
static const char *parameters(Function *f) { return strspn(f->name, "rwi") == strlen(f->name) ? f->name : ""; }
int cuFuncGetAttribute(int *value, int attribute, Function *f) {
    /* The most threads, the limit of shared memory, and the required cluster. */
    CALL_IN(f->module->device);
    *value = attribute == 0 ? (strcmp(f->name, "bounded") ? 1024 : 96) : attribute == 8 ? f->shared_limit : attribute == 11 && !strcmp(f->name, "clustered") ? 4 : 0;
    return 0;
}
int cuFuncSetAttribute(Function *f, int attribute, int value) { CALL_IN(f->module->device); return f->shared_limit = value, 0; }
int cuLaunchKernel(Function *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, Stream *stream, char ***arguments, void **extra) {
    CALL_ON(stream); MAY_FAIL;
    if ((int)shared > f->shared_limit || !gx) return INVALID;
    if (gx * bx > 1) record("%u blocks of %u\n", gx, bx);
    fault = !strcmp(f->name, "fault");
    Op op = {1, {f->module->base}};
    for (const char *kind = parameters(f); *kind; kind++, arguments++)
        if (*kind != 'i' && **arguments) op.address[op.count] = **arguments, op.writes[op.count++] = *kind == 'w';
    for (int i = 0; i < op.count; i++) reachable(stream, op.address[i]);
    return submit(stream, &op);
}

int cuStreamBeginCapture_v2(Stream *stream, int mode) { CALL_ON(stream); MAY_FAIL; return stream->capturing = 1, 0; }
static int new_graph(Graph **out, Op *ops) { return *out = malloc(sizeof **out), **out = (Graph){HERE, 1, ops}, objects++, 0; }
int cuStreamEndCapture(Stream *stream, Graph **out) { CALL_ON(stream); return stream->capturing = 0, new_graph(out, stream->ops); }
int cuGraphInstantiateWithFlags(Graph **out, Graph *graph, unsigned long long flags) { CALL_ON(graph); MAY_FAIL; return new_graph(out, graph->ops); }
int cuGraphDestroy(Graph *graph) { CALL_ON(graph); return graph->live = 0, objects--, 0; }
int cuGraphExecDestroy(Graph *graph) { CALL_ON(graph); return graph->live = 0, objects--, 0; }
int cuGraphLaunch(Graph *graph, Stream *stream) {
    CALL_ON(graph); NOT_CAPTURING; MAY_FAIL;
    for (Op *op = graph->ops; op; op = op->next) submit(stream, op);
    return 0;
}

#if VERSION >= 12090
int cuEventElapsedTime_v2(float *milliseconds, Event *start, Event *end) { return cuEventElapsedTime(milliseconds, start, end); }
int cuLogsRegisterCallback(void (*callback)(void *, int, const char *, size_t), void *data, void **handle) { return logger = callback, 0; }
int cuFuncGetParamInfo(Function *f, size_t index, size_t *offset, size_t *size) {
    CALL_IN(f->module->device);
    return index < strlen(parameters(f)) ? (*offset = 0, *size = f->name[index] == 'i' ? 4 : 8, 0) : INVALID;
}
#endif
