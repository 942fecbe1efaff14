/* Judges each column from its name and its first rows. A column of numbers is set aside only on
 * good evidence, since a feature that is dropped goes unwatched. */
#include "base/hash.h"
#include "schema/owned.h"

#include <math.h>
#include <string.h>

enum {
    PROFILE_ROWS = 1000,
    PROFILE_CELLS = 1 << 18,
    FEWEST_PROFILED = 20,
    FEWEST_ORDERED = 3,
    FEWEST_COUNTED = 8,
    MOST_FRACTIONAL_CLASSES = 16,
    LONGEST_CATEGORY = 48, /* bytes, on average */
    MOST_NAMED_SOURCES = 64,
    MOST_GRADES = 12,
    FEWEST_GRADED = 3,
    NUMBERS_TO_A_GRADE = 50, /* cells, at most; a rarer word is a slip */
    MOST_TARGET_BITS = 36    /* of a profile's 64, which about 50 values set */
};

size_t pith_profile_rows(size_t width)
{
    return max_size(min_size(PROFILE_ROWS, PROFILE_CELLS / max_size(width, 1)), FEWEST_PROFILED);
}

/* Seconds since 1970 in this century, perhaps in thousandths, millionths or billionths; or a date
 * written 20240131, perhaps with its time. */
static bool is_clock(double value)
{
    double seconds = value, date = value;
    for (int i = 0; i < 4; i++) {
        if ((seconds > 9.4e8 && seconds < 4.1e9) || (date > 1.97e7 && date < 2.1e7))
            return true;
        seconds /= 1000;
        date /= 100;
    }
    return false;
}

