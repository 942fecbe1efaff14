/* The module, the Model type's life, and how calls fail or are interrupted. */
#include "native.h"

#include <stdlib.h>

static PyTypeObject *model_type;

static PyObject *exception_for(pith_status status)
{
    switch (status) {
    case PITH_IO:
        return PyExc_OSError;
    case PITH_NO_MEMORY:
        return PyExc_MemoryError;
    case PITH_DIVERGED:
        return PyExc_FloatingPointError;
    default:
        return PyExc_ValueError;
    }
}

void raise_failure(pith_status status, const pith_error *error)
{
    if (!PyErr_Occurred())
        PyErr_Format(exception_for(status), "%s", error->message);
}

PyThreadState *begin_call(const model_object *self)
{
    if (!self->interrupted)
        return PyEval_SaveThread();
    PyErr_SetString(PyExc_RuntimeError, "a signal handler cannot run the model that it interrupts");
    return NULL;
}

void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

/* Runs Python's signal handlers; what one raises, such as KeyboardInterrupt, ends the call. */
static bool cancelled(void *user)
{
    model_object *self = user;
    PyGILState_STATE gil = PyGILState_Ensure();
    self->interrupted = true;
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    self->interrupted = false;
    PyGILState_Release(gil);
    return raised;
}

/* An object that still lacks its model. */
static model_object *new_object(int threads, const char *isa_name)
{
    pith_isa isa;
    pith_error error;
    if (threads < 0) {
        PyErr_Format(PyExc_ValueError, "threads is %d; it takes 1 or more, or None", threads);
        return NULL;
    }
    if (!succeeded(pith_isa_parse(isa_name, &isa, &error), &error))
        return NULL;
    model_object *self = (model_object *)PyType_GenericAlloc(model_type, 0);
    if (self)
        self->options = (pith_options){.isa = isa,
                                       .threads = (unsigned)threads,
                                       .cancelled = cancelled,
                                       .cancelled_user = self};
    return self;
}

static void destroy(model_object *self)
{
    pith_destroy(self->model);
    Py_XDECREF(self->owner);
    free(self->runs);
    PyObject_Free(self);
    Py_DECREF((PyObject *)model_type);
}

static pith_status create(model_object *self, const pith_data *train, const pith_data *test,
                          bool conditional, const choices *c, pith_error *error)
{
    pith_config config;
    pith_status status = pith_config_for_data(&config, train, test, conditional, c->names, c->texts,
                                              c->count, error);
    if (status == PITH_OK)
        status = pith_create(&config, &self->options, &self->model, error);
    return status == PITH_OK && train->schema ? pith_set_schema(self->model, train->schema, error)
                                              : status;
}

static PyObject *module_create(PyObject *Py_UNUSED(module), PyObject *args)
{
    pith_data train, test;
    PyObject *test_rows;
    choices asked;
    int conditional, threads;
    const char *isa;
    if (!PyArg_ParseTuple(args, "O&OpO&is", to_data, &train, &test_rows, &conditional, to_choices,
                          &asked, &threads, &isa) ||
        (test_rows != Py_None && !to_data(test_rows, &test)))
        return NULL;
    model_object *self = new_object(threads, isa);
    if (self)
        RUN(self, (PyObject *)self,
            create(self, &train, test_rows == Py_None ? NULL : &test, conditional, &asked, &error));
    return (PyObject *)self;
}

static pith_status create_from(model_object *self, const pith_model *source, const pith_data *train,
                               const pith_data *test, const choices *c, pith_error *error)
{
    pith_config config;
    pith_status status =
        pith_config_from(&config, source, train, test, c->names, c->texts, c->count, error);
    return status == PITH_OK
               ? pith_create_from(source, &config, &self->options, &self->model, error)
               : status;
}

static PyObject *model_create_from(model_object *source, PyObject *args)
{
    pith_data train, test;
    PyObject *test_rows;
    choices asked;
    int threads;
    const char *isa;
    if (!PyArg_ParseTuple(args, "O&OO&is", to_data, &train, &test_rows, to_choices, &asked,
                          &threads, &isa) ||
        (test_rows != Py_None && !to_data(test_rows, &test)))
        return NULL;
    model_object *self = new_object(threads, isa);
    if (self)
        RUN(self, (PyObject *)self,
            create_from(self, source->model, &train, test_rows == Py_None ? NULL : &test, &asked,
                        &error));
    return (PyObject *)self;
}

