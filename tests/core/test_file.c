/* The model file: what it holds, that saving is atomic, and that damage is refused. */
#include "guarded.h"

#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FEATURES = 8, LENGTH_BYTES = 8 };

static pith_model *trained_model(void)
{
    pith_data data = table_rows(40, FEATURES);
    pith_model *model = model_of(FEATURES, "hidden=5 latent=2 batch-size=8 epochs=3 patience=9 "
                                           "validation=0.2 scaling=standard likelihood=gaussian");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    OK(pith_calibrate(model, &data, 0.1, &last_error));
    OK(pith_set_note(model, "columns", "Stra\xC3\x9F\x65, \"b\"\n", &last_error));
    return model;
}

typedef struct image {
    unsigned char *bytes;
    size_t size;
} image;

static image image_of(const pith_model *model)
{
    void *bytes = NULL;
    size_t size = 0;
    OK(pith_save_memory(model, &bytes, &size, &last_error));
    image copy = {memcpy(scratch(size + 1, 1), bytes, size), size};
    free(bytes);
    return copy;
}

static pith_status load_image(image file, pith_model **model)
{
    void *bytes = memcpy(guarded(file.size, 1), file.bytes, file.size);
    return pith_load_memory(bytes, file.size, NULL, model, &last_error);
}

Test(file, everything_comes_back)
{
    pith_model *model = trained_model(), *loaded = saved_and_loaded(model, (pith_options){0});
    cr_assert(same_files(model, loaded) && same_weights(model, loaded));
    cr_assert_str_eq(pith_get_note(loaded, "columns"), "Stra\xC3\x9F\x65, \"b\"\n");
    size_t counts[2];
    const pith_epoch *a = pith_history(model, &counts[0]), *b = pith_history(loaded, &counts[1]);
    cr_assert(counts[0] == 3 && counts[1] == 3 && info_of(loaded).resumable);
    cr_assert(a[2].loss == b[2].loss && a[2].validation_loss == b[2].validation_loss);
    cr_assert(isnan(b[2].test_loss));
    pith_config config;
    image file = image_of(model);
    OK(pith_load_config_memory(file.bytes, file.size, &config, &last_error));
    cr_assert(same_bits(&config, pith_get_config(model), sizeof config));

    OK(pith_set_note(loaded, "columns", NULL, &last_error));
    cr_assert_null(pith_get_note(loaded, "columns"));
    REFUSED(PITH_INVALID, "UTF-8", pith_set_note(loaded, "columns", "\xFF", &last_error));
    pith_destroy(loaded);
    pith_destroy(model);
}

/* Users keep their files, so this one must never be written again. Its expected code and
 * reconstruction were computed from its tensors in NumPy. */
Test(file, format_1_opens_whole_on_every_table)
{
    FOR_EACH_ISA (isa) {
        pith_model *model = NULL;
        OK(pith_load(PITH_SOURCE_DIR "/tests/fixtures/format-1.safetensors",
                     &(pith_options){.isa = isa}, &model, &last_error));
        pith_config expected = config_of(
            3, "hidden=5 latent=2 epochs=4 batch-size=8 lr=0.01 "
               "validation=0.25 patience=9 likelihood=gaussian scaling=standard missing=true "
               "variance-floor=0.01 lr-schedule=cosine");
        cr_assert(same_bits(pith_get_config(model), &expected, sizeof expected));
        pith_info info = info_of(model);
        cr_assert(info.steps == 16 && info.epochs == 4 && info.best_epoch == 4);
        size_t epochs;
        ASSERT_CLOSE(pith_history(model, &epochs)[3].validation_loss, 3.99884033);
        ASSERT_CLOSE(pith_get_calibration(model).threshold, 5.9559598);
        cr_assert_str_eq(pith_get_schema(model)->features.text[2], "pressure");

        pith_data row = float_rows((const float[]){1000, 22.5F, 2.25F}, 1, 3);
        float code[2], rebuilt[3];
        OK(pith_encode(model, &row, code, NULL, &last_error));
        OK(pith_reconstruct(model, &row, rebuilt, &last_error));
        ASSERT_CLOSE(code[1], -0.07675091);
        ASSERT_CLOSE(rebuilt[0], 891.799541);
        OK(pith_train_step(model, &row, NULL, &last_error));
        pith_destroy(model);
    }
}

Test(file, a_changed_bit_or_a_wrong_length_is_refused_wherever_it_is)
{
    pith_model *model = trained_model(), *loaded = NULL;
    image file = image_of(model);
    for (size_t at = 0; at < file.size; at += random_between(1, 9)) {
        describe_case("byte %zu of %zu", at, file.size);
        REFUSED(PITH_BAD_FILE, "", load_image((image){file.bytes, at}, &loaded));
        unsigned char bit = (unsigned char)(1U << random_between(0, 7));
        file.bytes[at] ^= bit;
        REFUSED(PITH_BAD_FILE, "", load_image(file, &loaded));
        file.bytes[at] ^= bit;
    }
    REFUSED(PITH_BAD_FILE, "", load_image((image){file.bytes, file.size + 1}, &loaded));
    cr_assert_null(loaded);
    pith_destroy(model);
}

