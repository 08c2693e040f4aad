#include "events/kernel_keywords.h"
