#include "mathdx/definitions.hpp"

#include <algorithm>

#include "host/type_names.hpp"
#include "inlay/core/shared_layout.hpp"
#include "mathdx/names.hpp"
#include "mathdx/types.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr long long runtime = LIBMATHDX_RUNTIME;

Part part_for(const std::vector<Tensor>& tensors) {
  const bool in_registers =
      std::ranges::any_of(tensors, [](const Tensor& t) { return t.partition.has_value(); });
  return in_registers ? Part::registers : Part::memory;
}

std::string scalar_source(Type type, const char* pointer) {
  return text("*static_cast<const {}*>({})", source_name_of(as_written(type)), pointer);
}

void check_matrix(const Tensor& tensor, const char* role, long long rows, long long cols) {
  const auto fits = [&](int i, long long extent) {
    return tensor.shape[i] == extent || tensor.shape[i] == runtime;
  };
  if (tensor.rank() != 2 || !fits(0, rows) || !fits(1, cols))
    refuse("{} is {}, but must be {} x {}", role, shape_text(tensor.shape), rows, cols);
}

void check_conversion(const Tensor& from, const Tensor& to) {
  if (from.type.complex && !to.type.complex)
    refuse("{} cannot become {}", name_of(from.type), name_of(to.type));
}

/// One of the two has a partition. The other has the same, or is in memory.
void check_counterparts(const Tensor& x, const Tensor& y) {
  const Tensor& held = x.partition ? x : y;
  const Tensor& other = x.partition ? y : x;
  check_matrix(other, "the counterpart of a fragment", held.shape[0], held.shape[1]);
  if (other.partition && other.partition->source != held.partition->source)
    refuse("the two fragments lie in different threads: take both from descriptors with the same operators");
  check_conversion(x, y);
}

void check_shared_bytes(const Description& description, const std::vector<Tensor>& operands) {
  i64 needed = 0;
  for (const Tensor& operand : operands)
    needed += operand.space == CUBLASDX_MEMORY_SPACE_SMEM ? operand.storage_bytes() : 0;
  if (const i64 available = shared_capacity(description.spec.sm / 10); needed > available) {
    refuse("a product of {} x {} x {} needs {} bytes of shared memory, but SM {} has {}", description.spec.m,
           description.spec.n, description.spec.k, needed, description.spec.sm, available);
  }
}

std::string update_source(const Description& description, const Tensor& a, const Tensor& b, const Tensor& c) {
  return text("multiply<{}>({}, {}, {}, {}, {});", description.source(), scalar_source(c.type, "alpha"),
              a.input_source("a"), b.input_source("b"), scalar_source(c.type, "beta"), c.source("c"));
}

Function define_execute(const FunctionRequest& request) {
  request.expect(3, 0);
  if (!request.description) refuse("{} needs a descriptor", request.name());
  const Description& description = *request.description;
  const desc::Spec& spec = description.spec;
  for (int i = 0; i < 3; ++i) {
    const Tensor& tensor = request.tensors[i];
    const std::string role(1, operand_name(i));
    check_matrix(tensor, role.c_str(), spec.rows(i), spec.cols(i));
    if (i < 2 && tensor.partition) refuse("{} is a fragment, but must be in memory", role);
    if (tensor.type.complex != spec.value(i).complex ||
        (i == 2 && tensor.type.is_integer() != spec.value(i).is_integer()))
      refuse("{} holds {}, which cannot stand for {}", role, name_of(tensor.type), name_of(spec.value(i)));
  }
  check_shared_bytes(description, request.tensors);

  const Tensor& a = request.tensors[0];
  const Tensor& b = request.tensors[1];
  const Tensor& c = request.tensors[2];
  Function function{"execute", Part::product};
  if (!c.partition) function.parameters.push_back({"void*", "alpha"});
  take(function, a, "a");
  take(function, b, "b");
  if (!c.partition) function.parameters.push_back({"void*", "beta"});
  take(function, c, "c");
  if (!c.partition) {
    if (c.is_private() && description.threads() > 1)
      refuse("C is one thread's own array, but {} threads compute it", description.threads());
    function.body = update_source(description, a, b, c);
  } else if (c.partition->crew == description.crew_source()) {
    function.body = text("multiply<{}>({}, {}, {});", description.source(), a.input_source("a"),
                         b.input_source("b"), c.source("c"));
  } else {
    refuse("C lies in other threads than the descriptor's: take it from a descriptor with the same block");
  }
  return function;
}

void check_memory_copy(const Tensor& from, const Tensor& to) {
  bool fits = from.rank() == to.rank();
  for (int i = 0; fits && i < from.rank(); ++i) fits = to.shape[i] == runtime || from.shape[i] <= to.shape[i];
  if (!fits)
    refuse("a tensor of {} cannot be copied into one of {}", shape_text(from.shape), shape_text(to.shape));
  check_conversion(from, to);
}

