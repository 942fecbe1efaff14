/* Schemas. Python holds each in a capsule. None changes after the training data's categories are
 * numbered. */
#include "native.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char CAPSULE[] = "pith.schema";

static void release(PyObject *capsule)
{
    pith_schema_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

/* Takes the schema, which is released if that fails. */
static PyObject *wrap(pith_schema *schema)
{
    PyObject *capsule = PyCapsule_New(schema, CAPSULE, release);
    if (!capsule)
        pith_schema_destroy(schema);
    return capsule;
}

int to_schema(PyObject *capsule, void *out)
{
    const pith_schema **schema = out;
    *schema = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, CAPSULE);
    return capsule == Py_None || *schema;
}

PyObject *model_schema(model_object *self, PyObject *Py_UNUSED(args))
{
    pith_schema *copy;
    pith_error error;
    pith_status status = pith_schema_copy(pith_get_schema(self->model), &copy, &error);
    return succeeded(status, &error) ? wrap(copy) : NULL;
}

/* ---- Making one ---- */

PyObject *module_profile_rows(PyObject *Py_UNUSED(module), PyObject *args)
{
    Py_ssize_t width;
    if (!PyArg_ParseTuple(args, "n", &width))
        return NULL;
    return PyLong_FromSize_t(pith_profile_rows((size_t)width));
}

/* `column` is (name or None, list of its words). */
static bool read_column(PyObject *column, pith_source_column *out)
{
    PyObject *words;
    if (!PyArg_ParseTuple(column, "zO!", &out->name, &PyList_Type, &words))
        return false;
    for (Py_ssize_t i = 0, size; i < PyList_Size(words); i++) {
        const char *text = PyUnicode_AsUTF8AndSize(PyList_GetItem(words, i), &size);
        if (!text)
            return false;
        pith_profile_word(&out->profile, text, (size_t)size);
    }
    return true;
}

/* `numbers` is a float64 array [rows][width], with NaN for a word or a missing cell. */
static bool profile(PyObject *list, PyObject *numbers, pith_source_column *columns, size_t width)
{
    for (size_t j = 0; j < width; j++) {
        PyObject *column = PyList_GetItem(list, (Py_ssize_t)j);
        if (!column || !read_column(column, &columns[j]))
            return false;
    }
    Py_buffer view;
    if (PyObject_GetBuffer(numbers, &view, PyBUF_SIMPLE) < 0)
        return false;
    const double *values = view.buf;
    for (size_t i = 0; width && i < (size_t)view.len / sizeof *values; i++)
        if (!isnan(values[i]))
            pith_profile_number(&columns[i % width].profile, values[i]);
    PyBuffer_Release(&view);
    return true;
}

PyObject *module_create_schema(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords)
{
    static char *names[] = {"width",    "columns",     "numbers",        "has_header",
                            "shape",    "pixels",      "window",         "label_column",
                            "features", "ignore",      "missing_values", "labels_apart",
                            "known",    "conditional", "types",          "numbers_only",
                            NULL};
    pith_source s = {.separator = LIST_SEPARATOR[0], .keywords = true};
    PyObject *list = NULL, *numbers = Py_None;
    Py_ssize_t width;
    int has_header = 0, pixels = 0, labels_apart = 0, conditional = 0, numbers_only = 0;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "n|$O!Op(III)pIzzzzpO&pzp", names, &width, &PyList_Type, &list,
            &numbers, &has_header, &s.shape.width, &s.shape.height, &s.shape.channels, &pixels,
            &s.window, &s.label_column, &s.features, &s.ignore, &s.missing_values, &labels_apart,
            to_schema, &s.known, &conditional, &s.types, &numbers_only))
        return NULL;
    s.width = (size_t)width;
    s.has_header = has_header;
    s.pixels = pixels;
    s.labels_apart = labels_apart;
    s.conditional = conditional;
    s.numbers_only = numbers_only;
    pith_source_column *columns = list ? calloc(s.width + 1, sizeof *columns) : NULL;
    if (list && !columns)
        return PyErr_NoMemory();
    s.columns = columns;
    pith_schema *schema;
    pith_error error;
    bool made = (!list || profile(list, numbers, columns, s.width)) &&
                succeeded(pith_schema_create(&s, &schema, &error), &error);
    free(columns);
    return made ? wrap(schema) : NULL;
}

/* ---- Reading one ---- */

static PyObject *from_names(pith_names names)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < names.count; i++)
        append(&list,
               PyUnicode_DecodeUTF8(names.text[i], (Py_ssize_t)strlen(names.text[i]), "replace"));
    return list;
}

