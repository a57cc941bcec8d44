/* Captures and graphs. */

int cuStreamIsCapturing(Stream *stream, int *status) {
    LOCKED;
    stream = resolve(stream);
    return *status = !!stream->capture, stream->legacy && blocking_capture(HERE) ? IMPLICIT : 0;
}
int cuStreamBeginCapture_v2(Stream *stream, int mode) {
    CALL_ON_STREAM; NOT_CAPTURING; MAY_FAIL;
    if (stream->legacy) return complain("the default stream is captured\n"), UNSUPPORTED;
    stream->capture = calloc(1, sizeof(Capture)), *stream->capture = (Capture){mode, .origin = stream}, stream->node = (Clock){0};
    return 0;
}
static int new_graph(Graph **out, Op *ops) { return *out = malloc(sizeof **out), **out = (Graph){HERE, 1, ops}, objects++, 0; }
int cuStreamEndCapture(Stream *stream, Graph **out) {
    CALL_ON_STREAM;
    Capture *capture = stream->capture;
    if (!capture || capture->origin != stream) return complain("a capture ends on a stream that did not begin it\n"), INVALID;
    int status = capture->invalidated ? INVALIDATED : 0;
    EACH_STREAM(it) if (it->capture == capture) it->capture = NULL, status = follows(&stream->node, &it->node) ? status : UNJOINED;
    return capture->ended = 1, status ? status : new_graph(out, capture->ops);
}
int cuGraphInstantiateWithFlags(Graph **out, Graph *graph, unsigned long long flags) { CALL_ON(graph); MAY_FAIL; return new_graph(out, graph->ops); }
int cuGraphDestroy(Graph *graph) { CALL_ON(graph); return graph->live = 0, objects--, 0; }
int cuGraphExecDestroy(Graph *graph) { CALL_ON(graph); return graph->live = 0, objects--, 0; }
int cuGraphExecUpdate_v2(Graph *instance, Graph *graph, void *result) {
    CALL_ON(instance);
    Op *old = instance->ops, *new = graph->ops;
    /* The driver refuses to change a copy of several rows, and silently keeps the size of a cluster. */
    for (; old && new; old = old->next, new = new->next) {
        if (new->rows > 1 && (old->to != new->to || old->from != new->from)) return NOT_UPDATED;
        if (old->cluster != new->cluster) complain("an update keeps the old size of a cluster\n");
    }
    return old || new ? NOT_UPDATED : (instance->ops = graph->ops, 0);
}
int cuGraphGetNodes(Graph *graph, Op **nodes, size_t *count) {
    *count = 0;
    for (Op *op = graph->ops; op; op = op->next, ++*count) if (nodes) nodes[*count] = op;
    return 0;
}
#if VERSION >= 12090
/* It lists only the edges between nodes that were captured one after the other. */
int cuGraphGetEdges_v2(Graph *graph, Op **from, Op **to, void *data, size_t *count) {
    *count = 0;
    for (Op *op = graph->ops; op && op->next; op = op->next) {
        if (!follows(&op->next->clock, &op->clock)) continue;
        if (from) from[*count] = op, to[*count] = op->next;
        ++*count;
    }
    return 0;
}
#endif
int cuGraphNodeGetType(Op *node, int *type) { return *type = node->function ? 0 : node->from ? 1 : 2, 0; }
int cuGraphKernelNodeGetParams_v2(Op *node, void **function) { return *function = node->function, 0; }
int cuGraphKernelNodeGetAttribute(Op *node, int id, int *value) { return *value = id == 4 ? node->cluster : 0, 0; }
int cuGraphLaunch(Graph *graph, Stream *stream) {
    CALL_ON_STREAM; NOT_CAPTURING; MAY_FAIL;
    if (!graph->live) complain("a destroyed graph is launched\n");
    for (Op *op = graph->ops; op; op = op->next) submit(stream, op);
    return 0;
}
