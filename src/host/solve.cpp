// The host solvers from end to end.
#include "inlay/host.hpp"

namespace inlay::detail {

Report solve(const Context& /*context*/, const SolveCall& /*call*/, const Options& /*options*/) {
  throw Error("no backend can run the solvers in this build");
}

}  // namespace inlay::detail
