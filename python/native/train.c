/* Training, its history, and the anomaly threshold. */
#include "native.h"

typedef struct listener {
    const pith_model *model;
    PyObject *on_epoch, *on_notice;
    bool stopped; /* by on_epoch's answer */
    bool warned_of_collapse;
} listener;

static PyObject *from_epoch(const pith_epoch *e)
{
    return Py_BuildValue("Iffffffff", e->epoch, e->loss, e->reconstruction, e->kl, e->test_loss,
                         e->test_reconstruction, e->test_kl, e->validation_loss, e->seconds);
}

static bool tell_notice(const listener *l, PyObject *text)
{
    PyObject *answer = PyObject_CallFunction(l->on_notice, "(N)", text);
    Py_XDECREF(answer);
    return answer != NULL;
}

static bool tell_epoch(listener *l, const pith_epoch *epoch)
{
    pith_finding f;
    if (!l->warned_of_collapse && pith_check_collapse(l->model, epoch, &f)) {
        l->warned_of_collapse = true;
        if (!tell_notice(l, PyUnicode_FromFormat("%s. %s %s", f.title, f.evidence, f.remedy)))
            return false;
    }
    PyObject *answer = PyObject_CallFunction(l->on_epoch, "(N)", from_epoch(epoch));
    l->stopped = answer == Py_False;
    Py_XDECREF(answer);
    return answer && !l->stopped;
}

static bool on_progress(const pith_progress *progress, void *user)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    bool go_on = PyErr_CheckSignals() == 0;
    if (go_on && progress->event == PITH_EVENT_NOTICE)
        go_on = tell_notice(user, PyUnicode_FromString(progress->notice));
    if (go_on && progress->event == PITH_EVENT_EPOCH)
        go_on = tell_epoch(user, &progress->epoch);
    PyGILState_Release(gil);
    return go_on;
}

static pith_status fit(const model_object *self, const pith_data *train, const pith_data *test,
                       double false_alarms, listener *l, pith_error *error)
{
    pith_status status = pith_fit(self->model, train, test, on_progress, l, error);
    if (status != PITH_OK && !l->stopped)
        return status;
    return pith_calibrate_fitted(self->model, train, test, false_alarms, error);
}

PyObject *model_fit(model_object *self, PyObject *args)
{
    pith_data train, test;
    PyObject *test_rows;
    double false_alarms;
    listener l = {.model = self->model};
    if (!PyArg_ParseTuple(args, "O&OdOO", to_data, &train, &test_rows, &false_alarms, &l.on_epoch,
                          &l.on_notice) ||
        (test_rows != Py_None && !to_data(test_rows, &test)))
        return NULL;
    RUN(self, NULL,
        fit(self, &train, test_rows == Py_None ? NULL : &test, false_alarms, &l, &error));
    return none();
}

PyObject *model_train_step(model_object *self, PyObject *args)
{
    pith_data data;
    if (!PyArg_ParseTuple(args, "O&", to_data, &data))
        return NULL;
    RUN(self, NULL, pith_train_step(self->model, &data, NULL, &error));
    return none();
}

PyObject *model_set_epochs(model_object *self, PyObject *args)
{
    unsigned epochs;
    if (!PyArg_ParseTuple(args, "I", &epochs))
        return NULL;
    RUN(self, NULL, pith_set_epochs(self->model, epochs, &error));
    return none();
}

static PyObject *set_real(model_object *self, PyObject *args,
                          pith_status (*set)(pith_model *, double, pith_error *))
{
    double value;
    if (!PyArg_ParseTuple(args, "d", &value))
        return NULL;
    RUN(self, NULL, set(self->model, value, &error));
    return none();
}

PyObject *model_set_lr(model_object *self, PyObject *args)
{
    return set_real(self, args, pith_set_lr);
}

PyObject *model_set_beta(model_object *self, PyObject *args)
{
    return set_real(self, args, pith_set_beta);
}

PyObject *model_history(model_object *self, PyObject *Py_UNUSED(args))
{
    size_t count;
    const pith_epoch *epochs = pith_history(self->model, &count);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, from_epoch(&epochs[i]));
    return list;
}

PyObject *model_calibrate(model_object *self, PyObject *args)
{
    pith_data data;
    double false_alarms;
    if (!PyArg_ParseTuple(args, "O&d", to_data, &data, &false_alarms))
        return NULL;
    RUN(self, NULL, pith_calibrate(self->model, &data, false_alarms, &error));
    return none();
}
