#include "core/track.h"

#include <math.h>
#include <string.h>

static const char *const easing_names[EASING_COUNT] = {"linear", "in", "out", "in-out"};

const char *easing_name(Easing easing) {
  return easing_names[easing];
}

Easing easing_named(const char *name) {
  Easing easing = 0;
  while (easing < EASING_COUNT && strcmp(name, easing_names[easing]) != 0)
    easing++;
  return easing;
}

Track track_motion(ClockKind clock, double at, double start, double rate) {
  return (Track){TRACK_MOTION, clock, at, .motion = {start, rate, 0, -INFINITY, INFINITY}};
}

Track track_tween(ClockKind clock, double at, double from, double to, double duration,
                  Easing easing) {
  return (Track){TRACK_TWEEN, clock, at, .tween = {from, to, duration, easing}};
}

static double ease(Easing easing, double p) {
  switch (easing) {
  case EASE_IN:
    return p * p;
  case EASE_OUT:
    return 1 - (1 - p) * (1 - p);
  case EASE_IN_OUT:
    return p * p * (3 - 2 * p);
  default:
    return p;
  }
}

double track_value(const Track *track, double seconds) {
  double t = seconds > track->at ? seconds - track->at : 0;
  if (track->kind == TRACK_TWEEN) {
    if (t >= track->tween.duration)
      return track->tween.to;
    return track->tween.from + (track->tween.to - track->tween.from) *
                                   ease(track->tween.easing, t / track->tween.duration);
  }
  double value =
      track->motion.start + track->motion.rate * t + track->motion.acceleration * t * t / 2;
  if (value < track->motion.min)
    return track->motion.min;
  return value > track->motion.max ? track->motion.max : value;
}
