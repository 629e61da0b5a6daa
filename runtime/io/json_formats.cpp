// A relation is a list of rows, and a row or a record is a list of its values or an object of them by name.
#include "runtime/io/json_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/input_bytes.hpp"
#include "runtime/io/text_buffer.hpp"
#include "runtime/numerals.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Column;
using frontend::Kind;
using frontend::Relation;
using frontend::Value;
using frontend::ValueType;
using nlohmann::json;

/// A list is only named, as spelling out a deep one would recurse.
std::string describe(const json& node) { return node.is_structured() ? node.type_name() : node.dump(); }

Value read_numeral(const json& node, Kind kind) {
  // Soufflé writes a large unsigned as the negative number with its bits.
  if (kind == Kind::Unsigned && node.is_number_integer()) return node.get<Value>();
  const std::string text = node.is_string() ? node.get<std::string>() : describe(node);
  Value value = 0;
  if (const std::errc error = parse_numeral(text, kind, value); error != std::errc{})
    throw BadFact::numeral(kind, text, error);
  return value;
}

/// Reads rows with a stack of its own, as a list of records may be deeper than the thread's.
class JsonReader {
 public:
  explicit JsonReader(Dictionary& dictionary) : dictionary_(dictionary) {}

  void read_row(const json& row, std::span<const Column> columns, std::vector<Value>& values) {
    if (columns.empty()) return;
    open(row, {.fields = columns}, values);
    while (!open_.empty()) {
      const Open& top = open_.back();
      if (const std::size_t done = values.size() - top.first; done < top.fields.size()) {
        const Column& field = top.fields[done];
        if (top.node->is_object() && !top.node->contains(field.name))
          throw BadFact(fmt::format("{} is missing", field.name));
        read_value(top.node->is_object() ? top.node->at(field.name) : top.node->at(done), field, values);
        continue;
      }
      if (top.type != nullptr) {
        const Value packed = dictionary_.pack(*top.type, top.branch, std::span(values).subspan(top.first));
        values.resize(top.first);
        values.push_back(packed);
      }
      open_.pop_back();
    }
  }

 private:
  struct Open {
    const ValueType* type = nullptr;  ///< Null for the row itself.
    const frontend::Branch* branch = nullptr;
    std::span<const Column> fields;
    const json* node = nullptr;
    std::size_t first = 0;
  };

  void open(const json& node, Open compound, const std::vector<Value>& values) {
    if (!node.is_object() && !(node.is_array() && node.size() == compound.fields.size())) {
      throw BadFact::expected(fmt::format("a list or an object of {} values", compound.fields.size()), describe(node));
    }
    compound.node = &node;
    compound.first = values.size();
    open_.push_back(compound);
  }

  void read_value(const json& node, const Column& column, std::vector<Value>& values) {
    const ValueType* const type = dictionary_.type_of(column);
    if (column.kind == Kind::Symbol) {
      if (!node.is_string()) throw BadFact::expected("a string for " + column.name, describe(node));
      values.push_back(dictionary_.intern(node.get_ref<const std::string&>()));
    } else if (type == nullptr) {
      values.push_back(read_numeral(node, column.kind));
    } else if (type->form != ValueType::Form::Record) {
      const auto branch = std::ranges::find_if(type->branches, [&](const frontend::Branch& candidate) {
        return node.is_object() && node.contains("$" + candidate.name);
      });
      if (branch == type->branches.end()) throw BadFact::expected("a branch of " + type->name, describe(node));
      open(node.at("$" + branch->name), {type, &*branch, branch->fields}, values);
    } else if (node.is_null()) {
      values.push_back(frontend::kNil);
    } else {
      open(node, {type, nullptr, type->fields}, values);
    }
  }

  Dictionary& dictionary_;
  std::vector<Open> open_;
};

template <typename Source>
Warnings read_json(Source& source, std::string_view name, const Relation& relation, Dictionary& dictionary,
                   const RowSink& sink) {
  Rows rows;
  try {
    const json list = json::parse(InputBytes(source).view());
    if (!list.is_array()) throw std::runtime_error("expected a list of rows, found " + describe(list));
    JsonReader reader(dictionary);
    for (const json& row : list) {
      reader.read_row(row, relation.columns, rows.values);
      ++rows.count;
    }
  } catch (const BadFact& fault) {
    throw InputError(fmt::format("{}: error: row {} of {}: {}", name, rows.count + 1, relation.name, fault.what()));
  } catch (const json::exception& cause) {
    throw unreadable(name, relation, cause.what());
  } catch (const std::runtime_error& cause) {
    throw unreadable(name, relation, cause.what());
  }
  sink(rows.values, rows.count);
  return {};
}

