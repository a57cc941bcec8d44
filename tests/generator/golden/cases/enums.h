typedef enum Color_enum { RED, GREEN = 5, LIME = 5, COLOR_COUNT } Color;
enum Signed { BELOW = -1, ABOVE = 1 };
typedef enum { OPEN_READ = 1, OPEN_WRITE = 2, OPEN_TOP = 0x80000000, OPEN_ALIAS = OPEN_TOP } OpenFlags;
typedef Color Shade;
enum { LOOSE_ONE = 1, LOOSE_MINUS = -2 };
typedef enum {
#ifdef _WIN32
    HOST_PATH = -2,
#else
    HOST_PATH = -1,
#endif
    HOST_OTHER = 3
} Host;
