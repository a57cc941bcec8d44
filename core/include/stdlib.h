// A stand-in for <stdlib.h> in device code, which NVRTC lacks. It has the functions built in.
#pragma once
#include <stddef.h>
