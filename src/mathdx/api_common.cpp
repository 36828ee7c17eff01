// The entry points of libcommondx.h and libmathdx.h.
#include "inlay/compat/libmathdx.h"
#include "mathdx/entry.hpp"

namespace inlay::detail::mathdx {
namespace {

void give_version(std::array<int*, 3> out, std::array<int, 3> version) {
  for (int* part : out) required(part, "a part of the version");
  for (std::size_t i = 0; i < out.size(); ++i) *out[i] = version[i];
}

std::string_view image_of(commondxCode code, commondxCodeType type) {
  return Handles().get<Code>(code).image(type);
}

void set_integers(commondxCode code, commondxOption option, size_t count, const long long* values) {
  Handles().get<Code>(code).set(option, array_of(values, count, "values"));
}

void set_strings(commondxCode handle, commondxOption option, size_t count, const char* const* values) {
  const Handles handles;
  Code& code = handles.get<Code>(handle);
  if (code.result != nullptr) refuse("the option comes too late: the code is generated already");
  add_compiler_options(code.compiler_options, option, strings_of(values, count));
}

void give_option(commondxCode code, commondxOption option, size_t count, long long* out) {
  give_integers({Handles().get<Code>(code).get(option)}, count, out, commondxOptionToStr(option));
}

/// Asking for the last error must not replace it.
template <class Body>
commondxStatusType with_last_error(const Body& body) noexcept {
  try {
    body(last_error());
    return COMMONDX_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (...) {
    return COMMONDX_INTERNAL_ERROR;
  }
}

}  // namespace

extern "C" {

commondxStatusType mathdxGetVersion(int* version) {
  return guarded([&] {
    required(version, "version") =
        1000 * LIBMATHDX_VER_MAJOR + 100 * LIBMATHDX_VER_MINOR + LIBMATHDX_VER_PATCH;
  });
}
commondxStatusType mathdxGetVersionEx(int* major, int* minor, int* patch) {
  return guarded([&] {
    give_version({major, minor, patch}, {LIBMATHDX_VER_MAJOR, LIBMATHDX_VER_MINOR, LIBMATHDX_VER_PATCH});
  });
}
// These two are the versions that go with that of the interface.
commondxStatusType mathdxGetPackageVersion(int* year, int* month, int* patch) {
  return guarded([&] { give_version({year, month, patch}, {26, 6, 1}); });
}
commondxStatusType cublasdxGetVersion(int* major, int* minor, int* patch) {
  return guarded([&] { give_version({major, minor, patch}, {0, 7, 1}); });
}
commondxStatusType mathdxGetCommit(const char** commit) {
  return guarded([&] { required(commit, "commit") = LIBMATHDX_COMMIT " " INLAY_VERSION; });
}

commondxStatusType commondxGetLastErrorStrSize(size_t* size) {
  return with_last_error([&](const LastError& error) { required(size, "size") = error.cause.size() + 1; });
}
commondxStatusType commondxGetLastErrorStr(commondxStatusType* code, size_t size, char* value) {
  return with_last_error([&](const LastError& error) {
    commondxStatusType& status = required(code, "code");
    give_string(error.cause, size, value);
    status = error.status;
  });
}

commondxStatusType commondxCreateCode(commondxCode* code) {
  return guarded([&] { create(code, Code{}); });
}
commondxStatusType commondxDestroyCode(commondxCode code) {
  return guarded([&] { Handles().remove<Code>(code); });
}

commondxStatusType commondxSetCodeOptionInt64(commondxCode code, commondxOption option, long long value) {
  return guarded([&] { set_integers(code, option, 1, &value); });
}
commondxStatusType commondxSetCodeOptionInt64s(commondxCode code, commondxOption option, size_t count,
                                               const long long* values) {
  return guarded([&] { set_integers(code, option, count, values); });
}
commondxStatusType commondxSetCodeOptionStr(commondxCode code, commondxOption option, const char* value) {
  return guarded([&] { set_strings(code, option, 1, &value); });
}
commondxStatusType commondxSetCodeOptionStrs(commondxCode code, commondxOption option, size_t count,
                                             const char** values) {
  return guarded([&] { set_strings(code, option, count, values); });
}
commondxStatusType commondxGetCodeOptionInt64(commondxCode code, commondxOption option, long long* value) {
  return guarded([&] { give_option(code, option, 1, value); });
}
commondxStatusType commondxGetCodeOptionsInt64s(commondxCode code, commondxOption option, size_t size,
                                                long long* array) {
  return guarded([&] { give_option(code, option, size, array); });
}

commondxStatusType commondxGetCodeLTOIRSize(commondxCode code, size_t* size) {
  return guarded([&] { required(size, "size") = image_of(code, COMMONDX_CODE_TYPE_LTO).size(); });
}
commondxStatusType commondxGetCodeLTOIR(commondxCode code, size_t size, void* out) {
  return guarded([&] { give_bytes(image_of(code, COMMONDX_CODE_TYPE_LTO), size, out); });
}
commondxStatusType commondxGetCodeNumLTOIRs(commondxCode code, size_t* size) {
  return guarded([&] {
    image_of(code, COMMONDX_CODE_TYPE_LTO);
    required(size, "size") = 1;
  });
}
commondxStatusType commondxGetCodeLTOIRSizes(commondxCode code, size_t size, size_t* out) {
  return guarded([&] {
    const auto bytes = static_cast<long long>(image_of(code, COMMONDX_CODE_TYPE_LTO).size());
    give_integers({bytes}, size, out, "the list of LTO-IRs");
  });
}
commondxStatusType commondxGetCodeLTOIRs(commondxCode code, size_t size, void** out) {
  return guarded([&] {
    const std::string_view image = image_of(code, COMMONDX_CODE_TYPE_LTO);
    if (size != 1) refuse("the code has 1 LTO-IR, not {}", size);
    give_bytes(image, image.size(), required(out, "out"));
  });
}
commondxStatusType commondxGetCodePTXSize(commondxCode code, size_t* size) {
  return guarded([&] { required(size, "size") = image_of(code, COMMONDX_CODE_TYPE_PTX).size(); });
}
commondxStatusType commondxGetCodePTX(commondxCode code, size_t size, void* out) {
  return guarded([&] { give_bytes(image_of(code, COMMONDX_CODE_TYPE_PTX), size, out); });
}

}  // extern "C"
}  // namespace inlay::detail::mathdx
