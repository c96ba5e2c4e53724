// Options as constants whose type says what they give. A command lists them, and reads each by the same constant:
//
//   constexpr Switch strict{"--strict", "Fail on warnings too."};
//   const bool is_strict = arguments[strict];
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// The help shows these in one way for every option, so its own text never repeats them.
struct OptionDetails {
  /// What holds when the option is absent: a value, or a few words.
  std::string_view by_default;
  /// The variable that supplies the value when the flag is absent.
  std::string_view variable;
  /// When not empty, the only values allowed, between spaces. They match in any letter case.
  std::string_view choices;
  bool required = false;
  bool repeatable = false;
  /// Set on a flag that came to a released command, so that an abbreviation such as `--w` keeps its meaning.
  bool yields_abbreviations = false;
  bool follows_dashes = false;
};

/// What parsing, the help and completion know of any option.
struct Option {
  /// "-w,--wheel-dir" for a flag, or a bare upper-case word such as "WHEEL" for a positional argument.
  std::string_view names;
  /// The placeholder for a flag's value ("DIR"); empty for a switch and a positional argument.
  std::string_view value;
  /// Whole sentences. A flag's starts with an imperative, and completion shows the first alone.
  std::string_view help;
  OptionDetails details;
  /// The title of the flag's section in the help.
  std::string_view heading = "Options";

  bool positional() const { return !names.starts_with('-'); }
  /// The last of `names`.
  std::string key() const { return std::string(names.substr(names.rfind(',') + 1)); }
  std::vector<std::string> choices() const;
};

struct Switch : Option {
  constexpr Switch(std::string_view flag, std::string_view purpose, OptionDetails more = {})
      : Option{flag, "", purpose, more} {}
};

/// Given twice, the last value counts.
struct OptionalValue : Option {
  constexpr OptionalValue(std::string_view flag, std::string_view placeholder, std::string_view purpose,
                          OptionDetails more = {})
      : Option{flag, placeholder, purpose, more} {}
};

/// Gives `usual` when it is absent.
struct DefaultedValue : Option {
  constexpr DefaultedValue(std::string_view flag, std::string_view placeholder, std::string_view usual,
                           std::string_view purpose, OptionDetails more = {})
      : Option{flag, placeholder, purpose, more} {
    details.by_default = usual;
  }
};

struct RequiredValue : Option {
  constexpr RequiredValue(std::string_view flag, std::string_view placeholder, std::string_view purpose,
                          OptionDetails more = {})
      : Option{flag, placeholder, purpose, more} {
    details.required = true;
  }
};

struct ValueList : Option {
  constexpr ValueList(std::string_view flag, std::string_view placeholder, std::string_view purpose,
                      OptionDetails more = {})
      : Option{flag, placeholder, purpose, more} {
    details.repeatable = true;
  }
};

/// The words after `--`, as they are.
struct TrailingCommand : ValueList {
  constexpr explicit TrailingCommand(std::string_view purpose) : ValueList("COMMAND", "", purpose) {
    details.follows_dashes = true;
  }
};

/// A whole number from `least` to `most`.
struct Number : Option {
  constexpr Number(std::string_view flag, std::string_view placeholder, std::string_view purpose, unsigned lowest,
                   unsigned highest, OptionDetails more = {})
      : Option{flag, placeholder, purpose, more}, least(lowest), most(highest) {}

  unsigned least;
  unsigned most;
};

/// The same option, explained for another command.
template <typename Kind>
constexpr Kind reworded(Kind option, std::string_view help) {
  option.help = help;
  return option;
}

/// The same option, for a command that was released without it. See `yields_abbreviations`.
template <typename Kind>
constexpr Kind added_later(Kind option) {
  option.details.yields_abbreviations = true;
  return option;
}

namespace common_flag {
inline constexpr Switch help{"-h,--help", "Print this help and exit."};
inline constexpr Switch verbose{"-v,--verbose", "Print more detail."};
inline constexpr Switch version{"-V,--version", "Print the version and exit."};
}  // namespace common_flag

/// Every command takes these, and none lists them.
inline constexpr std::array<Option, 3> common_options{common_flag::help, common_flag::verbose, common_flag::version};

/// What the user gave. Asking for an option that the command does not list is an error.
class Arguments {
 public:
  /// `given` has the values by `Option::key`.
  explicit Arguments(std::map<std::string, std::vector<std::string>> given) : given_(std::move(given)) {}

  bool operator[](const Switch& option) const { return count(option) > 0; }
  std::optional<std::string> operator[](const OptionalValue& option) const;
  std::string operator[](const DefaultedValue& option) const;
  const std::string& operator[](const RequiredValue& option) const { return values(option).back(); }
  const std::vector<std::string>& operator[](const ValueList& option) const { return values(option); }
  /// Refuses a value that is no such number.
  std::optional<unsigned> operator[](const Number& option) const;

  /// Whether the command has the option at all.
  bool takes(const Option& option) const { return given_.contains(option.key()); }
  /// How often it was given.
  size_t count(const Option& option) const { return values(option).size(); }

 private:
  const std::vector<std::string>& values(const Option& option) const;

  std::map<std::string, std::vector<std::string>> given_;
};

/// Joins lists of options that several commands share.
std::vector<Option> concat(const std::vector<std::vector<Option>>& lists);

/// Gives the options a section of their own in the help.
std::vector<Option> under_heading(std::string_view heading, std::vector<Option> options);

}  // namespace truewheel
