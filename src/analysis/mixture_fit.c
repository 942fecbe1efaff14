/* Expectation-maximisation, in double precision. */
#include "analysis/mixture.h"
#include "base/reserved.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_COMPONENTS = 20,
    DEFAULT_ITERATIONS = 100,
    ROWS_PER_DIMENSION = 10 /* that a component needs for a fair covariance */
};
#define DEFAULT_TOLERANCE 1e-3
#define DEFAULT_REGULARIZATION 1e-6
#define NEGLIGIBLE (-28.0) /* a log share below this, 1e-12, counts as none */

typedef struct fit {
    point_set points;
    pith_mixture_settings settings;
    pith_mixture *best; /* the caller's */
    pith_mixture trial;
    double *factors;   /* [components][d][d] */
    double *constants; /* [components]: the log of the weight times the peak density */
    double *shares;    /* [components][rows] */
    double *totals;    /* [components] of the shares */
    span rows;         /* that the present pass adds to the covariances */
    double *sums;      /* [tasks] of log-likelihoods */
    double *scratch;   /* [threads][d][TASK_ROWS] */
} fit;

static size_t value_count(size_t components, size_t d)
{
    return mul_sizes(components, 1 + d + d * d);
}

static pith_mixture mixture_in(double *values, size_t components, size_t d)
{
    return (pith_mixture){.components = components,
                          .dimensions = d,
                          .weights = values,
                          .means = values + components,
                          .covariances = values + components * (1 + d)};
}

static void copy_parameters(pith_mixture *to, const pith_mixture *from)
{
    size_t bytes = from->components * sizeof(double), d = from->dimensions;
    memcpy(to->weights, from->weights, bytes);
    memcpy(to->means, from->means, bytes * d);
    memcpy(to->covariances, from->covariances, bytes * d * d);
}

/* Writes the log of weight times density for a task's rows and component. The rows are whitened
 * side by side, in whitened[d][TASK_ROWS], so that the inner loop is a long one. */
static void weigh_rows(void *context, size_t task, unsigned worker)
{
    const fit *f = context;
    size_t d = f->points.dimensions, k = task % f->trial.components;
    span rows = task_rows(task / f->trial.components, f->points.rows);
    double *whitened = f->scratch + worker * d * TASK_ROWS;
    double *logs = f->shares + k * f->points.rows + rows.first;
    for (size_t r = 0; r < rows.count; r++)
        logs[r] = f->constants[k];
    for (size_t i = 0; i < d; i++) {
        const double *factor = f->factors + (k * d + i) * d;
        double rest[TASK_ROWS], mean = f->trial.means[k * d + i], inverse = 1 / factor[i];
        for (size_t r = 0; r < rows.count; r++)
            rest[r] = point_at(f->points, rows.first + r)[i] - mean;
        for (size_t j = 0; j < i; j++)
            for (size_t r = 0; r < rows.count; r++)
                rest[r] -= factor[j] * whitened[j * TASK_ROWS + r];
        for (size_t r = 0; r < rows.count; r++) {
            double white = whitened[i * TASK_ROWS + r] = rest[r] * inverse;
            logs[r] -= white * white / 2;
        }
    }
}

/* Turns one row's logs, `stride` apart, into shares. Returns the log of their total. */
static double share_out(double *logs, size_t stride, size_t count)
{
    double top = -INFINITY, total = 0;
    for (size_t k = 0; k < count; k++)
        top = logs[k * stride] > top ? logs[k * stride] : top;
    for (size_t k = 0; k < count; k++) {
        double below = logs[k * stride] - top;
        total += logs[k * stride] = below > NEGLIGIBLE ? exp(below) : 0;
    }
    for (size_t k = 0; k < count; k++)
        logs[k * stride] /= total;
    return top + log(total);
}

static void expect_rows(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const fit *f = context;
    span rows = task_rows(task, f->points.rows);
    double sum = 0;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        sum += share_out(f->shares + row, f->points.rows, f->trial.components);
    f->sums[task] = sum;
}

