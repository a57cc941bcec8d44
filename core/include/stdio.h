// A stand-in for <stdio.h> in device code, which NVRTC lacks. It has `printf` built in.
#pragma once
#include <stddef.h>
