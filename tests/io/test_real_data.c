/* The data sets that PITH_MNIST_DIR and PITH_ANOMALY_DIR name. */
#include "support.h"

TestSuite(real_data, .init = enter_scratch, .fini = leave_scratch);

Test(real_data, mnist)
{
    const char *folder = getenv("PITH_MNIST_DIR");
    if (!folder)
        cr_skip_test("PITH_MNIST_DIR is not set");
    const pith_dataset *set = load(folder, NULL);
    cr_assert(set->data.rows == 60000 && set->data.features == 784 && set->data.type == PITH_U8);
    uint64_t sum = 0;
    for (size_t i = 0; i < set->data.rows * set->data.features; i++)
        sum += ((const uint8_t *)set->data.values)[i];
    cr_expect_eq(sum, 1567298545);
    set = load(folder, OPTIONS(.split = PITH_SPLIT_TEST, .limit = 3));
    cr_expect_str_eq(labels_of(set), "7:7,2:2,1:1");
}

Test(real_data, anomaly_tables_keep_every_feature)
{
    static const struct {
        const char *name;
        size_t features;
    } tables[] = {{"cardio", 21}, {"thyroid", 6},     {"satellite", 36},
                  {"shuttle", 9}, {"ionosphere", 32}, {"vowels", 12}};
    const char *folder = getenv("PITH_ANOMALY_DIR");
    if (!folder)
        cr_skip_test("PITH_ANOMALY_DIR is not set");
    for (size_t i = 0; i < 2 * COUNT_OF(tables); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s-%s.csv", folder, tables[i / 2].name,
                 i % 2 ? "test" : "train");
        const pith_dataset *set = load(path, NULL);
        cr_expect_eq(set->data.features, tables[i / 2].features, "%s", path);
        cr_expect_str_eq(joined(set->carried), i % 2 ? "label" : "");
    }
}
