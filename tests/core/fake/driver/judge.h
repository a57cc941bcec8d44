/* The fake driver's state, and the rules by which it judges each call. */

enum { INVALID = 1, NO_MEMORY = 2, NOT_INITIALIZED = 3, NO_DEVICE = 100, BAD_IMAGE = 200, NOT_FOUND = 500, NOT_READY = 600,
       FAULT = 700, UNSUPPORTED = 900, INVALIDATED = 901, UNJOINED = 904, IMPLICIT = 906, NOT_UPDATED = 910 };
enum { SLOTS = 256, HOST = -1, MOST_USES = 40, GLOBAL_MODE = 0, RELAXED_MODE = 2 };

typedef struct { unsigned at[SLOTS]; } Clock;
typedef struct Memory { char *base; size_t size; int device, live, pooled; Clock wrote, read; struct Memory *next; } Memory;
/* A copy or a fill has `rows` of `bytes`. A fill repeats the first `width` bytes of `word`. */
typedef struct Op {
    int count; char *address[MOST_USES], writes[MOST_USES], *to, *from;
    size_t bytes, rows, to_pitch, from_pitch, width; unsigned word; Clock clock; struct Op *next; void *function; int cluster;
} Op;
typedef struct Capture { int mode, ended, invalidated; struct Stream *origin; Op *ops; } Capture;
/* While a stream is captured, `node` orders its work within the graph. */
typedef struct Stream { int device, live, taken, blocking, legacy, has_allocated; Clock clock, node; Capture *capture; } Stream;
typedef struct { int device, live; Clock clock; Capture *capture; } Event;
typedef struct { int device, live; Op *ops; } Graph;
typedef struct { Memory *module; int shared_limit; char name[300]; } Function;
/* Pageable memory that a copy may still read, and what it held. */
typedef struct Source { char *address, *held; size_t bytes; Clock done; struct Source *next; } Source;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Stream streams[SLOTS];
static Memory *memories;
static Source *sources;
static Clock host, slices;
static int objects, fault, failing_in = -1;
static size_t capacity = 1 << 30, thresholds[3];
static _Atomic int waits_are_held, held_waits;
static char *calls, *complaints;
static size_t calls_size, complaints_size;
static FILE *calls_file, *complaints_file;
static void (*logger)(void *, int, const char *, size_t);
/* A context is its device's number plus one. */
static __thread intptr_t contexts[8];
static __thread int depth, thread_mode = GLOBAL_MODE;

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
#define CALL LOCKED; record("%s\n", __func__); check_sources(); if (fault) return FAULT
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
static void check_sources(void) {
    for (Source **link = &sources, *it; (it = *link);) {
        int is_done = follows(&host, &it->done), has_changed = !is_done && memcmp(it->address, it->held, it->bytes);
        if (has_changed) complain("a source changes before its copy is done\n");
        if (is_done || has_changed) *link = it->next, free(it->held), free(it); else link = &it->next;
    }
}

#define EACH_STREAM(it) for (Stream *it = streams; it < streams + SLOTS; it++)
static Stream *new_stream(int blocking) {
    EACH_STREAM(it) if (!it->taken) return *it = (Stream){HERE, 1, 1, blocking, .clock = host}, it;
    abort();
}
static pthread_key_t own_stream_keys[3];
static void thread_ends(void *own) {
    LOCKED;
    if (((Stream *)own)->has_allocated && !follows(&host, &((Stream *)own)->clock)) complain("the end of a thread hangs on its stream\n");
    if (((Stream *)own)->capture) complain("a thread ends while its stream is captured\n");
}
__attribute__((constructor)) static void create_keys(void) {
    for (int i = 0; i < 3; i++) pthread_key_create(&own_stream_keys[i], thread_ends);
}
/* Handles 0 and 1 are the default stream, and 2 is the calling thread's. */
static Stream *resolve(Stream *handle) {
    static Stream *legacy[3];
    static __thread Stream *own[3];
    if ((uintptr_t)handle > 2) return handle;
    int is_legacy = (uintptr_t)handle < 2;
    Stream **stream = is_legacy ? &legacy[HERE] : &own[HERE];
    if (!*stream) *stream = new_stream(!is_legacy), (*stream)->legacy = is_legacy;
    if (!is_legacy) pthread_setspecific(own_stream_keys[HERE], *stream);
    return *stream;
}
/* The default stream and the blocking streams wait for each other. */
static void tick(Stream *stream) {
    if (stream->legacy || stream->blocking)
        EACH_STREAM(it) if (it->device == stream->device && (stream->legacy ? it->blocking : it->legacy)) join(&stream->clock, &it->clock);
    join(&stream->clock, &host), stream->clock.at[stream - streams]++;
}

