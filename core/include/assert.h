// A stand-in for <assert.h> in device code, which NVRTC lacks. It has `assert` built in.
#pragma once
