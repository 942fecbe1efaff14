#include "cli/progress.h"

#include "base/sizes.h"
#include "cli/console.h"
#include "cli/json.h"
#include "os/clock.h"

#include <math.h>
#include <string.h>

enum {
    EPOCHS_SHOWN_IN_FULL = 30,
    LINES_OF_A_LONG_RUN = 10,
    LINE_SECONDS = 10, /* after such a silence, any epoch gets a line */
    LONGEST_BAR = 30,
    SHORTEST_BAR = 5
};
static const double BAR_SECONDS = 0.1;

typedef struct short_text {
    char text[64];
} short_text;

static short_text named_loss(const char *name, float loss)
{
    short_text made = {""};
    if (!isnan(loss))
        snprintf(made.text, sizeof made.text, ", %s %.2f", name, loss);
    return made;
}

losses_text describe_losses(const pith_epoch *epoch)
{
    short_text parts = {""};
    if (fabsf(epoch->kl) > 0)
        snprintf(parts.text, sizeof parts.text, " (KL %.2f)", epoch->kl);
    losses_text made;
    snprintf(made.text, sizeof made.text, "loss %.2f%.30s%.40s%.40s", epoch->loss, parts.text,
             named_loss("held out", epoch->validation_loss).text,
             named_loss("test", epoch->test_loss).text);
    return made;
}

static short_text duration(double seconds)
{
    short_text made;
    bool brief = seconds < 0.1;
    snprintf(made.text, sizeof made.text, brief ? "%.1f ms" : "%.2f s",
             brief ? 1e3 * seconds : seconds);
    return made;
}

/* "81k rows/s, 2:05 left", or nothing until there is a rate. */
static short_text pace(const progress_view *view, double epochs_done, size_t rows, double now)
{
    short_text made = {""};
    double rate = (epochs_done - view->first_epochs) / (now - view->first_time);
    if (!(rate > 0) || isinf(rate))
        return made;
    double speed = rate * (double)rows;
    unsigned left = (unsigned)fmin(ceil((view->epochs - epochs_done) / rate), 1e9);
    char clock[24];
    if (left >= 3600)
        snprintf(clock, sizeof clock, "%u:%02u:%02u", left / 3600, left / 60 % 60, left % 60);
    else
        snprintf(clock, sizeof clock, "%u:%02u", left / 60, left % 60);
    bool thousands = speed >= 1e4;
    snprintf(made.text, sizeof made.text, ", %.0f%s rows/s, %s left",
             thousands ? speed / 1e3 : speed, thousands ? "k" : "", clock);
    return made;
}

static void draw_bar(const short_text *epoch, double share, const char *figures, size_t width)
{
    /* The bar's length comes from the terminal alone, so it holds still as the figures change. */
    size_t rest = strlen(epoch->text) + sizeof " [] 100% loss 1000.00, 1000k rows/s, 10:00 left";
    size_t length = width >= rest + SHORTEST_BAR ? min_size(width - rest, LONGEST_BAR) : 0;
    char bar[LONGEST_BAR + 1] = "", line[256];
    for (size_t i = 0; i < length; i++)
        bar[i] = (double)i + 0.5 < share * (double)length ? '#' : '-';
    if (length)
        snprintf(line, sizeof line, "%s [%s] %3.0f%% %s", epoch->text, bar, floor(100 * share),
                 figures);
    else
        snprintf(line, sizeof line, "%3.0f%% %s", floor(100 * share), figures);
    line[min_size(width, sizeof line) - 1] = '\0'; /* a wrapped line could not be redrawn */
    show_status(line);
}

static void print_epoch_as_json(const pith_epoch *epoch)
{
    json_t *line = json_object();
    put_count(line, "epoch", epoch->epoch);
    put_number(line, "loss", epoch->loss);
    put_number(line, "reconstruction", epoch->reconstruction);
    put_number(line, "kl", epoch->kl);
    if (!isnan(epoch->test_loss))
        put_number(line, "test_loss", epoch->test_loss);
    if (!isnan(epoch->validation_loss))
        put_number(line, "validation_loss", epoch->validation_loss);
    put_number(line, "seconds", epoch->seconds);
    print_json(line);
    fflush(stdout);
}

static bool deserves_line(const progress_view *view, uint32_t epoch, double now)
{
    return view->epochs <= EPOCHS_SHOWN_IN_FULL || epoch == 1 || epoch == view->epochs ||
           epoch % div_up(view->epochs, LINES_OF_A_LONG_RUN) == 0 ||
           now - view->line_time >= LINE_SECONDS;
}

void show_progress(progress_view *view, const pith_progress *progress)
{
    const pith_epoch *epoch = &progress->epoch;
    bool finished = progress->event == PITH_EVENT_EPOCH;
    double part = finished ? 1 : (double)progress->rows_done / (double)progress->rows;
    double now = pith_seconds(), done = epoch->epoch - 1 + part;
    if (view->first_time == 0) {
        view->first_time = view->line_time = now;
        view->first_epochs = done;
    }
    short_text name;
    snprintf(name.text, sizeof name.text, "epoch %*u/%u", snprintf(NULL, 0, "%u", view->epochs),
             epoch->epoch, view->epochs);

    if (finished && view->json) {
        print_epoch_as_json(epoch);
        view->line_time = now;
    } else if (finished && deserves_line(view, epoch->epoch, now)) {
        notice("%s: %s, %s", name.text, describe_losses(epoch).text, duration(epoch->seconds).text);
        view->line_time = now;
        view->bar_time = 0;
    }
    if (now - view->bar_time < BAR_SECONDS)
        return;
    view->bar_time = now;

    char figures[128];
    snprintf(figures, sizeof figures, "loss %.2f%s", epoch->loss,
             pace(view, done, progress->rows, now).text);
    size_t width = status_width();
    if (width) {
        draw_bar(&name, done / view->epochs, figures, width);
    } else if (!finished && now - view->line_time >= 3 * LINE_SECONDS) {
        notice("%s at %.0f%%: %s", name.text, floor(100 * part), figures);
        view->line_time = now;
    }
}
