// Numbers the items in Python's lists. This holds the GIL, and calls no Python code.
#include <charconv>

#include "bindings/arrays.hpp"
#include "text/dictionary.hpp"

namespace basketry::bindings {
namespace {

// Strings and 64-bit integers are numbered by their text. Any other value is left to Python.
class ValueNumberer {
 public:
  void add_each(nb::handle values) {
    const nb::object sequence = nb::steal(PySequence_Fast(values.ptr(), "a basket is a list"));
    if (!sequence.is_valid()) throw nb::python_error();
    PyObject* const own = sequence.ptr();
    const bool is_list = PyList_Check(own);
    const Py_ssize_t size = is_list ? NB_LIST_GET_SIZE(own) : NB_TUPLE_GET_SIZE(own);
    codes_.values.resize(codes_.values.size() + size);
    Item* const codes = codes_.values.end() - size;
    for (Py_ssize_t at = 0; at < size; ++at) {
      codes[at] = code_of(is_list ? NB_LIST_GET_ITEM(own, at) : NB_TUPLE_GET_ITEM(own, at));
    }
    codes_.close_list();
  }

  auto result() && {
    return nb::make_tuple(to_arrays(std::move(codes_)),
                          to_arrays(std::move(dictionary_).take_names()),
                          to_array(std::move(is_text_)), others_);
  }

 private:
  Item code_of(PyObject* value) {
    if (!value) throw nb::python_error();
    if (PyUnicode_CheckExact(value)) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(value, &size);
      if (!text) throw nb::python_error();
      const Item code = code_of({text, text + size}, text + size);
      is_text_[code] = true;
      return code;
    }
    if (PyLong_CheckExact(value)) {
      int overflow = 0;
      const long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
      if (!overflow) return code_of(number);
    }
    others_.append(nb::handle(value));
    return kNoItem;
  }

  Item code_of(long long number) {
    const bool is_known =
        static_cast<size_t>(number) < code_of_number_.size() && code_of_number_[number] != kNoItem;
    return is_known ? code_of_number_[number] : code_by_digits(number);
  }

  BASKETRY_NOINLINE Item code_by_digits(long long number) {
    const bool is_small = number >= 0 && number < tuning::kMostIndexedNumbers;
    if (is_small && number >= std::ssize(code_of_number_)) {
      code_of_number_.resize(2 * number + 1, kNoItem);
    }
    char digits[24] = {};
    const char* end = std::to_chars(digits, std::end(digits), number).ptr;
    const Item code = code_of({digits, end}, std::end(digits));
    if (is_small) code_of_number_[number] = code;
    return code;
  }

  Item code_of(std::span<const char> name, const char* readable_end) {
    const Item code = dictionary_.add(name, readable_end);
    if (static_cast<size_t>(code) == is_text_.size()) is_text_.push_back(false);
    return code;
  }

  Dictionary dictionary_;
  std::vector<Item> code_of_number_;
  ListsBuilder codes_;
  Buffer<bool> is_text_;
  nb::list others_;
};

}  // namespace

void bind_from_python(nb::module_& module) {
  module.def("number_values", [](const nb::list& lists) {
    ValueNumberer numberer;
    for (nb::handle values : lists) numberer.add_each(values);
    return std::move(numberer).result();
  });
}

}  // namespace basketry::bindings
