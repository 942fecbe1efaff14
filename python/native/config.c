/* Settings, to and from dictionaries of text. */
#include "native.h"

int to_choices(PyObject *settings, void *out)
{
    choices *c = out;
    PyObject *name, *text;
    c->count = 0;
    for (Py_ssize_t at = 0; c->count < MOST_SETTINGS && PyDict_Next(settings, &at, &name, &text);
         c->count++) {
        if (!PyArg_Parse(name, "s", &c->names[c->count]) ||
            !PyArg_Parse(text, "s", &c->texts[c->count]))
            return false;
    }
    return true;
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

PyObject *module_parse_settings(PyObject *Py_UNUSED(module), PyObject *args)
{
    choices c;
    if (!PyArg_ParseTuple(args, "O&", to_choices, &c))
        return NULL;
    pith_config config;
    pith_error error;
    pith_config_init(&config, 1);
    pith_status status = pith_config_choose(&config, c.names, c.texts, c.count, &error);
    return succeeded(status, &error) ? from_config(&config) : NULL;
}