class JsonWriter {
 public:
  JsonWriter(const Dictionary& dictionary, bool as_objects) : dictionary_(dictionary), as_objects_(as_objects) {}

  void append_row(std::span<const Column> columns, std::span<const Value> row, TextBuffer& out) {
    if (columns.empty()) {
      out += "null";
      return;
    }
    open({nullptr, columns, row}, out);
    while (!open_.empty()) {
      auto& [parts, done] = open_.back();
      if (done == parts.values.size()) {
        out += as_objects_ ? '}' : ']';
        if (parts.branch != nullptr) out += '}';
        open_.pop_back();
        continue;
      }
      const std::size_t field = done++;
      if (field > 0) out += ", ";
      if (as_objects_) out.append(quoted(parts.fields[field].name)).append(": ");
      append_value(parts.fields[field], parts.values[field], out);
    }
  }

 private:
  static std::string quoted(std::string_view text) {
    try {
      return json(text).dump();
    } catch (const json::type_error&) {
      throw OutputError(fmt::format("the symbol {:?} is not UTF-8, so JSON cannot hold it", text));
    }
  }

  /// Quoting makes copies, so a long symbol goes in pieces, which are cut between characters.
  static void append_symbol(std::string_view text, TextBuffer& out) {
    constexpr std::size_t kPieceBytes = 4096;
    out += '"';
    while (!text.empty()) {
      std::size_t length = std::min(text.size(), kPieceBytes);
      while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
      const std::string piece = quoted(text.substr(0, length));
      out += std::string_view(piece).substr(1, piece.size() - 2);
      text.remove_prefix(length);
    }
    out += '"';
  }

  void open(const Compound& parts, TextBuffer& out) {
    if (parts.branch != nullptr) out.append("{").append(quoted("$" + parts.branch->name)).append(": ");
    out += as_objects_ ? '{' : '[';
    open_.emplace_back(parts, 0);
  }

  void append_value(const Column& column, Value value, TextBuffer& out) {
    if (const ValueType* const type = dictionary_.type_of(column)) {
      if (is_nil(*type, value)) {
        out += "null";
      } else {
        open(dictionary_.unpack(*type, value, open_.size() - 1), out);
      }
    } else if (column.kind == Kind::Symbol) {
      append_symbol(dictionary_.text(value), out);
    } else if (column.kind == Kind::Float) {
      const auto number = std::bit_cast<double>(value);
      out += std::isfinite(number) ? json(number).dump() : quoted(fmt::to_string(number));
    } else {
      out += column.kind == Kind::Unsigned ? std::to_string(static_cast<std::uint64_t>(value)) : std::to_string(value);
    }
  }

  const Dictionary& dictionary_;
  bool as_objects_;
  std::vector<std::pair<Compound, std::size_t>> open_;
};

void write_json(const Transfer& transfer, const Relation& relation, const RowSource& rows, const Dictionary& dictionary,
                std::size_t buffer_bytes, const TextBuffer::Writer& write) {
  JsonWriter writer(dictionary, transfer.as_objects);
  const std::size_t arity = relation.columns.size();
  TextBuffer block(buffer_bytes, write);
  block += '[';
  std::string_view separator;
  rows([&](std::span<const Value> values, std::uint64_t count) {
    for (std::uint64_t row = 0; row < count; ++row) {
      block += std::exchange(separator, ",\n");
      writer.append_row(relation.columns, values.subspan(row * arity, arity), block);
    }
  });
  block.append("]\n").flush();
}

}  // namespace

const Format kJsonFile{[](const Transfer& transfer, const Relation& relation, const Origin& origin,
                          Dictionary& dictionary, const RowSink& sink) {
                         const std::filesystem::path file = origin.directory / transfer.file;
                         return read_json(file, file.native(), relation, dictionary, sink);
                       },
                       [](const Transfer& transfer, const Relation& relation, const RowSource& rows,
                          const Dictionary& dictionary, Destination& destination) {
                         StagedFile& file = destination.add_file(transfer);
                         write_json(transfer, relation, rows, dictionary, destination.buffer_bytes,
                                    [&](std::string_view block) { file.write(block); });
                         file.close();
                       }};

const Format kJsonConsole{
    [](const Transfer&, const Relation& relation, const Origin& origin, Dictionary& dictionary, const RowSink& sink) {
      return read_json(origin.console, "<stdin>", relation, dictionary, sink);
    },
    [](const Transfer& transfer, const Relation& relation, const RowSource& rows, const Dictionary& dictionary,
       Destination& destination) {
      write_json(transfer, relation, rows, dictionary, destination.buffer_bytes,
                 [&](std::string_view block) { check_console(destination.console << block); });
    }};

}  // namespace warplog::runtime
