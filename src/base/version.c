#include "pith/base.h"

const char *pith_version(void) { return PITH_VERSION; }