/* Sets the shares and the log-likelihood from the trial's parameters. */
static pith_status expect(analysis_workspace *workspace, fit *f)
{
    size_t d = f->points.dimensions, tasks = div_up(f->points.rows, TASK_ROWS);
    PITH_TRY(pith_mixture_factor(&f->trial, &workspace->options, f->factors, workspace->error));
    for (size_t k = 0; k < f->trial.components; k++) {
        f->constants[k] = log(f->trial.weights[k]) - (double)d * log(2 * M_PI) / 2;
        for (size_t i = 0; i < d; i++)
            f->constants[k] -= log(f->factors[(k * d + i) * d + i]);
    }
    PITH_TRY(pith_workspace_for(workspace, tasks * f->trial.components, TASK_ROWS * d * d,
                                weigh_rows, f));
    pith_team_for(&workspace->team, tasks, expect_rows, f);
    f->trial.log_likelihood = 0;
    for (size_t task = 0; task < tasks; task++)
        f->trial.log_likelihood += f->sums[task] / (double)f->points.rows;
    if (!isfinite(f->trial.log_likelihood))
        return PITH_FAIL(workspace->error, PITH_INVALID,
                         "a point lies too far from every component");
    return workspace_check(workspace);
}

static void find_mean(void *context, size_t k, unsigned worker)
{
    (void)worker;
    const fit *f = context;
    f->totals[k] = pith_points_mean(f->points, f->shares + k * f->points.rows,
                                    f->trial.means + k * f->points.dimensions);
}

static void add_covariance(void *context, size_t k, unsigned worker)
{
    const fit *f = context;
    size_t d = f->points.dimensions;
    if (f->totals[k] > 0)
        pith_points_add_covariance(f->points, f->rows, f->shares + k * f->points.rows, f->totals[k],
                                   f->trial.means + k * d, f->trial.covariances + k * d * d,
                                   f->scratch + worker * d * TASK_ROWS);
}

/* Sets the trial's parameters from the shares. A component that no row belongs to keeps its place
 * and gets weight 0. */
static pith_status maximise(analysis_workspace *workspace, fit *f)
{
    size_t count = f->trial.components, d = f->points.dimensions, rows = f->points.rows;
    PITH_TRY(pith_workspace_for(workspace, count, rows * d, find_mean, f));
    for (size_t first = 0; first < rows; first += f->rows.count) {
        f->rows =
            (span){first, min_size(items_between_polls(mul_sizes(count, d * d)), rows - first)};
        PITH_TRY(pith_workspace_for(workspace, count, f->rows.count * d * d, add_covariance, f));
    }
    for (size_t k = 0; k < count; k++) {
        double *covariance = f->trial.covariances + k * d * d;
        f->trial.weights[k] = f->totals[k] / (double)rows;
        for (size_t i = 0; i < d; i++)
            if (f->totals[k] > 0 || covariance[i * d + i] == 0)
                covariance[i * d + i] += f->settings.regularization;
    }
    return PITH_OK;
}

static double mean_variance(const fit *f)
{
    pith_points_mean(f->points, NULL, f->scratch);
    double variance = pith_points_variance(f->points, f->scratch) / (double)f->points.dimensions;
    return variance > 0 ? variance : DEFAULT_REGULARIZATION;
}

