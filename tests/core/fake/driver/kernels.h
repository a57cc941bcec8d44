/* Modules and launches. */

/* A module is memory that each of its kernels reads. */
int cuModuleLoadDataEx(char **out, const char *image, unsigned count, int *options, char **values) {
    CALL_HERE; MAY_FAIL;
    return strcmp(image, "bad") ? allocate(out, 8, HERE) : (strcpy(values[0], "line 1: nonsense"), BAD_IMAGE);
}
int cuModuleUnload(char *module) { CALL_IN(find(module)->device); NEEDS_RELAXED_MODE; return release(NULL, module); }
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
int cuFuncSetAttribute(Function *f, unsigned attribute, int value) {
    CALL_IN(f->module->device);
    if (attribute >= INT32_MAX) complain("cuFuncSetAttribute crashes on this attribute\n");
    return attribute == 8 ? (f->shared_limit = value, 0) : INVALID;
}
static __thread int launch_cluster;
int cuLaunchKernel(Function *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, Stream *stream, char ***arguments, void **extra) {
    CALL_ON_STREAM; MAY_FAIL;
    if ((int)shared > f->shared_limit || !gx) return INVALID;
    if (gx * bx > 1) record("%u blocks of %u\n", gx, bx);
    fault = !strcmp(f->name, "fault");
    Op op = {1, {f->module->base}, .function = f, .cluster = launch_cluster};
    for (const char *kind = parameters(f); *kind; kind++, arguments++)
        if (*kind != 'i' && **arguments) op.address[op.count] = **arguments, op.writes[op.count++] = *kind == 'w';
    for (int i = 0; i < op.count; i++) reachable(stream, op.address[i]);
    return submit(stream, &op);
}

typedef struct { int id, padding, value[16]; } Attribute;
typedef struct { unsigned grid[3], block[3], shared; Stream *stream; Attribute *attributes; unsigned count; } Launch;
int cuLaunchKernelEx(const Launch *it, Function *f, char ***arguments, void **extra) {
    for (unsigned i = 0; i < it->count; i++) if (it->attributes[i].id) { LOCKED; record("attribute %d is %d\n", it->attributes[i].id, it->attributes[i].value[0]); }
    for (unsigned i = 0; i < it->count; i++) if (it->attributes[i].id == 4) launch_cluster = it->attributes[i].value[0];
    int status = cuLaunchKernel(f, it->grid[0], it->grid[1], it->grid[2], it->block[0], it->block[1], it->block[2], it->shared, it->stream, arguments, extra);
    return launch_cluster = 0, status;
}

/* A map starts with its address, so a kernel's r or w can take it. */
int cuTensorMapEncodeTiled(char **map, int type, unsigned rank, char *address, size_t *shape, size_t *strides, unsigned *tile,
                           unsigned *steps, int interleave, int swizzle, int promotion, int fill) {
    CALL_HERE;
    record("type %d, swizzle %d:", type, swizzle);
    for (unsigned i = 0; i < rank; i++) record(" %zu by %u at %zu", shape[i], tile[i], i ? strides[i - 1] : 0);
    return record("\n"), *map = address, 0;
}

#if VERSION >= 12090
int cuFuncGetParamInfo(Function *f, size_t index, size_t *offset, size_t *size) {
    CALL_IN(f->module->device);
    return index < strlen(parameters(f)) ? (*offset = 0, *size = f->name[index] == 'i' ? 4 : 8, 0) : INVALID;
}
#endif
