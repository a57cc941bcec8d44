/* One of everything for which the crate has code of its own. */
#include <stddef.h>
typedef enum { B_OK, B_BUSY, B_SHORT, B_DETAIL } B_Status;
typedef enum { B_READ = 1, B_WRITE = 2 } B_Flags;
typedef enum { B_LEFT, B_RIGHT } B_Side;
typedef struct { B_Status b_code, b_detail; } B_Wrapper;
typedef struct B_Stream_st *B_Stream;
typedef unsigned long long B_Place;
struct B_Opaque;
typedef struct { unsigned b_version; char b_char : 3; _Bool b_bool : 1; B_Side b_side : 1; } B_Info_t;
typedef struct { union { int b_int; float b_float; }; int (*b_callback)(void *, ...); } B_Nest;
typedef struct { long long b_many[1000]; double b_double; signed char b_small; } B_Large;
#define B_Info 1
#define B_TEXT "text"
#define B_ADDRESS ((void *)-1)
#define B_HUGE __builtin_inf()

#ifdef PER_THREAD
#define b_launch b_launch_per_thread
#endif
B_Status b_launch(B_Stream b_stream, B_Flags b_flags);
B_Status b_seven(int b1, int b2, int b3, int b4, int b5, int b6, int b7);
B_Wrapper b_wrapped(void);
int b_print(const char *b_format, ...);
B_Status b_two(int *b_int, B_Info_t *b_info);
B_Status b_once(int *b_int);
B_Status b_query(void);
long b_read(void *b_bytes, unsigned b_count);
B_Status b_size(size_t *b_size_);
B_Status b_log(char *b_text);
B_Status b_items(int *b_all);
B_Status b_list(unsigned *b_count, int *b_all);
B_Status b_words(const char *b_word, const char **b_others, int b_count, char *b_text);
const char *b_version(void);
