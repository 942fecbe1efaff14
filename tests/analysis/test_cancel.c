/* Long loops ask for cancellation in proportion to their work, and stop at whichever poll says so.
 */
#include "analysis/cancel.h"
#include "pith/report.h"
#include "synthetic.h"

typedef struct countdown {
    size_t polls, stop_at; /* 0 never stops */
} countdown;

static bool count_poll(void *user)
{
    countdown *c = user;
    return ++c->polls == c->stop_at;
}

static pith_analysis_options polling(countdown *c)
{
    return (pith_analysis_options){.threads = 1, .cancelled = count_poll, .cancelled_user = c};
}

Test(cancel, the_principal_components_of_wide_codes)
{
    enum { ROWS = 3, WIDTH = 4096 }; /* so few rows that t-SNE ends with its PCA start */
    countdown c = {.stop_at = 1};
    pith_analysis_options options = polling(&c);
    float xy[2 * ROWS];
    REFUSED(
        PITH_STOPPED, "",
        pith_tsne(normal_floats((size_t)ROWS * WIDTH), ROWS, WIDTH, 0, &options, xy, &last_error));
}

static size_t polls_of_a_mixture(size_t rows, size_t width)
{
    countdown c = {0};
    pith_analysis_options options = polling(&c);
    pith_mixture mixture;
    OK(pith_mixture_fit(normal_floats(rows * width), rows, width,
                        &(pith_mixture_settings){.components = 1, .iterations = 1}, &options,
                        &mixture, &last_error));
    pith_mixture_free(&mixture);
    return c.polls;
}

Test(cancel, each_pass_of_a_mixture)
{
    enum { ROWS = 512, WIDTH = 512 };
    /* Covariances, their factors and the densities, each twice. */
    size_t stretches = (size_t)2 * 3 * ROWS * WIDTH * WIDTH / WORK_BETWEEN_POLLS;
    cr_assert_geq(polls_of_a_mixture(ROWS, WIDTH), polls_of_a_mixture(ROWS, 2) + stretches - 4);
}

Test(cancel, a_report_at_every_poll)
{
    pith_data data = spot_rows(120);
    pith_model *model = fitted_model(&data, NULL, "shape=8x8 epochs=5");
    for (size_t stop_at = 1;; stop_at++) {
        countdown c = {.stop_at = stop_at};
        pith_analysis_options options = polling(&c);
        char *html;
        size_t size;
        pith_status status =
            pith_report_memory(model, &data, NULL, &options, &html, &size, NULL, &last_error);
        if (c.polls < stop_at) {
            free(html);
            cr_assert(status == PITH_OK && c.polls > 20);
            break;
        }
        cr_assert(status == PITH_STOPPED && c.polls == stop_at && !html, "poll %zu", stop_at);
    }
    pith_destroy(model);
}
