// Builds Python's tuples and rows. This holds the GIL.
//
// They hold only items, numbers and tuples of those, so they can be in no cycle. They are hidden
// from the garbage collector, which would else scan millions of them again and again.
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

nb::object tuple_of(std::span<const Item> items, const nb::list& values) {
  nb::object tuple = owned(PyTuple_New(std::ssize(items)));
  Py_ssize_t place = 0;
  for (Item item : items) {
    PyTuple_SetItem(tuple.ptr(), place++, Py_NewRef(PyList_GetItem(values.ptr(), item)));
  }
  PyObject_GC_UnTrack(tuple.ptr());
  return tuple;
}

nb::object tuples_of(const ListsInput& input, const nb::list& values) {
  const Lists lists = as_lists(input, values.size());
  return list_of(lists.size, [&](size_t at) { return tuple_of(lists[at], values); });
}

nb::object frozensets_of(const ListsInput& input, const nb::list& values) {
  const Lists lists = as_lists(input, values.size());
  return list_of(lists.size, [&](size_t at) {
    nb::object set = owned(PyFrozenSet_New(tuple_of(lists[at], values).ptr()));
    PyObject_GC_UnTrack(set.ptr());
    return set;
  });
}

// A slot of a record, with its values: a list, 64-bit integers, floats, or None for every row.
class Field {
 public:
  Field(nb::handle slot, nb::handle values, size_t size) : slot_(slot), values_(values) {
    require(Py_IS_TYPE(slot.ptr(), &PyMemberDescr_Type), "a field is not a slot");
    require(values.is_none() || nb::len(values) == size, "the columns differ in length");
    require(values.is_none() || nb::isinstance<nb::list>(values) ||
                nb::try_cast(values, integers_, false) || nb::try_cast(values, floats_),
            "a column is of another type");
  }

  void fill(nb::handle record, size_t row) const {
    if (set_(slot_.ptr(), record.ptr(), cell(row).ptr()) < 0) throw nb::python_error();
  }

 private:
  nb::object cell(size_t row) const {
    if (integers_.is_valid()) return owned(PyLong_FromLongLong(integers_(row)));
    if (floats_.is_valid())
      return std::isnan(floats_(row)) ? nb::none() : owned(PyFloat_FromDouble(floats_(row)));
    if (values_.is_none()) return nb::none();
    return nb::borrow(PyList_GetItem(values_.ptr(), static_cast<Py_ssize_t>(row)));
  }

  nb::handle slot_, values_;
  Input<std::int64_t> integers_;
  Input<double> floats_;
  descrsetfunc set_ =
      reinterpret_cast<descrsetfunc>(PyType_GetSlot(&PyMemberDescr_Type, Py_tp_descr_set));
};

nb::object records_of(const nb::type_object& type, const nb::dict& values_of_slots, size_t size) {
  auto* const record_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  require(PyType_IS_GC(record_type), "the type of a record must be a class with slots");
  std::vector<Field> fields;
  for (const auto [slot, values] : values_of_slots) fields.emplace_back(slot, values, size);
  return list_of(size, [&](size_t row) {
    nb::object record = owned(PyType_GenericAlloc(record_type, 0));
    PyObject_GC_UnTrack(record.ptr());
    for (const Field& field : fields) field.fill(record, row);
    return record;
  });
}

}  // namespace

void bind_to_python(nb::module_& module) {
  module.def("tuples_of", tuples_of);
  module.def("frozensets_of", frozensets_of);
  module.def("records_of", records_of);
}

}  // namespace basketry::bindings
