#include <algorithm>

#include "host/type_names.hpp"
#include "mathdx/definitions.hpp"
#include "mathdx/refusal.hpp"

namespace inlay::detail::mathdx {
namespace {

const Parameter device_parameter{"libmathdx_pipeline", "device"};
const Parameter tile_parameter{"libmathdx_pipeline", "tile"};
const Parameter row_parameter{"int*", "row"};
const Parameter col_parameter{"int*", "col"};

/// `call` is a member of linked::Tile.
Function on_tile(const Pipeline& pipeline, const char* stem, const std::vector<Parameter>& parameters,
                 const std::string& call) {
  const Ring ring = ring_of(pipeline);
  Function function{stem, Part::pipeline, parameters};
  function.body = text("using Here = Tile<{}, {}, {}, {}>;\n  {}", pipeline.description.crew_source(),
                       ring.source, pipeline.a->rank(), pipeline.b->rank(), call);
  function.needs_sm90a = ring.plan.by_tma;
  return function;
}

/// The tile pipeline's own.
const Tensor& accumulator_of(const FunctionRequest& request) {
  request.expect(1, 1);
  const Description& description = request.tile().description;
  const Tensor& accumulator = request.accumulator();
  if (accumulator.partition->source != partition_of(description).source ||
      *accumulator.sum != description.spec.sum())
    refuse("the accumulator is not the pipeline's: take both from descriptors with the same operators");
  return accumulator;
}

Function define_create(const FunctionRequest& request) {
  if (!request.tensors.empty()) {
    const Tensor& accumulator = accumulator_of(request);
    Function function{
        "create", Part::registers, {tile_parameter}, text("linked::clear({});", accumulator.source("c"))};
    take(function, accumulator, "c");
    return function;
  }
  request.expect(0, 1);
  const Pipeline& pipeline = request.pipelines[0];
  if (pipeline.is_tile) {
    return on_tile(pipeline, "create",
                   {device_parameter, tile_parameter, {"char*", "shared"}, row_parameter, col_parameter},
                   "Here::create(device.ptr, tile.ptr, shared, row, col);");
  }
  const Ring ring = ring_of(pipeline);
  Function function{"create", Part::pipeline, {device_parameter}};
  take(function, *pipeline.a, "a");
  take(function, *pipeline.b, "b");
  function.body = text("create_pipeline<{}>(device.ptr, {}, {});", ring.source, pipeline.a->source("a"),
                       pipeline.b->source("b"));
  function.needs_sm90a = ring.plan.by_tma;
  return function;
}

Function define_reset(const FunctionRequest& request) {
  request.expect(0, request.pipelines.size() == 1 ? 1 : 2);
  const Pipeline& tile = request.tile();
  // Every execute starts at the beginning of K.
  if (request.pipelines.size() == 1) return {"reset", Part::nothing, {tile_parameter}};
  Pipeline device = request.pipelines[0];
  const bool is_device = !std::exchange(device.is_tile, true);
  if (!is_device || pipeline_name(device) != pipeline_name(tile))
    refuse("{} takes a device pipeline, and then a tile pipeline that was made from it", request.name());
  return on_tile(tile, "reset", {device_parameter, tile_parameter, row_parameter, col_parameter},
                 "Here::reset(device.ptr, tile.ptr, row, col);");
}

}  // namespace

Function define_on_pipelines(const FunctionRequest& request) {
  switch (request.type) {
    case CUBLASDX_DEVICE_FUNCTION_CREATE:
      return define_create(request);
    case CUBLASDX_DEVICE_FUNCTION_DESTROY:
      request.expect(0, 1);
      if (!request.pipelines[0].is_tile) return {"destroy", Part::nothing, {device_parameter}};
      return on_tile(request.tile(), "destroy", {tile_parameter}, "Here::destroy(tile.ptr);");
    case CUBLASDX_DEVICE_FUNCTION_RESET:
      return define_reset(request);
    case CUBLASDX_DEVICE_FUNCTION_EXECUTE: {
      const Tensor& accumulator = accumulator_of(request);
      Function function = on_tile(request.tile(), "execute", {tile_parameter},
                                  text("Here::execute(tile.ptr, {});", accumulator.source("c")));
      take(function, accumulator, "c");
      return function;
    }
    case CUBLASDX_DEVICE_FUNCTION_EPILOGUE: {
      const Tensor& accumulator = accumulator_of(request);
      Function function =
          on_tile(request.tile(), "epilogue", {tile_parameter}, "if (Here::holds_sums()) callback(c, data);");
      take(function, accumulator, "c");
      function.parameters.push_back({"void*", "data"});
      function.callback = "";
      return function;
    }
    default:
      refuse("{} takes no pipeline, but has {}", request.name(), request.pipelines.size());
  }
}

}  // namespace inlay::detail::mathdx
