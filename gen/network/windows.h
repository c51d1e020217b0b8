// What convolutions and pools share: a window that slides over the h and w of a map.
#ifndef SHAPEC_NETWORK_WINDOWS_H
#define SHAPEC_NETWORK_WINDOWS_H

#include "network/operators.h"

#define MAP_AXES "n h w c"

enum { AXIS_N, AXIS_H, AXIS_W, AXIS_C };

// One axis of a sliding window: `wide` indices give `narrow` ones.
typedef struct net_window_axis {
  net_window window;
  int64_t wide, narrow;
} net_window_axis;

// Whether there are as many windows as fit. A pool may have one more, which hangs over the end.
bool net_window_fits(const net_window_axis *axis, bool may_overhang);
// Adds the fields for the strides, the dilations and the padding.
void net_add_window(net_operator *op, const net_window_axis *h, const net_window_axis *w);

#endif