PyObject *module_read_schema(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const pith_schema *s = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!s)
        return NULL;
    PyObject *columns = PyList_New(0);
    for (size_t i = 0; columns && i < s->column_count; i++) {
        const pith_column *c = &s->columns[i];
        append(&columns, Py_BuildValue("sn", c->name,
                                       c->role == PITH_ROLE_FEATURE ? (Py_ssize_t)c->feature : -1));
    }
    PyObject *worded = PyDict_New();
    for (size_t f = 0; worded && s->categories && f < s->width; f++) {
        if (s->types[f] != PITH_COLUMN_CATEGORY)
            continue;
        PyObject *key = PyLong_FromSize_t(f), *names = from_names(s->categories[f]);
        if (!key || !names || PyDict_SetItem(worded, key, names) < 0)
            Py_CLEAR(worded);
        Py_XDECREF(key);
        Py_XDECREF(names);
    }
    const pith_column *label = pith_label_column(s);
    return Py_BuildValue(
        "{sn s(III) sI sN sN sN sN sN sN sN sN}", "width", (Py_ssize_t)s->width, "shape",
        s->shape.width, s->shape.height, s->shape.channels, "window", s->window, "has_header",
        PyBool_FromLong(s->has_header), "columns", columns, "label_column",
        label ? PyLong_FromSsize_t(label - s->columns) : none(), "features",
        from_names(s->features), "classes", from_names(s->classes), "missing_values",
        from_names(s->missing_values), "notices", from_names(s->notices), "categories", worded);
}

/* ---- Categories and classes ---- */

/* The text of a list's items, which they own. Free it; NULL with an exception. */
static const char **texts_of(PyObject *list)
{
    const Py_ssize_t count = PyList_Size(list);
    const char **texts = calloc((size_t)count + 1, sizeof *texts);
    bool ready = texts || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ready && i < count; i++)
        ready = PyArg_Parse(PyList_GetItem(list, i), "s", &texts[i]);
    if (!ready)
        free(texts);
    return ready ? texts : NULL;
}

/* `counts` is the bytes of a size_t for each word, or None. */
PyObject *module_number_categories(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule, *list;
    Py_ssize_t feature, bytes;
    const char *counts;
    if (!PyArg_ParseTuple(args, "OnO!z#", &capsule, &feature, &PyList_Type, &list, &counts, &bytes))
        return NULL;
    const size_t count = (size_t)PyList_Size(list);
    if (counts && (size_t)bytes != count * sizeof(size_t))
        return PyErr_Format(PyExc_ValueError, "there are %zu words, but another number of counts",
                            count);
    pith_schema *schema = PyCapsule_GetPointer(capsule, CAPSULE);
    const char **texts = schema ? texts_of(list) : NULL;
    double *numbers;
    pith_error error;
    PyObject *out = texts ? new_doubles(count, 1, &numbers) : NULL;
    if (out && !succeeded(pith_schema_number_categories(schema, (size_t)feature,
                                                        (pith_names){count, texts},
                                                        (const void *)counts, numbers, &error),
                          &error))
        Py_CLEAR(out);
    free(texts);
    return out;
}

/* Returns (a copy of the schema that has the labels' classes, the bytes of their int32 numbers). */
static PyObject *number_labels(const pith_schema *schema, pith_names labels, size_t known_classes,
                               int32_t *classes)
{
    pith_schema *copy;
    pith_error error;
    if (!succeeded(pith_schema_copy(schema, &copy, &error), &error))
        return NULL;
    if (!succeeded(pith_schema_number_labels(copy, labels, known_classes, classes, &error),
                   &error)) {
        pith_schema_destroy(copy);
        return NULL;
    }
    const Py_ssize_t bytes = (Py_ssize_t)(labels.count * sizeof *classes);
    return Py_BuildValue("NN", wrap(copy), PyBytes_FromStringAndSize((const char *)classes, bytes));
}

PyObject *module_number_labels(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule, *list;
    unsigned known_classes;
    if (!PyArg_ParseTuple(args, "OO!I", &capsule, &PyList_Type, &list, &known_classes))
        return NULL;
    const pith_schema *schema = PyCapsule_GetPointer(capsule, CAPSULE);
    const size_t count = (size_t)PyList_Size(list);
    const char **texts = schema ? texts_of(list) : NULL;
    int32_t *classes = calloc(count + 1, sizeof *classes);
    const bool ready = texts && (classes || PyErr_NoMemory());
    PyObject *result =
        ready ? number_labels(schema, (pith_names){count, texts}, known_classes, classes) : NULL;
    free(texts);
    free(classes);
    return result;
}