void pith_profile_number(pith_profile *p, double value)
{
    float rounded = (float)value; /* so that readers that differ in the last digit agree */
    p->seen |= (uint64_t)1 << (pith_hash(&rounded, sizeof rounded, 0) % 64);
    p->fractions |= value != floor(value);
    p->not_clock = p->not_clock || !is_clock(value);
    if (p->numbers > 1 && p->last > p->first) {
        double mean_step = (p->last - p->first) / (double)(p->numbers - 1);
        double off = fabs((value - p->last) / mean_step - 1);
        p->unevenness = off > p->unevenness ? off : p->unevenness;
    }
    if (!p->numbers++) {
        p->first = value;
    } else {
        p->rises += value > p->last;
        p->falls += value < p->last;
        p->steps_of_one += value == p->last + 1;
    }
    p->last = value;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* It holds a time of day, a year, or three runs of digits. */
static bool is_like_date(const char *text, size_t size)
{
    size_t runs = 0;
    for (size_t i = 0, length; i < size; i += length + 1) {
        for (length = 0; i + length < size && is_digit(text[i + length]);)
            length++;
        runs += length > 0;
        const bool year =
            length == 4 && (!strncmp(text + i, "19", 2) || !strncmp(text + i, "20", 2));
        if (year || (length && i + length + 1 < size && text[i + length] == ':' &&
                     is_digit(text[i + length + 1])))
            return true;
    }
    return runs >= 3;
}

void pith_profile_word(pith_profile *p, const char *text, size_t size)
{
    const uint64_t hash = pith_hash(text, size, 0);
    size_t letters = 0;
    while (letters < size && !is_digit(text[letters]))
        letters++;
    p->words_seen[hash / 64 % COUNT_OF(p->words_seen)] |= (uint64_t)1 << (hash % 64);
    p->word_changes += p->words++ && hash != p->last_word;
    p->last_word = hash;
    p->word_bytes += size;
    p->with_digits += letters < size;
    p->dates += is_like_date(text, size);
}

bool pith_is_measured(const pith_profile *p, label_rank rank)
{
    size_t distinct = (size_t)__builtin_popcountll(p->seen); /* at least */
    bool many = distinct > MOST_FRACTIONAL_CLASSES, seldom_repeated = 2 * distinct > p->numbers;
    if (rank == LABEL_LABEL || p->numbers <= p->words)
        return false;
    if (p->fractions)
        return many || seldom_repeated;
    return rank == LABEL_TARGET && (distinct > MOST_TARGET_BITS || (many && seldom_repeated));
}

typedef struct word {
    const char *text;
    size_t size;
} word;

/* A name's words, which change at anything but a letter and at the hump of camelCase. */
typedef struct name_words {
    word first, last;
    size_t count;
    bool timely; /* one of them speaks of time */
} name_words;

static bool is_among(word w, const char *words) { return pith_is_among(w.text, w.size, words); }
static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

static name_words split_name(const char *next)
{
    name_words words = {.first = {"", 0}, .last = {"", 0}};
    while (*next) {
        const char *start = next;
        while (is_lower(*next) || (is_upper(*next) && !(next > start && is_lower(next[-1]))))
            next++;
        if (next == start) {
            next++;
            continue;
        }
        words.last = (word){start, (size_t)(next - start)};
        if (!words.count++)
            words.first = words.last;
        words.timely |= is_among(words.last, "time date datetime timestamp stamp ts t epoch unix "
                                             "unixtime utc created updated at");
    }
    return words;
}

label_rank pith_rank_label(const char *name)
{
    char folded[32];
    if (strlen(name) >= sizeof folded)
        return NOT_A_LABEL;
    pith_fold_name(name, folded);
    word whole = {folded, strcspn(folded, "?")};
    if (is_among(whole, "anomaly anomalies anomalous outlier outliers isanomaly isanomalous "
                        "isoutlier is.anomaly is.outlier anomalylabel anomalyflag outlierlabel "
                        "outlierflag"))
        return LABEL_ANOMALY_MARK;
    if (is_among(whole, "label labels"))
        return LABEL_LABEL;
    if (is_among(whole, "class classes classlabel"))
        return LABEL_CLASS;
    if (is_among(whole, "changepoint changepoints ischangepoint groundtruth anomalytype "
                        "anomalyclass attack isattack"))
        return LABEL_ANNOTATION;
    return is_among(whole, "target targets") ? LABEL_TARGET : NOT_A_LABEL;
}

static bool is_time(const pith_profile *p, name_words name, bool leading)
{
    bool ordered = p->numbers >= FEWEST_ORDERED && !p->rises != !p->falls;
    if (is_among(name.first, "timestamp datetime") || is_among(name.last, "timestamp datetime") ||
        (name.count == 1 && is_among(name.first, "date")))
        return true;
    if (!p->not_clock && (name.timely || (leading && !p->falls && p->last > 9e8)))
        return true;
    /* A capital T is a temperature. */
    bool named = is_among(name.first, "time elapsed uptime millis seconds ts") ||
                 (name.first.size == 1 && *name.first.text == 't' && leading);
    return named && ordered && (!p->falls || name.count == 1);
}

/* It rises in even steps. One with the name of an axis may have been rounded.
 * Under another name it must start at 0, since a ramp of temperatures is a feature. */
static bool is_time_base(const pith_profile *p, const char *text, name_words name)
{
    if (p->numbers < FEWEST_COUNTED || p->rises + 1 < p->numbers)
        return false;
    bool axis = name.timely || is_among(name.first, "s sec secs second ms us") ||
                (is_among(name.first, "x") && !strpbrk(text, "0123456789"));
    return axis ? p->unevenness < 0.25 : p->unevenness < 0.01 && (p->first == 0 || !*text);
}

static bool is_counting(const pith_profile *p)
{
    return p->numbers >= FEWEST_COUNTED && p->steps_of_one + 1 == p->numbers && !p->fractions;
}

static bool is_index(const pith_profile *p, const char *text, name_words name, bool leading)
{
    bool rising = p->numbers >= FEWEST_ORDERED && p->rises + 1 == p->numbers;
    if (p->fractions)
        return false;
    if ((name.count == 1 && is_among(name.first, "index idx rowid rownames")) ||
        strcmp(text, "#") == 0 || strcmp(text, "level_0") == 0)
        return true;
    return (leading ? rising : is_counting(p)) &&
           is_among(name.last, "no nr num number row seq step frame sample serial key "
                               "record index idx tick");
}

/* Short words that differ and repeat, and are no dates. An ID must also have few values, which take
 * turns or have no digits, like the sensors of a log: those of people or runs would be new in new
 * data. */
static bool is_category(const pith_profile *p, name_words name, bool named_id)
{
    double unseen = 0, bits = 8.0 * sizeof p->words_seen;
    for (size_t i = 0; i < COUNT_OF(p->words_seen); i++)
        unseen += __builtin_popcountll(~p->words_seen[i]);
    const double distinct = floor(bits * log(bits / fmax(unseen, 0.5))); /* by linear counting */
    if (!p->word_changes || 2 * distinct > (double)p->words ||
        p->word_bytes > LONGEST_CATEGORY * p->words ||
        2 * (name.timely ? p->with_digits : p->dates) > p->words)
        return false;
    const bool recurring = (double)p->word_changes > 4 * distinct || 2 * p->with_digits < p->words;
    return !named_id || (distinct <= MOST_NAMED_SOURCES && recurring);
}

bool pith_is_graded(const pith_source *source, size_t i)
{
    const pith_source_column *c = &source->columns[i];
    const pith_profile *p = &c->profile;
    return !source->known && pith_takes_categories(source) && p->numbers && !p->fractions &&
           !*c->unit.before && !*c->unit.after && __builtin_popcountll(p->seen) <= MOST_GRADES &&
           p->words >= FEWEST_GRADED && p->words <= p->numbers &&
           NUMBERS_TO_A_GRADE * p->words >= p->numbers && p->with_digits == p->words && !p->dates;
}

static bool is_first_numeric(const pith_source *source, size_t i)
{
    while (i && source->columns[i - 1].profile.numbers <= source->columns[i - 1].profile.words)
        i--;
    return i == 0;
}

pith_role pith_judge_column(const pith_source *source, size_t i)
{
    const pith_profile *p = &source->columns[i].profile;
    const char *text = source->has_header && source->columns[i].name ? source->columns[i].name : "";
    name_words name = split_name(text);
    if (!(p->numbers + p->words))
        return !*text && (source->has_header || !source->first_row_only) ? PITH_ROLE_PADDING
                                                                         : PITH_ROLE_EMPTY;
    if (source->has_header && ((!*text && i == 0) || strncmp(text, "Unnamed: 0", 10) == 0))
        return PITH_ROLE_INDEX;
    /* A motor's current Id is no identifier: it has fractions. */
    const bool id =
        !p->fractions && (is_among(name.last, "id uid uuid guid") || is_among(name.first, "id"));
    if (p->words > p->numbers && pith_takes_categories(source) && is_category(p, name, id))
        return PITH_ROLE_FEATURE;
    if (id)
        return PITH_ROLE_ID;
    if (p->words > p->numbers)
        return name.timely ? PITH_ROLE_TIME : PITH_ROLE_TEXT;
    if (is_time(p, name, i == 0 && source->width > 1))
        return PITH_ROLE_TIME;
    if (source->width == 1)
        return PITH_ROLE_FEATURE;
    if (is_index(p, text, name, i == 0))
        return PITH_ROLE_INDEX;
    bool first_of_series = strlen(text) == 2 && text[1] == '0'; /* x0, z0: as pith writes them */
    if (first_of_series || source->pixels || !is_first_numeric(source, i))
        return PITH_ROLE_FEATURE;
    if (i == 0 && is_counting(p))
        return PITH_ROLE_INDEX;
    return i + 1 < source->width && is_time_base(p, text, name) ? PITH_ROLE_TIME
                                                                : PITH_ROLE_FEATURE;
}
