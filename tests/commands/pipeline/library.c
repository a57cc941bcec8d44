/* The C side of the cases, which reports what the compiler made of them. */
#define wrapped wrapped_inline
#include "demo.h"
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#define LAYOUT(type, field) sizeof(type), _Alignof(type), offsetof(type, field)

static const size_t LAYOUTS[] = {
    LAYOUT(struct Wide, bytes),     LAYOUT(struct Gap, second),     LAYOUT(struct Tight, value),
    LAYOUT(struct Even, value),     LAYOUT(struct Bits, after),     LAYOUT(struct Packet, samples),
    LAYOUT(Node, side),             LAYOUT(struct Location, flag),  LAYOUT(struct Hooks, describe),
    sizeof(WideEnum),
};

static const Options OPTIONS = OPTIONS_INIT;
static const struct Span SPAN = SPAN_INIT;
static const Guid GUID = PRESET;

const void *struct_constant(int index) {
    return (const void *[]){ &OPTIONS, &SPAN, &GUID, &DEFAULT_CODEC }[index];
}

int allocate(unsigned long long index) { return LAYOUTS[index]; }

/* Reads the bit-fields that Rust wrote, and writes others for Rust to read. */
int print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct Bits *bits = va_arg(arguments, struct Bits *);
    double real = va_arg(arguments, double);
    va_end(arguments);
    int agreed = bits->before == 'b' && bits->ready == 1 && bits->offset == -700 &&
                 bits->speed == FAST && bits->after == 9 && real == 2.5 && !strcmp(format, TEXT);
    bits->ready = 0;
    bits->offset = -1024;
    return agreed;
}

int copy(const float from[4], float to[], struct Extent extent) {
    to[0] = from[3] * RATIO;
    return extent.x - extent.y;
}

void subscribe(Notify notify, void (*done)(void)) { notify(done == NULL ? VERSION : 0, END); }

demoStatus demoRun(int input) { return input; }