static int invalidate(Capture *capture, const char *call, int status) {
    return complain("%s invalidates a capture\n", call), capture->invalidated = 1, status;
}
static Capture *blocking_capture(int device) {
    EACH_STREAM(it) if (it->capture && it->blocking && it->device == device) return it->capture;
    return NULL;
}
/* The default stream is unusable while a blocking stream is captured. */
#define CALL_ON_STREAM \
    CALL; stream = resolve(stream); \
    if (HERE != stream->device) complain("%s in the wrong context\n", __func__); \
    if (!stream->live) complain("%s on a destroyed handle\n", __func__); \
    if (stream->legacy && blocking_capture(HERE)) return invalidate(blocking_capture(HERE), __func__, IMPLICIT)
#define NOT_CAPTURING if (stream->capture) return invalidate(stream->capture, __func__, UNSUPPORTED)
/* Allocating, freeing and waiting are refused during a capture in the global mode, unless this thread is relaxed. */
#define NEEDS_RELAXED_MODE \
    if (thread_mode != RELAXED_MODE) \
        EACH_STREAM(it) if (it->capture && it->capture->mode == GLOBAL_MODE) return invalidate(it->capture, __func__, UNSUPPORTED)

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

static int add_node(Stream *stream, const Op *op) {
    Op **last = &stream->capture->ops;
    stream->node.at[stream - streams]++;
    for (; *last; last = &(*last)->next)
        for (int i = 0; i < op->count; i++) for (int j = 0; j < (*last)->count; j++)
            if ((op->writes[i] || (*last)->writes[j]) && find(op->address[i]) == find((*last)->address[j]) && !follows(&stream->node, &(*last)->clock))
                complain("two nodes of a graph race\n");
    for (int i = 0; i < op->count; i++) if (!find(op->address[i])) complain("a slice is captured\n");
    *last = memcpy(malloc(sizeof *op), op, sizeof *op), (*last)->clock = stream->node;
    return 0;
}

static int submit(Stream *stream, const Op *op) {
    if (stream->capture) return add_node(stream, op);
    tick(stream);
    Memory *to = find(op->to), *from = find(op->from);
    for (int i = 0; i < op->count; i++) if (op->address[i] != op->from || from) use(stream, op->address[i], op->writes[i]);
    for (size_t row = 0; row < op->rows; row++) {
        char *target = op->to + row * op->to_pitch, *source = op->from + row * op->from_pitch;
        if ((to && target + op->bytes > to->base + to->size) || (from && source + op->bytes > from->base + from->size))
            return complain("a copy is out of range\n"), 0;
        if (op->from && source < target + op->bytes && target < source + op->bytes) complain("a copy overlaps itself\n");
        if (op->from && !from) {
            Source *it = malloc(sizeof *it);
            *it = (Source){source, memcpy(malloc(op->bytes), source, op->bytes), op->bytes, stream->clock, sources}, sources = it;
        }
        if (op->from) memmove(target, source, op->bytes);
        else for (size_t at = 0; at < op->bytes; at += op->width) memcpy(target + at, &op->word, op->width);
    }
    return 0;
}
