#include "base/sizes.h"
#include "pith/schema.h"

#include <stdlib.h>
#include <strings.h>

pith_label_meaning pith_meaning_of_label(const char *label)
{
    static const char *const normal[] = {"0", "normal", "good", "ok", "benign", "false", "no"};
    for (size_t i = 0; i < COUNT_OF(normal); i++)
        if (strcasecmp(label, normal[i]) == 0)
            return PITH_LABEL_NORMAL;
    char *end;
    double number = strtod(label, &end);
    return !*end && number != 1 ? PITH_LABEL_UNCLEAR : PITH_LABEL_ANOMALY;
}
