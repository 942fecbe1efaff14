/* Running a model. Each result is a new array. */
#include "native.h"

#include <stdlib.h>

static size_t latent_of(const model_object *self) { return pith_get_config(self->model)->latent; }

static pith_analysis_options analysis_options(const model_object *self, uint64_t seed)
{
    const pith_options *o = &self->options;
    return (pith_analysis_options){.isa = o->isa,
                                   .threads = o->threads,
                                   .seed = seed,
                                   .cancelled = o->cancelled,
                                   .cancelled_user = o->cancelled_user};
}

/* (array [rows][columns], array [rows][extra_columns]); the second is None for 0 columns. */
static PyObject *new_pair(size_t rows, size_t columns, float **values, size_t extra_columns,
                          float **extra)
{
    *extra = NULL;
    PyObject *first = new_floats(rows, columns, values);
    if (!first)
        return NULL;
    return Py_BuildValue("NN", first,
                         extra_columns ? new_floats(rows, extra_columns, extra) : none());
}

PyObject *model_encode(model_object *self, PyObject *args)
{
    pith_data data;
    int with_variances;
    if (!PyArg_ParseTuple(args, "O&p", to_data, &data, &with_variances))
        return NULL;
    float *means, *log_variances;
    size_t units = latent_of(self);
    PyObject *pair = new_pair(data.rows, units, &means, with_variances ? units : 0, &log_variances);
    if (pair)
        RUN(self, pair, pith_encode(self->model, &data, means, log_variances, &error));
    return pair;
}

/* Scores the rows, and marks the columns that have stopped giving values unless `dead` is NULL. */
static pith_status score(model_object *self, const pith_data *data, float *scores, float *excess,
                         bool *dead, pith_error *error)
{
    pith_status status = pith_score(self->model, data, scores, excess, error);
    if (status != PITH_OK || !dead)
        return status;
    return pith_find_dead_columns(self->model, data, self->runs, dead, error);
}

static PyObject *scores_and_excess(model_object *self, const pith_data *data, bool with_excess,
                                   bool *dead)
{
    float *scores, *excess;
    PyObject *pair = new_pair(data->rows, 1, &scores, with_excess ? features_of(self) : 0, &excess);
    if (pair)
        RUN(self, pair, score(self, data, scores, excess, dead, &error));
    return pair;
}

PyObject *model_score(model_object *self, PyObject *args)
{
    pith_data data;
    int with_excess;
    if (!PyArg_ParseTuple(args, "O&p", to_data, &data, &with_excess))
        return NULL;
    const bool table = pith_get_config(self->model)->scaling != PITH_SCALE_IMAGE;
    const size_t columns = table ? pith_get_schema(self->model)->width : 0;
    if (columns && !self->runs)
        self->runs = calloc(columns, sizeof *self->runs);
    bool *dead = self->runs && columns ? calloc(columns, sizeof *dead) : NULL;
    if (columns && !dead)
        return PyErr_NoMemory();
    PyObject *pair = scores_and_excess(self, &data, with_excess, dead);
    PyObject *list = pair ? PyList_New(0) : NULL;
    for (size_t j = 0; list && j < columns; j++)
        if (dead[j])
            append(&list, PyLong_FromSize_t(j));
    free(dead);
    return Py_BuildValue("NN", pair, list);
}

PyObject *model_decode(model_object *self, PyObject *args)
{
    pith_data codes;
    if (!PyArg_ParseTuple(args, "O&", to_data, &codes))
        return NULL;
    if (codes.type != PITH_F32 || codes.features != latent_of(self) ||
        (codes.rows > 1 && codes.stride != codes.features))
        return PyErr_Format(PyExc_ValueError, "the codes have %zu columns; the model takes %zu",
                            codes.features, latent_of(self));
    float *values;
    PyObject *out = new_floats(codes.rows, features_of(self), &values);
    if (out)
        RUN(self, out,
            pith_decode(self->model, codes.values, codes.labels, codes.rows, values, &error));
    return out;
}

