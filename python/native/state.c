/* What a model holds, and its file. */
#include "native.h"

#include <stdlib.h>

PyObject *model_settings(model_object *self, PyObject *Py_UNUSED(args))
{
    return from_config(pith_get_config(self->model));
}

PyObject *model_info(model_object *self, PyObject *Py_UNUSED(args))
{
    pith_info info;
    pith_get_info(self->model, &info);
    return Py_BuildValue("{sK sI sd}", "steps", (unsigned long long)info.steps, "threads",
                         info.threads, "false_alarms_asked",
                         pith_get_calibration(self->model).asked);
}

PyObject *model_threshold(model_object *self, PyObject *Py_UNUSED(args))
{
    pith_calibration calibration = pith_get_calibration(self->model);
    if (!calibration.rows)
        return none();
    return Py_BuildValue("dd", calibration.threshold, calibration.false_alarms);
}

static PyObject *named_tensor(const model_object *self, const pith_tensor_info *tensor)
{
    float *values;
    pith_error error;
    PyObject *flat = new_floats(1, tensor->count, &values);
    if (flat &&
        !succeeded(pith_get_tensor(self->model, tensor->name, values, tensor->count, &error),
                   &error))
        Py_CLEAR(flat);
    PyObject *shape = flat ? PyList_New(0) : NULL;
    for (unsigned axis = 0; shape && axis < tensor->rank; axis++)
        append(&shape, PyLong_FromSize_t(tensor->shape[axis]));
    return Py_BuildValue("sNN", tensor->name, flat, shape);
}

PyObject *model_tensors(model_object *self, PyObject *Py_UNUSED(args))
{
    PyObject *list = PyList_New(0);
    pith_tensor_info tensor;
    for (size_t i = 0; list && pith_tensor_at(self->model, i, &tensor); i++)
        append(&list, named_tensor(self, &tensor));
    return list;
}

PyObject *model_get_note(model_object *self, PyObject *args)
{
    const char *key;
    if (!PyArg_ParseTuple(args, "s", &key))
        return NULL;
    return Py_BuildValue("z", pith_get_note(self->model, key));
}

PyObject *model_set_note(model_object *self, PyObject *args)
{
    const char *key, *text;
    pith_error error;
    if (!PyArg_ParseTuple(args, "ss", &key, &text) ||
        !succeeded(pith_set_note(self->model, key, text, &error), &error))
        return NULL;
    return none();
}

PyObject *model_save(model_object *self, PyObject *args)
{
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path))
        return NULL;
    /* Saving changes nothing, so a signal handler may do it. */
    pith_error error;
    PyThreadState *thread = PyEval_SaveThread();
    pith_status status = pith_save(self->model, path, &error);
    PyEval_RestoreThread(thread);
    return succeeded(status, &error) ? none() : NULL;
}

PyObject *model_to_bytes(model_object *self, PyObject *Py_UNUSED(args))
{
    void *bytes;
    size_t size;
    pith_error error;
    PyThreadState *thread = PyEval_SaveThread();
    pith_status status = pith_save_memory(self->model, &bytes, &size, &error);
    PyEval_RestoreThread(thread);
    if (!succeeded(status, &error))
        return NULL;
    PyObject *file = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
    free(bytes);
    return file;
}
