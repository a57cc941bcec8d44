#pragma once
#include <stdint.h>
typedef struct { intmax_t quot, rem; } imaxdiv_t;
#define PRId32 "d"
#define PRId64 __INT64_FMTd__
#define PRIdPTR PRId64
#define PRIi32 "i"
#define PRIi64 __INT64_FMTi__
#define PRIiPTR PRIi64
#define PRIu32 "u"
#define PRIu64 __UINT64_FMTu__
#define PRIuPTR PRIu64
#define PRIx32 "x"
#define PRIx64 __UINT64_FMTx__
#define PRIxPTR PRIx64
#define PRIX32 "X"
#define PRIX64 __UINT64_FMTX__
#define PRIXPTR PRIX64
