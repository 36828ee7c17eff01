#include "cli/bench/openblas.hpp"

#include <dlfcn.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <vector>
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

using detail::cpu::Isa;

/// OpenBLAS's names for the cores whose kernels use `isa`. It can be told to run the first on any such CPU.
std::vector<const char*> cores_for(Isa isa) {
  if (isa == Isa::portable) isa = detail::cpu::best_isa("");
  if (isa == Isa::avx512) return {"SkylakeX", "Cooperlake", "SapphireRapids"};
  if (isa == Isa::avx2) return {"Haswell", "Zen"};
  return {};
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value, 1);
  }
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// One call for each item. A batch's items are shared evenly among `threads` threads.
template <class T, class Function>
Work calls(Function* gemm, const GemmProblem& problem, int threads) {
  constexpr int column_major = 102;
  const auto operation = [](const Operand& x) { return x.row_stride == 1 ? 111 : 112; };
  const auto leading = [](const Operand& x) {
    return static_cast<int>(std::max(x.row_stride, x.col_stride));
  };
  const auto call = [=, a = problem.a, b = problem.b, c = problem.c, op_a = operation(problem.a),
                     op_b = operation(problem.b), lda = leading(problem.a), ldb = leading(problem.b),
                     ldc = leading(problem.c), alpha = problem.alpha.as<T>(),
                     beta = problem.beta.as<T>()](i64 item) {
    const auto start = [&](const Operand& x) { return static_cast<T*>(x.data) + item * x.batch_stride; };
    gemm(column_major, op_a, op_b, static_cast<int>(c.rows), static_cast<int>(c.cols),
         static_cast<int>(a.cols), alpha, start(a), lda, start(b), ldb, beta, start(c), ldc);
  };
  const i64 batch = problem.c.batch;
  if (batch == 1) return [=] { call(0); };
  return [=] {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (i64 item = 0; item < batch; ++item) call(item);
  };
}

}  // namespace

template <class Function>
Function* OpenBlas::find(const char* symbol) const {
  void* address = dlsym(library_.get(), symbol);
  if (address == nullptr) throw Error(detail::text("OpenBLAS lacks {}", symbol));
  return reinterpret_cast<Function*>(address);
}

OpenBlas::OpenBlas(Isa isa, int threads) : threads_(threads) {
  const std::vector<const char*> cores = cores_for(isa);
  const auto suits = [&] {
    const auto is_running = [&](const char* name) { return strcasecmp(name, core().c_str()) == 0; };
    return cores.empty() || std::any_of(cores.begin(), cores.end(), is_running);
  };
  load();
  if (!suits()) {
    // OpenBLAS chooses its kernels once, as it is loaded.
    const ScopedVariable forced("OPENBLAS_CORETYPE", cores.front());
    load();
    if (!suits()) throw Error(detail::text("OpenBLAS runs its {} kernels, not {}", core(), cores.front()));
  }

  find<void(int)>("openblas_set_num_threads")(threads);
  const int granted = find<int()>("openblas_get_num_threads")();
  if (granted != threads) throw Error(detail::text("OpenBLAS runs {} threads, not {}", granted, threads));
  sgemm_ = find<Gemm<float>>("cblas_sgemm");
  dgemm_ = find<Gemm<double>>("cblas_dgemm");
}

void OpenBlas::load() {
  library_.reset();
  const char* chosen = std::getenv("INLAY_OPENBLAS_LIBRARY");
  void* handle = dlopen(chosen != nullptr && *chosen != 0 ? chosen : "libopenblas.so.0", RTLD_NOW);
  if (handle == nullptr) throw Error(detail::text("cannot load OpenBLAS: {}", dlerror()));
  library_.reset(handle, dlclose);
}

std::string OpenBlas::core() const { return find<const char*()>("openblas_get_corename")(); }

std::string OpenBlas::description() const {
  std::istringstream configuration(find<const char*()>("openblas_get_config")());
  std::string title;
  std::string version;
  configuration >> title >> version;
  return version + " " + core();
}

Work OpenBlas::prepare(const GemmProblem& problem) const {
  find<void(int)>("openblas_set_num_threads")(problem.c.batch == 1 ? threads_ : 1);
  return problem.c.type == fp64.type ? calls<double>(dgemm_, problem, threads_)
                                     : calls<float>(sgemm_, problem, threads_);
}

}  // namespace inlay::cli::bench
