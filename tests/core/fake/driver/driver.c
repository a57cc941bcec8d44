/* A driver that records its calls and judges them. It does each piece of work at once, and keeps a
 * vector clock for every stream and for the host, so it sees any two uses of memory that a real GPU
 * could have run in the other order. It is stricter than the real one: freeing waits for nothing, and
 * a copy may read pageable memory at any time until it is done. Where the real driver crashes or
 * invalidates a capture, this one complains.
 *
 * Devices 0 and 1 have stream-ordered allocation, and device 2 has none. A kernel's name lists its
 * parameters: r is a pointer that it reads, w one that it writes, and i four bytes. */

#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "judge.h"

#include "devices.h"
#include "streams.h"
#include "memory.h"
#include "kernels.h"
#include "graphs.h"

/* What the tests call. */
void fake_host_uses(char *address, int writes) { LOCKED; use(NULL, address, writes); }
int fake_slices_are_free(void) { LOCKED; return check_sources(), follows(&host, &slices); }
int fake_follows(Stream *later, Stream *earlier) { LOCKED; return follows(&resolve(later)->clock, &resolve(earlier)->clock); }
int fake_follows_event(Stream *later, Event *earlier) { LOCKED; return follows(&later->clock, &earlier->clock); }
int fake_objects(void) { return objects; }
int fake_fail_in(int count) { int left = failing_in; return failing_in = count, left; }
void fake_set_capacity(size_t bytes) { capacity = bytes; }
size_t fake_threshold(void) { return thresholds[0]; }
void fake_hold_waits(int hold) { waits_are_held = hold; }
int fake_held_waits(void) { return held_waits; }
void fake_reset(void) {
    LOCKED;
    for (int i = 0; i < SLOTS; i++) join(&host, &streams[i].clock), streams[i].taken = streams[i].live;
    check_sources();
    for (Memory *next; memories; memories = next) next = memories->next, free(memories->base - 256), free(memories);
    objects = fault = waits_are_held = 0, failing_in = -1, capacity = 1 << 30;
}
