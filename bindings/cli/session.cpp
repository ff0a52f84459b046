#include "session.hpp"

#include "failure.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using Reader = Option::Reader;

std::string why_unused(Reader reader) {
  if (reader == Reader::import) return "no other program's results were read";
  if (reader == Reader::goal) return "MCMC had no --until-ess or --until-mcse to reach";
  return std::string("no model file was fitted") + (reader == Reader::inla   ? " by INLA"
                                                    : reader == Reader::mcmc ? " by MCMC"
                                                                             : "");
}

}  // namespace

Session::Session(Invocation invocation)
    : arguments_(std::move(invocation.arguments)),
      options_(make<tenon_options>(tenon_options_new)) {
  for (const Option& option : invocation.command.options()) {
    if (option.reader != Reader::command && arguments_.has(option.name)) unused_.push_back(option);
    if (option.key == nullptr) continue;
    for (const std::string& value : arguments_.all(option.name)) set(option.key, value.c_str());
  }
  if (const char* names = arguments_.one("--names")) set("rename", read_text(names).c_str());
  if (!arguments_.has("--json")) set("hide", "warnings");  // standard error has them
  plan_outputs();
  call(tenon_options_set_progress, options_.get(), show_progress, nullptr);
}

// The library hears of every output, and so refuses a bad one before any time goes into fitting.
void Session::plan_outputs() {
  if (const char* path = arguments_.one("--html")) outputs_.push_back({"", "html", path});
  if (const char* path = arguments_.one("--draws-csv")) outputs_.push_back({"draws", "csv", path});
  for (const char* format : {"csv", "svg"}) {
    const std::string option = std::string("--") + format;
    for (const std::string& given : arguments_.all(option)) {
      const NamedPath output = split_named_path(given, option, "PART=FILE");
      plan_part(output.name, format);
      outputs_.push_back({output.name, format, output.path});
    }
  }
  const auto announce = [&](const char* path) {
    refuse_overwriting(path, arguments_.all("--names"));
    set("output", path);
  };
  for (const Output& output : outputs_) announce(output.path.c_str());
  if (const char* path = arguments_.one("--save")) announce(path);
}

void Session::plan_part(const std::string& part, std::string_view format) {
  const auto refuses_a_slip = make<tenon_options>(tenon_options_new);
  call(tenon_options_set, refuses_a_slip.get(), "show", part.c_str());
  if (format == "svg" && part.find("_plot") == std::string::npos) {
    throw Failure(kBadInput, "--svg takes a figure, and " + part + " is a table; use --csv");
  }
  if (part == "effects" || part == "fitted") set("keep_effects", "true");
}

void Session::set(const char* key, const char* value) {
  call(tenon_options_set, options_.get(), key, value);
  if (std::string_view(key) == "method") samples_ = std::string_view(value) == "mcmc";
}

void Session::used(Reader reader) {
  std::erase_if(unused_, [&](const Option& option) { return option.reader == reader; });
  const bool has_goal = arguments_.has("--until-ess") || arguments_.has("--until-mcse");
  if (reader == Reader::mcmc && has_goal) used(Reader::goal);
}

Owned<tenon_model> Session::read_model(const char* path) const {
  return make<tenon_model>(tenon_model_read, path, nullptr, 0, options());
}

Owned<tenon_fit> Session::fit(const tenon_model* model) {
  used(Reader::fit);
  used(samples_ ? Reader::mcmc : Reader::inla);
  return make<tenon_fit>(tenon_fit_new, model, options());
}

Owned<tenon_fit> Session::open_fit(std::span<const std::string> paths, Source usual) {
  std::vector<Owned<tenon_table>> tables;
  for (const std::string& path : paths) {
    const Source source = source_of(path, usual);
    if (source == Source::elsewhere) {
      tables.push_back(make<tenon_table>(tenon_table_read, path.c_str(), path.c_str()));
    } else if (paths.size() > 1) {
      throw Failure(kBadInput, path + " stands for a whole fit, and goes with no other file");
    } else {
      return source == Source::model ? fit(read_model(path.c_str()).get())
                                     : make<tenon_fit>(tenon_fit_read, path.c_str(), options());
    }
  }
  used(Reader::import);
  return make<tenon_fit>(tenon_fit_import, pointers(tables).data(), std::ssize(tables), options());
}

void Session::save(const tenon_fit* fit) const {
  if (!arguments_.has("--save")) return;
  const Uninterrupted until_written;
  call(tenon_fit_write, fit, options(), arguments_.one("--save"));
}

void Session::deliver(const Owned<tenon_report>& report) const {
  for (const Output& output : outputs_) {
    const Uninterrupted until_written;
    call(tenon_report_write, report.get(), output.part.empty() ? nullptr : output.part.c_str(),
         output.format, output.path.c_str());
  }
  const char* text = nullptr;
  call(tenon_report_render, report.get(), nullptr, arguments_.has("--json") ? "json" : "text",
       &text);
  for (const std::string& warning : text_column(report.get(), "warnings", "warning")) {
    print_message("warning", warning);
  }
  for (const Option& option : unused_) {
    print_message("warning",
                  std::string(option.name) + " did nothing, as " + why_unused(option.reader));
  }
  print_result(text);
}

}  // namespace cli