/* The weights alone, as PyTorch saves a state_dict; `left_out` may name one to omit. */
static image state_dict(const pith_model *model, const float *weights, const char *left_out)
{
    json_t *header = json_object();
    char *data = scratch(info_of(model).parameters, sizeof(float));
    size_t end = 0;
    pith_tensor_info t;
    for (size_t i = 0; pith_tensor_at(model, i, &t); i++, weights += t.count) {
        if (strcmp(t.name, left_out) == 0)
            continue;
        size_t start = end, bytes = t.count * sizeof(float);
        memcpy(data + start, weights, bytes);
        end += bytes;
        json_t *shape = json_pack(t.rank == 1 ? "[i]" : "[ii]", (int)t.shape[0], (int)t.shape[1]);
        json_object_set_new(header, t.name,
                            json_pack("{sssos[ii]}", "dtype", "F32", "shape", shape, "data_offsets",
                                      (int)start, (int)end));
    }
    uint64_t length = json_dumpb(header, NULL, 0, JSON_SORT_KEYS);
    image file = {.size = LENGTH_BYTES + (size_t)length + end};
    file.bytes = memcpy(scratch(file.size, 1), &length, LENGTH_BYTES);
    json_dumpb(header, (char *)file.bytes + LENGTH_BYTES, (size_t)length, JSON_SORT_KEYS);
    memcpy(file.bytes + LENGTH_BYTES + length, data, end);
    json_decref(header);
    return file;
}

Test(file, a_bare_state_dict_loads_as_a_relu_bernoulli_vae_if_it_is_whole)
{
    pith_model *model = model_of(FEATURES, "hidden=7,5 latent=3 seed=9"), *loaded = NULL;
    float *weights = weights_of(model);
    OK(load_image(state_dict(model, weights, ""), &loaded));
    const pith_config *c = pith_get_config(loaded);
    cr_assert(c->hidden.count == 2 && c->hidden.width[1] == 5 && c->latent == 3);
    cr_assert(c->model == PITH_VAE && c->activation == PITH_RELU &&
              c->likelihood == PITH_BERNOULLI);
    cr_assert(same_weights(model, loaded) && info_of(loaded).steps == 0);
    pith_destroy(loaded);

    REFUSED(PITH_BAD_FILE, "decoder.fc2.bias",
            load_image(state_dict(model, weights, "decoder.fc2.bias"), &loaded));
    weights[3] = NAN;
    REFUSED(PITH_BAD_FILE, "", load_image(state_dict(model, weights, ""), &loaded));
    pith_destroy(model);
}

/* One lit row, then 2,000 dark ones: the first layer's moments decay towards denormals, which would
 * slow every later step. */
Test(file, moments_never_decay_into_denormals)
{
    enum { WIDE = 200, DARK = 2000 };
    pith_model *model = model_of(WIDE, "hidden=32 latent=2 batch-size=1");
    pith_data lit = random_rows(1, WIDE, 1), dark = random_rows(DARK, WIDE, 0);
    OK(pith_train_step(model, &lit, NULL, &last_error));
    OK(pith_train_step(model, &dark, NULL, &last_error));
    image file = image_of(model);
    uint64_t length;
    memcpy(&length, file.bytes, LENGTH_BYTES);
    cr_assert_gt(file.size - length, 3 * sizeof(float) * info_of(model).parameters);
    for (size_t at = LENGTH_BYTES + (size_t)length; at < file.size; at += sizeof(float)) {
        float value;
        memcpy(&value, file.bytes + at, sizeof value);
        if (fpclassify(value) == FP_SUBNORMAL)
            cr_assert_fail("a denormal at byte %zu", at);
    }
    pith_destroy(model);
}

static char folder[] = "/tmp/pith-test-XXXXXX", path[64];

static void make_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/model.safetensors", folder);
}

/* Returns how many files there were. */
static size_t empty_folder(void)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/{*,.[!.]*}", folder);
    glob_t files = {0};
    glob(pattern, GLOB_BRACE, NULL, &files);
    size_t count = files.gl_pathc;
    for (size_t i = 0; i < count; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    return count;
}

static void remove_folder(void)
{
    empty_folder();
    rmdir(folder);
}

TestSuite(disk, .init = make_folder, .fini = remove_folder);

/* Saves a newer model over the file in a child that may write only 1,000 bytes, and checks that the
 * file is unchanged. A longer write fails as on a full disk, or else kills the child. Returns the
 * child's status. */
static int save_with_little_room(void (*on_too_large)(int))
{
    pith_model *old = trained_model(), *newer = model_of(FEATURES, "hidden=50"), *loaded = NULL;
    OK(pith_save(old, path, &last_error));
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, on_too_large);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        _exit(pith_save(newer, path, NULL));
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    OK(pith_load(path, NULL, &loaded, &last_error));
    cr_assert(same_files(loaded, old));
    OK(pith_save(newer, path, &last_error));
    pith_destroy(loaded);
    pith_destroy(newer);
    pith_destroy(old);
    return status;
}

Test(disk, a_full_disk_keeps_the_old_file_and_leaves_no_litter)
{
    int status = save_with_little_room(SIG_IGN);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == PITH_IO);
    cr_assert_eq(empty_folder(), 1);
}

Test(disk, a_kill_while_saving_keeps_the_old_file)
{
    cr_assert(WIFSIGNALED(save_with_little_room(SIG_DFL)));
}

Test(disk, errors_name_the_file)
{
    pith_model *model = model_of(FEATURES, "hidden=5"), *loaded = NULL;
    char nowhere[96];
    snprintf(nowhere, sizeof nowhere, "%s/absent/model", folder);
    REFUSED(PITH_IO, nowhere, pith_save(model, nowhere, &last_error));
    REFUSED(PITH_IO, path, pith_load(path, NULL, &loaded, &last_error));
    OK(pith_save(model, path, &last_error));
    cr_assert_eq(truncate(path, 2000), 0);
    REFUSED(PITH_BAD_FILE, path, pith_load(path, NULL, &loaded, &last_error));
    pith_destroy(model);
}
