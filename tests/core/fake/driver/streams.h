/* Streams and events. */

/* A test can keep the host in its waits, as a long kernel would. */
static void stay_while_held(void) {
    held_waits++;
    while (waits_are_held) usleep(100);
    held_waits--;
}

int cuStreamCreate(Stream **out, unsigned flags) { CALL_HERE; return *out = new_stream(!flags), objects++, 0; }
int cuStreamCreateWithPriority(Stream **out, unsigned flags, int priority) { CALL_HERE; MAY_FAIL; return *out = new_stream(!flags), objects++, 0; }
int cuStreamGetCtx(Stream *stream, intptr_t *context) { return *context = stream->device + 1, 0; }
int cuStreamDestroy_v2(Stream *stream) {
    CALL_ON(stream);
    if (stream->capture) complain("a capture is never ended\n");
    return stream->live = 0, objects--, 0;
}
int cuStreamSynchronize(Stream *stream) {
    stay_while_held();
    CALL_ON_STREAM; NOT_CAPTURING; NEEDS_RELAXED_MODE;
    return join(&host, &stream->clock), 0;
}
int cuStreamQuery(Stream *stream) { CALL_ON_STREAM; NOT_CAPTURING; NEEDS_RELAXED_MODE; return follows(&host, &stream->clock) ? 0 : NOT_READY; }
int cuStreamWaitEvent(Stream *stream, Event *event, unsigned flags) {
    CALL_ON_STREAM; MAY_FAIL;
    if (!event->live) complain("a wait for a destroyed event\n");
    if (!event->capture) { NOT_CAPTURING; return join(&stream->clock, &event->clock), 0; }
    if (event->capture->ended) return complain("a wait for an event of a capture that has ended\n"), INVALID;
    if (stream->legacy || (stream->capture && stream->capture != event->capture)) return invalidate(event->capture, __func__, UNSUPPORTED);
    if (!stream->capture) stream->capture = event->capture, stream->node = (Clock){0};
    return join(&stream->node, &event->clock), 0;
}

int cuEventCreate(Event **out, unsigned flags) {
    CALL_HERE; MAY_FAIL;
    record("event flags %u\n", flags);
    return *out = calloc(1, sizeof **out), (*out)->device = HERE, (*out)->live = 1, objects++, 0;
}
int cuEventDestroy_v2(Event *event) { CALL_ON(event); return event->live = 0, objects--, 0; }
int cuEventRecord(Event *event, Stream *stream) {
    CALL_ON_STREAM; MAY_FAIL;
    if (stream->legacy) tick(stream);
    return event->capture = stream->capture, event->clock = stream->capture ? stream->node : stream->clock, 0;
}
#define NOT_CAPTURED if (event->capture) return invalidate(event->capture, __func__, UNSUPPORTED)
int cuEventSynchronize(Event *event) {
    stay_while_held();
    CALL_ON(event); NOT_CAPTURED; NEEDS_RELAXED_MODE;
    return join(&host, &event->clock), 0;
}
int cuEventQuery(Event *event) { CALL_ON(event); NOT_CAPTURED; NEEDS_RELAXED_MODE; return follows(&host, &event->clock) ? 0 : NOT_READY; }
int cuEventElapsedTime(float *milliseconds, Event *start, Event *end) { CALL_ON(end); NEEDS_RELAXED_MODE; return *milliseconds = 1.5f, 0; }
#if VERSION >= 12090
int cuEventElapsedTime_v2(float *milliseconds, Event *start, Event *end) { return cuEventElapsedTime(milliseconds, start, end); }
#endif
