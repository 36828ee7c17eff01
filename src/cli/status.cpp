// inlay status: what this machine offers.

#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/settings.hpp"
#include "cpu/machine.hpp"
#include "cuda/device.hpp"
#include "cuda/library.hpp"
#include "host/type_names.hpp"
#include "jit/compiler.hpp"
#include "npy/file.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

namespace cpu = detail::cpu;
namespace cuda = detail::cuda;

/// The same facts for people and for programs.
struct Status {
  std::string text;
  Json json{{"ok", true}};

  void add(std::string_view label, const std::string& line, const char* key, Json value) {
    text += detail::text("{:<10}{}\n", label, npy::escaped(line));
    json[key] = std::move(value);
  }

  void add_absent(std::string_view label, const char* key, const std::string& reason) {
    add(label, detail::text("none: {}", reason), key, {{"available", false}, {"reason", reason}});
  }
};

void add_gpu(Status& status, const Context& context) {
  if (!context.has_gpu()) return status.add_absent("gpu", "gpu", context.why_no_gpu());
  const cuda::DeviceFacts& facts = cuda::Device::get(context.device()).facts();
  const std::string capability = detail::text("{}.{}", facts.sm / 10, facts.sm % 10);
  status.add("gpu",
             detail::text("{} (device {} of {}), compute capability {}, {} multiprocessors, {:.1f} GiB",
                          facts.name, context.device(), cuda::device_count(), capability,
                          facts.multiprocessors, static_cast<double>(facts.memory_bytes) / 0x1p30),
             "gpu",
             {{"available", true},
              {"name", facts.name},
              {"device", context.device()},
              {"device_count", cuda::device_count()},
              {"compute_capability", capability},
              {"multiprocessors", facts.multiprocessors},
              {"memory_bytes", facts.memory_bytes}});
}

void add_library(Status& status, const char* name, const cuda::LibraryStatus& library,
                 const char* prefix = "") {
  if (!library.loaded()) return status.add_absent(name, name, library.failure);
  const std::string version = detail::text("{}.{}", library.major, library.minor);
  status.add(name, detail::text("{}{} ({})", prefix, version, library.path), name,
             {{"available", true}, {"version", version}, {"path", library.path}});
}

void add_cpu(Status& status) {
  const char* isa = cpu::name_of(cpu::chosen_isa());
  const int threads = cpu::thread_count();
  status.add("cpu", detail::text("{}, {} thread{}", isa, threads, threads == 1 ? "" : "s"), "cpu",
             {{"instruction_set", isa}, {"threads", threads}});
}

void add_backends(Status& status, const Context& context) {
  std::string names;
  Json list = Json::array();
  for (const Backend backend : real_backends) {
    if (obstacle_to(backend, context) != nullptr) continue;
    names += detail::text("{}{}", names.empty() ? "" : ", ", detail::name_of(backend));
    list.push_back(detail::name_of(backend));
  }
  status.add("backends", names, "backends", list);
}

void add_cache(Status& status) {
  const std::string folder = detail::jit::cache_directory();
  status.add("cache", folder.empty() ? "none: set INLAY_CACHE_DIR or HOME" : folder, "cache_directory",
             folder.empty() ? Json() : Json(folder));
}

/// Settings that cannot be used hide nothing else about the machine.
void add_settings(Status& status) {
  const std::string path = settings_path();
  try {
    const char* name = detail::facade::name_of_precision(saved_precision());
    status.add("precision", detail::text("{} for random matrices", name), "precision", name);
  } catch (const Error& error) {
    status.add("precision", detail::text("unknown: {}", error.what()), "precision", Json());
    status.json["settings_error"] = error.what();
  }
  status.add("settings", path.empty() ? "none: set XDG_CONFIG_HOME or HOME" : path, "settings_file",
             path.empty() ? Json() : Json(path));
}

}  // namespace

void run_status(const Console& console) {
  const Context context;
  Status status;
  status.add("version", INLAY_VERSION, "version", INLAY_VERSION);
  add_backends(status, context);
  add_gpu(status, context);
  add_library(status, "driver", cuda::driver_status(), "for CUDA ");
  add_library(status, "nvrtc", cuda::nvrtc_status());
  add_library(status, "cublas", cuda::cublas_status());
  add_cpu(status);
  add_cache(status);
  add_settings(status);
  print(console.json ? to_text(status.json) : status.text, console.stream);
}

}  // namespace inlay::cli
