#include "mathdx/function.hpp"

#include <algorithm>

#include "jit/hash.hpp"
#include "jit/headers.hpp"
#include "mathdx/names.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr std::size_t longest_identifier = 1024;

/// C++'s keywords, and CUDA's names that are no functions.
constexpr std::string_view taken_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline"
    " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct "
    "switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
    "void"
    " volatile wchar_t while xor xor_eq main defined NULL threadIdx blockIdx blockDim gridDim warpSize ";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[noreturn]] void refuse_option(cublasdxDeviceFunctionOption option) {
  const char* name =
      cublasdxDeviceFunctionOptionToStr(enumerator(cublasdxDeviceFunctionOptionToStr, option, "the option"));
  switch (option) {
    case CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT:
      refuse("{} is an integer, and only a copy takes it", name);
    case CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS:
      refuse("{} is an integer, and only a copy that was made with LIBMATHDX_NONE takes it", name);
    case CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK:
      refuse("{} is a string, and only an epilogue takes it", name);
    case CUBLASDX_DEVICE_FUNCTION_OPTION_SYMBOL_NAME:
      break;
  }
  refuse("{} is a string", name);
}

}  // namespace

void add_options(const Strings& more, Strings& options) {
  if (std::search(options.begin(), options.end(), more.begin(), more.end()) == options.end())
    options.insert(options.end(), more.begin(), more.end());
}

std::string checked_identifier(const std::string& name, const char* what) {
  if (name.empty() || name.size() > longest_identifier)
    refuse("{} has {} characters, but an identifier has 1 to {}", what, name.size(), longest_identifier);
  const auto wrong = std::ranges::find_if(name, [](char c) { return !is_letter(c) && !is_digit(c); });
  if (wrong != name.end() || is_digit(name[0])) {
    const std::size_t at = is_digit(name[0]) ? 0 : wrong - name.begin();
    refuse("{} is not an identifier: it has byte {} at position {}", what,
           int{static_cast<unsigned char>(name[at])}, at);
  }
  const bool is_reserved = name.starts_with("__") || name.starts_with("INLAY_") || name == "_Pragma" ||
                           name.starts_with("libmathdx_") ||
                           taken_words.find(" " + name + " ") != taken_words.npos;
  if (is_reserved) refuse("{} cannot be '{}', which is a reserved word", what, name);
  return name;
}

void Function::set(cublasdxDeviceFunctionOption option, long long value) {
  if (option == CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT && alignment) {
    alignment = checked_alignment(value, {Real::int8}, "a copy's alignment");
  } else if (option == CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS && threads) {
    if (value < 1 || value > 1024) refuse("a copy has 1 to 1024 threads, not {}", value);
    threads = static_cast<int>(value);
  } else {
    refuse_option(option);
  }
}

void Function::set(cublasdxDeviceFunctionOption option, const std::string& value) {
  if (option == CUBLASDX_DEVICE_FUNCTION_OPTION_SYMBOL_NAME) {
    chosen_symbol = checked_identifier(value, "the symbol");
  } else if (option == CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK && callback) {
    callback = checked_identifier(value, "the callback's name");
  } else {
    refuse_option(option);
  }
}

std::string Function::symbol() const {
  if (!chosen_symbol.empty()) return chosen_symbol;
  std::string all = jit::embedded_headers().hash + source_as("");
  for (const std::string& option : compiler_options) all += "\n" + option;
  return text("cublasdx_{}_{:016x}", stem, jit::hash_of(all));
}

std::string Function::source() const {
  if (threads == 0)
    refuse("a copy that was made with LIBMATHDX_NONE needs CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS");
  if (callback == "") refuse("an epilogue needs CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK");
  return source_as(symbol());
}

// Each of the client's names stands in a namespace of its own, where it hides nothing.
// Copies of a generated symbol merge when they are linked. Those of a chosen one may differ, so they clash.
std::string Function::source_as(const std::string& name) const {
  const std::string id = text("{:x}", jit::hash_of(name));
  std::string declared;
  std::string passed;
  for (const Parameter& parameter : parameters) {
    const char* comma = passed.empty() ? "" : ", ";
    declared += text("{}{} {}", comma, parameter.type, parameter.name);
    passed += comma + parameter.name;
  }
  std::string result = chosen_symbol.empty() ? "" : text("#undef {}\n", name);
  if (callback) {
    result += text(
        "#undef {1}\nnamespace callback_{0} {{ extern \"C\" __device__ void {1}(libmathdx_tensor_0s_0s, "
        "void*); }}\n",
        id, *callback);
  }
  result += text("__device__ __forceinline__ void body_{}({}) {{\n", id, declared);
  if (alignment) result += text("  constexpr int alignment = {};\n", *alignment);
  if (threads) result += text("  constexpr int threads = {};\n", *threads);
  if (callback) result += text("  constexpr auto callback = &callback_{}::{};\n", id, *callback);
  return result + text(
                      "  {}\n}}\nnamespace function_{} {{\nextern \"C\" __device__ {}void {}({}) {{ "
                      "body_{}({}); }}\n}}\n",
                      body, id, chosen_symbol.empty() ? "__forceinline__ __attribute__((used)) " : "", name,
                      declared, id, passed);
}

}  // namespace inlay::detail::mathdx
