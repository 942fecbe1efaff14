#include "cli/findings.h"

#include "cli/console.h"

static const char *severity_of(const pith_finding *finding)
{
    return finding->severity == PITH_SEVERITY_PROBLEM ? "problem" : "note";
}

static void print_indented(const char *text)
{
    fputs("  ", stdout);
    print_wrapped(text, 2, 2);
}

void print_findings(const pith_diagnosis *diagnosis)
{
    if (diagnosis->count == 0)
        puts("The model looks healthy: no findings.");
    for (size_t i = 0; i < diagnosis->count; i++) {
        const pith_finding *finding = &diagnosis->findings[i];
        printf("%s%s: %s\n", i ? "\n" : "", severity_of(finding), finding->title);
        print_indented(finding->evidence);
        print_indented(finding->remedy);
    }
}

json_t *findings_as_json(const pith_diagnosis *diagnosis)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diagnosis->count; i++) {
        const pith_finding *finding = &diagnosis->findings[i];
        json_array_append_new(list,
                              json_pack("{ss ss ss ss ss}", "id", finding->id, "severity",
                                        severity_of(finding), "title", finding->title, "evidence",
                                        finding->evidence, "remedy", finding->remedy));
    }
    return list;
}
