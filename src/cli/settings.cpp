#include "cli/settings.hpp"

#include <filesystem>
#include <set>

#include "cli/output.hpp"
#include "facade/calls.hpp"
#include "jit/user_folder.hpp"
#include "npy/output_file.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

namespace fs = std::filesystem;

constexpr int settings_version = 1;
constexpr std::size_t most_settings_bytes = 4096;

/// What is wrong with contents that no version wrote.
struct Damage : Error {
  using Error::Error;
};

/// Null if there is none. Letter case does not matter.
Json member_of(const Json& object, std::string_view name) {
  for (const auto& [key, value] : object.items()) {
    if (detail::matches(key, name)) return value;
  }
  return {};
}

std::string describe(const Json& member) { return member.is_null() ? "missing" : member.dump(); }

/// The parser alone would stop at a NUL, and keep the last of two equal keys.
Json parse_object(const std::string& contents) {
  if (contents.empty()) throw Damage("it is empty");
  if (contents.size() > most_settings_bytes) {
    throw Damage(detail::text("it is longer than {} bytes", most_settings_bytes));
  }
  if (contents.find('\0') != std::string::npos) throw Damage("it has a NUL, so it is not text in UTF-8");
  std::set<std::string_view> seen;
  const auto refuse_repeats = [&](int depth, Json::parse_event_t event, const Json& key) {
    for (const std::string_view name : {"version", "precision"}) {
      if (event == Json::parse_event_t::key && depth == 1 && detail::matches(key.get<std::string>(), name) &&
          !seen.insert(name).second)
        throw Damage(detail::text("it has \"{}\" twice", name));
    }
    return true;
  };
  try {
    Json json = Json::parse(contents, refuse_repeats, true, true);
    if (!json.is_object()) throw Damage("it is not a JSON object");
    return json;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Damage(std::string(cause.substr(cause.find("] ") + 2)));
  }
}

Precision parse_settings(const std::string& path, const std::string& contents) {
  const Json json = parse_object(contents);
  const Json version = member_of(json, "version");
  if (!version.is_number() || version < 1)
    throw Damage(detail::text("its \"version\" is {}, not a number from 1 up", describe(version)));
  if (version > settings_version) {
    throw Error(
        detail::text("the settings file {} has version {}, and this Inlay reads version {}: use the "
                     "Inlay that wrote it, or delete it",
                     npy::quote(path), version.dump(), settings_version));
  }
  const Json name = member_of(json, "precision");
  if (const auto precision = detail::parse_precision(name.is_string() ? name.get<std::string>() : "")) {
    return *precision;
  }
  throw Damage(detail::text("its \"precision\" is {}, not one of {}", describe(name),
                            detail::facade::precision_choices));
}

Precision read_settings(const std::string& path) {
  std::error_code failure;
  const fs::file_type type = fs::status(path, failure).type();
  if (type == fs::file_type::not_found) return Precision::native;
  // Opening a pipe would wait for its writer.
  if (!failure && type != fs::file_type::regular) {
    throw Error(detail::text("the settings file {} is not a regular file: remove it", npy::quote(path)));
  }
  std::string contents(most_settings_bytes + 1, '\0');
  contents.resize(npy::InputFile(path).read(contents.data(), contents.size()));
  return parse_settings(path, contents);
}

std::string describe_damage(const std::string& path, const Damage& damage) {
  return detail::text("the settings file {} is damaged: {}", npy::quote(path), npy::escaped(damage.what()));
}

}  // namespace

std::string settings_path() {
  const fs::path folder = detail::jit::user_folder("XDG_CONFIG_HOME", ".config");
  return folder.empty() ? folder : folder / "settings.json";
}

Precision saved_precision() {
  const std::string path = settings_path();
  try {
    return read_settings(path);
  } catch (const Damage& damage) {
    throw Error(detail::text("{}; 'inlay set precision fp32' replaces it", describe_damage(path, damage)));
  }
}

void save_precision(Precision precision) {
  const std::string path = settings_path();
  if (path.empty())
    throw Error("there is nowhere to keep settings: set XDG_CONFIG_HOME or HOME to a full path");
  try {
    read_settings(path);
  } catch (const Damage& damage) {
    note(detail::text("{}; replacing it", describe_damage(path, damage)));
  }
  std::error_code failure;
  if (fs::create_directories(fs::path(path).parent_path(), failure); failure) {
    throw Error(detail::text("cannot make the folder of {}: {}", npy::quote(path), failure.message()));
  }
  const std::string contents =
      to_text({{"version", settings_version}, {"precision", detail::facade::name_of_precision(precision)}});
  npy::OutputFile file(path);
  file.write(contents.data(), contents.size());
  file.commit();
}

}  // namespace inlay::cli