static pith_status start_fit(analysis_workspace *workspace, fit *f)
{
    size_t count = f->best->components, d = f->points.dimensions, rows = f->points.rows;
    memory_pool *pool = &workspace->pool;
    double *values = pool_take(pool, value_count(count, d), sizeof *values);
    f->factors = pool_take(pool, count, d * d * sizeof *f->factors);
    f->constants = pool_take(pool, count, sizeof *f->constants);
    f->totals = pool_take(pool, count, sizeof *f->totals);
    f->shares = pool_take(pool, count, rows * sizeof *f->shares);
    f->sums = pool_take(pool, div_up(rows, TASK_ROWS), sizeof *f->sums);
    f->scratch = pool_take(pool, workspace->team.size, d * TASK_ROWS * sizeof *f->scratch);
    PITH_TRY(workspace_check(workspace));
    f->trial = mixture_in(values, count, d);
    if (f->settings.regularization == 0)
        f->settings.regularization = DEFAULT_REGULARIZATION * mean_variance(f);
    if (f->settings.start) {
        copy_parameters(&f->trial, f->settings.start);
    } else {
        PITH_TRY(pith_find_clusters(workspace, f->points, count, f->shares));
        PITH_TRY(maximise(workspace, f));
    }
    return PITH_OK;
}

static pith_status iterate(analysis_workspace *workspace, void *context)
{
    fit *f = context;
    const pith_mixture_settings *settings = &f->settings;
    PITH_TRY(start_fit(workspace, f));
    for (uint32_t iteration = 0;; iteration++) {
        PITH_TRY(expect(workspace, f));
        /* Rounding and the regularization can cost a little at the top: the better one stays. */
        double gain = iteration ? f->trial.log_likelihood - f->best->log_likelihood : INFINITY;
        if (gain < 0)
            return PITH_OK;
        copy_parameters(f->best, &f->trial);
        f->best->log_likelihood = f->trial.log_likelihood;
        f->best->iterations = iteration;
        if (settings->progress)
            settings->progress(iteration, f->best->log_likelihood, settings->progress_user);
        if (gain < settings->tolerance || iteration == settings->iterations)
            return PITH_OK;
        PITH_TRY(maximise(workspace, f));
    }
}

static pith_status complete_settings(pith_mixture_settings *s, point_set points, pith_error *error)
{
    if (s->start) {
        PITH_TRY(pith_mixture_check(s->start, error));
        if (s->start->dimensions != points.dimensions)
            return PITH_FAIL(error, PITH_INVALID, "the start has %zu dimensions and the points %zu",
                             s->start->dimensions, points.dimensions);
        s->components = s->start->components;
    }
    size_t fair = points.rows / (ROWS_PER_DIMENSION * (points.dimensions + 1));
    s->components = s->components ? s->components : max_size(1, min_size(fair, DEFAULT_COMPONENTS));
    s->iterations = s->iterations ? s->iterations : DEFAULT_ITERATIONS;
    s->tolerance = s->tolerance == 0 ? DEFAULT_TOLERANCE : s->tolerance;
    size_t most = min_size(points.rows, PITH_MAX_COMPONENTS);
    if (s->components > most)
        return PITH_FAIL(error, PITH_INVALID, "components is %zu; %zu rows allow 1 to %zu",
                         s->components, points.rows, most);
    if (!(s->regularization >= 0 && isfinite(s->regularization)))
        return PITH_FAIL(error, PITH_INVALID, "regularization takes a finite number from 0 up");
    return PITH_OK;
}

pith_status pith_mixture_fit(const float *points, size_t rows, size_t dimensions,
                             const pith_mixture_settings *settings,
                             const pith_analysis_options *options, pith_mixture *mixture,
                             pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_mixture_settings, settings, error));
    fit f = {.points = {points, rows, dimensions}};
    if (settings)
        f.settings = *settings;
    PITH_TRY(pith_points_check(f.points, error));
    PITH_TRY(complete_settings(&f.settings, f.points, error));
    double *values = calloc(value_count(f.settings.components, dimensions), sizeof *values);
    if (!values)
        return PITH_OUT_OF_MEMORY(error);
    pith_mixture best = mixture_in(values, f.settings.components, dimensions);
    f.best = &best;
    pith_status status = pith_workspace_run(options, rows, iterate, &f, error);
    if (status == PITH_OK)
        *mixture = best;
    else
        free(values);
    return status;
}
