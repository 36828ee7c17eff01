#include "blas/quickstart.cuh"

template __global__ void quickstart(double*, double*, double*, int, int, int);
