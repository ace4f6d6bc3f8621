// Builds Python's tuples and rows. This holds the GIL.
//
// They hold only numbers, text and tuples of those, so they can be in no cycle. They are hidden
// from the garbage collector, which would else scan millions of them again and again.
#include <nanobind/stl/variant.h>

#include <cmath>

#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

// Making objects starts collections, even if none of them is tracked.
class CollectorPause {
 public:
  CollectorPause() = default;
  CollectorPause(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable();
};

nb::object owned(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

template <class Function>
nb::object list_of(size_t size, const Function& make) {
  const CollectorPause pause;
  nb::object list = owned(PyList_New(static_cast<Py_ssize_t>(size)));
  for (size_t at = 0; at < size; ++at) {
    PyList_SetItem(list.ptr(), static_cast<Py_ssize_t>(at), make(at).release().ptr());
  }
  return list;
}

nb::object tuples_of(const ListsInput& input, const nb::list& values) {
  const Lists lists = as_lists(input, values.size());
  return list_of(lists.size, [&](size_t at) {
    nb::object tuple = owned(PyTuple_New(std::ssize(lists[at])));
    Py_ssize_t place = 0;
    for (Item item : lists[at]) {
      PyTuple_SetItem(tuple.ptr(), place++, Py_NewRef(PyList_GetItem(values.ptr(), item)));
    }
    PyObject_GC_UnTrack(tuple.ptr());
    return tuple;
  });
}

using FieldColumn = std::variant<nb::list, Input<std::int64_t>, Input<double>>;
using Field = std::pair<nb::object, std::optional<FieldColumn>>;  // a slot, and its values

nb::object cell_of(const nb::list& column, size_t row) {
  return column[row];
}

nb::object cell_of(const Input<std::int64_t>& column, size_t row) {
  return owned(PyLong_FromLongLong(column(row)));
}

nb::object cell_of(const Input<double>& column, size_t row) {
  return std::isnan(column(row)) ? nb::none() : owned(PyFloat_FromDouble(column(row)));
}

nb::object records_of(const nb::type_object& type, const std::vector<Field>& fields, size_t size) {
  auto* const record_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  require(PyType_IS_GC(record_type), "the type of a record must be a class with slots");
  for (const auto& [slot, column] : fields) {
    require(Py_IS_TYPE(slot.ptr(), &PyMemberDescr_Type), "a field is not a slot");
    require(!column || std::visit([](auto& own) { return own.size(); }, *column) == size,
            "the columns differ in length");
  }
  const auto set =
      reinterpret_cast<descrsetfunc>(PyType_GetSlot(&PyMemberDescr_Type, Py_tp_descr_set));
  return list_of(size, [&](size_t row) {
    nb::object record = owned(PyType_GenericAlloc(record_type, 0));
    PyObject_GC_UnTrack(record.ptr());
    for (const auto& [slot, column] : fields) {
      const nb::object cell =
          column ? std::visit([&](auto& own) { return cell_of(own, row); }, *column) : nb::none();
      if (set(slot.ptr(), record.ptr(), cell.ptr()) < 0) throw nb::python_error();
    }
    return record;
  });
}

}  // namespace

void bind_to_python(nb::module_& module) {
  module.def("tuples_of", tuples_of);
  module.def("records_of", records_of);
}

}  // namespace basketry::bindings
