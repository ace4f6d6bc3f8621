// Builds Python's tuples and rows. This holds the GIL.
//
// They hold only items, numbers and tuples of those, so they can be in no cycle. They are hidden
// from the garbage collector, which would else scan millions of them again and again.
#include <cmath>
#include <string_view>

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

// The cells of a NumPy array of objects.
class Cells {
 public:
  explicit Cells(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_CONTIG | PyBUF_FORMAT) < 0) {
      throw nb::python_error();
    }
  }
  Cells(const Cells&) = delete;
  ~Cells() { PyBuffer_Release(&view_); }

  std::span<PyObject*> all() const {
    require(view_.format == std::string_view("O"), "the array must hold objects");
    return {static_cast<PyObject**>(view_.buf), view_.len / sizeof(PyObject*)};
  }

 private:
  Py_buffer view_;
};

// Sets each cell to `convert` of a tuple of its list's values.
template <auto convert>
void fill(nb::handle array, const ListsInput& input, const nb::list& values) {
  const Cells held(array);
  const std::span<PyObject*> cells = held.all();
  const Lists lists = as_lists(input, values.size());
  require(cells.size() == lists.size, "there must be one cell for each list");
  const CollectorPause pause;
  for (size_t at = 0; at < lists.size; ++at) {
    nb::object tuple = owned(PyTuple_New(std::ssize(lists[at])));
    Py_ssize_t place = 0;
    for (Item item : lists[at]) {
      NB_TUPLE_SET_ITEM(tuple.ptr(), place++, Py_NewRef(NB_LIST_GET_ITEM(values.ptr(), item)));
    }
    nb::object made = convert(std::move(tuple));
    PyObject_GC_UnTrack(made.ptr());
    Py_XDECREF(std::exchange(cells[at], made.release().ptr()));
  }
}

nb::object as_tuple(nb::object tuple) {
  return tuple;
}

nb::object as_frozenset(nb::object tuple) {
  return owned(PyFrozenSet_New(tuple.ptr()));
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
  const CollectorPause pause;
  nb::object list = owned(PyList_New(static_cast<Py_ssize_t>(size)));
  for (size_t row = 0; row < size; ++row) {
    nb::object record = owned(PyType_GenericAlloc(record_type, 0));
    PyObject_GC_UnTrack(record.ptr());
    for (const Field& field : fields) field.fill(record, row);
    NB_LIST_SET_ITEM(list.ptr(), static_cast<Py_ssize_t>(row), record.release().ptr());
  }
  return list;
}

}  // namespace

void bind_to_python(nb::module_& module) {
  module.def("fill_with_tuples", fill<as_tuple>);
  module.def("fill_with_frozensets", fill<as_frozenset>);
  module.def("records_of", records_of);
}

}  // namespace basketry::bindings
