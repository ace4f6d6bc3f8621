// The text is taken 64 bytes at a time: one word flags the delimiters, and the loop goes from flag
// to flag, so the length of a name costs no mispredicted branch.
#include "text/parser.hpp"

#include "text/dictionary.hpp"

namespace basketry {
namespace {

bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

bool is_blank(char byte) {
  return byte == ' ' || byte == '\t';
}

struct Delimiters {
  char first;
  char second;

  Word flag_some(const char* bytes, size_t size) const {
    Word flags = 0;
    for (size_t index = 0; index < size; ++index) {
      const char byte = bytes[index];
      flags |= Word{byte == first || byte == second || is_line_end(byte)} << index;
    }
    return flags;
  }

  Word flag_64(const char* bytes) const { return flag_bytes(bytes, first, second, '\n', '\r'); }
};

enum class Fields {
  kWords,  // separated by blanks, as in FIMI files, with nothing to trim or skip
  kItems,
  kCells,  // blank ones count too
};

template <Fields kFields>
ParsedBaskets parse(std::span<const char> text, char separator, int skipped_fields) {
  const Delimiters delimiters{separator, separator == ' ' ? '\t' : separator};
  const char* const text_end = text.data() + text.size();
  Dictionary dictionary;
  ListsBuilder baskets;
  baskets.values.reserve(text.size() / (kFields == Fields::kCells ? 1 : 2) + 1);
  Item* const items = baskets.values.data();
  Offset size = 0;
  int fields_seen = 0;
  bool line_has_data = false;

  const auto add_field = [&](const char* begin, const char* end) {
    if constexpr (kFields != Fields::kWords) {
      while (begin < end && is_blank(*begin)) ++begin;
      while (begin < end && is_blank(end[-1])) --end;
      line_has_data |= begin < end;
      const bool is_field = begin < end || separator != ' ';
      if (is_field && fields_seen < skipped_fields) {
        ++fields_seen;
        return;
      }
    }
    if (begin == end && kFields != Fields::kCells) return;
    items[size++] = dictionary.add({begin, end}, text_end);
    line_has_data |= begin < end;
  };
  const auto end_line = [&] {
    if (line_has_data) baskets.offsets.push_back(size);
    if (kFields == Fields::kCells) size = baskets.offsets.end()[-1];
    fields_seen = 0;
    line_has_data = false;
  };

  const char* later_field = text.data();
  const auto prefetch_fields = [&](const char* block) {
    later_field = std::max(later_field, block - kWordBits);
    for (Word flags = delimiters.flag_64(block); flags; flags &= flags - 1) {
      const char* delimiter = block + std::countr_zero(flags);
      dictionary.prefetch({std::exchange(later_field, delimiter + 1), delimiter}, text_end);
    }
  };

  const char* field = text.data();
  for (size_t start = 0; start < text.size(); start += kWordBits) {
    const char* block = text.data() + start;
    const size_t left = text.size() - start;
    if (dictionary.is_large() && left >= tuning::kTextFetchedAhead + kWordBits) {
      prefetch_fields(block + tuning::kTextFetchedAhead);
    }
    Word flags = left >= kWordBits ? delimiters.flag_64(block) : delimiters.flag_some(block, left);
    for (; flags; flags &= flags - 1) {
      const char* delimiter = block + std::countr_zero(flags);
      add_field(field, delimiter);
      if (is_line_end(*delimiter)) end_line();
      field = delimiter + 1;
    }
  }
  add_field(field, text_end);
  end_line();

  baskets.values.resize(size);
  return {std::move(baskets), std::move(dictionary).take_names()};
}

}  // namespace

ParsedBaskets parse_baskets(std::span<const char> text, char separator, int skipped_fields) {
  return separator == ' ' && skipped_fields == 0
             ? parse<Fields::kWords>(text, separator, 0)
             : parse<Fields::kItems>(text, separator, skipped_fields);
}

ParsedBaskets parse_cells(std::span<const char> text, char separator) {
  return parse<Fields::kCells>(text, separator, 0);
}

}  // namespace basketry
