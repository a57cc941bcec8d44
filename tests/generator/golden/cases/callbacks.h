typedef void (*Notify)(int code, void *data);
typedef int Compare(const void *, const void *);
struct Hooks { Compare *compare; const char *(*describe)(int self); };
void subscribe(Notify notify, void (*done)(void));
