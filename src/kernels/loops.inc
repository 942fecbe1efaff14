/* What the kernels' loops share. */

/* A function whose size arguments are constants wherever it is called, so that its loops unroll and
 * its arrays live in registers. */
#if defined(PITH_ASAN) || defined(PITH_TSAN) /* instrumenting every copy takes minutes */
#define SPECIALISED static __attribute__((noinline))
#define UNROLL
#elif defined(COMPACT)
#define SPECIALISED static inline
#define UNROLL
#elif defined(__clang__) /* which would apply a count before inlining, while the size is unknown   \
                          */
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#endif

/* Hides where a pointer came from, or GCC keeps each offset from it in a register of its own. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

/* Keeps the compiler from starting what follows early, for which it would spill sums. */
#define IN_ORDER() __asm__ volatile("" ::: "memory")

/* Walks `count` floats a vector at a time; `left` is how many remain from `i`. */
#define FOR_VECTORS(i, left, count)                                                                \
    for (size_t i = 0, (left) = (count); (i) < (count); (i) += LANES, (left) -= LANES)

/* The same for a hot loop, as STEP(i, left): whole vectors get a copy of their own, without tests.
 */
#define EACH_VECTOR(count, STEP)                                                                   \
    do {                                                                                           \
        size_t at_ = 0;                                                                            \
        for (; at_ + LANES <= (count); at_ += LANES)                                               \
            STEP(at_, LANES);                                                                      \
        if (at_ < (count))                                                                         \
            STEP(at_, (count) % LANES);                                                            \
    } while (0)

/* Runs X(n) with the constant n that equals `value`, from 1 to `most`. */
#define CASE_UP_TO(n, most, X)                                                                     \
    case n:                                                                                        \
        if ((n) <= (most))                                                                         \
            X((n) <= (most) ? (n) : 1);                                                            \
        break;
#define FOUR_CASES(n, most, X)                                                                     \
    CASE_UP_TO((n) + 1, most, X)                                                                   \
    CASE_UP_TO((n) + 2, most, X)                                                                   \
    CASE_UP_TO((n) + 3, most, X)                                                                   \
    CASE_UP_TO((n) + 4, most, X)
#define WITH_CONSTANT(value, most, X)                                                              \
    switch (value) {                                                                               \
        FOUR_CASES(0, most, X)                                                                     \
        FOUR_CASES(4, most, X)                                                                     \
        FOUR_CASES(8, most, X)                                                                     \
        FOUR_CASES(12, most, X)                                                                    \
    default:                                                                                       \
        break;                                                                                     \
    }

static inline vec vec_get(const float *p, size_t left)
{
    return left >= LANES ? vec_load(p) : vec_load_part(p, left);
}

/* For a value that several instructions use. */
static inline vec vec_get_once(const float *p, size_t left)
{
    vec v = vec_get(p, left);
#ifdef VEC_HOLD
    VEC_HOLD(v);
#endif
    return v;
}

static inline void vec_put(float *p, vec v, size_t left)
{
    if (left >= LANES)
        vec_store(p, v);
    else
        vec_store_part(p, v, left);
}

static inline void vec_add_to(float *p, vec v, size_t left)
{
    vec_put(p, vec_add(vec_get(p, left), v), left);
}

/* As a tree, which keeps the chain of dependent additions short. Overwrites the terms. */
SPECIALISED vec add_vectors(vec *terms, size_t count)
{
    UNROLL
    for (size_t i = count - 1; i > 0; i--)
        terms[i & (i - 1)] = vec_add(terms[i & (i - 1)], terms[i]);
    return terms[0];
}

static inline vec vec_keep(vec_mask mask, vec v) { return vec_select(mask, v, vec_set(0)); }

static inline vec_mask lanes_below(size_t left)
{
    static const float index[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vec_less(vec_load(index), vec_set((float)(int)min_size(left, LANES)));
}

/* -1, 0 or 1 */
static inline vec vec_sign(vec v)
{
    vec zero = vec_set(0);
    return vec_select(vec_less(v, zero), vec_set(-1), vec_keep(vec_less(zero, v), vec_set(1)));
}

/* On a 32-bit CPU, GCC would count 64 bits by a call. */
static inline size_t lowest_bit(uint64_t mask)
{
    if (sizeof(size_t) == sizeof mask)
        return (size_t)__builtin_ctzll(mask);
    uint32_t low = (uint32_t)mask;
    return (size_t)__builtin_ctz(low ? low : (uint32_t)(mask >> 32)) + (low ? 0 : 32);
}

/* Spreads the prefetching of a product's `upcoming` memory over `turns` calls of fetch_some. */
typedef struct fetcher {
    const float *const *arrays;
    size_t done, count, each;
} fetcher;

static inline fetcher plan_fetch(const pith_product *p, size_t turns)
{
    size_t each = p->upcoming_count ? div_up(p->upcoming_count, max_size(turns, 1)) : 0;
    return (fetcher){p->upcoming, 0, p->upcoming_count, round_up(each, PITH_LINE)};
}

static inline void fetch_some(fetcher *f)
{
    size_t end = min_size(f->done + f->each, f->count);
    for (; f->done < end; f->done += PITH_LINE) {
        UNROLL
        for (size_t i = 0; i < 3; i++) {
            if (f->arrays[i])
                __builtin_prefetch(f->arrays[i] + f->done);
        }
    }
}