Function define_copy(const FunctionRequest& request) {
  request.expect(2, request.pipelines.empty() ? 0 : 1);
  const Tensor& from = request.tensors[0];
  const Tensor& to = request.tensors[1];
  Function function{"copy", part_for(request.tensors)};
  function.alignment = 0;
  if (!request.pipelines.empty()) {
    request.tile();
    function.parameters.push_back({"libmathdx_pipeline", "tile"});
  } else if (!request.description) {
    function.parameters.push_back({"int*", "rank"});
    function.threads = function.part == Part::registers ? 1 : 0;  // a fragment's threads are its own
  }
  take(function, from, "from");
  take(function, to, "to");
  const std::string source = from.input_source("from", "alignment");
  const std::string target = to.source("to", "alignment");
  if (function.part == Part::registers) {
    check_counterparts(from, to);
    function.body = text("copy_fragment({}, {});", source, target);
    return function;
  }
  check_memory_copy(from, to);
  // Other blocks' tiles lie around this one in global memory.
  const std::string operands = to.space == CUBLASDX_MEMORY_SPACE_GMEM
                                   ? text("{0}, covered_by({0}, {1})", source, target)
                                   : text("{}, {}", source, target);
  const Description* crew = request.description         ? &*request.description
                            : request.pipelines.empty() ? nullptr
                                                        : &request.tile().description;
  function.body = from.is_private() || to.is_private() || (crew != nullptr && crew->spec.by_thread)
                      ? text("copy_alone({});", operands)
                  : crew == nullptr ? text("copy_among<threads>(*rank, {});", operands)
                                    : text("copy_by_crew<{}>({});", crew->crew_source(), operands);
  return function;
}

Function define_axpby(const FunctionRequest& request) {
  request.expect(2, 0);
  const Tensor& x = request.tensors[0];
  const Tensor& y = request.tensors[1];
  if (!x.partition) refuse("the first tensor of {} must be a fragment or an accumulator", request.name());
  check_counterparts(x, y);
  if (y.type.is_integer() && !x.type.is_integer())
    refuse("{} cannot be added to {}: copy it into a fragment of that type first", name_of(x.type),
           name_of(y.type));
  Function function{"axpby", Part::registers, {{"void*", "alpha"}}};
  take(function, x, "x");
  function.parameters.push_back({"void*", "beta"});
  take(function, y, "y");
  function.body = text("linked::axpby({}, {}, {}, {});", scalar_source(x.type, "alpha"), x.source("x"),
                       scalar_source(y.type, "beta"), y.source("y"));
  return function;
}

/// `body` may name the tensor as {}.
Function define_on_one(const FunctionRequest& request, const char* stem, const char* body,
                       const std::vector<Parameter>& more = {}) {
  request.expect(1, 0);
  Function function{stem, *body == '\0' ? Part::nothing : part_for(request.tensors)};
  take(function, request.tensors[0], "t");
  function.parameters.insert(function.parameters.end(), more.begin(), more.end());
  function.body = text(fmt::runtime(body), request.tensors[0].source("t"));
  return function;
}

Function define_map(const FunctionRequest& request) {
  request.expect(1, 0);
  const Tensor& tensor = request.tensors[0];
  const bool from_index = request.type == CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD;
  if (tensor.rank() != 2 || tensor.sum || (tensor.partition && !from_index) || tensor.storage_bytes() == 0) {
    refuse("{} takes a matrix in memory{}, not the {}", request.name(), from_index ? " or a fragment" : "",
           tensor.name());
  }
  if (tensor.storage_bytes() / tensor.stored().bytes() > unbounded)
    refuse("{} counts in an int, which is too short for the {}", request.name(), tensor.name());
  if (from_index) {
    return define_on_one(request, "map_idx2crd", "find_index({}, *index, row, col, value);",
                         {{"int*", "index"}, {"int*", "row"}, {"int*", "col"}, {"void*", "value"}});
  }
  return define_on_one(request, "map_crd2idx", "find_place({}, *row, *col, offset, value);",
                       {{"int*", "row"}, {"int*", "col"}, {"int*", "offset"}, {"void*", "value"}});
}

/// A question about a partition. `body` names the tensor's type as {}.
Function define_query(const FunctionRequest& request, const char* stem, const char* body,
                      const std::vector<Parameter>& parameters) {
  request.expect(1, 0);
  const Tensor& tensor = request.tensors[0];
  if (!tensor.partition)
    refuse("{} takes a fragment or an accumulator, not the {}", request.name(), tensor.name());
  return {stem, Part::registers, parameters, text(fmt::runtime(body), tensor.registers_source())};
}

