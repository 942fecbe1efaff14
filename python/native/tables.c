/* Filling in and drawing a table's cells. */
#include "native.h"

PyObject *model_impute(model_object *self, PyObject *args)
{
    pith_data data;
    int draws;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&pK", to_data, &data, &draws, &seed))
        return NULL;
    double *values;
    PyObject *out = new_doubles(data.rows, features_of(self), &values);
    if (out)
        RUN(self, out,
            draws ? pith_draw_missing(self->model, &data, seed, values, &error)
                  : pith_impute(self->model, &data, values, &error));
    return out;
}

PyObject *model_sample_rows(model_object *self, PyObject *args)
{
    const size_t features = features_of(self);
    Py_ssize_t count;
    PyObject *classes;
    unsigned long long seed;
    const int32_t *labels;
    pith_data given;
    if (!PyArg_ParseTuple(args, "nOKO&", &count, &classes, &seed, to_data, &given) ||
        !read_labels(classes, (size_t)count, &labels))
        return NULL;
    if (given.type != PITH_F64 || given.rows != 1 || given.features != features)
        return PyErr_Format(PyExc_ValueError, "given must be one row of %zu float64 values",
                            features);
    double *values;
    PyObject *out = new_doubles((size_t)count, features, &values);
    if (out)
        RUN(self, out,
            pith_sample_rows(self->model, (size_t)count, given.values, labels, seed, values,
                             &error));
    return out;
}

PyObject *model_types(model_object *self, PyObject *Py_UNUSED(args))
{
    PyObject *list = PyList_New(0);
    for (size_t j = 0; list && j < pith_get_schema(self->model)->width; j++)
        append(&list,
               PyUnicode_FromString(pith_column_type_name(pith_get_column_type(self->model, j))));
    return list;
}
