// An OpenBLAS that does not know the CPU, runs at most two threads, and leaves its output unwritten.
#include <algorithm>
#include <cstdlib>
#include <string>

namespace {

const std::string core = std::getenv("OPENBLAS_CORETYPE") ? std::getenv("OPENBLAS_CORETYPE") : "Prescott";
int threads = 1;

}  // namespace

extern "C" {
const char* openblas_get_config() { return "OpenBLAS 0.0.0 DYNAMIC_ARCH"; }
const char* openblas_get_corename() { return core.c_str(); }
void openblas_set_num_threads(int count) { threads = std::min(count, 2); }
int openblas_get_num_threads() { return threads; }
void cblas_sgemm() {}
void cblas_dgemm() {}
}
