#include "mathdx/code.hpp"

#include <algorithm>
#include <map>

#include "cuda/library.hpp"
#include "inlay/host/options.hpp"
#include "mathdx/names.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr int oldest_sm = 750;

const char* header_of(Part part) {
  switch (part) {
    case Part::nothing:
      return "inlay/linked/storage.hpp";
    case Part::memory:
      return "inlay/linked/memory.cuh";
    case Part::registers:
      return "inlay/linked/registers.cuh";
    case Part::product:
      return "inlay/linked/product.cuh";
    case Part::pipeline:
      break;
  }
  return "inlay/linked/pipeline.cuh";
}

/// Each function once, in the order of their symbols.
std::string source_of(const std::vector<Function>& functions) {
  std::set<std::string> preamble{"struct libmathdx_pipeline { void* ptr; };"};
  std::map<std::string, std::string> sources;
  for (const Function& function : functions) {
    preamble.insert(text("#include <{}>", header_of(function.part)));
    preamble.insert(function.structs.begin(), function.structs.end());
    const std::string source = function.source();
    if (sources.emplace(function.symbol(), source).first->second != source)
      refuse("two different functions have the symbol '{}'", function.symbol());
  }
  for (const Function& function : functions) {
    if (function.callback && sources.contains(*function.callback))
      refuse("'{}' is both a callback and the symbol of a generated function", *function.callback);
  }
  std::string result;
  for (const std::string& line : preamble) result += line + "\n";
  result += "namespace inlay::detail::linked {\n";
  for (const auto& [symbol, source] : sources) result += source;
  return result + "}\n";
}

Architecture target_among(const std::vector<Function>& functions) {
  Architecture newest;
  for (const Function& function : functions) {
    const Architecture& own = function.architecture;
    if (function.needs_sm90a) return own;
    if (std::pair(own.sm, own.modifier) > std::pair(newest.sm, newest.modifier)) newest = own;
  }
  if (newest.sm == 0)
    refuse("the code needs COMMONDX_OPTION_TARGET_SM, since none of its functions has a descriptor");
  return newest;
}

}  // namespace

void Code::set(commondxOption option, std::span<const long long> values) {
  const char* name = commondxOptionToStr(enumerator(commondxOptionToStr, option, "the option"));
  if (result != nullptr) refuse("{} comes too late: the code is generated already", name);
  if (option == COMMONDX_OPTION_TARGET_SM) {
    target = architecture_of(values, name);
    return;
  }
  if (option != COMMONDX_OPTION_TARGET_CODE && option != COMMONDX_OPTION_CODE_CONTAINER)
    refuse("{} cannot be set to an integer", name);
  if (values.size() != 1) refuse("{} takes 1 value, not {}", name, values.size());
  if (option == COMMONDX_OPTION_TARGET_CODE) {
    type = enumerator(commondxCodeTypeToStr, values[0], name);
    return;
  }
  const commondxCodeContainer container = enumerator(commondxCodeContainerToStr, values[0], name);
  if (container == COMMONDX_CODE_CONTAINER_FATBIN) refuse("code comes as LTO-IR or as PTX, not in a fatbin");
  type = container == COMMONDX_CODE_CONTAINER_PTX ? COMMONDX_CODE_TYPE_PTX : COMMONDX_CODE_TYPE_LTO;
}

long long Code::get(commondxOption option) const {
  switch (enumerator(commondxOptionToStr, option, "the option")) {
    case COMMONDX_OPTION_TARGET_SM:
      if (target.sm == 0) refuse("COMMONDX_OPTION_TARGET_SM is not set");
      return target.sm;
    case COMMONDX_OPTION_TARGET_CODE:
      return type;
    case COMMONDX_OPTION_CODE_CONTAINER:
      return type == COMMONDX_CODE_TYPE_PTX ? COMMONDX_CODE_CONTAINER_PTX : COMMONDX_CODE_CONTAINER_LTOIR;
    case COMMONDX_OPTION_CODE_ISA:
      image(type);
      return 1000 * cuda::nvrtc_status().major + 10 * cuda::nvrtc_status().minor;
    default:
      refuse("{} is not an integer", commondxOptionToStr(option));
  }
}

jit::Request Code::request_for(const std::vector<Function>& functions) const {
  if (result != nullptr) refuse("the code is generated already: make another code object");
  if (functions.empty()) refuse("the code needs at least one function");
  const std::string source = source_of(functions);
  const Architecture chosen = target.sm > 0 ? target : target_among(functions);
  if (chosen.sm < oldest_sm)
    refuse("the target is SM {}, but the oldest that Inlay runs on is {}", chosen.sm, oldest_sm);
  Strings options;
  for (const Function& function : functions) {
    if (function.needs_sm90a && !chosen.is_sm90a()) {
      refuse(
          "a pipeline for SM 900 with COMMONDX_ARCH_MODIFIER_ARCH_SPECIFIC needs that target, not SM {} with "
          "{}",
          chosen.sm, commondxArchModifierToStr(static_cast<commondxArchModifier>(chosen.modifier)));
    }
    add_options(function.compiler_options, options);
  }
  add_options(compiler_options, options);
  const bool is_ptx = type == COMMONDX_CODE_TYPE_PTX;
  if (is_ptx) add_options({"-rdc=true"}, options);
  const jit::Target as{chosen.sm / 10, is_ptx ? jit::CodeKind::ptx : jit::CodeKind::lto_ir,
                       !chosen.is_sm90a()};
  return {header_of(Part::nothing), "", as, source, options};
}

std::string_view Code::image(commondxCodeType wanted) const {
  if (result == nullptr)
    refuse("the code is not generated yet: finalize a descriptor or device functions into it");
  if (wanted != type) {
    refuse("the code is {}: set COMMONDX_OPTION_TARGET_CODE to {} before it is generated",
           commondxCodeTypeToStr(type), commondxCodeTypeToStr(wanted));
  }
  return {result->image.c_str(), result->image.size() + (type == COMMONDX_CODE_TYPE_PTX ? 1 : 0)};
}

const jit::Code& generate(const jit::Request& request) {
  try {
    const std::vector<int>& known = cuda::nvrtc_targets();
    if (!known.empty() && !std::ranges::binary_search(known, request.target.sm)) {
      refuse("the target is SM {}, which NVRTC {}.{} does not know: it has some from {} to {}",
             10 * request.target.sm, cuda::nvrtc_status().major, cuda::nvrtc_status().minor,
             10 * known.front(), 10 * known.back());
    }
    return jit::compile(request);
  } catch (const Error& error) {
    throw Refusal(error.what(), COMMONDX_COMPILATION_ERROR);
  }
}

}  // namespace inlay::detail::mathdx
