#include "bindings/arrays.hpp"
#include "text/dictionary.hpp"
#include "text/name_counter.hpp"
#include "text/natural_order.hpp"
#include "text/parser.hpp"
#include "text/records.hpp"

namespace basketry::bindings {

void bind_text(nb::module_& module) {
  module.def("parse_baskets", [](const Input<std::uint8_t>& text, char separator, int skipped) {
    const std::span bytes(reinterpret_cast<const char*>(text.data()), text.size());
    auto parsed = without_gil([&] { return parse_baskets(bytes, separator, skipped); });
    return std::pair(to_arrays(std::move(parsed.baskets)), to_arrays(std::move(parsed.names)));
  });

  module.def("parse_cells", [](const Input<std::uint8_t>& text, char separator) {
    const std::span bytes(reinterpret_cast<const char*>(text.data()), text.size());
    auto parsed = without_gil([&] { return parse_cells(bytes, separator); });
    return std::pair(to_arrays(std::move(parsed.baskets)), to_arrays(std::move(parsed.names)));
  });

  module.def("scan_records", [](const Input<std::uint8_t>& text, char separator, bool quoting) {
    const std::span bytes(reinterpret_cast<const char*>(text.data()), text.size());
    const RecordScan scan = without_gil([&] { return scan_records(bytes, separator, quoting); });
    return nb::make_tuple(scan.end, scan.has_quotes, scan.has_padded_quotes, scan.open_quote,
                          scan.stray_quote);
  });

  module.def("natural_order", [](const TextsInput& names) {
    return to_array(without_gil([&] { return natural_order(as_texts(names)); }));
  });

  module.def("hash_names", [](const TextsInput& names) {
    return to_array(without_gil([&] { return hash_names(as_texts(names)); }));
  });

  nb::class_<NameCounter>(module, "NameCounter")
      .def(nb::init<>())
      .def_prop_ro("nbytes", &NameCounter::bytes)
      .def("add",
           [](NameCounter& counter, const TextsInput& input, const Input<std::int64_t>& counts) {
             without_gil([&] {
               const Texts names = as_texts(input);
               require(counts.size() == names.size && names.size < kAnyItem,
                       "there must be one count for each name");
               counter.add(names, within(as_span(counts), 0, size_t{1} << 48));
             });
           })
      .def("take", [](NameCounter& counter) {
        CountedNames all = without_gil([&] { return counter.take(); });
        return std::pair(to_arrays(std::move(all.names)), to_array(std::move(all.counts)));
      });

  nb::class_<Dictionary>(module, "Dictionary")
      .def(nb::init<>())
      .def("__len__", [](const Dictionary& dictionary) { return dictionary.names().size; })
      .def_prop_ro("nbytes", &Dictionary::bytes)
      .def("add",
           [](Dictionary& dictionary, const TextsInput& names) {
             return to_array(without_gil([&] { return dictionary.add_all(as_texts(names)); }));
           })
      .def("find",
           [](const Dictionary& dictionary, const TextsInput& names) {
             return to_array(without_gil([&] { return dictionary.find_all(as_texts(names)); }));
           })
      .def("take_names", [](Dictionary& dictionary) {
        return to_arrays(std::exchange(dictionary, Dictionary()).take_names());
      });
}

}  // namespace basketry::bindings