Function define_by_type(const FunctionRequest& request) {
  if (request.type == CUBLASDX_DEVICE_FUNCTION_COPY) return define_copy(request);
  if (!request.pipelines.empty()) return define_on_pipelines(request);
  switch (request.type) {
    case CUBLASDX_DEVICE_FUNCTION_EXECUTE:
      return define_execute(request);
    case CUBLASDX_DEVICE_FUNCTION_COPY_WAIT:
      request.expect(0, 0);
      return {"copy_wait", Part::memory, {}, "dx::copy_wait();"};
    case CUBLASDX_DEVICE_FUNCTION_CLEAR:
      return define_on_one(request, "zero", "linked::clear({});");
    case CUBLASDX_DEVICE_FUNCTION_AXPBY:
      return define_axpby(request);
    case CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD:
    case CUBLASDX_DEVICE_FUNCTION_MAP_CRD2IDX:
      return define_map(request);
    case CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD_PARTITIONER:
      return define_query(request, "map_idx2crd_partitioner", "find_index<{}>(*index, row, col);",
                          {{"int*", "index"}, {"int*", "row"}, {"int*", "col"}});
    case CUBLASDX_DEVICE_FUNCTION_IS_THREAD_ACTIVE:
      return define_query(request, "is_thread_active", "*answer = {}::places().is_thread_active();",
                          {{"int*", "answer"}});
    case CUBLASDX_DEVICE_FUNCTION_IS_PREDICATED:
      return define_query(request, "is_predicated", "*answer = {}::Results::is_predicated();",
                          {{"int*", "answer"}});
    case CUBLASDX_DEVICE_FUNCTION_IS_INDEX_IN_BOUNDS:
      return define_query(request, "is_index_in_bounds", "*answer = is_index_in_bounds<{}>(*index);",
                          {{"int*", "index"}, {"int*", "answer"}});
    case CUBLASDX_DEVICE_FUNCTION_CREATE:
      request.accumulator();
      return define_on_one(request, "create", "linked::clear({});");
    // An accumulator owns nothing, and a product is complete when it returns.
    case CUBLASDX_DEVICE_FUNCTION_DESTROY:
      request.accumulator();
      return define_on_one(request, "destroy", "");
    case CUBLASDX_DEVICE_FUNCTION_FINISH_ACCUMULATION:
      request.accumulator();
      return define_on_one(request, "finish_accumulation", "");
    default:
      refuse("{} needs a pipeline: use cublasdxCreateDeviceFunctionWithPipelines", request.name());
  }
}

}  // namespace

void FunctionRequest::expect(std::size_t tensor_count, std::size_t pipeline_count) const {
  if (tensors.size() == tensor_count && pipelines.size() == pipeline_count) return;
  refuse("{} takes {} tensors and {} pipelines here, not {} and {}", name(), tensor_count, pipeline_count,
         tensors.size(), pipelines.size());
}

const Tensor& FunctionRequest::accumulator() const {
  expect(1, pipelines.size());
  if (!tensors[0].sum) refuse("{} takes an accumulator, not the {}", name(), tensors[0].name());
  return tensors[0];
}

const Pipeline& FunctionRequest::tile() const {
  if (!pipelines.back().is_tile) refuse("{} takes a tile pipeline, not a device pipeline", name());
  return pipelines.back();
}

void take(Function& function, const Tensor& tensor, const char* name) {
  function.parameters.push_back({tensor.struct_name(), name});
  function.structs.insert(tensor.struct_source());
}

Function define(const FunctionRequest& request) {
  enumerator(cublasdxDeviceFunctionTypeToStr, request.type, "the device function's type");
  Function function = define_by_type(request);
  Strings& options = function.compiler_options;
  const auto follow = [&](const Description& description) {
    function.architecture = {description.spec.sm, description.spec.modifier};
    // Every descriptor's copy_wait is the same.
    if (request.type != CUBLASDX_DEVICE_FUNCTION_COPY_WAIT)
      add_options(description.compiler_options, options);
  };
  if (request.description) follow(*request.description);
  for (const Tensor& tensor : request.tensors) add_options(tensor.compiler_options, options);
  for (const Pipeline& pipeline : request.pipelines) {
    follow(pipeline.description);
    add_options(pipeline.compiler_options, options);
  }
  return function;
}

Function define_on_pointers(const Descriptor& descriptor) {
  const Description description = descriptor.described();
  if (description.api == CUBLASDX_API_TENSORS)
    refuse(
        "a descriptor with CUBLASDX_API_TENSORS has no function of its own: use "
        "cublasdxCreateDeviceFunction");
  const bool is_dynamic = description.api == CUBLASDX_API_SMEM_DYNAMIC_LD;
  std::vector<Tensor> operands;
  operands.reserve(3);
  for (int i = 0; i < 3; ++i) operands.push_back(pointed_tensor(description.spec, i, is_dynamic));
  check_shared_bytes(description, operands);

  Function function{"execute", Part::product, {{"void*", "alpha"}}};
  for (int i = 0; i < 3; ++i) {
    const char name = static_cast<char>('a' + i);
    if (i == 2) function.parameters.push_back({"void*", "beta"});
    function.parameters.push_back({"void*", text("{}_data", name)});
    if (is_dynamic) function.parameters.push_back({"unsigned*", text("ld{}", name)});
    function.body += text("const Pointed {0}{{{0}_data, {{{1}}}}};\n  ", name,
                          is_dynamic ? text("static_cast<int>(*ld{})", name) : "");
    operands[i].space = CUBLASDX_MEMORY_SPACE_ANY;  // clients also pass global memory
  }
  function.body += update_source(description, operands[0], operands[1], operands[2]);
  function.compiler_options = description.compiler_options;
  function.architecture = {description.spec.sm, description.spec.modifier};
  function.chosen_symbol = descriptor.symbol;
  return function;
}

}  // namespace inlay::detail::mathdx