PyObject *model_reconstruct(model_object *self, PyObject *args)
{
    pith_data data;
    unsigned steps;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&IK", to_data, &data, &steps, &seed))
        return NULL;
    float *values;
    PyObject *out = new_floats(data.rows, features_of(self), &values);
    if (out)
        RUN(self, out,
            steps ? pith_refine(self->model, &data, steps, seed, NULL, values, &error)
                  : pith_reconstruct(self->model, &data, values, &error));
    return out;
}

PyObject *model_sample(model_object *self, PyObject *args)
{
    Py_ssize_t count;
    PyObject *classes, *mixture;
    unsigned long long seed;
    const int32_t *labels;
    pith_data data;
    if (!PyArg_ParseTuple(args, "nOKO", &count, &classes, &seed, &mixture) ||
        !read_labels(classes, (size_t)count, &labels) ||
        (mixture != Py_None && !to_data(mixture, &data)))
        return NULL;
    const size_t rows = (size_t)count;
    const pith_analysis_options options = analysis_options(self, seed);
    float *values;
    PyObject *out = new_floats(rows, features_of(self), &values);
    if (out)
        RUN(self, out,
            mixture == Py_None ? pith_sample(self->model, rows, labels, seed, values, &error)
                               : pith_sample_mixture(self->model, &data, 0, rows, labels, &options,
                                                     values, &error));
    return out;
}

PyObject *model_sample_rejection(model_object *self, PyObject *args)
{
    Py_ssize_t count;
    PyObject *classes;
    unsigned long long seed;
    const int32_t *labels;
    pith_data data;
    if (!PyArg_ParseTuple(args, "nOKO&", &count, &classes, &seed, to_data, &data) ||
        !read_labels(classes, (size_t)count, &labels))
        return NULL;
    const pith_analysis_options options = analysis_options(self, seed);
    float *values;
    double acceptance = 0;
    PyObject *out = new_floats((size_t)count, features_of(self), &values);
    if (out)
        RUN(self, out,
            pith_sample_rejection(self->model, &data, (size_t)count, labels, &options, values,
                                  &acceptance, &error));
    return Py_BuildValue("Nd", out, acceptance);
}

PyObject *model_anneal(model_object *self, PyObject *args)
{
    pith_data data;
    unsigned steps, chains;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&IIK", to_data, &data, &steps, &chains, &seed))
        return NULL;
    const pith_anneal_settings settings = {.steps = steps, .chains = chains, .seed = seed};
    pith_annealing a;
    RUN(self, NULL, pith_anneal(self->model, &data, &settings, &a, &error));
    return Py_BuildValue("ndddd", (Py_ssize_t)a.rows, a.nll, a.loss, a.encoder_gap, a.acceptance);
}

PyObject *model_evaluate(model_object *self, PyObject *args)
{
    pith_data data;
    unsigned samples;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&IK", to_data, &data, &samples, &seed))
        return NULL;
    pith_evaluation e;
    RUN(self, NULL, pith_evaluate(self->model, &data, samples, seed, &e, &error));
    const Py_ssize_t bytes = (Py_ssize_t)(latent_of(self) * sizeof(double));
    return Py_BuildValue("nddddINN", (Py_ssize_t)e.rows, e.loss, e.reconstruction, e.kl, e.nll,
                         e.active_units,
                         PyByteArray_FromStringAndSize((const char *)e.kl_per_unit, bytes),
                         PyByteArray_FromStringAndSize((const char *)e.variance_per_unit, bytes));
}

PyObject *model_diagnose(model_object *self, PyObject *args)
{
    pith_data data;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&K", to_data, &data, &seed))
        return NULL;
    const pith_analysis_options options = analysis_options(self, seed);
    pith_evaluation e;
    pith_diagnosis d;
    RUN(self, NULL, pith_evaluate(self->model, &data, 0, seed, &e, &error));
    RUN(self, NULL, pith_diagnose(self->model, &data, &e, NULL, &options, &d, &error));
    PyObject *list = PyList_New(0);
    for (const pith_finding *f = d.findings; list && f < d.findings + d.count; f++)
        append(&list, Py_BuildValue("sssss", f->id, f->title,
                                    f->severity == PITH_SEVERITY_PROBLEM ? "problem" : "note",
                                    f->evidence, f->remedy));
    return list;
}
