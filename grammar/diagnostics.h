#include "source.h"
#include "support/diagnostics.h"

#include <stdio.h>
