// CUDA 13 gave the calls about edges a parameter for their data.
#pragma once

#include "sim/api/declarations.h"

#if CUDART_VERSION >= 13000
#define GIVEN_EDGE_DATA const cudaGraphEdgeData *data,
#define ASKED_EDGE_DATA cudaGraphEdgeData *data,
#define EDGE_DATA data
#else
#define GIVEN_EDGE_DATA
#define ASKED_EDGE_DATA
#define EDGE_DATA nullptr
#endif
