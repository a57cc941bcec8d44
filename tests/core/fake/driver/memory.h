/* Allocations, pools, copies and fills. */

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

/* Freed memory is of no use to a larger allocation until the host has seen its free happen. */
static size_t pooled_bytes(int with_pending) {
    size_t bytes = 0;
    for (Memory *it = memories; it; it = it->next)
        if (it->pooled && (it->live || (with_pending && !follows(&host, &it->wrote)))) bytes += it->size;
    return bytes;
}
size_t fake_pooled_bytes(void) { LOCKED; return pooled_bytes(0); }
int cuMemPoolCreate(intptr_t *pool, int *properties) { return *pool = properties[3] + 1, 0; }
int cuMemPoolSetAttribute(intptr_t pool, int attribute, size_t *value) { LOCKED; NEEDS_RELAXED_MODE; return thresholds[pool - 1] = *value, 0; }
int cuMemPoolGetAttribute(intptr_t pool, int attribute, size_t *value) { LOCKED; return *value = pooled_bytes(attribute == 5), 0; }
int cuMemPoolTrimTo(intptr_t pool, size_t kept) { CALL_HERE; NEEDS_RELAXED_MODE; return 0; }
int cuMemAllocFromPoolAsync(char **out, size_t size, intptr_t pool, Stream *stream) {
    CALL_ON_STREAM; NOT_CAPTURING; NEEDS_RELAXED_MODE; MAY_FAIL;
    if (size <= 1 << 30 && pooled_bytes(1) + size > capacity) return NO_MEMORY;
    int status = stream->device == 2 || pool != HERE + 1 ? INVALID : allocate(out, size, HERE);
    if (!status) memories->pooled = stream->has_allocated = 1, tick(stream), use(stream, *out, 1);
    return status;
}
int cuMemFreeAsync(char *address, Stream *stream) { CALL_ON_STREAM; NOT_CAPTURING; NEEDS_RELAXED_MODE; return release(stream, address); }
int cuMemAlloc_v2(char **out, size_t size) { CALL_HERE; NEEDS_RELAXED_MODE; MAY_FAIL; return allocate(out, size, HERE); }
int cuMemFree_v2(char *address) { CALL_IN(find(address)->device); NEEDS_RELAXED_MODE; return release(NULL, address); }
int cuMemHostAlloc(char **out, size_t size, unsigned flags) {
    CALL_HERE; NEEDS_RELAXED_MODE; MAY_FAIL;
    return record("pinned flags %u\n", flags), allocate(out, size, HOST);
}
int cuMemHostGetDevicePointer_v2(char **out, char *address, unsigned flags) { return *out = address, 0; }
int cuMemFreeHost(char *address) { CALL_HERE; NEEDS_RELAXED_MODE; return release(NULL, address); }

static void reachable(Stream *stream, char *address) {
    Memory *it = find(address);
    if (it && it->device != HOST && it->device != stream->device) complain("memory of another device\n");
}
#define MEMSET(name, type) \
    int name(char *to, type word, size_t count, Stream *stream) { \
        CALL_ON_STREAM; MAY_FAIL; \
        if ((uintptr_t)to % sizeof word) return INVALID; \
        return reachable(stream, to), submit(stream, &(Op){1, {to}, {1}, to, NULL, count * sizeof word, 1, .width = sizeof word, word}); \
    }
MEMSET(cuMemsetD8Async, uint8_t)
MEMSET(cuMemsetD16Async, uint16_t)
MEMSET(cuMemsetD32Async, uint32_t)
int cuMemcpyAsync(char *to, char *from, size_t bytes, Stream *stream) {
    CALL_ON_STREAM; MAY_FAIL;
    return reachable(stream, to), reachable(stream, from), submit(stream, &(Op){2, {from, to}, {0, 1}, to, from, bytes, 1});
}
int cuMemcpyPeerAsync(char *to, intptr_t there, char *from, intptr_t here, size_t bytes, Stream *stream) {
    CALL_ON_STREAM; NOT_CAPTURING; MAY_FAIL;
    if (find(to)->device + 1 != there || find(from)->device + 1 != here) complain("the peers are mixed up\n");
    return submit(stream, &(Op){2, {from, to}, {0, 1}, to, from, bytes, 1});
}

typedef struct { size_t x, y; int type; char *host, *device; void *array; size_t pitch; } End2d;
typedef struct { End2d from, to; size_t width, height; } Copy2d;
static char *start_of(Stream *stream, const End2d *end) {
    char *start = end->type == 1 ? end->host : end->device;
    if ((end->type == 1) != (!find(start) || find(start)->device == HOST)) complain("the type of memory is wrong\n");
    return reachable(stream, start), start;
}
int cuMemcpy2DAsync_v2(const Copy2d *copy, Stream *stream) {
    CALL_ON_STREAM; MAY_FAIL;
    char *from = start_of(stream, &copy->from), *to = start_of(stream, &copy->to);
    if (copy->from.pitch > MOST_PITCH || copy->to.pitch > MOST_PITCH) return complain("the pitch is too large\n"), INVALID;
    /* Within a device, a driver may refuse any pitch. This one refuses the odd ones. */
    if (copy->from.type == copy->to.type && copy->from.type != 1 && (copy->from.pitch | copy->to.pitch) % 2) return INVALID;
    return submit(stream, &(Op){2, {from, to}, {0, 1}, to, from, copy->width, copy->height, copy->to.pitch, copy->from.pitch});
}
