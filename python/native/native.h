/* pith._native: the C calls, one for one. _native.pyi gives the signatures. The Python code above
 * it picks defaults, converts arrays and holds the lock that lets one thread at a time in. */
#ifndef PITH_PYTHON_NATIVE_H
#define PITH_PYTHON_NATIVE_H

#include <Python.h>

#include "pith/analysis.h"
#include "pith/pith.h"

typedef struct model_object {
    PyObject ob_base;
    pith_model *model;
    pith_options options;
    bool interrupted; /* a signal handler is running in the middle of a call */
} model_object;

/* ---- module.c ---- */

/* Raises the exception for a failure, unless a callback already has raised one. */
void raise_failure(pith_status status, const pith_error *error);

static inline bool succeeded(pith_status status, const pith_error *error)
{
    if (status != PITH_OK)
        raise_failure(status, error);
    return status == PITH_OK;
}

/* Releases the GIL. NULL, with an exception, if the model cannot take a call now. */
PyThreadState *begin_call(const model_object *self);

/* Makes `call`, which writes to a pith_error named `error`, without the GIL. If it fails, releases
 * `result` and returns NULL from the function. */
#define RUN(self, result, call)                                                                    \
    do {                                                                                           \
        pith_error error;                                                                          \
        PyThreadState *thread = begin_call(self);                                                  \
        pith_status status = thread ? (call) : PITH_STOPPED;                                       \
        if (thread)                                                                                \
            PyEval_RestoreThread(thread);                                                          \
        if (!succeeded(status, &error)) {                                                          \
            Py_XDECREF(result);                                                                    \
            return NULL;                                                                           \
        }                                                                                          \
    } while (0)

/* Appends `item` and releases it. If that fails or `item` is NULL, clears *list instead. */
void append(PyObject **list, PyObject *item);

/* ---- arrays.c. Pointers into a NumPy array hold while the call's arguments keep it alive ---- */

bool import_numpy(void);

/* For "O&": the tuple (values, labels or None, full_scale) into a pith_data. */
int to_data(PyObject *rows, void *out);

/* NULL for None. */
bool read_labels(PyObject *array, size_t rows, const int32_t **labels);

/* Settles the full intensity of images, which may take a pass over them, and returns `data`. */
const pith_data *judged(const model_object *self, pith_data *data);

/* A float32 array [rows][columns], whose memory goes to *values. */
PyObject *new_floats(size_t rows, size_t columns, float **values);

/* ---- config.c. Settings are dictionaries of pith_config_set's names and texts ---- */

int to_config(PyObject *settings, void *config);
PyObject *from_config(const pith_config *config);
PyObject *module_setting_types(PyObject *module, PyObject *unused);
PyObject *module_resolve(PyObject *module, PyObject *args);

/* ---- The methods of Model ---- */

typedef PyObject *model_method(model_object *self, PyObject *args);

/* train.c */
model_method model_fit, model_train_step, model_set_epochs, model_history, model_calibrate;
/* infer.c */
model_method model_encode, model_decode, model_reconstruct, model_sample, model_score,
    model_evaluate, model_diagnose;
/* state.c */
model_method model_settings, model_info, model_threshold, model_tensors, model_get_note,
    model_set_note, model_save, model_to_bytes;

#endif
