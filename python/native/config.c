/* Settings, to and from dictionaries of text. */
#include "native.h"

enum { MOST_SETTINGS = 128 };

int to_config(PyObject *settings, void *config)
{
    const char *names[MOST_SETTINGS], *texts[MOST_SETTINGS];
    size_t count = 0;
    PyObject *name, *text;
    for (Py_ssize_t at = 0; count < MOST_SETTINGS && PyDict_Next(settings, &at, &name, &text);
         count++) {
        if (!PyArg_Parse(name, "s", &names[count]) || !PyArg_Parse(text, "s", &texts[count]))
            return false;
    }
    pith_error error;
    return succeeded(pith_config_choose(config, names, texts, count, &error), &error);
}

static void put_text(PyObject **dictionary, const char *key, const char *text)
{
    PyObject *value = PyUnicode_FromString(text);
    if (!value || PyDict_SetItemString(*dictionary, key, value) < 0)
        Py_CLEAR(*dictionary);
    Py_XDECREF(value);
}

PyObject *from_config(const pith_config *config)
{
    PyObject *settings = PyDict_New();
    const pith_setting *setting;
    for (size_t i = 0; settings && (setting = pith_setting_at(i)); i++) {
        pith_setting_text value;
        pith_error error;
        if (succeeded(pith_config_get(config, setting->name, &value, &error), &error))
            put_text(&settings, setting->name, value.text);
        else
            Py_CLEAR(settings);
    }
    return settings;
}

PyObject *module_setting_types(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    static const char *const names[] = {
        [PITH_SETTING_FLAG] = "flag",     [PITH_SETTING_INTEGER] = "integer",
        [PITH_SETTING_REAL] = "real",     [PITH_SETTING_CHOICE] = "choice",
        [PITH_SETTING_LAYERS] = "layers", [PITH_SETTING_SHAPE] = "shape"};
    PyObject *types = PyDict_New();
    const pith_setting *setting;
    for (size_t i = 0; types && (setting = pith_setting_at(i)); i++)
        put_text(&types, setting->name, names[setting->type]);
    return types;
}

PyObject *module_resolve(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *asked;
    Py_ssize_t features, table_rows;
    if (!PyArg_ParseTuple(args, "O!nn", &PyDict_Type, &asked, &features, &table_rows))
        return NULL;
    if ((size_t)features > PITH_MAX_WIDTH)
        return PyErr_Format(PyExc_ValueError, "X has %zd values in a row; the limit is %u",
                            features, PITH_MAX_WIDTH);
    pith_config config;
    if (table_rows)
        pith_config_init_table(&config, (uint32_t)features, (size_t)table_rows);
    else
        pith_config_init(&config, (uint32_t)features);
    return to_config(asked, &config) ? from_config(&config) : NULL;
}
