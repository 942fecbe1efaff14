/* NumPy arrays in and out, through the buffer protocol, so that no NumPy version is compiled in. */
#include "native.h"

#include <string.h>

static PyObject *numpy_empty, *float32, *float64;

bool import_numpy(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy");
    if (!numpy)
        return false;
    numpy_empty = PyObject_GetAttrString(numpy, "empty");
    float32 = numpy_empty ? PyObject_CallMethod(numpy, "dtype", "s", "float32") : NULL;
    float64 = float32 ? PyObject_CallMethod(numpy, "dtype", "s", "float64") : NULL;
    Py_DECREF(numpy);
    return float64 != NULL;
}

static bool describe_values(const Py_buffer *view, pith_data *data)
{
    static const char codes[] = {
        [PITH_F32] = 'f', [PITH_U8] = 'B', [PITH_U16] = 'H', [PITH_F64] = 'd'};
    /* NumPy gives a format of one letter only to aligned values in this machine's byte order. */
    const char *code = memchr(codes, view->format[0], sizeof codes);
    if (!code || view->ndim != 2 || (view->shape[1] > 1 && view->strides[1] != view->itemsize))
        return false;
    Py_ssize_t stride = view->shape[0] > 1 && view->len ? view->strides[0] : view->itemsize;
    data->values = view->buf;
    data->type = (pith_type)(code - codes);
    data->rows = (size_t)view->shape[0];
    data->features = (size_t)view->shape[1];
    data->stride = (size_t)(stride / view->itemsize);
    return stride > 0 && stride % view->itemsize == 0;
}

int to_data(PyObject *rows, void *out)
{
    pith_data *data = out;
    PyObject *values, *labels;
    int packed;
    Py_buffer view;
    *data = (pith_data){0};
    if (!PyArg_ParseTuple(rows, "OOpO&", &values, &labels, &packed, to_schema, &data->schema) ||
        PyObject_GetBuffer(values, &view, PyBUF_RECORDS_RO) < 0)
        return false;
    data->packed = packed;
    bool readable = describe_values(&view, data);
    PyBuffer_Release(&view);
    if (!readable)
        PyErr_SetString(PyExc_ValueError, "the library cannot read this array in place");
    return readable && read_labels(labels, data->rows, &data->labels);
}

bool read_labels(PyObject *array, size_t rows, const int32_t **labels)
{
    Py_buffer view;
    *labels = NULL;
    if (array == Py_None)
        return true;
    if (PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0)
        return false;
    size_t count = (size_t)view.len / sizeof **labels;
    *labels = view.buf;
    PyBuffer_Release(&view);
    if (count != rows)
        PyErr_Format(PyExc_ValueError, "y has %zu labels for %zu rows", count, rows);
    return count == rows;
}

static PyObject *new_array(size_t rows, size_t columns, PyObject *type, void **values)
{
    PyObject *array =
        PyObject_CallFunction(numpy_empty, "(nn)O", (Py_ssize_t)rows, (Py_ssize_t)columns, type);
    Py_buffer view;
    if (!array || PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) < 0) {
        Py_XDECREF(array);
        return NULL;
    }
    *values = view.buf;
    PyBuffer_Release(&view);
    return array;
}

PyObject *new_floats(size_t rows, size_t columns, float **values)
{
    void *memory = NULL;
    PyObject *array = new_array(rows, columns, float32, &memory);
    *values = memory;
    return array;
}

PyObject *new_doubles(size_t rows, size_t columns, double **values)
{
    void *memory = NULL;
    PyObject *array = new_array(rows, columns, float64, &memory);
    *values = memory;
    return array;
}
