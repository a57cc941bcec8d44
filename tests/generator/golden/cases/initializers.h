#include <stddef.h>
#include <stdint.h>
typedef struct { uint32_t a; uint16_t b; uint8_t c[3]; } Guid;
typedef enum { TONE_LOW = -1, TONE_HIGH = 1 } Tone;
typedef struct Sink_st *Sink;
typedef struct { unsigned on : 1; int step : 4; Tone tone : 2; } Switches;
typedef struct {
    size_t size;
    Guid ids[2];
    union { char narrow; double wide; };
    Switches switches;
    Tone tone;
    float gain;
    _Bool loud;
    char type[4];
    const char *label;
    Sink sink;
    void (*done)(void);
} Options;
struct Span { long from, to; };
#define GUID_OF(a, last) ((Guid){ a, 2, { [2] = last } })
static const Guid CODEC = { 0x6bc82762, 0x4e63, { 0xaa, 0x85 } };
static const struct Span NOTHING = { 0 };
#define DEFAULT_CODEC CODEC
#define PRESET GUID_OF(1, 0x103)
#define OPTIONS_INIT { sizeof(Options), { [1].b = 7 }, .wide = -0.0, { 1, -3, TONE_LOW }, \
    TONE_LOW, 0.1f, 5, "a\xe9", NULL, (Sink)-1 }
#define SPAN_INIT { -1, sizeof(long) }
const void *struct_constant(int index);
