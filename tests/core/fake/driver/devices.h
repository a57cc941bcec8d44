/* Devices and contexts. */

enum { MOST_PITCH = 1000, TOO_MANY_PEERS = 711 };

int cuInit(unsigned flags) {
    static pid_t first;
    if (!first) first = getpid();
    return first != getpid() ? NOT_INITIALIZED : DEVICES ? 0 : NO_DEVICE;
}
int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }
int cuDeviceGetCount(int *count) { return *count = DEVICES, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    /* The largest pitch, and unified addressing. */
    if (attribute == 11 || attribute == 41) return *value = attribute == 11 ? MOST_PITCH : UNIFIED, 0;
    /* Pools, the two numbers of the capability, and shared memory. */
    *value = attribute == 115 ? device != 2 : attribute == 75 ? (int[])MAJORS[device] : attribute == 97 ? 200000 : 0;
    return 0;
}
int cuDeviceCanAccessPeer(int *can, int device, int peer) { return *can = device + peer == 1, 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = 1 << 30, 0; }
int cuMemPoolSetAccess(intptr_t pool, int *access, size_t count) { LOCKED; record("pool of %d for %d\n", (int)pool - 1, access[1]); return 0; }
int cuCtxEnablePeerAccess(intptr_t peer, unsigned flags) {
    LOCKED;
    /* Device 1 has no room for another peer. */
    return HERE == 1 ? TOO_MANY_PEERS : (record("context of %d for %d\n", (int)peer - 1, HERE), 0);
}
int cuDevicePrimaryCtxRetain(intptr_t *context, int device) { return *context = device + 1, 0; }
int cuCtxGetCurrent(intptr_t *context) { return *context = contexts[depth], 0; }
int cuCtxSetCurrent(intptr_t context) { return contexts[depth] = context, 0; }
int cuCtxPushCurrent_v2(intptr_t context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(intptr_t *context) { return *context = contexts[depth--], 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { int earlier = thread_mode; return thread_mode = *mode, *mode = earlier, 0; }
int cuCtxSynchronize(void) {
    CALL_HERE;
    EACH_STREAM(it) if (it->device == HERE && it->capture) return complain("cuCtxSynchronize may crash during a capture\n"), UNSUPPORTED;
    EACH_STREAM(it) if (it->device == HERE) join(&host, &it->clock);
    return 0;
}
#if VERSION >= 12090
int cuLogsRegisterCallback(void (*callback)(void *, int, const char *, size_t), void *data, void **handle) { return logger = callback, 0; }
#endif
