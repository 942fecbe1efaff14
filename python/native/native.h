/* pith._native: the C calls, one for one. _native.pyi gives the signatures. The Python code above
 * it converts arrays and frames, and holds the lock that lets one thread at a time in. */
#ifndef PITH_PYTHON_NATIVE_H
#define PITH_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "pith/analysis.h"
#include "pith/pith.h"

/* From Python 3.12 these macros count no reference, so a wheel built there would abort on 3.11. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#undef Py_RETURN_RICHCOMPARE

static inline PyObject *none(void) { return Py_NewRef(Py_None); }

typedef struct model_object {
    PyObject ob_base;
    pith_model *model;
    pith_options options;
    PyObject *owner;  /* the Model whose weights it shares, or NULL */
    size_t *runs;     /* [columns] for pith_find_dead_columns, from the first call that scores */
    bool interrupted; /* a signal handler is running in the middle of a call */
} model_object;

static inline size_t features_of(const model_object *self)
{
    return pith_get_config(self->model)->features;
}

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

/* For "O&": the tuple (values, labels or None, packed, schema or None) into a pith_data. */
int to_data(PyObject *rows, void *out);

/* NULL for None. */
bool read_labels(PyObject *array, size_t rows, const int32_t **labels);

/* A float32 array [rows][columns], whose memory goes to *values. */
PyObject *new_floats(size_t rows, size_t columns, float **values);

/* The same in float64. */
PyObject *new_doubles(size_t rows, size_t columns, double **values);

/* ---- config.c. Settings are dictionaries of pith_config_set's names and texts ---- */

enum { MOST_SETTINGS = 128 };

/* As pith_config_choose takes them. The text belongs to the dictionary. */
typedef struct choices {
    const char *names[MOST_SETTINGS], *texts[MOST_SETTINGS];
    size_t count;
} choices;

/* For "O&". */
int to_choices(PyObject *settings, void *out);

PyObject *from_config(const pith_config *config);
PyObject *module_setting_types(PyObject *module, PyObject *unused);
PyObject *module_parse_settings(PyObject *module, PyObject *args);

/* ---- schema.c ---- */

#define LIST_SEPARATOR "\x1f" /* between names in a list, since a name may hold a comma */

/* For "O&": a capsule into a const pith_schema *, or None into NULL. */
int to_schema(PyObject *capsule, void *out);

PyObject *module_profile_rows(PyObject *module, PyObject *args);
PyObject *module_create_schema(PyObject *module, PyObject *args, PyObject *keywords);
PyObject *module_read_schema(PyObject *module, PyObject *capsule);
PyObject *module_number_categories(PyObject *module, PyObject *args);
PyObject *module_number_labels(PyObject *module, PyObject *args);

/* ---- The methods of Model ---- */

typedef PyObject *model_method(model_object *self, PyObject *args);

/* train.c */
model_method model_fit, model_train_step, model_set_epochs, model_set_lr, model_set_beta,
    model_history, model_calibrate;
/* infer.c */
model_method model_encode, model_decode, model_reconstruct, model_sample, model_score,
    model_sample_rejection, model_anneal, model_evaluate, model_diagnose;
/* tables.c */
model_method model_impute, model_sample_rows, model_types;
/* schema.c */
model_method model_schema;
/* state.c */
model_method model_settings, model_info, model_threshold, model_tensors, model_get_note,
    model_set_note, model_save, model_to_bytes;

#endif
