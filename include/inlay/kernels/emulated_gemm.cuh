// What the host's emulated product compiles: gemm_kernel on an EmulatedPipeline, and the stages before it.
#pragma once

#include "../emulation/pipeline.cuh"
#include "gemm.cuh"
