#include "os/memory.h"
