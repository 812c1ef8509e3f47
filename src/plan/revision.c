#include "plan/node_rules.h"

const NodeRules REVISION_RULES = {0};