static PyObject *model_share(model_object *owner, PyObject *Py_UNUSED(args))
{
    pith_info info;
    pith_get_info(owner->model, &info);
    model_object *self = new_object((int)info.threads, "auto");
    if (!self)
        return NULL;
    self->owner = Py_NewRef((PyObject *)owner);
    self->options.isa = info.isa;
    RUN(self, (PyObject *)self, pith_share(owner->model, &self->options, &self->model, &error));
    return (PyObject *)self;
}

static PyObject *module_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path, *isa;
    int threads;
    if (!PyArg_ParseTuple(args, "yis", &path, &threads, &isa))
        return NULL;
    model_object *self = new_object(threads, isa);
    if (self)
        RUN(self, (PyObject *)self, pith_load(path, &self->options, &self->model, &error));
    return (PyObject *)self;
}

static PyObject *module_from_bytes(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *file;
    int threads;
    const char *isa;
    if (!PyArg_ParseTuple(args, "Sis", &file, &threads, &isa))
        return NULL;
    const char *bytes = PyBytes_AsString(file);
    size_t size = (size_t)PyBytes_Size(file);
    model_object *self = new_object(threads, isa);
    if (self)
        RUN(self, (PyObject *)self,
            pith_load_memory(bytes, size, &self->options, &self->model, &error));
    return (PyObject *)self;
}

#define METHOD(name)                                                                               \
    {                                                                                              \
        .ml_name = #name, .ml_meth = (PyCFunction)model_##name, .ml_flags = METH_VARARGS           \
    }

static PyMethodDef methods[] = {
    METHOD(fit),
    METHOD(train_step),
    METHOD(set_epochs),
    METHOD(set_lr),
    METHOD(set_beta),
    METHOD(history),
    METHOD(calibrate),
    METHOD(encode),
    METHOD(decode),
    METHOD(reconstruct),
    METHOD(sample),
    METHOD(score),
    METHOD(evaluate),
    METHOD(diagnose),
    METHOD(settings),
    METHOD(schema),
    METHOD(create_from),
    METHOD(share),
    METHOD(info),
    METHOD(threshold),
    METHOD(tensors),
    METHOD(get_note),
    METHOD(set_note),
    METHOD(save),
    METHOD(to_bytes),
    METHOD(anneal),
    METHOD(impute),
    METHOD(sample_rows),
    METHOD(types),
    METHOD(sample_rejection),
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, __extension__(void *) destroy}, {Py_tp_methods, methods}, {0}};

static PyType_Spec model_spec = {.name = "pith._native.Model",
                                 .basicsize = sizeof(model_object),
                                 .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION,
                                 .slots = slots};

static PyMethodDef functions[] = {
    {"setting_types", module_setting_types, METH_NOARGS, NULL},
    {"parse_settings", module_parse_settings, METH_VARARGS, NULL},
    {"profile_rows", module_profile_rows, METH_VARARGS, NULL},
    {"create_schema", (PyCFunction)(void (*)(void))module_create_schema,
     METH_VARARGS | METH_KEYWORDS, NULL},
    {"read_schema", module_read_schema, METH_O, NULL},
    {"number_categories", module_number_categories, METH_VARARGS, NULL},
    {"number_labels", module_number_labels, METH_VARARGS, NULL},
    {"create", module_create, METH_VARARGS, NULL},
    {"load", module_load, METH_VARARGS, NULL},
    {"from_bytes", module_from_bytes, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "pith._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    if (!import_numpy() || !(model_type = (PyTypeObject *)PyType_FromSpec(&model_spec)))
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, model_type) < 0 ||
                   PyModule_AddStringConstant(module, "VERSION", pith_version()) < 0 ||
                   PyModule_AddStringConstant(module, "LIST_SEPARATOR", LIST_SEPARATOR) < 0))
        Py_CLEAR(module);
    return module;
}
