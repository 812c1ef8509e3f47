/* Text as a terminal shows it. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with its control characters escaped, so that it stays on one line and cannot drive
 * the terminal. Returns how many columns it takes up. */
size_t display_text(Bytes text, Buffer *out);
